// Decides what a finished run shows about the code. The verdict is not affected: it is always the exit status.
import type { DiagnosticProject } from '../diagnostics/location-resolver.ts';
import { hasFilteredAllNodeTests } from '../diagnostics/node-file-results.ts';
import { listReportedFailures, type TestReference } from '../diagnostics/report.ts';
import type { NoProofReason, Verdict } from '../receipt.ts';
import type { StatusTrace } from '../shell-process.ts';
import { type CheckCommand, parseProgramWord } from './command-analysis.ts';
import { targetsOtherTree } from './other-tree.ts';
import { findReportedResult, listResultLines, selectsTest } from './test-selection.ts';
import { readFinalSummary, type TestSummary } from './test-summary.ts';

export interface FinishedRun {
  readonly checks: readonly CheckCommand[];
  readonly verdict: Verdict;
  readonly exit: number | null;
  readonly output: string;
  /** Undefined if the shell recorded no trace. */
  readonly statusTrace: StatusTrace | undefined;
  /** True if a process was still attached to the output when the command exited. */
  readonly hasLeftProcesses: boolean;
  readonly project: DiagnosticProject;
}

/** What is stored with a run, so that a later run can close its failure. */
export interface TestResults {
  /** The format of the final summary. */
  readonly runner?: string | undefined;
  readonly executedCount?: number | undefined;
  /** True if a newly added test did not run. */
  readonly hasUnexecuted?: boolean | undefined;
  /** The failures that a baseline run found without the task's edits. */
  readonly preExisting?: readonly TestReference[] | undefined;
  /** Every failure of the run. Undefined if there is one that cannot be attributed to a test. */
  readonly failed?: readonly TestReference[] | undefined;
  /** The failed tests of earlier runs that passed in this one. */
  readonly passed?: readonly TestReference[] | undefined;
}

export interface RunAssessment {
  readonly noProof?: NoProofReason | undefined;
  /** The part of the command that `noProof` is about. */
  readonly subject?: string | undefined;
  readonly tests: TestResults;
}

