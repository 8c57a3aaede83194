import type { Database } from '../platform/index.ts';
import type { Base } from './base.ts';

/** The placeholder that replaces erased text. */
export const FORGOTTEN = '[forgotten]';

/** The memories and phrases that one `forget` erases. */
export interface Erasure {
  readonly ids: string[];
  readonly phrases: string[];
  /** If true, stores report their matches and write nothing. */
  readonly dryRun: boolean;
  /** A directory whose files must not be modified. */
  readonly excludedDirectory?: string | undefined;
  /** A fast prefilter for `matches`, with no false negatives. It also accepts UTF-8 that was decoded as Latin-1. */
  mayMatch(text: string): boolean;
  matches(text: string): boolean;
  /** Replaces every phrase in `text` with `FORGOTTEN`. */
  scrub(text: string): string;
}

/** Why an occurrence is not erased. `structure` covers keys, enum values, identifiers, paths and generated text. */
export type RetentionKind = 'setting' | 'command' | 'heading' | 'structure';

/** The occurrences of an erasure in one file. */
export interface ErasureMatch {
  /** Absolute. */
  readonly path: string;
  /** The free-text lines or records that are erased, as they were before the erasure. */
  readonly lines: readonly string[];
  /** The kinds of the occurrences that remain. */
  readonly retained?: readonly RetentionKind[];
}

/** A store that holds users' text. It knows which of its fields are free text, and erases only those. */
export interface ErasableStore<Context> {
  /** The store's name in the report of `forget`. */
  readonly name: string;
  /** Erases the store's free text for `context.base`, or with `erasure.dryRun` only reports it. It is idempotent. */
  erase(context: Context, erasure: Erasure): ErasureMatch[] | Promise<ErasureMatch[]>;
  /** Lists the absolute paths of its text files, which the eraser of hand-written files then skips. */
  listFiles?(base: Base): string[];
  /** Returns other versions of the text of the memories `ids`, which are erased too. */
  listMemoryTexts?(base: Base, ids: readonly string[]): string[];
  /** Describes the copies of `citations` (memory ids and chat turns) that it knows of but cannot erase. */
  listUnreachableCopies?(base: Base, citations: readonly string[]): string[];
}

/** Rebuilds the database file. `secure_delete` alone leaves copies in the write-ahead log and in rebalanced pages. */
export function vacuumDatabase({ connection }: Pick<Database, 'connection'>): void {
  connection.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
}

const WORD = /[A-Za-z0-9]/;
// Whitespace, literal or JSON-escaped, and Markdown block quote markers.
const WORD_SEPARATOR = String.raw`(?:\s|\\[nrt]|(?<=\n|\\n)>)+`;
const MAX_CHUNK_WORDS = 400;

/** Builds a pattern for `words` at word boundaries ("port 80" is not in "port 8080"), plain or JSON-escaped. */
function buildPhrasePattern(words: readonly string[]): string {
  const buildAlternatives = (word: string) =>
    [...new Set([JSON.stringify(word).slice(1, -1), word])].map(RegExp.escape).join('|');
  const startBoundary = WORD.test(words[0]?.[0] ?? '') ? String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))` : '';
  const endBoundary = WORD.test(words.at(-1)?.at(-1) ?? '') ? '(?![A-Za-z0-9])' : '';
  return startBoundary + words.map((word) => `(?:${buildAlternatives(word)})`).join(WORD_SEPARATOR) + endBoundary;
}

/** Splits `phrase` into chunks of at most `MAX_CHUNK_WORDS` words, without the final punctuation, which quotes omit. */
function splitPhrase(phrase: string): string[][] {
  const words = phrase
    .replace(/[.!。\s]+$/, '')
    .split(/\s+/)
    .flatMap((word) => word.match(/.{1,2000}/gsu) ?? []);
  const size = Math.ceil(words.length / Math.ceil(words.length / MAX_CHUNK_WORDS));
  const chunks: string[][] = [];
  for (let start = 0; start < words.length; start += size) chunks.push(words.slice(start, start + size));
  return chunks;
}

/** Returns patterns for the 4 longest ASCII alphanumeric runs of `words`, which no encoding or escaping changes. */
function buildPrefilter(words: readonly string[]): RegExp[] {
  const runs = [...new Set(words.join(' ').match(/[A-Za-z0-9]+/g))].sort((a, b) => b.length - a.length);
  return runs.slice(0, 4).map((run) => new RegExp(run, 'i'));
}

export function createErasure(ids: readonly string[], phrases: readonly string[], dryRun: boolean): Erasure {
  const longestFirst = [...new Set(phrases)].filter((phrase) => phrase.trim()).sort((a, b) => b.length - a.length);
  const spellings = new Set(
    longestFirst.flatMap((phrase) => [phrase, phrase.normalize('NFC'), phrase.normalize('NFD')]),
  );
  const chunks = [...spellings].flatMap(splitPhrase);
  const patterns = chunks.map((words) => new RegExp(buildPhrasePattern(words), 'gi'));
  const prefilters = chunks.map(buildPrefilter);
  const mayMatch = (text: string) => prefilters.some((all) => all.every((pattern) => pattern.test(text)));
  const splitAtPlaceholders = (text: string) => text.split(FORGOTTEN);
  return {
    ids: [...ids],
    phrases: longestFirst,
    dryRun,
    mayMatch,
    matches: (text) =>
      mayMatch(text) && splitAtPlaceholders(text).some((part) => patterns.some((pattern) => part.search(pattern) >= 0)),
    scrub: (text) =>
      patterns.reduce(
        (rest, pattern) =>
          splitAtPlaceholders(rest)
            .map((part) => part.replace(pattern, FORGOTTEN))
            .join(FORGOTTEN),
        text,
      ),
  };
}
