import { ignoreErrors } from '../platform/index.ts';
import type { LogSummary, LogWriter } from './log-writer.ts';
import type { OutputSanitizer } from './output-sanitizer.ts';
import type { FinishedRun } from './proof/assessment.ts';
import type { Verdict } from './receipt.ts';
import { ShellProcess, type ShellProcessOptions } from './shell-process.ts';

const POLL_INTERVAL_MS = 500;

export interface CommandProcessOptions extends Pick<ShellProcessOptions, 'command' | 'cwd' | 'env' | 'traceStatuses'> {
  readonly timeoutMs: number;
  readonly abortSignal: AbortSignal;
  /** Polled, so that another process can stop the command. */
  isStopRequested(): boolean;
}

type ExitResult = Pick<FinishedRun, 'verdict' | 'exit' | 'statusTrace' | 'hasLeftProcesses'>;

export interface CommandProcessResult extends ExitResult {
  readonly logSummary: LogSummary;
  /** The size of the output before sanitizing. */
  readonly rawBytes: number;
}

/** Runs a command until it exits, times out or is stopped. `sanitizer` must write to `log`; both are closed. */
export async function runCommandProcess(
  { timeoutMs, abortSignal, isStopRequested, ...shellOptions }: CommandProcessOptions,
  sanitizer: OutputSanitizer,
  log: LogWriter,
): Promise<CommandProcessResult> {
  let rawBytes = 0;
  const onOutput = (chunk: Buffer) => {
    rawBytes += chunk.length;
    sanitizer.write(chunk);
  };

  async function superviseProcess(): Promise<ExitResult> {
    if (abortSignal.aborted || isStopRequested())
      return { verdict: 'cancelled', exit: null, statusTrace: undefined, hasLeftProcesses: false };
    const child = new ShellProcess({ ...shellOptions, onOutput });
    let stopReason: Verdict | undefined;
    const stopCommand = (reason: Verdict) => {
      stopReason ??= reason;
      child.stop();
    };
    abortSignal.addEventListener('abort', () => stopCommand('cancelled'));
    const timeoutTimer = setTimeout(stopCommand, timeoutMs, 'timeout');
    const pollTimer = setInterval(() => {
      sanitizer.flush();
      ignoreErrors(() => isStopRequested() && stopCommand('cancelled'));
    }, POLL_INTERVAL_MS);
    const exit = await child.exitCode.finally(() => {
      clearTimeout(timeoutTimer);
      clearInterval(pollTimer);
    });
    const verdict = exit === null ? (stopReason ?? 'cancelled') : exit === 0 ? 'pass' : 'fail';
    return { exit, verdict, statusTrace: child.statusTrace, hasLeftProcesses: child.hasLeftProcesses };
  }

  const exitResult = await superviseProcess().catch((error): ExitResult => {
    sanitizer.write(Buffer.from(`The command could not start: ${error}`));
    return { verdict: 'fail', exit: 126, statusTrace: undefined, hasLeftProcesses: false };
  });
  sanitizer.end();
  return { ...exitResult, logSummary: log.close(), rawBytes };
}
