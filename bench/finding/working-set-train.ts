import type { RankerNetwork } from '../../src/code/search/network.ts';
import type { FeatureRow } from '../../src/code/working-set/model.ts';
import { createRandom } from './random.ts';

export interface TrainingRow {
  readonly features: FeatureRow;
  readonly isPositive: boolean;
  readonly weight: number;
}

export interface NetworkHyperparameters {
  readonly unitCount: number;
  readonly stepCount: number;
  /** The weight decay. */
  readonly decay: number;
}

const BATCH_SIZE = 128;
const LEARNING_RATE = 0.02;
/** This fraction of each batch is positive. Importance weights undo the oversampling, so the output is calibrated. */
const POSITIVE_FRACTION = 0.25;

/** Minimizes the weighted log loss with Adam. It is deterministic. */
export function trainClassifier(
  rows: readonly TrainingRow[],
  { unitCount, stepCount, decay }: NetworkHyperparameters,
): RankerNetwork {
  const getRandom = createRandom(1);
  const names = Object.keys(rows[0]?.features ?? {});
  const [width, outputOffset] = [unitCount + 1, names.length * (unitCount + 1)];
  const classes = [false, true].map((isPositive) => {
    const members = rows.filter((row) => row.isPositive === isPositive);
    const values = new Float32Array(members.length * names.length);
    members.forEach(({ features }, row) => {
      values.set(
        names.map((name) => features[name] ?? 0),
        row * names.length,
      );
    });
    return {
      members,
      values,
      scale: members.length / rows.length / (isPositive ? POSITIVE_FRACTION : 1 - POSITIVE_FRACTION),
    };
  });
  const parameters = Float64Array.from({ length: outputOffset + width }, (_, index) =>
    index % width ? (getRandom() - 0.5) * 0.6 : 0,
  );
  const createVector = () => new Float64Array(parameters.length);
  const [gradient, firstMoment, secondMoment] = [createVector(), createVector(), createVector()];
  const sums = new Float64Array(width);

  function addGradient(label: number): void {
    const { members, values, scale } = classes[label] as (typeof classes)[number];
    const row = Math.floor(getRandom() * members.length);
    const offset = row * names.length;
    sums.fill(0);
    for (let input = 0; input < names.length; input++) {
      const value = values[offset + input] as number;
      if (value)
        for (let unit = 0; unit < width; unit++)
          (sums[unit] as number) += value * (parameters[input * width + unit] as number);
    }
    let logit = sums[0] as number;
    for (let unit = 1; unit < width; unit++)
      logit += Math.max(0, sums[unit] as number) * (parameters[outputOffset + unit] as number);
    const error = ((1 / (1 + Math.exp(-logit)) - label) * scale * (members[row]?.weight ?? 0)) / BATCH_SIZE;
    for (let unit = 0; unit < width; unit++) {
      if (unit > 0 && (sums[unit] as number) <= 0) continue;
      if (unit > 0) (gradient[outputOffset + unit] as number) += error * (sums[unit] as number);
      const delta = unit > 0 ? error * (parameters[outputOffset + unit] as number) : error;
      for (let input = 0; input < names.length; input++)
        (gradient[input * width + unit] as number) += delta * (values[offset + input] as number);
    }
  }

  for (let step = 1; step <= stepCount; step++) {
    for (let index = 0; index < gradient.length; index++)
      gradient[index] = (parameters[index] as number) * (index % width ? decay : decay / 10);
    for (let batchIndex = 0; batchIndex < BATCH_SIZE; batchIndex++)
      addGradient(Number(batchIndex < BATCH_SIZE * POSITIVE_FRACTION));
    for (let index = 0; index < gradient.length; index++) {
      const derivative = gradient[index] as number;
      firstMoment[index] = 0.9 * (firstMoment[index] as number) + 0.1 * derivative;
      secondMoment[index] = 0.99 * (secondMoment[index] as number) + 0.01 * derivative ** 2;
      (parameters[index] as number) -=
        (LEARNING_RATE * (1 - step / stepCount) * (firstMoment[index] as number)) /
        (Math.sqrt(secondMoment[index] as number) + 1e-9);
    }
  }
  const sliceWeights = (start: number) =>
    Array.from(parameters.subarray(start, start + width), (value) => Number(value.toFixed(2)) || 0);
  return {
    featureWeights: Object.fromEntries(names.map((name, input) => [name, sliceWeights(input * width)])),
    // The `bias` feature takes their place.
    biases: Array.from({ length: unitCount }, () => 0),
    outputWeights: sliceWeights(outputOffset).slice(1),
  };
}
