// Merges a journal by entry. A merge by line misaligns entries whose headings are equal or whose order differs.

import { MarkdownDocument, splitRawLines } from '../text/index.ts';
import { parseJournalEntries } from './journal.ts';
import { mergeText, type TextMergeOptions, type TextMergeResult } from './merge-text.ts';

/** Splits `text` into its preamble and its entries, each without trailing blank lines. */
function splitJournal(text: string): { preamble: string; entries: string[] } {
  const lines = splitRawLines(text);
  const starts = parseJournalEntries(MarkdownDocument.fromText(text))
    .map(({ start }) => start)
    .sort((a, b) => a - b);
  const [preamble = '', ...entries] = [0, ...starts].map(
    (start, index) => `${lines.slice(start, starts[index]).join('').trimEnd()}\n`,
  );
  return { preamble, entries };
}

const getHeading = (entry: string) => entry.slice(0, entry.indexOf('\n'));

/** Returns `entries` without one occurrence for each element of `removed`. */
function subtractEntries(entries: readonly string[], removed: readonly string[]): string[] {
  const remainingRemovals = Map.groupBy(removed, (entry) => entry);
  return entries.filter((entry) => remainingRemovals.get(entry)?.pop() === undefined);
}

/** Keeps the entries that either side added, with ours first, and drops those that either side removed. */
export function mergeJournal(
  ancestor: string,
  ours: string,
  theirs: string,
  options: TextMergeOptions,
): TextMergeResult {
  const [ancestorParts, ourParts, theirParts] = [splitJournal(ancestor), splitJournal(ours), splitJournal(theirs)];
  const removedEntries = subtractEntries(ancestorParts.entries, ourParts.entries);
  const theirAdditions = subtractEntries(subtractEntries(theirParts.entries, ancestorParts.entries), ourParts.entries);
  const entries = subtractEntries(theirParts.entries, removedEntries);
  const ourAdditions = subtractEntries(subtractEntries(ourParts.entries, ancestorParts.entries), entries);
  const newEntries = ourAdditions.filter((entry) => {
    // An edit removes one entry and adds another with the same heading.
    const hasSameHeading = (other: string) => getHeading(other) === getHeading(entry);
    const [original, ...otherOriginals] = ancestorParts.entries.filter(hasSameHeading);
    if (original === undefined || otherOriginals.length > 0 || !removedEntries.includes(original)) return true;
    const position = theirParts.entries.indexOf(original);
    if (position >= 0) {
      entries.splice(position, 0, entry);
      return false;
    }
    const theirEdit = theirAdditions.find(hasSameHeading);
    const merged = theirEdit === undefined ? undefined : mergeText(original, entry, theirEdit, options);
    if (theirEdit === undefined || !entries.includes(theirEdit) || merged?.conflicts.length !== 0) return true;
    entries[entries.indexOf(theirEdit)] = merged.body;
    return false;
  });
  const { body, conflicts } = mergeText(ancestorParts.preamble, ourParts.preamble, theirParts.preamble, options);
  return { body: [...(body.trim() ? [body] : []), ...newEntries, ...entries].join('\n'), conflicts };
}
