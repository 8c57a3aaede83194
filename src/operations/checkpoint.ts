import * as z from 'zod';
import { formatAddedCheckpoint, formatRemovedCheckpoint } from '../formatters/index.ts';
import { addCheckpoint, removeCheckpoint } from '../plans/index.ts';
import { defineOperation } from './operation.ts';
import { recordNameSchema } from './schemas/map-fields.ts';
import { checkpointCommandSchema, taskReferenceSchema } from './schemas/task-fields.ts';

export const operations = [
  defineOperation({
    name: 'checkpoint.add',
    summary: 'Add a command that must pass before a task is closed.',
    input: z.object({
      command: checkpointCommandSchema.describe('Only a verify receipt for exactly this command passes the checkpoint'),
      task: taskReferenceSchema.optional().describe('Default: the active task'),
      name: recordNameSchema.optional().describe('A short name, for verify {checkpoint}'),
      cwd: z.string().optional().describe('The working directory, relative to the base'),
    }),
    positional: ['command'],
    examples: ['checkpoint add "npm test" --name unit'],
    effect: 'write',
    pathArguments: { cwd: 'base' },
    run: (input, context) => addCheckpoint(context, input),
    format: formatAddedCheckpoint,
    toJson: ({ checkpoint, task }) => ({ id: checkpoint.id, task: task.id }),
  }),
  defineOperation({
    name: 'checkpoint.remove',
    summary: 'Remove a checkpoint.',
    input: z.object({ checkpoint: z.string().min(1).describe('Its id, name or command') }),
    positional: ['checkpoint'],
    examples: ['checkpoint remove unit'],
    effect: 'write',
    run: ({ checkpoint }, context) => removeCheckpoint(context, checkpoint),
    format: formatRemovedCheckpoint,
    toJson: ({ id }) => ({ id }),
  }),
];
