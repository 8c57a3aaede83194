import { rmSync, statSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { CtxosError, ensurePrivateDirectory, listDirectory, writeAtomic } from '../platform/index.ts';
import { readVersionedJson } from '../text/index.ts';

/**
 * Reads an internal state file in the ctxos home directory. Returns undefined if it is missing or is not valid JSON.
 */
export function readStateJson<Content extends object>(path: string): Content | undefined {
  try {
    return readVersionedJson<Content & { version: number }>(path, 1);
  } catch (error) {
    if (error instanceof CtxosError && error.code === 'damaged_file') return undefined;
    throw error;
  }
}

export function writeStateJson(path: string, content: object): void {
  ensurePrivateDirectory(dirname(path));
  writeAtomic(path, JSON.stringify({ ...content, version: 1 }), { durable: false });
}

/** Lists the paths of the entries of `directory` whose names do not start with a dot. */
export function listVisiblePaths(directory: string): string[] {
  return listDirectory(directory).flatMap(({ name }) => (name.startsWith('.') ? [] : directory + sep + name));
}

/** Returns the mtime of `path`, or 0 if it does not exist. */
export const getModifiedTimeMs = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** If `directory` has more than `maxFileCount` files, deletes the oldest down to 80%, so most calls only count them. */
export function pruneOldestFiles(directory: string, maxFileCount: number): void {
  const files = listVisiblePaths(directory);
  if (files.length <= maxFileCount) return;
  const filesByRecency = files.map((path) => ({ path, time: getModifiedTimeMs(path) })).sort((a, b) => b.time - a.time);
  for (const { path } of filesByRecency.slice(Math.ceil(maxFileCount * 0.8))) rmSync(path, { force: true });
}
