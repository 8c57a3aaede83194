import * as z from 'zod';
import type { OperationSchema } from '../operation.ts';

export const shipSchema = {
  name: 'ship',
  summary: 'Record the work as finished, if its checks passed on the current files.',
  guide: 'Seal work that a plan or the user wants sealed. Needs a PASS on the current files, or an unverified reason.',
  input: z.object({
    summary: z.string().trim().min(1).max(4000).describe('What was done'),
    unverified: z.string().trim().min(1).max(1000).optional().describe('The reason to ship without a passing check'),
  }),
  positional: ['summary'],
  examples: ['ship "Round totals to cents"', 'ship "Fix a typo" --unverified "docs only"'],
  effect: 'write',
  storesText: true,
} as const satisfies OperationSchema;
