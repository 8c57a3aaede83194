import { createCache } from '../../platform/index.ts';
import { redactSecrets } from '../../text/index.ts';
import { hasStore, recordUsageEvent } from '../../workspace/index.ts';
import type { RecallResult } from '../recall/router.ts';
import type { SearchedBase } from '../recall/searched-bases.ts';

const REFORMULATION_WINDOW_MS = 60_000;
const MAX_QUERY_LENGTH = 200;
const MAX_TRACKED_CALLERS = 100;

/** By base and agent, since agents share a server. */
const lastEmptyQueries = createCache<{ at: number; query: RecallResult['query'] }>(MAX_TRACKED_CALLERS);

/**
 * Logs a `miss` when an agent's query has no hits and its next, overlapping query finds a memory within
 * `REFORMULATION_WINDOW_MS`.
 */
export function detectQueryReformulation(
  { context: { base, caller }, memoryService }: SearchedBase,
  { query, hits: [topHit] }: RecallResult,
): void {
  const callerKey = `${base.id} ${caller.agent}`;
  const previous = lastEmptyQueries.get(callerKey);
  if (topHit || query.text.length > MAX_QUERY_LENGTH) lastEmptyQueries.delete(callerKey);
  else lastEmptyQueries.set(callerKey, { at: Date.now(), query });
  if (topHit?.kind !== 'memory' || !previous || Date.now() - previous.at > REFORMULATION_WINDOW_MS) return;
  const sharesTerm = previous.query.terms.some(
    ({ hash, kind }) => kind === 'plain' && query.terms.some((term) => term.hash === hash),
  );
  // A team's feedback log is shared, so queries are logged automatically only in a personal base.
  const canLog =
    hasStore(base) &&
    memoryService.policy.ownership === 'personal' &&
    topHit.memoryService === memoryService &&
    memoryService.isShareable(topHit.memory);
  if (sharesTerm && canLog && Date.parse(topHit.memory.updated) <= previous.at) {
    recordUsageEvent(base, { kind: 'miss', query: redactSecrets(previous.query.text).text, ids: [topHit.citation] });
  }
}
