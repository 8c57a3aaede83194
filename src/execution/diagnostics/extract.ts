import { formatCount, TokenBudget, truncateText } from '../../text/index.ts';
import { type FailureBlock, findFailureBlocks } from './failure-blocks.ts';
import { BOILERPLATE_PATTERN, isDiffLine, isFrameLine, isPassLine } from './line-kinds.ts';

export const MAX_DIAGNOSTIC_LINE_LENGTH = 240;
/** The most lines of one failure, so that a long diff leaves room for the other failures. */
const MAX_BLOCK_LINE_COUNT = 16;
/** The lines of a failure that is shown briefly: its header, the start of its message, and its location. */
const BRIEF_LINE_COUNT = 4;
const OMISSION_NOTE_TOKENS = 10;

/** Replaces each number with 0, so that lines which differ only in numbers compare equal. */
export const normalizeNumbers = (text: string) => text.replace(/0x[\da-f]+|\d+/g, '0');

/** Over 3 consecutive lines that differ only in numbers become the last, with a count. Diff lines are all kept. */
function collapseRuns(lines: readonly string[], formatLine = (line: string) => line): string[] {
  const normalizedLines = lines.map(normalizeNumbers);
  const result: string[] = [];
  for (let from = 0, to = 1; from < lines.length; from = to++) {
    const firstLine = lines[from] ?? '';
    if (firstLine.trim() && !isDiffLine(firstLine)) while (normalizedLines[to] === normalizedLines[from]) to++;
    const isRepeated = to - from > 3;
    // For a very long log `lines` is only an excerpt, so an exact count would be too low.
    const repeatSuffix = isRepeated ? ` (last of ${to - from > 999 ? 'many' : to - from} similar)` : '';
    result.push(...lines.slice(isRepeated ? to - 1 : from, to).map((line) => formatLine(line) + repeatSuffix));
  }
  return result;
}

/** Removes blank and boilerplate lines, truncates long lines, and collapses repeated ones. */
export function collapseRepeatedLines(lines: readonly string[]): string[] {
  return collapseRuns(
    lines.filter((line) => line.trim() && !BOILERPLATE_PATTERN.test(line)),
    (line) => truncateText(line, MAX_DIAGNOSTIC_LINE_LENGTH),
  );
}

export function takeLastLines(lines: readonly string[], tokenBudget: number): string[] {
  return new TokenBudget(tokenBudget).takeLines(lines.toReversed()).reverse();
}

/** Truncates each long line around its first difference from an adjacent line, so that the difference stays visible. */
export function truncateAtDifference(lines: readonly string[]): string[] {
  const stripLabel = (line = '') =>
    line.replace(/^(?:[-+]|(?:expected|received|actual|left|right|got|want) *:?) */i, '');
  return lines.map((line, lineIndex) => {
    if (line.length <= MAX_DIAGNOSTIC_LINE_LENGTH) return line;
    const currentValue = stripLabel(line);
    const commonPrefixLengths = [lines[lineIndex - 1], lines[lineIndex + 1]]
      .map(stripLabel)
      .map((other) => currentValue.split('').findIndex((codeUnit, index) => codeUnit !== other[index]));
    const startIndex = Math.max(...commonPrefixLengths) - 40;
    return truncateText(
      startIndex > 40 ? `${line.slice(0, line.length - currentValue.length)}…${currentValue.slice(startIndex)}` : line,
      MAX_DIAGNOSTIC_LINE_LENGTH,
    );
  });
}

function removeDuplicates(blocks: readonly FailureBlock[], getKey: (block: FailureBlock) => string): FailureBlock[] {
  return [...Map.groupBy(blocks, getKey).values()].flatMap((duplicates) => duplicates.slice(0, 1));
}

export interface OutputExtract {
  readonly lines: string[];
  readonly hasTestFailures: boolean;
  /** The selected lines of each test failure or, if there is none, of each error. */
  readonly failures: string[][];
}

/**
 * The fallback for unrecognized output: selects each test failure with its values and location, the first and last
 * other errors, and the final lines. `testFailureTokens` is added to `tokenBudget` for the test failures.
 */
