import * as z from 'zod';
import { getContextIndex, measureSourceSizes } from '../code/index.ts';
import { formatMeasuredOutline, formatStats } from '../formatters/index.ts';
import { readToolUsage } from '../workspace/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const statsOperation = defineOperation({
  name: 'stats',
  summary: "Compare the bytes that this base's calls returned with the size of the underlying files and output.",
  input: z.object({
    days: z.number().int().min(1).max(36_500).optional().describe('Count only this many most recent days'),
  }),
  examples: ['stats', 'stats --days 7 --json'],
  effect: 'read',
  run: async ({ days }, context) => ({
    tools: readToolUsage(context.base, days),
    checkout: await measureSourceSizes(await getContextIndex(context), formatMeasuredOutline),
  }),
  format: formatStats,
  toJson: toSameJson,
});

export const operations = [statsOperation];
