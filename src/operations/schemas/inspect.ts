import * as z from 'zod';
import type { OperationSchema } from '../operation.ts';
import { MAX_TARGETS } from './code-fields.ts';

export const inspectSchema = {
  name: 'inspect',
  summary: 'Read or search many files and symbols in one call.',
  guide:
    'Replaces Read and Grep, for many targets at once: a.ts, a.ts:10-40, a.ts#Cache.get, #name, S1, directory, glob, !glob. pattern: regex search in them. View path takes [from] or [from, to]; diff, a git range or nothing.',
  input: z.object({
    paths: z
      .array(z.string())
      .min(1)
      .max(MAX_TARGETS)
      .default(['.'])
      .describe(
        '`a.ts`, `a.ts:10-40`, `a.ts#Cache.get`, `#name`, `S1`, a directory, a glob, `!glob` to exclude, or `log:ID`',
      ),
    view: z
      .enum([
        'code',
        'outline',
        'callers',
        'callees',
        'tests',
        'implementations',
        'impact',
        'path',
        'history',
        'diff',
        'overview',
      ])
      .optional()
      .describe(
        'Default: the code, or an outline if it is too long. `path` takes one or two symbols; `diff` takes paths or a git range',
      ),
    pattern: z
      .string()
      .min(1)
      .max(5000)
      .optional()
      .describe('A regular expression; start it with `(?i)` to ignore case'),
    context: z
      .number()
      .int()
      .min(0)
      .max(200)
      .optional()
      .describe('Lines to show around each match of `pattern`. Default: its enclosing declaration, if that fits'),
    budget: z
      .number()
      .min(50)
      .max(25_000)
      .optional()
      .describe("Maximum tokens in the reply. Default: the client's limit"),
  }),
  positional: ['paths'],
  examples: [
    'inspect src/cache.ts#Cache.get src/store.ts:10-40',
    'inspect "#parseDate" --view callers',
    'inspect "#main" "#saveOrder" --view path',
    'inspect main..HEAD --view diff',
    'inspect src --pattern "retry\\w+"',
  ],
  effect: 'read',
} as const satisfies OperationSchema;
