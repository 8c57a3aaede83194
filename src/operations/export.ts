import * as z from 'zod';
import { formatExportResult, toExportJson } from '../formatters/index.ts';
import { expiresSchema, MEMORY_SCOPES, SENSITIVITIES } from '../memory/index.ts';
import { exportPersonalBundle } from '../sync/index.ts';
import { exportBundle, exportInstructionText } from '../transfer/index.ts';
import { defineOperation } from './operation.ts';

const requestSchema = z.object({
  file: z.string().min(1).optional().describe("FILE.zip; with `to`, a file instead of that tool's default"),
  all: z.boolean().default(false).describe('All your bases and your vault, for `bundle merge` on your other machine'),
  to: z
    .enum(['agents', 'claude', 'cursor', 'text'])
    .optional()
    .describe('AGENTS.md, CLAUDE.md, a Cursor rule, or text to paste into a chat'),
  type: z.array(z.string()).optional().describe("Only memories of these types, and none of the store's other files"),
  scope: z.array(z.enum(MEMORY_SCOPES)).min(1).default(['base']).describe('Repeat it for both'),
  sensitivity: z.array(z.enum(SENSITIVITIES)).min(1).default(['public', 'internal']).describe('Repeat it for several'),
  pending: z.boolean().default(false).describe('Include memories that await review'),
  chats: z.boolean().default(false).describe('Include the imported chats. Only --all exports captured chats'),
  update: z.boolean().default(true).describe('--no-update: the receiver may not change it'),
  share: z.boolean().default(true).describe('--no-share: the receiver may not export, commit or sync it'),
  retainUntil: expiresSchema.optional().describe('The date from which the receiver may not retain it'),
  budget: z.number().int().min(100).optional().describe('With `to`, the maximum tokens; default 2000, or 350 for text'),
  force: z.boolean().default(false).describe('Overwrite an existing file'),
  dryRun: z.boolean().default(false).describe('Show what would be exported, and write nothing'),
});

const exportOperation = defineOperation({
  name: 'export',
  summary: "Write a signed bundle that is readable without ctxos, or another tool's instruction file.",
  input: requestSchema,
  positional: ['file'],
  examples: [
    'export context.zip',
    'export client.zip --type workflow --no-share --retain-until 2030-01-01',
    'export --to agents',
    'export everything.zip --all',
  ],
  effect: 'write',
  audience: 'people',
  run: async (input, context) => {
    if (input.all) return exportPersonalBundle(input, context);
    return input.to ? exportInstructionText(input, input.to, context) : exportBundle(input, context);
  },
  format: formatExportResult,
  toJson: toExportJson,
  hasFailed: (result) => 'failures' in result && result.failures.length > 0,
});

export const operations = [exportOperation];
