import {
  createSparseRow,
  type GroupedNetwork,
  getPaddedWidth,
  multiplyRow,
  type SparseRow,
} from '../../src/code/search/network.ts';
import { createRandom, shuffle } from './random.ts';
import type { FeatureMatrix } from './samples.ts';

export interface NetworkExample {
  readonly features: FeatureMatrix;
  readonly groupFeatures: FeatureMatrix;
  /** By group: its number of rows in `features`. */
  readonly groupSizes: readonly number[];
  /** Returns the gradient of the loss with respect to the score of each row. */
  computeScoreGradients(scores: Float64Array): Float64Array;
}

export interface Hyperparameters {
  readonly unitCount: number;
  readonly epochCount: number;
  readonly learningRate: number;
  readonly weightDecay: number;
  /** The number of networks that are trained from different seeds and then averaged. */
  readonly ensembleSize: number;
}

const BATCH_SIZE = 16;
/** A row with a smaller gradient is skipped in the backward pass. */
const MIN_ROW_GRADIENT = 1e-4;

/**
 * One network's parameters as one matrix: a row for each feature and each group feature, then the biases, then the output
 * weights. Column 0 is the linear model, and the next `unitCount` are hidden units.
 */
class NetworkTrainer {
  readonly parameters: Float64Array;
  private readonly gradients: Float64Array;
  private readonly firstMoments: Float64Array;
  private readonly secondMoments: Float64Array;
  private readonly width: number;
  private readonly groupStart: number;
  private readonly biasStart: number;
  private readonly outputStart: number;
  private readonly inputs: SparseRow;
  private stepCount = 0;

  constructor(featureCount: number, groupFeatureCount: number, unitCount: number, random: () => number) {
    const width = getPaddedWidth(unitCount + 1);
    this.width = width;
    this.groupStart = featureCount * width;
    this.biasStart = this.groupStart + groupFeatureCount * width;
    this.outputStart = this.biasStart + width;
    const length = this.outputStart + width;
    const isHiddenUnit = (index: number) => index % width > 0 && index % width <= unitCount;
    this.parameters = Float64Array.from({ length }, (_, index) => (isHiddenUnit(index) ? (random() - 0.5) * 0.3 : 0));
    this.gradients = new Float64Array(length);
    this.firstMoments = new Float64Array(length);
    this.secondMoments = new Float64Array(length);
    this.inputs = createSparseRow(Math.max(featureCount, groupFeatureCount));
  }

  /** `weightStart` is the index of the first parameter of `matrix`'s features. */
  private loadRow({ names, values }: FeatureMatrix, row: number, weightStart: number): SparseRow {
    const { inputs, width } = this;
    inputs.count = 0;
    for (let column = 0; column < names.length; column++) {
      const value = values[row * names.length + column] as number;
      if (value === 0) continue;
      inputs.values[inputs.count] = value;
      inputs.weightOffsets[inputs.count++] = weightStart + column * width;
    }
    return inputs;
  }

  private addInputGradients({ count, values, weightOffsets }: SparseRow, unitGradients: Float64Array): void {
    const { gradients, width } = this;
    for (let unit = 0; unit < width; unit++) {
      const unitGradient = unitGradients[unit] as number;
      for (let input = 0; unitGradient !== 0 && input < count; input++)
        (gradients[(weightOffsets[input] as number) + unit] as number) += (values[input] as number) * unitGradient;
    }
  }

  private computeScores({ features, groupFeatures, groupSizes }: NetworkExample) {
    const { parameters, width, groupStart, biasStart, outputStart } = this;
    const [sums, scores] = [new Float64Array(features.rowCount * width), new Float64Array(features.rowCount)];
    let row = 0;
    for (const [group, size] of groupSizes.entries()) {
      const groupSums = parameters.slice(biasStart, outputStart);
      multiplyRow(this.loadRow(groupFeatures, group, groupStart), parameters, width, groupSums, 0);
      for (const end = row + size; row < end; row++) {
        sums.set(groupSums, row * width);
        multiplyRow(this.loadRow(features, row, 0), parameters, width, sums, row * width);
        let score = sums[row * width] as number;
        for (let unit = 1; unit < width; unit++)
          score += Math.max(0, sums[row * width + unit] as number) * (parameters[outputStart + unit] as number);
        scores[row] = score;
      }
    }
    return { sums, scores };
  }

