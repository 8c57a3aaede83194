import * as z from 'zod';
import { formatStoreDiscard, formatStoreRestore } from '../formatters/index.ts';
import { restoreLostFiles } from '../memory/index.ts';
import { isUnmodifiedTemplate } from '../session/index.ts';
import { discardLostFiles, listLostFiles } from '../workspace/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const storeRestoreOperation = defineOperation({
  name: 'store.restore',
  summary: 'Restore the files that git clean or a directory removal deleted from .agent-context, from the backup.',
  input: z.object({}),
  examples: ['store restore'],
  effect: 'write',
  run: (_, context) => restoreLostFiles(context, isUnmodifiedTemplate),
  format: formatStoreRestore,
  toJson: toSameJson,
});

const storeDiscardOperation = defineOperation({
  name: 'store.discard',
  summary: 'Delete the backups of files that were removed from the store on purpose.',
  input: z.object({ yes: z.boolean().optional().describe('Delete them. Without this option they are only listed') }),
  examples: ['store discard --yes'],
  effect: 'write',
  audience: 'people',
  run: ({ yes }, { base }) => ({ files: yes ? discardLostFiles(base) : listLostFiles(base), discarded: yes === true }),
  format: formatStoreDiscard,
  toJson: toSameJson,
});

export const operations = [storeRestoreOperation, storeDiscardOperation];
