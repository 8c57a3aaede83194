import * as z from 'zod';
import { listRecentChanges, readRecordedChange, undoChange } from '../code/index.ts';
import { hasRunFailed } from '../execution/index.ts';
import {
  formatChangeList,
  formatChangePreview,
  formatChangeResult,
  formatRecordedChange,
  formatUndoResult,
  formatVerdictEffects,
  toChangeJson,
  toRecordedChangeJson,
} from '../formatters/index.ts';
import { applyAndVerifyChange, previewChange } from '../session/index.ts';
import { defineOperation } from './operation.ts';
import { changeSchema } from './schemas/change.ts';
import { replyBudgetSchema } from './schemas/code-fields.ts';

const changeIdSchema = z.string().optional().describe('A change id, such as `c3`. Default: the newest');

// It declares no lock, because the `changes` lock must be released while the verify command runs.
const changeOperation = defineOperation({
  ...changeSchema,
  async run(input, context) {
    if (!input.dryRun) return applyAndVerifyChange(context, input, formatVerdictEffects);
    const plan = await previewChange(context, input);
    return { kind: 'preview' as const, ...plan, text: await formatChangePreview(plan) };
  },
  format: (result) => (result.kind === 'preview' ? result.text : formatChangeResult(result)),
  toJson: (result) => (result.kind === 'preview' ? undefined : toChangeJson(result)),
  hasFailed(result) {
    if (result.kind === 'applied' && result.run) return hasRunFailed(result.run);
    return result.syntaxErrors.length > 0 || (result.kind === 'applied' && result.runError !== undefined);
  },
});

export const operations = [
  changeOperation,
  defineOperation({
    name: 'change.list',
    summary: 'List recent changes, newest first.',
    input: z.object({ limit: z.number().int().min(1).max(200).default(15).describe('Maximum number of changes') }),
    effect: 'read',
    run: ({ limit }, { base }) => listRecentChanges(base, limit),
    format: formatChangeList,
    toJson: ({ entries }) => entries,
  }),
  defineOperation({
    name: 'change.diff',
    summary: 'Show the diff of a change.',
    input: z.object({
      id: changeIdSchema,
      path: z.string().optional().describe('Only this file'),
      budget: replyBudgetSchema,
    }),
    positional: ['id'],
    examples: ['change diff', 'change diff c3 --path src/cache.ts'],
    effect: 'read',
    async run(input, context) {
      const change = readRecordedChange(context, input);
      return { ...change, text: await formatRecordedChange(change, input.budget) };
    },
    format: ({ text }) => text,
    toJson: (change) => toRecordedChangeJson(change),
  }),
  defineOperation({
    name: 'change.undo',
    summary: 'Revert a change, restoring deleted files and preserving later edits.',
    input: z.object({ id: changeIdSchema }),
    positional: ['id'],
    examples: ['change undo', 'change undo c3'],
    effect: 'write',
    locks: ['changes'],
    run: ({ id }, context) => undoChange(context, id),
    format: formatUndoResult,
    toJson: ({ id, changes }) => ({ id, files: changes.map(({ path }) => path) }),
  }),
];
