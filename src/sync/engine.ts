// Pull, merge, push. Every step can be interrupted and retried, and only the hub's sequence numbers define an order.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { CtxosError, getErrorCode, ignoreErrorsAsync } from '../platform/index.ts';
import { truncateText } from '../text/index.ts';
import { type HubClient, HubOverloadError } from './client.ts';
import type { SyncCollection } from './collection.ts';
import { SYNC_LIMITS } from './limits.ts';
import type { ItemChange, PullPage, SyncItem } from './protocol.ts';
import type { Reconciler } from './reconciler.ts';
import { hashItemBody, type PulledItem, type Replica, UNSENT_SEQUENCE } from './replica.ts';
import { compareRevocations, storeRevocations } from './revocations.ts';

const MAX_SYNC_ROUNDS = 30;
/** The factor by which a page shrinks when a request is too large for the hub. */
const PAGE_SHRINK_FACTOR = 4;
/** Pulled pages are joined up to these sizes. Each batch costs a scan of the store and a commit of its catalog. */
const BATCH_LIMITS = { items: 2500, bytes: 4 * SYNC_LIMITS.pageBytes };

const isAcceptedKey = (collection: SyncCollection, key: string) =>
  key.startsWith(`${collection.name}/`) && !collection.isIgnored?.(key);

export class SyncEngine {
  readonly counts = { pulled: 0, pushed: 0 };
  private pageItemLimit = SYNC_LIMITS.pageItems;
  /** The number of items that the latest request sent or asked for. */
  private requestItemCount = 0;
  private readonly replica: Replica;
  private readonly collections: readonly SyncCollection[];
  private readonly reconciler: Reconciler;
  readonly problems: Set<string>;
  /** Called with each batch of received items, including those that no collection accepts. */
  onItemsReceived: ((items: readonly SyncItem[]) => void) | undefined;

  constructor(replica: Replica, collections: readonly SyncCollection[], reconciler: Reconciler, problems: Set<string>) {
    this.replica = replica;
    this.collections = collections;
    this.reconciler = reconciler;
    this.problems = problems;
  }

  async run(hub: HubClient, reportProgress: (message: string) => void): Promise<void> {
    for (let round = 1; ; round++) {
      try {
        await this.pull(hub, reportProgress);
        for (const collection of this.collections) {
          const localValues = await this.reconciler.restoreLocalValues(collection);
          if (this.replica.status.role !== 'reader')
            await this.push(hub, collection, this.listLocalChanges(collection, localValues), reportProgress);
        }
        if (this.replica.status.role !== 'reader') this.reconciler.recordMergedCheckouts();
        return;
      } catch (error) {
        if (error instanceof HubOverloadError && this.requestItemCount > 1 && round < MAX_SYNC_ROUNDS) {
          this.pageItemLimit = Math.ceil(this.requestItemCount / PAGE_SHRINK_FACTOR);
          continue;
        }
        if (getErrorCode(error) !== 'behind') throw error;
        if (round === MAX_SYNC_ROUNDS)
          throw new CtxosError(
            'busy',
            `The push conflicted with concurrent changes ${MAX_SYNC_ROUNDS} times. Sync again.`,
          );
        await sleep(Math.random() * Math.min(1000, 20 * 2 ** round));
      }
    }
  }

  /** Gives each local change a version in the replica, as a push would. */
  async commitOffline(): Promise<void> {
    const { replica } = this;
    for (const collection of this.collections) {
      const changes = this.listLocalChanges(collection, await this.reconciler.restoreLocalValues(collection));
      replica.database.transaction(() => {
        for (const change of changes)
          if (hashItemBody(change.body) !== replica.get(change.key)?.hash) replica.recordOfflineVersion(change, true);
      });
    }
    this.reconciler.recordMergedCheckouts();
  }

  /** Merges the items of another machine's replica, which their version vectors order. */
  async mergeOffline(items: readonly SyncItem[]): Promise<void> {
    const { replica, reconciler } = this;
    const scrub = replica.createScrubber();
    this.onItemsReceived?.(items);
    for (const collection of this.collections) {
      const newItems = items.flatMap((item) => {
        const order = isAcceptedKey(collection, item.key) ? replica.compareOfflineVersion(item) : 'older';
        if (order === 'older' || order === 'equal') return [];
        const body = this.validateBody(collection, item, scrub);
        if (item.state === 'live' && body === null) return [];
        return reconciler.mergeLostVersion(collection, { ...item, body, hash: hashItemBody(body), order });
      });
      if (newItems.length > 0) await reconciler.applyItems(collection, newItems);
      replica.database.transaction(() => {
        for (const item of newItems) replica.recordOfflineVersion(item, item.order === 'concurrent');
      });
      this.counts.pulled += newItems.length;
    }
    for (const collection of this.collections) await reconciler.restoreLocalValues(collection);
  }

