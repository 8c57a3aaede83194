// Combines a run's assessment, its baseline and its new tests into the fields of its receipt and the notes of its reply.
import type { Base } from '../workspace/index.ts';
import { formatBaselineRun, formatFailureComparison, formatUnexecutedTests } from './baseline-text.ts';
import { assessRun, type FinishedRun, hasFailed, type RunAssessment } from './proof/assessment.ts';
import { type BaselineResult, compareFailures } from './proof/baseline.ts';
import type { DeclaredTest } from './proof/declared-tests.ts';
import { findKnownFailures, listFailedTests } from './proof/open-checks.ts';
import { findUnexecutedTests } from './proof/unexecuted-tests.ts';
import type { ReceiptPayload } from './receipt.ts';

interface RunEvaluation extends Pick<RunAssessment, 'subject' | 'tests'> {
  readonly proofFields: Pick<ReceiptPayload, 'noProof' | 'baseline'>;
  readonly notes: readonly string[];
}

function toBaselineFields({ run: { tree, verdict, exit }, newTests, preExisting }: BaselineResult) {
  const newTestsFailed = newTests.filter(({ result }) => result === 'failed').length;
  return { record: { tree, verdict, exit, newTests: newTests.length, newTestsFailed }, failures: preExisting };
}

/** `baselineOrReason` is a string if a baseline was requested and could not be run. */
export function evaluateRun(
  base: Base,
  run: FinishedRun,
  baselineOrReason: BaselineResult | string | undefined,
): RunEvaluation {
  const { noProof, subject, tests } = assessRun(run, (runner) => listFailedTests(base, runner));
  const baseline = typeof baselineOrReason === 'string' ? undefined : baselineOrReason;
  const notes = typeof baselineOrReason === 'string' ? [`No baseline: ${baselineOrReason}`] : [];
  const evaluation = { proofFields: { ...(noProof && { noProof }) }, subject, tests, notes };
  const hasExecuted = noProof !== 'not_started' && noProof !== 'other_tree' && run.verdict !== 'cancelled';
  if (run.checks.length === 0 || !hasExecuted) return evaluation;

  const isFailed = hasFailed(run);
  // The failures that a baseline found stay known until the next shipment, so later runs need no baseline of their own.
  const known = baseline ? toBaselineFields(baseline) : isFailed ? findKnownFailures(base) : undefined;
  const comparison = known && compareFailures(run, known.failures, baseline?.crashOutput);
  const unexecuted = !isFailed || comparison?.outcome === 'proof' ? findUnexecutedTests(base, run) : undefined;
  const unexecutedNotes = unexecuted ? formatUnexecutedTests(unexecuted) : [];
  const testResults = { ...tests, hasUnexecuted: unexecutedNotes.length > 0, preExisting: baseline?.preExisting };
  notes.push(...unexecutedNotes);
  if (!known || !comparison || (!baseline && comparison.preExisting.length === 0))
    return { ...evaluation, tests: testResults };

  if (baseline) {
    const wasExecuted = ({ name, path }: DeclaredTest) =>
      !unexecuted?.identified.some(({ test }) => test.name === name && test.path === path);
    notes.push(
      ...formatBaselineRun({ ...baseline, newTests: baseline.newTests.filter(({ test }) => wasExecuted(test)) }),
    );
  }
  notes.push(...formatFailureComparison(comparison));
  const { preExisting, introduced, outcome } = comparison;
  const record = { ...known.record, preExisting: preExisting.length, introduced: introduced.length, outcome };
  return { ...evaluation, proofFields: { ...evaluation.proofFields, baseline: record }, tests: testResults };
}
