// Finds the local values that derive from a version that git checked out, not from the last synced version. Pushing one
// as an edit would undo the team's later changes, so it is first merged with them.
import { mergeLines } from '../text/index.ts';
import type { CollectionFiles, LocalValue } from './collection.ts';
import type { Checkout, GitActivity } from './git-activity.ts';
import type { Replica, ReplicaItem } from './replica.ts';

export interface CheckedOutValue {
  readonly key: string;
  readonly path: string;
  readonly cause: Checkout['cause'];
  /** The value that git wrote. */
  readonly value: string | null;
  /** The synced version that `value` derives from, or undefined if git's history has none. */
  readonly ancestor: LocalValue;
  /** True if the file was renamed since. `value` is then only a candidate for the origin of the local value. */
  readonly isRenamed?: boolean;
}

const toWordSet = (text: string) => new Set(text.split(/\s+/));

/** Returns whether `edited` has less than half of the change from `committed` to `synced`, counted in words. */
function lacksSyncedChange(committed: string, synced: string, edited: string): boolean {
  const [committedWords, syncedWords, editedWords] = [toWordSet(committed), toWordSet(synced), toWordSet(edited)];
  const [added, removed] = [syncedWords.difference(committedWords), committedWords.difference(syncedWords)];
  if (added.size > 0) return added.intersection(editedWords).size < added.size / 2;
  return removed.difference(editedWords).size < removed.size / 2;
}

/** Returns whether `edited` merely rewrites the lines that `synced` changed, so that it retains none of their old text. */
const isRewriteOfChange = (committed: string, synced: string, edited: string) =>
  mergeLines(committed, edited, synced, ({ origin, ours, theirs }) => (origin.length > 0 ? ours : theirs)) === edited;

export class CheckoutFinder {
  private readonly parsedFiles = new Map<string, Promise<ReadonlyMap<string, string | null>>>();
  private checkoutsByKey: Map<string, { path: string; checkout?: Checkout }[]> | undefined;
  private readonly activity: GitActivity;
  private readonly replica: Replica;
  private readonly files: CollectionFiles;

  constructor(activity: GitActivity, replica: Replica, files: CollectionFiles) {
    this.activity = activity;
    this.replica = replica;
    this.files = files;
  }

  private readValues(commit: string, path: string): Promise<ReadonlyMap<string, string | null>> {
    return this.parsedFiles.getOrInsertComputed(`${commit}:${path}`, async () => {
      const text = await this.activity.readFile(commit, path);
      // A committed file that cannot be parsed has no values.
      return text === undefined ? new Map() : this.files.parse(path, text).catch(() => new Map());
    });
  }

  private async *iterateHistory(commit: string, path: string, key: string): AsyncGenerator<LocalValue> {
    for (const olderCommit of await this.activity.listHistory(commit, path))
      yield (await this.readValues(olderCommit, path)).get(key);
  }

  /** Returns the ancestor of `value`. It is `synced.body` if `value` is a deliberate change to the synced version. */
  private async findAncestor(
    { commit, cause }: Checkout,
    path: string,
    synced: ReplicaItem,
    value: string | null,
  ): Promise<LocalValue> {
    const { key, body } = synced;
    if (!this.replica.isSupersededVersion(key, value)) {
      for await (const version of this.iterateHistory(commit, path, key))
        if (version === body || (version !== undefined && this.replica.isSupersededVersion(key, version)))
          return version;
      return undefined;
    }
    if (await this.isRewritten(commit, path)) return body;
    if (cause === 'discard' && body === null && synced.author === this.replica.status.user) return body;
    if (cause !== 'integration') return value;
    // A pulled revert: the history goes from `value` to the synced version and back.
    const history = await Array.fromAsync(this.iterateHistory(commit, path, key));
    return history.includes(body) && history.includes(value, history.indexOf(body)) ? body : value;
  }

  /** Returns whether ctxos itself wrote the committed text again, as `memory restore` does. */
  private async isRewritten(commit: string, path: string): Promise<boolean> {
    // Otherwise git changed the file, and the backup can predate a synced version that also came from git.
    if (!this.activity.hasSameBlob(path)) return false;
    // A manual edit is not backed up, so the backup can also predate a synced version that the user wrote.
    if (this.activity.hasOutdatedBackup(path)) return false;
    const text = await this.activity.readFile(commit, path);
    return text !== undefined && this.files.isLastWrite?.(path, text) === true;
  }

