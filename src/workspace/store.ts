import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CtxosError, renameWithRetry, resolveContainedPath, writeAtomic } from '../platform/index.ts';
import { formatCount } from '../text/index.ts';
import { type Base, hasStore, isOutsideProjects } from './base.ts';
import { archiveOverwrittenFiles, ignoreDetachedStore } from './detached-store.ts';
import { registerBase } from './registry.ts';
import {
  archiveBackup,
  BACKUP_MARKER,
  getBackupPath,
  hasBackupMarker,
  listLostFiles,
  listMissingFiles,
  writeBackup,
} from './store-backup.ts';

export const IGNORE_ALL = '*\n';

/** Returns an absolute path in the base's store. Throws if a symbolic link, as in a clone, leads outside the store. */
export function getStorePath(base: Base, ...parts: string[]): string {
  return resolveContainedPath(base.storeDir, join(base.storeDir, ...parts)).absolute;
}

export function createStore(base: Base): void {
  if (isOutsideProjects(base)) {
    throw new CtxosError(
      'no_project',
      `${base.root} is not a project, so no store can be created. Pass the project's directory as root.`,
    );
  }
  // Build the store in a temporary directory and rename it, so that it never exists without its .gitignore.
  mkdirSync(base.mainRoot, { recursive: true });
  const temporaryDirectory = mkdtempSync(`${base.storeDir}-`);
  try {
    writeFileSync(join(temporaryDirectory, '.gitignore'), IGNORE_ALL);
    renameWithRetry(temporaryDirectory, base.storeDir);
  } catch (error) {
    rmSync(temporaryDirectory, { recursive: true, force: true });
    if (!hasStore(base)) throw error;
  }
}

/** Creates and registers the store; call it before any write. Git ignores a new store, so `git status` stays clean. */
export function ensureStore(base: Base): void {
  if (!hasBackupMarker(base)) {
    for (const path of listMissingFiles(base)) archiveBackup(base, path, 'lost');
    if (!hasStore(base)) createStore(base);
    const markerPath = getStorePath(base, BACKUP_MARKER);
    mkdirSync(dirname(markerPath), { recursive: true });
    writeAtomic(markerPath, IGNORE_ALL);
  }
  registerBase(base);
  ignoreDetachedStore(base);
  archiveOverwrittenFiles(base);
}

/** Writes a store file atomically, then its backup. The backup marks the content as locally written. */
export function writeStoreFile(base: Base, path: string, data: string | Uint8Array): void {
  ensureStore(base);
  const file = getStorePath(base, path);
  mkdirSync(dirname(file), { recursive: true });
  writeAtomic(file, data);
  writeBackup(base, path, data);
}

export function removeStoreFile(base: Base, path: string): void {
  rmSync(getBackupPath(base, 'current', path), { force: true });
  rmSync(getStorePath(base, path), { force: true });
}

/** Returns a one-line notice if files that were lost with the store can be restored from backup. */
export function getRestoreNotice(base: Base): string | undefined {
  const lost = listLostFiles(base).filter((path) => !/(^|\/)\./.test(path));
  if (lost.length === 0) return undefined;
  return `.agent-context lost ${formatCount(lost.length, 'file')} (git clean?). Restore from backup: ops store.restore, or \`ctxos store restore\`.`;
}
