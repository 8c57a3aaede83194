import * as z from 'zod';
import { formatBlockDetails, formatRemovedBlock, formatSavedBlock } from '../formatters/index.ts';
import {
  addBlock,
  editBlock,
  formatBlockAnchor,
  getBlockDetails,
  MAX_BLOCK_ANCHORS,
  removeBlock,
  type SavedBlock,
} from '../map/index.ts';
import { defineOperation } from './operation.ts';
import { blockReferenceSchema, createLineSchema, mapBudgetSchema, recordNameSchema } from './schemas/map-fields.ts';

const anchorsSchema = z
  .array(z.string())
  .min(1)
  .max(MAX_BLOCK_ANCHORS)
  .describe('Files, symbols (a.ts#Cache.get), and at most one directory');
const optionalFields = {
  summary: createLineSchema(300).optional().describe('Its purpose, in one line'),
  chain: recordNameSchema.optional().describe('A chain to add it to, which is created if it does not exist'),
  after: z.string().optional().describe('The block that it follows in that chain. Default: the last'),
};

const toBlockJson = ({ block: { id, name, anchors } }: SavedBlock) => ({
  id,
  name,
  anchors: anchors.map(formatBlockAnchor),
});

export const operations = [
  defineOperation({
    name: 'block.add',
    summary: 'Add a block, anchored to existing code.',
    input: z.object({ name: recordNameSchema.describe("The block's name"), anchors: anchorsSchema, ...optionalFields }),
    positional: ['name', 'anchors'],
    examples: ['block add Cache src/cache.ts src/lru.ts#Lru --chain Storage', 'block add Fonts assets/fonts'],
    effect: 'write',
    storesText: true,
    run: (input, context) => addBlock(context, input),
    format: formatSavedBlock,
    toJson: toBlockJson,
  }),
  defineOperation({
    name: 'block.edit',
    summary: "Change a block's name, summary or anchors, or add it to another chain.",
    input: z.object({
      block: blockReferenceSchema,
      name: recordNameSchema.optional().describe('The new name'),
      anchors: anchorsSchema.optional(),
      ...optionalFields,
    }),
    positional: ['block'],
    examples: ['block edit utils --name Toolbox', 'block edit Cache --anchors src/cache'],
    effect: 'write',
    storesText: true,
    run: ({ block, ...changes }, context) => editBlock(context, block, changes),
    format: formatSavedBlock,
    toJson: toBlockJson,
  }),
  defineOperation({
    name: 'block.remove',
    summary: 'Remove a block and its links from the map. No source file is modified.',
    input: z.object({ block: blockReferenceSchema }),
    positional: ['block'],
    examples: ['block remove Cache'],
    effect: 'write',
    run: ({ block }, context) => removeBlock(context, block),
    format: formatRemovedBlock,
    toJson: ({ block }) => ({ id: block.id }),
  }),
  defineOperation({
    name: 'block.show',
    summary: "Show a block's code, links, documents, tasks and memories.",
    input: z.object({ block: blockReferenceSchema, budget: mapBudgetSchema }),
    positional: ['block'],
    examples: ['block show Cache', 'block show src/cache.ts'],
    effect: 'read',
    run: ({ block }, context) => getBlockDetails(context, block),
    format: formatBlockDetails,
    toJson: ({ qualifiedName: _, memories, ...block }) => ({ ...block, memories: memories.filter(({ id }) => id) }),
  }),
];
