import { formatCount } from '../../../text/index.ts';
import {
  createSourceLocation,
  excludeLines,
  findOutputSections,
  type OutputParser,
  type ParsedFailure,
  parseSourceLocations,
  takeLinesBefore,
} from '../failure.ts';

const LOG_PREFIX_PATTERN = /^\s+([\w.-]+\.go):(\d+): ?/;
const FRAME_PATTERN = /^\s+(?:Error Trace:\s+)?(\S+\.go):(\d+)(?: \+0x\w+)?$/;
/** testify prints a diff after the two values, which is redundant for single-line values. */
const ONE_LINE_DIFF = /^Diff:\n--- Expected\n\+\+\+ Actual\n@@ -1 \+1 @@\n-.*\n\+.*$/gm;
const TEST_MARKER_PATTERN = /^\s*(?:--- (FAIL|PASS|SKIP):|=== (?:RUN|CONT|NAME|PAUSE)) +(\S+)/;

/** Without -v, a test's output follows its verdict. With -v it precedes it, interleaved with that of parallel tests. */
function parseFailedTests(lines: readonly string[]): ParsedFailure[] {
  const outputByTest = new Map<string, string[]>();
  const failures: ParsedFailure[] = [];
  for (const {
    head: [marker, verdict, name = ''],
    body,
    from,
    to,
  } of findOutputSections(lines, TEST_MARKER_PATTERN, /^(?:FAIL|PASS|ok|panic:|exit status)\b|^panic: /)) {
    const testOutput = marker.includes('=== RUN') ? [] : (outputByTest.get(name) ?? []);
    outputByTest.set(name, testOutput);
    for (const line of body) if (LOG_PREFIX_PATTERN.test(line) || /^\s/.test(line)) testOutput.push(line);
    if (verdict) outputByTest.delete(name);
    if (verdict !== 'FAIL') continue;
    // testify's table repeats the test name and location.
    const messageLines = excludeLines(testOutput, /^\s+(?:Error Trace|Test):\s/).filter(
      (line) => !FRAME_PATTERN.test(line),
    );
    const detail = messageLines
      .map((line) => line.replace(LOG_PREFIX_PATTERN, '').replace(/^ +\t(?:Error:)? *\t|^ +\t?/, ''))
      .join('\n')
      .replace(ONE_LINE_DIFF, '')
      .split('\n')
      .filter(Boolean);
    const locations = [
      ...parseSourceLocations(testOutput, FRAME_PATTERN),
      ...parseSourceLocations(testOutput, LOG_PREFIX_PATTERN),
    ];
    failures.push({ name, detail, locations, from, to });
  }
  const parentTestNames = new Set(failures.map(({ name = '' }) => name.slice(0, Math.max(0, name.lastIndexOf('/')))));
  return failures.filter(({ name = '', detail }) => detail.length > 0 || !parentTestNames.has(name));
}

export const goParser: OutputParser = {
  tool: 'go',
  parseFailures(lines) {
    const failuresByLine = new Map(parseFailedTests(lines).map((failure) => [failure.to, failure]));
    for (const { head, body, from, to } of findOutputSections(
      lines,
      /^(?:panic|fatal error): .*|^WARNING: DATA RACE/,
      /^FAIL|^exit status|^={18}$/,
    )) {
      const locations = parseSourceLocations(body, FRAME_PATTERN);
      if (locations.length === 0) continue;
      const test = failuresByLine.get(from);
      const detail = [
        ...(test?.detail ?? []),
        head.input.replace(/ \[recovered.*/, ''),
        ...takeLinesBefore(body, /^$|^ {2}\S/),
      ];
      failuresByLine.set(from, { name: test?.name, detail, locations, from, to });
    }
    const compileErrors = findOutputSections(lines, /^(?:vet: )?([^\s:]+\.go):(\d+):(\d+): (.*)/, /^(?!\t)/).map(
      ({ head: [, path, line, column, message = ''], body, from, to }) => ({
        detail: [message, ...body],
        locations: [createSourceLocation(path, line, column)],
        from,
        to,
      }),
    );
    return [...compileErrors, ...failuresByLine.values()];
  },
  parseSummary(text) {
    const [passed, failed] = [/^ok {2}\t/gm, /^FAIL\t/gm].map((pattern) => text.match(pattern)?.length ?? 0);
    const isEmpty = passed === text.match(/^ok {2}\t.*\[no tests to run\]$/gm)?.length;
    if (isEmpty && !failed) return 'no tests ran';
    return (
      [failed && `${formatCount(failed, 'package')} failed`, passed && `${formatCount(passed, 'package')} ok`]
        .filter(Boolean)
        .join(', ') || undefined
    );
  },
};
