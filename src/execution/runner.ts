import { setTimeout as sleep } from 'node:timers/promises';
import { addShutdownHook, CtxosError, ignoreErrorsAsync, toCtxosError } from '../platform/index.ts';
import { getMaxCallSeconds, type OperationContext } from '../workspace/index.ts';
import { type CommandExecution, startExecution } from './command-execution.ts';
import { type CommandRequest, validateCommand } from './command-request.ts';
import type { Receipt, Verdict } from './receipt.ts';
import { formatVerdictLine } from './receipt-text.ts';
import { isRunning, listRunningIds, requestRunStop, requireRun, saveRunReply } from './run-store.ts';

/** How a run ended. It has only a `verdict` if the command never started. */
export interface RunOutcome {
  readonly verdict: Verdict;
  readonly receipt?: Receipt | undefined;
  /** The verdict line and the diagnostics report. */
  readonly text?: string | undefined;
  /** A one-line summary of the first failure. */
  readonly cause?: string | undefined;
  /** False if the command only reads, prints or arranges files. */
  readonly isCheck?: boolean | undefined;
  /** The size of the unfiltered output. */
  readonly rawBytes?: number | undefined;
}

export interface RunHooks {
  /**
   * Called exactly once, however the command ends, after the receipt is signed and source lines are quoted.
   * The text that it returns is appended to the run's reply.
   */
  readonly onFinish?: ((outcome: RunOutcome) => Promise<string | undefined>) | undefined;
}

export type RunResult =
  /** The wait timed out, and the command continues. Only the process that started it knows `progress`. */
  | { readonly status: 'running'; readonly id: string; readonly progress?: string }
  /** The command could not start, and `onFinish` returned text that the caller must see, such as a rollback notice. */
  | { readonly status: 'not_started'; readonly reason: string; readonly hookOutput: string }
  | {
      readonly status: 'finished';
      readonly id: string;
      readonly verdict: Verdict;
      readonly receipt: Receipt | undefined;
      /** The text that is stored with the run: `RunOutcome.text`, then the output of `onFinish`. */
      readonly reply: string;
      readonly rawBytes?: number | undefined;
    };

interface ActiveRun {
  readonly execution: CommandExecution;
  readonly result: Promise<RunResult>;
}

const POLL_INTERVAL_MS = 100;

/** A CLI process must wait to the end, since its exit would kill the command. */
function getWaitTimeoutMs({ longLived, caller }: OperationContext): number {
  return longLived ? (Number(process.env.CTXOS_WAIT_SECONDS) || getMaxCallSeconds(caller)) * 1000 : Infinity;
}

/** The unfinished runs that this process started, by `getRunKey`. */
const activeRuns = new Map<string, ActiveRun>();
const getRunKey = ({ base }: OperationContext, id: string) => `${base.stateDir} ${id}`;

async function awaitWithTimeout(timeoutMs: number, { execution, result }: ActiveRun): Promise<RunResult> {
  if (timeoutMs === Infinity) return result;
  const { promise: timeoutResult, resolve } = Promise.withResolvers<RunResult>();
  const timer = setTimeout(
    () => resolve({ status: 'running', id: execution.id, progress: execution.formatProgress() }),
    timeoutMs,
  );
  return Promise.race([result, timeoutResult]).finally(() => clearTimeout(timer));
}

async function finalizeRun(
  { id, outcome: pendingOutcome }: CommandExecution,
  { base }: OperationContext,
  { onFinish }: RunHooks,
): Promise<RunResult> {
  const outcome = await pendingOutcome.then<RunOutcome, RunOutcome>(
    (result) => ({ ...result, verdict: result.receipt.verdict }),
    (error) => ({ verdict: 'fail', text: `FAIL ${id}: ${toCtxosError(error).message}` }),
  );
  const hookOutput = await onFinish?.(outcome).catch((error) => toCtxosError(error).message);
  const reply = [outcome.text, hookOutput].filter(Boolean).join('\n');
  await ignoreErrorsAsync(() => saveRunReply(base, id, reply));
  const { verdict, receipt, rawBytes } = outcome;
  return { status: 'finished', id, verdict, receipt, reply, rawBytes };
}

/** Runs a command and signs its receipt. In a server, returns `running` if the command outlasts the wait timeout. */
export async function executeCommand(
  request: CommandRequest,
  context: OperationContext,
  hooks: RunHooks = {},
): Promise<RunResult> {
  const deadline = Date.now() + getWaitTimeoutMs(context);
  const abortController = new AbortController();
  const abortRun = () => abortController.abort();
  context.signal.addEventListener('abort', abortRun);
  try {
    let execution: CommandExecution;
    try {
      context.signal.throwIfAborted();
      execution = await startExecution(request, validateCommand(request, context), context, abortController.signal);
    } catch (error) {
      const hookOutput = await hooks.onFinish?.({ verdict: 'cancelled' });
      if (!hookOutput) throw error;
      return { status: 'not_started', reason: toCtxosError(error).message, hookOutput };
    }
    const key = getRunKey(context, execution.id);
    const result = finalizeRun(execution, context, hooks).finally(() => {
      unregisterShutdown();
      activeRuns.delete(key);
      execution.release();
    });
    const unregisterShutdown = addShutdownHook(() => {
      abortRun();
      return result;
    });
    // After the wait times out, no caller may be left to handle a rejection.
    result.catch(() => {});
    activeRuns.set(key, { execution, result });
    return await awaitWithTimeout(Math.max(0, deadline - Date.now()), { execution, result });
  } finally {
    context.signal.removeEventListener('abort', abortRun);
  }
}

/** Waits for the run `handle`, whichever process started it. Cancelling the wait does not stop the run. */
export async function awaitRun(handle: string, context: OperationContext): Promise<RunResult> {
  const { base, signal } = context;
  const { id } = requireRun(base, handle);
  const activeRun = activeRuns.get(getRunKey(context, id));
  if (activeRun) return awaitWithTimeout(getWaitTimeoutMs(context), activeRun);
  for (const deadline = Date.now() + getWaitTimeoutMs(context); isRunning(base, id); await sleep(POLL_INTERVAL_MS)) {
    if (Date.now() > deadline || signal.aborted) return { status: 'running', id };
  }
  const { receipt, reply } = requireRun(base, id);
  const interruptedReply = `FAIL ${id} has no verdict: ctxos exited during the run. Run the command again.`;
  return {
    status: 'finished',
    id,
    verdict: receipt?.verdict ?? 'cancelled',
    receipt,
    reply: reply ?? (receipt ? formatVerdictLine(receipt) : interruptedReply),
  };
}

/** Stops the run `handle`, or the only active run, and waits for it. Returns undefined if no run is active. */
export async function stopRun(handle: string | undefined, context: OperationContext): Promise<RunResult | undefined> {
  const ids = handle ? [requireRun(context.base, handle).id] : listRunningIds(context.base);
  const [id] = ids;
  if (!id) return undefined;
  if (ids.length > 1)
    throw new CtxosError('bad_input', `Several runs are active. Pass handle: one of ${ids.join(', ')}.`);
  requestRunStop(context.base, id);
  return awaitRun(id, context);
}

export const hasRunFailed = (result: RunResult): boolean =>
  result.status === 'not_started' || (result.status === 'finished' && result.verdict !== 'pass');
