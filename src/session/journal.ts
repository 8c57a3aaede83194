import type { MarkdownDocument, MarkdownLine } from '../text/index.ts';
import { formatEditorName } from './escape-markdown.ts';
import { formatOffsetTimestamp } from './freshness.ts';
import { applyValidatedEdit } from './sections.ts';

const MONTHS = 'jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec';
const DATE_PATTERNS = [
  /(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)/,
  new RegExp(`(?<month>${MONTHS})[a-z]{0,6}\\.? (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?<year>\\d{4})`, 'i'),
  new RegExp(`(?<day>\\d\\d?)(?:st|nd|rd|th)? (?<month>${MONTHS})[a-z]{0,6},? (?<year>\\d{4})`, 'i'),
  /(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})/,
];

/** Returns the date (YYYY-MM-DD) in a heading, or at the start of a text line after any list or bold markup. */
function parseEntryDate({ kind, raw }: Pick<MarkdownLine, 'kind' | 'raw'>): string | undefined {
  if (kind !== 'heading' && kind !== 'text') return undefined;
  const leadingText = kind === 'text' ? raw.slice(0, 40).replace(/^(?:[-*] )?(?:\*\*|__)?\[?/, '') : raw.slice(0, 200);
  if (!/\d{4}/.test(leadingText)) return undefined;
  for (const pattern of DATE_PATTERNS) {
    const match = pattern.exec(leadingText);
    if (!match || (kind === 'text' && match.index > 0)) continue;
    const { year, month = '', day = '' } = match.groups ?? {};
    const monthNumber = Number(month) || MONTHS.split('|').indexOf(month.toLowerCase()) + 1;
    return `${year}-${String(monthNumber).padStart(2, '0')}-${day.padStart(2, '0')}`;
  }
  return undefined;
}

export interface JournalEntry {
  readonly day: string;
  readonly start: number;
  end: number;
}

/** Returns the dated entries, newest first regardless of file order. `start` and `end` are line indexes. */
export function parseJournalEntries(document: MarkdownDocument): JournalEntry[] {
  const entries: JournalEntry[] = [];
  let current: { entry: JournalEntry; level: number } | undefined;
  for (const [index, line] of document.lines.entries()) {
    const day = parseEntryDate(line);
    if (current && (day || (line.level && line.level <= current.level))) {
      current.entry.end = index;
      current = undefined;
    }
    if (!day) continue;
    current = { entry: { day, start: index, end: document.lines.length }, level: line.level ?? 6 };
    entries.push(current.entry);
  }
  return entries.sort((a, b) => (a.day === b.day ? 0 : a.day < b.day ? 1 : -1));
}

/** Returns the line index for a new entry: before the first dated entry, or else after the "Newest at top" note. */
export function findJournalInsertionIndex(document: MarkdownDocument): number {
  const orderNoteIndex = document.findLineIndex(
    ({ kind, raw }) => kind === 'text' && /^[>*_ ]*newest (entries )?(at|on|first)/i.test(raw),
  );
  const hasOrderNote = orderNoteIndex < document.lines.length;
  const starts = parseJournalEntries(document).flatMap(({ start }) =>
    !hasOrderNote || start > orderNoteIndex ? start : [],
  );
  if (starts.length > 0) return starts.reduce((a, b) => Math.min(a, b));
  if (!hasOrderNote) return document.findLineIndex(({ level }) => level !== undefined, document.bodyStartIndex);
  return document.findLineIndex(({ raw }) => !raw.startsWith('>'), orderNoteIndex + 1);
}

export function addJournalEntry(
  document: MarkdownDocument,
  text: string,
  { client, person }: { readonly client: string; readonly person: string },
  time: number,
): MarkdownDocument {
  const insertionIndex = findJournalInsertionIndex(document);
  const level = Math.max(2, document.lines[insertionIndex]?.level ?? 2);
  const name = `${formatEditorName(client.replace(/[^\p{L}\p{N}._ -]/gu, ''))} for ${person}`;
  const heading = `${'#'.repeat(level)} ${formatOffsetTimestamp(time).slice(0, 16).replace('T', ' ')} · ${name}`;
  const entryCount = parseJournalEntries(document).length;
  // An entry's date must start in column 0, so a leading space prevents a dated line from starting a new entry.
  const indentDatedLines = (escapedText: string) =>
    escapedText.replace(/^.+/gm, (raw) => (parseEntryDate({ kind: 'text', raw }) ? ` ${raw}` : raw));
  return applyValidatedEdit(
    text,
    (escapedText) =>
      document.insert(insertionIndex, document.encodeLines(`${heading}\n\n${indentDatedLines(escapedText)}`)),
    (edited) => parseJournalEntries(edited).length === entryCount + 1,
  );
}

/** Returns the text of the `maxEntries` newest entries without their heading markers, or any undated text. */
export function listRecentJournalEntries(document: MarkdownDocument, maxEntries: number): string[] {
  const entries = parseJournalEntries(document);
  const undatedText = entries.length === 0 ? document.getText(findJournalInsertionIndex(document)) : '';
  if (undatedText) return [undatedText];
  return entries.slice(0, maxEntries).map(({ start, end }) => document.getText(start, end).replace(/^(#+|[-*]) +/, ''));
}
