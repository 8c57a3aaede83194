import { vi } from 'vitest';
import { readProcessTable } from '../../src/execution/process-table.ts';
import { listSharedServers } from '../../src/workspace/shared-servers.ts';

export const isProcessAlive = (pid) => readProcessTable().some((entry) => entry.pid === Number(pid));

/** Polls `check` until it returns a value other than false or undefined. */
export const waitUntil = (predicate) => vi.waitUntil(predicate, { timeout: 20_000, interval: 25 });

/** Returns the record of the newest shared server of the current home, once there is one. */
export const waitForServer = () => waitUntil(() => listSharedServers()[0]);
