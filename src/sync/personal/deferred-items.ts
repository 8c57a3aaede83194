// A machine that has no connection to the team sends shared items through the personal sync. A machine that has one
// defers them: in its store, they would be pushed to the team, although they were written in local mode.
import { formatCount } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';
import type { SyncItem } from '../protocol.ts';
import { hashItemBody, Replica } from '../replica.ts';

const TEAM_KEY_PATTERN = /^(record|file|state)\//;

/** The status stores no key, since a document's name can contain text that is forgotten later. */
const hashKey = (key: string) => hashItemBody(key);

export class DeferredItems {
  private readonly replica: Replica;
  private readonly teamReplica: Replica;

  /** `replica` is the `personal` replica of `base`. */
  constructor(base: Base, replica: Replica) {
    this.replica = replica;
    this.teamReplica = new Replica(base);
  }

  /** Records each key's deferred body, in the team's format. An undefined body ends the deferral. */
  record(bodies: ReadonlyMap<string, string | null | undefined>): void {
    if (bodies.size === 0) return;
    const deferredHashes = { ...this.replica.status.deferredHashes };
    // Before the first team sync, a body can predate the connection, so any team version of its key supersedes it.
    const hasTeamHistory = this.teamReplica.status.syncedAt !== undefined;
    for (const [key, body] of bodies) {
      if (body === undefined || (body === null && !this.teamReplica.get(key))) delete deferredHashes[hashKey(key)];
      else deferredHashes[hashKey(key)] = hasTeamHistory ? hashItemBody(body) : null;
    }
    this.replica.updateStatus({ deferredHashes });
  }

  /** Records the received `items` that no collection of the personal sync accepts while the base has a team. */
  recordReceived(items: readonly SyncItem[]): void {
    const bodies = new Map<string, string | null | undefined>();
    for (const { key, state, body } of items) {
      if (!TEAM_KEY_PATTERN.test(key)) continue;
      const isKnown = this.replica.get(key)?.hash === hashItemBody(body);
      bodies.set(key, state === 'forgotten' || isKnown ? undefined : body);
    }
    this.record(bodies);
  }

  /** Returns the deferred hashes that were not forgotten, and that the team's hub has not delivered since. */
  private readOutstandingHashes(): Record<string, string | null> {
    const deferredHashes = { ...this.replica.status.deferredHashes };
    if (Object.keys(deferredHashes).length === 0) return deferredHashes;
    for (const { key, hash, state, withdrawn } of this.teamReplica.listByPrefix('')) {
      const deferredHash = deferredHashes[hashKey(key)];
      if (deferredHash === undefined) continue;
      const isDelivered =
        deferredHash === null || deferredHash === hash || this.teamReplica.isSupersededHash(key, deferredHash);
      if (isDelivered || withdrawn || state === 'forgotten') delete deferredHashes[hashKey(key)];
    }
    for (const { key, state } of this.replica.listByPrefix('memory/'))
      if (state === 'forgotten') delete deferredHashes[hashKey(key)];
    return deferredHashes;
  }

  countOutstanding(): number {
    return Object.keys(this.readOutstandingHashes()).length;
  }

  /** Deletes the entries that are no longer outstanding, and returns the number of the others. */
  pruneDelivered(): number {
    const deferredHashes = this.readOutstandingHashes();
    const count = Object.keys(deferredHashes).length;
    if (count < Object.keys(this.replica.status.deferredHashes ?? {}).length)
      this.replica.updateStatus({ deferredHashes });
    return count;
  }

  /**
   * Call when the base loses its connection. The replica has each deferred memory as synced, so the local version would
   * overwrite it at the next push. As one of `missingKeys`, it is merged with the local version first.
   */
  scheduleMerge(): void {
    const deferredHashes = this.readOutstandingHashes();
    const keys = this.replica.listByPrefix('memory/').flatMap(({ key }) => (hashKey(key) in deferredHashes ? key : []));
    this.replica.updateStatus({
      deferredHashes: undefined,
      missingKeys: [...new Set([...(this.replica.status.missingKeys ?? []), ...keys])],
    });
  }
}

/** Call when the sender has connected. It pushes a merge of its items, so any team version of a key ends the deferral. */
export function clearDeferredVersions(replica: Replica): void {
  const { deferredHashes } = replica.status;
  if (deferredHashes)
    replica.updateStatus({ deferredHashes: Object.fromEntries(Object.keys(deferredHashes).map((id) => [id, null])) });
}

export const formatDeferredNotice = (itemCount: number) =>
  `${formatCount(itemCount, 'item')} from your other machine not applied: that machine is not connected to the team, and this one would share what it wrote. Run \`ctxos hub connect\` there, or \`ctxos hub disconnect --remove\` here.`;
