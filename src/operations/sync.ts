import * as z from 'zod';
import {
  formatLinkStatus,
  formatSyncConflicts,
  formatSyncResult,
  formatSyncStatus,
  toSyncJson,
  toSyncStatusJson,
} from '../formatters/index.ts';
import { listConflictDetails, readLinkStatus, readSyncStatus, resolveSyncConflict, runSync } from '../sync/index.ts';
import { isPerson } from '../workspace/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const syncOperation = defineOperation({
  name: 'sync',
  summary: "Sync with the team's hub and with your linked machines now. A running server also syncs in the background.",
  input: z.object({ thisBase: z.boolean().optional().describe('On a linked machine, skip your other bases') }),
  examples: ['sync'],
  effect: 'write',
  run: ({ thisBase }, context) => runSync(context, { thisBase: thisBase || !isPerson(context.caller) }),
  format: formatSyncResult,
  toJson: toSyncJson,
});

const syncStatusOperation = defineOperation({
  name: 'sync.status',
  summary: 'Show the hub, the pending changes, and the result of the last sync.',
  input: z.object({}),
  examples: ['sync status'],
  effect: 'read',
  run: async (_, context) => ({ team: await readSyncStatus(context), link: readLinkStatus(context.base) }),
  format: ({ team, link }) => [formatSyncStatus(team), ...formatLinkStatus(link)].join('\n'),
  toJson: ({ team, link }) => ({ ...toSyncStatusJson(team), ...(link && { link }) }),
});

const syncConflictsOperation = defineOperation({
  name: 'sync.conflicts',
  summary: 'Show both sides of each open conflict.',
  input: z.object({
    budget: z.number().min(100).max(25_000).default(1500).describe('The maximum number of tokens to return'),
  }),
  examples: ['sync conflicts'],
  effect: 'read',
  run: (_, context) => listConflictDetails(context),
  format: formatSyncConflicts,
  toJson: toSameJson,
});

const syncSettleOperation = defineOperation({
  name: 'sync.settle',
  summary: 'Resolve a conflict for the whole team. To combine the sides, edit the item and keep current.',
  input: z.object({
    id: z.string().describe('An id from sync.conflicts'),
    keep: z.enum(['current', 'other']).describe('`other` replaces the whole current version'),
  }),
  positional: ['id', 'keep'],
  examples: ['sync settle x_3f9a2c41d0 other'],
  effect: 'write',
  locks: ['sync'],
  run: resolveSyncConflict,
  format: ({ subject, keep }) => `Resolved ${subject}: kept the ${keep} version.`,
  toJson: toSameJson,
});

export const operations = [syncOperation, syncStatusOperation, syncConflictsOperation, syncSettleOperation];
