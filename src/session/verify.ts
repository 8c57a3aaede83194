import {
  awaitRun,
  type CommandRequest,
  executeCommand,
  formatCheckName,
  isFailure,
  isPassForTree,
  isRepeatedRun,
  type RunHooks,
  type RunOutcome,
  type RunResult,
} from '../execution/index.ts';
import { resolveCheckpointCommand } from '../plans/index.ts';
import { CtxosError, ignoreErrorsAsync } from '../platform/index.ts';
import { type OperationContext, recordReplySize } from '../workspace/index.ts';
import { readTaskOriginals } from './task-originals.ts';
import { recordTaskVerdict } from './task-tracking.ts';

interface VerificationRequest extends Omit<CommandRequest, 'command' | 'baseline'> {
  /** If true, the command also runs without the task's source edits. */
  readonly baseline?: boolean | undefined;
  readonly command?: string | undefined;
  /** The id of a run to wait for. */
  readonly handle?: string | undefined;
  /** The id or name of a checkpoint whose command to run. */
  readonly checkpoint?: string | undefined;
}

async function recordRun(context: OperationContext, { receipt, cause, isCheck, text = '', rawBytes }: RunOutcome) {
  const passed = receipt !== undefined && isPassForTree(receipt, receipt.tree);
  // The task records only a proof or a failure of a check.
  if (receipt && isCheck && (passed || isFailure(receipt))) {
    await ignoreErrorsAsync(() =>
      recordTaskVerdict(context, { id: receipt.id, command: receipt.command, passed, cause }),
    );
  }
  if (receipt && rawBytes !== undefined)
    await recordReplySize(context.base, 'verify', text, isRepeatedRun(context.base, receipt) ? 0 : rawBytes);
}

/** Runs a command and records its outcome in the active task and the usage metrics, before `onFinish` is called. */
export function verifyCommand(
  request: CommandRequest,
  context: OperationContext,
  { onFinish }: RunHooks = {},
): Promise<RunResult> {
  return executeCommand(request, context, {
    async onFinish(outcome) {
      await recordRun(context, outcome);
      return onFinish?.(outcome);
    },
  });
}

/** Waits for the run `handle`, or else runs the command of `checkpoint`, or else runs `command`. */
export async function runVerification(
  { command, handle, checkpoint, cwd, timeout, budget, baseline }: VerificationRequest,
  context: OperationContext,
): Promise<RunResult> {
  if (handle && command)
    throw new CtxosError('bad_input', 'Pass command to start a run or handle to wait for one, not both.');
  if (handle) return awaitRun(handle, context);
  const options = {
    timeout,
    budget,
    baseline: baseline ? { readOriginals: () => readTaskOriginals(context) } : undefined,
  };
  if (checkpoint) {
    const checkpointCommand = await resolveCheckpointCommand(context, checkpoint);
    if (command && command.trim() !== checkpointCommand.command.trim()) {
      throw new CtxosError(
        'bad_input',
        `${checkpoint} is proven only by ${formatCheckName(checkpointCommand)}. Omit command.`,
      );
    }
    return verifyCommand({ ...checkpointCommand, ...options }, context);
  }
  if (command === undefined) throw new CtxosError('bad_input', 'command is required, such as "npm test".');
  return verifyCommand({ command, cwd, ...options }, context);
}
