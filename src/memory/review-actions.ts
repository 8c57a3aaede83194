// Applies the status transitions of review.ts to memories by id, with locking, auditing and derived state.
import { type Anchor, createAnchors } from '../anchors/index.ts';
import { CtxosError } from '../platform/index.ts';
import { type OperationContext, recordUsageEvent } from '../workspace/index.ts';
import { isAnchorInBase, resolveMemoryAnchors } from './anchor-status.ts';
import { assertVersionMatches, refreshReadVersion } from './edit-versions.ts';
import { formatAnchorResolution } from './fact-line.ts';
import { refreshDerivedState } from './maintenance.ts';
import type { Memory, StoredMemory } from './memory.ts';
import { recoverRemovedMemories } from './recovery.ts';
import {
  approveMemory,
  confirmMemory,
  editMemory,
  listReviewQueue,
  rejectMemory,
  restoreMemory,
  setMemoryPinned,
  softDeleteMemory,
} from './review.ts';
import { openMemoryService } from './service.ts';
import { resolveMemoryType } from './type-resolution.ts';
import type { MemoryWriter } from './writer.ts';

const OUTCOME_BY_EVENT = {
  approve: 'approved',
  reject: 'rejected',
  edit: 'edited',
  confirm: 'confirmed',
  delete: 'deleted',
  restore: 'restored',
  pin: 'pinned',
  unpin: 'unpinned',
} as const;

type ReviewEvent = keyof typeof OUTCOME_BY_EVENT;

export interface ReviewResult {
  readonly outcome: (typeof OUTCOME_BY_EVENT)[ReviewEvent];
  /** The requested ids, without duplicates. */
  readonly ids: string[];
  /** The updated memories that the caller may read. */
  readonly memories: StoredMemory[];
}

/** Calls `applyAction` for each of `ids`. If any id does not exist, it throws before changing anything. */
async function applyReviewAction(
  context: OperationContext,
  event: ReviewEvent,
  ids: readonly string[],
  applyAction: (writer: MemoryWriter, memory: StoredMemory) => StoredMemory,
): Promise<ReviewResult> {
  const outcome = OUTCOME_BY_EVENT[event];
  const memoryService = await openMemoryService(context);
  const uniqueIds = [...new Set(ids)];
  const changed = await memoryService.write(event, (writer) => {
    const notFoundSuffix = `, so nothing was ${outcome}`;
    for (const id of uniqueIds) writer.requireStored(id, notFoundSuffix);
    return uniqueIds.map((id) => applyAction(writer, writer.requireStored(id)));
  });
  await refreshDerivedState(context, memoryService);
  if (outcome === 'approved' || outcome === 'rejected' || outcome === 'edited') {
    for (const _ of changed) recordUsageEvent(context.base, { kind: 'review', outcome });
  }
  const memories = changed.flatMap((memory) => memoryService.toCallerView(memory) ?? []);
  if (event === 'edit') for (const memory of memories) refreshReadVersion(context, memory);
  return { outcome, ids: uniqueIds, memories };
}

/** Approves `ids`, or the whole review queue if `ids` is undefined. */
export async function approveMemories(
  context: OperationContext,
  ids: readonly string[] | undefined,
): Promise<ReviewResult> {
  const selectedIds = ids ?? listReviewQueue(await openMemoryService(context)).map(({ id }) => id);
  if (selectedIds.length === 0) return { outcome: 'approved', ids: [], memories: [] };
  return applyReviewAction(context, 'approve', selectedIds, approveMemory);
}

export function rejectMemories(context: OperationContext, ids: readonly string[]): Promise<ReviewResult> {
  return applyReviewAction(context, 'reject', ids, rejectMemory);
}

/** Returns the anchors for `targets`, plus the memory's anchors in other bases. Throws if a target does not resolve. */
async function buildReplacementAnchors(
  context: OperationContext,
  targets: readonly string[],
  memory: StoredMemory,
): Promise<Anchor[]> {
  const { anchors, problems } = await createAnchors(context, targets, memory.scope);
  if (problems[0]) throw new CtxosError('not_found', `${problems[0].message} Nothing was changed.`);
  return [...memory.anchors.filter((anchor) => !isAnchorInBase(context, memory, anchor)), ...anchors];
}

