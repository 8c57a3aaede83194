// Blocks forgotten phrases in turns that reach the archive later, such as the unread part of a transcript.
// A phrase is stored as its hash and length, with a 16-bit hash of its start that selects the offsets to compare.
import { computeSha256, type Database } from '../../platform/index.ts';

interface PhraseRow {
  readonly hash: string;
  readonly prefix: number;
  readonly length: number;
  /** The time of the erasure, in ISO 8601. */
  readonly time: string;
}

const PREFIX_LENGTH = 6;
const WORD_CHARACTER = /[a-z0-9]/;

const normalizePhrase = (text: string) => text.normalize('NFC').toLowerCase().replace(/\s+/g, ' ');
const hashPhrase = (phrase: string) => computeSha256(phrase).slice(0, 32);

function hashPrefix(text: string, start: number, length: number): number {
  let hash = length;
  for (let index = start; index < start + length; index++) hash = (hash * 31 + text.charCodeAt(index)) & 0xffff;
  return hash;
}

export function addForgottenPhrases(database: Database, phrases: readonly string[]): void {
  database.transaction(() => {
    for (const phrase of phrases.map((text) => normalizePhrase(text).replace(/^ |[.!。 ]+$/g, '')).filter(Boolean)) {
      const prefix = hashPrefix(phrase, 0, Math.min(phrase.length, PREFIX_LENGTH));
      const values = [hashPhrase(phrase), prefix, phrase.length, new Date().toISOString()];
      database.run('INSERT OR REPLACE INTO forgotten_phrases VALUES (?, ?, ?, ?)', ...values);
    }
  });
}

/** Returns a function that tests whether `text` contains a phrase that was forgotten at or after `time`. */
export function createPhraseMatcher(database: Database): ((text: string, time: string) => boolean) | undefined {
  const rows = database.all<PhraseRow>('SELECT * FROM forgotten_phrases');
  if (rows.length === 0) return undefined;
  const rowsByPrefix = Map.groupBy(rows, ({ prefix }) => prefix);
  const prefixLengths = [...new Set(rows.map(({ length }) => Math.min(length, PREFIX_LENGTH)))];
  return (rawText, time) => {
    if (rows.every((row) => row.time < time)) return false;
    const text = normalizePhrase(rawText);
    const isInsideWord = (offset: number) =>
      WORD_CHARACTER.test(text[offset - 1] ?? '') && WORD_CHARACTER.test(text[offset] ?? '');
    for (let start = 0; start < text.length; start++) {
      for (const prefixLength of prefixLengths) {
        for (const row of rowsByPrefix.get(hashPrefix(text, start, prefixLength)) ?? []) {
          const end = start + row.length;
          const isCandidate = row.time >= time && !isInsideWord(start) && !isInsideWord(end);
          if (isCandidate && hashPhrase(text.slice(start, end)) === row.hash) return true;
        }
      }
    }
    return false;
  };
}
