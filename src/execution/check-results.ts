import { redactSecrets } from '../text/index.ts';
import type { Base } from '../workspace/index.ts';
import { countsAsPass, isFailure, type Receipt } from './receipt.ts';
import { hasValidSignature, listRunsByCheck } from './run-store.ts';
import { isReceiptCurrent, type TreeState } from './tree-state.ts';

export function getReceiptStatus(receipt: Receipt, tree: TreeState) {
  const passed = countsAsPass(receipt);
  return {
    id: receipt.id,
    passed,
    current: isReceiptCurrent(receipt, tree) && (receipt.steady || isFailure(receipt)),
    at: receipt.startedAt,
  };
}

/** Lists the receipts of the completed runs of `check`, newest first. */
export function listCheckReceipts(base: Base, check: { command: string; cwd: string }): Receipt[] {
  return listRunsByCheck(base, redactSecrets(check.command.trim()).text, check.cwd)
    .flatMap(({ receipt }) => receipt ?? [])
    .filter(({ verdict }) => verdict !== 'cancelled');
}

/** Returns the status of the latest receipt of `check` at `tree`, or else at any tree, if this user signed it. */
export function getLatestReceiptStatus(base: Base, check: { command: string; cwd: string }, tree: TreeState) {
  const receipts = listCheckReceipts(base, check);
  const receipt = receipts.find((candidate) => getReceiptStatus(candidate, tree).current) ?? receipts[0];
  return receipt && hasValidSignature(receipt) ? getReceiptStatus(receipt, tree) : undefined;
}
