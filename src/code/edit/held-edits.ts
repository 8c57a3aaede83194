import { rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  CtxosError,
  ensurePrivateDirectory,
  generateId,
  ignoreErrors,
  listDirectory,
  writeAtomic,
} from '../../platform/index.ts';
import { formatCount, readVersionedJson } from '../../text/index.ts';
import { type Base, type Erasable, FieldEraser } from '../../workspace/index.ts';
import type { Edit } from './edit.ts';
import { lstatIfExists } from './file-entry.ts';

export interface EditFailure {
  /** The 0-based index of the edit in its batch. */
  readonly index: number;
  readonly error: CtxosError;
}

/** A refused batch. Each refused edit is stored as null. */
interface HeldBatch {
  readonly version: number;
  readonly edits: readonly (Edit | null)[];
}

const FORMAT_VERSION = 1;
const MAX_BATCHES = 10;
const MAX_BATCH_BYTES = 2 ** 20;
const MAX_AGE_MS = 60 * 60 * 1000;

const getDirectory = ({ stateDir }: Base) => join(stateDir, 'held-edits');
const getBatchPath = (base: Base, id: string) => join(getDirectory(base), `${id}.json`);
const isHeldReference = (edit: Edit): edit is Edit & { reapply: string } => /^h_[a-z0-9]+$/.test(edit.reapply ?? '');
const listBatchPaths = (base: Base) =>
  listDirectory(getDirectory(base))
    .filter(({ name }) => name.endsWith('.json'))
    .map(({ name }) => join(getDirectory(base), name));

/** Deletes the expired batches, and all but the newest `maxCount`. */
function pruneBatches(base: Base, maxCount: number): void {
  const newestFirst = listBatchPaths(base)
    .map((path) => ({ path, ageMs: Date.now() - (lstatIfExists(path)?.mtimeMs ?? 0) }))
    .sort((a, b) => a.ageMs - b.ageMs);
  for (const [index, { path, ageMs }] of newestFirst.entries()) {
    if (index >= maxCount || ageMs > MAX_AGE_MS) rmSync(path, { force: true });
  }
}

/** Stores `edits` and returns their id, or undefined if they exceed `MAX_BATCH_BYTES`. */
function holdEdits(base: Base, edits: HeldBatch['edits']): string | undefined {
  const json = JSON.stringify({ version: FORMAT_VERSION, edits } satisfies HeldBatch);
  if (Buffer.byteLength(json) > MAX_BATCH_BYTES) return undefined;
  ensurePrivateDirectory(getDirectory(base));
  pruneBatches(base, MAX_BATCHES - 1);
  const id = generateId('h', 5);
  writeAtomic(getBatchPath(base, id), json);
  return id;
}

/** Throws the refusal of a batch, and holds its other edits so that only the refused ones have to be sent again. */
export function throwBatchFailure(base: Base, edits: readonly Edit[], failures: readonly EditFailure[]): never {
  const lines = failures.map(
    ({ index, error }, position) =>
      `Edit ${index + 1} of ${edits.length} failed${position === 0 ? ', so none was applied' : ''}. ${error.message}`,
  );
  const failedIndexes = failures.map(({ index }) => index);
  const heldCount = edits.length - failures.length;
  const heldEdits = edits.map((edit, index) => (failedIndexes.includes(index) ? null : edit));
  const id = heldCount > 0 ? ignoreErrors(() => holdEdits(base, heldEdits)) : undefined;
  if (id) {
    const corrections = failedIndexes.map((index) => `corrected edit ${index + 1}`).join(', ');
    lines.push(
      `${formatCount(heldCount, 'other edit')} held. Repeat the call with edits: [{reapply:"${id}"}, ${corrections}].`,
    );
  }
  throw new CtxosError(failures[0]?.error.code ?? 'bad_input', lines.join('\n'));
}

/**
 * Replaces a reference to a held batch with its edits. The other `requestedEdits` take the positions of the refused
 * edits in order, and any surplus follows the last one. `omittedNumbers` are the refused edits without a correction.
 */
export function expandHeldEdits(
  base: Base,
  requestedEdits: readonly Edit[],
): { edits: readonly Edit[]; omittedNumbers: number[] } {
  const [reference, secondReference] = requestedEdits.filter(isHeldReference);
  if (!reference) return { edits: requestedEdits, omittedNumbers: [] };
  if (secondReference) throw new CtxosError('bad_input', 'Only one held batch can be reapplied. Pass the newest.');
  pruneBatches(base, MAX_BATCHES);
  const batch = readVersionedJson<HeldBatch>(getBatchPath(base, reference.reapply), FORMAT_VERSION);
  if (!batch)
    throw new CtxosError('not_found', `${reference.reapply} was already applied or has expired. Send all edits again.`);

  const { reapply, ...inlineCorrection } = reference;
  const hasInlineCorrection = Object.keys(inlineCorrection).some((name) => name !== 'path');
  const corrections = requestedEdits.flatMap((edit) => {
    if (edit !== reference) return [edit];
    return hasInlineCorrection ? [inlineCorrection] : [];
  });
  const omittedNumbers: number[] = [];
  const lastRefusedIndex = batch.edits.lastIndexOf(null);
  const edits = batch.edits.flatMap((edit, index) => {
    if (edit) return [edit];
    if (corrections.length === 0) omittedNumbers.push(index + 1);
    return corrections.splice(0, index === lastRefusedIndex ? corrections.length : 1);
  });
  return { edits, omittedNumbers };
}

/** Deletes the held batch that `appliedEdits` refer to, so that it cannot be applied twice. */
export function discardHeldEdits(base: Base, appliedEdits: readonly Edit[]): void {
  for (const { reapply } of appliedEdits.filter(isHeldReference))
    ignoreErrors(() => rmSync(getBatchPath(base, reapply), { force: true }));
}

/** A batch that matches is deleted, since its edits would write the placeholder into source files. */
export const heldEditsErasable: Erasable = {
  name: 'held edits',
  erase: ({ base }, erasure) =>
    listBatchPaths(base).flatMap((path) => {
      const matchingTexts = (readVersionedJson<HeldBatch>(path, FORMAT_VERSION)?.edits ?? [])
        .flatMap((edit) => Object.values(edit ?? {}))
        .filter((value) => typeof value === 'string' && erasure.matches(value));
      const fields = new FieldEraser(erasure);
      for (const text of matchingTexts) fields.erase(text);
      if (matchingTexts.length > 0 && !erasure.dryRun) rmSync(path, { force: true });
      return fields.toMatches(path);
    }),
};
