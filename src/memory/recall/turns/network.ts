import { assertWeightsMatchFeatures } from '../../../code/index.ts';

export type TurnFeatures = Record<string, number>;

/** A linear model plus one hidden layer of ReLU units. bench/recall/fit.ts writes these to weights.json. */
export interface RankerNetwork {
  /** By feature name: the linear weight, then the weight for each hidden unit. */
  readonly featureWeights: Readonly<Record<string, readonly number[]>>;
  readonly biases: readonly number[];
  readonly outputWeights: readonly number[];
}

export function scoreNetwork(
  rows: readonly TurnFeatures[],
  { featureWeights, biases, outputWeights }: RankerNetwork,
): number[] {
  if (rows[0]) assertWeightsMatchFeatures(featureWeights, rows[0]);
  const entries = Object.entries(featureWeights);
  const sums = new Float64Array(1 + biases.length);
  return rows.map((row) => {
    sums.fill(0).set(biases, 1);
    for (const [name, weights] of entries) {
      const value = row[name];
      if (value)
        for (let index = 0; index < sums.length; index++)
          sums[index] = (sums[index] ?? 0) + value * (weights[index] ?? 0);
    }
    return outputWeights.reduce(
      (score, weight, unitIndex) => score + weight * Math.max(0, sums[unitIndex + 1] ?? 0),
      sums[0] ?? 0,
    );
  });
}
