import type { TrainingSample } from './samples.ts';
import { type Hyperparameters, type NetworkExample, trainNetwork } from './train-network.ts';

const HYPERPARAMETERS: Hyperparameters = {
  unitCount: 11,
  epochCount: 5,
  learningRate: 0.012,
  weightDecay: 0.03,
  ensembleSize: 4,
};
/** The weight of the symbol loss, relative to the file loss. */
const SYMBOL_LOSS_WEIGHT = 0.7;
/** Keeps the exponentials of a file's scores from all being 0. */
const MIN_RELATIVE_SCORE = -50;

/**
 * The loss is the cross-entropy of the gold files, whose probabilities are the sums of their symbols', plus that of the
 * gold symbols within their files.
 */
function computeScoreGradients(sample: TrainingSample, scores: Float64Array): Float64Array {
  const { paths, goldPaths, symbolCounts, goldSymbolRows, fileBonuses } = sample;
  const goldFileCount = paths.filter((path) => goldPaths.includes(path)).length;
  // The labels of a large fix are noisier.
  const weight = 1 / Math.sqrt(goldPaths.length);
  const maximum = scores.reduce((a, b) => Math.max(a, b), -Infinity);
  const gradients = scores.map((score) => Math.exp(Math.max(score - maximum, MIN_RELATIVE_SCORE)));
  let end = 0;
  const files = symbolCounts.map((count, file) => {
    const start = end;
    end += count;
    const sum = gradients.subarray(start, end).reduce((a, b) => a + b, 0);
    // Penalties apply during training, but bonuses don't: the network would learn to cancel an explicit request.
    return { start, end, sum, penalizedSum: sum * Math.exp(Math.min(0, fileBonuses[file] ?? 0)) };
  });
  const total = files.reduce((sum, { penalizedSum }) => sum + penalizedSum, 0);
  const symbolTarget = SYMBOL_LOSS_WEIGHT / Math.max(1, goldSymbolRows.length);
  files.forEach(({ start, end, sum, penalizedSum }, file) => {
    const fileTarget = goldPaths.includes(paths[file] ?? '') ? 1 / goldFileCount : 0;
    const goldSymbolCount = goldSymbolRows.filter((row) => row >= start && row < end).length;
    const factor = (weight * (penalizedSum / total - fileTarget + goldSymbolCount * symbolTarget)) / sum;
    for (let row = start; row < end; row++) (gradients[row] as number) *= factor;
  });
  for (const row of goldSymbolRows) (gradients[row] as number) -= weight * symbolTarget;
  return gradients;
}

export function fitReranker(samples: readonly TrainingSample[]) {
  const examples = samples
    .filter(({ paths, goldPaths }) => paths.some((path) => goldPaths.includes(path)))
    .map(
      (sample): NetworkExample => ({
        features: sample.symbolFeatures,
        groupFeatures: sample.fileFeatures,
        groupSizes: sample.symbolCounts,
        computeScoreGradients: (scores) => computeScoreGradients(sample, scores),
      }),
    );
  return trainNetwork(examples, HYPERPARAMETERS);
}
