// Brings the local stores in line with the hub's items, and records a conflict for each version that loses a merge.
import { formatList } from '../text/index.ts';
import type { Base } from '../workspace/index.ts';
import { CheckoutFinder } from './checkouts.ts';
import type { LocalValue, SyncCollection } from './collection.ts';
import { recordSyncConflict } from './conflicts.ts';
import { GitActivity } from './git-activity.ts';
import { hashItemBody, type PulledItem, type Replica, type ReplicaItem } from './replica.ts';
import { saveGitIndex } from './saved-git-index.ts';

type RemoteVersion = Pick<ReplicaItem, 'key' | 'body' | 'author'>;

export class Reconciler {
  /** The checked-out value that was last merged into each key. */
  private readonly mergedCheckouts = new Map<string, string | null>();
  private readonly base: Base;
  private readonly replica: Replica;
  private readonly collections: readonly SyncCollection[];
  private readonly problems: Set<string>;

  constructor(base: Base, replica: Replica, collections: readonly SyncCollection[], problems: Set<string>) {
    this.base = base;
    this.replica = replica;
    this.collections = collections;
    this.problems = problems;
  }

  /** Three-way merge of one item. `ancestor` is undefined if the two versions have no known common ancestor. */
  private mergeValue(
    collection: SyncCollection,
    ancestor: LocalValue,
    ours: LocalValue,
    { key, body: theirs, author }: RemoteVersion,
  ): LocalValue {
    const { replica } = this;
    if (ours === theirs || theirs === ancestor) return ours === undefined ? theirs : ours;
    if (ours === undefined || (ours === ancestor && !collection.isUnshared?.(key))) return theirs;
    if (!collection.merge) return ours && theirs;
    const user = replica.status.user ?? author;
    if (ours === null || theirs === null) {
      recordSyncConflict(replica, key, ours ?? theirs ?? '', ours === null ? author : user, [
        'edited while it was removed',
      ]);
      return null;
    }
    const { body, conflicts } = collection.merge(key, ancestor ?? undefined, ours, theirs);
    if (conflicts.length > 0) recordSyncConflict(replica, key, ours, user, conflicts);
    return body;
  }

  /**
   * Merges the replica's version, which the hub lost, into the concurrent `item`. The replica's next version then accounts
   * for both. A merge into the local file alone would be discarded by a checkout before the next push.
   */
  mergeLostVersion(collection: SyncCollection, item: PulledItem): PulledItem {
    const lostBody = item.order === 'concurrent' && this.replica.get(item.key)?.body;
    if (!lostBody || !item.body || !collection.merge) return item;
    const body = this.mergeValue(collection, undefined, lostBody, item) ?? item.body;
    return { ...item, body, hash: hashItemBody(body), mergedHash: item.hash };
  }

  /** Git ignores a deleted memory's file, so undoing the deletion with git puts a second file beside it. */
  private async restoreUndeletedItems(collection: SyncCollection, finder: CheckoutFinder): Promise<void> {
    const bodies = new Map<string, string>();
    for (const { key, path, body } of collection.listReappearedFiles?.() ?? [])
      if (await finder.isDeletionUndone(key, path, body)) bodies.set(key, body);
    if (bodies.size === 0) return;
    await collection.removeDuplicates?.();
    await collection.update?.([...bodies.keys()], (key) => bodies.get(key));
  }

  /** Merges what git checked out or deleted with the replica. Call it before any comparison of local values with it. */
  async mergeCheckouts(): Promise<void> {
    await this.mergeCheckedOutFiles();
    await this.mergeRecreatedFiles();
  }

  /** A file that ctxos started afresh lacks the synced text, which nobody deleted. In a conflict, the new text wins. */
  private async mergeRecreatedFiles(): Promise<void> {
    const { replica } = this;
    const { missingKeys = [] } = replica.status;
    if (missingKeys.length === 0) return;
    for (const collection of this.collections)
      await collection.update?.(
        missingKeys.filter((key) => key.startsWith(`${collection.name}/`)),
        (key, ours) => {
          const synced = replica.get(key);
          if (!synced?.body || !ours) return synced?.body ?? ours;
          return this.mergeValue(collection, undefined, synced.body, { ...synced, body: ours });
        },
      );
    replica.updateStatus({ missingKeys: replica.status.missingKeys?.filter((key) => !missingKeys.includes(key)) });
  }

  private async mergeCheckedOutFiles(): Promise<void> {
    const { replica } = this;
    const activity = await GitActivity.read(this.base, replica);
    if (!activity) return;
    const discardedPaths = new Set<string>();
    for (const collection of this.collections) {
      if (!collection.files) continue;
      const finder = new CheckoutFinder(activity, replica, collection.files);
      const localValues = await collection.read();
      for (const key of await finder.listRevertedKeys(localValues)) replica.recordRemoval(key);
      await this.restoreUndeletedItems(collection, finder);
      const byKey = new Map((await finder.listCheckedOutValues(localValues)).map((value) => [value.key, value]));
      if (byKey.size === 0) continue;
      // A commit can contain text that was forgotten later.
      const scrub = replica.createScrubber();
      await collection.update?.([...byKey.keys()], (key, ours) => {
        const [checkedOut, synced] = [byKey.get(key), replica.get(key)];
        if (!checkedOut || !synced) return ours;
        const { ancestor, cause, path } = checkedOut;
        const value = this.mergeValue(collection, ancestor && scrub(ancestor), ours && scrub(ours), synced);
        if (cause === 'discard' && value !== ours) discardedPaths.add(path);
        return value;
      });
      for (const { key, value, isRenamed } of byKey.values()) if (!isRenamed) this.mergedCheckouts.set(key, value);
    }
    saveGitIndex(replica, activity.position, activity.entries);
    if (discardedPaths.size > 0)
      this.problems.add(
        `Restored the team's version of ${formatList([...discardedPaths], 3)}, which was reset to the committed text. To undo a change for the team, commit it and run git revert.`,
      );
  }

