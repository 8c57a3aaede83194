// The local copy of the hub's items. The last synced version of each key is the ancestor for three-way merges.
import { randomUUID } from 'node:crypto';
import { computeSha256, type Database } from '../platform/index.ts';
import { type Base, FORGOTTEN, hasReplica, openReplicaDatabase, type ReplicaKind } from '../workspace/index.ts';
import type { ItemChange, PushResult, SyncItem } from './protocol.ts';
import type { ReplicaStatus } from './replica-status.ts';
import { getRevisionSequence } from './revision.ts';
import { compareVectors, createVector, joinVectors, type VectorOrder } from './version-vector.ts';

/** `hash` is that of the hub's body. `body` has forgotten text scrubbed, and is null for a chat or if it failed validation. */
export interface ReplicaItem extends SyncItem {
  readonly hash: string;
  readonly withdrawn: boolean;
  /** True if the hub lacks this version, because it was restored or replaced. `seq` is then that of the hub's version. */
  readonly unconfirmed: boolean;
}

export interface PulledItem extends SyncItem {
  readonly hash: string;
  /** Its order relative to the replica's version. It is always `newer` unless that version is unconfirmed. */
  readonly order: Exclude<VectorOrder, 'equal'>;
  /** The hash of the hub's body, if `body` and `hash` are those of its merge with the replica's concurrent version. */
  readonly mergedHash?: string;
}

type ItemRow = Omit<ReplicaItem, 'vector' | 'withdrawn' | 'unconfirmed'> & {
  vector: string | null;
  withdrawn: number;
  unconfirmed?: number;
};

const toReplicaItem = (row: ItemRow): ReplicaItem => ({
  ...row,
  vector: row.vector ?? undefined,
  withdrawn: row.withdrawn === 1,
  unconfirmed: row.unconfirmed === 1,
});

export const CHAT_KEY_PREFIX = 'chat/';

/** A chat's items need no ancestor for a merge, so their text is not copied into the replica. */
const toStoredBody = (key: string, body: string | null) => (key.startsWith(CHAT_KEY_PREFIX) ? null : body);

const countErasures = (body: string | null | undefined) => body?.split(FORGOTTEN).length ?? 1;

/** The `seq` of a forget that has not been pushed. */
export const UNSENT_SEQUENCE = -1;

/** The author of the versions that a user's own machines exchange without a hub. */
export const OWN_AUTHOR = 'you';

export const hashItemBody = (body: string | null) => (body === null ? '' : computeSha256(body).slice(0, 32));

export function recordSyncRemovals(base: Base, keys: readonly string[]): void {
  for (const replica of listReplicas(base)) for (const key of keys) replica.recordRemoval(key);
}

/** Opens the replicas of `base` that exist. */
export const listReplicas = (base: Base, kinds: readonly ReplicaKind[] = ['team', 'personal']): Replica[] =>
  kinds.flatMap((kind) => (hasReplica(base, kind) ? new Replica(base, kind) : []));

export const REPLICA_KINDS: readonly ReplicaKind[] = ['team', 'personal', 'vault'];

export class Replica {
  readonly database: Database;

  readonly kind: ReplicaKind;

  constructor(base: Base, kind: ReplicaKind = 'team') {
    this.database = openReplicaDatabase(base, kind);
    this.kind = kind;
  }

  get status(): ReplicaStatus {
    return JSON.parse(this.database.get<{ json: string }>('SELECT json FROM standing')?.json ?? '');
  }

  updateStatus(changes: Partial<ReplicaStatus>): void {
    this.database.transaction(() =>
      this.database.run('UPDATE standing SET json = ?', JSON.stringify({ ...this.status, ...changes })),
    );
  }

  /**
   * Prepares to pull every item again, from a new or restored hub. Each version is unconfirmed until the hub is found to
   * have it or a descendant, and is otherwise pushed again. Only its author can push a receipt or a key.
   */
  reset(epoch: string): void {
    const { database } = this;
    database.transaction(() => {
      for (const row of database.all<ItemRow>('SELECT * FROM known WHERE vector IS NULL'))
        database.run('UPDATE known SET vector = ? WHERE key = ?', this.getVector(toReplicaItem(row)), row.key);
      database.connection.exec(
        `DELETE FROM known WHERE key LIKE 'key/%' OR key LIKE 'receipt/%' OR (state = 'live' AND body IS NULL AND key NOT LIKE '${CHAT_KEY_PREFIX}%');
         UPDATE known SET seq = iif(state = 'forgotten', ${UNSENT_SEQUENCE}, 0), unconfirmed = 1;
         DELETE FROM sent`,
      );
      this.updateStatus({ epoch, cursor: 0, revision: undefined, pushId: undefined });
    });
  }

