import { type MergeConflict, mergeLines, parseBlocks, splitRawLines } from '../text/index.ts';

export interface TextMergeResult {
  readonly body: string;
  /** The fields or lines that both sides changed. For these, `body` has their version. */
  readonly conflicts: readonly string[];
}

const isBlank = (line: string) => line.trim() === '';

/** Splits `lines` into entries at each top-level heading or, if there is none, at each top-level bullet. */
function splitEntries(lines: readonly string[]): string[] {
  const text = lines.join('');
  const blocks = parseBlocks(text, { isLenient: true, isFragment: true }).filter(({ depth }) => depth === 0);
  const entryKind = blocks.some(({ kind }) => kind === 'heading') ? 'heading' : 'bulletItem';
  const startLines = [
    ...new Set([0, ...blocks.filter(({ kind }) => kind === entryKind).map(({ startLine }) => startLine)]),
  ];
  const sourceLines = splitRawLines(text);
  return startLines.map((startLine, index) => sourceLines.slice(startLine, startLines[index + 1]).join(''));
}

function unionEntries({ ours, theirs }: MergeConflict): string[] {
  const theirEntries = new Set(splitEntries(theirs).map((entry) => entry.trim()));
  return [...splitEntries(ours).filter((entry) => !theirEntries.has(entry.trim())), ...theirs];
}

export interface TextMergeOptions {
  /** If true, concurrent insertions at the same position are both kept instead of conflicting. */
  readonly isList: boolean;
  /** Matches lines that change on every write, such as a timestamp. They never cause a conflict. */
  readonly metadataPattern?: RegExp;
}

export function mergeText(
  ancestor: string,
  ours: string,
  theirs: string,
  { isList, metadataPattern }: TextMergeOptions,
): TextMergeResult {
  const conflicts: string[] = [];
  const filterContentLines = (lines: string[]) =>
    lines.filter((line) => !isBlank(line) && !metadataPattern?.test(line));
  const body = mergeLines(ancestor, ours, theirs, (conflict) => {
    const [ancestorText = '', ourText, theirText] = [conflict.origin, conflict.ours, conflict.theirs].map((lines) =>
      filterContentLines(lines).join(''),
    );
    if (ourText === theirText || ourText === ancestorText) return conflict.theirs;
    if (theirText === ancestorText) return conflict.ours;
    if (isList && ancestorText === '') return unionEntries(conflict);
    conflicts.push((filterContentLines(conflict.ours)[0] ?? filterContentLines(conflict.theirs)[0] ?? '').trim());
    return conflict.theirs;
  });
  return { body, conflicts };
}