  /** Call after all local values are pushed. Checking out a merged version again then changes nothing. */
  recordMergedCheckouts(): void {
    this.replica.database.transaction(() => {
      for (const [key, value] of this.mergedCheckouts) this.replica.recordSupersededVersion(key, value);
    });
  }

  /** Lists the keys whose local value is only an earlier version that git checked out. It writes nothing. */
  async listOutdatedKeys(
    { files }: SyncCollection,
    localValues: ReadonlyMap<string, string | null>,
  ): Promise<string[]> {
    const activity = files && (await GitActivity.read(this.base, this.replica));
    if (!files || !activity) return [];
    const values = await new CheckoutFinder(activity, this.replica, files).listCheckedOutValues(localValues);
    return values.flatMap(({ key, ancestor }) => (localValues.get(key) === ancestor ? key : []));
  }

  async applyItems(collection: SyncCollection, items: readonly PulledItem[]): Promise<void> {
    const { replica } = this;
    await this.mergeCheckouts();
    const forgottenKeys = items.filter(({ state }) => state === 'forgotten').map(({ key }) => key);
    if (forgottenKeys.length > 0) await collection.forget?.(forgottenKeys);
    const withdrawnItems = items.filter(({ withdrawn }) => withdrawn);
    if (withdrawnItems.length > 0) await this.withdrawItems(collection, withdrawnItems);
    const applicableItems = items.filter(
      ({ key, state, body, withdrawn }) =>
        (state === 'removed' || body !== null) && !withdrawn && replica.get(key)?.state !== 'forgotten',
    );
    const byKey = new Map(applicableItems.map((item) => [item.key, item]));
    await collection.update?.([...byKey.keys()], (key, ours) => {
      const [theirs, syncedBody] = [byKey.get(key), replica.get(key)?.body];
      if (!theirs) return ours;
      if (theirs.order !== 'concurrent' || theirs.mergedHash)
        return this.mergeValue(collection, syncedBody ?? null, ours, theirs);
      // The hub lost the synced version, so it is merged even if its file is missing.
      return this.mergeValue(collection, undefined, ours === undefined ? (syncedBody ?? undefined) : ours, theirs);
    });
  }

  /** Erases the memories that a teammate made sensitive. An edit that the teammate never received becomes a local conflict. */
  private async withdrawItems(
    collection: SyncCollection,
    items: readonly Pick<PulledItem, 'key' | 'order'>[],
  ): Promise<void> {
    const { replica } = this;
    const localValues = await collection.read();
    const erasedItems = items.filter(({ key }) => !replica.isWithheld(key));
    for (const { key, order } of erasedItems) {
      const [ours, synced] = [localValues.get(key), replica.get(key)];
      if (!ours) continue;
      const isEdited = synced?.body
        ? collection.isEdited?.(ours, synced.body)
        : synced && !replica.isSupersededVersion(key, ours);
      if (isEdited || order === 'concurrent')
        recordSyncConflict(replica, key, ours, replica.status.user ?? '', ['edited while it was made sensitive'], true);
      replica.recordSupersededVersion(key, ours);
    }
    await collection.withdraw?.(erasedItems.map(({ key }) => key));
  }

  /** Restores the items that git or a user deleted, and erases those that came back. Returns the resulting local values. */
  async restoreLocalValues(collection: SyncCollection): Promise<Map<string, string | null>> {
    const { replica } = this;
    await this.mergeCheckouts();
    const localValues = await collection.read();
    await collection.removeDuplicates?.();
    for (const key of replica.listRemovals()) if (localValues.get(key)) replica.cancelRemoval(key);
    const replicaItems = replica.listByPrefix(`${collection.name}/`);
    const listKeys = (isSelected: (item: ReplicaItem) => boolean) =>
      replicaItems.filter(isSelected).map(({ key }) => key);
    const forgottenKeys = listKeys(({ key, state }) => state === 'forgotten' && localValues.has(key));
    const withdrawnKeys = listKeys(
      ({ key, withdrawn }) => withdrawn && localValues.has(key) && !replica.isWithheld(key),
    );
    const missingKeys = listKeys(({ key, body }) => body !== null && !localValues.has(key));
    if (!collection.update || forgottenKeys.length + withdrawnKeys.length + missingKeys.length === 0)
      return localValues;
    if (forgottenKeys.length > 0) await collection.forget?.(forgottenKeys);
    if (withdrawnKeys.length > 0)
      await this.withdrawItems(
        collection,
        withdrawnKeys.map((key) => ({ key, order: 'newer' })),
      );
    await collection.update(missingKeys, (key, ours) => (ours === undefined ? replica.get(key)?.body : ours));
    return collection.read();
  }
}
