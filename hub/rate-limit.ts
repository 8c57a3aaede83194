// The limit on a token's requests per minute.
import { sql } from 'kysely';
import { SYNC_LIMITS } from '../src/sync/limits.ts';
import { createHttpError } from './errors.ts';
import type { HubStorage } from './storage.ts';
import type { AuthenticatedMember } from './tokens.ts';

const getCurrentMinute = () => Math.floor(Date.now() / 60_000);

function assertWithinLimit(requestCount: number): void {
  if (requestCount <= SYNC_LIMITS.requestsPerMinute) return;
  const retryAfterSeconds = String(60 - new Date().getUTCSeconds());
  const message = `The token exceeded ${SYNC_LIMITS.requestsPerMinute} requests a minute. Try again in ${retryAfterSeconds} s.`;
  throw createHttpError(429, 'too_frequent', message, { 'retry-after': retryAfterSeconds });
}

/** Counts a request in the database, so that all instances share the limit. */
export async function countRequest(storage: HubStorage, { tokenHash }: AuthenticatedMember): Promise<void> {
  const minute = getCurrentMinute();
  const [row] = await storage.run(
    storage.sql
      .updateTable('tokens')
      .set({ minute, requests: sql`case when minute = ${minute} then requests + 1 else 1 end` })
      .where('hash', '=', tokenHash)
      .returning('requests'),
  );
  assertWithinLimit(row?.requests ?? 0);
}

let pollWindow = { minute: 0, countByToken: new Map<string, number>() };

/** Counts a poll in this instance's memory, so that an idle client causes no database write. */
export function countPoll({ tokenHash }: AuthenticatedMember): void {
  if (pollWindow.minute !== getCurrentMinute()) pollWindow = { minute: getCurrentMinute(), countByToken: new Map() };
  const pollCount = (pollWindow.countByToken.get(tokenHash) ?? 0) + 1;
  pollWindow.countByToken.set(tokenHash, pollCount);
  assertWithinLimit(pollCount);
}
