import type { FeedbackPage } from '../memory/index.ts';
import { TokenBudget, truncateText } from '../text/index.ts';
import { type FeedbackKind, formatFeedback } from '../workspace/index.ts';

export function formatFeedbackAdded(
  { isRegressionQuery }: { isRegressionQuery: boolean },
  { kind }: { kind: FeedbackKind },
): string {
  if (isRegressionQuery) return 'Logged as a regression query.';
  return kind === 'miss' ? 'Logged. With both a query and citations, a miss becomes a regression query.' : 'Logged.';
}

export function formatFeedbackList({ entries, totalCount }: FeedbackPage, { limit }: { limit: number }): string {
  const lines = new TokenBudget(limit * 60 + 200).takeLines(
    entries.map((entry) => truncateText(formatFeedback(entry), 600)),
  );
  if (totalCount > lines.length) lines.push(`${totalCount - lines.length} more: raise limit.`);
  return lines.join('\n') || 'No feedback is logged.';
}
