import { isBrowsing, type OperationContext, recordUsageEvent } from '../../workspace/index.ts';
import type { MemoryScope } from '../memory.ts';
import { detectQueryReformulation } from '../metrics/query-reformulation.ts';
import { type MemoryService, openMemoryService } from '../service.ts';
import { resolveCitation } from './citations.ts';
import { recordHitReads } from './hit-records.ts';
import { searchWithEmbeddings } from './hybrid-search.ts';
import { createRecallSources, parseRecallType, type RecallResult } from './router.ts';
import { readRouting } from './routing.ts';
import { openOtherBases, type SearchedBase } from './searched-bases.ts';
import type { RecallHit } from './source.ts';

interface RecallRequest {
  /** Search words, or a citation with an optional ` +N` character offset. */
  readonly query: string;
  readonly type?: string | undefined;
  readonly scope?: MemoryScope | 'all' | undefined;
  readonly limit: number;
}

/** What the journal and the chats hold for the period that a query names. */
export interface Timeline {
  readonly hits: readonly RecallHit[];
  /** True if the query names no subject, so that no other turn or passage answers it. */
  readonly isComplete: boolean;
  /** Set if the period is empty. `hits` then has the latest earlier activity. */
  readonly notice?: string;
}

/** Returns undefined if `query` names no period. The journal's format belongs to a later module. */
type TimelineFinder = (memoryService: MemoryService, query: string) => Timeline | undefined;

export interface RecallCitationResponse {
  readonly kind: 'citation';
  readonly searchedBase: SearchedBase;
  readonly hit: RecallHit;
  /** For a chat turn, the previous and next turns. */
  readonly adjacentHits: readonly RecallHit[];
  /** The number of leading characters to skip. */
  readonly offset: number;
}

export interface RecallSearchResponse extends RecallResult {
  readonly kind: 'search';
  /** The current base first. */
  readonly searchedBases: readonly [SearchedBase, ...SearchedBase[]];
  readonly warnings: readonly string[];
  /** False if there was no text to search. */
  readonly hasSources: boolean;
  /** True if the request had a `type` or a `scope`. */
  readonly isFiltered: boolean;
  /** A line that precedes the hits. */
  readonly notice?: string | undefined;
}

export type RecallResponse = RecallCitationResponse | RecallSearchResponse;

/** Resolves `query` as a citation in the first base that has it. Returns undefined if none does. */
function findCitedHit(searchedBases: readonly SearchedBase[], query: string): RecallCitationResponse | undefined {
  const [, bracketed, unbracketed = '', offset = '0'] =
    query.trim().match(/^(?:\[(.{1,500})\]|(.{1,500}?))(?: \+(\d+))?$/) ?? [];
  for (const searchedBase of searchedBases) {
    const [hit, ...adjacentHits] = resolveCitation(searchedBase.memoryService, bracketed ?? unbracketed);
    if (hit) return { kind: 'citation', searchedBase, hit, adjacentHits, offset: Number(offset) };
  }
  return undefined;
}

/** Puts the hits of `timeline` first, and removes the hits of `result` that are part of one. */
function prependTimeline(
  result: RecallResult,
  timeline: Timeline,
  type: string | undefined,
  limit: number,
): RecallResult {
  const timelineHits = timeline.hits
    .filter(({ kind }) => !type || (kind === 'turn') === (type === 'chat'))
    .map((hit) => ({ ...hit, score: result.hits[0]?.score ?? 1 }));
  const isDuplicate = (hit: RecallHit) =>
    timelineHits.some(({ kind, text }) => kind === hit.kind && text.includes(hit.text.replace(/^#+ +/, '')));
  const hits = [
    ...timelineHits,
    ...result.hits.filter((hit) => (timeline.isComplete ? hit.kind === 'memory' : !isDuplicate(hit))),
  ];
  return {
    ...result,
    hits: hits.slice(0, limit),
    more: (timeline.isComplete ? 0 : result.more) + Math.max(0, hits.length - limit),
  };
}

/** Returns the hit that `request.query` cites or, if it is not a citation, the search results for it. */
export async function executeRecall(
  context: OperationContext,
  request: RecallRequest,
  findTimeline: TimelineFinder,
): Promise<RecallResponse> {
  const { query, scope, limit } = request;
  const memoryService = await openMemoryService(context);
  const otherBases = scope === 'all' ? await openOtherBases(context) : { searchedBases: [], warnings: [] };
  const searchedBases = [{ context, memoryService }, ...otherBases.searchedBases] as const;
  const citationResponse = findCitedHit(searchedBases, query);
  if (citationResponse) return citationResponse;

  const type = request.type ? parseRecallType(memoryService, request.type) : undefined;
  const sources = createRecallSources(memoryService, { type, scope: scope === 'all' ? undefined : scope });
  const otherBaseSources = otherBases.searchedBases.flatMap((otherBase) =>
    createRecallSources(otherBase.memoryService, { type, scope: 'base' }),
  );
  const options = { sources, otherBaseSources, routing: readRouting(context.base), limit };
  const isTimelineSearched = scope !== 'personal' && (!type || type === 'chat' || type === 'document');
  const timeline = isTimelineSearched ? findTimeline(memoryService, query) : undefined;
  const searchResult = await searchWithEmbeddings(query, options, context.longLived);
  const result = timeline ? prependTimeline(searchResult, timeline, type, limit) : searchResult;
  const isFiltered = Boolean(type || scope);
  if (context.writable && !isFiltered && !isBrowsing(context.caller))
    detectQueryReformulation(searchedBases[0], result);
  return {
    ...result,
    kind: 'search',
    searchedBases,
    warnings: [...memoryService.warnings, ...otherBases.warnings],
    hasSources: sources.length + otherBaseSources.length > 0,
    isFiltered,
    notice: timeline?.notice,
  };
}

/** Records `displayedHits` in the audit trail, and counts a search for the scorecard. */
export async function recordRecallUsage(
  { base, writable, caller }: OperationContext,
  response: RecallResponse,
  displayedHits: readonly RecallHit[],
): Promise<void> {
  await recordHitReads(displayedHits);
  if (writable && !isBrowsing(caller) && response.kind === 'search' && response.hasSources)
    recordUsageEvent(base, { kind: 'recall', hits: displayedHits.length });
}
