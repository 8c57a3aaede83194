import { diffArrays } from 'diff';
import { fromByteString, toByteString } from './text-file.ts';

interface Hunk {
  start: number;
  end: number;
  lines: string[];
  readonly isOurs: boolean;
}

/** Lines that both sides changed. */
export type MergeConflict = Record<'origin' | 'ours' | 'theirs', string[]>;

const splitLinesKeepingEnds = (text: string) => text.split(/(?<=\n)/).filter(Boolean);

function computeHunks(from: string[], to: string[], isOurs: boolean): Hunk[] {
  const result: Hunk[] = [];
  let line = 0;
  const parts = diffArrays(from, to, { maxEditLength: 4000 });
  for (const { added, removed, value } of parts ?? []) {
    const end = line + (added ? 0 : value.length);
    if (added || removed) {
      if (result.at(-1)?.end !== line) result.push({ start: line, end: line, lines: [], isOurs });
      Object.assign(result.at(-1) ?? {}, added ? { lines: value } : { end });
    }
    line = end;
  }
  return parts ? result : [{ start: 0, end: from.length, lines: to, isOurs }];
}

function applyHunks(lines: string[], start: number, end: number, changes: readonly Hunk[]): string[] {
  let line = start;
  const pieces = changes.flatMap((hunk) => {
    const before = lines.slice(line, hunk.start);
    line = hunk.end;
    return before.concat(hunk.lines);
  });
  return pieces.concat(lines.slice(line, end));
}

/**
 * Three-way merge by line. `resolveConflict` returns the lines for each range that both sides changed.
 * If `conflictOnAdjacentInsert` is true, an insertion adjacent to the other side's hunk is a conflict.
 */
export function mergeLines(
  origin: string,
  ours: string,
  theirs: string,
  resolveConflict: (conflict: MergeConflict) => string[],
  conflictOnAdjacentInsert = false,
): string {
  const lines = splitLinesKeepingEnds(origin);
  const all = [
    ...computeHunks(lines, splitLinesKeepingEnds(ours), true),
    ...computeHunks(lines, splitLinesKeepingEnds(theirs), false),
  ];
  const groups: { start: number; end: number; members: Hunk[] }[] = [];
  for (const hunk of all.sort((a, b) => a.start - b.start || a.end - b.end)) {
    const last = groups.at(-1);
    const insertions = [hunk, last].filter((span) => span && span.start === span.end).length;
    if (
      last &&
      (hunk.start < last.end || (hunk.start === last.end && insertions >= (conflictOnAdjacentInsert ? 1 : 2)))
    ) {
      last.end = Math.max(last.end, hunk.end);
      last.members.push(hunk);
    } else groups.push({ start: hunk.start, end: hunk.end, members: [hunk] });
  }
  const resolved = groups.map(({ start, end, members }): Hunk => {
    if (members[0] && members.length === 1) return members[0];
    const applySide = (isOurs: boolean) =>
      applyHunks(
        lines,
        start,
        end,
        members.filter((hunk) => hunk.isOurs === isOurs),
      );
    return {
      start,
      end,
      isOurs: true,
      lines: resolveConflict({ origin: lines.slice(start, end), ours: applySide(true), theirs: applySide(false) }),
    };
  });
  return applyHunks(lines, 0, lines.length, resolved).join('');
}

/** Three-way merge of file contents. Returns undefined on a conflict. */
export function mergeBytes(origin: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  let isClean = true;
  const markConflict = () => {
    isClean = false;
    return [];
  };
  const merged = mergeLines(toByteString(origin), toByteString(ours), toByteString(theirs), markConflict, true);
  return isClean ? fromByteString(merged) : undefined;
}
