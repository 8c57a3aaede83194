// Finds the newly added tests that a run did not execute. A test is reported only on evidence.
import { basename, join } from 'node:path';
import { ChangeJournal, getFileRole, hasChangeJournal, readFileEntry } from '../../code/index.ts';
import { ignoreErrors } from '../../platform/index.ts';
import type { Base } from '../../workspace/index.ts';
import { getLastShipmentTime, listUnshippedTestRuns } from '../run-store.ts';
import type { FinishedRun } from './assessment.ts';
import { analyzeCommand } from './command-analysis.ts';
import { type DeclaredTest, findTestChanges, type TestChanges } from './declared-tests.ts';
import { excludesTest, findReportedResult, getChecksKey, listResultLines } from './test-selection.ts';
import { readFinalSummary, type TestSummary } from './test-summary.ts';

export interface UnexecutedTests {
  readonly identified: readonly { readonly test: DeclaredTest; readonly reason: string }[];
  /** How many of the other new tests are missing from the runner's count. */
  readonly unidentifiedCount: number;
}

const PYTEST_CONFIG_FILES = ['pyproject.toml', 'pytest.toml', 'pytest.ini', 'setup.cfg', 'tox.ini'];
const STATIC_CHECK_PATTERN = /\b(?:tsc|eslint|biome|ruff|mypy|pyright|flake8|vet|clippy|lint|typecheck)\b/;

/** Returns the tests that ctxos's changes added or removed since the ISO time `since`. */
function findTestChangesSince(base: Base, since: string): TestChanges {
  if (!hasChangeJournal(base)) return findTestChanges([]);
  const mayDeclareTests = (path: string) => getFileRole(path) === 'test' || /\.(?:rs|go)$/.test(path);
  return findTestChanges(
    [...new ChangeJournal(base).readOriginals(since, mayDeclareTests)].map(([path, before]) => ({
      path,
      before,
      after: ignoreErrors(() => readFileEntry(join(base.root, path), path)),
    })),
  );
}

/** Applies pytest's default naming rules, unless the project configures others. */
function explainPytestOmission({ name, path }: DeclaredTest, { checks, project }: FinishedRun): string | undefined {
  const configPaths = [...project.files.keys()].filter((file) => PYTEST_CONFIG_FILES.includes(basename(file)));
  if (configPaths.some((file) => /python_(?:classes|files)/.test(project.read(file) ?? ''))) return undefined;
  const [className = '', methodName] = name.split('.');
  // A class that is a base of others, or has a base, can be collected whatever its name.
  if (/Mixin|Base/.test(className)) return undefined;
  const mentions = methodName ? project.read(path)?.match(new RegExp(`\\b${className}\\b.?`, 'g')) : undefined;
  if (mentions?.join() === `${className}:` && !className.startsWith('Test'))
    return 'pytest collects only classes whose names start with Test';
  const isNamed = checks.some(({ words }) => words.some((word) => word.includes(basename(path))));
  return isNamed || /^test_|_test\.py$/.test(basename(path))
    ? undefined
    : 'pytest collects only test_*.py and *_test.py';
}

function explainAbsence(test: DeclaredTest, run: FinishedRun, summary: TestSummary | undefined): string | undefined {
  const { checks, output, project } = run;
  const resultLines = listResultLines(output);
  const title = test.path.endsWith('.py') ? (test.name.split('.').at(-1) ?? '') : test.name;
  if (test.defect) return test.defect;
  if (findReportedResult(resultLines, title) === 'skipped') return 'it was skipped';
  if (new RegExp(`(?<!\\w)${RegExp.escape(title)}(?!\\w)`).test(output)) return undefined;
  if (!summary && checks.every(({ words }) => STATIC_CHECK_PATTERN.test(words.slice(0, 3).join(' '))))
    return 'the command runs no tests';
  if (summary?.isEmpty) return 'the runner found no test';
  if (checks.every((check) => excludesTest(project.cwd, check, test))) return 'the command does not select it';
  if (checks.length > 1 || !summary) return undefined;
  if (summary.runner === 'unittest' && title === test.name) return 'it is not a method of a TestCase';
  const pytestReason = summary.runner === 'pytest' && test.path.endsWith('.py') && explainPytestOmission(test, run);
  if (pytestReason) return pytestReason;
  const listsEveryTest =
    summary.runner === 'go' ? output.includes('=== RUN') : resultLines.length >= (summary.executedCount || Infinity);
  return listsEveryTest ? 'the runner did not list it' : undefined;
}

/**
 * Examines the tests that were added since the last shipment, or since the last passing run that executed all new tests.
 * A failed run is not used, since it may have stopped early. Call this before `run` gets its receipt.
 */
export function findUnexecutedTests(base: Base, run: FinishedRun): UnexecutedTests {
  const previousRun = listUnshippedTestRuns(base).findLast(
    ({ tests, receipt }) => tests?.runner && !tests.hasUnexecuted && receipt?.verdict === 'pass',
  );
  const { added, removedCount } = findTestChangesSince(
    base,
    previousRun?.receipt?.startedAt ?? getLastShipmentTime(base),
  );
  if (added.length === 0) return { identified: [], unidentifiedCount: 0 };
  const summary = readFinalSummary(run.output);
  const results = added.map((test) => ({ test, reason: explainAbsence(test, run, summary) ?? '' }));
  const { identified = [], remaining = [] } = Object.groupBy(results, ({ reason }) =>
    reason ? 'identified' : 'remaining',
  );
  const isComparable =
    previousRun !== undefined &&
    removedCount === 0 &&
    run.checks.length === 1 &&
    getChecksKey(previousRun.cwd, analyzeCommand(previousRun.command).checks) ===
      getChecksKey(run.project.cwd, run.checks);
  const previousCount = isComparable ? previousRun.tests?.executedCount : undefined;
  if (previousCount === undefined || summary?.executedCount === undefined) return { identified, unidentifiedCount: 0 };
  const gainedCount = summary.executedCount - previousCount;
  if (gainedCount !== 0)
    return { identified, unidentifiedCount: gainedCount > 0 ? Math.max(0, remaining.length - gainedCount) : 0 };
  const reason = `as many tests ran as in ${previousRun?.id}`;
  return { identified: [...identified, ...remaining.map(({ test }) => ({ test, reason }))], unidentifiedCount: 0 };
}
