import { sep } from 'node:path';
import { estimateTokens, TokenBudget, truncateText } from '../../text/index.ts';
import { extractOtherOutput, formatToolResults, isRunnerLine, type ToolFailure } from './command-parts.ts';
import { collapseRepeatedLines, extractFailures, takeLastLines } from './extract.ts';
import type { OutputParser, OutputSpan, SourceLocation } from './failure.ts';
import { findFailureBlocks } from './failure-blocks.ts';
import { addGradleMessages } from './gradle-reports.ts';
import { findLocation, isErrorLine } from './line-kinds.ts';
import { formatFindingsByRule } from './lint-findings.ts';
import { type DiagnosticProject, LocationResolver } from './location-resolver.ts';
import { blankNestedRuns } from './nested-runs.ts';
import { hasFilteredAllNodeTests } from './node-file-results.ts';
import { CRASH_PARSERS, OUTPUT_PARSERS } from './parsers/index.ts';
import { formatFailureGroups, formatFailureHeadline, formatSourceExcerpt, groupFailures } from './render.ts';

export interface DiagnosticReport {
  readonly lines: string[];
  /** The test runner's summary counts. */
  readonly summary: string | undefined;
  /** A one-line summary of the first failure. */
  readonly cause: string | undefined;
  /** True if `lines` contains the entire output. */
  readonly isComplete: boolean;
}

export interface TestReference {
  /** Empty for a failure that is not a test's, such as a compiler error. */
  readonly name: string;
  /** The project files of its locations, innermost first. */
  readonly paths: readonly string[];
  /** The first line of the error, for a failure without a name. */
  readonly message?: string | undefined;
}

const SHORT_OUTPUT_TOKENS = 200;
const PASS_TOKENS = 36;
const FAILURES_TOKENS = 700;
const EXTRACT_TOKENS = 260;
const MAX_PARSED_LINE_LENGTH = 2000;
const FINDINGS_TOKENS = 1200;
/** Up to this many lint findings are shown with their source lines. More are grouped by rule. */
const MAX_DETAILED_FINDINGS = 4;

