import { memoize, memoizeWeak } from '../../platform/index.ts';
import { getWordTerms, tokenizeText } from '../../text/index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { isQueryStopWord, type QueryZone, type SearchQuery, TERM_WEIGHTINGS } from './query.ts';

/** By zone: the confidence (0 to 1) that a word refers to a relevant declaration. */
const ZONE_CONFIDENCE: Record<QueryZone, number> = { title: 1, prose: 0.8, message: 0.6, code: 0.5, trace: 0.25 };
const PLAIN_WORD_FACTOR = 0.4;
const ALTERNATE_SPELLING_FACTOR = 0.5;

type PartialWeighting = 'text' | 'title' | 'salience';

const MAX_CACHED_NAMES = 50_000;

interface NameTerms {
  /** The term of the whole name. */
  readonly key: string;
  readonly isCompound: boolean;
  /** Its terms other than stop words. */
  readonly parts: readonly string[];
}

const NO_TERMS: NameTerms = { key: '', isCompound: false, parts: [] };

const analyseName = memoize(
  MAX_CACHED_NAMES,
  (name: string): NameTerms => ({
    key: toNameKey(name),
    isCompound: getWordTerms(name).length > 1,
    parts: tokenizeText(name).filter((part) => !isQueryStopWord(part)),
  }),
);
const toNameKey = (name: string) => getWordTerms(name).at(-1) ?? '';

/** Returns the name of the enclosing declaration, or an empty string at the top level. */
export const getOwnerName = memoizeWeak(
  ({ qualifiedName, name }: Declaration) => qualifiedName.slice(0, -name.length).split('.').at(-2) ?? '',
);

export const isConstructorName = (declaration: Declaration) =>
  /^(__init__|__new__|constructor|new|init|initialize|__construct)$/.test(declaration.name) ||
  declaration.name === getOwnerName(declaration);

/** Scores declared names against a query. */
export class NameScorer {
  private readonly confidenceInText = new Map<string, number>();
  private readonly confidenceInTitle = new Map<string, number>();
  /** Each name is scored many times. A name that shares no term with the query maps to `NO_TERMS`. */
  private readonly termsByName = new Map<string, NameTerms>();
  private readonly qualifiedNames = new Set<string>();
  private readonly terms: Map<string, { idf: number } & Record<PartialWeighting, number>>;

  constructor(query: SearchQuery, idfs: readonly number[]) {
    this.terms = new Map(
      query.terms.map((term, id) => [
        term.text,
        {
          idf: idfs[id] ?? 0,
          text: TERM_WEIGHTINGS.text(term),
          title: TERM_WEIGHTINGS.title(term),
          salience: term.salience + term.association / 2,
        },
      ]),
    );
    for (const { zone, words } of query.lines) {
      for (const { text, isCode, owner } of words) {
        const confidence =
          ZONE_CONFIDENCE[zone] * (isCode || zone === 'code' || words.length === 1 ? 1 : PLAIN_WORD_FACTOR);
        for (const map of zone === 'title' ? [this.confidenceInText, this.confidenceInTitle] : [this.confidenceInText])
          map.set(text, Math.max(confidence, map.get(text) ?? 0));
        if (owner) this.qualifiedNames.add(`${toNameKey(owner)}.${toNameKey(text)}`);
      }
    }
  }

  private getMatchingTerms(name: string): NameTerms {
    let nameTerms = this.termsByName.get(name);
    if (!nameTerms) {
      nameTerms = analyseName(name);
      if (!this.terms.has(nameTerms.key) && !nameTerms.parts.some((part) => this.terms.has(part))) nameTerms = NO_TERMS;
      this.termsByName.set(name, nameTerms);
    }
    return nameTerms;
  }

  /** Returns whether `name` or one of its subwords is a query term. If not, all of its scores are 0. */
  hasQueryTerm(name: string): boolean {
    return this.getMatchingTerms(name) !== NO_TERMS;
  }

  /** Scores an occurrence of the complete `name` in the query, weighted by idf. */
  scoreExactMatch(name: string, weighting: 'text' | 'title'): number {
    const { key, isCompound } = this.getMatchingTerms(name);
    const term = key ? this.terms.get(key) : undefined;
    if (!term?.[weighting]) return 0;
    const confidence = (weighting === 'title' ? this.confidenceInTitle : this.confidenceInText).get(name);
    const spellingConfidence = confidence ?? ALTERNATE_SPELLING_FACTOR * (isCompound ? 1 : PLAIN_WORD_FACTOR);
    return (spellingConfidence * Math.sqrt(term[weighting]) * (1 + term.idf)) / 6;
  }

  /** Scores the subwords of `name` that occur in the query, scaled by the fraction that match. */
  scorePartialMatch(name: string, weighting: PartialWeighting): number {
    const { parts } = this.getMatchingTerms(name);
    let [score, matchCount] = [0, 0];
    for (const part of parts) {
      const term = this.terms.get(part);
      if (!term?.[weighting]) continue;
      score += term[weighting] * term.idf;
      matchCount++;
    }
    return matchCount && score * Math.sqrt(matchCount / parts.length);
  }

  /** Returns whether the query contains `owner.name`. */
  isQualified(owner: string, name: string): boolean {
    const { key } = this.getMatchingTerms(name);
    return key !== '' && this.qualifiedNames.has(`${toNameKey(owner)}.${key}`);
  }
}
