// Runs a check without the task's edits, to learn which failures were there before and whether new tests need the fix.
import { join } from 'node:path';
import { type FileEntry, getFileRole, getTreeHash, readFileEntry, withOriginalFiles } from '../../code/index.ts';
import { CtxosError } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { listFailedNodeTests } from '../diagnostics/parsers/node-test.ts';
import { listReportedFailures, type TestReference } from '../diagnostics/report.ts';
import type { BaselineRecord } from '../receipt.ts';
import { type FinishedRun, hasFailed, hasIndependentChecks } from './assessment.ts';
import { type DeclaredTest, findTestChanges } from './declared-tests.ts';
import { isStaticCheck } from './programs.ts';
import { getTestKey, isTestRunner } from './test-selection.ts';
import { readFinalSummary } from './test-summary.ts';

export interface BaselineRequest {
  /** Returns the content of each edited file before the task. Undefined for a file that the task created. */
  readOriginals(): Promise<ReadonlyMap<string, FileEntry | undefined>>;
  /** The caller's own pending change, whose lock on its files does not apply. */
  readonly pendingNumber?: number | undefined;
}

/** One run without some or all of the task's edits. */
interface BaselineRun extends Pick<BaselineRecord, 'tree' | 'verdict' | 'exit'> {
  readonly hasFailed: boolean;
  readonly failures: readonly TestReference[];
  /** Includes the parents of failed subtests, which `failures` omits. */
  readonly failedNodeTests: readonly string[];
  /** The output of a run that failed but reported no failure, such as one whose runner crashed at start-up. */
  readonly crashOutput: string | undefined;
}

export interface BaselineResult {
  /** The files that were reverted while the test files kept their edits. */
  readonly sourcePaths: readonly string[];
  /** The run without the source edits or, if there are none, without any edit. */
  readonly run: BaselineRun;
  /** The failures that occur without any of the task's edits. */
  readonly preExisting: readonly TestReference[];
  /** The `crashOutput` of the run without any of the task's edits. */
  readonly crashOutput: string | undefined;
  /** The added tests. Empty if the task edited no source file. */
  readonly newTests: readonly NewTestResult[];
}

interface NewTestResult {
  readonly test: DeclaredTest;
  /** `unknown`: the run failed, but not in this test, as after a compiler or import error. */
  readonly result: 'failed' | 'not_failed' | 'unknown';
}

const FAIL_FAST_PATTERN = /^(?:-[a-z]*x[a-z]*|-b|--?(?:bail|fail-?fast|exitfirst|maxfail|stop-on-failure)(?:=.*)?)$/;

export function matchesDeclaredTest({ name, paths }: TestReference, test: DeclaredTest): boolean {
  const namePattern = new RegExp(`(?:^|[.:>›] ?)${RegExp.escape(test.name)}(?:$|[[/( ])`);
  return namePattern.test(name) && (paths.length === 0 || paths.includes(test.path));
}

/** Removes durations, which differ between runs that otherwise print the same. */
const normalizeOutput = (output: string) => output.replace(/\d+(?:\.\d+)? ?m?s\b/g, '').trim();

function getNewTestResult(
  test: DeclaredTest,
  { hasFailed: hasRunFailed, failures, failedNodeTests }: BaselineRun,
  preExisting: Set<string>,
) {
  if (failures.some((failure) => matchesDeclaredTest(failure, test))) return 'failed';
  if (failedNodeTests.includes(test.name) && failures.some(({ paths }) => paths.includes(test.path))) return 'failed';
  // A failure that is not of a single test can have prevented this one from running.
  const hasBlockingFailure = failures.some(
    (failure) =>
      !preExisting.has(getTestKey(failure)) &&
      (!failure.name ||
        (/\.\w+(?: failed to load)?$|^ERROR |_FailedTest/.test(failure.name) && !/\.test\w+$/.test(failure.name))),
  );
  return hasBlockingFailure || (hasRunFailed && failures.length === 0) ? 'unknown' : 'not_failed';
}

/**
 * Runs the command through `execute` without the source edits. If that fails and test files were edited too, runs it
 * again without any edit, since only those failures were there before the task.
 */
