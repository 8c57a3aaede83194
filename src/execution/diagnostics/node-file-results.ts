// node:test reports a file in which no test ran as one passed test, with the file's path as its name.
import { posix } from 'node:path';
import { toPosix } from '../../platform/index.ts';
import type { DiagnosticProject } from './location-resolver.ts';

const PASS_COUNT_PATTERN = /^[#ℹ] pass +(\d+)$/gm;
/** A top-level passed test of the spec or TAP reporter whose name ends with a script extension. */
const FILE_RESULT_PATTERN = /^(?:✔ (.+\.[cm]?[jt]sx?) \([\d.]+ms\)|ok \d+ - (.+\.[cm]?[jt]sx?))$/gm;
const TEST_PATH_PATTERN = /^(?:\S*\/)?(?:(?:tests?|__tests__)\/\S+|test-\S+|(?:\S+[._-])?(?:test|spec)\.\w+)$/;
const TEST_CALL_PATTERN = /^\s*(?:await )?(?:test|it|describe|suite|require\(['"]node:test['"]\))(?:\.\w+)?\(/m;
const FILTER_OPTION_PATTERN = /(?:^|[\s'"=])--test-(?:name-pattern|skip-pattern|only)(?![\w-])/;
/** A package manager's echo of the script that it runs. */
const SCRIPT_ECHO_PATTERN = /^[>$] \S.*/gm;

/** Returns whether the file at `printedPath` registers tests with node:test. */
function declaresNodeTests(printedPath: string, project: DiagnosticProject): boolean {
  const { root, cwd, files } = project;
  const path = toPosix(printedPath).replace(`${toPosix(root)}/`, '');
  const exactPath = [posix.join(cwd, path), path].find((candidate) => files.has(candidate));
  // After `cd`, or in a workspace's script, `printedPath` is relative to an unknown directory.
  const candidates = exactPath ? [exactPath] : [...files.keys()].filter((file) => file.endsWith(`/${path}`));
  const hasTestCall = (source = '') => /['"]node:test['"]/.test(source) && TEST_CALL_PATTERN.test(source);
  return candidates.length > 0 && candidates.every((candidate) => hasTestCall(project.read(candidate)));
}

/**
 * Returns whether every pass in `output` is a file whose tests a filter excluded. A file of plain assertions has the
 * same result line, so this also requires a filter option, in `commandWords` or an echoed script, or a file that
 * declares tests.
 */
export function hasFilteredAllNodeTests(
  output: string,
  project: DiagnosticProject,
  commandWords: readonly string[] = [],
): boolean {
  const passCount = output.matchAll(PASS_COUNT_PATTERN).reduce((sum, [, count]) => sum + Number(count), 0);
  const paths = Array.from(output.matchAll(FILE_RESULT_PATTERN), ([, spec, tap]) => spec ?? tap ?? '');
  if (passCount === 0 || paths.length !== passCount) return false;
  // A test can be named after the source file that it covers.
  if (!paths.every((path) => TEST_PATH_PATTERN.test(toPosix(path)) || declaresNodeTests(path, project))) return false;
  return (
    [...commandWords, ...(output.match(SCRIPT_ECHO_PATTERN) ?? [])].some((text) => FILTER_OPTION_PATTERN.test(text)) ||
    paths.some((path) => declaresNodeTests(path, project))
  );
}
