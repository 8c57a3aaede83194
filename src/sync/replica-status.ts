// The state that a replica stores as one JSON value.
import type { HubRole } from './protocol.ts';

/** The state of the git repository at the last sync. */
export interface GitPosition {
  readonly fingerprint: string;
  readonly head: string;
  readonly reflogLength: number;
}

/** What was known about the store's files just before ctxos wrote to them, since the last sync. */
export interface GitObservation {
  readonly fingerprint: string;
  /** By path. `discard`: git had reset the file. `manual`: a staged or committed edit was not made by ctxos. */
  readonly files: Readonly<Record<string, 'discard' | 'manual'>>;
}

export interface ReplicaStatus {
  readonly epoch?: string;
  readonly cursor: number;
  /** The latest revision that the hub has reported. Undefined if the hub predates revisions. */
  readonly revision?: string | undefined;
  /** This replica's entry in version vectors, and the counter of its latest push. */
  readonly writer?: { readonly id: string; readonly counter: number };
  readonly git?: GitPosition;
  readonly gitObservation?: GitObservation | undefined;
  /**
   * The synced files that were missing when ctxos was about to write, so that it may have started them afresh,
   * and the deferred memories of a base that lost its connection. Each is merged with no ancestor.
   */
  readonly missingKeys?: readonly string[];
  /** The proof of each token revocation that the hub has reported. */
  readonly revocations?: readonly string[];
  /** True if erased text may remain in the free pages of this database or in an index. */
  readonly needsPurge?: boolean;
  readonly user?: string;
  readonly role?: HubRole;
  /** The id of a push whose response has not been received. */
  readonly pushId?: string;
  readonly syncedAt?: string;
  readonly failure?: string;
  /** In a `personal` replica: the id that identifies the base on all of its user's machines. */
  readonly baseId?: string;
  /** In a `personal` replica: true if a team's hub carries the base's shared items. */
  readonly hasTeam?: boolean;
  /**
   * In a `personal` replica: the body hash of each item that was received but not applied, by the hash of its key. It is
   * null if any version on the team's hub supersedes the item.
   */
  readonly deferredHashes?: Readonly<Record<string, string | null>> | undefined;
  /** In a `personal` replica: the `connectedAt` of the latest team connection that this machine has had. */
  readonly connectedAt?: string;
  /** In a `personal` replica: the id of the chat archive whose items it records. */
  readonly archiveId?: string;
  /** In a `personal` replica: false if capture was off at the last sync, which therefore skipped new chats. */
  readonly hasChats?: boolean;
  /** In the `vault` replica: the ids of the bases that this machine has had. A removed one is not created again. */
  readonly placedBaseIds?: readonly string[];
}
