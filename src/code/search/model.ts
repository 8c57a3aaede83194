import { type Features, type FeatureVector, getFeature } from './feature-vector.ts';
import type { CommitHistory } from './history.ts';
import type { GroupedNetwork } from './network.ts';
import { assertWeightsMatchFeatures } from './weight-validation.ts';

/** By feature name: `[longQueryWeight, shortQueryWeight]`. */
export type FeatureWeights = Readonly<Record<string, readonly number[]>>;

interface LinearModel {
  readonly weights: FeatureWeights;
  /** Selects the features that have no weight by design. Any other feature without a weight is an error. */
  readonly isUnused?: (featureName: string) => boolean;
}

export interface RankingModels {
  /** Selects the shortlist from all matching files. bench/finding/fit-first-stage.ts writes it. */
  readonly firstStage: Readonly<Record<'withHistory' | 'withoutHistory', FeatureWeights>>;
  /** Scores the symbols of the shortlist, grouped by file. bench/finding/fit.ts writes it. */
  readonly reranker: GroupedNetwork;
}

/** With fewer commits, history features are mostly noise. */
const MIN_HISTORY_COMMITS = 50;

export const isHistoryFeature = (featureName: string) => featureName.startsWith('git');

export const hasUsableHistory = (history: CommitHistory) => history.commits.length >= MIN_HISTORY_COMMITS;

export function selectFirstStageModel(weights: RankingModels['firstStage'], history: CommitHistory): LinearModel {
  return hasUsableHistory(history)
    ? { weights: weights.withHistory }
    : { weights: weights.withoutHistory, isUnused: isHistoryFeature };
}

/** Returns the weighted feature sum of each of `rows`. `brevity` (0 to 1) interpolates from the long to the short query weight. */
export function scoreLinear(
  { weights, isUnused }: LinearModel,
  features: Features,
  rows: readonly number[],
  brevity: number,
): FeatureVector {
  assertWeightsMatchFeatures(weights, features, isUnused);
  const scores = new Float32Array(rows.length);
  for (const [name, [longQueryWeight = 0, shortQueryWeight = 0]] of Object.entries(weights)) {
    const vector = getFeature(features, name);
    const weight = longQueryWeight + (shortQueryWeight - longQueryWeight) * brevity;
    for (let index = 0; index < rows.length; index++)
      (scores[index] as number) += weight * (vector[rows[index] as number] as number);
  }
  return scores;
}
