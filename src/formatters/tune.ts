import type { RegressionSummary, TuningReport } from '../memory/index.ts';
import { formatCount } from '../text/index.ts';

const MAX_LISTED_FAILURES = 10;

export function formatTuningReport(report: TuningReport): string {
  if (report.status === 'reset') return 'Restored the default routing.';
  if (report.status === 'noQueries')
    return 'There are no regression queries. Log one: ctxos feedback add miss --query "…" --citations ID';
  const { queryCount, before, after, changes, applied } = report;
  const formatSummary = ({ meanScore, failing }: RegressionSummary) =>
    `score ${meanScore.toFixed(2)}, ${queryCount - failing.length} pass`;
  const proposalLines = [
    ...changes.map((change) => `- ${change}`),
    `After: ${formatSummary(after)}`,
    applied ? 'Applied. Undo: ctxos tune --reset' : 'To apply: ctxos tune --apply',
  ];
  return [
    `${formatCount(queryCount, 'regression query', 'regression queries')}. Before: ${formatSummary(before)}`,
    ...(changes.length > 0 ? proposalLines : ['No change improves one query without degrading another.']),
    ...after.failing
      .slice(0, MAX_LISTED_FAILURES)
      .map(({ query, hit, isExpected }) => `Still ${isExpected ? 'misses' : 'finds'} [${hit.citation}]: "${query}"`),
  ].join('\n');
}

export function toTuningJson(report: TuningReport) {
  if (report.status === 'reset') return undefined;
  if (report.status === 'noQueries') return { queries: 0, changes: [] };
  const { queryCount, before, after, changes, applied } = report;
  return { queries: queryCount, before: before.meanScore, after: after.meanScore, changes, applied };
}
