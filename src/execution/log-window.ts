// Reads a range of a run's log for the app, and locates its failures and the matches of a search.
import { existsSync } from 'node:fs';
import { truncateText } from '../text/index.ts';
import type { Base } from '../workspace/index.ts';
import { hasFailureMarker, isErrorLine } from './diagnostics/line-kinds.ts';
import { getLogPath, readLineBatches } from './logs.ts';
import { requireRun } from './run-store.ts';

const MAX_LINE_LENGTH = 4000;
const MAX_LISTED_LINES = 10_000;
/** A passing test whose name contains a failure marker. */
const PASSED_TEST_PATTERN = /^\s*(?:[✓✔√]|ok\b|PASS\b|\(pass\)|--- PASS|=== (?:RUN|PAUSE|CONT)|# Subtest)|\bPASSED\b/;

/** Line numbers are 1-based. Each list has at most `MAX_LISTED_LINES` of them. */
export interface LogIndex {
  readonly lineCount: number;
  /** The lines that name a failed test or, if there are none, an error. */
  readonly failureLines: number[];
  readonly matchLines: number[];
  readonly matchCount: number;
}

/** Returns the path of the log of run `id`, or undefined if it was pruned. Throws if there is no such run. */
function findLogPath(base: Base, id: string): string | undefined {
  const path = getLogPath(base, requireRun(base, id).id);
  return existsSync(path) ? path : undefined;
}

/** Scans the whole log of run `id` for failures and for `query`, a case-insensitive literal. Null if it was pruned. */
export async function indexLog(base: Base, id: string, query = ''): Promise<LogIndex | null> {
  const path = findLogPath(base, id);
  if (!path) return null;
  const [markerLines, errorLines, matchLines]: [number[], number[], number[]] = [[], [], []];
  const lowerCaseQuery = query.toLowerCase();
  let [lineCount, matchCount] = [0, 0];
  for await (const lines of readLineBatches(path)) {
    for (const line of lines) {
      lineCount++;
      if (query && line.toLowerCase().includes(lowerCaseQuery) && ++matchCount <= MAX_LISTED_LINES)
        matchLines.push(lineCount);
      const start = line.slice(0, MAX_LINE_LENGTH);
      if (markerLines.length >= MAX_LISTED_LINES || PASSED_TEST_PATTERN.test(start)) continue;
      if (hasFailureMarker(start)) markerLines.push(lineCount);
      else if (markerLines.length === 0 && errorLines.length < MAX_LISTED_LINES && isErrorLine(start))
        errorLines.push(lineCount);
    }
  }
  return { lineCount, failureLines: markerLines.length > 0 ? markerLines : errorLines, matchLines, matchCount };
}

/** Reads `limit` lines of the log of run `id` after the first `offset`. A long line is cut around its match of `query`. */
export async function readLogLines(
  base: Base,
  { id, offset, limit, query = '' }: { id: string; offset: number; limit: number; query?: string | undefined },
): Promise<string[]> {
  const path = findLogPath(base, id);
  const selectedLines: string[] = [];
  let lineCount = 0;
  for await (const lines of path ? readLineBatches(path) : []) {
    selectedLines.push(...lines.slice(Math.max(0, offset - lineCount), offset + limit - lineCount));
    lineCount += lines.length;
    if (lineCount >= offset + limit) break;
  }
  return selectedLines.map((line) => {
    const matchIndex = line.toLowerCase().indexOf(query.toLowerCase());
    const isMatchCut = matchIndex + query.length >= MAX_LINE_LENGTH;
    return truncateText(isMatchCut ? `…${line.slice(Math.max(0, matchIndex - 100))}` : line, MAX_LINE_LENGTH);
  });
}
