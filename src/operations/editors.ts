import * as z from 'zod';
import { listEditorStatuses } from '../editors/index.ts';
import { formatEditorStatuses } from '../formatters/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const editorsOperation = defineOperation({
  name: 'editors',
  summary: 'List the supported editors, and whether each is found on this machine and set up.',
  input: z.object({}),
  examples: ['editors', 'editors --json'],
  effect: 'read',
  audience: 'people',
  run: () => listEditorStatuses(),
  format: formatEditorStatuses,
  toJson: toSameJson,
});

export const operations = [editorsOperation];
