import * as z from 'zod';
import { formatDisabledDirectory } from '../formatters/index.ts';
import { disableDirectory } from '../session/index.ts';
import { defineOperation } from './operation.ts';

const offOperation = defineOperation({
  name: 'off',
  summary:
    'Disable ctxos in a base or a directory of bases: tools return an error, hooks are silent, and no data is deleted.',
  input: z.object({ folder: z.string().optional().describe('The directory. Default: this base') }),
  positional: ['folder'],
  examples: ['off', 'off ~/clients'],
  effect: 'write',
  locks: ['disabledDirectories'],
  pathArguments: { folder: 'caller' },
  runsWhenOff: true,
  audience: 'people',
  run: (input, context) => disableDirectory(context, input.folder),
  format: formatDisabledDirectory,
  toJson: (root) => ({ folder: root, off: true }),
});

export const operations = [offOperation];
