import * as z from 'zod';
import type { OperationSchema } from '../operation.ts';

const recallInputSchema = z.object({
  query: z.string().describe("Search words, with no operators. A hit's citation returns that hit in full"),
  type: z.string().optional().describe('Filter: a memory type, document or chat'),
  scope: z
    .enum(['base', 'personal', 'all'])
    .optional()
    .describe("Default: this base and personal memory. `all` adds the user's other bases"),
  limit: z.number().int().min(1).max(200).default(10).describe('Maximum number of hits'),
  budget: z
    .number()
    .int()
    .min(50)
    .max(100_000)
    .optional()
    .describe('Maximum tokens; default 800, or 2,000 for a citation'),
});

export const recallSchema = {
  name: 'recall',
  summary: "Search memories, the store's documents and imported chats.",
  guide: 'Search memories, notes, past chats. A [citation] as query reads it whole.',
  input: recallInputSchema,
  positional: ['query'],
  examples: ['recall "which port does staging use"', 'recall deploy --type workflow --scope all', 'recall m_3kq9x2ab'],
  effect: 'read',
} as const satisfies OperationSchema;
