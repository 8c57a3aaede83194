import { CtxosError, toCtxosError } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { publishFileChanges } from './change-events.ts';
import { selectChangeRecord } from './change-history.ts';
import { type ChangeRecord, formatChangeId } from './change-journal.ts';
import { findCommandRewrites, type VerifyCommand } from './command-rewrites.ts';
import type { FileChange } from './file-change.ts';
import type { FileTransition } from './file-entry.ts';
import { type TransactionManager, withTransactionManager } from './transactions.ts';

export interface UndoResult {
  readonly id: string;
  readonly changes: readonly FileChange[];
  /** Failures of the updates that follow the write. */
  readonly warnings: readonly string[];
}

/** A change whose files are locked against other edits until `commitOrRollBack`. */
export interface PendingChange {
  readonly number: number;
  /** Releases the change's marker lock. */
  release(): void;
}

/** The files that the verify command rewrote, and the id of the reverted change that holds the rewrite. */
interface RevertedRewrite {
  readonly id: string;
  readonly paths: readonly string[];
}

export type PendingChangeOutcome =
  | { readonly state: 'committed' }
  | ({ readonly state: 'reverted'; readonly rewrite?: RevertedRewrite | undefined } & UndoResult)
  | { readonly state: 'revert-failed'; readonly id: string; readonly reason: string };

async function revertChange(
  context: OperationContext,
  transactionManager: TransactionManager,
  record: ChangeRecord,
  rewrites?: readonly FileTransition[],
): Promise<UndoResult> {
  const written = transactionManager.revertRecord(record, rewrites);
  const warnings = written.changes.length === 0 ? [] : await publishFileChanges(context, 'undo', written);
  return { id: formatChangeId(record), changes: written.changes, warnings };
}

/** Reverts the change `requestedId`, by default the caller's newest that is not yet reverted. */
export function undoChange(context: OperationContext, requestedId: string | undefined): Promise<UndoResult> {
  return withTransactionManager(context, (transactionManager) => {
    const { journal } = transactionManager;
    const record = selectChangeRecord(journal, requestedId, context.caller, ({ state }) => state !== 'reverted');
    const id = formatChangeId(record);
    if (record.state === 'reverted')
      throw new CtxosError('no_change', `${id} is already undone. The edit {reapply:"${id}"} applies it again.`);
    if (record.state !== 'applied')
      throw new CtxosError('revert_pending', `Cannot undo ${id}: its verify command is still running.`);
    return revertChange(context, transactionManager, record);
  });
}

/** Commits a pending change if its verify command `passed`, and otherwise reverts it. A failed revert commits it. */
export function commitOrRollBack(
  context: OperationContext,
  { number, release }: PendingChange,
  passed: boolean,
  command: VerifyCommand,
): Promise<PendingChangeOutcome> {
  const id = formatChangeId({ number });
  return withTransactionManager<PendingChangeOutcome>(context, async (transactionManager) => {
    const { journal } = transactionManager;
    if (passed) {
      journal.setState(number, 'applied');
      return { state: 'committed' };
    }
    try {
      const record = journal.getRecord(id);
      const rewrites = findCommandRewrites(context.base.root, journal.readTransitions(number), command);
      // The rewrite is stored before it is overwritten, in case it includes someone else's edit.
      const rewrite =
        rewrites.length > 0
          ? {
              id: formatChangeId({ number: transactionManager.recordRevertedChange(rewrites, record.agent) }),
              paths: rewrites.map(({ path }) => path),
            }
          : undefined;
      return { state: 'reverted', rewrite, ...(await revertChange(context, transactionManager, record, rewrites)) };
    } catch (error) {
      journal.setState(number, 'applied');
      return { state: 'revert-failed', id, reason: toCtxosError(error).message };
    }
  }).finally(release);
}
