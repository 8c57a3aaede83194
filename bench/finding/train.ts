import type { Features } from '../../src/code/search/feature-vector.ts';
import type { FeatureWeights } from '../../src/code/search/model.ts';

/** The rows to rank for one query. */
export interface RankingExample {
  readonly features: Features;
  /** The indexes of the relevant rows. */
  readonly gold: readonly number[];
  /** By row: a constant that is added to the weighted feature sum. */
  readonly offsets: readonly number[];
  readonly brevity: number;
}

interface Regularization {
  /** The L2 penalty on every weight. */
  readonly l2: number;
  /** The L2 penalty on the difference between a feature's long and short query weights. */
  readonly differenceL2: number;
}

const computeDotProduct = (a: Float64Array, b: Float64Array) =>
  a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);
const addScaled = (a: Float64Array, b: Float64Array, factor: number) =>
  a.map((value, index) => value + factor * (b[index] ?? 0));

type Objective = (point: Float64Array) => { loss: number; gradient: Float64Array };

/** L-BFGS with a backtracking line search. */
function minimizeLbfgs(objective: Objective, dimension: number): Float64Array {
  let point: Float64Array = new Float64Array(dimension);
  let current = objective(point);
  const corrections: { step: Float64Array; change: Float64Array }[] = [];
  for (let iteration = 0; iteration < 200; iteration++) {
    let direction = current.gradient;
    const alphas = corrections.map(({ step, change }) => {
      const alpha = computeDotProduct(step, direction) / computeDotProduct(step, change);
      direction = addScaled(direction, change, -alpha);
      return alpha;
    });
    const scale = corrections[0]
      ? computeDotProduct(corrections[0].step, corrections[0].change) /
        computeDotProduct(corrections[0].change, corrections[0].change)
      : 0.01;
    direction = direction.map((value) => value * scale);
    for (const [index, { step, change }] of [...corrections.entries()].reverse())
      direction = addScaled(
        direction,
        step,
        (alphas[index] ?? 0) - computeDotProduct(change, direction) / computeDotProduct(step, change),
      );
    let [stepSize, next] = [1, objective(addScaled(point, direction, -1))];
    while (next.loss > current.loss && stepSize > 1e-6) {
      stepSize /= 2;
      next = objective(addScaled(point, direction, -stepSize));
    }
    const lossDecrease = current.loss - next.loss;
    corrections.unshift({
      step: direction.map((value) => -stepSize * value),
      change: addScaled(next.gradient, current.gradient, -1),
    });
    corrections.length = Math.min(corrections.length, 10);
    [point, current] = [addScaled(point, direction, -stepSize), next];
    if (lossDecrease < 2e-5 * current.loss) break;
  }
  return point;
}

/** Softmax regression: maximizes the likelihood of the gold rows within each group. */
export function trainSoftmaxRanker(
  examples: readonly RankingExample[],
  featureNames: readonly string[],
  regularization: Regularization,
): FeatureWeights {
  const featureCount = featureNames.length;
  const tables = examples
    .filter(({ gold }) => gold.length > 0)
    .map(({ features, gold, offsets, brevity }) => {
      const table = new Float32Array(offsets.length * featureCount);
      featureNames.forEach((name, column) => {
        features[name]?.forEach((value, row) => {
          table[row * featureCount + column] = value;
        });
      });
      return { table, brevity, gold, offsets, scores: new Float64Array(offsets.length) };
    });
  const [effectiveWeights, exampleGradient] = [new Float64Array(featureCount), new Float64Array(featureCount)];
  // `point` has the weights at brevity 0.5, followed by their slopes with respect to brevity.
  const computeObjective: Objective = (point) => {
    const gradient = point.map(
      (value, index) => value * (index < featureCount ? regularization.l2 : regularization.differenceL2),
    );
    let loss = computeDotProduct(point, gradient) / 2;
    for (const { table, brevity, gold, offsets, scores } of tables) {
      for (let index = 0; index < featureCount; index++)
        effectiveWeights[index] = (point[index] ?? 0) + (brevity - 0.5) * (point[featureCount + index] ?? 0);
      let total = 0;
      for (let row = 0; row < scores.length; row++) {
        let score = offsets[row] ?? 0;
        for (let index = 0; index < featureCount; index++)
          score += (table[row * featureCount + index] as number) * (effectiveWeights[index] as number);
        scores[row] = Math.exp(score);
        total += scores[row] as number;
      }
      for (let row = 0; row < scores.length; row++) scores[row] = (scores[row] ?? 0) / total;
      for (const row of gold) {
        loss -= Math.log(scores[row] ?? 0) / gold.length;
        scores[row] = (scores[row] ?? 0) - 1 / gold.length;
      }
      exampleGradient.fill(0);
      for (let row = 0; row < scores.length; row++) {
        const error = scores[row] as number;
        if (Math.abs(error) < 1e-5) continue;
        for (let index = 0; index < featureCount; index++)
          exampleGradient[index] =
            (exampleGradient[index] as number) + error * (table[row * featureCount + index] as number);
      }
      for (let index = 0; index < featureCount; index++) {
        gradient[index] = (gradient[index] ?? 0) + (exampleGradient[index] ?? 0);
        gradient[featureCount + index] =
          (gradient[featureCount + index] ?? 0) + (brevity - 0.5) * (exampleGradient[index] ?? 0);
      }
    }
    return { loss: Number.isFinite(loss) ? loss : Infinity, gradient };
  };
  const optimum = minimizeLbfgs(computeObjective, featureCount * 2);
  const getRoundedWeight = (index: number, brevityOffset: number) =>
    Number(((optimum[index] ?? 0) + brevityOffset * (optimum[featureCount + index] ?? 0)).toFixed(2));
  return Object.fromEntries(
    featureNames.map((name, index) => [name, [getRoundedWeight(index, -0.5), getRoundedWeight(index, 0.5)]]),
  );
}
