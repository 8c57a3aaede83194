import { CtxosError } from '../platform/index.ts';
import { collectLineIndexes, parseBlocks } from '../text/index.ts';

/** `=======` is not matched, because it is also the underline of a Markdown heading. */
const CONFLICT_MARKER_PATTERN = /^(?:<{7}|>{7}|\|{7})(?: |$)/m;

/** Returns the 1-based line of the first merge conflict marker outside a code fence, where it is a quotation. */
export function findConflictMarkerLine(text: string): number | undefined {
  if (!CONFLICT_MARKER_PATTERN.test(text)) return undefined;
  const fencedLineIndexes = collectLineIndexes(parseBlocks(text), 'fence');
  const markerIndex = text
    .split(/\r\n?|\n/)
    .findIndex((line, index) => CONFLICT_MARKER_PATTERN.test(line) && !fencedLineIndexes.has(index));
  return markerIndex < 0 ? undefined : markerIndex + 1;
}

/** Throws if a memory with `text` would be read back as an unresolved merge. */
export function assertNoConflictMarkers(text: string): void {
  const line = findConflictMarkerLine(text);
  if (line === undefined) return;
  throw new CtxosError(
    'bad_input',
    `Line ${line} of the text is a merge conflict marker, so nothing was written. Remove it, or quote it in a code fence.`,
  );
}
