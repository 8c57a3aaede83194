// The actions on hosted processes. An undefined `name` selects the only process, as in `requireHostedProcess`.
import { CtxosError } from '../../platform/index.ts';
import { type Base, FORGOTTEN, type OperationContext } from '../../workspace/index.ts';
import { validateCommand } from '../command-request.ts';
import { condenseLog, type LogView, takeLogTail } from '../diagnostics/log-view.ts';
import { createLineMatcher } from '../logs.ts';
import {
  getHostedProcessPaths,
  type HostedProcess,
  type ProcessStartRequest,
  readProcessLog,
  requireHostedProcess,
  startProcess,
  stopProcess,
} from './process-manager.ts';
import { type ReadinessOptions, type ReadinessResult, waitUntilReady } from './readiness.ts';
import { readProcessEnvironment } from './saved-environment.ts';

/** The wait when no readiness condition is set. It detects an immediate exit, and barely delays a file watcher. */
const STARTUP_WAIT_SECONDS = 3;
const LOG_HEADING_TOKENS = 40;

interface ProcessSelector {
  readonly name?: string | undefined;
}

export type ProcessStartResult = ReadinessResult & { readonly wasRunning: boolean };

export async function startHostedProcess(
  request: ProcessStartRequest & ReadinessOptions & { readonly cwd?: string | undefined },
  context: OperationContext,
): Promise<ProcessStartResult> {
  const workingDirectory = validateCommand(request, context);
  // Throws on an invalid pattern before the process starts.
  if (request.ready) createLineMatcher(request.ready);
  const { name, isNew } = await startProcess(context.base, request, workingDirectory);
  const timeout = request.timeout ?? (request.ready || request.port ? undefined : STARTUP_WAIT_SECONDS);
  return { ...(await waitUntilReady(context, name, { ...request, timeout })), wasRunning: !isNew };
}

export async function stopHostedProcess(base: Base, name: string | undefined): Promise<HostedProcess> {
  const hostedProcess = requireHostedProcess(base, name);
  await stopProcess(base, hostedProcess.name);
  return requireHostedProcess(base, hostedProcess.name);
}

export async function restartHostedProcess(
  { name, timeout }: ProcessSelector & Pick<ReadinessOptions, 'timeout'>,
  context: OperationContext,
): Promise<ProcessStartResult> {
  const hostedProcess = requireHostedProcess(context.base, name);
  if (hostedProcess.isMasked || hostedProcess.command.includes(FORGOTTEN)) {
    throw new CtxosError(
      'not_kept',
      `Cannot restart ${hostedProcess.name}: its command was stored redacted. Use process.stop, then process.start.`,
    );
  }
  validateCommand(hostedProcess, context);
  const env = readProcessEnvironment(getHostedProcessPaths(context.base, hostedProcess.name).environment);
  await stopProcess(context.base, hostedProcess.name);
  return startHostedProcess({ ...hostedProcess, env, timeout }, context);
}

/** Waits for the conditions in `request` or, if it has none, for those that the process was started with. */
export function awaitHostedProcess(
  request: ProcessSelector & ReadinessOptions,
  context: OperationContext,
): Promise<ReadinessResult> {
  const hostedProcess = requireHostedProcess(context.base, request.name);
  const { ready, port } = request.ready || request.port ? request : hostedProcess;
  return waitUntilReady(context, hostedProcess.name, { ready, port, timeout: request.timeout });
}

export interface ProcessLogTail extends LogView {
  readonly hostedProcess: HostedProcess;
  /** The number of matching lines, including those that exceeded the budget. */
  readonly matchCount: number;
}

/** Reads the last non-blank log lines that match `pattern` and fit in `budget` tokens. With no `pattern`, the last error is included. */
export function readProcessLogTail(
  base: Base,
  { name, pattern, budget }: ProcessSelector & { readonly pattern?: string | undefined; readonly budget: number },
): ProcessLogTail {
  const hostedProcess = requireHostedProcess(base, name);
  const logLines = readProcessLog(base, hostedProcess.name).filter((line) => line.trim());
  const matchIndexes = pattern === undefined ? undefined : createLineMatcher(pattern)(logLines);
  const matchingLines = matchIndexes ? logLines.filter((_, index) => matchIndexes[index] !== -1) : logLines;
  const selectLines = matchIndexes ? takeLogTail : condenseLog;
  const tail = selectLines(matchingLines.slice(-5000), budget - LOG_HEADING_TOKENS);
  return { hostedProcess, ...tail, matchCount: matchingLines.length };
}
