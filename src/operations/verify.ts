import * as z from 'zod';
import { hasRunFailed, stopRun } from '../execution/index.ts';
import { formatRunResult, toRunJson } from '../formatters/index.ts';
import { runVerification } from '../session/index.ts';
import { defineOperation } from './operation.ts';
import { verifySchema } from './schemas/verify.ts';

export const operations = [
  defineOperation({
    ...verifySchema,
    run: runVerification,
    format: formatRunResult,
    toJson: toRunJson,
    hasFailed: hasRunFailed,
  }),
  defineOperation({
    name: 'verify.stop',
    summary: 'Stop a running command and all its child processes.',
    input: z.object({
      handle: z.string().optional().describe('The id of the run; required only if several are active'),
    }),
    positional: ['handle'],
    effect: 'write',
    run: ({ handle }, context) => stopRun(handle, context),
    format: (result) => (result ? formatRunResult(result) : 'No command is running.'),
    toJson: (result) => result && toRunJson(result),
  }),
];
