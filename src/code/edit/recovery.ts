import type { Base, OperationContext } from '../../workspace/index.ts';
import { publishFileChanges } from './change-events.ts';
import { listPendingTransactions } from './pending-transactions.ts';
import { type RecoveryResult, withTransactionManager } from './transactions.ts';

/** Recovery notices that no reply has included yet, by base id. */
const pendingNotices = new Map<string, string[]>();

async function reportRecovery(context: OperationContext, results: readonly RecoveryResult[]): Promise<void> {
  const notices = results.flatMap(({ notice }) => notice ?? []);
  const writes = results.flatMap(({ written }) => written ?? []);
  if (writes.length > 0) {
    const changes = writes.flatMap((written) => written.changes);
    const moves = writes.flatMap((written) => written.moves);
    notices.push(...(await publishFileChanges(context, 'recovery', { changes, moves })));
  }
  pendingNotices.getOrInsert(context.base.id, []).push(...notices);
}

/** Rolls back the unfinished changes of dead processes. Call it before reading or writing the working tree. */
export async function recoverTransactions(context: OperationContext): Promise<void> {
  if (listPendingTransactions(context.base).length === 0) return;
  await withTransactionManager(context, (transactionManager) =>
    transactionManager.recoverAbandonedChanges((results) => reportRecovery(context, results)),
  );
}

/** Returns and clears the recovery notices of `base`. */
export function takeRecoveryNotices(base: Base): string[] {
  const notices = pendingNotices.get(base.id) ?? [];
  pendingNotices.delete(base.id);
  return notices;
}
