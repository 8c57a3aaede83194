// A shared store is detached on a branch that predates it: git has removed its tracked files and left the ignored ones.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorCode, listFilesRecursive, readIfExists } from '../platform/index.ts';
import { type Base, hasStore } from './base.ts';
import { getModifiedTimeMs } from './state-json.ts';
import { archiveBackup, getBackupPath, matchesBackup } from './store-backup.ts';

const MANIFEST_FILE = 'context_manifest.yaml';
export const LAST_MANIFEST_FILE = 'last-manifest.yaml';

/** Files that are regenerated or are settings, so a checkout that overwrites them loses nothing. */
const REGENERATED_PATH_PATTERN = /(^|\/)\.|^(MEMORY\.md|governance_policy\.md|context_manifest\.yaml)$/;

/** An empty file whose mtime is the time at which the store was found detached. */
const getMarkerPath = (base: Base) => join(base.sharedDir, 'detached-store');

/** Makes git ignore a detached store. Otherwise files written to it would block the checkout of the original branch. */
export function ignoreDetachedStore(base: Base): void {
  const ignorePath = join(base.storeDir, '.gitignore');
  if (existsSync(ignorePath) || existsSync(join(base.storeDir, MANIFEST_FILE))) return;
  if (!hasStore(base) || !existsSync(join(base.sharedDir, LAST_MANIFEST_FILE))) return;
  try {
    writeFileSync(ignorePath, '*\n', { flag: 'wx' });
  } catch (error) {
    if (getErrorCode(error) !== 'EEXIST') throw error;
  }
  writeFileSync(getMarkerPath(base), '');
}

/**
 * A checkout overwrites ignored files. Once the manifest is back, this moves the backups of the files that were written
 * while the store was detached, and then overwritten, to `lost`, from which `store.restore` recovers them.
 */
export function archiveOverwrittenFiles(base: Base): void {
  const detachedTimeMs = getModifiedTimeMs(getMarkerPath(base));
  if (detachedTimeMs === 0 || !existsSync(join(base.storeDir, MANIFEST_FILE))) return;
  for (const path of listFilesRecursive(getBackupPath(base, 'current'))) {
    if (REGENERATED_PATH_PATTERN.test(path)) continue;
    if (getModifiedTimeMs(getBackupPath(base, 'current', path)) < detachedTimeMs) continue;
    const bytes = readIfExists(join(base.storeDir, path));
    if (bytes && !matchesBackup(base, path, bytes)) archiveBackup(base, path, 'lost');
  }
  rmSync(getMarkerPath(base), { force: true });
}
