import * as z from 'zod';
import { formatJournalArchive, formatJournalPage } from '../formatters/index.ts';
import { archiveJournal, readJournalPage } from '../session/index.ts';
import { defineOperation, toSameJson } from './operation.ts';
import { textPageFields } from './schemas/text-page.ts';

const listOperation = defineOperation({
  name: 'journal.list',
  summary: "Show the journal's newest entries.",
  input: z.object({
    limit: z.int().min(1).max(1000).default(10).describe('Maximum number of entries'),
    ...textPageFields,
  }),
  examples: ['journal list', 'journal list --limit 3'],
  effect: 'read',
  run: (input, context) => readJournalPage(context, input),
  format: formatJournalPage,
  toJson: ({ entries }) => entries,
});

const archiveOperation = defineOperation({
  name: 'journal.archive',
  summary: 'Move old journal entries to journal/YYYY.md, where recall still finds them.',
  input: z.object({
    keep: z.int().min(0).default(50).describe('Number of newest entries to leave in the journal'),
    before: z.iso.date().optional().describe('Move the entries older than this date (YYYY-MM-DD), ignoring keep'),
    dryRun: z.boolean().optional().describe('Only report what would move'),
  }),
  examples: ['journal archive', 'journal archive --before 2026-01-01'],
  effect: 'write',
  run: (input, context) => archiveJournal(context, input),
  format: (result, { dryRun }) => formatJournalArchive(result, dryRun),
  toJson: toSameJson,
});

export const operations = [listOperation, archiveOperation];
