// Selects the lines to show of a long-running process's log.
import { formatCount, TokenBudget, truncateText } from '../../text/index.ts';
import { takeLastLines } from './extract.ts';
import { isErrorLine, isFrameLine, isLibraryLine } from './line-kinds.ts';

export interface LogView {
  readonly lines: string[];
  /** True if lines were omitted between those shown. Each omission has a marker. */
  readonly isCondensed: boolean;
}

const MAX_LINE_LENGTH = 400;
const MAX_FRAME_COUNT = 3;
const MAX_ERROR_LINES = 12;
const PYTHON_FRAME_PATTERN = /^\s+File ".+", line \d+/;
const OMISSION_PATTERN = /^\s*… \d+ more frames?$/;

export function takeLogTail(lines: readonly string[], tokenBudget: number): LogView {
  const truncatedLines = lines.map((line) => truncateText(line, Math.min(MAX_LINE_LENGTH, tokenBudget)));
  return { lines: takeLastLines(truncatedLines, tokenBudget), isCondensed: false };
}

/** Reduces `frames`, each a list of lines, to the innermost ones outside libraries. */
function condenseStack(frames: readonly string[][]): string[] {
  if (frames.length <= MAX_FRAME_COUNT + 1) return frames.flat();
  const projectFrames = frames.filter(([line = '']) => !isLibraryLine(line));
  const candidates = projectFrames.length > 0 ? projectFrames : frames;
  const isInnermostLast = PYTHON_FRAME_PATTERN.test(frames[0]?.[0] ?? '');
  const keptFrames = isInnermostLast ? candidates.slice(-MAX_FRAME_COUNT) : candidates.slice(0, MAX_FRAME_COUNT);
  return [...keptFrames.flat(), `    … ${formatCount(frames.length - keptFrames.length, 'more frame')}`];
}

function condenseStacks(lines: readonly string[]): string[] {
  const result: string[] = [];
  let frames: string[][] = [];
  for (const line of lines) {
    const lastFrame = frames.at(-1);
    if (isFrameLine(line)) frames.push([line]);
    // A Python frame continues with its source line and carets.
    else if (lastFrame && PYTHON_FRAME_PATTERN.test(lastFrame[0] ?? '') && line.startsWith('    '))
      lastFrame.push(line);
    else {
      result.push(...condenseStack(frames), line);
      frames = [];
    }
  }
  return [...result, ...condenseStack(frames)];
}

/** Returns the range of the last error that has a stack or, if none has, of the last error line. */
function findLastError(lines: readonly string[]): { from: number; to: number } | undefined {
  const frameIndex = lines.findLastIndex((line) => isFrameLine(line) || OMISSION_PATTERN.test(line));
  const isMessage = (line: string) => isErrorLine(line) && !isFrameLine(line);
  const isPython = lines
    .slice(Math.max(0, frameIndex - 3), frameIndex + 1)
    .some((line) => PYTHON_FRAME_PATTERN.test(line));
  // Python prints the message after the stack.
  const messageIndex = isPython
    ? lines.findIndex((line, index) => index > frameIndex && /^\S/.test(line))
    : lines.findLastIndex((line, index) => index < frameIndex && isMessage(line));
  const from = messageIndex >= 0 ? messageIndex : lines.findLastIndex(isMessage);
  return from < 0 ? undefined : { from, to: Math.max(from, frameIndex) + 1 };
}

/** Selects the end of the log. If the whole log exceeds `tokenBudget`, shortens stacks and includes the last error. */
export function condenseLog(logLines: readonly string[], tokenBudget: number): LogView {
  const plainTail = takeLogTail(logLines, tokenBudget);
  if (plainTail.lines.length === logLines.length) return plainTail;
  const lines = condenseStacks(logLines);
  const tail = takeLogTail(lines, tokenBudget).lines;
  const error = findLastError(lines);
  if (!error || error.from >= lines.length - tail.length)
    return { lines: tail, isCondensed: tail.some((line) => OMISSION_PATTERN.test(line)) };
  const budget = new TokenBudget(tokenBudget);
  budget.take('…');
  const errorLines = lines.slice(error.from, Math.min(error.to, error.from + MAX_ERROR_LINES));
  const shownLines = budget.takeLines(
    errorLines.map((line) => truncateText(line, Math.min(MAX_LINE_LENGTH, tokenBudget))),
    tokenBudget / 4,
  );
  const laterLines = takeLogTail(lines.slice(error.from + shownLines.length), budget.remaining).lines;
  return { lines: [...shownLines, '…', ...laterLines], isCondensed: true };
}
