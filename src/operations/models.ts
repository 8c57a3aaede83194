import * as z from 'zod';
import { formatEmbeddedTexts, formatModelInstalled, formatModelStatus, formatNoModel } from '../formatters/index.ts';
import {
  DEFAULT_EMBEDDING_MODEL,
  embedAllTexts,
  getEmbeddingModelStatus,
  installAndIndexModel,
  removeModel,
} from '../memory/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const modelInstallOperation = defineOperation({
  name: 'models.install',
  summary: 'Download an embedding model, which adds semantic search to recall.',
  input: z.object({
    model: z
      .string()
      .default(DEFAULT_EMBEDDING_MODEL)
      .describe('A sentence embedding model in ONNX format: its Hugging Face name, or a directory'),
  }),
  positional: ['model'],
  examples: ['models install', 'models install ./all-MiniLM-L6-v2'],
  effect: 'write',
  audience: 'people',
  run: ({ model }, context) => installAndIndexModel(context, model),
  format: formatModelInstalled,
  toJson: ({ model }) => model,
});

const modelIndexOperation = defineOperation({
  name: 'models.index',
  summary: "Compute the embeddings of this base's texts now. A server does so in the background.",
  input: z.object({}),
  effect: 'read',
  audience: 'people',
  run: (_, context) => embedAllTexts(context),
  format: formatEmbeddedTexts,
});

const modelStatusOperation = defineOperation({
  name: 'models.status',
  summary: 'Show which model is installed.',
  input: z.object({}),
  effect: 'read',
  run: getEmbeddingModelStatus,
  format: formatModelStatus,
  toJson: toSameJson,
});

const modelRemoveOperation = defineOperation({
  name: 'models.remove',
  summary: 'Delete the model.',
  input: z.object({}),
  effect: 'write',
  audience: 'people',
  run: removeModel,
  format: formatNoModel,
});

export const operations = [modelInstallOperation, modelIndexOperation, modelStatusOperation, modelRemoveOperation];
