// Operating-system primitives: errors, files, paths, locks, SQLite, git, watching and caches.

export { createCache, memoize, memoizeWeak } from './cache.ts';
export { type ErrorCode, isErrorCode } from './error-codes.ts';
export { CtxosError, getErrorCode, getErrorMessage, toCtxosError } from './errors.ts';
export { isOnPath } from './executables.ts';
export { assertSupportedVersion, flushFiles, readIfExists, renameWithRetry, writeAtomic } from './fs.ts';
export { readGitBlob, runGit, runGitSync } from './git.ts';
export { compileGlob } from './glob.ts';
export { ensurePrivateDirectory, getHomePath } from './home.ts';
export { fetchWithProxy } from './http.ts';
export { computeSha256, generateId } from './ids.ts';
export { ignoreErrors, ignoreErrorsAsync, logDebugError } from './ignore-errors.ts';
export { isLocked, tryLock, withLock } from './lock.ts';
export { memoizeResult } from './memoize-result.ts';
export { getDistPath, VERSION } from './package.ts';
export { followLinks, isWithin, type ResolvedPath, resolveContainedPath, toPosix } from './paths.ts';
export { compileRegexArgument, matchWithTimeout } from './regex.ts';
export { runWithUnoptimizedRegExps } from './regexp-compilation.ts';
export { SerialQueue, shouldYield, yieldToEventLoop } from './scheduler.ts';
export { addShutdownHook, exitGracefully, runShutdownHooks } from './shutdown.ts';
export { getOwnPublicKey, signData, verifySignature } from './signing.ts';
export {
  closeDatabase,
  Database,
  deleteDatabase,
  discardOverwrittenCaches,
  openDatabase,
  retryOnCacheCorruption,
  type Schema,
  type SqlValue,
  snapshotOpenCaches,
} from './sqlite.ts';
export {
  getToolchainEnvironment,
  type ToolchainEnvironment,
  withToolchainEnvironment,
} from './toolchain-environment.ts';
export { listDirectory, listFilesRecursive, type WalkEntry, walkDirectory } from './walk.ts';
export { setWasmTiering } from './wasm-tiering.ts';
export {
  DirectoryWatcher,
  type FileState,
  getStatFingerprint,
  ignoreAccessErrors,
  type WatchFilter,
} from './watcher.ts';
