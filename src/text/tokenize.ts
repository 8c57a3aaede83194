import { stemmer } from 'stemmer';
import { memoize, memoizeResult } from '../platform/index.ts';

/** Longer words are hashes and encoded data, which nobody searches for by their parts. */
const MAX_WORD_LENGTH = 128;

// Scripts written without spaces, and Korean, which joins particles to its nouns.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ーｰﾞﾟ`;
// Parsing these patterns takes milliseconds, and most text is ASCII, so they are created on first use.
const getWordPattern = memoizeResult(
  () => new RegExp(String.raw`[${UNSPACED}][${UNSPACED}\p{M}]*|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}_])+`, 'gu'),
);
const getUnspacedStartPattern = memoizeResult(() => new RegExp(`^[${UNSPACED}]`, 'u'));
const NOT_ASCII = /[\u0080-\uffff]/;
const ASCII_WORD = /\w+/g;
// The first alternative keeps a plural acronym whole: URLs, userIDs.
const ASCII_PART = /[A-Z]{2,}s(?![a-z])|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const getPartPattern = memoizeResult(
  () => /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{Lu}+(?!\p{Ll})|\p{N}+/gu,
);
const ACCENTS = /[\u0300-\u036f]/g;
const ENGLISH = /^[a-z]{3,40}$/;
const MAX_CACHED_WORDS = 70_000;

const stemWord = (part: string) => (ENGLISH.test(part) ? stemmer(part) : part);
const stemCached = memoize(MAX_CACHED_WORDS, stemWord);

/** The raw words of a text, with their positions: identifiers, and runs of Chinese, Japanese, Korean or Thai. */
export function iterateWords(text: string): RegExpStringIterator<RegExpExecArray> {
  return text.matchAll(NOT_ASCII.test(text) ? getWordPattern() : ASCII_WORD);
}

/** The words of `iterateWords` without their positions, which is several times faster. */
export function listWords(text: string): string[] {
  return text.match(NOT_ASCII.test(text) ? getWordPattern() : ASCII_WORD) ?? [];
}

function splitBigrams(run: string): string[] {
  const characters = [...run.normalize('NFKC')];
  return characters.length < 2 ? characters : characters.slice(1).map((second, index) => characters[index] + second);
}

/** The parts of one raw word, in lower case and without accents: `HTTPServer2` gives `http`, `server` and `2`. */
export function splitWord(word: string): string[] {
  const isAscii = !NOT_ASCII.test(word);
  if (!isAscii && getUnspacedStartPattern().test(word)) return splitBigrams(word);
  if (word.length > MAX_WORD_LENGTH) return [];
  const parts = isAscii ? word.match(ASCII_PART) : word.normalize('NFKD').replace(ACCENTS, '').match(getPartPattern());
  return parts?.map((part) => part.toLowerCase()) ?? [];
}

/** The uncached form of `getWordTerms`, for a caller that sees each word once. */
export function analyseWord(word: string): string[] {
  const parts = splitWord(word);
  if (word.charCodeAt(0) > 127 && getUnspacedStartPattern().test(word)) return parts;
  const terms = parts.map(stemCached);
  if (parts.length > 1) terms.push(stemWord(parts.join('')));
  return terms;
}

/**
 * Returns the index terms of `word`: the stem of each part and, if it has several, the stem of their
 * concatenation.
 */
export const getWordTerms: (word: string) => readonly string[] = memoize(MAX_CACHED_WORDS, analyseWord);

/** Returns the terms of `text` in order. No term contains a space or punctuation. */
export function tokenizeText(text: string): string[] {
  const terms: string[] = [];
  for (const word of listWords(text)) for (const term of getWordTerms(word)) terms.push(term);
  return terms;
}
