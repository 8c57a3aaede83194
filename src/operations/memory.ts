import * as z from 'zod';
import {
  EMPTY_REVIEW_QUEUE,
  formatInstructionReview,
  formatMemoryDetails,
  formatMemoryFileCheck,
  formatMemoryPage,
} from '../formatters/index.ts';
import {
  checkMemoryFiles,
  getMemoryDetails,
  listInstructionsForReview,
  listMemoryPage,
  listReviewPage,
  MEMORY_STATUSES,
  type MemoryPage,
  memoryScopeSchema,
  memoryTypeSchema,
  stripIdBrackets,
} from '../memory/index.ts';
import { memoryForgetOperation } from './memory-forget.ts';
import { reviewOperations } from './memory-review.ts';
import { defineOperation, toSameJson } from './operation.ts';

const pagingFields = {
  offset: z.number().int().min(0).default(0).describe('The number of items to skip'),
  budget: z.number().int().min(100).max(100_000).default(1500).describe('The maximum reply size, in tokens'),
};

const toMemoryListJson = ({ memories }: MemoryPage) => memories;

const memoryListOperation = defineOperation({
  name: 'memory.list',
  summary: 'List memories, newest first, except deleted ones.',
  input: z.object({
    type: memoryTypeSchema.optional(),
    scope: memoryScopeSchema.optional(),
    status: z.enum(MEMORY_STATUSES).optional().describe('Only those with this status'),
    about: z.string().optional().describe('Only those anchored to this file, directory or symbol'),
    stale: z.boolean().optional().describe('Only those to re-verify'),
    ...pagingFields,
  }),
  examples: ['memory list --type workflow', 'memory list --stale', 'memory list --json'],
  effect: 'read',
  run: ({ offset, budget, ...query }, context) => listMemoryPage(context, query, { offset, budget }),
  format: (page) => formatMemoryPage(page, 'No memories.'),
  toJson: toMemoryListJson,
});

const memoryReviewOperation = defineOperation({
  name: 'memory.review',
  summary: 'List the memories that await review, oldest first.',
  input: z.object(pagingFields),
  examples: ['memory review'],
  effect: 'read',
  run: async (input, context) => ({
    page: await listReviewPage(context, input),
    instructions: await listInstructionsForReview(context),
  }),
  format: ({ page, instructions }) =>
    [formatMemoryPage(page, instructions.total > 0 ? '' : EMPTY_REVIEW_QUEUE), formatInstructionReview(instructions)]
      .filter(Boolean)
      .join('\n\n'),
  toJson: ({ page }) => toMemoryListJson(page),
});

const memoryGetOperation = defineOperation({
  name: 'memory.get',
  summary: 'Show one memory in full, with its history and sources.',
  input: z.object({
    id: z.string().describe("The memory's id"),
    from: z.number().int().min(0).default(0).describe('The character offset to start at'),
    budget: pagingFields.budget.default(2000),
  }),
  positional: ['id'],
  examples: ['memory get m_3kq9x2ab'],
  effect: 'read',
  run: ({ id }, context) => getMemoryDetails(context, stripIdBrackets(id)),
  format: formatMemoryDetails,
  toJson: ({ memory, version, labels, resolutions }) => ({ ...memory, version, labels, places: resolutions }),
});

const memoryCheckOperation = defineOperation({
  name: 'memory.check',
  summary: 'List the memory files that could not be read, with the cause.',
  input: z.object({}),
  examples: ['memory check'],
  effect: 'read',
  run: (_, context) => checkMemoryFiles(context),
  format: formatMemoryFileCheck,
  toJson: toSameJson,
  hasFailed: ({ problems }) => problems.length > 0,
});

export const operations = [
  memoryListOperation,
  memoryGetOperation,
  memoryReviewOperation,
  ...reviewOperations,
  memoryForgetOperation,
  memoryCheckOperation,
];
