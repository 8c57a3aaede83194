import { CtxosError, ignoreErrors } from '../../platform/index.ts';
import { findClosestName } from '../../text/index.ts';
import { type ChatArchive, listExistingArchives } from '../archive/archive.ts';
import { enforceChatPolicy } from '../archive/chat-policy.ts';
import { withNewerConflictsFirst } from '../conflicts.ts';
import type { MemoryScope } from '../memory.ts';
import type { MemoryService } from '../service.ts';
import { createDocumentSource } from './documents.ts';
import { createMemorySource } from './memory-source.ts';
import { parseRecallQuery, type RecallQuery } from './query.ts';
import type { RoutingConfig } from './routing.ts';
import type { RecallCandidate, RecallHit, RecallSource } from './source.ts';
import { createTurnSource } from './turn-source.ts';

interface SourceFilter {
  /** A memory type, `document` or `chat`. */
  readonly type?: string | undefined;
  readonly scope?: MemoryScope | undefined;
}

type ScoredHit = RecallHit & { readonly score: number };

export interface RecallResult {
  readonly query: RecallQuery;
  readonly hits: readonly ScoredHit[];
  /** The number of matches beyond `limit`. Above `EXACT_COUNT_LIMIT` it is an estimate. */
  readonly more: number;
  /** The matching memories that are withheld until a person approves them. */
  readonly pendingIds: readonly string[];
}

export const EXACT_COUNT_LIMIT = 5;
/** Hits that score below this fraction of the top score are dropped. */
const MIN_RELATIVE_SCORE = 0.25;
/** The minimum Jaccard index of the terms of a query and of an association. */
const MIN_ASSOCIATION_OVERLAP = 0.6;
const MAX_EXAMINED_CANDIDATES = 20_000;

/** Lists the archives that the caller may read. Turns have no memory type, so the policy for artifacts applies. */
export function listReadableArchives(memoryService: MemoryService): ChatArchive[] {
  ignoreErrors(() => enforceChatPolicy(memoryService.access.base, memoryService.policy));
  const canRead = ({ scope }: ChatArchive) =>
    memoryService.isAllowed('read', { type: 'artifact', scope, sensitivity: 'internal' });
  return listExistingArchives(memoryService.access.base).filter(canRead);
}

/** Returns `input` in lower case. Throws `bad_input` unless it is a policy type, `document` or `chat`. */
export function parseRecallType(memoryService: MemoryService, input: string): string {
  const knownTypes = [...Object.keys(memoryService.policy.types), 'document', 'chat'];
  const type = input.toLowerCase();
  if (knownTypes.includes(type)) return type;
  const suggestion = findClosestName(type, knownTypes);
  throw new CtxosError(
    'bad_input',
    `Unknown type ${input}. ${suggestion ? `Did you mean ${suggestion}?` : `Use ${knownTypes.join(', ')}.`}`,
  );
}

export function createRecallSources(memoryService: MemoryService, { type, scope }: SourceFilter = {}): RecallSource[] {
  const isInScope = (container: { scope: MemoryScope }) => !scope || container.scope === scope;
  const fileKind = type === 'document' || type === 'artifact' ? type : undefined;
  const stores = type === 'document' || type === 'chat' ? [] : memoryService.stores.filter(isInScope);
  const fileSource =
    (!type || fileKind) && scope !== 'personal' ? createDocumentSource(memoryService, fileKind) : undefined;
  const archives = !type || type === 'chat' ? listReadableArchives(memoryService).filter(isInScope) : [];
  return [
    ...stores.map((store) => createMemorySource(memoryService, store, type)),
    ...(fileSource ? [fileSource] : []),
    ...archives.map((archive) => createTurnSource(memoryService, archive)),
  ].filter(({ corpus }) => corpus.size > 0);
}

export interface RecallOptions {
  readonly sources: readonly RecallSource[];
  /** Sources from the user's other bases, whose scores are multiplied by `routing.weights.otherBase`. */
  readonly otherBaseSources?: readonly RecallSource[];
  readonly routing: RoutingConfig;
  readonly limit: number;
  /** By source: the embedding similarity of each entry to the query. */
  readonly similarities?: ReadonlyMap<RecallSource, Float32Array>;
}

