import * as z from 'zod';
import { formatBaseStatus, toSyncStatusJson } from '../formatters/index.ts';
import { formatOffsetTimestamp, getBaseStatus, toTaskJson } from '../session/index.ts';
import { readSyncStatus } from '../sync/index.ts';
import { defineOperation } from './operation.ts';

const statusOperation = defineOperation({
  name: 'status',
  summary: "Show this directory's base, the freshness of its state, and the newest task.",
  input: z.object({}),
  examples: ['status', 'status --json'],
  effect: 'read',
  runsWhenOff: true,
  async run(_input, context) {
    const status = await getBaseStatus(context.base);
    return { status, hub: status.isEnabled ? await readSyncStatus(context) : undefined };
  },
  format: ({ status, hub }) => formatBaseStatus(status, hub),
  toJson({ status, hub }) {
    if (!status.isEnabled) return { base: status.root, stale: false, off: true as const };
    const { stale, offloadedAt } = status.freshness;
    return {
      base: status.root,
      stale: stale || status.isStateUnreadable,
      off: false as const,
      store: status.storeDirectory,
      hasState: status.hasState,
      isProject: status.isProject,
      hasPersona: status.hasPersona,
      hub: toSyncStatusJson(hub),
      lastOffload: offloadedAt === undefined ? null : formatOffsetTimestamp(offloadedAt),
      journalEntries: status.journalEntryCount,
      foreignFiles: status.untrustedFiles,
      problems: status.problems,
      servers: status.servers.map(({ pid, startedAt }) => ({ pid, startedAt: formatOffsetTimestamp(startedAt) })),
      task: toTaskJson(status.newestTask),
    };
  },
});

export const operations = [statusOperation];
