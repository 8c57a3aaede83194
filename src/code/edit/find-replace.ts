import { distance } from 'fastest-levenshtein';
import { CtxosError } from '../../platform/index.ts';
import { containsMask, truncateText } from '../../text/index.ts';
import { findLineEnd, findLineStart, formatLineRange, getIndent, getLineNumberAt } from '../source-text.ts';
import type { Splice } from './splice.ts';

export interface SearchScope {
  readonly path: string;
  readonly text: string;
  /** The start and end offsets of the range to search. */
  readonly start: number;
  readonly end: number;
  /** The qualified name of the declaration that the range covers, if any. */
  readonly symbol: string | undefined;
  /** Whether an error message may quote the file. False for a credential file. */
  readonly isQuotable: boolean;
}

const MAX_QUOTED_LINES = 12;
const MAX_LINE_LENGTH = 160;
const stripWhitespace = (line: string) => line.replace(/\s+/g, '').slice(0, MAX_LINE_LENGTH);
const computeSimilarity = (a: string, b: string) =>
  a.includes(b) ? 1 : 1 - distance(a, b) / Math.max(a.length, b.length);

/**
 * Returns the indexes in `lines` at which the text most similar to `searchLines` starts. Candidates come from the
 * three longest search lines, which keeps the cost linear in the file's length.
 */
function findClosestMatchStarts(lines: readonly string[], searchLines: readonly string[]): number[] {
  const anchors = [...searchLines.entries()].sort(([, a], [, b]) => b.length - a.length).slice(0, 3);
  const starts = anchors.flatMap(([offset, anchor]) =>
    lines
      .map((line, index) => ({ start: index - offset, score: anchor && line ? computeSimilarity(line, anchor) : 0 }))
      .filter(({ score }) => score > 0.5)
      .sort((a, b) => b.score - a.score)
      .slice(0, 10)
      .map(({ start }) => Math.max(0, start)),
  );
  const comparedLines = searchLines.slice(0, 200);
  const scoreStart = (start: number) =>
    comparedLines.reduce((sum, line, index) => sum + computeSimilarity(lines[start + index] ?? '', line), 0);
  const scored = [...new Set(starts)]
    .map((start) => ({ start, score: scoreStart(start) }))
    .sort((a, b) => b.score - a.score);
  return scored.filter(({ score }) => score >= 0.95 * (scored[0]?.score ?? 0)).map(({ start }) => start);
}

function describeWhitespaceMismatch(
  actualLines: readonly string[],
  searchLines: readonly string[],
): string | undefined {
  if (!searchLines.every((line, index) => stripWhitespace(actualLines[index] ?? '').includes(stripWhitespace(line))))
    return undefined;
  const usesTabs = (lines: readonly string[]) => lines.some((line) => getIndent(line).includes('\t'));
  if (usesTabs(actualLines) && !usesTabs(searchLines)) return 'The file indents with tabs where find has spaces.';
  if (usesTabs(searchLines) && !usesTabs(actualLines)) return 'The file indents with spaces where find has tabs.';
  return 'Only whitespace differs.';
}

function throwNoMatch({ path, text, start, end, symbol, isQuotable }: SearchScope, searchText: string): never {
  const location = symbol ? `${path}#${symbol}` : path;
  if (text.includes(searchText)) {
    const line = getLineNumberAt(text, text.indexOf(searchText));
    throw new CtxosError('no_match', `find does not match within ${symbol}, but at ${path}:${line}. Pass only path.`);
  }
  if (!isQuotable && containsMask(searchText))
    throw new CtxosError(
      'no_match',
      `find contains a mask, which is not the text of ${path}. Match unmasked text only.`,
    );
  const firstLine = getLineNumberAt(text, start);
  const lines = text.slice(findLineStart(text, start), end).split('\n', 100_000);
  const searchLines = searchText.replace(/^\n+/, '').trimEnd().split('\n');
  const starts = isQuotable
    ? findClosestMatchStarts(lines.map(stripWhitespace), searchLines.map(stripWhitespace)).slice(
        0,
        searchLines.length > 4 ? 1 : 3,
      )
    : [];
  if (starts[0] === undefined)
    throw new CtxosError(
      'no_match',
      `find does not match in ${location}, and no similar text was found. Inspect it first.`,
    );

  const quotes = starts.map((index) => {
    const actualLines = lines.slice(index, index + searchLines.length);
    const firstMismatchIndex = actualLines.findIndex(
      (line, lineIndex) => line !== searchLines[lineIndex] && (lineIndex > 0 || !line.endsWith(searchLines[0] ?? '')),
    );
    const skippedLineCount = actualLines.length > MAX_QUOTED_LINES ? Math.max(0, firstMismatchIndex - 2) : 0;
    const quotedLines = actualLines
      .slice(skippedLineCount, skippedLineCount + MAX_QUOTED_LINES)
      .map((line) => truncateText(line, MAX_LINE_LENGTH));
    const startLine = firstLine + index + skippedLineCount;
    return `${path}:${formatLineRange(startLine, startLine + quotedLines.length - 1)}\n${quotedLines.join('\n')}`;
  });
  const cause = describeWhitespaceMismatch(lines.slice(starts[0], starts[0] + searchLines.length), searchLines);
  throw new CtxosError(
    'no_match',
    `find does not match in ${location}.${cause ? ` ${cause}` : ''} Nearest:\n${quotes.join('\n')}`,
  );
}

export function throwMultipleMatches({ path, text, isQuotable }: SearchScope, offsets: readonly number[]): never {
  const locations = offsets.slice(0, 6).map((offset) => {
    const line = text.slice(
      Math.max(findLineStart(text, offset), offset - MAX_LINE_LENGTH / 2),
      findLineEnd(text, offset),
    );
    return `${path}:${getLineNumberAt(text, offset)}${isQuotable ? ` ${truncateText(line.trim(), MAX_LINE_LENGTH)}` : ''}`;
  });
  throw new CtxosError(
    'several_matches',
    `${offsets.length} matches. Lengthen find, add symbol, or set all:\n${locations.join('\n')}`,
  );
}

/** Creates the splices that replace the literal text `find`. LF and CRLF match each other. */
export function createReplaceSplices(scope: SearchScope, find: string, replace: string, replaceAll: boolean): Splice[] {
  const { text, start, end } = scope;
  const searchText = find.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  if (searchText === '')
    throw new CtxosError('bad_input', 'find is empty. Use append, prepend or content to add text.');
  // If `find` uses CRLF, so may `replace`. That does not request a change of the file's line endings.
  const normalizedReplacement = find.includes('\r\n') ? replace.replaceAll('\r\n', '\n') : replace;
  const replacement = find.startsWith('\ufeff') ? normalizedReplacement.replace(/^\ufeff/, '') : normalizedReplacement;

  const offsets: number[] = [];
  // Overlapping matches also make a single replacement ambiguous.
  const step = replaceAll ? searchText.length : 1;
  for (
    let offset = text.indexOf(searchText, start);
    offset >= 0 && offset + searchText.length <= end;
    offset = text.indexOf(searchText, offset + step)
  )
    offsets.push(offset);
  if (offsets.length === 0) throwNoMatch(scope, searchText);
  if (offsets.length > 1 && !replaceAll) throwMultipleMatches(scope, offsets);
  return offsets.map((offset) => ({ start: offset, end: offset + searchText.length, text: replacement }));
}
