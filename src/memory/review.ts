import type { Anchor } from '../anchors/index.ts';
import { CtxosError } from '../platform/index.ts';
import { isPerson } from '../workspace/index.ts';
import { assertNoConflictMarkers } from './conflict-markers.ts';
import { withCompatibleIds } from './conflicts.ts';
import { isReviewed, type Memory, type StoredMemory } from './memory.ts';
import { applyPolicy, applyReviewRule, getTypeRule, isUsable } from './policy.ts';
import { PolicyDeniedError } from './policy-denied-error.ts';
import type { MemoryReader } from './reader.ts';
import { withAttestation } from './write-facts.ts';
import { type MemoryWriter, sanitizeMemory } from './writer.ts';

export const isAwaitingReview = ({ policy }: MemoryReader, memory: StoredMemory) =>
  memory.status === 'pending' ||
  (memory.status === 'active' && !isReviewed(memory) && getTypeRule(policy, memory.type).review !== 'none');

/** Lists the memories that await review, oldest first. */
export function listReviewQueue(memoryService: MemoryReader): StoredMemory[] {
  return memoryService
    .list()
    .filter((memory) => isAwaitingReview(memoryService, memory))
    .sort((a, b) => Date.parse(a.created) - Date.parse(b.created));
}

/** Adds the caller's attestation, dated no earlier than `memory.updated` in case of clock skew between machines. */
function addCurrentAttestation(writer: MemoryWriter, memory: Memory) {
  const attestation = writer.createAttestation();
  return withAttestation(
    memory.verified,
    Date.parse(memory.updated) > Date.now() ? { ...attestation, at: memory.updated } : attestation,
  );
}

export function approveMemory(writer: MemoryWriter, memory: StoredMemory): StoredMemory {
  if (memory.status === 'deleted' || memory.status === 'superseded') {
    throw new CtxosError('bad_status', `${memory.id} is ${memory.status}. Run memory restore first.`);
  }
  const approved = writer.save({
    ...memory,
    status: 'active',
    provisional: undefined,
    verified: addCurrentAttestation(writer, memory),
  });
  writer.markSuperseded(approved);
  return approved;
}

/** Reactivates the memories that `memory` superseded. */
function reactivateSuperseded(writer: MemoryWriter, memory: StoredMemory): void {
  for (const predecessor of memory.supersedes.map((id) => writer.findStored(id))) {
    if (predecessor?.status === 'superseded' && predecessor.supersededBy === memory.id) {
      writer.update(predecessor, { status: 'active', supersededBy: undefined });
    }
  }
}

export function rejectMemory(writer: MemoryWriter, memory: StoredMemory): StoredMemory {
  reactivateSuperseded(writer, memory);
  return writer.update(memory, { status: 'rejected', provisional: undefined });
}

/** Applies a person's `changes`. The memory keeps its status, so an edit never approves or shares it. */
export function editMemory(writer: MemoryWriter, memory: StoredMemory, changes: Partial<Memory>): StoredMemory {
  writer.assertUpdateAllowed(memory);
  const definedChanges = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  const { by, at } = writer.createAttestation();
  const authorshipChanges = changes.text === undefined ? {} : { author: by, updated: at, verified: [] };
  const edited = sanitizeMemory({ ...memory, ...definedChanges, ...authorshipChanges }).memory;
  if (edited.text === '') throw new CtxosError('bad_input', 'The text is empty. To remove a memory, delete it.');
  assertNoConflictMarkers(edited.text);
  // A memory that is stored as active can be pending by policy, which a human author alone would end.
  const { status, provisional } = applyReviewRule(writer.memoryService.getStore(memory.scope).policy, memory);
  return status === 'active' ? approveMemory(writer, edited) : writer.save({ ...edited, status, provisional });
}

/** Pins or unpins `memory`. Its status, author and date stay the same. */
export function setMemoryPinned(writer: MemoryWriter, memory: StoredMemory, isPinned: boolean): StoredMemory {
  const { ownership } = writer.memoryService.getStore(memory.scope).policy;
  if (!isPerson(writer.memoryService.access.caller) && ownership !== 'personal' && isReviewed(memory)) {
    const message = `${memory.id} is approved ${ownership} memory. Ask the user to run \`ctxos memory ${isPinned ? 'pin' : 'unpin'} ${memory.id}\`.`;
    throw new PolicyDeniedError('people_only', message, [memory.id]);
  }
  if (isPinned && memory.status !== 'active' && memory.status !== 'pending')
    throw new CtxosError('bad_status', `${memory.id} is ${memory.status}, so it cannot be pinned.`);
  return isPinned === (memory.pinned === true) ? memory : writer.update(memory, { pinned: isPinned || undefined });
}

/**
 * Stores the current `anchors`, restarts the retention period, and settles the conflicts with `compatibleIds`. It does
 * not approve an unreviewed memory.
 */
export function confirmMemory(
  writer: MemoryWriter,
  memory: StoredMemory,
  anchors: readonly Anchor[],
  compatibleIds: readonly string[],
): StoredMemory {
  const { caller } = writer.memoryService.access;
  const current = applyPolicy(writer.memoryService.getStore(memory.scope).policy, memory);
  if (!isUsable(current) && !(current.status === 'expired' && isPerson(caller))) {
    throw new CtxosError('bad_status', `${memory.id} is ${current.status}, so it cannot be confirmed.`);
  }
  const keepIfFuture = (time: string | undefined) => (Date.parse(time ?? '') > Date.now() ? time : undefined);
  return writer.update(memory, {
    anchors,
    extra: withCompatibleIds(memory, compatibleIds),
    staleAfter: keepIfFuture(memory.staleAfter),
    expires: keepIfFuture(memory.expires),
    verified: withAttestation(memory.verified, writer.createAttestation(isReviewed(memory))),
  });
}

/** Under team or enterprise ownership, only a person may delete or restore an approved memory. */
export function assertCanDeactivate({ memoryService }: MemoryWriter, memory: StoredMemory): void {
  const { ownership } = memoryService.getStore(memory.scope).policy;
  if (isPerson(memoryService.access.caller) || ownership === 'personal' || !isReviewed(memory)) return;
  const message = `${memory.id} is approved ${ownership} memory. Supersede it, or ask the user to remove it.`;
  throw new PolicyDeniedError('people_only', message, [memory.id]);
}

export function softDeleteMemory(writer: MemoryWriter, memory: StoredMemory): StoredMemory {
  assertCanDeactivate(writer, memory);
  if (memory.status === 'deleted') return memory;
  const statusBefore = memory.provisional ? 'active' : memory.status;
  return writer.update(memory, { status: 'deleted', statusBefore, provisional: undefined });
}

export function restoreMemory(writer: MemoryWriter, memory: StoredMemory): StoredMemory {
  if (memory.status !== 'deleted' && memory.status !== 'superseded') {
    throw new CtxosError('bad_status', `${memory.id} is ${memory.status}, not deleted or superseded.`);
  }
  assertCanDeactivate(writer, memory);
  const status = memory.statusBefore ?? 'active';
  const supersededBy = status === 'superseded' ? memory.supersededBy : undefined;
  return writer.update(memory, { status, statusBefore: undefined, supersededBy });
}
