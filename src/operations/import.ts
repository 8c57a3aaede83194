import * as z from 'zod';
import {
  formatDistilResult,
  formatImportList,
  formatImportResult,
  formatUndoImportResult,
} from '../formatters/index.ts';
import { distilChats, listImports, runImport, undoImport } from '../transfer/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const importOperation = defineOperation({
  name: 'import',
  summary: 'Import chats, transcripts, rule files, notes or a bundle from a file, directory or zip.',
  input: z.object({
    path: z
      .string()
      .min(1)
      .describe(
        "A ChatGPT or Claude export; a coding editor's transcript or history; rule files; another tool's memory; a store; a bundle; or JSON Lines of {conversation, id, speaker, time, text}",
      ),
    scope: z.enum(['base', 'personal']).default('base').describe('`personal` makes it visible from every base'),
    format: z.string().optional().describe('Read only this format; `markdown` reads any Markdown as notes'),
    trust: z.boolean().default(false).describe('Trust this bundle or store, so that its memories need no review'),
    dryRun: z.boolean().default(false).describe('Count what it would add, and write nothing'),
  }),
  positional: ['path'],
  examples: ['import ~/Downloads/chatgpt-export.zip --scope personal', 'import . --dry-run'],
  effect: 'write',
  audience: 'people',
  pathArguments: { path: 'caller' },
  run: runImport,
  format: formatImportResult,
  toJson: toSameJson,
  hasFailed: ({ failures }) => failures.length > 0,
});

const importListOperation = defineOperation({
  name: 'import.list',
  summary: 'List the imports that can be undone, newest first.',
  input: z.object({}),
  examples: ['import list'],
  effect: 'read',
  audience: 'people',
  run: (_input, context) => listImports(context),
  format: formatImportList,
  toJson: toSameJson,
});

const importUndoOperation = defineOperation({
  name: 'import.undo',
  summary: 'Remove what an import added, except what was edited later.',
  input: z.object({ id: z.string().optional().describe("The import's id; default: the latest") }),
  positional: ['id'],
  examples: ['import undo', 'import undo i_3kq9x2'],
  effect: 'write',
  audience: 'people',
  run: ({ id }, context) => undoImport(id, context),
  format: formatUndoImportResult,
  toJson: toSameJson,
});

const factSchema = z.object({
  text: z.string().trim().min(1).max(1000),
  type: z.string(),
  cites: z.array(z.string()).min(1).max(10),
});

const importDistilOperation = defineOperation({
  name: 'import.distil',
  summary: "Get the next batch of the user's imported turns, and save facts from the previous batch as proposals.",
  input: z.object({
    facts: z.array(factSchema).max(50).default([]).describe('Each {text, type, cites: ["conversation/id"]}'),
    done: z.string().optional().describe('The cursor from the last batch; without it that batch is repeated'),
    scope: z.enum(['base', 'personal']).default('base').describe('Where the chats were imported'),
    budget: z.number().int().min(500).max(20_000).default(2000).describe('Tokens in a batch'),
  }),
  examples: ['import distil'],
  effect: 'write',
  storesText: true,
  run: distilChats,
  format: formatDistilResult,
  toJson: toSameJson,
});

export const operations = [importOperation, importListOperation, importUndoOperation, importDistilOperation];
