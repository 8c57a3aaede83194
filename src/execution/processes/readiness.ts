import { setTimeout as sleep } from 'node:timers/promises';
import type { OperationContext } from '../../workspace/index.ts';
import { createLineMatcher } from '../logs.ts';
import { getHostedProcess, type HostedProcess, readProcessLog, requireHostedProcess } from './process-manager.ts';

const POLL_INTERVAL_MS = 100;
const DEFAULT_TIMEOUT_SECONDS = 30;
/** Editors time out a call after 60 seconds. */
const MAX_SERVER_TIMEOUT_SECONDS = 50;

export interface ReadinessOptions {
  /** A regular expression that a log line must match. */
  readonly ready?: string | undefined;
  readonly port?: number | undefined;
  /** In seconds. */
  readonly timeout?: number | undefined;
}

export type ReadinessResult = { readonly hostedProcess: HostedProcess } & (
  | { readonly status: 'ready'; readonly readyLine: string | undefined }
  | { readonly status: 'ended'; readonly logLines: readonly string[] }
  | ({
      readonly status: 'timeout';
      readonly logLines: readonly string[];
      readonly unmetCondition: 'line' | 'port';
      readonly timeoutSeconds: number;
    } & Pick<ReadinessOptions, 'ready' | 'port'>)
);

/** Waits until a log line matches `ready` and the process listens on `port`. With neither option, waits for any port. */
export async function waitUntilReady(
  { base, signal, longLived }: OperationContext,
  name: string,
  { ready, port, timeout = DEFAULT_TIMEOUT_SECONDS }: ReadinessOptions,
): Promise<ReadinessResult> {
  const matchLines = ready === undefined ? undefined : createLineMatcher(ready);
  const timeoutSeconds = Math.min(timeout, longLived ? MAX_SERVER_TIMEOUT_SECONDS : Infinity);
  for (const deadline = Date.now() + timeoutSeconds * 1000; ; await sleep(POLL_INTERVAL_MS)) {
    // The log is read first, so that `ports` includes every port that was opened before the ready line.
    const logLines = readProcessLog(base, name);
    const hostedProcess = getHostedProcess(base, name) ?? requireHostedProcess(base, name);
    // The process may have logged its last error after the first read.
    if (hostedProcess.state !== 'running')
      return { status: 'ended', hostedProcess, logLines: readProcessLog(base, name) };
    const readyLine = matchLines && logLines[matchLines(logLines).findLastIndex((matchIndex) => matchIndex >= 0)];
    const isPortReady = port
      ? hostedProcess.ports.includes(port)
      : matchLines !== undefined || hostedProcess.ports.length > 0;
    if (isPortReady && (!matchLines || readyLine !== undefined)) return { status: 'ready', hostedProcess, readyLine };
    if (Date.now() < deadline && !signal.aborted) continue;
    const unmetCondition = isPortReady ? 'line' : 'port';
    return { status: 'timeout', hostedProcess, logLines, unmetCondition, timeoutSeconds, ready, port };
  }
}

/** A timeout is a failure only if the caller set a condition, since a file watcher never opens a port. */
export const hasReadinessFailed = (result: ReadinessResult): boolean =>
  result.status === 'ended' || (result.status === 'timeout' && Boolean(result.ready || result.port));
