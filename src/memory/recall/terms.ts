import { memoize } from '../../platform/index.ts';
import {
  getWordTerms,
  isInLanguageScript,
  iterateWords,
  LANGUAGES,
  type Language,
  listStopWordLanguages,
  stemInLanguage,
} from '../../text/index.ts';
import { IRREGULAR_FORMS, LOW_WEIGHT_WORDS, STOP_WORDS } from './english.ts';

/** A stemmed word or subword. */
export interface RecallTerm {
  readonly hash: number;
  /** The hash of the first `PREFIX_LENGTH` letters, shared by "mentor" and "mentorship"; 0 for a shorter stem. */
  readonly prefixHash: number;
  readonly kind: 'stop' | 'weak' | 'plain';
}

/** 32-bit FNV-1a. The index stores hashes instead of words, so it is small and contains no text. */
export function hashFnv1a(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

const stemWord = (word: string) => getWordTerms(word)[0] ?? word;
// Not stemmed, because "on" and "one" share a stem.
const stopWords = new Set(STOP_WORDS);
const weakStems = new Set(LOW_WEIGHT_WORDS.map(stemWord));
const lemmasByForm = new Map(IRREGULAR_FORMS.map(({ form, word }) => [form, word]));

const PREFIX_LENGTH = 5;
const MAX_CACHED_WORDS = 100_000;

export const analyzeWord = memoize(MAX_CACHED_WORDS, (word): readonly RecallTerm[] => {
  const lower = word.toLowerCase();
  // Acronyms such as "US" and "IT" are not stop words.
  const isStopWord = stopWords.has(lower) && !/^[A-Z]{2,3}$/.test(word);
  return getWordTerms(lemmasByForm.get(lower) ?? word).map((stem): RecallTerm => {
    const hasPrefixHash = stem.length >= PREFIX_LENGTH && !isStopWord && /^\p{L}+$/u.test(stem);
    const kind = isStopWord ? 'stop' : weakStems.has(stem) || stopWords.has(stem) ? 'weak' : 'plain';
    return {
      hash: hashFnv1a(isStopWord ? `-${lower}` : stem),
      prefixHash: hasPrefixHash ? hashFnv1a(`${stem.slice(0, PREFIX_LENGTH)}*`) : 0,
      kind,
    };
  });
});

const MAX_SAMPLED_WORDS = 200;
/** A text in which at least this fraction of the words are English stop words, and all letters are ASCII, is English. */
const MIN_ENGLISH_FRACTION = 0.35;
const NON_ASCII_LETTER = /(?![A-Za-z])\p{L}/u;

/** The term that marks a text of `language` in the index. */
const getLanguageHash = (language: Language) => hashFnv1a(`=${language}`);

/**
 * Returns the languages other than English that `text` may be in, likeliest first: those with more stop words than
 * English has and, for each other script in the text, its languages.
 */
function detectLanguages(text: string): Language[] {
  const words = iterateWords(text.slice(0, MAX_SAMPLED_WORDS * 10))
    .take(MAX_SAMPLED_WORDS)
    .map(([word]) => word.toLowerCase())
    .toArray();
  const englishCount = words.filter((word) => stopWords.has(word)).length;
  const nonAsciiWords = words.filter((word) => NON_ASCII_LETTER.test(word));
  if (nonAsciiWords.length === 0 && englishCount >= words.length * MIN_ENGLISH_FRACTION) return [];
  const counts = new Map<Language, number>();
  for (const language of words.flatMap(listStopWordLanguages)) counts.set(language, (counts.get(language) ?? 0) + 1);
  // Accents count for every language of their script, and a single stop word could be a name or an abbreviation.
  const minLatinCount = Math.max(
    englishCount + 1,
    words.length / 10,
    nonAsciiWords.length > 0 || words.length < 4 ? 1 : 2,
  );
  return LANGUAGES.filter((language) =>
    isInLanguageScript('ab', language)
      ? (counts.get(language) ?? 0) >= minLatinCount
      : nonAsciiWords.some((word) => isInLanguageScript(word, language)),
  ).sort((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0));
}

/** `key` is a language, a space and a lower-case word. */
const hashForeignStem = memoize(MAX_CACHED_WORDS, (key) => {
  const [language, word = ''] = key.split(' ');
  return hashFnv1a(stemInLanguage(word, language as Language));
});

/** Returns the hash of the stem of `word` in each of `languages` that has its script. */
const listForeignStemHashes = (word: string, languages: readonly Language[]) =>
  languages.flatMap((language) =>
    isInLanguageScript(word, language) ? hashForeignStem(`${language} ${word.toLowerCase()}`) : [],
  );

/** Close languages share stop words, so a text is indexed in this many of the likeliest. */
const MAX_TEXT_LANGUAGES = 2;

/**
 * Returns `analyzeWord` for the words of `query`. It also knows the stop words of the query's language, and selects the
 * stem, among those of the indexed languages, with the highest `getDocumentFrequency`.
 */
export function createQueryAnalyzer(
  query: string,
  getDocumentFrequency: (hash: number) => number = () => 0,
): (word: string) => readonly RecallTerm[] {
  const queryLanguages = detectLanguages(query).slice(0, MAX_TEXT_LANGUAGES);
  const indexedLanguages = LANGUAGES.filter((language) => getDocumentFrequency(getLanguageHash(language)) > 0);
  const isEnglish =
    queryLanguages.length === 0 && iterateWords(query).some(([word]) => stopWords.has(word.toLowerCase()));
  if (queryLanguages.length + indexedLanguages.length === 0) return analyzeWord;
  // A query without any English stop word may be keywords in an indexed language.
  const stopWordLanguages = queryLanguages.length > 0 || isEnglish ? queryLanguages : indexedLanguages;
  return (word) => {
    const terms = analyzeWord(word);
    const [term] = terms;
    if (!term || terms.length > 1 || term.kind === 'stop') return terms;
    const isStopWord = listStopWordLanguages(word.toLowerCase()).some((language) =>
      stopWordLanguages.includes(language),
    );
    if (isStopWord && !/^[A-Z]{2,3}$/.test(word))
      return [{ ...term, prefixHash: 0, kind: queryLanguages.length > 0 ? 'stop' : 'weak' }];
    if (isEnglish && getDocumentFrequency(term.hash) > 0) return terms;
    const [hash = term.hash] = [...listForeignStemHashes(word, indexedLanguages), term.hash].sort(
      (a, b) => getDocumentFrequency(b) - getDocumentFrequency(a),
    );
    return [{ ...term, hash }];
  };
}

/**
 * Returns the term counts of `text` by hash, and its length without stop words. Adds its `plain` terms to
 * `contentTermHashes`.
 */
export function countRecallTerms(
  text: string,
  contentTermHashes?: Set<number>,
): { counts: Map<number, number>; length: number } {
  const counts = new Map<number, number>();
  const incrementCount = (hash: number) => counts.set(hash, (counts.get(hash) ?? 0) + 1);
  let length = 0;
  const languages = detectLanguages(text).slice(0, MAX_TEXT_LANGUAGES);
  for (const language of languages) counts.set(getLanguageHash(language), 1);
  for (const [word] of iterateWords(text)) {
    const terms = analyzeWord(word);
    // A foreign stem is indexed beside the word's ordinary terms, so a wrong guess of the language loses no match.
    if (languages.length > 0)
      for (const hash of new Set(listForeignStemHashes(word, languages)))
        if (hash !== terms[0]?.hash) incrementCount(hash);
    for (const { hash, prefixHash, kind } of terms) {
      incrementCount(hash);
      if (prefixHash) incrementCount(prefixHash);
      if (kind !== 'stop') length++;
      if (kind === 'plain') contentTermHashes?.add(hash);
    }
  }
  // Chinese is tokenized into bigrams, so single characters are indexed too, to match one-character words.
  for (const character of text.match(/\p{sc=Han}/gu) ?? []) counts.set(hashFnv1a(character), 1);
  return { counts, length };
}
