import * as z from 'zod';
import { allowCommands, disallowCommands, getAllowListView, removeAllowList } from '../execution/index.ts';
import { formatAllowLists } from '../formatters/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const everywhereSchema = z.boolean().optional().describe('For every base, not only this one');
const commandsSchema = z
  .array(z.string().trim().min(1))
  .min(1)
  .describe('Each in quotes; a final * matches any further arguments');

const allowAddOperation = defineOperation({
  name: 'allow.add',
  summary: 'Allow agents to run a command. Once a list exists, they can run only what it contains.',
  input: z.object({ commands: commandsSchema, everywhere: everywhereSchema }),
  positional: ['commands'],
  examples: ['allow add "npm test *" "npm run lint"', 'allow add "go test *" --everywhere'],
  effect: 'write',
  audience: 'people',
  run: ({ commands, everywhere }, { base }) => allowCommands(base, commands, everywhere),
  format: formatAllowLists,
  toJson: toSameJson,
});

const allowRemoveOperation = defineOperation({
  name: 'allow.remove',
  summary: 'Remove a command from the allow list.',
  input: z.object({ commands: commandsSchema, everywhere: everywhereSchema }),
  positional: ['commands'],
  effect: 'write',
  audience: 'people',
  run: ({ commands, everywhere }, { base }) => disallowCommands(base, commands, everywhere),
  format: formatAllowLists,
  toJson: toSameJson,
});

const allowOffOperation = defineOperation({
  name: 'allow.off',
  summary: 'Delete the allow list, so that it no longer restricts agents.',
  input: z.object({ everywhere: everywhereSchema }),
  effect: 'write',
  audience: 'people',
  run: ({ everywhere }, { base }) => removeAllowList(base, everywhere),
  format: formatAllowLists,
  toJson: toSameJson,
});

const allowListOperation = defineOperation({
  name: 'allow.list',
  summary: 'Show the commands that agents may run here.',
  input: z.object({}),
  effect: 'read',
  audience: 'people',
  run: (_, { base }) => getAllowListView(base),
  format: formatAllowLists,
  toJson: toSameJson,
});

export const operations = [allowAddOperation, allowRemoveOperation, allowOffOperation, allowListOperation];
