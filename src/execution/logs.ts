import { createReadStream, existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CtxosError, compileRegexArgument, listDirectory, matchWithTimeout } from '../platform/index.ts';
import { formatCount, TokenBudget, truncateText } from '../text/index.ts';
import { type Base, recordRefetchedOutput } from '../workspace/index.ts';

const MAX_LOG_COUNT = 200;
const MAX_TOTAL_BYTES = 512 * 2 ** 20;
const MAX_AGE_MS = 30 * 24 * 3600_000;
const MAX_LINE_LENGTH = 400;
const SEARCH_TIMEOUT_MS = 2000;

export const getLogDirectory = (base: Base) => join(base.stateDir, 'logs');
export const getLogPath = (base: Base, id: string) => join(getLogDirectory(base), `${id}.log`);

/** Deletes logs that exceed the count, total size or age limit, except those of `runningIds`. */
export function pruneLogs(base: Base, runningIds: readonly string[]): void {
  const ids = listDirectory(getLogDirectory(base)).flatMap(({ name }) => /^(r\d+)\.log$/.exec(name)?.[1] ?? []);
  let retainedBytes = 0;
  for (const [rank, id] of ids.sort((a, b) => Number(b.slice(1)) - Number(a.slice(1))).entries()) {
    const stats = statSync(getLogPath(base, id), { throwIfNoEntry: false });
    if (!stats || runningIds.includes(id)) continue;
    const shouldDelete =
      rank >= MAX_LOG_COUNT || retainedBytes + stats.size > MAX_TOTAL_BYTES || Date.now() - stats.mtimeMs > MAX_AGE_MS;
    if (shouldDelete) rmSync(getLogPath(base, id), { force: true });
    else retainedBytes += stats.size;
  }
}

/** Yields the lines of the file at `path`, in batches of about 1 MB. */
export async function* readLineBatches(path: string): AsyncGenerator<string[]> {
  let partialLine = '';
  for await (const text of createReadStream(path, { encoding: 'utf8', highWaterMark: 2 ** 20 })) {
    const lines = (partialLine + text).split('\n');
    partialLine = lines.pop() ?? '';
    yield lines;
  }
  if (partialLine) yield [partialLine];
}

/** Creates a function that returns each line's index of `pattern`, or -1. It throws after `SEARCH_TIMEOUT_MS`. */
export function createLineMatcher(pattern: string): (lines: readonly string[]) => number[] {
  const expression = compileRegexArgument('pattern', pattern);
  return (lines) =>
    matchWithTimeout(
      () => 'the log',
      SEARCH_TIMEOUT_MS,
      () => lines.map((line) => line.search(expression)),
    );
}

const truncateAroundMatch = (line: string, matchIndex: number) =>
  truncateText(
    matchIndex > MAX_LINE_LENGTH / 2 && line.length > MAX_LINE_LENGTH ? `…${line.slice(matchIndex - 100)}` : line,
    MAX_LINE_LENGTH,
  );

/** Pages or searches a log. `name` is `log:r3`, `log:r3:100-200`, or `log:r3:100-` (line 100 to the end). */
export async function readLog(
  base: Base,
  name: string,
  { pattern, budget: maxTokens }: { pattern?: string | undefined; budget: number },
): Promise<string> {
  const [, id, from = '1', dash, to] = /^log:(r\d+)(?::(\d+)(-(\d+)?)?)?$/.exec(name) ?? [];
  const firstLine = Math.max(1, Number(from));
  const lastLine = to ? Number(to) : dash || name === `log:${id}` ? Infinity : firstLine;
  if (!id || lastLine < firstLine)
    throw new CtxosError('bad_input', `${name} is not a valid log name. Use log:r3 or log:r3:100-200.`);
  if (!existsSync(getLogPath(base, id))) {
    throw new CtxosError('not_found', `There is no log for ${id}. Old logs are deleted: run the command again.`);
  }
  const matchLines = pattern === undefined ? undefined : createLineMatcher(pattern);
  const budget = new TokenBudget(maxTokens);
  const maxLineLength = firstLine === lastLine ? maxTokens : MAX_LINE_LENGTH;
  const outputLines: string[] = [];
  let [lineCount, selectedCount, nextLine] = [0, 0, 0];
  for await (const lines of readLineBatches(getLogPath(base, id))) {
    const matchIndexes = matchLines?.(lines);
    for (let index = 0; index < lines.length; index++) {
      const matchIndex = matchIndexes?.[index] ?? 0;
      if (++lineCount < firstLine || lineCount > lastLine || matchIndex < 0) continue;
      selectedCount++;
      if (nextLine) continue;
      const text = matchIndexes
        ? `${lineCount}: ${truncateAroundMatch(lines[index] ?? '', matchIndex)}`
        : truncateText(lines[index] ?? '', maxLineLength);
      if (budget.take(text, 45)) outputLines.push(text);
      else nextLine = lineCount;
    }
  }
  if (!matchLines && selectedCount === 0) return `log:${id} has ${formatCount(lineCount, 'line')}.`;
  const heading = matchLines
    ? `log:${id}: ${formatCount(selectedCount, 'match', 'matches')} in ${formatCount(lineCount, 'line')}`
    : `log:${id}:${firstLine}-${firstLine + Math.max(0, outputLines.length - 1)} of ${lineCount}`;
  const continuationLines = nextLine
    ? [`… ${selectedCount - outputLines.length} more: log:${id}:${nextLine}-${Math.min(lastLine, lineCount)}`]
    : [];
  const page = [heading, ...outputLines, ...continuationLines].join('\n');
  await recordRefetchedOutput(base, page);
  return page;
}
