// Tests of pytest plugins run pytest, and the inner run's report appears inside the outer one.

const SESSION_START_PATTERN = /=+ test session starts =+$/;
const PROGRESS_PATTERN = /\[ *\d+%\]$/;
const REPORT_HEADER_PATTERN = /^=+ (?:FAILURES|ERRORS|PASSES) =+$/;
const TEST_HEADER_PATTERN = /^_+ (?!_ ).+ _+$/;
const CAPTURE_HEADER_PATTERN = /^-+ Captured .+ -+$/;
const TOTALS_PATTERN = /^(?:=+ )?(?:\d+ [a-z]+(?:, \d+ [a-z]+){0,8}|no tests ran) in [\d.]+s\b/;

/** Returns the index after the run that starts at `start`, or undefined if that run has no totals of its own. */
function findRunEnd(lines: readonly string[], start: number, lastTotalsIndex: number): number | undefined {
  let hasReport = false;
  for (let index = start + 1; index < lastTotalsIndex; index++) {
    const line = lines[index] ?? '';
    if (TOTALS_PATTERN.test(line)) return index + 1;
    hasReport ||= REPORT_HEADER_PATTERN.test(line);
    // The inner run crashed, and this line belongs to the outer run or to another inner one.
    if (SESSION_START_PATTERN.test(line) || (!hasReport && TEST_HEADER_PATTERN.test(line))) return index;
  }
  return undefined;
}

/** Replaces the lines of inner pytest runs with empty lines, so that the indexes of the others stay the same. */
export function blankNestedRuns(lines: readonly string[]): string[] {
  const result = [...lines];
  const lastTotalsIndex = lines.findLastIndex((line) => TOTALS_PATTERN.test(line));
  let [isInsideRun, isInsideCapture] = [false, false];
  for (let index = 0; index < lastTotalsIndex; index++) {
    const line = lines[index] ?? '';
    const isSessionStart = SESSION_START_PATTERN.test(line);
    // With -q and -s the outer run has printed nothing yet, but the inner root directory is a `tmp_path`.
    const isNested = isSessionStart
      ? isInsideCapture ||
        (isInsideRun && !line.startsWith('=')) ||
        lines.slice(index, index + 5).some((text) => /^rootdir: .*pytest-of-/.test(text))
      : isInsideCapture && PROGRESS_PATTERN.test(line);
    const end = isNested ? findRunEnd(lines, index, lastTotalsIndex) : undefined;
    if (end !== undefined) {
      result.fill('', index, end);
      index = end - 1;
    } else if (TOTALS_PATTERN.test(line)) [isInsideRun, isInsideCapture] = [false, false];
    else if (TEST_HEADER_PATTERN.test(line)) isInsideCapture = false;
    else {
      isInsideRun ||= isSessionStart;
      isInsideCapture ||= CAPTURE_HEADER_PATTERN.test(line);
    }
  }
  return result;
}
