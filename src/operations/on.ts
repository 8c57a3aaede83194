import * as z from 'zod';
import { formatEnabledDirectory } from '../formatters/index.ts';
import { enableDirectory } from '../session/index.ts';
import { defineOperation } from './operation.ts';

const onOperation = defineOperation({
  name: 'on',
  summary: 'Undo `ctxos off`.',
  input: z.object({ folder: z.string().optional().describe('The directory. Default: this base') }),
  positional: ['folder'],
  examples: ['on'],
  effect: 'write',
  locks: ['disabledDirectories'],
  pathArguments: { folder: 'caller' },
  runsWhenOff: true,
  audience: 'people',
  run: (input, context) => enableDirectory(context, input.folder),
  format: formatEnabledDirectory,
  toJson: (root) => ({ folder: root, off: false }),
});

export const operations = [onOperation];
