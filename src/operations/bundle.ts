import * as z from 'zod';
import { formatBundleInspection, formatSyncResult, toSyncJson } from '../formatters/index.ts';
import { mergePersonalBundle } from '../sync/index.ts';
import { inspectBundle } from '../transfer/index.ts';
import { defineOperation, toSameJson } from './operation.ts';
import { intoDirectorySchema } from './schemas/into-directory.ts';

const bundleInspectOperation = defineOperation({
  name: 'bundle.inspect',
  summary: 'Check a bundle and show its sender, terms and contents, without importing it.',
  input: z.object({
    file: z.string().min(1).describe('The zip, or its unpacked directory'),
    all: z.boolean().default(false).describe('List every memory in full'),
  }),
  positional: ['file'],
  examples: ['bundle inspect context.zip'],
  effect: 'read',
  audience: 'people',
  pathArguments: { file: 'caller' },
  run: ({ file }, context) => inspectBundle(file, context),
  format: formatBundleInspection,
  toJson: toSameJson,
});

const bundleMergeOperation = defineOperation({
  name: 'bundle.merge',
  summary: 'Merge a bundle that `export --all` wrote on your other machine into your bases and your vault.',
  input: z.object({
    file: z.string().min(1).describe('The zip, or its unpacked directory'),
    trust: z.boolean().default(false).describe('Confirm that you exported it. It takes effect with no review'),
    into: intoDirectorySchema,
  }),
  positional: ['file'],
  examples: ['bundle merge everything.zip --trust'],
  effect: 'write',
  audience: 'terminal',
  pathArguments: { file: 'caller', into: 'caller' },
  run: mergePersonalBundle,
  format: formatSyncResult,
  toJson: toSyncJson,
});

export const operations = [bundleInspectOperation, bundleMergeOperation];
