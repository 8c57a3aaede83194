// The byte scan, which checks the result of the stores' erasers and modifies no file.
import { getHomePath, isWithin, listDirectory } from '../platform/index.ts';
import { type Base, type ErasureMatch, fileMatchesErasure, listAbsolutePaths } from '../workspace/index.ts';
import type { ErasurePlan } from './plan.ts';

/** `bases` and `cache` are listed per base. The others hold no text from users. */
const EXCLUDED_HOME_ENTRIES = new Set(['bases', 'cache', 'models', 'keys', 'locks', 'servers', 'runtime']);
/** Closing any descriptor of a file releases this process's locks on it, so these are never opened. */
const LOCK_FILE_PATTERN = /(-shm|\.lock)$/;

/** Lists every file in which ctxos stores data for `bases` or for the user. */
function listManagedFiles(bases: readonly Base[]): string[] {
  const homeFiles = listDirectory(getHomePath())
    .filter(({ name }) => !EXCLUDED_HOME_ENTRIES.has(name))
    .flatMap((entry) => (entry.isFile() ? getHomePath(entry.name) : listAbsolutePaths(getHomePath(entry.name))));
  const directories = bases.flatMap((base) => [base.storeDir, base.stateDir, base.sharedDir, base.cacheDir]);
  const baseFiles = [...new Set([...directories, getHomePath('cache', 'personal')])].flatMap(listAbsolutePaths);
  return [...baseFiles, ...homeFiles].filter((path) => !LOCK_FILE_PATTERN.test(path) && !/[\\/]\.git[\\/]/.test(path));
}

/** Returns the database of a write-ahead log, and any other `path` unchanged. */
export const toDatabasePath = (path: string) => path.replace(/-wal$/, '');
export const isCachePath = (path: string) => isWithin(getHomePath('cache'), path);

/**
 * Returns the files whose bytes contain a phrase, except those in which, according to the dry-run result `matches`,
 * a store found only settings, commands, headings or structure.
 */
export function scanManagedFiles({ bases, erasure }: ErasurePlan, matches: readonly ErasureMatch[]) {
  const retainedPaths = new Set(matches.flatMap(({ path, retained }) => (retained?.length ? path : [])));
  for (const { path, lines } of matches) if (lines.length > 0) retainedPaths.delete(path);
  const paths = listManagedFiles(bases);
  return {
    fileCount: paths.length,
    matchingPaths: paths.filter(
      (path) => !retainedPaths.has(toDatabasePath(path)) && fileMatchesErasure(path, erasure),
    ),
  };
}
