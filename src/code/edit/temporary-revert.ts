import { CtxosError } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { formatChangeId } from './change-journal.ts';
import { findCommandRewrites } from './command-rewrites.ts';
import type { FileEntry } from './file-entry.ts';
import { StagedChanges } from './staged-changes.ts';
import { type TransactionManager, withTransactionManager } from './transactions.ts';

/** Reverts the temporary change `number`. A conflicting modification is stored as a reverted change and overwritten. */
function restoreFiles(root: string, transactionManager: TransactionManager, number: number): void {
  const { journal } = transactionManager;
  const id = formatChangeId({ number });
  const record = journal.getRecord(id);
  try {
    transactionManager.revertRecord(record);
  } catch (error) {
    if (!(error instanceof CtxosError)) throw error;
    const rewrites = findCommandRewrites(root, journal.readTransitions(number), { command: '', snapshot: new Map() });
    const rewriteNumber = transactionManager.recordRevertedChange(rewrites, record.agent);
    transactionManager.revertRecord(record, rewrites);
    throw new CtxosError(
      'conflict',
      `${rewrites[0]?.path} was modified meanwhile. The task's edits are back, and that modification is kept as ${formatChangeId({ number: rewriteNumber })}.`,
    );
  }
}

/**
 * Writes `originals` to the working tree, runs `task`, and restores the files. The write is a pending change, so
 * recovery restores them if this process dies. It ignores the file locks of the pending change `pendingNumber`.
 */
export async function withOriginalFiles<T>(
  context: OperationContext,
  originals: ReadonlyMap<string, FileEntry | undefined>,
  pendingNumber: number | undefined,
  task: () => Promise<T>,
): Promise<T> {
  const { root } = context.base;
  const { number, release } = await withTransactionManager(context, (transactionManager) => {
    const staged = new StagedChanges(root);
    for (const [path, entry] of originals) staged.set(path, entry);
    return transactionManager.applyTemporaryChange(staged, context.caller.agent, pendingNumber);
  });
  try {
    return await task();
  } finally {
    await withTransactionManager(context, (manager) => restoreFiles(root, manager, number)).finally(release);
  }
}
