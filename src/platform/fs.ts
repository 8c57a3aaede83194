import {
  closeSync,
  fchmodSync,
  fsync,
  fsyncSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { CtxosError, getErrorCode } from './errors.ts';

export function readIfExists(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT' || getErrorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

const RENAME_RETRY_DELAYS_MS = [10, 20, 50, 100, 200, 400, 800, 1600];

/** Renames `source`. On Windows it retries for 3 seconds, because a scanner's open handle blocks a rename. */
export function renameWithRetry(source: string, target: string): void {
  for (const delayMs of process.platform === 'win32' ? RENAME_RETRY_DELAYS_MS : []) {
    try {
      renameSync(source, target);
      return;
    } catch (error) {
      if (!/^(EPERM|EACCES|EBUSY)$/.test(getErrorCode(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs);
    }
  }
  renameSync(source, target);
}

export interface WriteOptions {
  /** Default: the mode of the file being replaced. */
  mode?: number;
  /** Set to false to skip fsync, as for a cache. */
  durable?: boolean;
}

/**
 * Replaces `path` by rename, so that readers and crash recovery see the old or the new content. The parent
 * directory must exist.
 */
export function writeAtomic(path: string, data: string | Uint8Array, options: WriteOptions = {}): void {
  const mode = options.mode ?? statSync(path, { throwIfNoEntry: false })?.mode;
  const temporaryPath = join(dirname(path), `.ctxos-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    const descriptor = openSync(temporaryPath, 'wx', mode);
    try {
      writeFileSync(descriptor, data);
      if (mode !== undefined) fchmodSync(descriptor, mode & 0o7777);
      if (options.durable !== false) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameWithRetry(temporaryPath, path);
  } catch (error) {
    rmSync(temporaryPath, { force: true });
    throw error;
  }
}

const FSYNC_CONCURRENCY = 16;

/** Fsyncs `paths`, which were written with `durable: false`. Concurrent fsyncs share a journal commit. */
export async function flushFiles(paths: readonly string[]): Promise<void> {
  const queue = [...paths];
  const flushQueue = async () => {
    for (let path = queue.pop(); path; path = queue.pop()) {
      const descriptor = openSync(path, 'r+');
      await new Promise<void>((resolve, reject) =>
        fsync(descriptor, (error) => (error ? reject(error) : resolve())),
      ).finally(() => closeSync(descriptor));
    }
  };
  await Promise.all(Array.from({ length: FSYNC_CONCURRENCY }, flushQueue));
}

export function assertSupportedVersion(path: string, version: number, supported: number): void {
  if (version <= supported) return;
  throw new CtxosError(
    'newer_format',
    `${path} has format ${version} and this ctxos reads up to ${supported}. Upgrade ctxos.`,
  );
}
