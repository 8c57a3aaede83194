import { appendFileSync } from 'node:fs';
import { assertSupportedVersion, readIfExists } from '../../platform/index.ts';
import { readText, redactSecrets, transformTextBytes } from '../../text/index.ts';
import { type Base, hasStore } from '../base.ts';
import { getStorePath, writeStoreFile } from '../store.ts';
import { FEEDBACK_LOG_FILE, FEEDBACK_LOG_TEMPLATE } from './files.ts';

export const FEEDBACK_KINDS = [
  'miss',
  'noise',
  'useful',
  'stale',
  'duplicate',
  'contradiction',
  'over-general',
  'governance',
  'portability',
] as const;
export type FeedbackKind = (typeof FEEDBACK_KINDS)[number];

export interface FeedbackEntry {
  /** YYYY-MM-DD */
  day: string;
  kind: FeedbackKind;
  /** The recall query that the entry refers to. */
  query?: string | undefined;
  /** The hits or memories that the entry refers to; for a miss, the expected hits. */
  citations: readonly string[];
  note?: string | undefined;
}

/** Starts the note of an entry that records a policy denial. It is part of the stored format. */
export const DENIAL_NOTE_PREFIX = 'refused with ';

const ENTRY_PATTERN =
  /^\s*[-*+]\s+(\d{4}-\d\d-\d\d)\s+([a-z-]+)(?:\s+["“]([^"”]*)["”])?((?:\s*\[[^\]]+\])*)\s*:?\s*(.*)$/i;

const collapseWhitespace = (text: string) => text.replace(/\s+/g, ' ').trim();

/** `2027-01-04 miss "staging port" [m_3kq9x2ab]: a note` */
export function formatFeedback({ day, kind, query, citations, note }: FeedbackEntry): string {
  const parts = [
    day,
    kind,
    ...(query ? [`"${query.replace(/["“”]/g, "'")}"`] : []),
    ...citations.map((id) => `[${id}]`),
  ];
  return collapseWhitespace(parts.join(' ') + (note ? `: ${note}` : ''));
}

function readLog(base: Base): string | undefined {
  if (!hasStore(base)) return undefined;
  const path = getStorePath(base, FEEDBACK_LOG_FILE);
  const text = readText(path);
  assertSupportedVersion(path, Number(text?.match(/<!-- ctxos feedback log, format (\d+)/)?.[1] ?? 1), 1);
  return text;
}

/** Appends `entry` with today's date. The store must exist. It is a single append, so no lock is needed. */
export function appendFeedback(base: Base, entry: Omit<FeedbackEntry, 'day'>): void {
  const log = readLog(base);
  const lineEnding = log?.includes('\r\n') ? '\r\n' : '\n';
  const prefix = log ? (log.endsWith('\n') ? '' : lineEnding) : FEEDBACK_LOG_TEMPLATE;
  const line = formatFeedback({ ...entry, day: new Date().toISOString().slice(0, 10) });
  appendFileSync(getStorePath(base, FEEDBACK_LOG_FILE), `${prefix}- ${line}${lineEnding}`);
}

function parseLine(line: string): FeedbackEntry | undefined {
  const [, day = '', kindName = '', query, citationText = '', note] = line.trim().match(ENTRY_PATTERN) ?? [];
  const kind = FEEDBACK_KINDS.find((candidate) => candidate === kindName.toLowerCase());
  const citations = Array.from(citationText.matchAll(/\[([^\]]+)\]/g), ([, citation = '']) => citation);
  return kind && { day, kind, query, citations, note: note?.trim() || undefined };
}

/**
 * Returns the redacted entries, oldest first. Lines that don't match `ENTRY_PATTERN` are users' notes and are skipped.
 */
export function readFeedback(base: Base): FeedbackEntry[] {
  return (readLog(base) ?? '').split(/\r\n?|\n/).flatMap((line) => {
    return (ENTRY_PATTERN.test(line) && parseLine(redactSecrets(line).text)) || [];
  });
}

/** Removes the entries that match `shouldRemove`, preserving all other bytes. Returns the number of matches. */
export function removeFeedback(base: Base, shouldRemove: (entry: FeedbackEntry) => boolean, dryRun: boolean): number {
  const bytes = readLog(base) && readIfExists(getStorePath(base, FEEDBACK_LOG_FILE));
  if (!bytes) return 0;
  let removedCount = 0;
  const remainingBytes = transformTextBytes(bytes, (text) => {
    const lines = text.split(/(?<=\n)/);
    const remainingLines = lines.filter((line) => {
      const entry = parseLine(line);
      return !entry || !shouldRemove(entry);
    });
    removedCount = lines.length - remainingLines.length;
    return remainingLines.join('');
  });
  if (!dryRun && removedCount > 0) writeStoreFile(base, FEEDBACK_LOG_FILE, remainingBytes);
  return removedCount;
}
