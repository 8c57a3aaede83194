import * as z from 'zod';
import type { OperationSchema } from '../operation.ts';
import { normalizeChangeArguments } from './change-arguments.ts';

const MAX_EDITS = 1000;

const createOptionalString = (description: string) => z.string().optional().describe(description);
const createOptionalFlag = (description: string) => z.boolean().optional().describe(description);

// The planner rejects an unknown field, so that the other edits of its batch are held.
const editSchema = z.looseObject({
  path: createOptionalString('The file to edit, or a glob in whose files every match of `find` is replaced'),
  slot: createOptionalString('A slot from explore, such as `S1`'),
  symbol: createOptionalString('A declaration in `path`, such as `Cache.get`'),
  find: createOptionalString('Literal text to replace; with a symbol or slot, within it'),
  replace: createOptionalString('The new text; without `find`, the whole new declaration'),
  all: createOptionalFlag('Replace every match of `find`'),
  regex: createOptionalFlag('`find` is a regular expression, and `replace` can use `$1`'),
  append: createOptionalString(
    'Text to insert after the symbol (if indented, as its last member), or at the end of the file',
  ),
  prepend: createOptionalString('Text to insert before the symbol, or at the start of the file'),
  content: createOptionalString("The file's whole new text"),
  delete: createOptionalFlag('Remove the file, directory or symbol'),
  moveTo: createOptionalString('The new path; imports in JavaScript, TypeScript and Python follow'),
  rename: createOptionalString('A new name for the symbol and its references'),
  at: z
    .array(z.string())
    .optional()
    .describe(
      'With `find` and `rename`, where to rename that whole word: `a.ts:3,8-12`, a file, a directory or a glob',
    ),
  reapply: createOptionalString('A reverted change to apply again, such as `c3`, or the held edits of a refused batch'),
});

export const changeSchema = {
  name: 'change',
  summary: 'Apply edits atomically, then run a command to verify them.',
  guide:
    'Replaces Edit+Write+Bash. Apply all edits or none, then run the verify command; autoRevert undoes them if it fails; ship (a summary) also ships on a pass. ' +
    'Edit: path (or glob)+find+replace (regex: $1); slot or path+symbol, with replace (whole declaration), append (indented: as member), prepend or rename; path with content, delete or moveTo (imports follow).',
  input: z.object({
    edits: z
      .array(editSchema)
      .max(MAX_EDITS)
      .optional()
      .describe('The edits, applied in order; the fields below specify a single edit'),
    verify: createOptionalString('A command to run afterwards'),
    autoRevert: createOptionalFlag('Revert the edits if `verify` fails'),
    baseline: createOptionalFlag("Also run `verify` without the task's source edits, and compare the failures"),
    ship: z.string().trim().min(1).max(4000).optional().describe('Ship with this summary if `verify` passes'),
    dryRun: createOptionalFlag('Show the diff and write nothing'),
    ...editSchema.shape,
    cwd: createOptionalString('The working directory of `verify`, relative to the base'),
    timeout: z.number().positive().max(86_400).optional().describe('Timeout of `verify` in seconds; default 600'),
  }),
  unlisted: [...Object.keys(editSchema.shape), 'cwd', 'timeout'],
  examples: [
    'change --path src/cache.ts --find "ttl = 5" --replace "ttl = 50" --verify "npm test" --auto-revert',
    'change --input edits.json --dry-run',
  ],
  effect: 'run',
  normalizeArguments: normalizeChangeArguments,
} as const satisfies OperationSchema;