  get(key: string): ReplicaItem | undefined {
    const row = this.database.get<ItemRow>('SELECT * FROM known WHERE key = ?', key);
    return row && toReplicaItem(row);
  }

  listByPrefix(prefix: string): ReplicaItem[] {
    return this.database
      .all<ItemRow>('SELECT * FROM known WHERE key >= ?1 AND key < ?1 || char(1114111)', prefix)
      .map(toReplicaItem);
  }

  /** Lists the keys of the files that ctxos creates from a template if they are missing. */
  listTemplatedKeys(): string[] {
    return this.database
      .all<{ key: string }>(
        `SELECT key FROM known WHERE state = 'live' AND
           (key GLOB 'state/*' OR key GLOB 'file/[A-Z]*' OR key GLOB 'file/journal/*')`,
      )
      .map(({ key }) => key);
  }

  /** A version from a client that has no vectors is identified by the hub's epoch and its sequence number. */
  private getVector({ vector, seq }: Pick<SyncItem, 'vector' | 'seq'>): string {
    return vector ?? createVector(computeSha256(this.status.epoch ?? ''), Math.max(seq, 0));
  }

  /** Returns the order of the hub's `item` relative to the replica's version of its key. */
  compareWithSynced(item: SyncItem): PulledItem['order'] {
    const synced = this.get(item.key);
    if (!synced?.unconfirmed || synced.state === 'forgotten' || item.state === 'forgotten') return 'newer';
    const isIdentical = hashItemBody(item.body) === synced.hash;
    if (item.vector === undefined) {
      if (isIdentical) return 'newer';
      const isAncestor = synced.vector?.split(' ').includes(this.getVector(item));
      return isAncestor || this.isSupersededVersion(item.key, item.body) ? 'older' : 'concurrent';
    }
    const order = compareVectors(item.vector, this.getVector(synced));
    return order === 'equal' ? (isIdentical ? 'newer' : 'concurrent') : order;
  }

  recordPulledItem(item: PulledItem): void {
    if (item.mergedHash && item.mergedHash !== item.hash)
      this.database.run('INSERT OR IGNORE INTO past VALUES (?, ?)', item.key, item.mergedHash);
    if (item.order === 'older') this.database.run('UPDATE known SET seq = ? WHERE key = ?', item.seq, item.key);
    // The hub must still receive the joined vector of concurrent versions, even if its body won the merge.
    else this.record({ ...item, withdrawn: item.withdrawn === true, unconfirmed: item.order === 'concurrent' });
  }

  record(item: ReplicaItem): void {
    const { key, seq, state, author, hash, body, withdrawn, unconfirmed } = item;
    const previous = this.get(key);
    if (previous?.state === 'forgotten' && state !== 'forgotten') return;
    if (previous && previous.hash !== hash)
      this.database.run('INSERT OR IGNORE INTO past VALUES (?, ?)', key, previous.hash);
    if (state === 'forgotten') this.database.run('DELETE FROM past WHERE key = ?', key);
    if (state !== 'live') this.cancelRemoval(key);
    const isErasure = state === 'forgotten' || withdrawn || countErasures(body) > countErasures(previous?.body);
    if (previous?.body && isErasure) this.updateStatus({ needsPurge: true });
    this.database.run(
      'INSERT OR REPLACE INTO known VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[key, seq, state, author, hash, toStoredBody(key, body)],
      joinVectors(previous ? this.getVector(previous) : '', this.getVector(item)),
      Number(withdrawn),
      Number(unconfirmed),
    );
  }

  markForgotten(key: string): void {
    if (this.get(key)?.state === 'forgotten') return;
    this.record({
      key,
      seq: UNSENT_SEQUENCE,
      state: 'forgotten',
      author: '',
      hash: '',
      body: null,
      withdrawn: false,
      unconfirmed: false,
    });
  }

  /** Returns whether `body` is an earlier version of `key`, which the synced version accounts for. */
  isSupersededVersion(key: string, body: string | null): boolean {
    return this.isSupersededHash(key, hashItemBody(body));
  }

  isSupersededHash(key: string, hash: string): boolean {
    return this.database.get('SELECT 1 FROM past WHERE key = ? AND hash = ?', key, hash) !== undefined;
  }

  recordSupersededVersion(key: string, body: string | null): void {
    this.database.run('INSERT OR IGNORE INTO past VALUES (?, ?)', key, hashItemBody(body));
  }

  /** Returns whether this member made the memory `key` sensitive. Its copy then survives the withdrawal. */
  isWithheld(key: string): boolean {
    return this.database.get('SELECT 1 FROM withheld WHERE key = ?', key) !== undefined;
  }

