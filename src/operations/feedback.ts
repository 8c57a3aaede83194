import * as z from 'zod';
import { formatFeedbackAdded, formatFeedbackList } from '../formatters/index.ts';
import { addFeedback, listFeedback } from '../memory/index.ts';
import { FEEDBACK_KINDS } from '../workspace/index.ts';
import { defineOperation } from './operation.ts';

const feedbackKindSchema = z
  .enum(FEEDBACK_KINDS)
  .describe(
    'miss, noise or useful for a recall; stale, duplicate, contradiction or over-general for a memory; governance; portability',
  );

const feedbackAddOperation = defineOperation({
  name: 'feedback.add',
  summary: 'Log that memory failed or helped. With a query and a citation it becomes a regression query.',
  input: z.object({
    kind: feedbackKindSchema,
    query: z.string().max(500).optional().describe('The recall query that the feedback refers to'),
    citations: z
      .array(z.string())
      .max(20)
      .default([])
      .describe('The hits that the feedback refers to; for a miss, those that should have been found'),
    note: z.string().max(1000).optional().describe('What happened'),
  }),
  positional: ['kind', 'note'],
  examples: ['feedback add miss --query "db host" --citations m_3kq9x2ab', 'feedback add stale --citations m_3kq9x2ab'],
  effect: 'write',
  storesText: true,
  run: (input, context) => addFeedback(context, input),
  format: formatFeedbackAdded,
});

const feedbackListOperation = defineOperation({
  name: 'feedback.list',
  summary: 'List the feedback log, newest first.',
  input: z.object({
    kind: feedbackKindSchema.optional(),
    limit: z.number().int().min(1).max(1000).default(30).describe('Maximum number of entries'),
  }),
  positional: ['kind'],
  effect: 'read',
  run: (input, context) => listFeedback(context, input),
  format: formatFeedbackList,
  toJson: ({ entries }) => entries,
});

export const operations = [feedbackAddOperation, feedbackListOperation];
