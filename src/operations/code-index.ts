import * as z from 'zod';
import { buildCodeIndex } from '../code/index.ts';
import { formatIndexSummary } from '../formatters/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const FILES_PER_PROGRESS_REPORT = 1000;

export const operations = [
  defineOperation({
    name: 'index',
    summary: 'Build the whole code index now. Never required: every call keeps it up to date.',
    input: z.object({}),
    examples: ['index', 'index --json'],
    effect: 'read',
    audience: 'people',
    run: (_, { base, longLived, progress }) =>
      buildCodeIndex(base, { longLived }, (completedCount, totalCount) => {
        if (completedCount % FILES_PER_PROGRESS_REPORT === 0)
          progress(`Parsed ${completedCount} of ${totalCount} files`);
      }),
    format: formatIndexSummary,
    toJson: toSameJson,
  }),
];