  /**
   * Finds a version that git wrote before the item's file was renamed, as by a deletion or a change of sensitivity.
   * `ours` can derive from that version although git's index has no record of the current file.
   */
  private async findValueBeforeRename(synced: ReplicaItem, ours: string | null): Promise<CheckedOutValue | undefined> {
    const [{ key, body }, { renames }] = [synced, this.files];
    const currentPath = this.files.getPath(key);
    if (!renames || !currentPath || body === null) return undefined;
    if (ours === null && renames.hasSameText(key, body)) return undefined;
    this.checkoutsByKey ??= Map.groupBy(
      [...this.activity.entries.keys().map((path) => ({ path })), ...(await this.activity.listReplacedFiles())],
      ({ path }) => renames.getKey(path),
    );
    for (const { path, checkout: move } of this.checkoutsByKey.get(key) ?? []) {
      if ((path === currentPath && this.activity.entries.has(path)) || !this.files.isOwnPath(path)) continue;
      const checkout = move ?? (await this.activity.findCheckout(path));
      if (!checkout || checkout.cause === 'unknown') continue;
      const value = (await this.readValues(checkout.commit, path)).get(key);
      if (!value || value === body) continue;
      const ancestor = await this.findAncestor(checkout, path, synced, value);
      if (ancestor !== body) return { key, path, cause: checkout.cause, value, ancestor, isRenamed: true };
    }
    return undefined;
  }

  /** Finds the committed version to which git reset `path` before the user edited and staged it. */
  private async findValueBeforeEdit(synced: ReplicaItem, path: string): Promise<CheckedOutValue | undefined> {
    const [{ key, body, author }, discard] = [synced, await this.activity.findPossibleDiscard(path)];
    const value = discard && (await this.readValues(discard.commit, path)).get(key);
    if (!discard || !value || !body || value === body || !this.replica.isSupersededVersion(key, value))
      return undefined;
    if (discard.editCommit !== undefined) {
      // Only the text shows which version a manual edit started from.
      const edited = (await this.readValues(discard.editCommit, path)).get(key);
      if (!edited || !lacksSyncedChange(value, body, edited)) return undefined;
      if (author === this.replica.status.user && isRewriteOfChange(value, body, edited)) return undefined;
    }
    return { key, path, cause: 'discard', value, ancestor: value };
  }

  async listCheckedOutValues(localValues: ReadonlyMap<string, string | null>): Promise<CheckedOutValue[]> {
    const checkedOutValues: CheckedOutValue[] = [];
    for (const [key, ours] of localValues) {
      const synced = this.replica.get(key);
      if (!synced || ours === synced.body || synced.withdrawn) continue;
      if (synced.body === null && synced.state !== 'removed') continue;
      const path = this.files.getPath(key);
      const checkout = await this.activity.findCheckout(path);
      if (!checkout) {
        const earlierValue =
          (await this.findValueBeforeRename(synced, ours)) ?? (await this.findValueBeforeEdit(synced, path));
        if (earlierValue) checkedOutValues.push(earlierValue);
        continue;
      }
      const value = (await this.readValues(checkout.commit, path)).get(key);
      if (value === undefined || value === synced.body) continue;
      const { cause } = checkout;
      if (cause === 'unknown' && !(ours === value && this.replica.isSupersededVersion(key, value))) continue;
      const ancestor = await this.findAncestor(checkout, path, synced, value);
      checkedOutValues.push({ key, path, cause, value, ancestor });
    }
    return checkedOutValues;
  }

  /** Returns whether the file `path` of the deleted item `key` came back by the user's intent, not by a branch switch. */
  async isDeletionUndone(key: string, path: string, value: string): Promise<boolean> {
    const [checkout, synced] = [await this.activity.findCheckout(path), this.replica.get(key)];
    if (!checkout) return true;
    if (synced?.body !== null) return checkout.cause === 'discard';
    return (await this.findAncestor(checkout, path, synced, value)) === null;
  }

  /** Lists the synced keys that `git revert` deleted. Any other missing item is restored from the replica. */
  async listRevertedKeys(localValues: ReadonlyMap<string, string | null>): Promise<string[]> {
    const keys: string[] = [];
    for (const { path, from } of await this.activity.listRevertedFiles()) {
      if (!this.files.isOwnPath(path)) continue;
      for (const [key, body] of await this.readValues(from, path))
        if (!localValues.has(key) && this.replica.get(key)?.body === body) keys.push(key);
    }
    return keys;
  }
}
