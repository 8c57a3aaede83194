// Backups of editor config files, from which `uninstall` restores the original bytes.
import { existsSync, mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  computeSha256,
  ensurePrivateDirectory,
  followLinks,
  getHomePath,
  listDirectory,
  writeAtomic,
} from '../platform/index.ts';
import { readVersionedJson } from '../text/index.ts';
import { readEditorConfig } from './config-file.ts';

interface BackupIndex {
  version: 1;
  /** The name of each config file's first backup, by path. Null if ctxos created the file. */
  files: Record<string, string | null>;
  /** The directories that ctxos created. */
  folders: string[];
}

export const getEditorBackupDirectory = () => getHomePath('editor-backups');
const getBackupIndexPath = () => join(getEditorBackupDirectory(), 'originals.json');
const readBackupIndex = (): BackupIndex =>
  readVersionedJson(getBackupIndexPath(), 1) ?? { version: 1, files: {}, folders: [] };

function saveBackupIndex(backupIndex: BackupIndex): void {
  ensurePrivateDirectory(getEditorBackupDirectory());
  writeAtomic(getBackupIndexPath(), JSON.stringify(backupIndex, null, 2));
}

/** Returns the text of `path` before the first `install`: null if it did not exist, undefined if unknown. */
export function readOriginalConfig(path: string): string | null | undefined {
  const backup = readBackupIndex().files[path];
  return backup ? readEditorConfig(join(getEditorBackupDirectory(), backup)) : (backup as null | undefined);
}

/** Config files can contain API keys, so backups go to the private home directory, outside any dotfiles repository. */
function writeConfigBackup(path: string, text: string): string {
  const name = `${new Date().toISOString().replace(/[:.]/g, '-')}-${computeSha256(path).slice(0, 6)}-${basename(path)}`;
  writeAtomic(join(ensurePrivateDirectory(getEditorBackupDirectory()), name), text, { mode: 0o600 });
  return name;
}

export interface ConfigFileChange {
  readonly path: string;
  /** `before` is undefined for a created file, and `after` for a deleted one. */
  readonly before: string | undefined;
  readonly after: string | undefined;
}

function listMissingDirectories(directory: string): string[] {
  return existsSync(directory) ? [] : [...listMissingDirectories(dirname(directory)), directory];
}

/** Backs up and then writes or deletes `path`, following symbolic links. Returns the backup's path, if any. */
export function applyConfigChange(
  { path, before, after }: ConfigFileChange,
  direction: 'add' | 'remove',
): string | undefined {
  const [backupIndex, realPath] = [readBackupIndex(), followLinks(path)];
  const backup = before === undefined ? null : writeConfigBackup(path, before);
  if (direction === 'add') {
    if (backup === null || !(path in backupIndex.files)) backupIndex.files[path] = backup;
    backupIndex.folders.push(...listMissingDirectories(dirname(realPath)));
    saveBackupIndex(backupIndex);
    mkdirSync(dirname(realPath), { recursive: true });
  }
  if (after === undefined) rmSync(realPath);
  else writeAtomic(realPath, after, before === undefined ? { mode: 0o600 } : {});
  if (direction === 'remove') {
    delete backupIndex.files[path];
    for (const directory of backupIndex.folders.toReversed()) {
      if (existsSync(directory) && listDirectory(directory).length === 0) rmdirSync(directory);
    }
    saveBackupIndex({ ...backupIndex, folders: backupIndex.folders.filter((directory) => existsSync(directory)) });
  }
  return backup ? join(getEditorBackupDirectory(), backup) : undefined;
}
