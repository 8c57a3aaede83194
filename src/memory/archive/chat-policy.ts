// Applies a base's memory policy to its captured chats.
import { statSync } from 'node:fs';
import type { Base, Caller } from '../../workspace/index.ts';
import type { NominationStatus } from '../nominations/store.ts';
import { getTypeRule, isAccessAllowed, type MemoryClassification, type MemoryPolicy } from '../policy.ts';
import { CAPTURE_IMPORT_ID, findBaseArchive } from './archive.ts';

/** Turns have no memory type, so the access rules for artifacts apply. */
export const CHAT_CLASSIFICATION: MemoryClassification = { type: 'artifact', scope: 'base', sensitivity: 'internal' };
export const NOMINATION_TYPE = 'preference';

const DAY_MS = 86_400_000;
/** Rewriting a larger archive would delay a hook. Its deleted rows are still overwritten with zeros. */
const MAX_COMPACTED_BYTES = 16 * 2 ** 20;

function getCutoffTime(policy: MemoryPolicy, types: readonly string[]): number {
  const retentionDays = Math.min(...types.map((type) => getTypeRule(policy, type).retentionDays ?? Infinity));
  return Math.max(0, Date.now() - retentionDays * DAY_MS);
}

/** Returns the time before which captured turns have expired, in epoch milliseconds. */
export const getChatCutoffTime = (policy: MemoryPolicy) => getCutoffTime(policy, ['execution', 'artifact']);

/** Returns the status of a nomination that no person has reviewed. */
const getUnreviewedStatus = (policy: MemoryPolicy) =>
  getTypeRule(policy, NOMINATION_TYPE).review === 'first' ? 'pending' : 'open';

/** What a policy lets the hooks of one editor capture. */
export interface CaptureRules {
  /** Turns from before this time are skipped, in epoch milliseconds. */
  readonly since: number;
  /** The status of a new nomination. Undefined if the editor may not write preferences. */
  readonly nominationStatus: NominationStatus | undefined;
}

/** Returns undefined if `caller` may not write chats. */
export function getCaptureRules(policy: MemoryPolicy, caller: Caller): CaptureRules | undefined {
  if (!isAccessAllowed(policy, caller, 'write', CHAT_CLASSIFICATION)) return undefined;
  const mayNominate = isAccessAllowed(policy, caller, 'write', { ...CHAT_CLASSIFICATION, type: NOMINATION_TYPE });
  return { since: getChatCutoffTime(policy), nominationStatus: mayNominate ? getUnreviewedStatus(policy) : undefined };
}

/**
 * Deletes the expired turns, events and nominations, and applies the review rule to nominations. It does so once for
 * each UTC date and policy.
 */
export function enforceChatPolicy(base: Base, policy: MemoryPolicy): void {
  const archive = findBaseArchive(base);
  if (!archive) return;
  const { database } = archive;
  const [chatCutoff = '', nominationCutoff = ''] = [
    getChatCutoffTime(policy),
    getCutoffTime(policy, [NOMINATION_TYPE]),
  ].map((time) => new Date(time).toISOString());
  const status = getUnreviewedStatus(policy);
  const key = [chatCutoff.slice(0, 10), nominationCutoff.slice(0, 10), status].join(' ');
  if (database.get("SELECT 1 FROM maintenance WHERE name = 'policy' AND value = ?", key)) return;
  const deletedCount = database.transaction(() => {
    database.run("INSERT OR REPLACE INTO maintenance VALUES ('policy', ?)", key);
    database.run("UPDATE nominations SET status = ? WHERE status IN ('open', 'pending')", status);
    return [
      database.run(`DELETE FROM turns WHERE import = '${CAPTURE_IMPORT_ID}' AND time < ?`, chatCutoff),
      database.run('DELETE FROM chat_events WHERE time < ?', chatCutoff),
      database.run('DELETE FROM chats WHERE updated < ?', chatCutoff),
      database.run('DELETE FROM nominations WHERE time < ?', nominationCutoff),
    ].reduce((sum, { changes }) => sum + changes, 0);
  });
  if (deletedCount > 0) archive.compact({ rewritesFile: statSync(archive.path).size <= MAX_COMPACTED_BYTES });
}
