import * as z from 'zod';
import { forgetMemories } from '../erasure/index.ts';
import { formatForgetPrompt, formatForgetResult, toForgetJson } from '../formatters/index.ts';
import { defineOperation } from './operation.ts';

const forgetInputSchema = z.object({
  id: z.array(z.string().min(1)).optional().describe('Memory or artifact ids, or turns as recall cites them'),
  text: z.string().optional().describe('Words to erase everywhere, with each memory and chat turn that contains them'),
  conversation: z.string().optional().describe('An imported conversation'),
  expired: z.boolean().optional().describe('Every memory whose retention period has ended'),
  deleted: z.boolean().optional().describe('Every memory that was deleted, or whose file was removed'),
  yes: z.boolean().optional().describe('Erase without confirmation. Otherwise show a preview'),
});

export const memoryForgetOperation = defineOperation({
  name: 'memory.forget',
  summary: 'Erase memories permanently, with every copy that ctxos holds, and check that none is left.',
  input: forgetInputSchema,
  positional: ['id'],
  examples: [
    'memory forget m_3kq9x2ab',
    'memory forget m_3kq9x2ab --yes',
    'memory forget --text "Project Heron"',
    'memory forget --expired --yes',
  ],
  effect: 'write',
  audience: 'people',
  run: ({ yes, ...selection }, context) =>
    forgetMemories(context, selection, async (preview) => {
      if (yes) return true;
      const answer = await context.ask?.(formatForgetPrompt(preview));
      return answer === undefined ? undefined : /^y(es)?$/i.test(answer);
    }),
  format: (result, _input, { caller }) => formatForgetResult(result, caller),
  toJson: toForgetJson,
  hasFailed: (result) => result.outcome === 'erased' && !result.check.clean,
});
