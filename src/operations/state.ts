import * as z from 'zod';
import { formatSectionVersions, formatStatePage } from '../formatters/index.ts';
import { listSectionVersions, readStatePage, restoreSectionVersion, STATE_KEYS } from '../session/index.ts';
import { defineOperation, toSameJson } from './operation.ts';
import { textPageFields } from './schemas/text-page.ts';

const sectionSchema = z.enum([...STATE_KEYS, 'persona']);

const showOperation = defineOperation({
  name: 'state.show',
  summary: 'Show the full text of the state, one of its sections, or the persona.',
  input: z.object({
    section: sectionSchema.optional().describe("Default: the whole state, with teammates' focus and next steps"),
    ...textPageFields,
  }),
  positional: ['section'],
  examples: ['state show', 'state show threads'],
  effect: 'read',
  run: (input, context) => readStatePage(context, input),
  format: (result, { section }) => formatStatePage(result, section),
  toJson: ({ sections, otherText, freshness, teammates }) => ({
    ...sections,
    ...(otherText && { other: otherText }),
    stale: freshness.stale,
    ...(teammates.length > 0 && { teammates }),
  }),
});

const historyOperation = defineOperation({
  name: 'state.history',
  summary: 'List the replaced versions of the persona or of a section of the state, newest first.',
  input: z.object({ section: sectionSchema }),
  positional: ['section'],
  examples: ['state history persona'],
  effect: 'read',
  run: ({ section }, context) => listSectionVersions(context, section),
  format: (versions, { section }) => formatSectionVersions(versions, section),
  toJson: toSameJson,
});

const restoreOperation = defineOperation({
  name: 'state.restore',
  summary: 'Restore a replaced version of the persona or of a section of the state.',
  input: z.object({
    section: sectionSchema,
    number: z.int().min(1).default(1).describe('A version from state.history; 1 is the one replaced last'),
  }),
  positional: ['section', 'number'],
  examples: ['state restore persona', 'state restore threads 2'],
  effect: 'write',
  run: ({ section, number }, context) => restoreSectionVersion(context, { section, version: number }),
  format: ({ replacedAt }, { section }, { base }) =>
    `Restored ${section} in the base ${base.root} to the text that was replaced at ${replacedAt}.`,
  toJson: toSameJson,
});

export const operations = [showOperation, historyOperation, restoreOperation];