/** Returns the hits that `tune` associated with queries that have about the terms of `query`. */
function findAssociatedHits(
  query: RecallQuery,
  sources: readonly RecallSource[],
  { associations }: RoutingConfig,
): RecallHit[] {
  const getTermHashes = (text: string) => new Set(parseRecallQuery(text, []).terms.map(({ hash }) => hash));
  const queryHashes = associations.length > 0 ? getTermHashes(query.text) : new Set<number>();
  return associations
    .filter((association) => {
      const hashes = getTermHashes(association.query);
      return hashes.intersection(queryHashes).size / hashes.union(queryHashes).size >= MIN_ASSOCIATION_OVERLAP;
    })
    .flatMap(({ citation }) => sources.map((source) => source.resolve?.(citation)).find(Boolean) ?? []);
}

/** Moves the newest fact that conflicts with a hit directly before it, adding it if `hits` lacks it. */
function promoteNewerConflicts(hits: readonly ScoredHit[]): ScoredHit[] {
  const memoryHits = hits.filter((hit) => hit.kind === 'memory');
  for (const [memoryService, group] of Map.groupBy(memoryHits, (hit) => hit.memoryService))
    memoryService.indexConflictsAmong(group.map(({ memory }) => memory));
  const visitedIdsByService = new Map<MemoryService, Set<string>>();
  return hits.flatMap((hit): ScoredHit[] => {
    if (hit.kind !== 'memory') return [hit];
    const { memoryService } = hit;
    const visitedIds = visitedIdsByService.getOrInsert(memoryService, new Set());
    // A long chain of conflicts would push the match itself out of the results.
    const newestConflicts = memoryService
      .listConflicts(hit.memory)
      .toSorted((a, b) => Date.parse(b.updated) - Date.parse(a.updated))
      .slice(0, 1);
    return withNewerConflictsFirst([hit.memory], (memory) => (memory === hit.memory ? newestConflicts : []), visitedIds)
      .map((memory) => ({ ...hit, memory, citation: memory.id, text: memory.text }))
      .toArray();
  });
}

/** Merges the rankings of all sources by score, and loads the top hits that the policy allows. */
export function searchSources(
  text: string,
  { sources, otherBaseSources = [], routing, limit, similarities }: RecallOptions,
): RecallResult {
  const allSources = [...sources, ...otherBaseSources];
  const query = parseRecallQuery(
    text,
    allSources.map(({ corpus }) => corpus),
    routing.aliases,
  );
  const cursors = (query.terms.length > 0 ? allSources : []).map((source) => {
    const ranking = source.rank(query, routing, similarities?.get(source));
    const weight = otherBaseSources.includes(source) ? (routing.weights.otherBase ?? 1) : 1;
    return { ranking, weight, head: ranking.candidates.next().value as RecallCandidate | undefined };
  });
  const getHeadScore = (cursor: (typeof cursors)[number] | undefined) =>
    cursor?.head ? cursor.head.score * cursor.weight : 0;

  const hits: (RecallHit & { score: number })[] = [];
  let [examinedCount, minScore] = [0, Number.MIN_VALUE];
  for (; hits.length <= limit + EXACT_COUNT_LIMIT && examinedCount < MAX_EXAMINED_CANDIDATES; examinedCount++) {
    const [cursor] = cursors.sort((a, b) => getHeadScore(b) - getHeadScore(a));
    const score = getHeadScore(cursor);
    if (!cursor || score < minScore) break;
    const hit = cursor.head?.load();
    cursor.head = cursor.ranking.candidates.next().value;
    if (!hit || hits.some(({ citation, text }) => citation === hit.citation && text === hit.text)) continue;
    if (hits.length === 0) minScore = score * MIN_RELATIVE_SCORE;
    hits.push({ ...hit, score });
  }
  const isTruncated = hits.length > limit + EXACT_COUNT_LIMIT;
  const unexaminedCount = isTruncated
    ? cursors.reduce((sum, { ranking, weight }) => sum + ranking.countAtLeast(minScore / weight), -examinedCount)
    : 0;
  const associatedHits = findAssociatedHits(query, sources, routing).map((hit) => ({
    ...hit,
    score: hits[0]?.score ?? 1,
  }));
  const otherHits = hits.filter((hit) => !associatedHits.some(({ citation }) => citation === hit.citation));
  const rankedHits = [...associatedHits, ...otherHits];
  const shownHits = promoteNewerConflicts(rankedHits.slice(0, limit)).slice(0, limit);
  return {
    query,
    hits: shownHits,
    more: Math.max(0, rankedHits.length - limit) + Math.max(0, unexaminedCount),
    pendingIds: sources.flatMap(({ pendingIds = [] }) => [...pendingIds]),
  };
}
