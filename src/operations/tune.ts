import * as z from 'zod';
import { formatTuningReport, toTuningJson } from '../formatters/index.ts';
import { runTuning } from '../memory/index.ts';
import { defineOperation } from './operation.ts';

const tuneOperation = defineOperation({
  name: 'tune',
  summary: "Propose changes to recall's routing that improve the logged regression queries.",
  input: z.object({
    apply: z.boolean().optional().describe('Save the proposed changes'),
    reset: z.boolean().optional().describe('Restore the default routing'),
  }),
  examples: ['tune', 'tune --apply'],
  effect: 'write',
  audience: 'people',
  run: (input, context) => runTuning(context, input),
  format: formatTuningReport,
  toJson: toTuningJson,
});

export const operations = [tuneOperation];
