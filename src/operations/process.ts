import * as z from 'zod';
import {
  awaitHostedProcess,
  hasReadinessFailed,
  listProcesses,
  type ReadinessResult,
  readProcessLogTail,
  restartHostedProcess,
  startHostedProcess,
  stopHostedProcess,
} from '../execution/index.ts';
import {
  formatProcessList,
  formatProcessLog,
  formatProcessStart,
  formatProcessStatus,
  formatReadiness,
} from '../formatters/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const nameSchema = z
  .string()
  .toLowerCase()
  .regex(/^[\w-]{1,40}$/, 'a name has up to 40 letters, digits, - and _')
  .optional();
const existingNameSchema = nameSchema.describe('Required only if there are several processes');
const timeoutSchema = z.number().min(0).max(3600).optional().describe('Seconds to wait for it (default 30)');
const readinessFields = {
  ready: z
    .string()
    .min(1)
    .max(500)
    .optional()
    .describe('It is ready once a line of its log matches this regular expression'),
  port: z.number().int().min(1).max(65_535).optional().describe('It is ready once it listens on this port'),
  timeout: timeoutSchema,
};

const toReadinessJson = ({ hostedProcess, status }: ReadinessResult) => ({
  ...hostedProcess,
  isReady: status === 'ready',
});

const processStartOperation = defineOperation({
  name: 'process.start',
  summary: 'Start a dev server or watcher that keeps running, and wait until it is ready.',
  input: z.object({
    command: z.string().trim().describe('A shell command that stays in the foreground'),
    name: nameSchema.describe('Default: derived from the command'),
    cwd: z.string().optional().describe('The working directory, relative to the base'),
    ...readinessFields,
  }),
  positional: ['command'],
  examples: ['process start "npm run dev" --port 5173', 'process start "npx tsc -w" --name types --ready Watching'],
  effect: 'run',
  pathArguments: { cwd: 'base' },
  run: startHostedProcess,
  format: formatProcessStart,
  toJson: toReadinessJson,
  hasFailed: hasReadinessFailed,
});

const processListOperation = defineOperation({
  name: 'process.list',
  summary: 'List the hosted processes, with their PIDs and ports.',
  input: z.object({}),
  effect: 'read',
  run: (_, { base }) => listProcesses(base),
  format: formatProcessList,
  toJson: toSameJson,
});

const processStopOperation = defineOperation({
  name: 'process.stop',
  summary: 'Stop a hosted process and all its child processes.',
  input: z.object({ name: existingNameSchema }),
  positional: ['name'],
  effect: 'write',
  run: ({ name }, { base }) => stopHostedProcess(base, name),
  format: formatProcessStatus,
  toJson: toSameJson,
});

const processRestartOperation = defineOperation({
  name: 'process.restart',
  summary: 'Stop a hosted process and start its command again, with the same environment.',
  input: z.object({ name: existingNameSchema, timeout: timeoutSchema }),
  positional: ['name'],
  effect: 'run',
  run: restartHostedProcess,
  format: formatProcessStart,
  toJson: toReadinessJson,
  hasFailed: hasReadinessFailed,
});

const processWaitOperation = defineOperation({
  name: 'process.wait',
  summary:
    'Wait until a hosted process is ready: by the conditions that it was started with, or else listening on any port.',
  input: z.object({ name: existingNameSchema, ...readinessFields }),
  positional: ['name'],
  effect: 'read',
  run: awaitHostedProcess,
  format: formatReadiness,
  toJson: toReadinessJson,
  hasFailed: hasReadinessFailed,
});

const processLogOperation = defineOperation({
  name: 'process.log',
  summary: "Read the end of a hosted process's sanitized log.",
  input: z.object({
    name: existingNameSchema,
    pattern: z.string().optional().describe('Only lines that match this regular expression'),
    budget: z.number().int().min(100).max(20_000).default(500).describe('The maximum number of tokens to return'),
  }),
  positional: ['name'],
  effect: 'read',
  run: (input, { base }) => readProcessLogTail(base, input),
  format: formatProcessLog,
  toJson: ({ hostedProcess, lines }) => ({ ...hostedProcess, lines }),
});

export const operations = [
  processStartOperation,
  processListOperation,
  processStopOperation,
  processRestartOperation,
  processWaitOperation,
  processLogOperation,
];
