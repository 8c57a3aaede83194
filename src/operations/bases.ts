import * as z from 'zod';
import { formatBaseListing, formatBaseRemoval, formatTrustedFiles } from '../formatters/index.ts';
import { listBases, removeBase, trustStore } from '../session/index.ts';
import { defineOperation } from './operation.ts';

const listOperation = defineOperation({
  name: 'bases',
  summary: 'List your bases with their persona and freshness, and regenerate CONTEXT-MESH.md.',
  input: z.object({}),
  examples: ['bases', 'bases --json'],
  effect: 'read',
  runsWhenOff: true,
  audience: 'people',
  run: () => listBases(),
  format: formatBaseListing,
  toJson: ({ activeBases, inactiveBases }) => [
    ...activeBases.map((node) => ({ ...node, status: 'active' as const })),
    ...inactiveBases,
  ],
});

const removeOperation = defineOperation({
  name: 'bases.remove',
  summary: 'Remove a base from the registry and the mesh. Its directory and store are not modified.',
  input: z.object({
    base: z.string().describe('Its path, or its name if that is unique'),
    purge: z
      .boolean()
      .optional()
      .describe('Also delete its data in the ctxos home directory: tasks, imports, audit trail and store backup'),
    yes: z.boolean().optional().describe('Purge without confirmation'),
  }),
  positional: ['base'],
  examples: ['bases remove ~/code/old-shop', 'bases remove old-shop --purge --yes'],
  effect: 'write',
  runsWhenOff: true,
  audience: 'people',
  run: (input, context) => removeBase(context, input),
  format: formatBaseRemoval,
  toJson: ({ root, purged }) => ({ root, purged }),
});

const trustOperation = defineOperation({
  name: 'bases.trust',
  summary: 'Trust the current core files, memories and documents as your own text, even if they were cloned or copied.',
  input: z.object({}),
  examples: ['bases trust'],
  effect: 'write',
  runsWhenOff: true,
  audience: 'people',
  run: (_input, context) => trustStore(context),
  format: formatTrustedFiles,
  toJson: ({ files }) => ({ files }),
});

export const operations = [listOperation, removeOperation, trustOperation];
