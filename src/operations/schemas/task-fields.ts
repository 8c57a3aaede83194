// Input fields that the plan, task and checkpoint operations share.
import * as z from 'zod';
import { findSecrets } from '../../text/index.ts';
import { blockListSchema, createProseSchema, recordNameSchema, recordTitleSchema } from './map-fields.ts';

export const taskReferenceSchema = z.string().min(1).describe("A task's id or title");

export const checkpointCommandSchema = z
  .string()
  .trim()
  .min(1)
  .max(4000)
  .refine((text) => !text.includes('\0'), 'a command cannot contain a NUL character')
  .refine(
    (text) => findSecrets(text).length === 0,
    'the command contains a secret, and plans are shared. Use an environment variable',
  );

export const taskFields = {
  title: recordTitleSchema.describe("The task's title"),
  phase: recordNameSchema.optional().describe('The phase, which is created if it does not exist'),
  notes: createProseSchema(10_000).optional().describe('Context needed to do the task'),
  after: z
    .array(z.union([z.string(), z.int()]))
    .max(100)
    .optional()
    .describe('The tasks that it depends on, by title, id or 1-based position in the plan'),
  blocks: blockListSchema.optional().describe('The blocks that it changes'),
  checkpoints: z
    .array(checkpointCommandSchema)
    .max(50)
    .optional()
    .describe('Commands that must pass before ship closes it'),
};
