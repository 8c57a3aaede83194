// Selects the facts that a chat is given without a search: for the brief, a subagent or a touched file.
import { type AnchorResolution, createAnchorPathMatcher } from '../anchors/index.ts';
import { computeSha256 } from '../platform/index.ts';
import { type Base, type Caller, getBaseId } from '../workspace/index.ts';
import type { MemoryClassCount, MemoryRank } from './catalog-ranks.ts';
import { withNewerConflictsFirst } from './conflicts.ts';
import { toSingleLine } from './digest.ts';
import { formatFactLine } from './fact-line.ts';
import { readHookCache } from './hook-cache.ts';
import { computeUsageWeight } from './importance.ts';
import type { StoredMemory } from './memory.ts';
import { DEFAULT_POLICY, getTypeRule, isAccessAllowed, STORE_FILE_CLASSIFICATION } from './policy.ts';
import type { MemoryReader, ReadableStore } from './reader.ts';

type FactSelector =
  | { readonly kind: 'brief' | 'pinned' }
  /** `paths` are relative to the base. */
  | { readonly kind: 'anchored'; readonly paths: readonly string[] };

export type FactQuery = FactSelector & {
  /** Selection stops once the lines exceed this many characters. */
  readonly maxCharacters: number;
  /** Results of `getDeliveryKey` for the memories to omit. */
  readonly excludedKeys?: readonly string[];
};

export interface ChatFact {
  readonly id: string;
  readonly deliveryKey: string;
  readonly line: string;
  /** True for a pinned memory, and for a newer memory that conflicts with one. */
  readonly isPinned: boolean;
  readonly isUntrusted: boolean;
}

export interface ChatFacts {
  /** Most important first. */
  readonly facts: readonly ChatFact[];
  /** The number of matching memories that are not in `facts`. */
  readonly omittedCounts: { readonly pinned: number; readonly other: number };
  /** Whether the policy lets the caller read the base's chat archive. */
  readonly canReadChats: boolean;
  /** Whether it lets the caller read the persona, the state, the journal and other editors' tasks. */
  readonly canReadCoreFiles: boolean;
  readonly warnings: readonly string[];
}

/** The result when memory is unavailable. The last policy that a hook saw decides on the core files. */
export function createEmptyChatFacts(base: Base, caller: Caller, warning: string): ChatFacts {
  const policy = readHookCache(base).stores.base?.policy ?? DEFAULT_POLICY;
  return {
    facts: [],
    omittedCounts: { pinned: 0, other: 0 },
    canReadChats: false,
    canReadCoreFiles: isAccessAllowed(policy, caller, 'read', STORE_FILE_CLASSIFICATION),
    warnings: [warning],
  };
}

type Reader = MemoryReader<ReadableStore>;

/** For each type and sensitivity. It exceeds the number of lines that fit in a brief. */
const MAX_CANDIDATES = 120;
const MAX_TEXT_LENGTH = { pinned: 2000, other: 400 };

/** Identifies the current text of `memory` in a chat's record of delivered context. It reveals no text. */
export const getDeliveryKey = ({ id, updated, text }: StoredMemory) =>
  `${id}:${computeSha256(updated + text).slice(0, 4)}`;

/** Returns the ids of the best candidates, best first, and the number of memories that the caller may read. */
function rankMemories(reader: Reader): { ids: string[]; totalCount: number } {
  const now = Date.now();
  const scoresById = new Map<string, number>();
  let totalCount = 0;
  for (const { catalog, scope } of reader.stores) {
    const addScore = ({ id, type, importance, useCount, updated }: MemoryRank) => {
      const score = importance * getTypeRule(reader.policy, type).weight * computeUsageWeight(useCount, updated, now);
      if (score > 0 && type !== 'artifact') scoresById.set(id, score);
    };
    const getClassWeight = ({ type }: MemoryClassCount) =>
      type === 'artifact' ? 0 : getTypeRule(reader.policy, type).weight;
    const readableClasses = catalog.ranks
      .listClassCounts()
      .filter((memoryClass) => reader.isAllowed('read', { ...memoryClass, scope }));
    for (const memoryClass of readableClasses.sort((a, b) => getClassWeight(b) - getClassWeight(a))) {
      totalCount += memoryClass.count;
      // Unused memories score at most their importance times this weight, so the rest could not reach the brief.
      const minScore = [...scoresById.values()].sort((a, b) => b - a)[MAX_CANDIDATES] ?? 0;
      if (getClassWeight(memoryClass) === 0) continue;
      for (const rank of catalog.ranks.listImportantRanks(
        memoryClass,
        minScore / getClassWeight(memoryClass),
        MAX_CANDIDATES,
      ))
        addScore(rank);
    }
    for (const rank of catalog.ranks.listMostUsedRanks(MAX_CANDIDATES)) addScore(rank);
  }
  return { ids: [...scoresById].sort((a, b) => b[1] - a[1]).map(([id]) => id), totalCount };
}

