import * as z from 'zod';
import { formatRemovedChain, formatSavedChain } from '../formatters/index.ts';
import { addChain, type Chain, editChain, HEX_COLOR_PATTERN, removeChain } from '../map/index.ts';
import { defineOperation } from './operation.ts';
import { blockListSchema, recordNameSchema } from './schemas/map-fields.ts';

const chainSchema = z.string().min(1).describe("A chain's id or name");
const blocksSchema = blockListSchema.describe('Its blocks, in order');
const colorSchema = z
  .string()
  .regex(HEX_COLOR_PATTERN, 'expected a color such as #1670d0')
  .optional()
  .describe('As #rrggbb');

const toChainJson = ({ id, name, blocks }: Chain) => ({ id, name, blocks });

export const operations = [
  defineOperation({
    name: 'chain.add',
    summary: 'Add a chain: an ordered list of blocks. A block can be in several chains.',
    input: z.object({
      name: recordNameSchema.describe("The chain's name"),
      blocks: blocksSchema.default([]),
      color: colorSchema,
    }),
    positional: ['name', 'blocks'],
    examples: ['chain add "Request path" router context render'],
    effect: 'write',
    storesText: true,
    run: (input, context) => addChain(context, input),
    format: formatSavedChain,
    toJson: toChainJson,
  }),
  defineOperation({
    name: 'chain.edit',
    summary: "Change a chain's name or color, or set its blocks and their order.",
    input: z.object({
      chain: chainSchema,
      name: recordNameSchema.optional().describe('The new name'),
      blocks: blocksSchema.optional(),
      color: colorSchema,
    }),
    positional: ['chain', 'blocks'],
    examples: ['chain edit utils --name Toolbox', 'chain edit "Request path" router auth context render'],
    effect: 'write',
    storesText: true,
    run: ({ chain, ...changes }, context) => editChain(context, chain, changes),
    format: formatSavedChain,
    toJson: toChainJson,
  }),
  defineOperation({
    name: 'chain.remove',
    summary: 'Remove a chain, but not its blocks.',
    input: z.object({ chain: chainSchema }),
    positional: ['chain'],
    examples: ['chain remove "Request path"'],
    effect: 'write',
    run: ({ chain }, context) => removeChain(context, chain),
    format: formatRemovedChain,
    toJson: ({ id }) => ({ id }),
  }),
];
