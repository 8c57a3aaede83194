import { memoizeWeak } from '../../platform/index.ts';
import { type Features, type FeatureVector, getFeature } from './feature-vector.ts';
import { assertWeightsMatchFeatures } from './weight-validation.ts';

/** By feature name: the linear weight, then the weight for each hidden unit. */
type LayerWeights = Readonly<Record<string, readonly number[]>>;

/** A linear model plus one hidden layer of ReLU units. */
export interface RankerNetwork {
  readonly featureWeights: LayerWeights;
  readonly biases: readonly number[];
  readonly outputWeights: readonly number[];
}

/** A network whose rows are in groups. Each row also has the features of its group as inputs. */
export interface GroupedNetwork extends RankerNetwork {
  readonly groupFeatureWeights: LayerWeights;
}

/** `multiplyRow` computes this many sums at a time. */
const BLOCK_WIDTH = 4;

/** Returns the smallest row length of a weight matrix that holds `columnCount` columns. */
export const getPaddedWidth = (columnCount: number) => Math.ceil(columnCount / BLOCK_WIDTH) * BLOCK_WIDTH;

/** The nonzero inputs of one row: `values[i]` multiplies the weights that start at `weightOffsets[i]`. */
export interface SparseRow {
  count: number;
  readonly values: Float64Array;
  readonly weightOffsets: Int32Array;
}

export const createSparseRow = (featureCount: number): SparseRow => ({
  count: 0,
  values: new Float64Array(featureCount),
  weightOffsets: new Int32Array(featureCount),
});

/** Adds the product of a row and the matrix `weights` to the `width` elements of `sums` from `start`. */
export function multiplyRow(
  { count, values, weightOffsets }: SparseRow,
  weights: Float64Array,
  width: number,
  sums: Float64Array,
  start: number,
): void {
  for (let column = 0; column < width; column += BLOCK_WIDTH) {
    let [first, second, third, fourth] = [0, 0, 0, 0];
    for (let input = 0; input < count; input++) {
      const value = values[input] as number;
      const offset = (weightOffsets[input] as number) + column;
      first += value * (weights[offset] as number);
      second += value * (weights[offset + 1] as number);
      third += value * (weights[offset + 2] as number);
      fourth += value * (weights[offset + 3] as number);
    }
    (sums[start + column] as number) += first;
    (sums[start + column + 1] as number) += second;
    (sums[start + column + 2] as number) += third;
    (sums[start + column + 3] as number) += fourth;
  }
}

const toWeightMatrix = memoizeWeak((layer: LayerWeights) => {
  const rows = Object.values(layer);
  const width = getPaddedWidth(rows[0]?.length ?? 0);
  const weights = new Float64Array(rows.length * width);
  for (const [index, row] of rows.entries()) weights.set(row, index * width);
  return { width, weights };
});

/** Returns the weighted sums of each row, as a row-major matrix with `width` columns. */
function applyLayer(layer: LayerWeights, features: Features, rowCount: number) {
  assertWeightsMatchFeatures(layer, features);
  const { width, weights } = toWeightMatrix(layer);
  const vectors = Object.keys(layer).map((name) => getFeature(features, name));
  const [sums, inputs] = [new Float64Array(rowCount * width), createSparseRow(vectors.length)];
  for (let row = 0; row < rowCount; row++) {
    inputs.count = 0;
    for (let column = 0; column < vectors.length; column++) {
      const value = (vectors[column] as FeatureVector)[row] as number;
      if (value === 0) continue;
      inputs.values[inputs.count] = value;
      inputs.weightOffsets[inputs.count++] = column * width;
    }
    multiplyRow(inputs, weights, width, sums, row * width);
  }
  return { width, sums };
}

function computeOutputs({ biases, outputWeights }: RankerNetwork, sums: Float64Array, width: number): FeatureVector {
  const scores = new Float32Array(sums.length / width);
  for (let row = 0; row < scores.length; row++) {
    let score = sums[row * width] as number;
    for (let unit = 0; unit < biases.length; unit++) {
      const activation = (sums[row * width + unit + 1] as number) + (biases[unit] as number);
      if (activation > 0) score += activation * (outputWeights[unit] as number);
    }
    scores[row] = score;
  }
  return scores;
}

/** Returns the network's output, in log-odds, for each of the `rowCount` rows of `features`. */
export function scoreNetwork(network: RankerNetwork, features: Features, rowCount: number): FeatureVector {
  const { width, sums } = applyLayer(network.featureWeights, features, rowCount);
  return computeOutputs(network, sums, width);
}

/** Returns the outputs by group. Group `i` has row `i` of `groupFeatures` and the next `groupSizes[i]` of `features`. */
export function scoreGroupedNetwork(
  network: GroupedNetwork,
  features: Features,
  groupFeatures: Features,
  groupSizes: readonly number[],
): FeatureVector[] {
  const rowCount = groupSizes.reduce((a, b) => a + b, 0);
  const { width, sums } = applyLayer(network.featureWeights, features, rowCount);
  const groupSums = applyLayer(network.groupFeatureWeights, groupFeatures, groupSizes.length).sums;
  let end = 0;
  return groupSizes.map((size, group) => {
    end += size * width;
    const rowSums = sums.subarray(end - size * width, end);
    for (let start = 0; start < rowSums.length; start += width)
      for (let column = 0; column < width; column++)
        (rowSums[start + column] as number) += groupSums[group * width + column] as number;
    return computeOutputs(network, rowSums, width);
  });
}