export interface MemoryChanges
  extends Partial<Pick<Memory, 'text' | 'type' | 'sensitivity' | 'confidence' | 'expires'>> {
  /** Anchor targets that replace the memory's anchors in this base. */
  readonly about?: readonly string[] | undefined;
}

/** Applies a person's edit to the memory `id`. Throws `conflict` if it changed after it was read. */
export async function updateMemory(
  context: OperationContext,
  id: string,
  { about, type, ...fields }: MemoryChanges,
  expectedVersion?: string,
): Promise<ReviewResult> {
  if ([about, type, ...Object.values(fields)].every((value) => value === undefined)) {
    throw new CtxosError('bad_input', 'Pass at least one of text, type, about, sensitivity, confidence and expires.');
  }
  const memoryService = await openMemoryService(context);
  const existing = memoryService.get(id);
  const anchors = about && existing && (await buildReplacementAnchors(context, about, existing));
  const changes = { ...fields, anchors, type: type && resolveMemoryType(memoryService.policy, type) };
  return applyReviewAction(context, 'edit', [id], (writer, memory) => {
    assertVersionMatches(context, memoryService.toCallerView(memory) ?? memory, expectedVersion);
    return editMemory(writer, memory, changes);
  });
}

/** Confirms `ids` against the current code. Without `about`, it rehashes their anchors, and throws if one is gone. */
export async function confirmMemories(
  context: OperationContext,
  ids: readonly string[],
  about: readonly string[] | undefined,
): Promise<ReviewResult> {
  const memoryService = await openMemoryService(context);
  const anchorsById = new Map<string, Anchor[]>();
  for (const memory of ids.flatMap((id) => memoryService.get(id) ?? [])) {
    const resolutions = about ? [] : await resolveMemoryAnchors(context, memory);
    const missingAnchor = resolutions.find(({ state }) => state === 'gone');
    if (missingAnchor) {
      throw new CtxosError(
        'anchor_gone',
        `${memory.id}: ${formatAnchorResolution(missingAnchor)}. Pass the code's new location as about ([] for no anchor), or delete the memory.`,
      );
    }
    anchorsById.set(memory.id, [
      ...(await buildReplacementAnchors(context, about ?? [], memory)),
      ...resolutions.map(({ anchor }) => anchor),
    ]);
  }
  // Confirming both sides of a conflict in one call states that both are true.
  const listCompatibleIds = (memory: StoredMemory) =>
    memoryService.listConflicts(memory).flatMap(({ id }) => (ids.includes(id) ? id : []));
  return applyReviewAction(context, 'confirm', ids, (writer, memory) =>
    confirmMemory(writer, memory, anchorsById.get(memory.id) ?? memory.anchors, listCompatibleIds(memory)),
  );
}

export function setMemoriesPinned(
  context: OperationContext,
  ids: readonly string[],
  isPinned: boolean,
): Promise<ReviewResult> {
  return applyReviewAction(context, isPinned ? 'pin' : 'unpin', ids, (writer, memory) =>
    setMemoryPinned(writer, memory, isPinned),
  );
}

export function deleteMemories(context: OperationContext, ids: readonly string[]): Promise<ReviewResult> {
  return applyReviewAction(context, 'delete', ids, softDeleteMemory);
}

/** Reactivates deleted or superseded memories. A memory whose file was removed is first recovered from its backup. */
export async function restoreMemories(context: OperationContext, ids: readonly string[]): Promise<ReviewResult> {
  const recoveredIds = await recoverRemovedMemories(await openMemoryService(context), ids);
  const isRecovered = (memory: StoredMemory) => recoveredIds.includes(memory.id) && memory.status !== 'deleted';
  return applyReviewAction(context, 'restore', ids, (writer, memory) =>
    isRecovered(memory) ? memory : restoreMemory(writer, memory),
  );
}
