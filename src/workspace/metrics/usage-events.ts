import { computeSha256 } from '../../platform/index.ts';
import { formatCount } from '../../text/index.ts';
import { type Base, hasStore } from '../base.ts';
import { incrementCounters, recordFirstOccurrence } from './counters.ts';
import { appendFeedback, DENIAL_NOTE_PREFIX, type FeedbackEntry } from './feedback-log.ts';

/** An event for the scorecard. Except for the `query` of a miss, it contains only ids, codes and counts. */
export type UsageEvent =
  | { kind: 'resume'; restored: boolean }
  | { kind: 'recall'; hits: number }
  | { kind: 'miss'; query: string; ids: readonly string[] }
  | { kind: 'edit'; outcome: 'applied' | 'undone' }
  | { kind: 'review'; outcome: 'approved' | 'edited' | 'rejected' }
  | { kind: 'forget'; clean: boolean }
  | { kind: 'governance'; code: string; ids?: readonly string[] }
  | { kind: 'risk'; risk: 'stale' | 'duplicate' | 'contradiction'; ids: readonly string[] }
  | {
      kind: 'transfer';
      action: 'import' | 'export' | 'migrate';
      moved: number;
      failed: number;
      reason?: string;
      ids?: readonly string[];
    };

const MAX_IDS = 20;

function toCounterIncrements(event: UsageEvent): Record<string, number> {
  switch (event.kind) {
    case 'resume':
      return { [event.restored ? 'resume.restored' : 'resume.cold']: 1 };
    case 'recall':
      return { [event.hits > 0 ? 'recall.answered' : 'recall.empty']: 1 };
    case 'edit':
    case 'review':
      return { [`${event.kind}.${event.outcome}`]: 1 };
    case 'forget':
      return { [event.clean ? 'forget.clean' : 'forget.unclean']: 1 };
    case 'governance':
      return { [`governance.${event.code}`]: 1 };
    case 'miss':
    case 'risk':
      return {};
    case 'transfer':
      return { 'transfer.moved': event.moved, 'transfer.failed': event.failed };
  }
}

function toFailureFeedback(event: UsageEvent): Omit<FeedbackEntry, 'day'> | undefined {
  const citations = ('ids' in event && event.ids?.slice(0, MAX_IDS)) || [];
  if (event.kind === 'miss') return { kind: 'miss', query: event.query, citations, note: 'found on rewording' };
  if (event.kind === 'risk') return { kind: event.risk, citations };
  if (event.kind === 'governance') return { kind: 'governance', citations, note: DENIAL_NOTE_PREFIX + event.code };
  if (event.kind === 'forget' && !event.clean)
    return { kind: 'governance', citations, note: 'forget left a copy behind' };
  if (event.kind !== 'transfer' || event.failed === 0) return undefined;
  const note = `${event.action} left ${formatCount(event.failed, 'item')} behind${event.reason ? ` (${event.reason})` : ''}`;
  return { kind: 'portability', citations, note };
}

/**
 * Increments the counters for `event`. A failure is also appended to the feedback log, if the store exists. Never
 * throws.
 */
export function recordUsageEvent(base: Base, event: UsageEvent): void {
  try {
    incrementCounters(base, toCounterIncrements(event));
    const failure = toFailureFeedback(event);
    if (!failure || !hasStore(base)) return;
    // Deduplication: a risk is logged once, any other failure once a day.
    const period = event.kind === 'risk' ? '' : new Date().toDateString();
    if (recordFirstOccurrence(base, computeSha256(JSON.stringify([failure, period])))) appendFeedback(base, failure);
  } catch (error) {
    // A metrics error must not fail the operation that is being measured.
    if (process.env.CTXOS_DEBUG) console.error(error);
  }
}
