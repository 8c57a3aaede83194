import type { StoreRestoreResult } from '../memory/index.ts';
import { formatCount, formatList } from '../text/index.ts';

const NO_LOST_FILES = 'No files are missing from the store.';

export function formatStoreRestore({ restored, beside: renamedPaths }: StoreRestoreResult): string {
  const fileCount = restored.length + renamedPaths.length;
  if (fileCount === 0) return NO_LOST_FILES;
  const summary = `Restored ${formatCount(fileCount, 'file')}.`;
  return renamedPaths.length > 0
    ? `${summary}\nThese files already exist; their backups were restored as: ${formatList(renamedPaths, 10)}`
    : summary;
}

export function formatStoreDiscard({ files, discarded }: { files: readonly string[]; discarded: boolean }): string {
  if (files.length === 0) return NO_LOST_FILES;
  return discarded
    ? `Deleted the backups of ${formatCount(files.length, 'file')}.`
    : `Would delete the only copy of ${formatList(files, 10)}. Pass --yes to delete.`;
}
