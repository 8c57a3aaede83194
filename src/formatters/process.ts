import {
  collapseRepeatedLines,
  extractFailures,
  formatCheckName,
  formatExitCode,
  type HostedProcess,
  type ProcessLogTail,
  type ProcessStartResult,
  type ReadinessResult,
  takeLastLines,
} from '../execution/index.ts';
import { truncateText } from '../text/index.ts';

const ERROR_EXCERPT_TOKENS = 260;
const LOG_TAIL_TOKENS = 80;

export function formatProcessStatus({ name, state, pid, ports, end }: HostedProcess): string {
  return {
    running: `${name} pid ${pid}${ports.length > 0 ? ` port ${ports.join(', ')}` : ''}`,
    stopped: `${name} stopped`,
    exited: `${name} ended, ${formatExitCode(end?.exit ?? null)}`,
    lost: `${name} ended with its supervisor`,
  }[state];
}

export const formatProcessList = (processes: readonly HostedProcess[]): string =>
  processes.map((entry) => `${formatProcessStatus(entry)}: ${formatCheckName(entry)}`).join('\n') ||
  'No process was started here.';

export function formatReadiness(result: ReadinessResult): string {
  const status = formatProcessStatus(result.hostedProcess);
  switch (result.status) {
    case 'ready':
      return `READY ${status}${result.readyLine ? `\n${truncateText(result.readyLine.trim(), 200)}` : ''}`;
    case 'ended':
      return [`FAIL ${status}`, ...extractFailures(result.logLines, ERROR_EXCERPT_TOKENS).lines].join('\n');
    case 'timeout': {
      const { unmetCondition, port, timeoutSeconds, logLines } = result;
      const reason = unmetCondition === 'line' ? 'no line matches' : port ? `not on port ${port}` : 'no port';
      const tail = takeLastLines(collapseRepeatedLines(logLines.slice(-200)), LOG_TAIL_TOKENS);
      return [`RUNNING ${status}, ${reason} after ${timeoutSeconds}s`, ...tail].join('\n');
    }
  }
}

export const formatProcessStart = (result: ProcessStartResult): string =>
  formatReadiness(result) + (result.wasRunning ? '\nIt was running already.' : '');

export function formatProcessLog(
  { hostedProcess, lines, matchCount, isCondensed }: ProcessLogTail,
  { pattern }: { readonly pattern?: string | undefined },
): string {
  const truncationNote =
    lines.length < matchCount
      ? `, ${isCondensed ? '' : 'last '}${lines.length} of ${matchCount} lines (raise budget for more)`
      : '';
  const emptyNote = matchCount === 0 ? `, no ${pattern === undefined ? 'output' : 'line matches'}` : '';
  return [formatProcessStatus(hostedProcess) + truncationNote + emptyNote, ...lines].join('\n');
}
