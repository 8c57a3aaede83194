import { setTimeout as sleep } from 'node:timers/promises';
import { toCtxosError } from '../platform/index.ts';
import type { Base } from '../workspace/index.ts';
import { HubClient } from './client.ts';
import { readConnection } from './connection.ts';

const HEALTH_TIMEOUT_MS = 3000;

export interface HubHealth {
  readonly state: 'local' | 'online' | 'unreachable' | 'unauthorized' | 'failed';
  readonly message?: string;
}

/** Sends one request to the hub of `base`. In local mode it sends none. */
export async function checkHubHealth(base: Base): Promise<HubHealth> {
  const connection = readConnection(base);
  if (!connection?.isShared) return { state: 'local' };
  try {
    if (await Promise.race([new HubClient(connection).pullHead(), sleep(HEALTH_TIMEOUT_MS, undefined, { ref: false })]))
      return { state: 'online' };
    return { state: 'unreachable', message: `No response from ${connection.url} in ${HEALTH_TIMEOUT_MS / 1000} s.` };
  } catch (error) {
    const { code, message } = toCtxosError(error);
    if (code === 'hub_unreachable') return { state: 'unreachable', message };
    return { state: code === 'bad_token' ? 'unauthorized' : 'failed', message };
  }
}
