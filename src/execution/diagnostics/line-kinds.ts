// Classifies single lines of output by the conventions that most test runners, compilers and servers share.
import { createSourceLocation, type SourceLocation } from './failure.ts';

const ERROR_PATTERN =
  /\b(?:\w*(?:Error|Exception)|errors?|fatal|panic|fail(?:ed|ures?|s)?|denied|refused|not found|no such|cannot|unable to|Segmentation|Killed|Aborted)\b|[✗✖✘✕×]/i;
const ZERO_ERRORS_PATTERN = /\b(?:0|no) (?:errors?|fail\w*)|(?:errors?|failures?|failed)[:=] ?0\b/gi;
const PASS_PATTERN =
  /^\s*(?:[✓✔√]|ok\b|PASS|Passed\b|\(pass\)|--- PASS|=== RUN|\[ +OK +\])|\bPASSED\b|(?:\.\.\.? ?| = |: )(?:ok|OK|\.|Passed)(?: +\(?[\d.]+ ?\w+\)?)?(?: \(last of \w+ similar\))?$/;
/** Lines that package managers and build tools print on every failure. */
export const BOILERPLATE_PATTERN =
  /^npm (?:ERR!|error) *(?:$|code \d|path |workspace |location |command |Lifecycle |A complete log)|ELIFECYCLE|^error Command failed with exit|^info Visit |^make(?:\[\d+\])?: (?:\*\*\* \[.*Error \d+$|Leaving)|^Node\.js v\d|^\* Try:$|^> Run with --/;
const FAILURE_MARKER_PATTERN =
  /\bFAIL(?:ED|URE)?\b|^[\s#]*(?:not ok\b|[✗✖✘✕×] |\(fail\)|(?:Test )?Fail(?:ed|ure)\b(?! (?:assert|to\b)|\/))|: Failure$/;
const ASSERTION_PATTERN =
  /\b(?:expect(?:ed|ing)|actual|received|assert\w*|but (?:was|got))\b|^[\s#]*(?:got|want|left|right|found) ?:/i;
const FRAME_PATTERN =
  /^\s*(?:at \S.*(?::\d+|\)$|:line \d+)|File ".+", line \d+|#\d+ +\S|(?:from |# )?\S+:\d+:in |\.\.\. \d+ (?:more|common frames))|^\s+\S+:\d+(?::\d+| \+0x\w+|: in .*)?$|^\/\S+:\d+$/;
const LIBRARY_PATTERN =
  /node_modules|\bnode:|(?:site|dist)-packages|\/vendor\/|\/gems\/|\/usr\/(?:local\/)?(?:lib|share)\/|\/lib\/python\d|<(?:frozen|internal)|\(<anonymous>\)|\bat (?:java|jdk|sun|org\.(?:junit|gradle|springframework|apache)|System)\./;
const LOCATION_PATTERN =
  /(?:^|[\s(["'<`]|file:\/\/)((?:[A-Za-z]:)?[\w./\\@-]{1,200}\.[A-Za-z]\w{0,7})(?::|\(|(?:["']?,|:)? ?line | @ )(\d+)(?:[:,](\d+))?/;

export const isPassLine = (line: string) => PASS_PATTERN.test(line) && !/\bFAIL/.test(line);
export const isFrameLine = (line: string) => FRAME_PATTERN.test(line);
export const isLibraryLine = (line: string) => LIBRARY_PATTERN.test(line);
export const isAssertionLine = (line: string) => ASSERTION_PATTERN.test(line);
export const isDiffLine = (line: string) => /^[\s#]*[-+](?![-+]{2})/.test(line);
/** True for the first line of a numbered list item, such as `2) CartTest::testLabel`. */
export const isNumberedLine = (line: string) => /^\s*\d+\) \S/.test(line);
export const hasFailureMarker = (line: string) => FAILURE_MARKER_PATTERN.test(line);

export const isErrorLine = (line: string) =>
  ERROR_PATTERN.test(line) &&
  ERROR_PATTERN.test(line.replace(ZERO_ERRORS_PATTERN, '')) &&
  !/^\s*at /.test(line) &&
  !isPassLine(line) &&
  !BOILERPLATE_PATTERN.test(line);

/** Finds the first `path:line`, `path(line)`, `path line 3` or `path @ 3` in `line`. */
export function findLocation(line: string): SourceLocation | undefined {
  const [, path, lineNumber, column] = LOCATION_PATTERN.exec(line) ?? [];
  return path ? createSourceLocation(path, lineNumber, column) : undefined;
}
