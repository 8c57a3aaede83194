// Compares checks: whether two are the same, and whether a run included a given test.
import { posix } from 'node:path';
import type { TestReference } from '../diagnostics/report.ts';
import type { CheckCommand } from './command-analysis.ts';
import type { DeclaredTest } from './declared-tests.ts';
import { getProgramName } from './programs.ts';

/** Options that change a run's output, order or parallelism, but not what it checks. */
const PRESENTATION_FLAG_PATTERN =
  /^(?:-[vqsx]+|-r[a-zA-Z]|-j\d*|--|--(?:verbose|quiet|silent|no-header|no-colou?r|nocapture|no-fail-fast|runInBand|offline|bail|pretty)|-failfast|--?(?:tb|colou?r|count|durations|maxfail|(?:test-)?reporter|pretty|timeout)=.*)$/;
const NAME_FILTER_PATTERN = /^(?:-k|-t|-g|-run|--grep|--filter|--tests|--test-name-pattern|--testNamePattern|-Dtest)$/;
/** Options that leave tests out by a rule that cannot be evaluated here. */
const EXCLUSION_PATTERN =
  /^(?:-m|-skip|-short|-i|--(?:invert|skip|ignore.*|deselect|exclude.*|shard|test-shard|test-skip-pattern|test-only|testPathIgnorePatterns|changed|onlyChanged|lib|bins?|doc|project))$/;
const VALUE_OPTION_PATTERN =
  /^(?:-[cnW]|--?(?:tb|count|timeout|tags|config|require|import|maxfail|(?:test-)?reporter))$/;
/** The words that start a test runner, directly or through a package script. */
const RUNNER_PATTERN =
  /^(?:pytest|unittest(?: discover)?|jest|mocha|rspec|phpunit|vitest(?: run)?|node --test|(?:go|cargo|npm|pnpm|yarn|bun|deno|make|mvnw?|gradlew?|dotnet|mix) test)(?= |$)/;

const normalizePath = (path: string) => posix.normalize(path).replace(/(?<=.)\/$/, '');
const resolveDirectory = (cwd: string, { directory }: CheckCommand) =>
  normalizePath(posix.isAbsolute(directory) ? directory : posix.join(cwd, directory));

/** Returns the words of `check` without presentation flags, and with one spelling for each package script. */
function normalizeWords({ words: [path, ...args] }: CheckCommand): string[] {
  const program = getProgramName(path);
  const words = args
    .filter((word) => !PRESENTATION_FLAG_PATTERN.test(word))
    .map((word) => word.replace(/^\.\/(?=\w)/, ''));
  if (/^(?:npm|pnpm|yarn)$/.test(program)) {
    if (/^run(?:-script)?$/.test(words[0] ?? '')) words.shift();
    if (words[0] === 't') words[0] = 'test';
  }
  const isScript = path?.includes('/') && !/(?:^\/|\.bin\/|venv\/)/.test(path) && !/^(?:mvnw|gradlew)$/.test(program);
  if (/^(?:ba)?sh$/.test(program) && words.length > 0) return words;
  return [isScript ? normalizePath(path ?? '') : program, ...words];
}

/** Identifies a check, whichever wrappers, redirections and presentation flags it ran with. */
export const getCheckKey = (cwd: string, check: CheckCommand) =>
  JSON.stringify([resolveDirectory(cwd, check), ...normalizeWords(check)]);

export const getChecksKey = (cwd: string, checks: readonly CheckCommand[]) =>
  checks.map((check) => getCheckKey(cwd, check)).join();

export const getTestKey = ({ name, paths, message }: TestReference) => `${paths.at(-1)}\0${name || message}`;

interface TestSelection {
  readonly runner: string;
  readonly directory: string;
  /** Files, directories, modules or test ids. Empty selects every test under `directory`. */
  readonly targets: readonly string[];
  readonly nameFilters: readonly string[];
  readonly hasExclusions: boolean;
  readonly otherFlags: readonly string[];
}