  listWithheldKeys(): string[] {
    return this.database.all<{ key: string }>('SELECT key FROM withheld').map(({ key }) => key);
  }

  setWithheld(key: string, isWithheld: boolean): void {
    if (isWithheld === this.isWithheld(key)) return;
    this.database.run(
      isWithheld ? 'INSERT OR IGNORE INTO withheld VALUES (?)' : 'DELETE FROM withheld WHERE key = ?',
      key,
    );
  }

  /** Marks `key` as explicitly removed. A file that is merely missing, as after `git clean`, is restored instead. */
  recordRemoval(key: string): void {
    if (this.get(key)?.state === 'live') this.database.run('INSERT OR IGNORE INTO removals VALUES (?)', key);
  }

  cancelRemoval(key: string): void {
    this.database.run('DELETE FROM removals WHERE key = ?', key);
  }

  listRemovals(): string[] {
    return this.database.all<{ key: string }>('SELECT key FROM removals').map(({ key }) => key);
  }

  /** Creates a function that replaces locally forgotten lines in a body from the hub. */
  createScrubber(): (body: string) => string {
    const rows = this.database.all<{ hash: string; line: string }>('SELECT * FROM scrubbed');
    const replacementByHash = new Map(rows.map(({ hash, line }) => [hash, line]));
    return (body) =>
      replacementByHash.size === 0
        ? body
        : body.replace(/.+/g, (line) => replacementByHash.get(hashItemBody(line)) ?? line);
  }

  /** Returns a vector that no earlier version has. */
  private advanceWriter(): string {
    const { id = randomUUID(), counter = 0 } = this.status.writer ?? {};
    // The time only prevents the reuse of a counter by a replica that was itself restored from a backup.
    const writer = { id, counter: Math.max(counter + 1, Date.now()) };
    this.updateStatus({ writer });
    return createVector(id, writer.counter);
  }

  /** Records a version that reached the replica without a hub. With `isNew`, it was written or merged here. */
  recordOfflineVersion(
    { key, state, body, vector = '' }: Pick<SyncItem, 'key' | 'state' | 'body' | 'vector'>,
    isNew: boolean,
  ): void {
    if (state === 'forgotten') this.markForgotten(key);
    else
      this.record({
        key,
        state,
        body,
        hash: hashItemBody(body),
        seq: this.get(key)?.seq ?? 0,
        author: OWN_AUTHOR,
        vector: joinVectors(vector, isNew ? this.advanceWriter() : ''),
        withdrawn: false,
        unconfirmed: true,
      });
  }

  /** Returns the order of `item`, from a bundle, relative to the replica's version of its key. */
  compareOfflineVersion(item: SyncItem): VectorOrder {
    const synced = this.get(item.key);
    if (synced?.state === 'forgotten') return 'older';
    if (!synced || item.state === 'forgotten') return 'newer';
    const order = compareVectors(item.vector ?? '', this.getVector(synced));
    return order === 'equal' && item.body !== synced.body && hashItemBody(item.body) !== synced.hash
      ? 'concurrent'
      : order;
  }

  /** Call before sending a push, so that its result can be recovered. Returns `changes` with their version vectors. */
  recordPendingPush(pushId: string, changes: readonly ItemChange[]): ItemChange[] {
    return this.database.transaction(() => {
      const writerVector = this.advanceWriter();
      this.updateStatus({ pushId });
      return changes.map((change, position) => {
        const { key, state, body, withdrawn = false } = change;
        const [synced, hash] = [this.get(key), hashItemBody(body)];
        const isRepeated = synced?.hash === hash && synced.withdrawn === withdrawn;
        const vector = joinVectors(synced ? this.getVector(synced) : '', isRepeated ? '' : writerVector);
        this.database.run(
          'INSERT INTO sent VALUES (?, ?, ?, ?, ?, ?, ?)',
          position,
          key,
          state,
          hash,
          toStoredBody(key, body),
          vector,
          Number(withdrawn),
        );
        return { ...change, vector };
      });
    });
  }

  recordPushResult({ seq, count, revision: pushRevision }: PushResult): void {
    this.database.transaction(() => {
      const { cursor, revision, user: author = '' } = this.status;
      const sentRows = this.database.all<ItemRow & { position: number }>(
        'SELECT * FROM sent WHERE position < ?',
        count,
      );
      for (const row of sentRows) this.record({ ...toReplicaItem(row), author, seq: seq - count + row.position + 1 });
      this.database.run('DELETE FROM sent');
      this.updateStatus({
        pushId: undefined,
        cursor: cursor === seq - count ? seq : cursor,
        revision: seq > getRevisionSequence(revision ?? '0') ? pushRevision : revision,
      });
    });
  }
}
