// Persists the fingerprint and hash of each file in a work tree, so that the next process reads only changed files.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ensurePrivateDirectory, type FileState, writeAtomic } from '../../platform/index.ts';
import { readText } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';

export interface TreeFile extends FileState {
  readonly path: string;
  /** The hash of the content, or of a symbolic link's target path. Empty until the file is read. */
  hash: string;
}

type SnapshotRow = [
  path: string,
  fingerprint: string,
  size: number,
  hash: string,
  isLink: number,
  isExecutable: number,
];

export const SNAPSHOT_PREFIX = 'files-1-';
export const getSnapshotPath = (base: Base) => join(base.cacheDir, `${SNAPSHOT_PREFIX}${base.id}.json`);

export function readTreeSnapshot(snapshotFile: string): Map<string, TreeFile> {
  const files = new Map<string, TreeFile>();
  try {
    const rows: SnapshotRow[] = JSON.parse(readText(snapshotFile) ?? '[]');
    for (const [path, fingerprint, size, hash, isLink, isExecutable] of rows) {
      files.set(path, { path, fingerprint, size, hash, isLink: isLink === 1, isExecutable: isExecutable === 1 });
    }
  } catch {
    // Treat a corrupt snapshot as empty.
    files.clear();
  }
  return files;
}

export function saveTreeSnapshot(base: Base, files: Iterable<TreeFile>): void {
  const rows = Array.from(
    files,
    (file): SnapshotRow => [
      file.path,
      file.fingerprint,
      file.size,
      file.hash,
      Number(file.isLink),
      Number(file.isExecutable),
    ],
  );
  ensurePrivateDirectory(dirname(getSnapshotPath(base)));
  writeAtomic(getSnapshotPath(base), JSON.stringify(rows), { durable: false });
}

/** Returns whether `base` has been indexed before. */
export const hasTreeSnapshot = (base: Base) => existsSync(getSnapshotPath(base));
