import { formatShipResult } from '../formatters/index.ts';
import { shipWorkingTree } from '../session/index.ts';
import { defineOperation } from './operation.ts';
import { shipSchema } from './schemas/ship.ts';

export const operations = [
  defineOperation({
    ...shipSchema,
    run: shipWorkingTree,
    format: formatShipResult,
    toJson: ({ summary, tree, unverified, receipts }) => ({
      summary,
      tree,
      verified: !unverified,
      unverified,
      receipts,
    }),
  }),
];