/** Parses the arguments of a test runner. Returns undefined for any other program. */
function parseTestSelection(cwd: string, check: CheckCommand): TestSelection | undefined {
  const words = normalizeWords(check);
  const runner = RUNNER_PATTERN.exec(words.join(' '))?.[0];
  if (!runner) return undefined;
  const [targets, nameFilters, otherFlags]: [string[], string[], string[]] = [[], [], []];
  let hasExclusions = false;
  const args = words.slice(runner.split(' ').length);
  for (let word = args.shift(); word !== undefined; word = args.shift()) {
    const [, option = '', inlineValue] = /^(-[^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (!option) (runner === 'cargo test' ? nameFilters : targets).push(word);
    else if (NAME_FILTER_PATTERN.test(option)) nameFilters.push(inlineValue ?? args.shift() ?? '');
    else if (EXCLUSION_PATTERN.test(option)) hasExclusions = true;
    else if (!VALUE_OPTION_PATTERN.test(option)) otherFlags.push(word);
    else if (inlineValue === undefined) args.shift();
  }
  // Without a package, `go test` runs only that of the directory.
  if (runner === 'go test' && targets.length === 0) targets.push('.');
  return { runner, directory: resolveDirectory(cwd, check), targets, nameFilters, hasExclusions, otherFlags };
}

const isWithinPath = (parent: string, path: string) => parent === '.' || `${path}/`.startsWith(`${parent}/`);

function matchesTarget({ runner, directory }: TestSelection, target: string, { name, paths }: TestReference): boolean {
  const [targetPath = '', ...nameParts] = target.split('::');
  const selectedPath = normalizePath(posix.join(directory, targetPath.replace(/\.\.\.$/, '')));
  if (nameParts.length > 0 && !new RegExp(`^${RegExp.escape(nameParts.join('.'))}(?:$|[.[])`).test(name)) return false;
  if (runner.startsWith('unittest') && `${name}.`.startsWith(`${target}.`)) return true;
  // The outermost frame is in the test's own file.
  const path = paths.at(-1);
  if (path === undefined) return false;
  if (runner === 'go test' && !target.endsWith('...')) return posix.dirname(path) === selectedPath;
  const isSubstringFilter = /^(?:jest|vitest)/.test(runner) && path.includes(targetPath);
  return isSubstringFilter || isWithinPath(selectedPath, path) || posix.matchesGlob(path, selectedPath);
}

/** Evaluates the literal alternatives of a filter, such as `^(a|b)$` or `a or b`. Any other syntax matches nothing. */
function matchesNameFilter(filter: string, name: string): boolean {
  const isAnchored = filter.endsWith('$');
  const alternatives = filter.replace(/^\^?\(?|\)?\$?$/g, '').split(/\$?\|\^?| or /);
  const topLevelName = name.split('/')[0] ?? name;
  return alternatives.some((text) => (isAnchored ? name.endsWith(text) || topLevelName === text : name.includes(text)));
}

/** Returns whether the arguments of `check` select `test`. False if that cannot be determined. */
export function selectsTest(cwd: string, check: CheckCommand, test: TestReference): boolean {
  const selection = parseTestSelection(cwd, check);
  if (!selection) {
    // A test file that is run as a script, as in `node cart.test.js`.
    const [, file, ...otherWords] = normalizeWords(check);
    return otherWords.length === 0 && posix.join(resolveDirectory(cwd, check), file ?? '') === test.paths.at(-1);
  }
  const { directory, targets, nameFilters, hasExclusions } = selection;
  const isInTargets =
    targets.length === 0
      ? isWithinPath(directory, test.paths.at(-1) ?? directory)
      : targets.some((target) => matchesTarget(selection, target, test));
  const isInFilters = nameFilters.length === 0 || nameFilters.some((filter) => matchesNameFilter(filter, test.name));
  return !hasExclusions && isInTargets && isInFilters;
}

export const isTestRunner = (check: CheckCommand) => parseTestSelection('', check) !== undefined;

/** Returns whether the arguments of `check` certainly leave out `test`. False if that cannot be determined. */
export function excludesTest(cwd: string, check: CheckCommand, { name, path, suiteNames }: DeclaredTest): boolean {
  const selection = parseTestSelection(cwd, check);
  // The value of an unknown option cannot be told from a target.
  if (!selection || selection.hasExclusions || selection.otherFlags.length > 0) return false;
  const { runner, targets, nameFilters } = selection;
  const moduleName = runner.startsWith('unittest') ? `${path.replace(/\.py$/, '').replaceAll('/', '.')}.${name}` : '';
  const mayMatchTarget = (target: string) =>
    !/^[\w.][\w./:-]*$/.test(target) ||
    !/[./]/.test(target) ||
    path.includes(target) ||
    moduleName.includes(target) ||
    matchesTarget(selection, target, { name, paths: [path] });
  const searchedText = [name, path, ...suiteNames].join(' ').toLowerCase();
  const mayMatchFilter = (filter: string) =>
    /\b(?:not|and)\b/.test(filter) ||
    (filter.toLowerCase().match(/[a-z0-9]\w*/g) ?? ['']).some((word) => searchedText.includes(word));
  return (
    (targets.length > 0 && !targets.some(mayMatchTarget)) ||
    (nameFilters.length > 0 && !nameFilters.some(mayMatchFilter))
  );
}

/** Returns whether `outer` is the same runner as `inner`, with a selection that includes the whole of `inner`'s. */
export function includesSelection(
  outerCwd: string,
  outer: CheckCommand,
  innerCwd: string,
  inner: CheckCommand,
): boolean {
  const [broad, narrow] = [parseTestSelection(outerCwd, outer), parseTestSelection(innerCwd, inner)];
  if (!broad || !narrow || broad.runner !== narrow.runner || broad.hasExclusions) return false;
  if (broad.nameFilters.length > 0 || !narrow.otherFlags.every((flag) => broad.otherFlags.includes(flag))) return false;
  if (broad.targets.length === 0) return broad.directory === narrow.directory;
  const resolveTarget = ({ directory }: TestSelection, target: string) =>
    normalizePath(posix.join(directory, target.replace(/\.\.\.$/, '').replaceAll('::', '/')));
  return (
    narrow.targets.length > 0 &&
    narrow.targets.every((narrowTarget) =>
      broad.targets.some((broadTarget) =>
        broad.runner === 'go test' && !broadTarget.endsWith('...')
          ? broadTarget === narrowTarget && broad.directory === narrow.directory
          : isWithinPath(resolveTarget(broad, broadTarget), resolveTarget(narrow, narrowTarget)),
      ),
    )
  );
}

const PASSED_LINE_PATTERN = /^\s*(?:[✓✔√] |ok \d|--- PASS|PASSED )|\bPASSED\b|\.\.\. ok$/;
const SKIPPED_LINE_PATTERN = /^\s*(?:[﹣↓○] |--- SKIP|SKIPPED )|\bSKIPPED\b|# (?:SKIP|TODO)|\.\.\. (?:ignored|skipped)/;

/** Returns the result that `outputLines` report for the test `name`, if the runner lists individual tests. */
export function findReportedResult(outputLines: readonly string[], name: string): 'passed' | 'skipped' | undefined {
  const title = name.split(/ [>›] /).at(-1) ?? name;
  const titleSource = RegExp.escape(title).replaceAll('\\.', '(?:\\.|::)');
  const titlePattern = new RegExp(`(?:^|[\\s:(])${titleSource}(?:$|\\)| +(?:[(#[]|\\.\\.\\.|\\d+ ?ms|PASSED|SKIPPED))`);
  const lines = outputLines.filter((line) => titlePattern.test(line));
  if (lines.some((line) => SKIPPED_LINE_PATTERN.test(line))) return 'skipped';
  return lines.some((line) => PASSED_LINE_PATTERN.test(line)) ? 'passed' : undefined;
}

/** Selects the lines of `output` that report the result of one test. */
export const listResultLines = (output: string) =>
  output.split('\n').filter((line) => PASSED_LINE_PATTERN.test(line) || SKIPPED_LINE_PATTERN.test(line));
