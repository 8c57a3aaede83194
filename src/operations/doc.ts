import * as z from 'zod';
import {
  formatAddedDocument,
  formatDocumentDetails,
  formatDocumentList,
  formatEditedDocument,
  formatRemovedDocument,
} from '../formatters/index.ts';
import {
  addDocument,
  DOCUMENT_KINDS,
  DOCUMENT_STATUSES,
  editDocument,
  getDocumentDetails,
  listDocumentSummaries,
  MAX_DOCUMENT_BODY_LENGTH,
  removeDocument,
} from '../map/index.ts';
import { recordSyncRemovals } from '../sync/index.ts';
import { defineOperation, toSameJson } from './operation.ts';
import {
  blockListSchema,
  blockReferenceSchema,
  createProseSchema,
  mapBudgetSchema,
  recordTitleSchema,
} from './schemas/map-fields.ts';

const docSchema = z.string().min(1).describe("A document's id (its path under docs/, without .md) or title");
const kindSchema = z
  .enum(DOCUMENT_KINDS)
  .describe('An accepted rule or decision is shown with the code that it applies to');
const statusSchema = z.enum(DOCUMENT_STATUSES).describe('Default: `accepted` for a rule or decision, else `draft`');
const contentFields = {
  body: createProseSchema(MAX_DOCUMENT_BODY_LENGTH).optional().describe('Markdown'),
  status: statusSchema.optional(),
  blocks: blockListSchema.optional().describe('The blocks that it applies to'),
  about: z
    .array(z.string())
    .max(50)
    .optional()
    .describe('Files, symbols, directories or globs. A rule with neither these nor blocks applies to all code'),
};

export const operations = [
  defineOperation({
    name: 'doc.add',
    summary: 'Write a proposal, audit, decision, rule or note.',
    input: z.object({
      kind: kindSchema,
      title: recordTitleSchema.describe('For a short rule, the rule itself'),
      ...contentFields,
    }),
    positional: ['kind', 'title', 'body'],
    examples: [
      'doc add rule "Money is whole cents" --about src/billing',
      'doc add decision "Use SQLite" "It needs no server." --blocks Storage',
    ],
    effect: 'write',
    storesText: true,
    run: (input, context) => addDocument(context, input),
    format: formatAddedDocument,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'doc.edit',
    summary: "Change a document's status, title, body or scope.",
    input: z.object({
      doc: docSchema,
      kind: kindSchema.optional(),
      title: recordTitleSchema.optional().describe('The new title'),
      ...contentFields,
    }),
    positional: ['doc'],
    examples: ['doc edit use-sqlite --status superseded'],
    effect: 'write',
    storesText: true,
    run: ({ doc, ...changes }, context) => editDocument(context, doc, changes),
    format: formatEditedDocument,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'doc.list',
    summary: 'List the documents.',
    input: z.object({
      kind: kindSchema.optional().describe('Only this kind'),
      status: statusSchema.optional().describe('Only this status'),
      block: blockReferenceSchema.optional(),
      budget: mapBudgetSchema,
    }),
    positional: ['kind'],
    examples: ['doc list', 'doc list rule --status accepted'],
    effect: 'read',
    run: (input, context) => listDocumentSummaries(context, input),
    format: formatDocumentList,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'doc.show',
    summary: 'Show a document.',
    input: z.object({
      doc: docSchema,
      from: z.int().min(0).default(0).describe('The character offset to continue from, after a truncated reply'),
      budget: mapBudgetSchema,
    }),
    positional: ['doc'],
    examples: ['doc show use-sqlite'],
    effect: 'read',
    run: ({ doc }, context) => getDocumentDetails(context, doc),
    format: formatDocumentDetails,
    toJson: ({ blockNames: _, ...document }) => document,
  }),
  defineOperation({
    name: 'doc.remove',
    summary: "Delete a document's file. Agents set its status to rejected or superseded instead.",
    input: z.object({ doc: docSchema }),
    positional: ['doc'],
    examples: ['doc remove use-sqlite'],
    effect: 'write',
    audience: 'people',
    run: ({ doc }, context) =>
      removeDocument(context, doc, (file) => recordSyncRemovals(context.base, [`file/${file}`])),
    format: formatRemovedDocument,
    toJson: toSameJson,
  }),
];
