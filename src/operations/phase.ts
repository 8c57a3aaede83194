import * as z from 'zod';
import { formatSavedPhase } from '../formatters/index.ts';
import { editPhase } from '../plans/index.ts';
import { defineOperation } from './operation.ts';
import { recordNameSchema } from './schemas/map-fields.ts';

export const operations = [
  defineOperation({
    name: 'phase.edit',
    summary: "Rename or reorder a phase. To create one, name it in a task's `phase`.",
    input: z.object({
      phase: z.string().min(1).describe("A phase's id or title"),
      title: recordNameSchema.optional().describe('The new title'),
      before: z.string().optional().describe('The phase to move it before'),
    }),
    positional: ['phase'],
    examples: ['phase edit Rollout --title Release', 'phase edit Design --before Build'],
    effect: 'write',
    storesText: true,
    run: ({ phase, ...changes }, context) => editPhase(context, phase, changes),
    format: formatSavedPhase,
    toJson: ({ id, title }) => ({ id, title }),
  }),
];
