import { hashTerm } from '../index/term-bag.ts';
import { isQueryStopWord } from './query.ts';

/** The distinct words of a text, with a filter that finds those that a query may match without hashing any string. */
export interface Vocabulary {
  /** The terms of each word. */
  readonly terms: readonly (readonly string[])[];
  /** Parallel arrays: the word `filterWords[i]` has a term with the key `filterKeys[i]`. */
  readonly filterKeys: Uint16Array;
  readonly filterWords: Uint32Array;
}

const FILTER_SIZE = 2 ** 12;
/** For a word whose parts are all stop words. It passes every filter, because it does not interrupt a phrase. */
const STOP_WORD_KEY = 0;

const getFilterKey = (term: string) => hashTerm(term) & (FILTER_SIZE - 1);

export function createVocabulary(terms: Vocabulary['terms']): Vocabulary {
  const keys: number[] = [];
  const words: number[] = [];
  terms.forEach((wordTerms, word) => {
    const partCount = wordTerms.length > 1 ? wordTerms.length - 1 : wordTerms.length;
    let stopWordCount = 0;
    while (stopWordCount < partCount && isQueryStopWord(wordTerms[stopWordCount] as string)) stopWordCount++;
    if (stopWordCount === partCount) keys.push(STOP_WORD_KEY);
    else for (const term of wordTerms) keys.push(getFilterKey(term));
    while (words.length < keys.length) words.push(word);
  });
  return { terms, filterKeys: new Uint16Array(keys), filterWords: new Uint32Array(words) };
}

/** Returns, by key of `Vocabulary.filterKeys`, 1 if a word with that key may be affected by a query of `terms`. */
export function createTermFilter(terms: readonly string[]): Uint8Array {
  const filter = new Uint8Array(FILTER_SIZE);
  filter[STOP_WORD_KEY] = 1;
  for (const term of terms) filter[getFilterKey(term)] = 1;
  return filter;
}
