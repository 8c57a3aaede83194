import { diffArrays } from 'diff';

/** Maps the offset of a word in an old text to its offset in a new text. Undefined if an edit removed the word. */
export type OffsetMapper = (offset: number) => number | undefined;

interface CommonRange {
  readonly oldStart: number;
  readonly newStart: number;
  readonly length: number;
}

const MAX_EDIT_LENGTH = 3000;
/** Lines are compared first, then the words of the lines that differ. */
const BOUNDARIES = [/(?<=\n)/, /(\p{ID_Continue}+)/u];

function findCommonRanges(oldText: string, newText: string, boundaries: readonly RegExp[]): CommonRange[] {
  const [boundary, ...finerBoundaries] = boundaries;
  if (!boundary || !oldText || !newText) return [];
  const parts = diffArrays(oldText.split(boundary), newText.split(boundary), { maxEditLength: MAX_EDIT_LENGTH }) ?? [];
  const ranges: CommonRange[] = [];
  let [oldStart, newStart, oldEnd, newEnd] = [0, 0, 0, 0];
  const refineDifference = () => {
    const [removed, added] = [oldText.slice(oldStart, oldEnd), newText.slice(newStart, newEnd)];
    for (const range of findCommonRanges(removed, added, finerBoundaries))
      ranges.push({ ...range, oldStart: oldStart + range.oldStart, newStart: newStart + range.newStart });
  };
  for (const { added, removed, value } of parts) {
    const { length } = value.join('');
    const isCommon = !added && !removed;
    if (isCommon) {
      refineDifference();
      ranges.push({ oldStart: oldEnd, newStart: newEnd, length });
    }
    if (!added) oldEnd += length;
    if (!removed) newEnd += length;
    if (isCommon) [oldStart, newStart] = [oldEnd, newEnd];
  }
  refineDifference();
  return ranges;
}

/** `oldText` may have CRLF line ends, as in the index. `newText` is normalized to LF. */
export function createOffsetMapper(oldText: string, newText: string): OffsetMapper {
  const crlfOffsets = Array.from(oldText.matchAll(/\r\n/g), ({ index }) => index);
  const normalizedText = oldText.replaceAll('\r\n', '\n');
  const ranges = normalizedText === newText ? undefined : findCommonRanges(normalizedText, newText, BOUNDARIES);
  return (rawOffset) => {
    const offset = rawOffset - (crlfOffsets.findLastIndex((crlfOffset) => crlfOffset < rawOffset) + 1);
    if (!ranges) return offset;
    const range = ranges.find(({ oldStart, length }) => oldStart <= offset && offset < oldStart + length);
    return range && range.newStart + offset - range.oldStart;
  };
}
