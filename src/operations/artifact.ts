import * as z from 'zod';
import {
  formatAddedArtifact,
  formatArtifactContent,
  formatArtifactLine,
  formatArtifactPage,
} from '../formatters/index.ts';
import {
  deleteArtifact,
  listArtifactPage,
  readArtifact,
  saveArtifact,
  sensitivitySchema,
  stripIdBrackets,
} from '../memory/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const artifactIdSchema = z.string().describe("The artifact's id");

const artifactAddOperation = defineOperation({
  name: 'artifact.add',
  summary: 'Copy a file into the store, addressed by content hash, and record its source. Its text can be recalled.',
  input: z.object({
    path: z.string().optional().describe('The file to store'),
    content: z.string().optional().describe('Text to store instead of path; requires name'),
    name: z.string().min(1).max(200).optional().describe("Default: the file's name"),
    description: z.string().max(2000).optional().describe('What it is'),
    source: z.string().max(500).optional().describe('Where it came from; default: its path'),
    memories: z.array(z.string()).max(100).default([]).describe('The ids of the memories that it supports'),
    sensitivity: sensitivitySchema.optional(),
  }),
  positional: ['path'],
  examples: ['artifact add notes/load-test.md --description "March load test" --memories m_3kq9x2ab'],
  effect: 'write',
  run: (input, context) => saveArtifact(context, { ...input, memories: input.memories.map(stripIdBrackets) }),
  format: formatAddedArtifact,
  toJson: ({ artifact, secretCount }) => artifact && { ...artifact, redacted: secretCount },
});

const artifactListOperation = defineOperation({
  name: 'artifact.list',
  summary: 'List the artifacts, newest first.',
  input: z.object({
    memory: z.string().optional().describe('Only those that support this memory'),
    offset: z.number().int().min(0).default(0).describe('The number of items to skip'),
  }),
  examples: ['artifact list'],
  effect: 'read',
  run: ({ memory, offset }, context) =>
    listArtifactPage(context, { memoryId: memory && stripIdBrackets(memory), offset, formatLine: formatArtifactLine }),
  format: formatArtifactPage,
  toJson: ({ artifacts }) => artifacts,
});

const artifactReadOperation = defineOperation({
  name: 'artifact.read',
  summary: "Show an artifact's text, or its path if it is binary.",
  input: z.object({
    id: artifactIdSchema,
    from: z.number().int().min(0).default(0).describe('The character offset to start at'),
    budget: z.number().int().min(100).max(100_000).default(2000).describe('The maximum reply size, in tokens'),
  }),
  positional: ['id'],
  examples: ['artifact read m_3kq9x2ab'],
  effect: 'read',
  run: ({ id }, context) => readArtifact(context, stripIdBrackets(id)),
  format: formatArtifactContent,
  toJson: toSameJson,
});

const artifactRemoveOperation = defineOperation({
  name: 'artifact.remove',
  summary: 'Remove an artifact from the store. memory.restore undoes that; `forget` erases it.',
  input: z.object({ id: artifactIdSchema }),
  positional: ['id'],
  examples: ['artifact remove m_3kq9x2ab'],
  effect: 'write',
  run: ({ id }, context) => deleteArtifact(context, stripIdBrackets(id)),
  format: ({ id }) => `${id} removed`,
  toJson: toSameJson,
});

export const operations = [artifactAddOperation, artifactListOperation, artifactReadOperation, artifactRemoveOperation];
