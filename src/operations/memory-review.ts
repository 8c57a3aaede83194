import * as z from 'zod';
import { formatReviewResult } from '../formatters/index.ts';
import {
  anchorTargetsSchema,
  approveMemories,
  confidenceSchema,
  confirmMemories,
  deleteMemories,
  expiresSchema,
  memoryIdsSchema,
  memoryTypeSchema,
  type ReviewResult,
  rejectMemories,
  restoreMemories,
  sensitivitySchema,
  setMemoriesPinned,
  stripIdBrackets,
  updateMemory,
} from '../memory/index.ts';
import { CtxosError } from '../platform/index.ts';
import { mergeApprovedStoreFiles } from '../transfer/index.ts';
import { defineOperation } from './operation.ts';

const idsInputSchema = z.object({ id: memoryIdsSchema });
const toReviewJson = ({ memories }: ReviewResult) => memories;

const memoryApproveOperation = defineOperation({
  name: 'memory.approve',
  summary: 'Approve memories, so that they are retrieved and, in a team, shared.',
  input: z.object({
    id: memoryIdsSchema.optional(),
    all: z.boolean().optional().describe('Every memory that `memory review` lists'),
  }),
  positional: ['id'],
  examples: ['memory approve m_3kq9x2ab', 'memory approve --all'],
  effect: 'write',
  audience: 'people',
  async run({ id, all }, context) {
    if (!id === !all) throw new CtxosError('bad_input', 'Pass either ids or --all.');
    const result = await approveMemories(context, id?.map(stripIdBrackets));
    return { ...result, mergeRemarks: await mergeApprovedStoreFiles(context, result.memories) };
  },
  format: (result) => [formatReviewResult(result), ...result.mergeRemarks].join('\n'),
  toJson: (result) => toReviewJson(result),
});

const memoryRejectOperation = defineOperation({
  name: 'memory.reject',
  summary: 'Reject memories. An agent cannot save the same text again.',
  input: idsInputSchema,
  positional: ['id'],
  examples: ['memory reject m_3kq9x2ab'],
  effect: 'write',
  audience: 'people',
  run: ({ id }, context) => rejectMemories(context, id.map(stripIdBrackets)),
  format: formatReviewResult,
  toJson: toReviewJson,
});

const memoryEditOperation = defineOperation({
  name: 'memory.edit',
  summary: 'Change a memory. A pending or rejected one keeps its status. Agents use `supersedes` instead.',
  input: z.object({
    id: z.string().describe("The memory's id"),
    text: z.string().optional().describe('The new text'),
    type: memoryTypeSchema.optional(),
    about: anchorTargetsSchema.optional(),
    sensitivity: sensitivitySchema.optional(),
    confidence: confidenceSchema.optional(),
    expires: expiresSchema.optional(),
    ifVersion: z
      .string()
      .optional()
      .describe(
        'Refuse unless it still has this `version`, from `--json`; default: the one that `memory get` last showed',
      ),
  }),
  positional: ['id', 'text'],
  examples: ['memory edit m_3kq9x2ab "Staging uses port 7312"', 'memory edit m_3kq9x2ab --sensitivity sensitive'],
  effect: 'write',
  storesText: true,
  audience: 'people',
  run: ({ id, ifVersion, ...changes }, context) => updateMemory(context, stripIdBrackets(id), changes, ifVersion),
  format: formatReviewResult,
  toJson: toReviewJson,
});

const memoryConfirmOperation = defineOperation({
  name: 'memory.confirm',
  summary: 'Confirm that memories are still true, which clears `re-verify` and any conflict among them.',
  input: z.object({
    id: memoryIdsSchema,
    about: anchorTargetsSchema.optional().describe('Anchors that replace the current ones'),
  }),
  positional: ['id'],
  examples: ['memory confirm m_3kq9x2ab'],
  effect: 'write',
  run: ({ id, about }, context) => confirmMemories(context, id.map(stripIdBrackets), about),
  format: formatReviewResult,
  toJson: toReviewJson,
});

const memoryDeleteOperation = defineOperation({
  name: 'memory.delete',
  summary: 'Soft-delete memories. They can be restored; `forget` erases them.',
  input: idsInputSchema,
  positional: ['id'],
  examples: ['memory delete m_3kq9x2ab'],
  effect: 'write',
  run: ({ id }, context) => deleteMemories(context, id.map(stripIdBrackets)),
  format: formatReviewResult,
  toJson: toReviewJson,
});

const memoryRestoreOperation = defineOperation({
  name: 'memory.restore',
  summary: 'Restore memories that were deleted or superseded, or whose files were removed.',
  input: idsInputSchema,
  positional: ['id'],
  examples: ['memory restore m_3kq9x2ab'],
  effect: 'write',
  run: ({ id }, context) => restoreMemories(context, id.map(stripIdBrackets)),
  format: formatReviewResult,
  toJson: toReviewJson,
});

const memoryPinOperation = defineOperation({
  name: 'memory.pin',
  summary: 'Pin memories, so that every brief starts with them.',
  input: idsInputSchema,
  positional: ['id'],
  examples: ['memory pin m_3kq9x2ab'],
  effect: 'write',
  run: ({ id }, context) => setMemoriesPinned(context, id.map(stripIdBrackets), true),
  format: formatReviewResult,
  toJson: toReviewJson,
});

const memoryUnpinOperation = defineOperation({
  name: 'memory.unpin',
  summary: 'Unpin memories.',
  input: idsInputSchema,
  positional: ['id'],
  examples: ['memory unpin m_3kq9x2ab'],
  effect: 'write',
  run: ({ id }, context) => setMemoriesPinned(context, id.map(stripIdBrackets), false),
  format: formatReviewResult,
  toJson: toReviewJson,
});

export const reviewOperations = [
  memoryApproveOperation,
  memoryRejectOperation,
  memoryEditOperation,
  memoryConfirmOperation,
  memoryPinOperation,
  memoryUnpinOperation,
  memoryDeleteOperation,
  memoryRestoreOperation,
];