const MAX_FAILED_TESTS = 500;
/** What shells, interpreters and build tools print if the program, script, target or option does not exist. */
const NOT_STARTED_PATTERNS = [
  /^(?:\S*\/)?(?:ba|da)?sh: (?:-c: )?(?:line )?\d+: (?:syntax error|unexpected EOF|cd: )/m,
  /^\S*python[\d.]*(?:\.exe)?: (?:can't open file|No module named)/m,
  /^Error: Cannot find module [\s\S]*requireStack: \[\]/m,
  /^Could not find '|^\S*node: bad option/m,
  /^npm (?:error|ERR!) (?:Missing script|could not determine executable|enoent Could not read package)|^Unknown command: "/m,
  /ERR_PNPM_NO_SCRIPT|Command "\S+" not found/m,
  /^make: \*\*\* (?:No rule to make target \S+\. +Stop|No targets specified)/m,
  /^ERROR: (?:file or directory not found|not found: |usage: )/m,
  /^No test(?:s| files) found|^Error: No test files found/m,
  /^go \S+: unknown command|^go: (?:cannot find main module|go\.mod file not found)|^flag provided but not defined|^stat \S+: directory not found/m,
  /^error: (?:no such command|unexpected argument|could not find .Cargo\.toml|no test target named)/m,
  /is not recognized as an internal or external command/m,
];
const MAX_NOT_STARTED_OUTPUT_LENGTH = 4000;
const TEST_COMMAND_PATTERN =
  /test|spec|lint|check|tsc|vet|mypy|mocha|jest|build|clippy|compile|^(?:make|cmake|ninja|mvnw?|\.\/gradlew|gradle)\b/;

/** Finds the first masked check that `statusTrace` shows to have failed. */
function findTracedFailure({ checks, statusTrace }: FinishedRun) {
  const tracedChecks = checks.filter(({ statusFlow }) => statusFlow === 'traced');
  for (const [command, status] of statusTrace ?? []) {
    if (status === 0) continue;
    const program = parseProgramWord(command);
    const candidates = tracedChecks.filter(({ tracedProgram }) => tracedProgram === program || tracedProgram === '');
    const check = candidates.find(({ words }) => words.every((word) => command.includes(word))) ?? candidates[0];
    if (check) return { check, status };
  }
  return undefined;
}

/** Returns whether the command or any check in it failed, whatever the exit status. */
export const hasFailed = (run: FinishedRun): boolean =>
  run.verdict === 'pass'
    ? Boolean(findTracedFailure(run) || readFinalSummary(run.output)?.failedCount)
    : run.verdict !== 'cancelled';

/** Returns whether `check` is named like a test, lint or build command, whose output matters only if it fails. */
export const isBuildOrTestCheck = ({ words }: CheckCommand) =>
  TEST_COMMAND_PATTERN.test(
    words
      .slice(0, 3)
      .filter((word) => !/\s/.test(word))
      .join(' '),
  );

/** After `;` or `||`, a second check can have failed without reporting anything. */
export const hasIndependentChecks = ({ checks }: FinishedRun) =>
  checks.length > 1 && checks.some(({ statusFlow }) => statusFlow === 'traced' || statusFlow === 'discarded');

function hasNotStarted({ verdict, exit, output }: FinishedRun, status: number | null, summary?: TestSummary): boolean {
  if (verdict === 'timeout' || (summary && !summary.isEmpty && !output.includes('[setup failed]'))) return false;
  // A script that names itself in the error did start.
  if (status === 126 || status === 127) return !/^\S+\.(?:ba)?sh: (?:line )?\d+: /m.test(output);
  // pytest exits with 5 if its arguments select no test.
  if (exit === 5 && summary?.isEmpty) return true;
  return output.length < MAX_NOT_STARTED_OUTPUT_LENGTH && NOT_STARTED_PATTERNS.some((pattern) => pattern.test(output));
}

/** Returns why a run that exited with 0 and showed no failure is still no proof. */
function findUnobservedCheck(run: FinishedRun, summary: TestSummary | undefined): Omit<RunAssessment, 'tests'> {
  const { checks, statusTrace, hasLeftProcesses } = run;
  const backgroundChecks = checks.filter(({ statusFlow }) => statusFlow === 'background');
  // Any other program in the background is taken for a server that a later check uses.
  const backgroundCheck = backgroundChecks.find(
    (check) => backgroundChecks.length === checks.length || isBuildOrTestCheck(check),
  );
  if (backgroundCheck) return { noProof: 'background', subject: backgroundCheck.words.join(' ') };
  if (hasLeftProcesses && backgroundChecks.length === 0 && !summary) return { noProof: 'background' };
  const maskedCheck = checks.find(
    ({ statusFlow }) => statusFlow === 'discarded' || (statusFlow === 'traced' && !statusTrace),
  );
  if (maskedCheck) return { noProof: 'masked', subject: maskedCheck.words.join(' ') };
  const executedPrograms = statusTrace && new Set(['', ...statusTrace.keys().map(parseProgramWord)]);
  if (executedPrograms && !checks.some(({ tracedProgram }) => executedPrograms.has(tracedProgram)))
    return { noProof: 'not_started' };
  return summary?.isEmpty && checks.length === 1 ? { noProof: 'no_tests' } : {};
}

/** Selects those of `tests` that a run executed, given that none of them failed in it. */
function selectExecutedTests(
  { checks, output, project }: Pick<FinishedRun, 'checks' | 'output' | 'project'>,
  tests: readonly TestReference[],
): TestReference[] {
  const resultLines = tests.length > 0 ? listResultLines(output) : [];
  return tests.filter((test) => {
    const result = findReportedResult(resultLines, test.name);
    if (result === 'skipped') return false;
    if (checks.some((check) => selectsTest(project.cwd, check, test))) return true;
    // Another file can have a test of the same name, so a command that names other files shows nothing.
    const namesFile = checks.some(({ words }) => words.slice(1).some((word) => isOtherTestFile(word, test)));
    return result === 'passed' && !namesFile;
  });
}

function isOtherTestFile(word: string, { paths }: TestReference): boolean {
  const path = word.replace(/^\.\/|::.*/g, '');
  return /^[^-].*(?:test|spec).*\.\w+$/i.test(path) && paths.length > 0 && !paths.at(-1)?.endsWith(path);
}

/** Returns the final summary of a run, which is empty if node:test counted only files whose tests were filtered out. */
function readRunSummary({ checks, output, project }: FinishedRun): TestSummary | undefined {
  const summary = readFinalSummary(output);
  if (summary?.runner !== 'node' || summary.failedCount > 0) return summary;
  const commandWords = checks.flatMap(({ words }) => words);
  return hasFilteredAllNodeTests(output, project, commandWords)
    ? { ...summary, executedCount: 0, isEmpty: true }
    : summary;
}

/** `listEarlierFailures` returns the failed tests of earlier runs of the runner that it is given. */
export function assessRun(
  run: FinishedRun,
  listEarlierFailures: (runner: string) => readonly TestReference[],
): RunAssessment {
  const { checks, verdict, exit, output, project } = run;
  if (checks.length === 0 || verdict === 'cancelled') return { tests: {} };
  const summary = readRunSummary(run);
  const runner = summary?.runner;
  if (checks.every((check) => targetsOtherTree(project.root, project.cwd, project.files, check)))
    return { noProof: 'other_tree', tests: {} };
  const tracedFailure = findTracedFailure(run);
  if (verdict === 'pass' && !tracedFailure && !summary?.failedCount) {
    const unobserved = findUnobservedCheck(run, summary);
    const passed = runner && !unobserved.noProof ? selectExecutedTests(run, listEarlierFailures(runner)) : undefined;
    return { ...unobserved, tests: { runner, executedCount: summary?.executedCount, passed } };
  }
  const failures = listReportedFailures(output, project);
  if (failures.length === 0 && hasNotStarted(run, tracedFailure?.status ?? exit, summary))
    return { noProof: 'not_started', tests: {} };
  const isFullyAttributed =
    verdict !== 'timeout' &&
    !hasIndependentChecks(run) &&
    failures.length >= Math.max(1, summary?.failedCount ?? Infinity) &&
    failures.length <= MAX_FAILED_TESTS &&
    failures.every(({ name }) => name);
  const tests = { runner, failed: isFullyAttributed ? failures : undefined };
  return verdict === 'pass' ? { noProof: 'failed', subject: tracedFailure?.check.words.join(' '), tests } : { tests };
}