  /** Lists the keys with unpushed changes, without contacting the hub. */
  async listPendingKeys(): Promise<string[]> {
    const keys: string[] = [];
    for (const collection of this.collections) {
      const localValues = await collection.read();
      for (const key of await this.reconciler.listOutdatedKeys(collection, localValues)) localValues.delete(key);
      keys.push(...this.listLocalChanges(collection, localValues).map(({ key }) => key));
    }
    return keys;
  }

  private async pull(hub: HubClient, reportProgress: (message: string) => void): Promise<void> {
    const { replica } = this;
    for (let hasMore = true; hasMore;) {
      const { epoch, cursor, revision, pushId, user, role } = replica.status;
      this.requestItemCount = this.pageItemLimit;
      const page = await hub.pull(cursor, this.pageItemLimit, revision);
      if (page.user !== user || page.role !== role) replica.updateStatus({ user: page.user, role: page.role });
      storeRevocations(replica, page);
      const { lost } = compareRevocations(replica.status, page);
      if (lost.length > 0) await hub.repeatRevocations(lost);
      // For a hub that has no revisions, `head < cursor` is the only sign of a restore.
      if (page.epoch !== epoch || page.restored || page.head < cursor) {
        replica.reset(page.epoch);
        if (cursor > 0) continue;
      } else if (pushId) {
        // An empty push with the same id returns the original's result, and prevents a delayed original from committing.
        replica.recordPushResult(
          page.role === 'reader' ? { seq: 0, count: 0 } : await hub.push({ id: pushId, changes: [], revision }),
        );
        continue;
      }
      if (page.more && page.cursor <= cursor)
        throw new CtxosError('bad_hub', `Invalid hub response: more is true but cursor (${cursor}) did not advance.`);
      const batch = await this.pullBatch(hub, page);
      // The revision is saved before any item, so that it covers everything that the replica has received.
      if (batch.revision !== replica.status.revision) replica.updateStatus({ revision: batch.revision });
      this.onItemsReceived?.(batch.items);
      for (const collection of this.collections) await this.applyPulledItems(collection, batch.items);
      if (batch.cursor !== cursor) replica.updateStatus({ cursor: batch.cursor });
      if (batch.more) reportProgress(`Pulled ${this.counts.pulled}`);
      hasMore = batch.more;
    }
  }

  /** Joins the next pages to `firstPage`. It stops before a failed or irregular page, which `pull` requests again. */
  private async pullBatch(hub: HubClient, firstPage: PullPage): Promise<PullPage> {
    const itemsByKey = new Map<string, SyncItem>();
    let [lastPage, byteCount] = [firstPage, 0];
    for (;;) {
      for (const item of lastPage.items) {
        itemsByKey.set(item.key, item);
        byteCount += item.body?.length ?? 0;
      }
      const { more, cursor, epoch, revision } = lastPage;
      if (!more || itemsByKey.size >= BATCH_LIMITS.items || byteCount >= BATCH_LIMITS.bytes) break;
      const page = await ignoreErrorsAsync(() => hub.pull(cursor, this.pageItemLimit, revision));
      if (!page || page.epoch !== epoch || page.restored || page.cursor <= cursor || page.items.length === 0) break;
      lastPage = page;
    }
    return { ...lastPage, items: [...itemsByKey.values()] };
  }

  private validateBody(collection: SyncCollection, item: SyncItem, scrub: (body: string) => string): string | null {
    if (item.state !== 'live' || item.body === null) return null;
    try {
      const body = scrub(item.body);
      collection.validate(item.key, body);
      return body;
    } catch {
      this.problems.add(`Ignored ${truncateText(item.key, 80)} from ${item.author}: it failed validation.`);
      return null;
    }
  }

