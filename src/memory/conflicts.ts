// Decides whether two memories conflict, and orders conflicting memories for readers.
import { formatAnchor } from '../anchors/index.ts';
import type { Memory } from './memory.ts';
import { scoreContradiction } from './similarity.ts';

/** The front matter key that lists the memories with which one was confirmed to be compatible. */
const COMPATIBLE_KEY = 'x-ctxos-compatible';

const listCompatibleIds = ({ extra }: Memory) => [extra[COMPATIBLE_KEY] ?? []].flat().map(String);

export const isConflictSettled = (a: Memory, b: Memory) =>
  listCompatibleIds(a).includes(b.id) || listCompatibleIds(b).includes(a.id);

/** Returns `memory.extra` with `ids` added to its compatible memories. */
export function withCompatibleIds(memory: Memory, ids: readonly string[]): Memory['extra'] {
  if (ids.length === 0) return memory.extra;
  return { ...memory.extra, [COMPATIBLE_KEY]: [...new Set([...listCompatibleIds(memory), ...ids])] };
}

function hasDisjointAnchors(a: Memory, b: Memory): boolean {
  const [anchorsOfA, anchorsOfB] = [new Set(a.anchors.map(formatAnchor)), new Set(b.anchors.map(formatAnchor))];
  return anchorsOfA.size > 0 && anchorsOfB.size > 0 && anchorsOfA.isDisjointFrom(anchorsOfB);
}

/** Scores from 0 to 1 how likely `a` and `b` are to contradict each other. Facts of one batch score 0. */
export function scoreConflict(a: Memory, b: Memory): number {
  const ageDifference = Date.parse(a.updated) - Date.parse(b.updated);
  const [newer, older] = ageDifference > 0 ? [a, b] : [b, a];
  const isExempt = ageDifference === 0 || a.file || b.file || newer.supersedes.includes(older.id);
  return isExempt || hasDisjointAnchors(a, b) ? 0 : scoreContradiction(newer.text, older.text);
}

/**
 * Yields `memories` in order, each directly after its newer conflicts. Those are added even if `memories` lacks them,
 * so that no prefix of the result has a fact without its replacement.
 */
export function* withNewerConflictsFirst<M extends Memory>(
  memories: Iterable<M>,
  listConflicts: (memory: M) => readonly M[],
  visitedIds = new Set<string>(),
): Generator<M> {
  for (const memory of memories) {
    if (visitedIds.has(memory.id)) continue;
    visitedIds.add(memory.id);
    const newerConflicts = listConflicts(memory).filter(
      ({ updated }) => Date.parse(updated) > Date.parse(memory.updated),
    );
    yield* withNewerConflictsFirst(newerConflicts, listConflicts, visitedIds);
    yield memory;
  }
}
