import * as z from 'zod';
import { formatAddedLink, formatRemovedLinks } from '../formatters/index.ts';
import { addLink, LINK_TYPES, removeLinks } from '../map/index.ts';
import { defineOperation } from './operation.ts';
import { blockReferenceSchema } from './schemas/map-fields.ts';

const endpointFields = { from: blockReferenceSchema, to: blockReferenceSchema };
const linkTypeSchema = z.enum(LINK_TYPES).describe('The relation of `from` to `to`');

export const operations = [
  defineOperation({
    name: 'link.add',
    summary: 'Link two blocks. A manually added link is always drawn.',
    input: z.object({ ...endpointFields, type: linkTypeSchema.default('depends-on') }),
    positional: ['from', 'to', 'type'],
    examples: ['link add Checkout Payments calls'],
    effect: 'write',
    run: (input, context) => addLink(context, input),
    format: formatAddedLink,
    toJson: ({ link: { id, from, to, type } }) => ({ id, from, to, type }),
  }),
  defineOperation({
    name: 'link.remove',
    summary: 'Remove the links from one block to another.',
    input: z.object({ ...endpointFields, type: linkTypeSchema.optional().describe('Default: every type') }),
    positional: ['from', 'to', 'type'],
    examples: ['link remove Checkout Payments'],
    effect: 'write',
    run: (input, context) => removeLinks(context, input),
    format: formatRemovedLinks,
    toJson: (links) => ({ ids: links.map(({ id }) => id) }),
  }),
];
