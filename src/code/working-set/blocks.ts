import { memoizeWeak } from '../../platform/index.ts';
import { countBudgetTokens } from '../../text/index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import type { CodeFinding } from '../query/findings.ts';
import { type LineSpan, overlapsSpan } from '../source-text.ts';
import type { LocatedSegment } from './candidates.ts';
import type { CodeSegment, SegmentedFile } from './segments.ts';

/**
 * - `candidate`: the task may change it.
 * - `imports`: the import block of a file with a candidate, or of the test file.
 * - `dependency`, `caller`: the likeliest code uses it, or is called by it.
 * - `test`, `fixture`: the neighbouring test, and the set-up code that it needs.
 * - `changelog`: the start or the end of the changelog's newest section.
 */
export type CodeRole = 'candidate' | 'imports' | 'dependency' | 'caller' | 'test' | 'fixture' | 'changelog';

/** Consecutive lines of a file, exactly as on disk. */
export interface CodeBlock extends LineSpan {
  readonly file: SegmentedFile;
  readonly role: CodeRole;
  /** The declaration that it is or, if `isPartial`, that it is a part of. */
  readonly declaration: Declaration | undefined;
  /** True for the fields of a type, and for the best lines of a function that exceeds the budget. */
  readonly isPartial: boolean;
  readonly text: string;
  /** The size of `text`, as `countBudgetTokens` measures it. */
  readonly tokens: number;
}

/** The line range, the slot and the line ends of a heading or a list item. */
const LOCATION_OVERHEAD_TOKENS = 12;

export const estimateLocationTokens = (path: string, label = '') =>
  countBudgetTokens(`${path} ${label}`) + LOCATION_OVERHEAD_TOKENS;

const getSegmentTokens = memoizeWeak(({ text }: CodeSegment) => countBudgetTokens(text));

export function toCodeBlock({ file, segment }: LocatedSegment, role: CodeRole): CodeBlock {
  const { first, last, text, declaration, owner } = segment;
  const [tokens, isPartial] = [getSegmentTokens(segment), !declaration && !!owner];
  return { file, role, first, last, text, tokens, declaration: declaration ?? owner, isPartial };
}

const getHeadingTokens = memoizeWeak((file: SegmentedFile) =>
  memoizeWeak(({ declaration, owner }: CodeSegment) =>
    estimateLocationTokens(file.path, (declaration ?? owner)?.qualifiedName),
  ),
);

export const estimateSegmentTokens = ({ file, segment }: LocatedSegment) =>
  getSegmentTokens(segment) + getHeadingTokens(file)(segment);

export const estimateBlockTokens = ({ file, declaration, tokens }: CodeBlock) =>
  tokens + estimateLocationTokens(file.path, declaration?.qualifiedName);

export const sumBlockTokens = (blocks: readonly CodeBlock[]) =>
  blocks.reduce((sum, block) => sum + estimateBlockTokens(block), 0);

export const overlapsBlock = (block: CodeBlock, path: string, span: LineSpan) =>
  block.file.path === path && overlapsSpan(block, span);

/** Returns all lines of `finding`, or those of `span`. */
export function createFindingBlock(
  file: SegmentedFile,
  finding: Pick<CodeFinding, 'declaration' | 'first' | 'last'>,
  span: LineSpan = finding,
): CodeBlock {
  const { first, last } = span;
  const [text, isPartial] = [file.lines.slice(first - 1, last).join('\n'), last - first < finding.last - finding.first];
  const segment = file.segments.find((candidate) => candidate.first === first && candidate.last === last);
  const tokens = segment ? getSegmentTokens(segment) : countBudgetTokens(text);
  return { file, role: 'candidate', first, last, text, tokens, declaration: finding.declaration, isPartial };
}

const MIN_EXCERPT_LINES = 5;

/** Returns one run of lines around the best match in `finding`, or undefined if too few fit in `maxTokens`. */
export function createExcerptBlock(
  file: SegmentedFile,
  finding: CodeFinding,
  maxTokens: number,
): CodeBlock | undefined {
  const [focusLine = finding.first] = finding.focusLines;
  let remainingTokens = maxTokens - estimateLocationTokens(file.path, finding.declaration?.qualifiedName);
  const takeLine = (line: number) => {
    if (line < finding.first || line > finding.last) return false;
    const tokens = countBudgetTokens(file.lines[line - 1] ?? '');
    if (tokens > remainingTokens) return false;
    remainingTokens -= tokens;
    return true;
  };
  let [first, last] = [focusLine, focusLine - 1];
  for (let hasGrown = true; hasGrown;) {
    const lineCount = last - first;
    if (takeLine(last + 1)) last++;
    if (last >= focusLine && takeLine(first - 1)) first--;
    hasGrown = last - first > lineCount;
  }
  return last - first + 1 < MIN_EXCERPT_LINES ? undefined : createFindingBlock(file, finding, { first, last });
}