  accumulateGradients(example: NetworkExample): void {
    const { parameters, gradients, width, groupStart, biasStart, outputStart } = this;
    const { sums, scores } = this.computeScores(example);
    const scoreGradients = example.computeScoreGradients(scores);
    const [unitGradients, groupGradients] = [new Float64Array(width), new Float64Array(width)];
    let row = 0;
    for (const [group, size] of example.groupSizes.entries()) {
      groupGradients.fill(0);
      for (const end = row + size; row < end; row++) {
        const scoreGradient = scoreGradients[row] as number;
        if (Math.abs(scoreGradient) < MIN_ROW_GRADIENT) continue;
        unitGradients[0] = scoreGradient;
        (groupGradients[0] as number) += scoreGradient;
        for (let unit = 1; unit < width; unit++) {
          const activation = Math.max(0, sums[row * width + unit] as number);
          unitGradients[unit] = activation > 0 ? scoreGradient * (parameters[outputStart + unit] as number) : 0;
          (groupGradients[unit] as number) += unitGradients[unit] as number;
          (gradients[biasStart + unit] as number) += unitGradients[unit] as number;
          (gradients[outputStart + unit] as number) += scoreGradient * activation;
        }
        this.addInputGradients(this.loadRow(example.features, row, 0), unitGradients);
      }
      this.addInputGradients(this.loadRow(example.groupFeatures, group, groupStart), groupGradients);
    }
  }

  /** Takes one AdamW step, and clears the gradients. */
  applyGradients(learningRate: number, weightDecay: number): void {
    const { parameters, gradients, firstMoments, secondMoments } = this;
    this.stepCount++;
    const [firstCorrection, secondCorrection] = [1 - 0.9 ** this.stepCount, 1 - 0.999 ** this.stepCount];
    for (let index = 0; index < parameters.length; index++) {
      const [gradient, parameter] = [gradients[index] as number, parameters[index] as number];
      const firstMoment = 0.9 * (firstMoments[index] as number) + 0.1 * gradient;
      const secondMoment = 0.999 * (secondMoments[index] as number) + 0.001 * gradient * gradient;
      firstMoments[index] = firstMoment;
      secondMoments[index] = secondMoment;
      // The large epsilon keeps the steps small for features that are rarely nonzero.
      const step = firstMoment / firstCorrection / (Math.sqrt(secondMoment / secondCorrection) + 0.05);
      parameters[index] = parameter - learningRate * (step + weightDecay * parameter);
    }
    gradients.fill(0);
  }
}

/** Trains an ensemble, and returns its mean as one wider network. The result is deterministic. */
export function trainNetwork(examples: readonly NetworkExample[], hyperparameters: Hyperparameters): GroupedNetwork {
  const { unitCount, epochCount, learningRate, weightDecay, ensembleSize } = hyperparameters;
  const [names = [], groupNames = []] = [examples[0]?.features.names, examples[0]?.groupFeatures.names];
  const members = Array.from({ length: ensembleSize }, (_, memberIndex) => {
    const random = createRandom(memberIndex + 1);
    const trainer = new NetworkTrainer(names.length, groupNames.length, unitCount, random);
    const schedule = Array.from({ length: epochCount }, () => shuffle(examples, random)).flat();
    schedule.forEach((example, index) => {
      trainer.accumulateGradients(example);
      if ((index + 1) % BATCH_SIZE === 0)
        trainer.applyGradients(learningRate * (1 - index / schedule.length), weightDecay);
    });
    return trainer.parameters;
  });
  const [width, biasRow] = [getPaddedWidth(unitCount + 1), names.length + groupNames.length];
  const roundWeight = (weight: number) => Number(weight.toFixed(3));
  const getUnitWeights = (row: number) =>
    members.flatMap((member) => [...member.subarray(row * width + 1, row * width + 1 + unitCount)]);
  const getLinearWeight = (row: number) =>
    members.reduce((sum, member) => sum + (member[row * width] ?? 0), 0) / ensembleSize;
  const getLayerWeights = (layerNames: readonly string[], firstRow: number) =>
    Object.fromEntries(
      layerNames.map((name, index) => [
        name,
        [getLinearWeight(firstRow + index), ...getUnitWeights(firstRow + index)].map(roundWeight),
      ]),
    );
  return {
    featureWeights: getLayerWeights(names, 0),
    groupFeatureWeights: getLayerWeights(groupNames, names.length),
    biases: getUnitWeights(biasRow).map(roundWeight),
    outputWeights: getUnitWeights(biasRow + 1).map((weight) => roundWeight(weight / ensembleSize)),
  };
}
