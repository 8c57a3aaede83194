import { formatRecallReply, toRecallJson } from '../formatters/index.ts';
import { executeRecall, recordRecallUsage } from '../memory/index.ts';
import { findTimeline } from '../session/index.ts';
import { defineOperation } from './operation.ts';
import { recallSchema } from './schemas/recall.ts';

const recallOperation = defineOperation({
  ...recallSchema,
  async run({ budget, ...request }, context) {
    const response = await executeRecall(context, request, findTimeline);
    // Only the hits that fit in `budget` are recorded as read, so the reply is formatted first.
    const reply = await formatRecallReply(response, budget);
    await recordRecallUsage(context, response, reply.hits);
    return reply;
  },
  format: ({ text }) => text,
  toJson: toRecallJson,
});

export const operations = [recallOperation];
