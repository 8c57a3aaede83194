import type { Base } from './base.ts';
import type { Caller } from './caller.ts';
import type { ErasableStore } from './erasable.ts';
import type { LockHolder } from './locks.ts';

/** A moved file or directory or, with `symbol` and `renamed`, a renamed symbol. Paths are relative to the base. */
export interface Move {
  readonly from: string;
  readonly to: string;
  /** The qualified name before the rename. */
  readonly symbol?: string | undefined;
  /** The new name, bare or qualified. */
  readonly renamed?: string | undefined;
}

/** The payload of each event, by name. Events let a module notify later modules without importing them. */
export interface Events {
  /** ctxos wrote project files. Published once for each transaction, after the files are on disk. */
  FilesChanged: {
    readonly cause: 'apply' | 'undo' | 'reapply' | 'recovery';
    readonly paths: readonly string[];
    /** In the order in which they took effect. An undo lists the inverse moves. */
    readonly moves: readonly Move[];
  };
  /** The lines that MEMORY.md should list for the base's memories have changed. */
  DigestChanged: { readonly lines: readonly string[] };
  /** The retention period of these memories has ended, so they must be erased. */
  RetentionEnded: { readonly ids: readonly string[] };
}

export type EventName = keyof Events;

/** A module's event handlers, which `services.ts` registers. */
export type Subscribers = {
  readonly [Name in EventName]?: (context: OperationContext, event: Events[Name]) => void | Promise<void>;
};

/** A store that erases its own free text. */
export type Erasable = ErasableStore<OperationContext>;

/** What the composition root provides to every module. */
export interface Services {
  /** Runs every subscriber of `name` in order. If any fails, the others still run and the first error is thrown. */
  publish<Name extends EventName>(context: OperationContext, name: Name, event: Events[Name]): Promise<void>;
  /** Every store that holds users' text, sources before the stores that are derived from them. */
  loadErasables(): Promise<readonly Erasable[]>;
  /** Rolls back the unfinished changes of dead processes in `context.base`. */
  recoverTransactions(context: OperationContext): Promise<void>;
  /** Returns and clears the notices of recoveries in `base` that no reply has included yet. */
  takeRecoveryNotices(base: Base): string[];
  /** Throws if the memory policy denies the caller `action` on `absolutePath`. A path outside the store is allowed. */
  assertStoreFileAccess(context: OperationContext, absolutePath: string, action: 'read' | 'write'): Promise<void>;
}

/** The state of one call, passed from the adapter to the services. */
export interface OperationContext extends LockHolder {
  readonly base: Base;
  /** The directory against which the caller's own paths, such as a file to import, are resolved. */
  readonly cwd: string;
  /** True if the caller named `base` with `root`, instead of leaving it to the server's directory. */
  readonly hasExplicitRoot?: boolean;
  readonly caller: Caller;
  readonly services: Services;
  /** False when a server reads a base other than its own. A `read` operation must then not write to the store. */
  readonly writable: boolean;
  /** True in a server process, where file watchers and background work are worth their set-up cost. */
  readonly longLived: boolean;
  /** True in the shared server, which leaves commands and the network to the caller's process. */
  readonly isForwarded?: boolean;
  /** Aborted when the caller cancels the call. */
  readonly signal: AbortSignal;
  /** Reports the progress of a long operation to a waiting user. */
  progress(message: string): void;
  /** Prompts the user at the terminal. Undefined without a terminal. */
  readonly ask?: (question: string, options?: { secret?: boolean }) => Promise<string>;
}

/** Publishes `event` to the subscribers that `services.ts` registers for `name`. */
export function publishEvent<Name extends EventName>(
  context: OperationContext,
  name: Name,
  event: Events[Name],
): Promise<void> {
  return context.services.publish(context, name, event);
}
