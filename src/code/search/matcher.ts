import type { SearchDocument } from './document.ts';
import { isQueryStopWord, type QueryZone, type SearchQuery, TERM_WEIGHTINGS } from './query.ts';
import { createTermFilter, createVocabulary, type Vocabulary } from './vocabulary.ts';

/** Parallel arrays: `ids[i]` was found on line `lines[i]`. */
interface MatchHits {
  readonly ids: number[];
  readonly lines: number[];
}

export interface QueryMatches {
  /** Ids are indexes into `SearchQuery.terms`. */
  readonly terms: MatchHits;
  /** Two terms that are adjacent in the query, in either order. Ids are indexes into `QueryMatcher.bigrams`. */
  readonly bigrams: MatchHits;
  /** Three consecutive query words, as in a quoted message. Ids are indexes into `QueryMatcher.trigrams`. */
  readonly trigrams: MatchHits;
}

interface QueryPhrase {
  readonly zone: QueryZone;
  readonly weight: number;
}

/** What a word means for the query. */
interface WordMatch {
  /** Its id among the query's words, or 0. */
  readonly word: number;
  /** The ids of its terms that are query terms. */
  readonly terms: readonly number[];
  /** The term id of each part other than stop words, or -1 for a part that is not in the query. */
  readonly parts: readonly number[];
}

const NO_MATCH: WordMatch = { word: 0, terms: [], parts: [-1] };
const createHits = (): MatchHits => ({ ids: [], lines: [] });
const ID_SPACE = 2 ** 13;
const toBigramKey = (a: number, b: number) => Math.min(a, b) * ID_SPACE + Math.max(a, b);
const STOP_WORD_ID = -2;

/** Finds a query's terms and phrases in documents, in one pass over each. */
export class QueryMatcher {
  readonly bigrams: QueryPhrase[] = [];
  readonly trigrams: QueryPhrase[] = [];
  private readonly termIds: Map<string, number>;
  private readonly wordIds = new Map<string, number>();
  private readonly bigramIds = new Map<number, number>();
  private readonly trigramIds = new Map<number, number>();
  private readonly lookupCache = new Map<readonly string[], WordMatch>();
  private readonly termFilter: Uint8Array;

  constructor(query: SearchQuery, idfs: readonly number[]) {
    this.termIds = new Map(query.terms.map((term, id) => [term.text, id]));
    for (const { terms } of query.lines.flatMap((line) => line.words)) {
      const wholeTerm = terms.at(-1) ?? '';
      if (!this.wordIds.has(wholeTerm) && this.wordIds.size < ID_SPACE - 1)
        this.wordIds.set(wholeTerm, this.wordIds.size + 1);
    }
    this.termFilter = createTermFilter([...this.termIds.keys(), ...this.wordIds.keys()]);
    const getIdf = (terms: readonly string[] | undefined) => idfs[this.termIds.get(terms?.at(-1) ?? '') ?? -1] ?? 0;
    const weights = query.terms.map((term, id) => Math.sqrt(TERM_WEIGHTINGS.text(term)) * (idfs[id] ?? 0));
    for (const { zone, words } of query.lines) {
      const texts = words.map((word) => word.terms);
      this.scan(createVocabulary(texts), Uint32Array.from(texts.keys()), {
        bigram: (key, _, a, b) => {
          if (this.bigramIds.has(key)) return;
          this.bigramIds.set(key, this.bigrams.push({ zone, weight: (weights[a] ?? 0) + (weights[b] ?? 0) }) - 1);
        },
        trigram: (key, wordIndex) => {
          const weight = 1 + getIdf(texts[wordIndex]) + getIdf(texts[wordIndex - 1]) + getIdf(texts[wordIndex - 2]);
          if (!this.trigramIds.has(key)) this.trigramIds.set(key, this.trigrams.push({ zone, weight }) - 1);
        },
      });
    }
  }

  private lookUpWord(terms: readonly string[]): WordMatch {
    let entry = this.lookupCache.get(terms);
    if (!entry) {
      const ids = terms.map((term) => this.termIds.get(term) ?? (isQueryStopWord(term) ? STOP_WORD_ID : -1));
      const parts = (ids.length > 1 ? ids.slice(0, -1) : ids).filter((id) => id !== STOP_WORD_ID);
      entry = { word: this.wordIds.get(terms.at(-1) ?? '') ?? 0, terms: ids.filter((id) => id >= 0), parts };
      if (entry.word === 0 && entry.terms.length === 0 && parts.length > 0) entry = NO_MATCH;
      this.lookupCache.set(terms, entry);
    }
    return entry;
  }

  private lookUpWords({ terms, filterKeys, filterWords }: Vocabulary): WordMatch[] {
    const wordMatches = new Array<WordMatch>(terms.length).fill(NO_MATCH);
    for (let index = 0; index < filterKeys.length; index++) {
      if (this.termFilter[filterKeys[index] as number] === 0) continue;
      const word = filterWords[index] as number;
      wordMatches[word] = this.lookUpWord(terms[word] as string[]);
    }
    return wordMatches;
  }

  private scan(
    vocabulary: Vocabulary,
    wordIds: Uint32Array,
    handlers: {
      term?(id: number, wordIndex: number): void;
      bigram(key: number, wordIndex: number, a: number, b: number): void;
      trigram(key: number, wordIndex: number): void;
    },
  ): void {
    let [lastPart, first, second] = [-1, 0, 0];
    const wordMatches = this.lookUpWords(vocabulary);
    for (let wordIndex = 0; wordIndex < wordIds.length; wordIndex++) {
      const wordMatch = wordMatches[wordIds[wordIndex] ?? 0] ?? NO_MATCH;
      if (wordMatch === NO_MATCH) {
        lastPart = -1;
        first = second = 0;
        continue;
      }
      const { word, terms, parts } = wordMatch;
      for (const id of terms) handlers.term?.(id, wordIndex);
      for (const part of parts) {
        if (part >= 0 && lastPart >= 0 && part !== lastPart)
          handlers.bigram(toBigramKey(lastPart, part), wordIndex, lastPart, part);
        lastPart = part;
      }
      if (first && second && word) handlers.trigram((first * ID_SPACE + second) * ID_SPACE + word, wordIndex);
      first = second;
      second = word;
    }
  }

  match({ vocabulary, wordIds, lineByWord }: SearchDocument): QueryMatches {
    const matches = { terms: createHits(), bigrams: createHits(), trigrams: createHits() };
    const recordHit = ({ ids, lines }: MatchHits, id: number | undefined, wordIndex: number) => {
      if (id === undefined) return;
      ids.push(id);
      lines.push(lineByWord[wordIndex] ?? 0);
    };
    this.scan(vocabulary, wordIds, {
      term: (id, wordIndex) => recordHit(matches.terms, id, wordIndex),
      bigram: (key, wordIndex) => recordHit(matches.bigrams, this.bigramIds.get(key), wordIndex),
      trigram: (key, wordIndex) => recordHit(matches.trigrams, this.trigramIds.get(key), wordIndex),
    });
    return matches;
  }
}