/** Result lines of Go benchmarks, cargo bench, Criterion and Benchmark.js. They are reported even on a pass. */
const BENCHMARK_RESULT_PATTERN =
  /^[^\n]{0,200}?(?:\d [nµum]?s\/(?:op|iter)\b|\d ops\/s(?:ec)?\b| time: +\[[\d.]+ [pnµum]?s )[^\n]{0,200}$/gm;

const fitsTokenBudget = (text: string, tokenBudget: number) =>
  text.length < tokenBudget * 8 && estimateTokens(text) <= tokenBudget;

const splitOutputLines = (output: string) =>
  blankNestedRuns(output.split('\n').map((line) => line.slice(0, MAX_PARSED_LINE_LENGTH)));

interface Detection {
  readonly failures: readonly ToolFailure[];
  /** False if only a stack trace was found, which may be unrelated to the exit status. */
  readonly isConclusive: boolean;
}

function detectFailures(lines: readonly string[]): Detection {
  const runParsers = (parsers: readonly OutputParser[]) =>
    parsers
      .flatMap((parser) => parser.parseFailures(lines).map((failure) => ({ ...failure, tool: parser.tool })))
      .sort((a, b) => a.from - b.from);
  const diagnostics = runParsers(OUTPUT_PARSERS);
  const errors: ToolFailure[] = [];
  // Skips errors inside another failure's span, such as compiler errors that a failing test prints.
  for (const failure of diagnostics)
    if (!failure.isWarning && failure.from >= (errors.at(-1)?.to ?? 0)) errors.push(failure);
  if (errors.length > 0) return { failures: errors, isConclusive: true };
  const crash = runParsers(CRASH_PARSERS).slice(-1);
  const isAboutWarnings = lines.slice(-15).some((line) => /too many warnings|warnings were emitted/.test(line));
  return { failures: isAboutWarnings ? diagnostics : crash, isConclusive: isAboutWarnings };
}

/** Lists the distinct failures that a known runner, compiler or linter reports in `output`. */
export function listReportedFailures(output: string, project: DiagnosticProject): TestReference[] {
  const { failures, isConclusive } = detectFailures(splitOutputLines(output));
  return groupFailures(isConclusive ? failures : [], new LocationResolver(project)).flatMap(({ members, detail }) =>
    members.map(({ name = '', locations }) => ({
      name,
      paths: locations.map(({ path }) => path).filter((path) => project.files.has(path)),
      message: name ? undefined : detail[0],
    })),
  );
}

/** Extracts errors after `lastFailure`, since one of them may be the actual cause of the exit status. */
function extractTrailingErrors(
  lines: readonly string[],
  lastFailure: OutputSpan,
  isConclusive: boolean,
  reportedText: string,
): string[] {
  const trailingLines = lines.slice(lastFailure.to);
  if (!isConclusive && (trailingLines.length > 10 || trailingLines.some(isErrorLine)))
    return extractFailures(trailingLines, EXTRACT_TOKENS / 2).lines;
  // A failure with no end marker extends to the last line, which may be an unrelated error.
  const isLastLineIndented = /^\s/.test(lines.at(-1) ?? '');
  const finalLines = lines.slice(
    Math.max(
      lines.length - 30,
      lastFailure.from + 1,
      Math.min(lastFailure.to, lines.length - (isLastLineIndented ? 0 : 1)),
    ),
  );
  const linesAfterSummary = finalLines.slice(finalLines.findLastIndex(isRunnerLine) + 1);
  const isUnreportedError = (line: string) => isErrorLine(line) && !reportedText.includes(line.trim().slice(-30));
  return takeLastLines(collapseRepeatedLines(linesAfterSummary.filter(isUnreportedError)), 70);
}

type ReportBody = Omit<DiagnosticReport, 'summary'>;

function summarizePass(output: string, lines: readonly string[], hasSummary: boolean): ReportBody {
  const isComplete = fitsTokenBudget(output, hasSummary ? PASS_TOKENS / 2 : SHORT_OUTPUT_TOKENS);
  const extractTail = () => {
    const benchmarkLines = Array.from(output.matchAll(BENCHMARK_RESULT_PATTERN), ([line]) =>
      line.replace(/\s+/g, ' ').trim(),
    );
    const outputLines = new TokenBudget(FAILURES_TOKENS).takeLines(benchmarkLines);
    if (outputLines.length < benchmarkLines.length)
      outputLines.push(`… ${benchmarkLines.length - outputLines.length} more results in the log`);
    if (hasSummary) return [...outputLines, ...extractOtherOutput(lines, [])];
    return outputLines.length > 0
      ? outputLines
      : takeLastLines(collapseRepeatedLines(output.slice(-20_000).split('\n')), PASS_TOKENS);
  };
  return { lines: isComplete ? [output] : extractTail(), cause: undefined, isComplete };
}

/** Formats the source line of each of `locations`, unless `outputLines` already quote it. */
function formatMissingExcerpts(
  locations: readonly SourceLocation[],
  outputLines: readonly string[],
  resolver: LocationResolver,
): string[] {
  const excerpts = locations.slice(0, 5).map((location) => resolver.getExcerpt(location));
  const missingExcerpts = excerpts.filter(({ source }) => source && !outputLines.some((line) => line.includes(source)));
  return [...new Set(missingExcerpts.map(formatSourceExcerpt))];
}

/** Reports output in which no parser found the cause of the failure. */
function summarizeUnknownFailure(
  lines: readonly string[],
  isComplete: boolean,
  resolver: LocationResolver,
): ReportBody {
  const extract = extractFailures(lines, EXTRACT_TOKENS, FAILURES_TOKENS);
  const outputLines = isComplete ? lines : extract.lines;
  const locations = [...extract.failures, ...(extract.failures.length === 0 ? [outputLines] : [])].flatMap(
    (failureLines) => resolver.findProjectLocation(failureLines.flatMap((line) => findLocation(line) ?? [])) ?? [],
  );
  const cause = extract.hasTestFailures
    ? truncateText(extract.failures[0]?.join(' ').replace(/\s+/g, ' ').trim() ?? '', 200)
    : (outputLines.find(isErrorLine) ?? outputLines.findLast(Boolean));
  return { lines: [...outputLines, ...formatMissingExcerpts(locations, outputLines, resolver)], cause, isComplete };
}

function formatParsedFailures(failures: readonly ToolFailure[], resolver: LocationResolver): string[] {
  const findings = failures.filter(({ rule }) => rule);
  const isGroupedByRule = findings.length > MAX_DETAILED_FINDINGS;
  const others = isGroupedByRule ? failures.filter(({ rule }) => !rule) : failures;
  return [
    ...(isGroupedByRule ? formatFindingsByRule(findings, resolver, FINDINGS_TOKENS) : []),
    ...formatFailureGroups(groupFailures(others, resolver), others.length, resolver, FAILURES_TOKENS),
  ];
}

/** True if a runner without a parser reports a failed test after the parsed `failures`, or around a stack trace. */
function hasUnparsedTestFailures(lines: readonly string[], { failures, isConclusive }: Detection): boolean {
  if (isConclusive && failures.some(({ name }) => name)) return false;
  const start = isConclusive ? (failures.at(-1)?.to ?? 0) : 0;
  const unparsedLines = lines.slice(start);
  return findFailureBlocks(unparsedLines).some(
    ({ isTestFailure, anchorIndex }) =>
      isTestFailure && !(isConclusive && isRunnerLine(unparsedLines[anchorIndex] ?? '')),
  );
}

function summarizeFailure(
  output: string,
  lines: readonly string[],
  detection: Detection,
  resolver: LocationResolver,
): ReportBody {
  const { failures, isConclusive } = detection;
  const lastFailure = failures.at(-1);
  const hasUnparsedFailures = lastFailure !== undefined && hasUnparsedTestFailures(lines, detection);
  if (!lastFailure || (hasUnparsedFailures && !isConclusive)) {
    const isComplete = fitsTokenBudget(output, SHORT_OUTPUT_TOKENS * 2);
    return summarizeUnknownFailure(isComplete ? output.split('\n') : lines, isComplete, resolver);
  }
  const groups = groupFailures(failures, resolver);
  const cause = groups[0] && formatFailureHeadline(groups[0], resolver);
  if (fitsTokenBudget(output, SHORT_OUTPUT_TOKENS)) {
    const outputLines = output.split('\n');
    const locations = groups.flatMap(({ members }) => members[0]?.locations[0] ?? []);
    return {
      lines: [...outputLines, ...formatMissingExcerpts(locations, outputLines, resolver)],
      cause,
      isComplete: true,
    };
  }
  const failureLines = formatParsedFailures(failures, resolver);
  const reportedText = failureLines.join('\n');
  const trailingLines = hasUnparsedFailures
    ? summarizeUnknownFailure(lines.slice(lastFailure.to), false, resolver).lines
    : extractTrailingErrors(lines, lastFailure, isConclusive, reportedText);
  const otherLines = isConclusive && !hasUnparsedFailures ? extractOtherOutput(lines, failures) : [];
  const isUnreported = (line: string) => !otherLines.includes(line);
  return {
    lines: [...failureLines, ...trailingLines.filter(isUnreported), ...otherLines],
    cause,
    isComplete: false,
  };
}

/** Summarizes sanitized `output` for a model. `passed` comes from the exit status; the report never affects it. */
export function buildDiagnosticReport(output: string, passed: boolean, project: DiagnosticProject): DiagnosticReport {
  const trimmed = output.replace(/^\n+/, '').trimEnd();
  const outputLines = splitOutputLines(trimmed);
  const detection = passed ? undefined : detectFailures(outputLines);
  const { summary: totals, isLabelled } = formatToolResults(
    outputLines,
    detection && (detection.isConclusive ? detection.failures : []),
  );
  const summary =
    passed && hasFilteredAllNodeTests(trimmed, project)
      ? totals?.replace(/(?<=^|tests: )\d+ passed(?=(?:, \d+ skipped)?(?:;|$))/, 'no tests ran')
      : totals;
  const resolver = new LocationResolver(project);
  const body = detection
    ? summarizeFailure(trimmed, outputLines, detection, resolver)
    : summarizePass(trimmed, outputLines, summary !== undefined);
  const { cause, isComplete } = body;
  const lines = detection ? addGradleMessages(body.lines, trimmed, project, resolver) : body.lines;
  const stripRootPath = (text: string) =>
    text.replaceAll(`file://${project.root}/`, '').replaceAll(project.root + sep, '');
  if (isComplete)
    return {
      lines: trimmed ? lines : [],
      summary: isLabelled ? summary : undefined,
      cause: cause && stripRootPath(cause),
      isComplete,
    };
  return { lines: lines.map(stripRootPath), summary, cause: cause && stripRootPath(cause), isComplete };
}
