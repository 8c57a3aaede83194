import type { RankerNetwork, TurnFeatures } from '../../src/memory/recall/turns/network.ts';

/** One question's candidates, and which of them are evidence. */
export interface TrainingExample {
  readonly rows: readonly TurnFeatures[];
  readonly gold: readonly number[];
  readonly weight: number;
}

export interface Hyperparameters {
  readonly units: number;
  readonly epochs: number;
  /** The weight decay of the hidden units. */
  readonly decay: number;
}

const BATCH_SIZE = 8;
const LEARNING_RATE = 0.02;

function createSeededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Minimizes, with Adam, the softmax loss of each evidence turn against the non-evidence turns. It is deterministic. */
export function trainNetwork(
  examples: readonly TrainingExample[],
  featureNames: readonly string[],
  { units, epochs, decay }: Hyperparameters,
): RankerNetwork {
  const random = createSeededRandom(1);
  // The last input is the constant 1, whose weights are the biases. The units' outputs come after all inputs' weights.
  const [inputCount, width] = [featureNames.length + 1, units + 1];
  const outputOffset = inputCount * width;
  const tables = examples
    .filter(({ gold }) => gold.length > 0)
    .map(({ rows, gold, weight }) => ({
      gold,
      weight,
      size: rows.length,
      values: Float32Array.from(rows.flatMap((row) => [...featureNames.map((name) => row[name] ?? 0), 1])),
    }));
  const parameters = Float64Array.from({ length: outputOffset + width }, (_, index) =>
    index % width ? (random() - 0.5) * 0.5 : 0,
  );
  const [gradient, firstMoment, secondMoment] = [
    parameters.map(() => 0),
    parameters.map(() => 0),
    parameters.map(() => 0),
  ];
  const preActivations = new Float64Array(width * Math.max(...tables.map(({ size }) => size)));

  function addGradient({ values, gold, weight, size }: (typeof tables)[number]): void {
    preActivations.fill(0);
    const exponentials = Array.from({ length: size }, (_, row) => {
      for (let input = 0; input < inputCount; input++) {
        const value = values[row * inputCount + input] as number;
        if (value === 0) continue;
        for (let index = 0; index < width; index++)
          (preActivations[row * width + index] as number) += value * (parameters[input * width + index] as number);
      }
      let score = preActivations[row * width] as number;
      for (let index = 1; index < width; index++)
        score +=
          Math.max(0, preActivations[row * width + index] as number) * (parameters[outputOffset + index] as number);
      return Math.exp(score);
    });
    const negativeSum = exponentials.reduce(
      (sum, exponential, row) => (gold.includes(row) ? sum : sum + exponential),
      0,
    );
    const getGoldCoefficient = (row: number) => weight / gold.length / (negativeSum + (exponentials[row] as number));
    const coefficientSum = gold.reduce((sum, row) => sum + getGoldCoefficient(row), 0);
    exponentials.forEach((exponential, row) => {
      const error = gold.includes(row) ? -negativeSum * getGoldCoefficient(row) : exponential * coefficientSum;
      if (Math.abs(error) < 2e-4) return;
      for (let index = 0; index < width; index++) {
        const sum = preActivations[row * width + index] as number;
        if (index > 0 && sum <= 0) continue;
        if (index > 0) (gradient[outputOffset + index] as number) += error * sum;
        const delta = index > 0 ? error * (parameters[outputOffset + index] as number) : error;
        for (let input = 0; input < inputCount; input++)
          (gradient[input * width + index] as number) += delta * (values[row * inputCount + input] as number);
      }
    });
  }

  const stepCount = Math.ceil((epochs * tables.length) / BATCH_SIZE);
  for (let step = 1; step <= stepCount; step++) {
    gradient.set(parameters.map((value, index) => BATCH_SIZE * value * (index % width ? decay : decay / 8)));
    for (let batchIndex = 0; batchIndex < BATCH_SIZE; batchIndex++)
      addGradient(tables[Math.floor(random() * tables.length)] as (typeof tables)[number]);
    gradient.forEach((derivative, index) => {
      firstMoment[index] = 0.9 * (firstMoment[index] as number) + 0.1 * derivative;
      secondMoment[index] = 0.99 * (secondMoment[index] as number) + 0.01 * derivative ** 2;
      (parameters[index] as number) -=
        (LEARNING_RATE * (1 - step / stepCount) * (firstMoment[index] as number)) /
        (Math.sqrt(secondMoment[index] as number) + 1e-8);
    });
  }
  const sliceWeights = (start: number) =>
    Array.from(parameters.subarray(start, start + width), (value) => Number(value.toFixed(2)));
  return {
    featureWeights: Object.fromEntries(featureNames.map((name, input) => [name, sliceWeights(input * width)])),
    biases: sliceWeights(outputOffset - width).slice(1),
    outputWeights: sliceWeights(outputOffset).slice(1),
  };
}