export async function runBaseline(
  context: OperationContext,
  { readOriginals, pendingNumber }: BaselineRequest,
  execute: () => Promise<FinishedRun>,
): Promise<BaselineResult> {
  const originals = await readOriginals();
  if (originals.size === 0) throw new CtxosError('no_change', 'The task has no edits to take out.');
  const runWithout = (paths: readonly string[]) =>
    withOriginalFiles(context, new Map(paths.map((path) => [path, originals.get(path)])), pendingNumber, async () => {
      const tree = await getTreeHash(context.base, context);
      const run = await execute();
      const failures = hasFailed(run) ? listReportedFailures(run.output, run.project) : [];
      const crashOutput = run.verdict === 'fail' && failures.length === 0 ? normalizeOutput(run.output) : undefined;
      const [{ verdict, exit }, failedNodeTests] = [run, listFailedNodeTests(run.output)];
      return { tree, verdict, exit, hasFailed: hasFailed(run), failures, failedNodeTests, crashOutput };
    });
  const allPaths = [...originals.keys()];
  const { source: sourcePaths = [], test: testPaths = [] } = Object.groupBy(allPaths, (path) =>
    getFileRole(path) === 'test' || path.endsWith('.snap') ? 'test' : 'source',
  );
  const { added } = findTestChanges(
    (sourcePaths.length > 0 ? allPaths : []).map((path) => ({
      path,
      before: originals.get(path),
      after: readFileEntry(join(context.base.root, path), path),
    })),
  );
  const run = await runWithout(sourcePaths.length > 0 ? sourcePaths : allPaths);
  const hasOtherFailures = run.failures.some((failure) => !added.some((test) => matchesDeclaredTest(failure, test)));
  const keptTestEdits = sourcePaths.length > 0 && testPaths.length > 0;
  const originalRun =
    !hasOtherFailures && !run.crashOutput ? undefined : keptTestEdits ? await runWithout(allPaths) : run;
  const preExisting = originalRun?.failures ?? [];
  const preExistingKeys = new Set(preExisting.map(getTestKey));
  const isComplete = run.verdict === 'pass' || run.verdict === 'fail';
  const newTests = added.map<NewTestResult>((test) => ({
    test,
    // A test inside a source file, as in Rust, is taken out together with the fix.
    result: isComplete && testPaths.includes(test.path) ? getNewTestResult(test, run, preExistingKeys) : 'unknown',
  }));
  return { sourcePaths, run, preExisting, crashOutput: originalRun?.crashOutput, newTests };
}

export interface FailureComparison {
  readonly preExisting: readonly TestReference[];
  readonly introduced: readonly TestReference[];
  readonly outcome: BaselineRecord['outcome'];
}

/**
 * Splits the failures of `run` into those among `knownFailures` and the others. A run that reports none is excused only if
 * all its output equals `crashOutput`.
 */
export function compareFailures(
  run: FinishedRun,
  knownFailures: readonly TestReference[],
  crashOutput?: string,
): FailureComparison {
  if (!hasFailed(run)) return { preExisting: [], introduced: [], outcome: 'unchanged' };
  if (crashOutput && run.verdict === 'fail' && normalizeOutput(run.output) === crashOutput) {
    const message = crashOutput.slice(crashOutput.lastIndexOf('\n') + 1);
    return { preExisting: [{ name: '', paths: [], message }], introduced: [], outcome: 'excused' };
  }
  const failures = listReportedFailures(run.output, run.project);
  const knownByKey = Map.groupBy(knownFailures, getTestKey);
  const { preExisting = [], introduced = [] } = Object.groupBy(failures, (failure) =>
    knownByKey.get(getTestKey(failure))?.pop() ? 'preExisting' : 'introduced',
  );
  const summary = readFinalSummary(run.output);
  const isFullyExplained =
    run.verdict !== 'timeout' &&
    introduced.length === 0 &&
    preExisting.length >= Math.max(1, summary?.failedCount ?? 0);
  if (!isFullyExplained || hasIndependentChecks(run)) return { preExisting, introduced, outcome: 'unchanged' };
  // An old failure that stops the command early can hide a new one.
  // If a test runner's totals are there, the static checks before it have passed.
  const hasTestTotals = summary !== undefined && summary.runner !== 'linter';
  const firstIndex = hasTestTotals ? run.checks.findIndex(({ words }) => !isStaticCheck(words)) : -1;
  const [check, ...laterChecks] = run.checks.slice(Math.max(0, firstIndex));
  const hasRunToEnd =
    check !== undefined &&
    laterChecks.length === 0 &&
    !check.words.some((word) => FAIL_FAST_PATTERN.test(word)) &&
    !/^!+ (?:Interrupted|stopping after)|^panic: |\[(?:build|setup) failed\]/m.test(run.output) &&
    (summary?.runner === 'linter' || preExisting.every(({ name }) => name) || (!summary && !isTestRunner(check)));
  return { preExisting, introduced, outcome: hasRunToEnd ? 'proof' : 'excused' };
}
