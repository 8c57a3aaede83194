import * as z from 'zod';
import type { OperationSchema } from '../operation.ts';

export const verifySchema = {
  name: 'verify',
  summary: 'Run a command and get a signed receipt, with only what failed.',
  guide:
    'Replaces Bash for tests and builds: PASS, FAIL with the causes, or RUNNING (call again with handle). timeout in s. baseline: also run without your edits.',
  input: z.object({
    command: z.string().optional().describe('A shell command, such as the tests'),
    handle: z.string().optional().describe('The id of a run to wait for, such as r3'),
    cwd: z.string().optional().describe('The working directory, relative to the base'),
    timeout: z.number().positive().max(86_400).optional().describe('Seconds until it is killed (default 600)'),
    checkpoint: z.string().optional().describe("A plan's checkpoint whose command to run"),
    baseline: z.boolean().optional().describe("Also run it without the task's source edits, and compare the failures"),
    budget: z
      .number()
      .min(50)
      .max(25_000)
      .optional()
      .describe('Return the output, up to this many tokens (default 4000, for a command that is not a test or build)'),
  }),
  positional: ['command'],
  examples: ['verify "npm test"', 'verify --cwd api --timeout 60 -- go test ./...', 'verify --handle r3'],
  effect: 'run',
  dropsEmptyValues: true,
  pathArguments: { cwd: 'base' },
} as const satisfies OperationSchema;
