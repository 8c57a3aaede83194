import * as z from 'zod';
import { formatScorecard } from '../formatters/index.ts';
import { computeScorecard, openServiceForFeedback, saveScorecard } from '../memory/index.ts';
import { SCORECARD_FILE } from '../workspace/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const scorecardOperation = defineOperation({
  name: 'scorecard',
  summary: 'Show memory quality metrics, computed from recorded usage.',
  input: z.object({
    since: z.iso.date().optional().describe('The first day to count, such as 2030-03-01'),
    save: z.boolean().optional().describe(`Also write it to ${SCORECARD_FILE}`),
  }),
  effect: 'read',
  async run({ since, save }, context) {
    const metrics = computeScorecard(await openServiceForFeedback(context, save ? 'write' : 'read'), since);
    if (save) saveScorecard(context, metrics);
    return metrics;
  },
  format: formatScorecard,
  toJson: toSameJson,
});

export const operations = [scorecardOperation];
