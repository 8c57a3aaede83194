import type { ErasurePreview, ForgetResult } from '../erasure/index.ts';
import { toSingleLine } from '../memory/index.ts';
import { getHomePath, isWithin } from '../platform/index.ts';
import { formatCount, formatList, redactSecrets } from '../text/index.ts';
import type { Caller, RetentionKind } from '../workspace/index.ts';

const MAX_LISTED_ITEMS = 20;
const MAX_LISTED_PATHS = 8;
const MAX_LINE_LENGTH = 100;

const RETENTION_LABELS: Record<RetentionKind, string> = {
  setting: 'Remains as a setting',
  command: 'Remains as a command',
  heading: 'Remains as a heading',
  structure: 'Remains as a key, identifier, path or generated text',
};

/** The stores that `--json` counts in `places`. The matches of the others are listed only in `files`. */
const COUNTED_STORES = new Set([
  'core files',
  'command logs and receipts',
  'task excerpts',
  'feedback lines',
  "the hub's copies, erased there at the next sync",
  'undo records',
]);

const isHomePath = (path: string) => isWithin(getHomePath(), path);
const formatExcerpt = (text: string) => toSingleLine(redactSecrets(text).text, MAX_LINE_LENGTH);
const formatLabeledList = (label: string, items: readonly string[]) =>
  items.length > 0 ? [`${label}: ${formatList(items, MAX_LISTED_PATHS)}`] : [];
const limitLines = (lines: readonly string[]) =>
  lines.length > MAX_LISTED_ITEMS
    ? [...lines.slice(0, MAX_LISTED_ITEMS), `  +${lines.length - MAX_LISTED_ITEMS} more`]
    : lines;

/** Names the files in the base, and counts those in the home. */
function formatPaths(paths: readonly string[]): string[] {
  const basePaths = paths.filter((path) => !isHomePath(path));
  const homeFileCount = paths.length - basePaths.length;
  return [
    ...(basePaths.length > 0 ? [formatList(basePaths, MAX_LISTED_PATHS)] : []),
    ...(homeFileCount > 0 ? [`${formatCount(homeFileCount, 'file')} in ${getHomePath()}`] : []),
  ];
}

/** Returns the number of changed lines or records in each store. */
function countChangesByStore(changes: ErasurePreview['changes']): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { store, lines } of changes) counts[store] = (counts[store] ?? 0) + lines.length;
  return counts;
}

/** Lists each distinct line once for each store, since a backup repeats the lines of its file. */
function formatChangedLines({ changes }: ErasurePreview): readonly string[] {
  const linesByKey = new Map<string, string>();
  for (const { store, path, lines } of changes) {
    for (const line of lines) {
      linesByKey.getOrInsertComputed(
        `${store}\n${line}`,
        () => `  ${isHomePath(path) ? store : path}: ${formatExcerpt(line)}`,
      );
    }
  }
  return linesByKey.size > 0 ? ['Lines that change:', ...limitLines([...linesByKey.values()])] : [];
}

function formatRemainingCopies({ retained, outOfReach }: ErasurePreview): string[] {
  const retainedLines = Object.entries(RETENTION_LABELS).flatMap(([kind, label]) => {
    const paths = [...new Set(retained.flatMap((occurrence) => (occurrence.kind === kind ? occurrence.path : [])))];
    if (paths.length === 0) return [];
    return kind === 'structure' ? `${label}: ${formatPaths(paths).join('; ')}` : formatLabeledList(label, paths);
  });
  return [...retainedLines, ...outOfReach.map((location) => `Out of reach: ${location}`)];
}

/** The erased text is shown only before the erasure. */
function formatReport(preview: ErasurePreview, isErased: boolean): string[] {
  const { memories, turns, files, changes } = preview;
  const targetCounts = [
    ...(memories.length > 0 ? [formatCount(memories.length, 'memory', 'memories')] : []),
    ...(turns.length > 0 ? [formatCount(turns.length, 'chat turn')] : []),
  ];
  const homeStoreCounts = Object.entries(countChangesByStore(changes.filter(({ path }) => isHomePath(path))));
  const copies = [...formatPaths(files), ...homeStoreCounts.map(([store, count]) => `${store} (${count})`)];
  return [
    `${isErased ? 'Erased' : 'Would erase'} ${targetCounts.length > 0 ? `${targetCounts.join(' and ')}:` : 'the text.'}`,
    ...limitLines(
      [...memories, ...turns].map(({ id, text }) => `  [${id}]${isErased ? '' : ` ${formatExcerpt(text)}`}`),
    ),
    ...(copies.length > 0 ? [`Copies: ${copies.join('; ')}`] : []),
    ...(isErased ? [] : formatChangedLines(preview)),
    ...formatLabeledList('Memories that stay, without the quoted text', preview.quotedBy),
    ...formatLabeledList('Other versions, which stay', preview.history),
    ...formatRemainingCopies(preview),
  ];
}

export const formatForgetPrompt = (preview: ErasurePreview) =>
  [...formatReport(preview, false), 'This cannot be undone. Erase? [y/N]'].join('\n');

function formatCheck({ preview, check, phraseCount }: ForgetResult & { outcome: 'erased' }): string {
  if (phraseCount === 0) {
    return 'Check: no search for quotations, as the text is too common or still in use. --text names words to erase everywhere.';
  }
  const verdict =
    check.remaining.length > 0
      ? `STILL THERE in ${formatList(check.remaining, MAX_LISTED_PATHS)}. Edit or remove those files, or run forget --text again.`
      : `none is left${preview.retained.length > 0 ? ' in free text' : ''}.`;
  return `Check: searched the bytes of ${formatCount(check.files, 'file')} in the store and the home for ${formatCount(phraseCount, 'phrase')}; ${verdict}`;
}

export function formatForgetResult(result: ForgetResult, caller: Caller): string {
  const { preview } = result;
  switch (result.outcome) {
    case 'no-match': {
      const subject = preview.retained.length > 0 ? 'No free text' : 'Nothing';
      return [`${subject} in ctxos matches, so nothing was erased.`, ...formatRemainingCopies(preview)].join('\n');
    }
    case 'previewed':
      // The app has a confirmation button instead of the flag.
      return [
        ...formatReport(preview, false),
        ...(caller.via === 'app' ? [] : ['Nothing was erased. Add --yes to erase it.']),
      ].join('\n');
    case 'declined':
      return 'Nothing was erased.';
    case 'erased': {
      const failureLines = result.check.failures.map((failure) => `NOT ERASED: ${failure}`);
      return [...formatReport(preview, true), ...failureLines, formatCheck(result)].join('\n');
    }
  }
}

export function toForgetJson(result: ForgetResult) {
  const { memories, turns, files, changes, quotedBy, history, outOfReach } = result.preview;
  return {
    memories: memories.map(({ id }) => id),
    turns: turns.map(({ id }) => id),
    files,
    places: countChangesByStore(changes.filter(({ store }) => COUNTED_STORES.has(store))),
    quotedBy,
    history,
    outOfReach,
    erased: result.outcome === 'erased',
    ...(result.outcome === 'erased' && { check: result.check }),
  };
}
