// The lines of a run's reply about its baseline and its new tests.
import { formatCount, formatList, truncateText } from '../text/index.ts';
import type { TestReference } from './diagnostics/report.ts';
import { type BaselineResult, type FailureComparison, matchesDeclaredTest } from './proof/baseline.ts';
import type { UnexecutedTests } from './proof/unexecuted-tests.ts';

const MAX_LISTED_TESTS = 5;
const NEW_TEST_LABELS = {
  failed: 'New tests that fail without the fix',
  not_failed: 'New tests that do NOT fail without the fix',
  unknown: 'New tests that could not run without the fix',
} as const;

const formatFailureNames = (failures: readonly Pick<TestReference, 'name' | 'message'>[]) =>
  formatList(
    [...new Set(failures.map(({ name, message = '' }) => truncateText(name || message, 80)))],
    MAX_LISTED_TESTS,
  );

export function formatBaselineRun({ sourcePaths, run, newTests }: BaselineResult): string[] {
  const subject = sourcePaths.length > 0 ? `the edits to ${formatList(sourcePaths, 3)}` : 'the edits to tests';
  // The next lines name the new tests.
  const otherFailures = run.failures.filter(
    (failure) => !newTests.some(({ test }) => matchesDeclaredTest(failure, test)),
  );
  const failureList = otherFailures.length > 0 ? ` (${formatFailureNames(otherFailures)})` : '';
  const verdict = { pass: 'PASS', fail: 'FAIL', timeout: 'timed out', cancelled: 'cancelled' }[run.verdict];
  const newTestLines = Object.entries(NEW_TEST_LABELS).flatMap(([expectedResult, label]) => {
    const tests = newTests.flatMap(({ test, result }) => (result === expectedResult ? test : []));
    return tests.length > 0 ? `${label}: ${formatFailureNames(tests)}` : [];
  });
  return [`Baseline, without ${subject}: ${verdict}${failureList}`, ...newTestLines];
}

export function formatFailureComparison({ preExisting, introduced, outcome }: FailureComparison): string[] {
  const consequence = {
    proof: '. No failure is new, so this run counts as a pass for ship.',
    excused:
      '. That does not block ship, but it may have stopped the run early, so get a PASS from a narrower command.',
    unchanged: '',
  }[outcome];
  return [
    ...(preExisting.length > 0 ? [`Failed before the task too: ${formatFailureNames(preExisting)}${consequence}`] : []),
    ...(introduced.length > 0 ? [`New failures: ${formatFailureNames(introduced)}`] : []),
  ];
}

export function formatUnexecutedTests({ identified, unidentifiedCount }: UnexecutedTests): string[] {
  const lines = identified
    .slice(0, MAX_LISTED_TESTS)
    .map(
      ({ test, reason }) =>
        `New test did NOT run: ${truncateText(test.name, 80)} (${test.path}:${test.line}): ${reason}.`,
    );
  const otherCount = identified.length - lines.length + unidentifiedCount;
  if (otherCount > 0)
    lines.push(`${formatCount(otherCount, lines.length > 0 ? 'more new test' : 'new test')} did NOT run.`);
  return lines;
}
