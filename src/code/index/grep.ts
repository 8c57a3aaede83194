import { matchWithTimeout, yieldToEventLoop } from '../../platform/index.ts';

interface GrepHit {
  readonly line: number;
  /** The offset of the match in the file's text. */
  readonly offset: number;
  /** The matching line, truncated around the match to `MAX_HIT_LENGTH` characters. */
  readonly text: string;
}

export interface GrepResult {
  readonly files: { readonly path: string; readonly hits: GrepHit[] }[];
  /** False if the search stopped early: it reached `maxHits`, timed out or was aborted. */
  readonly complete: boolean;
  /** The paths for which `readText` returned undefined. */
  readonly skippedPaths: readonly string[];
}

interface GrepOptions {
  readonly maxHits?: number;
  readonly signal?: AbortSignal;
  /** Restricts the search to some lines. Matches in other lines do not count towards `maxHits`. */
  readonly isLineIncluded?: (path: string, line: number) => boolean;
  /** The timeout for matching one batch of about `BATCH_CHARACTERS` characters. */
  readonly batchTimeoutMs?: number;
}

const BATCH_CHARACTERS = 2 ** 20;
const SEARCH_TIMEOUT_MS = 30_000;
const LEADING_CONTEXT_LENGTH = 60;
const MAX_HIT_LENGTH = 200;

function truncateAroundMatch(text: string, start: number, end: number, matchOffset: number): string {
  if (end - start <= MAX_HIT_LENGTH) return text.slice(start, end);
  const from = Math.max(start, Math.min(matchOffset - LEADING_CONTEXT_LENGTH, end - MAX_HIT_LENGTH));
  const to = from + MAX_HIT_LENGTH;
  const wellFormedText = text.slice(from, to).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  return `${from > start ? '…' : ''}${wellFormedText}${to < end ? '…' : ''}`;
}

function findHits(
  text: string,
  pattern: RegExp,
  maxHits: number,
  isLineIncluded: (line: number) => boolean,
): GrepHit[] {
  const hits: GrepHit[] = [];
  let line = 1;
  let start = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match && hits.length < maxHits; match = pattern.exec(text)) {
    const offset = match.index;
    // A multiline regex matches an empty line between CR and LF, and another after the final newline. Skip both.
    const isInsideCrlf = text[offset - 1] === '\r' && text[offset] === '\n';
    if (match[0] === '' && (isInsideCrlf || (offset === text.length && (offset === 0 || text[offset - 1] === '\n')))) {
      pattern.lastIndex = offset + 1;
      continue;
    }
    let end = text.indexOf('\n', start);
    for (; end >= 0 && end < offset; end = text.indexOf('\n', start)) {
      start = end + 1;
      line++;
    }
    if (end < 0) end = text.length;
    if (isLineIncluded(line))
      hits.push({
        line,
        offset,
        text: truncateAroundMatch(text, start, text[end - 1] === '\r' ? end - 1 : end, offset),
      });
    pattern.lastIndex = end + 1;
  }
  return hits;
}

function* readBatches(paths: Iterable<string>, readText: (path: string) => string | undefined, skippedPaths: string[]) {
  let batch: { path: string; text: string }[] = [];
  let size = 0;
  for (const path of paths) {
    const text = readText(path);
    if (text === undefined) {
      skippedPaths.push(path);
      continue;
    }
    batch.push({ path, text });
    size += text.length;
    if (size < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  yield batch;
}

/**
 * Finds the lines that match `pattern`, with at most one hit per line. Throws `slow_pattern` if a batch exceeds
 * `batchTimeoutMs`.
 */
export async function grepFiles(
  paths: Iterable<string>,
  readText: (path: string) => string | undefined,
  pattern: RegExp,
  { maxHits = 2000, signal, batchTimeoutMs = 1500, isLineIncluded = () => true }: GrepOptions = {},
): Promise<GrepResult> {
  const globalPattern = new RegExp(pattern, `${pattern.flags.replace(/[gmy]/g, '')}gm`);
  const deadline = performance.now() + SEARCH_TIMEOUT_MS;
  const files: GrepResult['files'] = [];
  const skippedPaths: string[] = [];
  let remainingHits = maxHits;
  let currentPath = '';
  for (const batch of readBatches(paths, readText, skippedPaths)) {
    if (signal?.aborted || performance.now() > deadline) return { files, complete: false, skippedPaths };
    const searchBatch = () => {
      for (const { path, text } of batch) {
        currentPath = path;
        // Request one extra hit to detect that the result is truncated.
        const hits = findHits(text, globalPattern, remainingHits + 1, (line) => isLineIncluded(path, line));
        if (hits.length > 0 && remainingHits > 0) files.push({ path, hits: hits.slice(0, remainingHits) });
        remainingHits -= hits.length;
        if (remainingHits < 0) return;
      }
    };
    matchWithTimeout(() => currentPath, batchTimeoutMs, searchBatch);
    if (remainingHits < 0) return { files, complete: false, skippedPaths };
    await yieldToEventLoop();
  }
  return { files, complete: true, skippedPaths };
}