export function extractFailures(
  rawLines: readonly string[],
  tokenBudget: number,
  testFailureTokens = 0,
): OutputExtract {
  const output = collapseRuns(rawLines);
  const blocks = findFailureBlocks(output);
  const getBlockText = ({ anchorIndex, to }: FailureBlock) => output.slice(anchorIndex, to).join('\n');
  const testFailures = removeDuplicates(
    blocks.filter(({ isTestFailure }) => isTestFailure),
    getBlockText,
  );
  const errors = removeDuplicates(
    blocks.filter(({ isTestFailure }) => !isTestFailure),
    ({ anchorIndex }) => normalizeNumbers(output[anchorIndex] ?? ''),
  );
  const textByIndex = new Map<number, string>();
  const formatLine = (index: number) =>
    truncateAtDifference([index - 1, index, index + 1].map((neighbor) => output[neighbor] ?? ''))[1] ?? '';
  /** Selects all of `indexes`, or none if they exceed `budget`. */
  const selectLines = (budget: TokenBudget, indexes: readonly number[], reserve = 0) => {
    const entries = indexes
      .filter((index) => !textByIndex.has(index))
      .map((index) => [index, formatLine(index)] as const);
    if (entries.length > 0 && !budget.take(entries.map(([, text]) => text).join('\n'), reserve)) return false;
    for (const [index, text] of entries) textByIndex.set(index, text);
    return true;
  };
  const selectBlock = (budget: TokenBudget, { rankedIndexes }: FailureBlock, lineCount: number, reserve = 0) =>
    selectLines(budget, rankedIndexes.slice(0, lineCount), reserve);

  const budget = new TokenBudget(
    tokenBudget + (testFailures.length > 0 ? testFailureTokens : 0) - OMISSION_NOTE_TOKENS,
  );
  const tailStart = Math.max(0, output.length - 2000);
  const tailIndexes = output
    .slice(tailStart)
    .flatMap((line, offset) => (line.trim() && !BOILERPLATE_PATTERN.test(line) ? tailStart + offset : []))
    .reverse();
  selectLines(budget, tailIndexes.slice(0, 1));
  // Full failures stop at a third of the budget, which is left for brief ones and for the other errors.
  const reserve = budget.remaining / 3;
  let shownCount = 0;
  for (const block of testFailures) {
    if (
      !selectBlock(budget, block, MAX_BLOCK_LINE_COUNT, reserve) &&
      !selectBlock(budget, block, BRIEF_LINE_COUNT, reserve / 6)
    )
      break;
    shownCount++;
  }
  const keyErrors = [...new Set([...errors.slice(-1), ...errors.slice(0, 3), ...errors.slice(-4)])];
  // Beside test failures, the other errors are totals or log entries, and need no context.
  for (const lineCount of shownCount > 0 ? [1] : [1, BRIEF_LINE_COUNT, MAX_BLOCK_LINE_COUNT])
    for (const block of keyErrors) selectBlock(budget, block, lineCount);
  if (shownCount === 0) {
    for (const index of tailIndexes.slice(0, blocks.length > 0 ? 4 : 20))
      if (blocks.length === 0 || !isPassLine(output[index] ?? '')) selectLines(budget, [index]);
    for (const block of errors.slice(0, 100)) selectBlock(budget, block, 1);
  }

  const selectedIndexes = [...textByIndex.keys()].sort((a, b) => a - b);
  const lines = selectedIndexes.flatMap((lineIndex, index) => {
    const skippedLines = output.slice((selectedIndexes[index - 1] ?? lineIndex) + 1, lineIndex);
    return [
      ...(skippedLines.some((line) => /[a-z]/i.test(line) && !isFrameLine(line)) ? ['…'] : []),
      textByIndex.get(lineIndex) ?? '',
    ];
  });
  const omittedCount = testFailures.length - shownCount;
  return {
    lines: [...lines, ...(omittedCount > 0 ? [`… ${formatCount(omittedCount, 'more failure')}`] : [])],
    hasTestFailures: shownCount > 0,
    failures: (shownCount > 0 ? testFailures.slice(0, shownCount) : keyErrors).map(({ rankedIndexes }) =>
      rankedIndexes.toSorted((a, b) => a - b).flatMap((index) => textByIndex.get(index) ?? []),
    ),
  };
}