/** Lists the current pinned memories: the user's own before repository text, then newest first. */
function listPinnedMemories(reader: Reader): StoredMemory[] {
  return reader.stores
    .flatMap(({ catalog }) => catalog.ranks.listPinnedRanks())
    .sort((a, b) => b.updated - a.updated)
    .flatMap(({ id }) => reader.retrieve(id) ?? [])
    .sort((a, b) => Number(a.fromRepository) - Number(b.fromRepository));
}

/** Lists the current memories anchored to `paths`, then those anchored to a directory or glob that includes one. */
function listAnchoredMemories(reader: Reader, paths: readonly string[]): StoredMemory[] {
  const baseId = getBaseId(reader.access.base.mainRoot);
  const matches = reader.stores.flatMap(({ catalog, scope }) => {
    const anchoredPaths = catalog.listAnchoredPaths();
    const matchesPath = createAnchorPathMatcher(anchoredPaths);
    const matchingPaths = anchoredPaths.filter((anchorPath) => paths.some((path) => matchesPath(anchorPath, path)));
    return (matchingPaths.length > 0 ? catalog.findByAnchor(matchingPaths) : []).filter(
      ({ anchors }) =>
        scope === 'base' || anchors.some(({ base, path }) => base === baseId && matchingPaths.includes(path)),
    );
  });
  const isExact = ({ anchors }: StoredMemory) => Number(anchors.some(({ path }) => paths.includes(path)));
  return matches.sort((a, b) => isExact(b) - isExact(a)).flatMap(({ id }) => reader.retrieve(id) ?? []);
}

/** `resolveAnchors` is called once for each selected memory. */
export async function selectChatFacts(
  reader: Reader,
  query: FactQuery,
  resolveAnchors: (memory: StoredMemory) => AnchorResolution[] | Promise<AnchorResolution[]>,
): Promise<ChatFacts> {
  const excludedKeys = new Set(query.excludedKeys);
  const isIncluded = (memory: StoredMemory) => !excludedKeys.has(getDeliveryKey(memory));
  const visitedIds = new Set<string>();
  const orderMemories = (memories: Iterable<StoredMemory>) =>
    withNewerConflictsFirst(memories, (memory) => reader.listConflicts(memory), visitedIds).filter(isIncluded);
  const facts: ChatFact[] = [];
  const addFacts = async (memories: Iterable<StoredMemory>, isPinned: boolean) => {
    let remainingCharacters = query.maxCharacters;
    for (const memory of memories) {
      const excerpt = toSingleLine(memory.text, MAX_TEXT_LENGTH[memory.pinned ? 'pinned' : 'other']);
      const line = formatFactLine(reader, memory, await resolveAnchors(memory), excerpt);
      facts.push({
        id: memory.id,
        deliveryKey: getDeliveryKey(memory),
        line,
        isPinned,
        isUntrusted: memory.fromRepository,
      });
      remainingCharacters -= line.length;
      if (remainingCharacters <= 0) break;
    }
  };

  const omittedCounts = { pinned: 0, other: 0 };
  if (query.kind === 'anchored') {
    const memories = orderMemories(listAnchoredMemories(reader, query.paths).filter(isIncluded)).toArray();
    await addFacts(memories, false);
    omittedCounts.other = memories.length - facts.length;
  } else {
    const memories = orderMemories(listPinnedMemories(reader)).toArray();
    await addFacts(memories, true);
    omittedCounts.pinned = memories.length - facts.length;
  }
  if (query.kind === 'brief') {
    const { ids, totalCount } = rankMemories(reader);
    let unusableCount = 0;
    const retrieveMemory = (id: string) => {
      const memory = reader.retrieve(id);
      if (!memory) unusableCount++;
      return memory ? [memory] : [];
    };
    await addFacts(orderMemories(ids.values().flatMap(retrieveMemory)), false);
    omittedCounts.other = Math.max(0, totalCount - unusableCount - facts.length - omittedCounts.pinned);
  }
  return {
    facts,
    omittedCounts,
    canReadChats: reader.isAllowed('read', { type: 'artifact', scope: 'base', sensitivity: 'internal' }),
    canReadCoreFiles: reader.isAllowed('read', STORE_FILE_CLASSIFICATION),
    warnings: [],
  };
}
