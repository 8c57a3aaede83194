import { computeIdf, iterateWords } from '../../text/index.ts';
import type { RecallCorpus } from './corpus.ts';
import { countRecallTerms, createQueryAnalyzer, type RecallTerm } from './terms.ts';
import { getLocalEpochDay } from './time-question.ts';

export interface RecallQueryTerm extends RecallTerm {
  /** The idf, multiplied by `WEAK_TERM_WEIGHT` for a generic word. */
  readonly weight: number;
  /** True if any searched text contains the term. */
  readonly isIndexed: boolean;
}

export interface RecallQuery {
  readonly text: string;
  /** The local date, in days since 1970-01-01. */
  readonly today: number;
  /** In query order. */
  readonly terms: readonly RecallQueryTerm[];
}

const WEAK_TERM_WEIGHT = 0.35;
const MAX_TERMS = 32;
/** In characters. Longer queries are truncated, so that a pasted log doesn't take seconds to parse. */
const MAX_QUERY_LENGTH = 8000;

/** Parses `rawQuery` as plain words, with no operators, and weights each term by its idf over all `corpora`. */
export function parseRecallQuery(
  rawQuery: string,
  corpora: readonly RecallCorpus[],
  aliases: Readonly<Record<string, string>> = {},
): RecallQuery {
  const text = rawQuery.slice(0, MAX_QUERY_LENGTH);
  const termsByHash = new Map<number, RecallTerm>();
  const getDocumentFrequency = ({ hash }: Pick<RecallTerm, 'hash'>) =>
    corpora.reduce((sum, corpus) => sum + corpus.getDocumentFrequency(hash), 0);
  const analyzeWord = createQueryAnalyzer(text, (hash) => getDocumentFrequency({ hash }));
  for (const [word] of iterateWords(text)) {
    const useAlias = Object.hasOwn(aliases, word.toLowerCase()) && !analyzeWord(word).some(getDocumentFrequency);
    for (const term of analyzeWord((useAlias && aliases[word.toLowerCase()]) || word)) termsByHash.set(term.hash, term);
  }
  const contentTerms = [...termsByHash.values()].filter(({ kind }) => kind !== 'stop');

  const documentCount = corpora.reduce((sum, corpus) => sum + corpus.size, 0);
  const terms = (contentTerms.length > 0 ? contentTerms : [...termsByHash.values()]).map((term) => {
    const documentFrequency = getDocumentFrequency(term);
    // Adding 20 documents smooths the idf, which would otherwise be near 0 for common terms in a small store.
    const weight =
      computeIdf(Math.max(1, documentFrequency), documentCount + 20) * (term.kind === 'weak' ? WEAK_TERM_WEIGHT : 1);
    return { ...term, weight, isIndexed: documentFrequency > 0 };
  });
  const getEffectiveWeight = (term: RecallQueryTerm) => (term.isIndexed ? term.weight : 0);
  const selectedTerms = new Set(
    terms.toSorted((a, b) => getEffectiveWeight(b) - getEffectiveWeight(a)).slice(0, MAX_TERMS),
  );
  const today = getLocalEpochDay(Date.now());
  return { text, today, terms: terms.filter((term) => selectedTerms.has(term)) };
}

/** Returns the number of specific `terms` that `text` contains, and the fraction (0 to 1) of all terms' weight that it does. */
export function measureTermMatch(
  text: string,
  terms: readonly RecallQueryTerm[],
): { termCount: number; coverage: number } {
  const { counts } = countRecallTerms(text);
  const matchedTerms = terms.filter(({ hash, kind }) => kind !== 'stop' && counts.has(hash));
  const sumWeights = (selectedTerms: readonly RecallQueryTerm[]) =>
    selectedTerms.reduce((sum, { weight }) => sum + weight, 0);
  return {
    termCount: matchedTerms.filter(({ kind }) => kind === 'plain').length,
    coverage: sumWeights(matchedTerms) / (sumWeights(terms) || 1),
  };
}
