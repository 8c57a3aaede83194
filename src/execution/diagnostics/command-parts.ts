// Reports each part of a command that runs several programs, such as `vitest && tsc` or `pytest; echo $X`.
import { formatCount, truncateText } from '../../text/index.ts';
import { collapseRepeatedLines, takeLastLines } from './extract.ts';
import type { OutputSpan, ParsedFailure } from './failure.ts';
import { isErrorLine } from './line-kinds.ts';
import { OUTPUT_PARSERS } from './parsers/index.ts';

export interface ToolFailure extends ParsedFailure {
  readonly tool: string;
}

const MAX_SUMMARY_LENGTH = 200;
const OTHER_OUTPUT_TOKENS = 150;
const MAX_OTHER_LINES = 2000;
/** The summary lines of supported runners, which only repeat failures that were already parsed. */
const SUMMARY_LINE_PATTERN =
  /^\s*(?:FAIL|Test(?:s| Suites| Files)\b|Errors {2}|Found \d|✖ \d+ prob|[#ℹ] |\[ERROR\]|\[INFO\]|=+ .* =+$|\d+ (?:fail|error)|ERROR \S+\.py|test result|error: (?:test failed|could not compile|aborting)|(?:Some errors|For more inf)|collect2|× Some errors|failures:$|\w+::)/;
/** The other lines with which supported runners end their output. */
const FOOTER_PATTERN =
  /^(?: +(?:Start at|Duration|Type Errors|Snapshots) {1,2}\S| *\d+ (?:pass|pending|skipped|deselected|x?pass|warning)|no tests ran|Snapshots: |Time: |Ran (?:all|\d+) test|OK(?: \(|$)|(?:Destroying|Preserving) test database for |PASS$|ok {2}\t|\? {3}\t|1\.\.\d|npm (?:notice|warn)|\[\*\] \d+ fix|No fixes available|Checked \d+ file|\w+ ━{5}| +\d+ .*potentially fixable)/;
const BANNER_PATTERN = /^=+ test session starts =+$|^ RUN {2}v\d/;
/** A package manager's echo of the script that it runs. */
const SCRIPT_ECHO_PATTERN = /^[>$] \S/;

export const isRunnerLine = (line: string) => SUMMARY_LINE_PATTERN.test(line) || FOOTER_PATTERN.test(line);

/**
 * Formats the totals of each tool in `lines`. `failures` is undefined if the command passed. `isLabelled` is true if
 * the summary names the tools, because one tool's totals don't describe the whole command.
 */
export function formatToolResults(
  lines: readonly string[],
  failures: readonly ToolFailure[] | undefined,
): { summary: string | undefined; isLabelled: boolean } {
  const text = lines.join('\n');
  const totals = OUTPUT_PARSERS.flatMap(({ tool, parseSummary }) => {
    const result = parseSummary?.(text);
    return result ? { tool, result } : [];
  });
  const errorCounts = [...Map.groupBy(failures ?? [], ({ tool }) => tool)]
    .filter(([tool]) => !totals.some((entry) => entry.tool === tool && isErrorLine(entry.result)))
    .map(([tool, toolFailures]) => ({
      tool,
      result: formatCount(toolFailures.length, toolFailures[0]?.name ? 'failure' : 'error'),
    }));
  if (totals.length === 0 && errorCounts.length < 2) return { summary: undefined, isLabelled: false };
  const resultsByTool = Map.groupBy([...errorCounts, ...totals], ({ tool }) => tool);
  const isUnexplained =
    failures?.length === 0 && !totals.some(({ result }) => isErrorLine(result) || !/pass|ok/.test(result));
  const isLabelled = resultsByTool.size > 1 || isUnexplained;
  const parts = [...resultsByTool].map(
    ([tool, results]) => (isLabelled ? `${tool}: ` : '') + results.map(({ result }) => result).join(', '),
  );
  if (isUnexplained) parts.push('the cause is outside these tests');
  return { summary: truncateText(parts.join('; '), MAX_SUMMARY_LENGTH), isLabelled };
}

/** Extracts what other programs printed before a runner's banner, between two runners, and after the last totals. */
export function extractOtherOutput(lines: readonly string[], failures: readonly OutputSpan[]): string[] {
  const partEnds = lines.flatMap((line, index) => (BANNER_PATTERN.test(line) ? index : [])).slice(0, 10);
  return [...partEnds, lines.length].flatMap((end) => {
    const failure = failures.findLast(({ from }) => from < end);
    // A failure without an end marker includes the output that follows it, which is not indented.
    const isFailureLine = (line: string, index: number) =>
      failure !== undefined && (index <= failure.from || (index < failure.to && /^[\s\d]*\||^\s+\S/.test(line)));
    const offset = Math.max(0, end - MAX_OTHER_LINES);
    const candidates = lines.slice(offset, end);
    const start = candidates.findLastIndex((line, index) => isRunnerLine(line) || isFailureLine(line, offset + index));
    const otherLines = collapseRepeatedLines(
      candidates.slice(start + 1).filter((line) => !SCRIPT_ECHO_PATTERN.test(line)),
    );
    const shownLines = takeLastLines(otherLines, OTHER_OUTPUT_TOKENS);
    if (shownLines.length === otherLines.length) return shownLines;
    // Long output before a runner is that of a build or an installation.
    return end < lines.length ? [] : [`… ${formatCount(otherLines.length - shownLines.length, 'line')}`, ...shownLines];
  });
}
