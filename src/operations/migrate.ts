import * as z from 'zod';
import { formatItemQuestion, formatMigrationPreview, formatMigrationResult } from '../formatters/index.ts';
import { MEMORY_SCOPES, OWNERSHIPS } from '../memory/index.ts';
import { runMigrate } from '../transfer/index.ts';
import { defineOperation } from './operation.ts';

const requestSchema = z.object({
  to: z.enum(OWNERSHIPS).describe('The new owner'),
  into: z
    .string()
    .optional()
    .describe('The base that receives it; default: your personal memory for `personal`, else this base'),
  out: z.string().optional().describe('Write it to a bundle, FILE.zip, instead'),
  scope: z.enum(MEMORY_SCOPES).default('base').describe("What to move: this base's memory, or your personal memory"),
  include: z
    .array(z.string())
    .default([])
    .describe('The id of a memory to migrate although it would be withheld, as all that leave an organisation are'),
  organisation: z.string().optional().describe("A name to redact from migrated text; default: the manifest's name"),
  all: z.boolean().default(false).describe('List every memory in the preview'),
  yes: z.boolean().default(false).describe('Migrate without confirmation; otherwise show a preview'),
});

const migrateOperation = defineOperation({
  name: 'migrate',
  summary: 'Move memory to another owner, after a preview of what is kept, re-scoped, redacted or withheld.',
  input: requestSchema,
  positional: ['to'],
  examples: [
    'migrate --to personal',
    'migrate --to personal --out mine.zip --include m_3kq9x2ab --yes',
    'migrate --to team --into ../platform --yes',
  ],
  effect: 'write',
  audience: 'people',
  run(input, context) {
    const askYesNo = async (question: string) => /^y(es)?$/i.test((await context.ask?.(`${question} [y/N]`)) ?? '');
    return runMigrate(input, context, {
      chooseItem: input.yes || !context.ask ? undefined : (item) => askYesNo(formatItemQuestion(item)),
      confirm: async (preview) => input.yes || askYesNo(`${formatMigrationPreview(preview, input.all)}\nMigrate?`),
    });
  },
  format: (result, input, { ask }) =>
    formatMigrationResult(result, { ...input, wasPrompted: !input.yes && ask !== undefined }),
  toJson: ({ effect: _effect, ...json }) => json,
});

export const operations = [migrateOperation];
