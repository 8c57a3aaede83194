import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked, listDirectory } from '../../platform/index.ts';
import type { Base } from '../../workspace/index.ts';

/** Contains one marker file for each `writing` or `pending` change. The owning process holds a lock on it. */
export const getPendingTransactionDirectory = (base: Base) => join(base.stateDir, 'unsettled');

/** Lists the change numbers that have a marker. It runs before every call, so it does not open the journal. */
export function listPendingTransactions(base: Base): number[] {
  const directory = getPendingTransactionDirectory(base);
  return existsSync(directory)
    ? listDirectory(directory)
        .map(({ name }) => Number(name))
        .filter(Boolean)
    : [];
}

/** Returns whether a change of `base` has lost its process, so that it needs recovery. */
export const hasAbandonedTransactions = (base: Base) =>
  listPendingTransactions(base).some((number) => !isLocked(join(getPendingTransactionDirectory(base), String(number))));
