import { BYTES_PER_TOKEN, countBudgetTokens, formatCount, TokenBudget } from '../text/index.ts';

/** Reserved for the verdict line and the truncation note. */
const OVERHEAD_TOKENS = 40;
const TAIL_SHARE = 0.2;

/** Returns the longest start of `line` that fits in `tokenCount`, to within a tenth. */
function truncateToTokens(line: string, tokenCount: number): string {
  let text = line.slice(0, Math.max(0, tokenCount * BYTES_PER_TOKEN));
  while (text && countBudgetTokens(text) > tokenCount) text = text.slice(0, Math.floor(text.length * 0.9));
  return text.toWellFormed();
}

/** Returns the lines of `output` within `maxTokens`: all of them, or the first and last with a pointer to the log. */
export function pageOutput(id: string, output: string, maxTokens: number): string[] {
  const lines = output.trimEnd() ? output.trimEnd().split('\n') : [];
  const tokenCount = maxTokens - OVERHEAD_TOKENS;
  if (new TokenBudget(tokenCount).takeLines(lines).length === lines.length) return lines;
  const budget = new TokenBudget(tokenCount);
  const tailLines = budget.takeLines(lines.slice(1).reverse(), tokenCount * (1 - TAIL_SHARE)).reverse();
  const headLines = budget.takeLines(lines);
  const omittedCount = lines.length - headLines.length - tailLines.length;
  // A line that would fill most of the budget by itself, such as minified JSON, is shown in part.
  const partialLines =
    budget.remaining > tokenCount / 4 ? [`${truncateToTokens(lines[headLines.length] ?? '', budget.remaining)}…`] : [];
  const note = `… ${formatCount(omittedCount, 'line')} cut; inspect log:${id}:${headLines.length + 1}${omittedCount > 1 ? '-' : ''}`;
  return [...headLines, ...partialLines, note, ...tailLines];
}