  private async applyPulledItems(collection: SyncCollection, items: readonly SyncItem[]): Promise<void> {
    const { replica } = this;
    const scrub = replica.createScrubber();
    const newItems = items
      .filter(({ key, seq }) => isAcceptedKey(collection, key) && seq > (replica.get(key)?.seq ?? 0))
      .map(
        (item): PulledItem => ({
          ...item,
          hash: hashItemBody(item.body),
          body: this.validateBody(collection, item, scrub),
          order: replica.compareWithSynced(item),
        }),
      )
      .map((item) => this.reconciler.mergeLostVersion(collection, item));
    if (newItems.length === 0) return;
    await this.reconciler.applyItems(
      collection,
      newItems.filter(({ order }) => order !== 'older'),
    );
    // The replica is updated after the files, so an interruption only causes the same idempotent merge to run again.
    replica.database.transaction(() => {
      for (const item of newItems) replica.recordPulledItem(item);
    });
    this.counts.pulled += newItems.length;
  }

  private listLocalChanges(collection: SyncCollection, localValues: ReadonlyMap<string, string | null>): ItemChange[] {
    const replicaItems = new Map(this.replica.listByPrefix(`${collection.name}/`).map((row) => [row.key, row]));
    const changes: ItemChange[] = [];
    for (const { key, seq, state, unconfirmed, withdrawn } of replicaItems.values()) {
      if (seq === UNSENT_SEQUENCE) changes.push({ key, parent: 0, body: null, state: 'forgotten' });
      else if (unconfirmed && state === 'removed' && !localValues.has(key))
        changes.push({ key, parent: seq, body: null, state, withdrawn });
    }
    for (const [key, body] of localValues) {
      const synced = replicaItems.get(key);
      const withdrawn = body === null && synced && (synced.withdrawn || collection.isWithheld?.(key) === true);
      // A hub that has no revisions does not store `withdrawn` either.
      const isNewlyWithdrawn = withdrawn && !synced.withdrawn && this.replica.status.revision !== undefined;
      const isChanged = hashItemBody(body) !== (synced?.hash ?? '') || synced?.unconfirmed || isNewlyWithdrawn;
      if (synced?.state === 'forgotten' || !isChanged) continue;
      if (Buffer.byteLength(body ?? '') > SYNC_LIMITS.itemBytes)
        this.problems.add(`${key} was not pushed: it exceeds ${SYNC_LIMITS.itemBytes / 1e6} MB.`);
      else changes.push({ key, parent: synced?.seq ?? 0, body, state: body === null ? 'removed' : 'live', withdrawn });
    }
    return changes;
  }

  private async push(
    hub: HubClient,
    collection: SyncCollection,
    pendingChanges: ItemChange[],
    reportProgress: (message: string) => void,
  ): Promise<void> {
    const { replica } = this;
    while (pendingChanges.length > 0) {
      let byteCount = 0;
      const overflowIndex = pendingChanges.slice(0, this.pageItemLimit).findIndex(({ body }) => {
        byteCount += Buffer.byteLength(body ?? '');
        return byteCount > SYNC_LIMITS.pageBytes;
      });
      const changes = pendingChanges.splice(0, overflowIndex < 0 ? this.pageItemLimit : overflowIndex);
      const { revision } = replica.status;
      let erases = false;
      for (const change of changes) {
        const synced = replica.get(change.key);
        // A restored hub can hold text that was forgotten after its backup.
        erases ||=
          collection.isErasure?.(change.key) ??
          (synced !== undefined &&
            (synced.hash !== hashItemBody(synced.body) || (synced.unconfirmed && synced.seq > 0)));
        erases ||= change.withdrawn === true;
        if (change.body !== null) change.blob = await collection.uploadBlob?.(change.body, synced);
        if (change.withdrawn && revision === undefined) {
          change.withdrawn = false;
          this.problems.add(`Teammates keep ${change.key} as a deleted memory. Upgrade the hub to erase it there.`);
        }
      }
      const id = randomUUID();
      const versionedChanges = replica.recordPendingPush(id, changes);
      this.requestItemCount = changes.length;
      const pushResult = await hub.push({ id, changes: versionedChanges, erases, revision }).catch((error) => {
        if (getErrorCode(error) === 'behind') replica.recordPushResult({ seq: 0, count: 0 });
        throw error;
      });
      replica.recordPushResult(pushResult);
      this.counts.pushed += changes.length;
      if (pendingChanges.length > 0) reportProgress(`Pushed ${this.counts.pushed}`);
    }
  }
}
