// Selects the lines of a function for an answer: all of its code or, if that is too long, one run of statements.
import { formatLineRange, type PathStep } from '../../code/index.ts';
import { countBudgetTokens } from '../../text/index.ts';
import { truncateCodeLine } from './sections.ts';

const MAX_LINE_LENGTH = 240;
/** Longer documentation is shown by this many lines. */
const MAX_PROSE_LINES = 4;
/** A gap this short costs about as much as the note that would replace it. */
const MAX_FILLED_GAP = 1;
const CALL_SCORE = 1;
const DOCSTRING_OR_BLOCK_COMMENT = /^[ \t]*r?"""[\s\S]*?"""|^[ \t]*\/\*\*[\s\S]*?\*\//gm;
const BLOCK_CONTINUATION = /^\s*([)\]}]|end\b|el(se|if|sif)\b|except\b|finally\b|catch\b|rescue\b)/;

const getIndentWidth = (line = '') => (line.trim() ? line.search(/\S/) : Infinity);
const listRange = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, offset) => first + offset);

function fillShortGaps(lineNumbers: readonly number[]): number[] {
  const sorted = [...new Set(lineNumbers)].sort((a, b) => a - b);
  return sorted.flatMap((line, position) => {
    const nextLine = sorted[position + 1] ?? Infinity;
    return nextLine - line <= MAX_FILLED_GAP + 1 ? listRange(line, nextLine - 1) : line;
  });
}

/** Returns the line numbers of `step`, without the later lines of long documentation. */
export function listCodeLines({ declaration, fileLines }: PathStep): number[] {
  const { firstLine, line: signatureLine, lastLine, docStart, decoratorStart } = declaration;
  const text = fileLines.slice(firstLine - 1, lastLine).join('\n');
  const proseRanges = Array.from(text.matchAll(DOCSTRING_OR_BLOCK_COMMENT), ({ 0: prose, index }) => {
    const first = firstLine + text.slice(0, index).split('\n').length - 1;
    return listRange(first, first + prose.split('\n').length - 1);
  });
  if (docStart < decoratorStart) proseRanges.push(listRange(firstLine, signatureLine - 1));
  // The last line stays, since it closes the documentation.
  const omittedLines = new Set(proseRanges.flatMap((range) => range.slice(MAX_PROSE_LINES - 1, -1)));
  return fillShortGaps(listRange(firstLine, lastLine).filter((line) => !omittedLines.has(line)));
}

/** Returns the lines that open the blocks around `line`, up to the signature of `step`. */
function listOpeningLines({ declaration, fileLines }: PathStep, line: number): number[] {
  const openingLines = [declaration.line];
  let indentWidth = getIndentWidth(fileLines[line - 1]);
  for (let candidate = line - 1; candidate > declaration.line; candidate--) {
    if (getIndentWidth(fileLines[candidate - 1]) >= indentWidth) continue;
    indentWidth = getIndentWidth(fileLines[candidate - 1]);
    openingLines.push(candidate);
  }
  return openingLines;
}

/**
 * Returns the run of whole statements of `step` with the best matches and calls to other `steps`, of about `maxTokens`,
 * after the lines that open its blocks.
 */
export function selectExcerptLines(step: PathStep, steps: readonly PathStep[], maxTokens: number): number[] {
  const { declaration, fileLines, lineScores } = step;
  const getText = (line: number) => fileLines[line - 1] ?? '';
  const lines = listCodeLines(step).filter((line) => line > declaration.line && getText(line).trim());
  const callScores = new Map(
    steps.flatMap(({ caller, edge, weight }) => (caller === step && edge ? [[edge.line, CALL_SCORE * weight]] : [])),
  );
  const scores = lines.map((line) => Math.max(lineScores?.get(line) ?? 0, callScores.get(line) ?? 0) ** 3);
  const sizes = lines.map((line) => countBudgetTokens(truncateCodeLine(getText(line), MAX_LINE_LENGTH)));
  let best = { first: declaration.line, last: declaration.line, value: -1 };
  for (const [startIndex, first] of lines.entries()) {
    if (BLOCK_CONTINUATION.test(getText(first))) continue;
    let [score, tokens, minIndentWidth] = [0, 0, Infinity];
    for (let index = startIndex; index < lines.length; index++) {
      const [last = 0, nextText] = [lines[index], getText(lines[index + 1] ?? 0)];
      tokens += sizes[index] ?? 0;
      if (tokens > maxTokens && index > startIndex) break;
      score += scores[index] ?? 0;
      minIndentWidth = Math.min(minIndentWidth, getIndentWidth(getText(last)));
      const isStatementEnd =
        !nextText || (getIndentWidth(nextText) <= minIndentWidth && !BLOCK_CONTINUATION.test(nextText));
      const isAligned = isStatementEnd && getIndentWidth(getText(first)) === minIndentWidth;
      // Of runs with the same matches, the longest has the most context.
      const value = (score + tokens / maxTokens / 10) * (isAligned ? 1 : 0.5);
      if (value > best.value) best = { first, last, value };
    }
  }
  const runLines = listCodeLines(step).filter((line) => best.first <= line && line <= best.last);
  return fillShortGaps([...listOpeningLines(step, best.first), ...runLines]);
}

/** Formats the `lineNumbers` of `step` under a heading. Each omitted range is replaced with its line numbers. */
export function formatExcerpt({ path, declaration, fileLines }: PathStep, lineNumbers: readonly number[]): string[] {
  return [
    `${path}:${formatLineRange(lineNumbers[0] ?? declaration.line, declaration.lastLine)} ${declaration.qualifiedName}`,
    ...lineNumbers.flatMap((line, position) => {
      const nextLine = lineNumbers[position + 1] ?? declaration.lastLine + 1;
      const gapNotes = nextLine > line + 1 ? [`… ${formatLineRange(line + 1, nextLine - 1)}`] : [];
      return [truncateCodeLine(fileLines[line - 1] ?? '', MAX_LINE_LENGTH), ...gapNotes];
    }),
  ];
}
