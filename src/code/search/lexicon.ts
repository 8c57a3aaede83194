import shippedLexicon from './lexicon.json' with { type: 'json' };

/** Word statistics learned from issues and their fixes. bench/finding/fit-lexicon.ts writes them. */
export interface Lexicon {
  /** The logistic regression weight of each feature of a term's context in the query. */
  readonly contextWeights: Readonly<Record<string, number>>;
  /** By term: its log-odds adjustment, for terms that issues of many repositories use. */
  readonly termBiases: Readonly<Record<string, number>>;
  /** By query term: the code terms that its presence makes more probable, each with the increase in probability. */
  readonly associations: Readonly<Record<string, Readonly<Record<string, number>>>>;
}

const lexicon: Lexicon = shippedLexicon;

const getOwn = <Value>(record: Readonly<Record<string, Value>>, key: string) =>
  Object.hasOwn(record, key) ? record[key] : undefined;

/** Returns the probability that the query term `text`, in `context`, occurs in the code that the task changes. */
export function predictSalience(
  text: string,
  context: Readonly<Record<string, number>>,
  { contextWeights, termBiases }: Omit<Lexicon, 'associations'> = lexicon,
): number {
  let logOdds = getOwn(termBiases, text) ?? 0;
  for (const name in context) logOdds += (context[name] ?? 0) * (contextWeights[name] ?? 0);
  return 1 / (1 + Math.exp(-logOdds));
}

/** Returns `[codeTerm, weight]` for each code term that is associated with the query term `text`. */
export function listAssociatedTerms(text: string): [string, number][] {
  return Object.entries(getOwn(lexicon.associations, text) ?? {});
}
