import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  computeSha256,
  ensurePrivateDirectory,
  getErrorCode,
  ignoreErrors,
  listFilesRecursive,
  readIfExists,
  renameWithRetry,
  writeAtomic,
} from '../platform/index.ts';
import type { Base } from './base.ts';

/**
 * The backups of a store in the home directory. `current` mirrors the store, `lost` has the files that disappeared
 * with the whole store, as by `git clean`, and `removed` has files that were deleted individually.
 */
export type BackupKind = 'current' | 'lost' | 'removed';
export const BACKUP_KINDS: readonly BackupKind[] = ['current', 'lost', 'removed'];

/** Git ignores this file, so `git clean -x` deletes it too. Its absence distinguishes that from a manual deletion. */
export const BACKUP_MARKER = '.local/.gitignore';

export const getBackupPath = (base: Base, kind: BackupKind, path = '') =>
  join(base.sharedDir, 'store-copy', kind, path);

export const hasBackupMarker = (base: Base) => existsSync(join(base.storeDir, BACKUP_MARKER));

const getOutdatedMarkerPath = (base: Base, path: string) =>
  join(base.sharedDir, 'store-copy', 'outdated', computeSha256(path).slice(0, 32));

/** Records that `path` has had other content than its `current` backup, if it has one. `writeBackup` clears that. */
export function markBackupOutdated(base: Base, path: string): void {
  if (!existsSync(getBackupPath(base, 'current', path))) return;
  const markerPath = getOutdatedMarkerPath(base, path);
  ensurePrivateDirectory(dirname(markerPath));
  writeFileSync(markerPath, '');
}

export const isBackupOutdated = (base: Base, path: string) => existsSync(getOutdatedMarkerPath(base, path));

/** Writes the `current` backup of `path`. Errors are ignored, since the store file itself is already written. */
export function writeBackup(base: Base, path: string, data: string | Uint8Array): void {
  const backupPath = getBackupPath(base, 'current', path);
  ignoreErrors(() => {
    ensurePrivateDirectory(dirname(backupPath));
    writeAtomic(backupPath, data, { durable: false });
    if (isBackupOutdated(base, path)) rmSync(getOutdatedMarkerPath(base, path));
  });
}

/**
 * Like `writeBackup` for a new file, with fewer system calls. A kill can leave the backup empty, so the caller must record
 * the file in the catalog only afterwards: the next refresh then backs it up again.
 */
export function createBackup(base: Base, path: string, data: string): void {
  try {
    writeFileSync(getBackupPath(base, 'current', path), data, { flag: 'wx' });
  } catch {
    // The directory is missing, or a backup exists.
    writeBackup(base, path, data);
  }
}

export function matchesBackup(base: Base, path: string, bytes: Uint8Array): boolean {
  return readIfExists(getBackupPath(base, 'current', path))?.equals(bytes) === true;
}

/** Moves the `current` backup of `path` to `kind`. */
export function archiveBackup(base: Base, path: string, kind: 'lost' | 'removed'): void {
  const [from, to] = [getBackupPath(base, 'current', path), getBackupPath(base, kind, path)];
  if (!existsSync(from)) return;
  ensurePrivateDirectory(dirname(to));
  // The store can be lost twice before a restore, so an earlier `lost` backup is never overwritten.
  const isTaken = kind === 'lost' && existsSync(to);
  try {
    renameWithRetry(from, isTaken ? to.replace(/(\.[^./\\]+)?$/, `.${Date.now()}$1`) : to);
  } catch (error) {
    // ENOENT means that another process has already moved the file.
    if (getErrorCode(error) !== 'ENOENT') throw error;
  }
}

/** Lists the files that were lost with the store and whose backups have not yet moved from `current` to `lost`. */
export function listMissingFiles(base: Base): string[] {
  if (hasBackupMarker(base)) return [];
  return listFilesRecursive(getBackupPath(base, 'current')).filter((path) => !existsSync(join(base.storeDir, path)));
}

/** Lists every file that was lost with the store and still has a backup. */
export function listLostFiles(base: Base): string[] {
  return [...listMissingFiles(base), ...listFilesRecursive(getBackupPath(base, 'lost'))];
}

/** Deletes the backups of the lost files, and returns their paths. */
export function discardLostFiles(base: Base): string[] {
  const paths = listLostFiles(base);
  for (const path of listMissingFiles(base)) archiveBackup(base, path, 'lost');
  rmSync(getBackupPath(base, 'lost'), { recursive: true, force: true });
  return paths;
}
