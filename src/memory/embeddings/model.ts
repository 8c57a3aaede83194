// The installed embedding model. Its directory in the ctxos home contains the weights and the ONNX runtime.
import { join } from 'node:path';
import { getHomePath } from '../../platform/index.ts';
import { readText } from '../../text/index.ts';

export interface EmbeddingModel {
  /** The Hugging Face name, or the source directory. */
  readonly name: string;
  /** The hash of the weights. Vectors from different weights are not comparable. */
  readonly hash: string;
  /** The mean cosine similarity of unrelated sentences, which varies widely between models. */
  readonly unrelated: number;
}

export const MODEL_FILES = {
  metadata: 'model.json',
  weights: 'model.onnx',
  tokenizer: 'tokenizer.json',
  tokenizerConfig: 'tokenizer_config.json',
  runtime: 'ort.wasm.min.js',
};

export const getModelDirectory = () => getHomePath('models', 'embedding');

export function readInstalledModel(): EmbeddingModel | undefined {
  const metadataJson = readText(join(getModelDirectory(), MODEL_FILES.metadata));
  return metadataJson === undefined ? undefined : JSON.parse(metadataJson);
}

/** A vector of length `VECTOR_NORM`, quantized to 8 bits. */
export type EmbeddingVector = Int8Array;
export const VECTOR_NORM = 320;

export function computeCosineSimilarity(a: EmbeddingVector, b: EmbeddingVector): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] ?? 0) * (b[index] ?? 0);
  return sum / VECTOR_NORM ** 2;
}

/** Rescales cosine similarity to 0 (unrelated, or `b` undefined) to 1, so that thresholds are model-independent. */
export function computeNormalizedSimilarity(
  a: EmbeddingVector,
  b: EmbeddingVector | undefined,
  { unrelated: baselineSimilarity }: EmbeddingModel,
): number {
  return b ? Math.max(0, (computeCosineSimilarity(a, b) - baselineSimilarity) / (1 - baselineSimilarity)) : 0;
}
