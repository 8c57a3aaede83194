import type { TextMergeResult } from '../session/index.ts';
import type { ReplicaItem } from './replica.ts';

/** A key's local value: its shared text, null if it was explicitly removed or unshared, or undefined if it is missing. */
export type LocalValue = string | null | undefined;

/** Returns the new value for `key`, or `ours` to leave it unchanged. */
export type ValueResolver = (key: string, ours: LocalValue) => LocalValue;

/** Maps a collection's items to the store's files. Each `path` is relative to the store. */
export interface CollectionFiles {
  getPath(key: string): string;
  isOwnPath(path: string): boolean;
  /** Returns the values in a version of the file, by key. */
  parse(path: string, text: string): Promise<ReadonlyMap<string, string | null>>;
  /** Returns whether `text` is what ctxos last wrote to `path`. Undefined if the backup does not prove that. */
  isLastWrite?(path: string, text: string): boolean;
  /** Defined if a local change can rename an item's file. */
  readonly renames?: {
    /** Returns the key in the file name of `path`. */
    getKey(path: string): string;
    /** Returns whether the stored item `key`, even if it is deleted or unshared, has the same text as `body`. */
    hasSameText(key: string, body: string): boolean;
  };
}

/** Adapts one local store to sync. Its keys have the prefix `<name>/`. */
export interface SyncCollection {
  readonly name: string;
  read(): Promise<Map<string, string | null>>;
  /** Throws if `body`, received from the hub, is not valid for `key`. */
  validate(key: string, body: string): void;
  /** Calls `resolveValue` and writes its result under the store's lock. Undefined if items live only in the replica. */
  update?(keys: readonly string[], resolveValue: ValueResolver): Promise<void>;
  /** Undefined for a collection of immutable items. */
  merge?(key: string, ancestor: string | undefined, ours: string, theirs: string): TextMergeResult;
  /** Undefined for a collection that is not stored in files that git can track. */
  readonly files?: CollectionFiles;
  /** Returns whether the received item `key` is skipped, and not recorded in the replica. */
  isIgnored?(key: string): boolean;
  /** Returns whether a push of `key` accompanies an erasure, after which the hub must compact its database. */
  isErasure?(key: string): boolean;
  /** Returns whether `key` exists locally but must not be shared. The hub's version never overwrites it. */
  isUnshared?(key: string): boolean;
  /** Returns whether `key` is unshared because it is sensitive, so that other members must erase it. */
  isWithheld?(key: string): boolean;
  /** Returns whether `body` has text that the user wrote after `syncedBody`. */
  isEdited?(body: string, syncedBody: string): boolean;
  /** Lists the second files that the latest `read` found for items that were deleted locally. */
  listReappearedFiles?(): { key: string; path: string; body: string }[];
  /** Removes the second files of synced items, after a `read`. One with unsynced content becomes a conflict. */
  removeDuplicates?(): Promise<void>;
  /** Erases the local copies of `keys`, which can be shared again later. */
  withdraw?(keys: readonly string[]): Promise<void>;
  /** Uploads the artifact file that `body` refers to, if any, and returns its hash. */
  uploadBlob?(body: string, replicaItem: ReplicaItem | undefined): Promise<string | undefined>;
  forget?(keys: readonly string[]): Promise<void>;
}
