import * as z from 'zod';
import type { OperationSchema } from '../operation.ts';
import { MAX_TARGETS, replyBudgetSchema } from './code-fields.ts';

export const exploreSchema = {
  name: 'explore',
  summary: 'Find where to work, or with no intent resume earlier work.',
  guide:
    'Replaces Grep+Glob+Read. From a few words, a question or a whole bug report: whole declarations as slots [S1], helpers, imports, a test, its command, memories. Also how X works, what X breaks. No intent: resume.',
  input: z.object({
    intent: z.string().max(1_000_000).optional().describe('A few words, a question or a whole bug report'),
    paths: z.array(z.string()).max(MAX_TARGETS).optional().describe('Search only these files, directories or globs'),
    budget: replyBudgetSchema
      .unwrap()
      .optional()
      .describe(
        "Maximum tokens in the reply. Default: the client's limit, up to 8000 for code and 4000 for an answer; otherwise 2000",
      ),
  }),
  positional: ['intent'],
  examples: ['explore', 'explore "cookies lose their expiry date"', 'explore "who calls Cache.get" --paths src'],
  effect: 'read',
} as const satisfies OperationSchema;
