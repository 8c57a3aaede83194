// Finds the failures of a runner that has no parser, as blocks of output lines.
import { type OutputSpan, takeLinesBefore } from './failure.ts';
import {
  BOILERPLATE_PATTERN,
  findLocation,
  hasFailureMarker,
  isAssertionLine,
  isDiffLine,
  isErrorLine,
  isFrameLine,
  isLibraryLine,
  isNumberedLine,
  isPassLine,
} from './line-kinds.ts';

export interface FailureBlock extends OutputSpan {
  /** The indexes of the lines worth showing, most informative first. */
  readonly rankedIndexes: readonly number[];
  /** The index of the line that reports the failure. Lines before it are context, such as the test's name. */
  readonly anchorIndex: number;
  /** True if the block has a failure marker and a value or location, unlike an error that a passing test logged. */
  readonly isTestFailure: boolean;
}

const MAX_BLOCK_LINES = 200;
/** The number of unclassified lines, such as those of a multi-line value, that may separate two parts of a block. */
const MAX_GAP_LINES = 8;
const MAX_CONTEXT_LINES = 5;
const MAX_FRAME_COUNT = 3;
/** Rules, carets and diff hunk headers. */
const DECORATION_PATTERN = /^[\s\-=_~^*.|─━⎯]*$|^\s*@@.* @@$/;
const SEPARATOR_PATTERN = /^[*=_]{30,}$/;
const VALUE_LABEL_PATTERN = /^[\s#]*(?:expected|actual|received|got|want) ?:/i;
/** Captures the test name in `✘ [fail]: name`, `FAIL name (3ms)` and similar lines. */
const MARKED_NAME_PATTERN = /^\W*(?:fail(?:ed|ure)?\b\W*)?(\w.*?)(?: [([][\d.]+ ?m?s[)\]])?$/i;

const getIndent = (line: string) => line.search(/\S/);
const isFinding = (line: string) => /^\S+\.\w+:\d+(?::\d+)?: \S/.test(line);
const isEvidence = (line: string) => isAssertionLine(line) || isDiffLine(line) || findLocation(line) !== undefined;
const isLocatedError = (line: string) => /^\W*Error /.test(line) && findLocation(line) !== undefined;
const isAnchor = (line: string) => isErrorLine(line) || isFinding(line) || VALUE_LABEL_PATTERN.test(line);

/** Finds the lines that start a failure: those with a marker, and headings that repeat the name on such a line. */
function findHeaderIndexes(lines: readonly string[]): Set<number> {
  const headerIndexes = new Set<number>();
  const failedNames = new Set<string>();
  for (const [index, line] of lines.entries()) {
    const isMarked = (hasFailureMarker(line) || isNumberedLine(line) || isLocatedError(line)) && !isPassLine(line);
    if (isMarked || failedNames.has(line.trim())) headerIndexes.add(index);
    const name = isMarked && MARKED_NAME_PATTERN.exec(line.trim())?.[1];
    if (name) failedNames.add(name);
  }
  return headerIndexes;
}

/** True if the paragraph at `index` starts with a value or a label, or has a stack, and so continues a failure. */
function isContinuation(lines: readonly string[], index: number): boolean {
  const paragraph = takeLinesBefore(lines.slice(index, index + MAX_GAP_LINES), /^\s*$/);
  const [firstLine = ''] = paragraph;
  return isEvidence(firstLine) || firstLine.endsWith(':') || paragraph.some(isFrameLine);
}

/** Returns the index after the last line that belongs to the failure at `anchorIndex`. */
function findBlockEnd(lines: readonly string[], anchorIndex: number, headerIndexes: ReadonlySet<number>): number {
  const anchor = lines[anchorIndex] ?? '';
  const hasHeader = headerIndexes.has(anchorIndex);
  const limit = Math.min(lines.length, anchorIndex + MAX_BLOCK_LINES);
  let [end, gapLength] = [anchorIndex + 1, 0];
  for (let index = end; index < limit && gapLength <= MAX_GAP_LINES; index++) {
    const line = lines[index] ?? '';
    if (!line.trim()) continue;
    const isNested = getIndent(line) > getIndent(anchor);
    const isAdjacent = index === anchorIndex + 1;
    if (SEPARATOR_PATTERN.test(line) && !isAdjacent) break;
    if (headerIndexes.has(index) && !(hasHeader && (isNested || (isAdjacent && isNumberedLine(anchor))))) break;
    if (isPassLine(line) && !/^\s*Passed in:/.test(line)) break;
    if (getIndent(line) < getIndent(anchor) && !lines[index - 1]?.trim() && !isFrameLine(line)) break;
    // Consecutive log entries and linter findings are separate failures.
    if (!hasHeader && !isNested && isAnchor(line) && !isAssertionLine(line)) break;
    const isAfterBlankLine = !lines[index - 1]?.trim();
    if (isAfterBlankLine && !isNested && !isContinuation(lines, index)) break;
    const isValueAfterLabel = index === end && /:$/.test(lines[index - 1] ?? '');
    if (isNested || isAdjacent || isValueAfterLabel || isEvidence(line) || isErrorLine(line))
      [end, gapLength] = [index + 1, 0];
    else gapLength++;
  }
  return end;
}

/** Returns the start of the lines before `anchorIndex` that may name the test. It is at least `minIndex`. */
function findBlockStart(lines: readonly string[], anchorIndex: number, minIndex: number, hasHeader: boolean): number {
  const anchor = lines[anchorIndex] ?? '';
  if (isNumberedLine(anchor)) return anchorIndex;
  // A marker beside a location or an assertion has no test name, which is then in a preceding paragraph.
  const isUnnamed = hasHeader && isEvidence(anchor);
  let [start, contextCount, paragraphCount] = [anchorIndex, 0, 0];
  for (let index = anchorIndex - 1; index >= Math.max(minIndex, anchorIndex - 2 * MAX_CONTEXT_LINES); index--) {
    const line = lines[index] ?? '';
    if (isPassLine(line)) return start;
    if (!line.trim() && (!isUnnamed || contextCount > 0 || paragraphCount++ > 0)) return start;
    if (DECORATION_PATTERN.test(line)) continue;
    // A long paragraph is a log, of which only the preceding line is related.
    if (++contextCount > MAX_CONTEXT_LINES) return anchorIndex - (hasHeader && !isUnnamed ? 0 : 1);
    start = index;
  }
  return start;
}

function rankLines(lines: readonly string[], { from, to }: OutputSpan, anchorIndex: number): number[] {
  const indexes = Array.from({ length: to - from }, (_, offset) => from + offset);
  const select = (predicate: (line: string, index: number) => boolean) =>
    indexes.filter((index) => predicate(lines[index] ?? '', index));
  const frameIndexes = select((line) => isFrameLine(line) && !isLibraryLine(line) && !!findLocation(line));
  // The test's own frame is the outermost one: last in most languages, and first in Python.
  const keptFrameIndexes = new Set([...frameIndexes.slice(0, MAX_FRAME_COUNT - 1), ...frameIndexes.slice(-1)]);
  const shownIndexes = new Set(
    select((line, index) =>
      isFrameLine(line) && index !== anchorIndex
        ? keptFrameIndexes.has(index)
        : !DECORATION_PATTERN.test(line) && !BOILERPLATE_PATTERN.test(line),
    ),
  );
  const ranking = [
    anchorIndex,
    ...select((line, index) => index > anchorIndex && shownIndexes.has(index) && !isFrameLine(line)).slice(0, 2),
    ...select((line, index) => shownIndexes.has(index) && findLocation(line) !== undefined).slice(0, 1),
    ...select((_, index) => index < anchorIndex),
    ...select((line) => isAssertionLine(line) || isErrorLine(line)).slice(0, 6),
    ...select(isDiffLine),
    ...keptFrameIndexes,
    ...select((_, index) => isDiffLine(lines[index + 1] ?? '')),
    ...indexes,
  ];
  return [...new Set(ranking)].filter((index) => shownIndexes.has(index));
}

export function findFailureBlocks(lines: readonly string[]): FailureBlock[] {
  const blocks: FailureBlock[] = [];
  const headerIndexes = findHeaderIndexes(lines);
  for (let anchorIndex = 0; anchorIndex < lines.length; anchorIndex++) {
    const anchor = lines[anchorIndex] ?? '';
    const hasHeader = headerIndexes.has(anchorIndex);
    if (!hasHeader && !isAnchor(anchor)) continue;
    const to = findBlockEnd(lines, anchorIndex, headerIndexes);
    const body = lines.slice(anchorIndex, to);
    const span = { from: findBlockStart(lines, anchorIndex, blocks.at(-1)?.to ?? 0, hasHeader), to };
    const hasEvidence = body.some((line) => isAssertionLine(line) || findLocation(line));
    // A numbered list without errors is prose or a menu.
    if (isNumberedLine(anchor) && !hasEvidence && !body.some(isErrorLine)) continue;
    const isTestFailure = hasHeader && hasEvidence && (span.to - span.from > 1 || isFinding(anchor));
    blocks.push({ ...span, anchorIndex, isTestFailure, rankedIndexes: rankLines(lines, span, anchorIndex) });
    anchorIndex = to - 1;
  }
  return blocks;
}
