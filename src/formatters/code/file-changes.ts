import { decodeMaskedText, decodeSourceText, type FileChange, formatLineRange } from '../../code/index.ts';
import { formatList, formatUnifiedDiff, isBinary, truncateText, tryComputeHunks } from '../../text/index.ts';

const MAX_NAMED_FILES = 12;
const MAX_NAMED_RANGES = 4;
const DIFF_CONTEXT_LINES = 2;
const MAX_DIFF_LINE_LENGTH = 400;

const isTextChange = ({ before, after }: FileChange) =>
  [before, after].every((entry) => !entry || !isBinary(entry.bytes));

/** For example `src/a.ts:10-12 +3 -1`. Line numbers refer to the new content. */
function formatFileSummary(change: FileChange): string {
  const { path, before, after, movedFrom } = change;
  if (!after) return `${path} deleted`;
  if (!before) return `${path} created`;
  const name = movedFrom ? `${movedFrom} -> ${path}` : path;
  if (before.bytes.equals(after.bytes)) return name;
  const hunks = isTextChange(change)
    ? tryComputeHunks(decodeSourceText(path, before.bytes), decodeSourceText(path, after.bytes))
    : undefined;
  if (!hunks?.length) return `${name} rewritten`;
  const ranges = hunks
    .slice(0, MAX_NAMED_RANGES)
    .map(({ newStart, newLines }) => (newLines > 1 ? formatLineRange(newStart, newStart + newLines - 1) : newStart));
  if (hunks.length > MAX_NAMED_RANGES) ranges.push('…');
  const countLines = (side: 'newLines' | 'oldLines') => hunks.reduce((sum, hunk) => sum + hunk[side], 0);
  return `${name}:${ranges.join(',')} +${countLines('newLines')} -${countLines('oldLines')}`;
}

/** Summarizes the first `MAX_NAMED_FILES` changes, and counts the rest without diffing them. */
export function formatFileSummaries(changes: readonly FileChange[]): string {
  return formatList(
    changes.map((change, index) => (index < MAX_NAMED_FILES ? formatFileSummary(change) : change.path)),
    MAX_NAMED_FILES,
  );
}

/** Returns the lines of a unified diff, with the values of a credential file masked. */
export function formatFileDiff(change: FileChange): string[] {
  const { path, before, after, movedFrom = path } = change;
  const header = [`--- ${before ? movedFrom : '/dev/null'}`, `+++ ${after ? path : '/dev/null'}`];
  if (!isTextChange(change)) return [...header, 'Binary content differs.'];
  const oldText = before ? decodeMaskedText(movedFrom, before.bytes, path) : '';
  const newText = after ? decodeMaskedText(path, after.bytes, movedFrom) : '';
  if (oldText === newText)
    return before && after && !before.bytes.equals(after.bytes)
      ? [...header, 'Only masked values or line endings differ.']
      : header;
  const body = formatUnifiedDiff(oldText, newText, DIFF_CONTEXT_LINES);
  return [...header, ...body.map((line) => truncateText(line, MAX_DIFF_LINE_LENGTH))];
}

const APP_DIFF_CONTEXT_LINES = 3;

/** Returns the kind of `change`, and its unified diff with whole lines. `note` explains a diff that has no lines. */
export function toFileDiffJson(change: FileChange) {
  const { path, before, after, movedFrom } = change;
  const status = !before ? 'created' : !after ? 'deleted' : movedFrom ? 'moved' : 'modified';
  const fields = { path, movedFrom, status, lines: [] as string[], note: '' } as const;
  if (before && after?.bytes.equals(before.bytes)) return { ...fields, note: 'The content is unchanged.' };
  if (!isTextChange(change)) return { ...fields, note: 'The content is binary.' };
  const oldText = before ? decodeMaskedText(movedFrom ?? path, before.bytes, path) : '';
  const newText = after ? decodeMaskedText(path, after.bytes, movedFrom ?? path) : '';
  if (oldText !== newText) return { ...fields, lines: formatUnifiedDiff(oldText, newText, APP_DIFF_CONTEXT_LINES) };
  return { ...fields, note: before && after ? 'Only masked values or line endings differ.' : 'The file is empty.' };
}
