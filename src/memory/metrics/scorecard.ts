import { formatCount, formatList } from '../../text/index.ts';
import {
  DENIAL_NOTE_PREFIX,
  type FeedbackEntry,
  type FeedbackKind,
  readFeedback,
  sumCounters,
} from '../../workspace/index.ts';
import { getLastConfirmedTime } from '../memory.ts';
import { createRecallSources } from '../recall/router.ts';
import { readRouting } from '../recall/routing.ts';
import type { MemoryService } from '../service.ts';
import { buildRegressionQueries, isRegressionPassing, scoreRegressionQuery } from './regressions.ts';

export interface ScorecardMetric {
  readonly name: string;
  /** Null if no relevant usage is recorded. */
  readonly value: number | null;
  readonly unit: 'share' | 'count';
  /** Describes the counts behind `value`, or why there are none. */
  readonly basis: string;
}

/** The counters of `recordReplySize` that sum bytes, not events. */
const BYTE_COUNTER = /\.(returned|behind)$/;
const NOISE_FEEDBACK_KINDS: readonly FeedbackKind[] = ['noise', 'stale', 'duplicate', 'contradiction', 'over-general'];

function createRatioMetric(
  name: string,
  numerator: number,
  denominator: number,
  description: string,
  noDataMessage: string,
): ScorecardMetric {
  return {
    name,
    unit: 'share',
    value: denominator > 0 ? numerator / denominator : null,
    basis: denominator > 0 ? `${numerator} of ${denominator} ${description}` : noDataMessage,
  };
}

/**
 * Computes the fraction of current memories flagged as noise. An update or confirmation on a later day clears the flag.
 */
function computeNoiseRate(
  memoryService: MemoryService,
  log: readonly FeedbackEntry[],
  isInUse: boolean,
): ScorecardMetric {
  const noiseFeedback = log.filter(({ kind }) => NOISE_FEEDBACK_KINDS.includes(kind));
  const flaggedDayById = new Map(
    noiseFeedback.flatMap(({ day, citations }) => citations.map((id) => [id, day] as const)),
  );
  const currentMemories = isInUse ? memoryService.list().filter((memory) => memoryService.isCurrent(memory)) : [];
  const noisyMemories = currentMemories.filter(
    (memory) =>
      (flaggedDayById.get(memory.id) ?? '') >= new Date(getLastConfirmedTime(memory)).toISOString().slice(0, 10),
  );
  return createRatioMetric(
    'noise rate',
    noisyMemories.length,
    currentMemories.length,
    'current memories are flagged',
    'no memory has been recalled or judged',
  );
}

function countGovernanceExceptions(counters: Map<string, number>, log: readonly FeedbackEntry[]): ScorecardMetric {
  const denialCounters = [...counters].filter(([name]) => name.startsWith('governance.'));
  // A logged denial is already in `denialCounters`.
  const reportedCount = log.filter(
    ({ kind, note }) => kind === 'governance' && !note?.startsWith(DENIAL_NOTE_PREFIX),
  ).length;
  const causes = [
    ...denialCounters.map(([name, amount]) => `${amount} ${name.slice('governance.'.length)}`),
    ...(reportedCount ? [`${reportedCount} in the log`] : []),
  ];
  const value =
    counters.size + log.length > 0 ? denialCounters.reduce((sum, [, amount]) => sum + amount, reportedCount) : null;
  const eventCount = [...counters].reduce((sum, [name, amount]) => sum + (BYTE_COUNTER.test(name) ? 0 : amount), 0);
  const basis =
    value === null ? 'no use is recorded' : formatList(causes, 4) || `in ${formatCount(eventCount, 'recorded use')}`;
  return { name: 'governance exceptions', unit: 'count', value, basis };
}

/** Computes the metrics from the usage recorded on or after `since` (YYYY-MM-DD). No value is estimated. */
export function computeScorecard(memoryService: MemoryService, since = ''): ScorecardMetric[] {
  const { base } = memoryService.access;
  const counters = sumCounters(base, since);
  const log = readFeedback(base).filter(({ day }) => day >= since);
  const sumNamedCounters = (...names: string[]) => names.reduce((total, name) => total + (counters.get(name) ?? 0), 0);
  const countJudgments = (requestedKind: FeedbackKind) =>
    log.reduce((total, { kind, citations }) => total + (kind === requestedKind ? Math.max(1, citations.length) : 0), 0);
  const createCounterRatio = (
    name: string,
    successCounter: string,
    failureCounters: string[],
    description: string,
    noDataMessage: string,
  ) =>
    createRatioMetric(
      name,
      sumNamedCounters(successCounter),
      sumNamedCounters(successCounter, ...failureCounters),
      description,
      noDataMessage,
    );
  const regressions = buildRegressionQueries(memoryService, log);
  const [sources, routing] = [regressions.length > 0 ? createRecallSources(memoryService) : [], readRouting(base)];
  const passing = regressions.filter((regression) =>
    isRegressionPassing(regression, scoreRegressionQuery(regression, sources, routing)),
  );
  const recallCount = sumNamedCounters('recall.answered', 'recall.empty');
  const loggedMissCount = log.filter(({ kind, query }) => kind === 'miss' && query).length;
  const appliedCount = sumNamedCounters('edit.applied');
  return [
    createCounterRatio(
      'cold-start reduction',
      'resume.restored',
      ['resume.cold'],
      'starts had context to resume',
      'no agent has resumed with a tool call, and briefs from hooks are not counted',
    ),
    createRatioMetric(
      'retrieval precision',
      countJudgments('useful'),
      countJudgments('useful') + countJudgments('noise'),
      'judged hits were useful',
      'no hit is judged useful or noise; see feedback add',
    ),
    computeNoiseRate(memoryService, log, log.length > 0 || sumNamedCounters('recall.answered', 'recall.empty') > 0),
    createCounterRatio(
      'portability success',
      'transfer.moved',
      ['transfer.failed'],
      'items were moved',
      'nothing was imported or exported',
    ),
    createCounterRatio(
      'edit acceptance',
      'review.approved',
      ['review.edited', 'review.rejected'],
      'reviewed memories were approved as written',
      'no memory has been reviewed',
    ),
    createCounterRatio(
      'forget integrity',
      'forget.clean',
      ['forget.unclean'],
      'erasures passed their check',
      'nothing has been forgotten',
    ),
    countGovernanceExceptions(counters, log),
    createRatioMetric(
      'recalls answered',
      Math.max(0, recallCount - Math.max(sumNamedCounters('recall.empty'), loggedMissCount)),
      recallCount,
      'recalls had a hit, and were not logged as a miss',
      'nothing has been recalled',
    ),
    createRatioMetric(
      'regression queries',
      passing.length,
      regressions.length,
      'pass',
      'no feedback has both a query and a citation',
    ),
    createRatioMetric(
      'code changes kept',
      Math.max(0, appliedCount - sumNamedCounters('edit.undone')),
      appliedCount,
      'changes were not undone',
      'no change was made',
    ),
  ];
}

export function formatScorecardMetric({ name, value, unit, basis }: ScorecardMetric): string {
  return `${name}: ${value === null ? 'no data' : unit === 'share' ? `${Math.round(100 * value)}%` : value} (${basis})`;
}
