import { type StructuredPatchHunk, structuredPatch } from 'diff';
import { splitLines } from './text-file.ts';

/** Bounds the quadratic cost of the diff algorithm, in inserted plus deleted lines. */
const MAX_EDIT_LENGTH = 3000;

/** Computes the hunks from `before` to `after`. Returns undefined if more than `MAX_EDIT_LENGTH` lines differ. */
export function tryComputeHunks(before: string, after: string, contextLines = 0): StructuredPatchHunk[] | undefined {
  const options = { context: contextLines, maxEditLength: MAX_EDIT_LENGTH };
  return structuredPatch('', '', before, after, '', '', options)?.hunks;
}

/** Computes the hunks from `before` to `after`. Past `MAX_EDIT_LENGTH`, one hunk replaces the whole text. */
export function computeDiffHunks(before: string, after: string, contextLines = 0): StructuredPatchHunk[] {
  const hunks = tryComputeHunks(before, after, contextLines);
  if (hunks) return hunks;
  const [oldLines, newLines] = [splitLines(before), splitLines(after)];
  const lines = [...oldLines.map((line) => `-${line}`), ...newLines.map((line) => `+${line}`)];
  return [{ oldStart: 1, oldLines: oldLines.length, newStart: 1, newLines: newLines.length, lines }];
}

/** Formats the hunks of a unified diff as lines, without the file header. */
export function formatUnifiedDiff(before: string, after: string, contextLines: number): string[] {
  return computeDiffHunks(before, after, contextLines).flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldLines ? oldStart : oldStart - 1},${oldLines} +${newLines ? newStart : newStart - 1},${newLines} @@`,
    ...lines,
  ]);
}

/** Lists only the removed and added lines, each prefixed with `-` or `+`. */
export function listChangedLines(before: string, after: string): string[] {
  return computeDiffHunks(before, after).flatMap(({ lines }) => lines.filter((line) => /^[-+]/.test(line)));
}
