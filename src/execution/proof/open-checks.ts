// Determines which checks prove the current tree, and which have failed and not passed since.
import type { Base } from '../../workspace/index.ts';
import type { TestReference } from '../diagnostics/report.ts';
import { isFailure, isPassForTree, type Receipt } from '../receipt.ts';
import {
  hasValidSignature,
  isRunning,
  listLatestRunsByTree,
  listRunsByTree,
  listUnshippedRuns,
  listUnshippedTestRuns,
  type Run,
} from '../run-store.ts';
import { isReceiptCurrent, type TreeState } from '../tree-state.ts';
import { analyzeCommand, type CheckCommand } from './command-analysis.ts';
import { getCheckKey, getChecksKey, getTestKey, includesSelection } from './test-selection.ts';

export interface OpenFailure {
  readonly receipt: Receipt;
  /** The failed tests that have not passed since. Undefined if only the check itself can close the failure. */
  readonly tests: readonly TestReference[] | undefined;
}

export interface CheckResults {
  /** The latest proof of the current tree by each command. */
  readonly passed: Receipt[];
  readonly failed: OpenFailure[];
  readonly running: Run[];
}

interface CheckRun {
  readonly run: Run;
  readonly receipt: Receipt;
  readonly checks: readonly CheckCommand[];
}

const MAX_COMPARED_RUNS = 20;

export const isCheckRun = ({ command }: Pick<Run, 'command'>) => analyzeCommand(command).checks.length > 0;

function isProof({ run, receipt, checks }: CheckRun): boolean {
  // A run without `tests` was never assessed, so nothing has examined its masked exit statuses.
  const isAssessed = run.tests !== undefined || checks.every(({ statusFlow }) => statusFlow === 'propagated');
  return isAssessed && isPassForTree(receipt, receipt.tree) && hasValidSignature(receipt);
}

/** Returns what remains open of `failure` after `laterProofs`, or undefined if they close it. */
function findOpenPart(
  { run, receipt, checks }: CheckRun,
  laterProofs: readonly CheckRun[],
  preExisting: readonly TestReference[],
): OpenFailure | undefined {
  const hasPassed = (check: CheckCommand) =>
    laterProofs.some((proof) =>
      proof.checks.some(
        (passedCheck) =>
          getCheckKey(proof.run.cwd, passedCheck) === getCheckKey(run.cwd, check) ||
          includesSelection(proof.run.cwd, passedCheck, run.cwd, check),
      ),
    );
  const foregroundChecks = checks.filter(({ statusFlow }) => statusFlow !== 'background');
  if ((foregroundChecks.length > 0 ? foregroundChecks : checks).every(hasPassed)) return undefined;
  const closedKeys = new Set(
    [...laterProofs.flatMap((proof) => proof.run.tests?.passed ?? []), ...preExisting].map(getTestKey),
  );
  const tests = run.tests?.failed?.filter((test) => !closedKeys.has(getTestKey(test)));
  return tests?.length === 0 ? undefined : { receipt, tests };
}

/** Returns whether an earlier run on the same files had the same checks, or else the same command, as `receipt`. */
export function isRepeatedRun(base: Base, receipt: Receipt): boolean {
  const getRunKey = ({ command, cwd }: Pick<Run, 'command' | 'cwd'>) =>
    getChecksKey(cwd, analyzeCommand(command).checks) || `${cwd}\0${command}`;
  const key = getRunKey(receipt);
  const recentRuns = listLatestRunsByTree(base, receipt.tree, MAX_COMPARED_RUNS);
  return recentRuns.some((run) => run.receipt && run.id !== receipt.id && getRunKey(run) === key);
}

/** Returns the latest baseline since the last shipment that found failures from before the task. */
export function findKnownFailures(base: Base) {
  const run = listUnshippedTestRuns(base).findLast(({ tests }) => tests?.preExisting?.length);
  return run?.receipt?.baseline && { record: run.receipt.baseline, failures: run.tests?.preExisting ?? [] };
}

/** Lists the failed tests of `runner` since the last shipment. */
export function listFailedTests(base: Base, runner: string): TestReference[] {
  const tests = listUnshippedTestRuns(base).flatMap((run) => (run.tests?.runner === runner && run.tests.failed) || []);
  return [...new Map(tests.map((test) => [getTestKey(test), test])).values()];
}

/**
 * A failure that no pass has closed counts until the next shipment, and whenever the files are those on which it failed.
 * The runs `checkpointIds` count as checks, whatever their commands.
 */
export function getCheckResults(base: Base, tree: TreeState, checkpointIds: readonly string[]): CheckResults {
  const runs = [...listRunsByTree(base, tree.hash), ...listUnshippedRuns(base)];
  const sortedRuns = [...new Map(runs.map((run) => [run.id, run])).values()].sort(
    (a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)),
  );
  const checksByCommand = new Map<string, readonly CheckCommand[]>();
  const preExisting = sortedRuns.flatMap(({ tests }) => tests?.preExisting ?? []);
  const proofs: CheckRun[] = [];
  const passed = new Map<string, Receipt>();
  const excusedKeys = new Set<string>();
  const failed = new Map<string, OpenFailure>();
  for (const run of sortedRuns.toReversed()) {
    const { receipt, command, cwd } = run;
    const checks = checksByCommand.getOrInsertComputed(command, () => analyzeCommand(command).checks);
    if (!receipt || (checks.length === 0 && !checkpointIds.includes(run.id))) continue;
    const checkRun = { run, receipt, checks };
    const key = `${cwd}\0${command}`;
    if (isProof(checkRun)) {
      proofs.push(checkRun);
      if (isReceiptCurrent(receipt, tree) && !failed.has(key)) passed.getOrInsert(key, receipt);
    } else if (receipt.baseline?.outcome === 'excused') excusedKeys.add(key);
    else if (isFailure(receipt) && !failed.has(key) && !(excusedKeys.has(key) && receipt.tree === tree.hash)) {
      // A pass on other files says nothing once the files are again those that failed.
      const laterProofs = proofs.filter((proof) => receipt.tree !== tree.hash || proof.receipt.tree === tree.hash);
      const openFailure = findOpenPart(checkRun, laterProofs, preExisting);
      if (openFailure) failed.set(key, openFailure);
    }
  }
  return {
    passed: [...passed.values()].reverse(),
    failed: [...failed.values()].reverse(),
    running: sortedRuns.filter((run) => !run.receipt && isRunning(base, run.id) && isCheckRun(run)),
  };
}
