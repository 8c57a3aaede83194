import type { RerankInput } from './candidates.ts';
import { addToRow, type Features, type FeatureVector, getFeature, selectTopRows } from './feature-vector.ts';

/** The features that say most directly that a symbol matches the query. They are from 0 to about 1. */
const DIRECT_MATCH_FEATURES = [
  'salience',
  'textInCode',
  'title',
  'bigrams',
  'exactName',
  'exactNameTitle',
  'partialName',
  'partialNameTitle',
  'qualifiedName',
  'constructorOwnerName',
  'frameProximity',
  'locationMention',
  'messageTrigrams',
  'literalPhrase',
];
/** The features that make a symbol plausible even if its own text doesn't match. */
const INDIRECT_MATCH_FEATURES = ['ownerName', 'calleeOfNameMatch', 'calleeOfMatch', 'sameNameAsMatch', 'logLength'];

const [MIN_SYMBOLS_PER_FILE, MAX_EXTRA_SYMBOLS_PER_FILE] = [7, 70];

function sumFeatures(features: Features, names: readonly string[], rowCount: number): FeatureVector {
  const sums = new Float32Array(rowCount);
  for (const name of names) {
    const vector = getFeature(features, name);
    for (let row = 0; row < rowCount; row++) addToRow(sums, row, vector[row] ?? 0);
  }
  return sums;
}

/** Returns a cheap, unfitted match score for each symbol. */
export const scoreDirectMatches = (features: Features, { symbols }: RerankInput) =>
  sumFeatures(features, DIRECT_MATCH_FEATURES, symbols.length);

/**
 * Returns, by candidate file, the indexes of the symbols that the network will score. A more probable file gets more of
 * them. `isRequired` selects symbols that are included regardless of their match.
 */
export function selectSymbolsToScore(
  features: Features,
  { candidates, symbols }: RerankInput,
  isRequired: (symbolIndex: number) => boolean,
): number[][] {
  const scores = sumFeatures(features, [...DIRECT_MATCH_FEATURES, ...INDIRECT_MATCH_FEATURES], symbols.length).map(
    (score, symbolIndex) => (isRequired(symbolIndex) ? Number.MAX_SAFE_INTEGER : score),
  );
  return candidates.map(({ document, firstSymbolIndex, probability }) =>
    selectTopRows(
      scores,
      document.units.flatMap(({ length }, unit) => (length > 0 || unit === 0 ? [firstSymbolIndex + unit] : [])),
      MIN_SYMBOLS_PER_FILE + Math.round(MAX_EXTRA_SYMBOLS_PER_FILE * Math.sqrt(probability)),
    ),
  );
}
