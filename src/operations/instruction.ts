import * as z from 'zod';
import {
  formatConfirmedInstructions,
  formatDismissedInstructions,
  formatInstructionList,
} from '../formatters/index.ts';
import {
  confirmInstructions,
  dismissInstructions,
  listInstructions,
  MEMORY_SCOPES,
  stripIdBrackets,
} from '../memory/index.ts';
import { defineOperation, toSameJson } from './operation.ts';
import { createListPageFields } from './schemas/list-page.ts';

const idsField = z.array(z.string()).min(1).describe('The ids, such as n12');

const listOperation = defineOperation({
  name: 'instruction.list',
  summary: "List the rules and corrections that were nominated from the user's own words, newest first.",
  input: z.object(createListPageFields(100)),
  examples: ['instruction list'],
  effect: 'read',
  run: (page, context) => listInstructions(context, page),
  format: formatInstructionList,
  toJson: toSameJson,
});

const confirmOperation = defineOperation({
  name: 'instruction.confirm',
  summary: 'Save nominated instructions as approved memories.',
  input: z.object({
    id: idsField,
    text: z.string().optional().describe('The text to save, in place of the quoted words'),
    scope: z.enum(MEMORY_SCOPES).default('base').describe('`personal` applies it in every base'),
  }),
  positional: ['id'],
  examples: ['instruction confirm n12', 'instruction confirm n12 --text "Use pnpm, not npm"'],
  effect: 'write',
  storesText: true,
  audience: 'people',
  run: ({ id, ...options }, context) => confirmInstructions(context, id.map(stripIdBrackets), options),
  format: formatConfirmedInstructions,
  toJson: toSameJson,
});

const dismissOperation = defineOperation({
  name: 'instruction.dismiss',
  summary: 'Dismiss nominated instructions, so that no brief quotes them.',
  input: z.object({ id: idsField }),
  positional: ['id'],
  examples: ['instruction dismiss n12 n13'],
  effect: 'write',
  audience: 'people',
  run: ({ id }, context) => dismissInstructions(context, id.map(stripIdBrackets)),
  format: formatDismissedInstructions,
  toJson: toSameJson,
});

export const operations = [listOperation, confirmOperation, dismissOperation];
