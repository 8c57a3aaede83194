import { formatCount, TokenBudget } from '../text/index.ts';

const TRUNCATION_NOTE_TOKENS = 25;

/** Joins the first `lines` that fit in `budget` tokens. If any are omitted, a last line has their count and `hint`. */
export function joinLinesWithinBudget(lines: readonly string[], budget: number, hint = 'raise budget'): string {
  const includedLines = new TokenBudget(budget).takeLines(lines, TRUNCATION_NOTE_TOKENS);
  const omittedCount = lines.length - includedLines.length;
  return [...includedLines, ...(omittedCount > 0 ? [`+${formatCount(omittedCount, 'line')}: ${hint}`] : [])].join('\n');
}
