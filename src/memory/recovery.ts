import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { listFilesRecursive, readIfExists } from '../platform/index.ts';
import { decodeText } from '../text/index.ts';
import {
  type BackupKind,
  type Base,
  ensureStore,
  getBackupPath,
  getStorePath,
  IGNORE_ALL,
  listMissingFiles,
  type OperationContext,
  withNamedLock,
  writeStoreFile,
} from '../workspace/index.ts';
import { getBlobPaths } from './artifacts.ts';
import { ignoreLocalFiles, isLocalPath, isMemoryObjectPath } from './layout.ts';
import { refreshDerivedState } from './maintenance.ts';
import type { Memory } from './memory.ts';
import { type MemoryService, openMemoryService } from './service.ts';
import { loadMemoryCodec, type MemoryCodec } from './store.ts';

export interface MemoryBackup {
  readonly kind: BackupKind;
  readonly path: string;
  readonly memory: Memory;
}

/** Parses the memories in the backups of `kinds`. For `current`, only those missing from the store are included. */
export function readMemoryBackups(
  base: Base,
  kinds: readonly BackupKind[],
  { parseMemory }: MemoryCodec,
): MemoryBackup[] {
  return kinds.flatMap((kind) =>
    (kind === 'current' ? listMissingFiles(base) : listFilesRecursive(getBackupPath(base, kind)))
      .filter(isMemoryObjectPath)
      .flatMap((path) => {
        try {
          const text = decodeText(readFileSync(getBackupPath(base, kind, path)));
          return { kind, path, memory: parseMemory(text, { path, scope: 'base' }) };
        } catch {
          // The backup of an invalid file has no id, so it cannot be requested.
          return [];
        }
      }),
  );
}

function restoreBackupFile(base: Base, kind: BackupKind, path: string, targetPath = path): void {
  const bytes = readIfExists(getBackupPath(base, kind, path));
  if (!bytes) return;
  writeStoreFile(base, targetPath, bytes);
  if (isLocalPath(targetPath)) ignoreLocalFiles(base.storeDir, dirname(targetPath));
  rmSync(getBackupPath(base, kind, path), { force: true });
}

/** Restores from backup those of `ids` whose files were removed from the store. Returns the restored ids. */
export async function recoverRemovedMemories(memoryService: MemoryService, ids: readonly string[]): Promise<string[]> {
  const { base } = memoryService.access;
  const missingIds = ids.filter((id) => !memoryService.stores.some(({ catalog }) => catalog.getById(id)));
  if (missingIds.length === 0) return [];
  const backups = readMemoryBackups(base, ['removed', 'lost', 'current'], await loadMemoryCodec());
  return memoryService.write('restore', (writer) =>
    missingIds.filter((id) => {
      const backup = backups.find(({ memory }) => memory.id === id && memoryService.isAllowed('read', memory));
      if (!backup || existsSync(getStorePath(base, backup.path))) return false;
      writer.assertWriteAccess(backup.memory);
      ensureStore(base);
      const kind = backup.kind === 'current' ? 'lost' : backup.kind;
      for (const path of [backup.path, ...(backup.memory.file ? getBlobPaths(backup.memory.file) : [])])
        restoreBackupFile(base, kind, path);
      return true;
    }),
  );
}

export interface StoreRestoreResult {
  readonly restored: string[];
  /** The alternative paths used for backups whose original path now has different content. */
  readonly beside: string[];
}

/** Restores the backups of `kinds`. An existing file is overwritten only if `isUnmodifiedTemplate` returns true for it. */
function restoreStore(
  base: Base,
  kinds: readonly BackupKind[],
  isUnmodifiedTemplate: (path: string, text: string) => boolean,
): StoreRestoreResult {
  const result: StoreRestoreResult = { restored: [], beside: [] };
  const hasBackups =
    listMissingFiles(base).length > 0 || kinds.some((kind) => listFilesRecursive(getBackupPath(base, kind)).length > 0);
  if (hasBackups) ensureStore(base);
  for (const kind of kinds) {
    for (const path of listFilesRecursive(getBackupPath(base, kind))) {
      const currentBytes = readIfExists(getStorePath(base, path));
      const backupBytes = readFileSync(getBackupPath(base, kind, path));
      const text = currentBytes && decodeText(currentBytes);
      if (text === undefined || isUnmodifiedTemplate(path, text) || (path === '.gitignore' && text === IGNORE_ALL)) {
        restoreBackupFile(base, kind, path);
        result.restored.push(path);
      } else if (
        currentBytes?.equals(backupBytes) ||
        isUnmodifiedTemplate(path, decodeText(backupBytes)) ||
        /(^|\/)\./.test(path)
      ) {
        rmSync(getBackupPath(base, kind, path));
      } else {
        const findUnusedPath = (attempt: number): string => {
          const name = path.replace(/(\.local)?(\.[^./]+)?$/, `.restored${attempt > 1 ? attempt : ''}$1$2`);
          return existsSync(getStorePath(base, name)) ? findUnusedPath(attempt + 1) : name;
        };
        const targetPath = findUnusedPath(1);
        restoreBackupFile(base, kind, path, targetPath);
        result.beside.push(targetPath);
      }
    }
  }
  return result;
}

/** Restores the files that were lost with the store, then updates the audit log and the derived state. */
export async function restoreLostFiles(
  context: OperationContext,
  isUnmodifiedTemplate: (path: string, text: string) => boolean,
): Promise<StoreRestoreResult> {
  const result = await withNamedLock(context, 'memory', () =>
    restoreStore(context.base, ['lost'], isUnmodifiedTemplate),
  );
  if (result.restored.length + result.beside.length > 0) {
    const memoryService = await openMemoryService(context);
    await memoryService.recordAudit('restore', [], 'store');
    await refreshDerivedState(context, memoryService);
  }
  return result;
}
