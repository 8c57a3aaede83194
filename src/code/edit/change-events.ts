import { toCtxosError } from '../../platform/index.ts';
import { isBinary } from '../../text/index.ts';
import { type Events, type OperationContext, publishEvent } from '../../workspace/index.ts';
import { decodeSourceText } from '../source-text.ts';
import { type ParsedFile, parseFileText } from '../targets/parsed-file.ts';
import { createSlotStore } from '../targets/resolve-targets.ts';
import type { FileChange } from './file-change.ts';
import type { FileEntry } from './file-entry.ts';
import type { WriteResult } from './transactions.ts';

export async function parseFileEntry(
  { base }: OperationContext,
  path: string,
  entry: FileEntry | undefined,
): Promise<ParsedFile | undefined> {
  return entry?.kind === 'file' && !isBinary(entry.bytes)
    ? parseFileText(base, path, decodeSourceText(path, entry.bytes))
    : undefined;
}

async function reanchorSlots(context: OperationContext, changes: readonly FileChange[]): Promise<void> {
  const slots = createSlotStore(context);
  for (const { path, movedFrom = path, before, after } of changes) {
    if (slots.listByPath(movedFrom).length === 0) continue;
    const [oldFile, newFile] = [
      await parseFileEntry(context, movedFrom, before),
      await parseFileEntry(context, path, after),
    ];
    if (oldFile && newFile) slots.reanchor(oldFile, newFile);
  }
}

/**
 * Updates the caller's slots and publishes one `FilesChanged` event. Call it under the `changes` lock, so that events
 * are in write order. The files are already written, so a failure is returned as a warning instead of thrown.
 */
export async function publishFileChanges(
  context: OperationContext,
  cause: Events['FilesChanged']['cause'],
  { changes, moves }: WriteResult,
): Promise<string[]> {
  const paths = [...new Set(changes.map(({ path }) => path))];
  const warnings: string[] = [];
  await reanchorSlots(context, changes).catch((error) =>
    warnings.push(`Slots were not updated: ${toCtxosError(error).message}`),
  );
  await publishEvent(context, 'FilesChanged', { cause, paths, moves }).catch((error) =>
    warnings.push(`Anchors or the task were not updated: ${toCtxosError(error).message}`),
  );
  return warnings;
}
