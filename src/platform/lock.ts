import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { CtxosError } from './errors.ts';
import { ensurePrivateDirectory } from './home.ts';
import { isBusyError } from './sqlite.ts';

const LOCK_TIMEOUT_MS = 45_000;

/**
 * Acquires the lock file `path` and returns its release function, or undefined if any process holds it.
 * This is SQLite's file lock, which the OS releases when its holder exits, so a lock is never stale.
 */
export function tryLock(path: string): (() => void) | undefined {
  ensurePrivateDirectory(dirname(path));
  const connection = new DatabaseSync(path);
  try {
    connection.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return () => connection.close();
  } catch (error) {
    connection.close();
    if (isBusyError(error)) return undefined;
    throw error;
  }
}

/** Returns whether a live process holds the lock file `path`, without creating the file. */
export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const release = tryLock(path);
  release?.();
  return !release;
}

async function acquireAndRun<T>(path: string, task: () => T | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + LOCK_TIMEOUT_MS; Date.now() < deadline; await sleep(1 + Math.random() * 8)) {
    const release = tryLock(path);
    if (!release) continue;
    try {
      return await task();
    } finally {
      release();
    }
  }
  throw new CtxosError('busy', `Another ctxos process has held ${path} for ${LOCK_TIMEOUT_MS / 1000} s. Try again.`);
}

const queues = new Map<string, Promise<unknown>>();

/** Runs `task` under the cross-process lock `path`, in call order within this process. It is not re-entrant. */
export function withLock<T>(path: string, task: () => T | Promise<T>): Promise<T> {
  const result = (queues.get(path) ?? Promise.resolve()).then(() => acquireAndRun(path, task));
  queues.set(
    path,
    result.catch(() => {}),
  );
  return result;
}
