import { createLineLookup } from '../languages/lines.ts';
import { MATCH_KINDS, type MatchKind } from '../references/rename-matches.ts';
import { getFileRole } from '../search/file-role.ts';
import { findLineEnd, findLineStart } from '../source-text.ts';

/** A line of a file, after all edits of a change, that mentions a renamed, moved or deleted name. */
export interface Mention {
  readonly path: string;
  readonly line: number;
  /** The 1-based column. Set only if the line also has a match of another kind. */
  readonly column?: number;
  readonly kind: MatchKind;
  /** The trimmed line, truncated around the match. */
  readonly text: string;
}

const MAX_TEXT_LENGTH = 140;
const LEADING_CONTEXT_LENGTH = 70;
const ROLE_PRIORITY = ['source', 'test', 'example', 'config', 'doc', 'derived'];

function extractLineText(text: string, offset: number): string {
  const [lineStart, lineEnd] = [findLineStart(text, offset), findLineEnd(text, offset)];
  const line = text.slice(lineStart, lineEnd).trim();
  if (line.length <= MAX_TEXT_LENGTH) return line;
  const start = Math.max(lineStart, Math.min(offset - LEADING_CONTEXT_LENGTH, lineEnd - MAX_TEXT_LENGTH));
  const end = start + MAX_TEXT_LENGTH;
  return `${start > lineStart ? '…' : ''}${text.slice(start, end).trim().toWellFormed()}${end < lineEnd ? '…' : ''}`;
}

/** Creates one mention for each line of `matches`, or one for each match if a line has several kinds. */
export function createMentions(
  path: string,
  text: string,
  matches: readonly { offset: number; kind: MatchKind }[],
): Mention[] {
  if (matches.length === 0) return [];
  const getLineNumber = createLineLookup(text);
  return [...Map.groupBy(matches, ({ offset }) => getLineNumber(offset))].flatMap(([line, lineMatches]) => {
    const isMixed = lineMatches.some(({ kind }) => kind !== lineMatches[0]?.kind);
    return lineMatches.slice(0, isMixed ? undefined : 1).map(({ offset, kind }) => ({
      path,
      line,
      ...(isMixed && { column: offset - findLineStart(text, offset) + 1 }),
      kind,
      text: extractLineText(text, offset),
    }));
  });
}

/** Removes duplicates, and sorts the likeliest uses first, then source before tests. */
export function sortMentions(mentions: readonly Mention[]): Mention[] {
  const priorities = new Map<string, number>();
  const getPriority = ({ path, kind }: Mention) =>
    MATCH_KINDS.indexOf(kind) * ROLE_PRIORITY.length +
    priorities.getOrInsertComputed(path, () => ROLE_PRIORITY.indexOf(getFileRole(path)));
  const seenLocations = new Set<string>();
  return mentions
    .toSorted((a, b) => getPriority(a) - getPriority(b) || a.path.localeCompare(b.path) || a.line - b.line)
    .filter(({ path, line, column }) => {
      const location = `${path}:${line}:${column}`;
      return !seenLocations.has(location) && seenLocations.add(location);
    });
}
