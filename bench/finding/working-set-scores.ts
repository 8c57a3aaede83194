// Scores a reply against the patches of a fix.
import { getFileRole } from '../../src/code/search/file-role.ts';
import type { LineSpan } from '../../src/code/source-text.ts';
import type { RetrievalCase } from './cases.ts';

export interface ShownSpan extends LineSpan {
  readonly path: string;
}

export interface ChangedHunk {
  readonly path: string;
  /** The hunk is shown if, of each of these lists of pre-patch line numbers, at least one line is shown. */
  readonly requirements: readonly (readonly number[])[];
}

/** Requires each non-blank removed line. If there is none, requires a line that borders each insertion. */
function parseRequirements(hunk: string): number[][] {
  const [removedLines, insertions]: [number[][], number[][]] = [[], []];
  let [lineNumber, previousLine] = [Number.parseInt(hunk, 10), 0];
  let openInsertion: number[] | undefined;
  for (const line of hunk.split('\n').slice(1)) {
    const isBlank = line.slice(1).trim() === '';
    if (line[0] === '+' || (line[0] === '-' && isBlank)) {
      if (!openInsertion) insertions.push(previousLine ? [previousLine] : []);
      openInsertion = insertions.at(-1);
    } else if (line[0] === '-') removedLines.push([lineNumber]);
    else if (line[0] === ' ' && !isBlank) {
      openInsertion?.push(lineNumber);
      [openInsertion, previousLine] = [undefined, lineNumber];
    }
    if (line[0] === '-' || line[0] === ' ') lineNumber++;
  }
  return removedLines.length > 0 ? removedLines : insertions;
}

const splitPatch = (patch: string) =>
  patch.split(/^diff --git /m).flatMap((part) => {
    const path = /^--- a\/(.+?)\s*$/m.exec(part)?.[1];
    return path ? { path, hunks: part.split(/^@@ -/m).slice(1) } : [];
  });

/** Lists the hunks of the fix in the existing source files, which are the keys of `gold`. */
export function listChangedHunks({ patch, gold }: RetrievalCase): ChangedHunk[] {
  return splitPatch(patch).flatMap(({ path, hunks }) =>
    gold[path] ? hunks.map((hunk) => ({ path, requirements: parseRequirements(hunk) })) : [],
  );
}

/** Lists the existing test files that the fix changed, without snapshots and other data files. */
export function listChangedTests({ testPatch }: RetrievalCase): string[] {
  return splitPatch(testPatch).flatMap(({ path }) =>
    getFileRole(path) !== 'derived' &&
    /\.(py|c|h|cc|cpp|hpp|rs|go|java|kt|swift|cs|php|rb|[cm]?[jt]sx?|test)$/.test(path)
      ? path
      : [],
  );
}

export function scoreHunks(hunks: readonly ChangedHunk[], spans: readonly ShownSpan[]) {
  const isShown = ({ path, requirements }: ChangedHunk) =>
    requirements.every((lines) =>
      lines.some((line) => spans.some((span) => span.path === path && span.first <= line && line <= span.last)),
    );
  return { 'some hunk': hunks.some(isShown), 'every hunk': hunks.every(isShown) };
}

/**
 * A lenient score that needs no line numbers, so it applies to any tool's reply. Each run of changed lines is a hunk. It
 * is shown if `reply` contains its removed lines or, for an insertion, the previous non-blank line, anywhere.
 */
export function scoreHunksByText({ patch, gold }: RetrievalCase, reply: string) {
  const results = splitPatch(patch).flatMap(({ path, hunks }) =>
    (gold[path] ? hunks : []).flatMap((hunk) =>
      Array.from(hunk.matchAll(/(?:^[-+].*\n?)+/gm), ({ 0: run, index }) => {
        const listLines = (text: string, marker: string) =>
          text.split('\n').flatMap((line) => (line[0] === marker && line.slice(1).trim()) || []);
        const removedLines = listLines(run, '-');
        const contextLine = listLines(hunk.slice(0, index), ' ').at(-1) ?? listLines(hunk.slice(index), ' ')[0];
        const requiredLines = removedLines.length > 0 ? removedLines : [contextLine];
        return requiredLines.every((line) => line !== undefined && reply.includes(line));
      }),
    ),
  );
  return { 'some by text': results.includes(true), 'every by text': !results.includes(false) };
}

/** Reads the spans of code from a reply. Throws if one differs from the file, whose lines `readLines` returns. */
export function parseShownSpans(reply: string, readLines: (path: string) => readonly string[]): ShownSpan[] {
  const [replyLines, spans] = [reply.split('\n'), [] as ShownSpan[]];
  for (let index = 1; index < replyLines.length; index++) {
    const [, path, first, last] =
      (replyLines[index - 1] === '' && /^(\S+):(\d+)-(\d+)( |$)/.exec(replyLines[index] ?? '')) || [];
    if (!path) continue;
    const span = { path, first: Number(first), last: Number(last) };
    const expected = readLines(path).slice(span.first - 1, span.last);
    if (expected.some((line) => line !== replyLines[++index]))
      throw new Error(`The reply misquotes ${path}:${first}-${last}.`);
    spans.push(span);
  }
  return spans;
}

/** Lists the distinct paths of the findings at the start of a reply. */
export function parseFindingPaths(reply: string): string[] {
  const [head = ''] = reply.split('\n\n', 1);
  return [...new Set(Array.from(head.matchAll(/^(\S+):\d+-\d+(?: |$)/gm), ([, path = '']) => path))];
}
