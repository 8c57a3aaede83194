// Operations that only the app's map, code, change, receipt, chat, search and audit views call.
import * as z from 'zod';
import { listRecentChanges, readRecordedChange } from '../code/index.ts';
import { countRuns, getRunSummary, indexLog, listRunSummaries, readLogLines } from '../execution/index.ts';
import { toFileDiffJson } from '../formatters/index.ts';
import { drawMap, getStationDetails } from '../map/index.ts';
import { readChatOverview, readMemoryPreviews } from '../memory/index.ts';
import { SEARCH_KINDS, searchEverything } from '../session/index.ts';
import { queryAuditLog } from '../workspace/index.ts';
import { defineOperation, toSameJson } from './operation.ts';
import { createListPageFields } from './schemas/list-page.ts';

const idSchema = z.string().min(1);
const pageFields = createListPageFields(50);
const formatEmptyText = () => '';

export const readingActions = [
  defineOperation({
    name: 'screen.map',
    summary: 'Draw the map, with lines wrapped to a width in pixels.',
    input: z.object({ width: z.int().min(1).optional() }),
    effect: 'read',
    run: ({ width }, context) => drawMap(context, width),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.station',
    summary: "Get a block's own source, files and memories, with its links, documents and tasks.",
    input: z.object({ block: idSchema }),
    effect: 'read',
    run: ({ block }, context) => getStationDetails(context, block),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.changes',
    summary: 'List one page of the changes, newest first.',
    input: z.object(pageFields),
    effect: 'read',
    run: ({ offset, limit }, { base }) => listRecentChanges(base, limit, offset),
    format: formatEmptyText,
    toJson: ({ entries, totalCount }) => ({ entries, total: totalCount }),
  }),
  defineOperation({
    name: 'screen.change',
    summary: "Get the diffs of one page of a change's files.",
    input: z.object({ id: idSchema, ...pageFields }),
    effect: 'read',
    run({ id, offset, limit }, context) {
      const { changes, ...change } = readRecordedChange(context, { id });
      return { ...change, files: changes.slice(offset, offset + limit).map(toFileDiffJson), total: changes.length };
    },
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.runs',
    summary: 'List one page of the runs, newest first.',
    input: z.object(pageFields),
    effect: 'read',
    run: async ({ offset, limit }, context) => ({
      runs: await listRunSummaries(context, limit, offset),
      total: countRuns(context.base),
    }),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.run',
    summary: 'Get one run, with its receipt and its stored reply.',
    input: z.object({ id: idSchema }),
    effect: 'read',
    run: ({ id }, context) => getRunSummary(context, id),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.log-index',
    summary: "Locate the failures and the matches of a text in a run's log.",
    input: z.object({ id: idSchema, query: z.string().optional() }),
    effect: 'read',
    run: async ({ id, query }, { base }) => ({ index: await indexLog(base, id, query) }),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.log',
    summary: "Read a range of lines of a run's log.",
    input: z.object({ id: idSchema, query: z.string().optional(), ...pageFields }),
    effect: 'read',
    run: async (input, { base }) => ({ offset: input.offset, lines: await readLogLines(base, input) }),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.chat',
    summary: 'Get what a chat was asked, changed and proved, and one page of its timeline.',
    input: z.object({
      id: idSchema,
      kind: z.enum(['turn', 'context', 'files', 'receipt', 'nomination']).optional(),
      citation: z.string().optional(),
      offset: z.int().min(0).optional(),
      limit: pageFields.limit,
    }),
    effect: 'read',
    run: (input, context) => readChatOverview(context, input),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.search',
    summary: 'Search stations, chains, files, documents, memories and chats, exact matches first.',
    input: z.object({
      query: z.string().trim().min(1).max(500),
      kind: z.enum(SEARCH_KINDS).optional(),
      limit: pageFields.limit,
    }),
    effect: 'read',
    run: (input, context) => searchEverything(context, input),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.audit',
    summary: 'List one page of the audit trail, with the text of the memories that it names.',
    input: z.object({
      id: z.string().optional(),
      event: z.string().optional(),
      client: z.string().optional(),
      since: z.iso.datetime().optional(),
      ...pageFields,
    }),
    effect: 'read',
    async run(input, context) {
      const page = queryAuditLog(context.base, input);
      const ids = page.entries.flatMap((entry) => entry.ids);
      return { ...page, previews: [...(await readMemoryPreviews(context, ids))] };
    },
    format: formatEmptyText,
    toJson: toSameJson,
  }),
];
