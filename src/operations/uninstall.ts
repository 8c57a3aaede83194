import * as z from 'zod';
import { hasSetupFailed, uninstallFromEditors } from '../editors/index.ts';
import { formatUninstallResult } from '../formatters/index.ts';
import { defineOperation } from './operation.ts';
import { createHostsField, setupConfirmationFields } from './schemas/editor-setup.ts';

const uninstallOperation = defineOperation({
  name: 'uninstall',
  summary: 'Remove ctxos from your editors. Your data remains unless you purge it.',
  input: z.object({
    host: createHostsField('all that are set up'),
    purge: z.boolean().optional().describe('Also delete the ctxos home directory. Project stores are not deleted'),
    ...setupConfirmationFields,
  }),
  positional: ['host'],
  examples: ['uninstall', 'uninstall --host cursor --yes', 'uninstall --purge'],
  effect: 'write',
  runsWhenOff: true,
  audience: 'people',
  run: (input, context) => uninstallFromEditors(context, input),
  format: (result, { purge }) => formatUninstallResult(result, purge),
  toJson: (result) => ({
    applied: result.applied,
    purged: result.applied ? result.purge !== undefined : undefined,
    editors: result.editors,
  }),
  hasFailed: (result) => hasSetupFailed(result),
});

export const operations = [uninstallOperation];
