import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorCode } from './errors.ts';

/** Lists the entries of `directory`, sorted by name. A missing directory has none. */
export function listDirectory(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT' || getErrorCode(error) === 'ENOTDIR') return [];
    throw error;
  }
}

export interface WalkEntry {
  /** Relative to the root of the walk, with forward slashes. */
  readonly path: string;
  readonly dirent: Dirent;
  /** 1 for a direct child of the root. */
  readonly depth: number;
}

export interface WalkOptions {
  /** Returns true to omit an entry and, for a directory, its descendants. */
  readonly exclude?: (entry: WalkEntry) => boolean;
  /** Handles the failure to list a directory. By default the error is thrown. */
  readonly onError?: (error: unknown, path: string) => void;
}

/**
 * Yields the descendants of `root` breadth-first, each directory's entries sorted by name. Symbolic links are yielded
 * but not followed. Directories are read on demand, so a caller bounds the cost by ending the iteration.
 */
export function* walkDirectory(root: string, { exclude, onError }: WalkOptions = {}): Generator<WalkEntry> {
  const queue = [{ prefix: '', depth: 1 }];
  for (const { prefix, depth } of queue) {
    let dirents: Dirent[] = [];
    try {
      dirents = listDirectory(join(root, prefix));
    } catch (error) {
      if (!onError) throw error;
      onError(error, prefix);
    }
    for (const dirent of dirents) {
      const entry = { path: prefix + dirent.name, dirent, depth };
      if (exclude?.(entry)) continue;
      if (dirent.isDirectory()) queue.push({ prefix: `${entry.path}/`, depth: depth + 1 });
      yield entry;
    }
  }
}

/** Lists the regular files under `directory`, as relative paths. */
export function listFilesRecursive(directory: string): string[] {
  return [...walkDirectory(directory)].flatMap(({ path, dirent }) => (dirent.isFile() ? path : []));
}
