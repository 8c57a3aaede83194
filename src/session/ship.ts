import {
  archiveShipment,
  type CheckResults,
  countsAsPass,
  explainNoProof,
  formatCheckList,
  formatCheckName,
  getCheckResults,
  getTreeState,
  hasShippedTree,
  hasValidSignature,
  isCheckRun,
  listLatestRuns,
  type OpenFailure,
  type Shipment,
  type TreeState,
} from '../execution/index.ts';
import { closeShippedTask, listCheckpointReceipts, listUnprovenCheckpoints } from '../plans/index.ts';
import { CtxosError } from '../platform/index.ts';
import { formatCount, formatList, redactSecrets, truncateText } from '../text/index.ts';
import type { Base, OperationContext } from '../workspace/index.ts';
import { recordTaskShipped } from './task-tracking.ts';

const MAX_LISTED_FAILURES = 5;

interface ShipRequest {
  readonly summary: string;
  /** The reason to ship despite blockers. Without it, any blocker is an error. */
  readonly unverified?: string | undefined;
}

export interface ShipResult extends Shipment {
  /** The unmet requirements that `unverified` overrode. */
  readonly blockers: readonly string[];
  /** Notices about the plan task that the shipment completed. */
  readonly taskNotices: readonly string[];
}

function explainMissingPass(base: Base, tree: TreeState): string {
  const passes = listLatestRuns(base, 50).flatMap(({ receipt }) =>
    receipt && (receipt.verdict === 'pass' || countsAsPass(receipt)) ? receipt : [],
  );
  const lastPass = passes.find(isCheckRun);
  if (!lastPass) return `no check has passed${passes[0] ? ` (${formatCheckName(passes[0])} is not a check)` : ''}`;
  const name = formatCheckList([lastPass]);
  if (lastPass.noProof && !countsAsPass(lastPass)) return `${name} proves nothing: ${explainNoProof(lastPass.noProof)}`;
  if (!lastPass.steady) return `files changed while ${name} ran`;
  if (lastPass.tree !== tree.hash) return `files changed since ${name} passed`;
  const ignoredPath = tree.findIgnoredEdit(lastPass.startedAt);
  if (ignoredPath) return `${ignoredPath} changed since ${name} passed`;
  return hasValidSignature(lastPass) ? `${name} must be run again` : `the receipt of ${name} has an invalid signature`;
}

function describeOpenFailure({ receipt, tests }: OpenFailure, tree: TreeState): string {
  const status = receipt.tree === tree.hash ? 'failed on these files' : 'failed and has not passed since';
  const testNames = tests?.map(({ name }) => truncateText(name, 80));
  return `${formatCheckList([receipt])} ${status}${testNames ? ` (${formatList(testNames, 5)})` : ''}`;
}

function listShipBlockers({ passed, failed, running }: CheckResults, base: Base, tree: TreeState): string[] {
  const blockers = failed.slice(-MAX_LISTED_FAILURES).map((failure) => describeOpenFailure(failure, tree));
  if (failed.length > MAX_LISTED_FAILURES)
    blockers.push(`${formatCount(failed.length - MAX_LISTED_FAILURES, 'earlier check')} failed`);
  if (running.length > 0) blockers.push(`${formatCheckList(running)} is still running`);
  if (passed.length + blockers.length === 0) blockers.push(explainMissingPass(base, tree));
  return blockers;
}

function getRefusalHint({ failed }: CheckResults): string {
  if (failed.length === 0) return 'Get a PASS from verify';
  const testsAlternative = failed.some(({ tests }) => tests) ? ', or only the tests named,' : '';
  return `Run ${failed.length > 1 ? 'each' : 'that'} command${testsAlternative} with verify until it passes`;
}

/** Records the current tree as shipped and completes the active task. Throws `unproven` if a check is missing or failed. */
export async function shipWorkingTree(request: ShipRequest, context: OperationContext): Promise<ShipResult> {
  const { base } = context;
  const tree = await getTreeState(context);
  const isRepeat = hasShippedTree(base, tree.hash);
  const checkResults = getCheckResults(base, tree, await listCheckpointReceipts(context, isRepeat));
  const blockers = [...listShipBlockers(checkResults, base, tree), ...(await listUnprovenCheckpoints(context))];
  if (blockers.length > 0 && request.unverified === undefined) {
    throw new CtxosError(
      'unproven',
      `Not shipped: ${blockers.join('; ')}. ${getRefusalHint(checkResults)}, or pass unverified: a reason.`,
    );
  }
  const summary = redactSecrets(request.summary).text;
  const unverified = request.unverified && redactSecrets([request.unverified, ...blockers].join('; ')).text;
  const shipment = { summary, tree: tree.hash, unverified, receipts: checkResults.passed };
  archiveShipment(base, shipment);
  await recordTaskShipped(context, { summary, proof: formatCheckList(shipment.receipts), unverified });
  return { ...shipment, blockers, taskNotices: await closeShippedTask(context, { summary, unverified, isRepeat }) };
}
