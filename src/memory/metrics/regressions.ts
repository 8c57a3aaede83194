import type { FeedbackEntry } from '../../workspace/index.ts';
import { resolveCitation } from '../recall/citations.ts';
import { searchSources } from '../recall/router.ts';
import type { RoutingConfig } from '../recall/routing.ts';
import type { RecallHit, RecallSource } from '../recall/source.ts';
import type { MemoryService } from '../service.ts';

/** A query whose results must include `hit` if `isExpected` is true, and must exclude it otherwise. */
export interface RegressionQuery {
  readonly query: string;
  readonly hit: RecallHit;
  readonly isExpected: boolean;
}

const MAX_REGRESSIONS = 100;
const RANK_CUTOFF = 10;

/** Identifies a passage by path only, because edits change its line numbers. */
const getHitKey = (hit: RecallHit) => (hit.kind === 'document' || hit.kind === 'artifact' ? hit.path : hit.citation);

/** Returns whether `entry` defines a regression query: a `miss`, `useful` or `noise` with a query and a citation. */
export function isRegressionFeedback({ kind, query, citations }: Omit<FeedbackEntry, 'day'>): boolean {
  return Boolean(query) && citations.length > 0 && ['miss', 'useful', 'noise'].includes(kind);
}

/** Builds one regression query for each (query, hit) pair, from its latest entry in `log`. Deleted hits are skipped. */
export function buildRegressionQueries(memoryService: MemoryService, log: readonly FeedbackEntry[]): RegressionQuery[] {
  const regressionsByKey = new Map<string, RegressionQuery>();
  for (const { kind, query = '', citations } of log.filter(isRegressionFeedback).reverse()) {
    for (const hit of citations.flatMap((citation) => resolveCitation(memoryService, citation).slice(0, 1))) {
      const key = `${query.toLowerCase()}\0${getHitKey(hit)}`;
      if (!regressionsByKey.has(key)) regressionsByKey.set(key, { query, hit, isExpected: kind !== 'noise' });
      if (regressionsByKey.size === MAX_REGRESSIONS) return [...regressionsByKey.values()];
    }
  }
  return [...regressionsByKey.values()];
}

/** Returns the reciprocal rank (0 to 1) of an expected hit, or 1 minus that for an unexpected hit. */
export function scoreRegressionQuery(
  { query, hit, isExpected }: RegressionQuery,
  sources: readonly RecallSource[],
  routing: RoutingConfig,
): number {
  const rank =
    searchSources(query, { sources, routing, limit: RANK_CUTOFF }).hits.map(getHitKey).indexOf(getHitKey(hit)) + 1;
  const reciprocalRank = rank && 1 / rank;
  return isExpected ? reciprocalRank : 1 - reciprocalRank;
}

export const isRegressionPassing = ({ isExpected }: RegressionQuery, score: number) =>
  isExpected ? score > 0 : score === 1;
