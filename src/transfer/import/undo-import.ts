import {
  getBlobPaths,
  hashNormalizedText,
  listExistingArchives,
  type MemoryWriter,
  openMemoryService,
  purgeArchiveIndex,
  refreshDerivedState,
  type StoredMemory,
} from '../../memory/index.ts';
import { CtxosError, computeSha256, readIfExists } from '../../platform/index.ts';
import { findBaseAt, getStorePath, hasStore, type OperationContext, removeStoreFile } from '../../workspace/index.ts';
import { type ImportRecord, importLedger } from '../ledger.ts';

function removeImportedMemory(writer: MemoryWriter, { id, file, supersedes }: StoredMemory): void {
  const { memoryService } = writer;
  writer.remove(id);
  for (const supersededMemory of supersedes.flatMap((supersededId) => writer.findStored(supersededId) ?? [])) {
    if (supersededMemory.status === 'superseded' && supersededMemory.supersededBy === id)
      writer.update(supersededMemory, { status: 'active', supersededBy: undefined });
  }
  if (!file || memoryService.getStore('base').catalog.findByBlobHash(file.sha256).length > 0) return;
  for (const path of getBlobPaths(file)) removeStoreFile(memoryService.access.base, path);
}

export interface UndoImportResult {
  readonly id: string;
  readonly turns: number;
  readonly memories: number;
  readonly files: number;
  /** The number of memories that the import had retired. */
  readonly restored: number;
  /** The memory ids and store paths that were not removed, because they were edited after the import. */
  readonly kept: string[];
}

/** Removes what the import `id` added. Default: the latest import. */
export async function undoImport(id: string | undefined, context: OperationContext): Promise<UndoImportResult> {
  const { base } = context;
  const record = importLedger.list(base).findLast((entry) => id === undefined || entry.id === id);
  if (!record)
    throw new CtxosError('not_found', `There is no import ${id ?? 'to undo'} here. \`ctxos import list\` shows them.`);
  const memoryService = await openMemoryService(context);
  const retainedItems: string[] = [];
  let [turnCount, memoryCount, fileCount, restoredCount] = [0, 0, 0, 0];
  for (const otherBase of record.otherBases?.flatMap((root) => findBaseAt(root) ?? []) ?? []) {
    if (!importLedger.list(otherBase).some((entry) => entry.id === record.id)) continue;
    const otherResult = await undoImport(record.id, { ...context, base: otherBase });
    turnCount += otherResult.turns;
    memoryCount += otherResult.memories;
    restoredCount += otherResult.restored;
    retainedItems.push(...otherResult.kept);
  }
  for (const archive of listExistingArchives(base).filter(({ scope }) => scope === record.scope)) {
    const removedCount = archive.undoImport(record.id);
    turnCount += removedCount;
    if (removedCount > 0) purgeArchiveIndex(archive);
  }
  await memoryService.write('remove', (writer) => {
    for (const memory of Object.keys(record.memories).flatMap((memoryId) => writer.findStored(memoryId) ?? [])) {
      if (hashNormalizedText(memory.text) !== record.memories[memory.id]) retainedItems.push(memory.id);
      else {
        removeImportedMemory(writer, memory);
        memoryCount++;
      }
    }
    for (const [memoryId, status] of Object.entries(record.previousStatuses ?? {})) {
      const memory = writer.findStored(memoryId);
      if (memory?.status !== 'superseded') continue;
      writer.update(memory, { status });
      restoredCount++;
    }
    for (const memory of record.restoredIds?.flatMap((memoryId) => writer.findStored(memoryId) ?? []) ?? [])
      writer.update(memory, { status: 'superseded' });
  });
  await refreshDerivedState(context, memoryService);
  for (const [path, hash] of hasStore(base) ? Object.entries(record.files) : []) {
    const bytes = readIfExists(getStorePath(base, path));
    if (bytes && computeSha256(bytes) !== hash) retainedItems.push(path);
    else if (bytes) {
      removeStoreFile(base, path);
      fileCount++;
    }
  }
  importLedger.remove(base, record);
  await memoryService.recordAudit('undo-import', [record.id]);
  return {
    id: record.id,
    turns: turnCount,
    memories: memoryCount,
    files: fileCount,
    restored: restoredCount,
    kept: retainedItems,
  };
}

export interface ImportListEntry
  extends Pick<ImportRecord, 'id' | 'at' | 'path' | 'scope' | 'formats' | 'turns' | 'isFinished'> {
  readonly memories: number;
}

/** Lists the imports that can be undone, newest first. */
export function listImports({ base }: OperationContext): ImportListEntry[] {
  return importLedger
    .list(base)
    .reverse()
    .map(({ id, at, path, scope, formats, turns, memories, isFinished }) => {
      return { id, at, path, scope, formats, turns, memories: Object.keys(memories).length, isFinished };
    });
}
