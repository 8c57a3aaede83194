import type { Features } from '../search/feature-vector.ts';
import { type RankerNetwork, scoreNetwork } from '../search/network.ts';

export type FeatureRow = Record<string, number>;

/** Returns the probability that `network` predicts for each row. Unlike the ranker's, they need not add up to 1. */
export function predictProbabilities(rows: readonly FeatureRow[], network: RankerNetwork): number[] {
  if (!rows[0]) return [];
  const features: Features = {};
  for (const name of Object.keys(rows[0])) {
    const vector = new Float32Array(rows.length);
    for (let index = 0; index < rows.length; index++) vector[index] = (rows[index] as FeatureRow)[name] ?? 0;
    features[name] = vector;
  }
  return Array.from(scoreNetwork(network, features, rows.length), (logit) => 1 / (1 + Math.exp(-logit)));
}

/** Maps a probability to a feature from 0 (at 0) to 1 (at 1) that is linear in its logarithm. */
export const toLogScale = (probability: number) => Math.log1p(probability * 1000) / Math.log(1001);
