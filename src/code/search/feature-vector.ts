/** One number for each row: a file, or a symbol. */
export type FeatureVector = Float32Array<ArrayBuffer>;

/** Feature vectors over the same rows, keyed by the feature names of the weights files. */
export type Features = Record<string, FeatureVector>;

/** Returns the feature `name`. Throws if there is none, so that a misspelled name can't score as 0. */
export function getFeature(features: Features, name: string): FeatureVector {
  const vector = features[name];
  if (!vector) throw new Error(`Unknown ranking feature "${name}".`);
  return vector;
}

export function addToRow(vector: FeatureVector, row: number, amount: number): void {
  vector[row] = (vector[row] ?? 0) + amount;
}

export function maximizeRow(vector: FeatureVector, row: number, value: number): void {
  if (value > (vector[row] ?? 0)) vector[row] = value;
}

export function toFeatureVector<Row>(
  rows: readonly Row[],
  getValue: (row: Row, index: number) => number | boolean,
): FeatureVector {
  const vector = new Float32Array(rows.length);
  for (let index = 0; index < rows.length; index++) vector[index] = Number(getValue(rows[index] as Row, index));
  return vector;
}

/** Returns the rows in which any of `vectors`, which have equal lengths, is not 0, in ascending order. */
export function listNonzeroRows(...vectors: FeatureVector[]): number[] {
  const isNonzero = new Uint8Array(vectors[0]?.length ?? 0);
  for (const vector of vectors) for (let row = 0; row < vector.length; row++) if (vector[row]) isNonzero[row] = 1;
  const rows: number[] = [];
  for (let row = 0; row < isNonzero.length; row++) if (isNonzero[row]) rows.push(row);
  return rows;
}

export function mapFeatures(features: Features, transform: (vector: FeatureVector) => FeatureVector): Features {
  return Object.fromEntries(Object.entries(features).map(([name, vector]) => [name, transform(vector)]));
}

export function selectFeatureRows(features: Features, rows: readonly number[]): Features {
  return mapFeatures(features, (vector) => {
    const selected = new Float32Array(rows.length);
    for (let index = 0; index < rows.length; index++) selected[index] = vector[rows[index] ?? 0] ?? 0;
    return selected;
  });
}

const MAX_NORMALIZED_VALUE = 1.5;

/**
 * Divides each value by the maximum over `referenceRows` (default: all rows), so that weights are independent of
 * repository size and query length. The divisor is at least `minDivisor`, so weak matches stay small.
 */
export function normalizeByMax(
  vector: FeatureVector,
  referenceRows?: readonly number[],
  minDivisor = 1e-6,
): FeatureVector {
  let maximum = minDivisor;
  const referenceCount = referenceRows ? referenceRows.length : vector.length;
  for (let index = 0; index < referenceCount; index++) {
    const value = vector[referenceRows ? (referenceRows[index] as number) : index] as number;
    if (value > maximum) maximum = value;
  }
  const normalized = new Float32Array(vector.length);
  for (let row = 0; row < vector.length; row++) {
    const value = vector[row] as number;
    if (value !== 0) normalized[row] = Math.min(value / maximum, MAX_NORMALIZED_VALUE);
  }
  return normalized;
}

/** Returns the `limit` rows with the highest values. Ties preserve input order. */
export function selectTopRows(vector: FeatureVector, rows: Iterable<number>, limit: number): number[] {
  const compareRows = (a: number, b: number) => (vector[b] ?? 0) - (vector[a] ?? 0);
  let [selected, threshold] = [[] as number[], -Infinity];
  for (const row of rows) {
    if (selected.length >= limit && (vector[row] ?? 0) <= threshold) continue;
    if (selected.push(row) < 2 * limit) continue;
    selected = selected.sort(compareRows).slice(0, limit);
    threshold = vector[selected.at(-1) ?? -1] ?? 0;
  }
  return selected.sort(compareRows).slice(0, limit);
}

/** Converts `scores` to probabilities that sum to 1. */
export function computeSoftmax(scores: FeatureVector): FeatureVector {
  const maximum = scores.reduce((a, b) => Math.max(a, b), -Infinity);
  const exponentials = scores.map((score) => Math.exp(score - maximum));
  const total = exponentials.reduce((a, b) => a + b, 0);
  return exponentials.map((value) => value / total);
}

/** Returns the logarithm of the sum of the exponentials of `scores`. */
export function computeLogSumExp(scores: FeatureVector): number {
  const maximum = scores.reduce((a, b) => Math.max(a, b), -Infinity);
  return maximum + Math.log(scores.reduce((sum, score) => sum + Math.exp(score - maximum), 0));
}

/** Maps a probability to a feature value, logarithmically: 0 gives 0, and 1 gives about 2. */
export const scaleProbability = (probability: number) => Math.log1p(probability * 3000) / 4;

export function appendToMultimap<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  // Measured faster than `getOrInsertComputed`, which is not inlined.
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
