// The entry points for `verify`, `ship` and the brief.
import { hasGraph } from '../map/index.ts';
import { ignoreErrorsAsync, toCtxosError } from '../platform/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { getTrustedCheckpointCommand, listActiveUnmetCheckpoints } from './checkpoints.ts';
import {
  buildPlanResumeLines,
  completeShippedPlanTask,
  listShippedTaskReceipts,
  type ShippedWork,
} from './progress.ts';

/** Converts an error to a notice line, so that an invalid graph does not fail the calling tool. */
const withErrorNotice = (lines: Promise<string[]>) =>
  lines.catch((error) => [`Map and plans skipped: ${toCtxosError(error).message}`]);

/** For the brief: the active task, or else the next ready task. */
export async function getPlanNotices(context: OperationContext): Promise<string[]> {
  return hasGraph(context.base) ? withErrorNotice(buildPlanResumeLines(context)) : [];
}

/** For `verify {checkpoint}`: the command of the checkpoint `name`. Throws if it is untrusted. */
export async function resolveCheckpointCommand(
  context: OperationContext,
  name: string,
): Promise<{ command: string; cwd: string }> {
  return getTrustedCheckpointCommand(context, name);
}

/** For `ship`: a description of each checkpoint of the active task that has not passed. */
export async function listUnprovenCheckpoints(context: OperationContext): Promise<string[]> {
  return hasGraph(context.base) ? listActiveUnmetCheckpoints(context) : [];
}

/** For `ship`: the ids of the receipts that pass the task's checkpoints. A checkpoint is a check, whatever its command. */
export async function listCheckpointReceipts(context: OperationContext, isRepeat: boolean): Promise<string[]> {
  return (hasGraph(context.base) && (await ignoreErrorsAsync(() => listShippedTaskReceipts(context, isRepeat)))) || [];
}

/** For `ship`, after it succeeds: closes the task that it completes and returns the reply lines. */
export async function closeShippedTask(context: OperationContext, shipment: ShippedWork): Promise<string[]> {
  return hasGraph(context.base) ? withErrorNotice(completeShippedPlanTask(context, shipment)) : [];
}
