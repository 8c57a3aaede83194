// The text of a run's result. It is stored with the run, so that any process can return it later.
import { constants } from 'node:os';
import { BYTES_PER_TOKEN, formatCount, formatList, truncateText } from '../text/index.ts';
import type { DiagnosticReport } from './diagnostics/report.ts';
import type { LogSummary } from './log-writer.ts';
import { pageOutput } from './output-page.ts';
import { countsAsPass, type NoProofReason, type ReceiptPayload } from './receipt.ts';

export function formatRunDuration(durationMs: number): string {
  return `${(durationMs / 1000).toFixed(durationMs < 9950 ? 1 : 0)}s`;
}

export function formatCheckName({ command, cwd }: Pick<ReceiptPayload, 'command' | 'cwd'>): string {
  return `\`${truncateText(command.replace(/\s+/g, ' '), 100)}\`${cwd && ` in ${cwd}`}`;
}

export function formatCheckList(
  checks: readonly Pick<ReceiptPayload, 'id' | 'command' | 'cwd' | 'baseline'>[],
): string {
  return formatList(
    checks.map((check) => {
      const failureCount = check.baseline?.outcome === 'proof' ? check.baseline.preExisting : 0;
      const note = failureCount > 0 ? `, except for ${formatCount(failureCount, 'pre-existing failure')}` : '';
      return `${formatCheckName(check)} (${check.id}${note})`;
    }),
    5,
  );
}

export function formatExitCode(exit: number | null): string {
  const signal = Object.entries(constants.signals).find(([, signalNumber]) => signalNumber + 128 === exit)?.[0];
  return `exit ${exit}${signal === 'SIGPIPE' ? ' (SIGPIPE: remove the | head)' : signal ? ` (${signal})` : ''}`;
}

export function formatVerdictLine({ id, verdict, exit, durationMs }: ReceiptPayload): string {
  const formattedDuration = formatRunDuration(durationMs);
  return {
    pass: `PASS ${id} ${formattedDuration}`,
    fail: `FAIL ${id} ${formatExitCode(exit)} ${formattedDuration}`,
    timeout: `FAIL ${id} timed out after ${formattedDuration}`,
    cancelled: `FAIL ${id} cancelled after ${formattedDuration}`,
  }[verdict];
}

/** Explains `reason`, and what to do about it. `subject` is the part of the command that it applies to. */
export function explainNoProof(reason: NoProofReason, subject?: string): string {
  const name = subject && formatCheckName({ command: subject, cwd: '' });
  return {
    failed: `${name ? `${name} failed` : 'its summary reports failures'}, although the exit status is 0`,
    masked: `the shell discarded the exit status of ${name ?? 'a check'}. Run that by itself`,
    background: `it left ${name ?? 'a process'} in the background. Run that in the foreground`,
    no_tests: 'no test ran',
    not_started: 'the check did not start',
    other_tree: 'it ran on another work tree. Pass that one as root',
  }[reason];
}

interface ReplyDetails {
  readonly changedPaths: readonly string[];
  /** The part of the command that the receipt's `noProof` applies to. */
  readonly subject: string | undefined;
  /** True if none of `changedPaths` existed before the run. */
  readonly areChangedPathsNew?: boolean;
  readonly notes: readonly string[];
  /** If set, the output itself is returned, up to this many tokens. */
  readonly outputTokens: number | undefined;
}

function formatProofWarning(
  receipt: ReceiptPayload,
  { changedPaths, areChangedPathsNew, subject }: ReplyDetails,
): string[] {
  if (!countsAsPass(receipt))
    return receipt.verdict === 'pass' && receipt.noProof
      ? [`Proves nothing: ${explainNoProof(receipt.noProof, subject)}.`]
      : [];
  if (changedPaths.length === 0) return [];
  if (areChangedPathsNew)
    return [
      `Proves nothing: the run created ${formatList(changedPaths, 10)}. If that is output, delete it and verify without the tests that write it, or git-ignore it. Otherwise run it again.`,
    ];
  return [
    `Proves nothing: ${formatList(changedPaths, 3)} changed during the run. Run it again, or git-ignore what it writes.`,
  ];
}

function formatOutput(
  receipt: ReceiptPayload,
  report: DiagnosticReport,
  log: LogSummary,
  outputTokens?: number,
): string[] {
  const hasFailed = receipt.verdict !== 'pass' || receipt.noProof === 'failed';
  // The report of a failure is better than an excerpt, which may miss the cause.
  const isOutputShown =
    outputTokens !== undefined &&
    (!hasFailed || (!report.isComplete && log.bytes < outputTokens * BYTES_PER_TOKEN * 0.75));
  if (isOutputShown) return pageOutput(receipt.id, log.excerpt, outputTokens);
  if (report.isComplete || (!hasFailed && report.summary)) return report.lines;
  return [
    ...report.lines,
    `Output cut; inspect log:${receipt.id}${log.truncationReason ? ` (${log.truncationReason})` : ''}`,
  ];
}

export function formatReceipt(
  receipt: ReceiptPayload,
  report: DiagnosticReport,
  log: LogSummary,
  details: ReplyDetails,
): string {
  return [
    formatVerdictLine(receipt) + (report.summary ? `: ${report.summary}` : ''),
    ...formatProofWarning(receipt, details),
    ...details.notes,
    ...formatOutput(receipt, report, log, details.outputTokens),
  ].join('\n');
}
