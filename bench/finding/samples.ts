import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { Features } from '../../src/code/search/feature-vector.ts';
import type { DatasetName } from './cases.ts';

/** `Features` as one row-major matrix, which is much faster to serialize. */
export interface FeatureMatrix {
  readonly names: readonly string[];
  readonly rowCount: number;
  readonly values: Float32Array;
}

/** The features and labels of one query, as `collect.ts` saves them. */
export interface TrainingSample {
  readonly repo: string;
  readonly set: DatasetName;
  readonly goldPaths: readonly string[];
  /** The shortlist. */
  readonly paths: readonly string[];
  readonly fileFeatures: FeatureMatrix;
  /** By file: the unfitted adjustment of its score. */
  readonly fileBonuses: Float32Array;
  /** By file: its number of rows in `symbolFeatures`. */
  readonly symbolCounts: readonly number[];
  readonly symbolFeatures: FeatureMatrix;
  /** The rows of `symbolFeatures` that the fix changed. */
  readonly goldSymbolRows: readonly number[];
}

export function toFeatureMatrix(features: Features, rowCount: number): FeatureMatrix {
  const names = Object.keys(features);
  const values = new Float32Array(rowCount * names.length);
  Object.values(features).forEach((vector, column) => {
    for (let row = 0; row < rowCount; row++) values[row * names.length + column] = vector[row] ?? 0;
  });
  return { names, rowCount, values };
}

const getSamplesDirectory = (dataDirectory: string) => join(dataDirectory, 'samples');

export function saveSamples(dataDirectory: string, repo: string, samples: readonly TrainingSample[]): void {
  mkdirSync(getSamplesDirectory(dataDirectory), { recursive: true });
  writeFileSync(join(getSamplesDirectory(dataDirectory), repo), serialize(samples));
}

export function loadSamples(dataDirectory: string): TrainingSample[] {
  const directory = getSamplesDirectory(dataDirectory);
  return readdirSync(directory).flatMap((repo): TrainingSample[] => deserialize(readFileSync(join(directory, repo))));
}
