// Operations that only the app calls. It uses their JSON output, so they have no text.
import * as z from 'zod';
import { listReadmePaths, parseSource, readImageDataUrl, readProjectPage } from '../code/index.ts';
import { DOCUMENT_KINDS, DOCUMENT_STATUSES } from '../map/index.ts';
import { browseMemories, MEMORY_FILTERS, MEMORY_TYPES, SENSITIVITIES } from '../memory/index.ts';
import { computeChangeToken, listJournalEntries } from '../session/index.ts';
import { checkHubHealth, connectHub, projectIdSchema } from '../sync/index.ts';
import { MAX_BUNDLE_BYTES } from '../transfer/index.ts';
import { defineOperation, toSameJson } from './operation.ts';
import { createListPageFields } from './schemas/list-page.ts';
import { readingActions } from './screen-reading.ts';

export const MAX_UPLOAD_BYTES = 2 * 2 ** 30;

const pathInput = z.object({ path: z.string().min(1) });
const formatEmptyText = () => '';

export const screenActions = [
  ...readingActions,
  defineOperation({
    name: 'screen.readmes',
    summary: "List the project's README files, shallowest first.",
    input: z.object({}),
    effect: 'read',
    run: (_input, context) => listReadmePaths(context),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.page',
    summary: 'Read a project file, or list a directory. With symbol, also get the line that declares it.',
    input: pathInput.extend({ symbol: z.string().optional() }),
    effect: 'read',
    pathArguments: { path: 'base' },
    async run({ path, symbol }, context) {
      const page = readProjectPage(context, path);
      const parseResult = symbol && page.text ? await parseSource(path, page.text) : undefined;
      return {
        ...page,
        symbolLine: parseResult?.declarations.find(({ qualifiedName }) => qualifiedName === symbol)?.line,
      };
    },
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.image',
    summary: 'Read a project image as a data URL.',
    input: pathInput,
    effect: 'read',
    pathArguments: { path: 'base' },
    run: ({ path }, { base }) => readImageDataUrl(base, path),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.options',
    summary: "Get the choices and size limits of the app's forms.",
    input: z.object({}),
    effect: 'read',
    run: () => ({
      documentKinds: DOCUMENT_KINDS,
      documentStatuses: DOCUMENT_STATUSES,
      memoryTypes: MEMORY_TYPES,
      sensitivities: SENSITIVITIES,
      maxUploadBytes: MAX_UPLOAD_BYTES,
      maxBundleBytes: MAX_BUNDLE_BYTES,
    }),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.memories',
    summary: 'Get one page of memories, with their authors, conflicts and predecessors.',
    input: z.object({
      filter: z.enum(MEMORY_FILTERS).default('all'),
      search: z.string().default(''),
      ...createListPageFields(50),
    }),
    effect: 'read',
    audience: 'people',
    run: (input, context) => browseMemories(context, input),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.journal',
    summary: "Get one page of the journal's entries, newest first.",
    input: z.object(createListPageFields(10)),
    effect: 'read',
    run: (page, { base }) => listJournalEntries(base, page),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.hub-health',
    summary: "Check now whether the hub responds and accepts this base's token.",
    input: z.object({}),
    effect: 'read',
    run: (_input, { base }) => checkHubHealth(base),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'screen.hub-connect',
    summary: 'Run hub.connect with a token from a form.',
    input: z.object({ url: z.string().trim(), project: projectIdSchema, token: z.string().min(1) }),
    effect: 'write',
    audience: 'people',
    run: connectHub,
    format: formatEmptyText,
    toJson: ({ url, project }) => ({ url, project }),
  }),
  defineOperation({
    name: 'screen.pulse',
    summary: 'Get a token that changes whenever the data shown in the app changes.',
    input: z.object({}),
    effect: 'read',
    run: (_input, { base }) => computeChangeToken(base),
    format: formatEmptyText,
    toJson: toSameJson,
  }),
];
