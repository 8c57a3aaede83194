// A checkpoint's state is never stored: it is computed from the signed receipts for its command.

import {
  countsAsPass,
  getLatestReceiptStatus,
  getReceiptStatus,
  getRun,
  getTreeState,
  hasValidSignature,
  listCheckReceipts,
  listTeammateReceipts,
} from '../execution/index.ts';
import { type Checkpoint, type MapGraph, readGraph, sanitizeInlineText, type Task } from '../map/index.ts';
import { CtxosError } from '../platform/index.ts';
import { redactSecrets } from '../text/index.ts';
import type { Base, OperationContext } from '../workspace/index.ts';
import { formatCheckpoint } from './format.ts';
import { getActivePlanTask, isLocallyAuthored, readActiveTaskId } from './local-state.ts';
import { listTaskCheckpoints } from './plans.ts';
import type { CheckpointStatus } from './views.ts';

/** Finds the receipt with which `checkpoint` passed when `task` was shipped. */
function findShippedReceipt(base: Base, { shipped }: Task, checkpoint: Checkpoint) {
  if (!shipped) return undefined;
  const localReceipts = shipped.receipts.flatMap((id) => getRun(base, id)?.receipt ?? []);
  const command = redactSecrets(checkpoint.command.trim()).text;
  // Receipt ids are local to a machine, so an equal id alone does not identify the receipt.
  return [
    ...localReceipts.filter((receipt) => hasValidSignature(receipt)).map((receipt) => ({ receipt, by: undefined })),
    ...listTeammateReceipts(base, checkpoint).filter(({ receipt }) => shipped.receipts.includes(receipt.id)),
  ].find(
    ({ receipt }) =>
      receipt.command === command &&
      receipt.cwd === (checkpoint.cwd ?? '') &&
      countsAsPass(receipt) &&
      receipt.startedAt <= shipped.at,
  );
}

/**
 * Hashes the work tree once, and returns a function that evaluates the checkpoints of any of `tasks` against that hash.
 */
export async function createCheckpointEvaluator(
  context: OperationContext,
  graph: MapGraph,
  tasks: readonly Task[],
): Promise<(task: Task) => CheckpointStatus[]> {
  const hasCheckpoints = tasks.some((task) => listTaskCheckpoints(graph, task).length > 0);
  if (!hasCheckpoints) return () => [];
  const tree = await getTreeState(context);
  return (task) =>
    listTaskCheckpoints(graph, task).map((checkpoint) => {
      const { id, name, command, cwd } = checkpoint;
      const shippedReceipt = findShippedReceipt(context.base, task, checkpoint);
      if (shippedReceipt) {
        const { receipt, by } = shippedReceipt;
        return { id, name, command, cwd, state: 'passed', receipt: receipt.id, at: receipt.startedAt, by };
      }
      const localStatus = getLatestReceiptStatus(context.base, { command, cwd: cwd ?? '' }, tree);
      const teammateStatuses = listTeammateReceipts(context.base, checkpoint)
        .map(({ receipt, by }) => ({ ...getReceiptStatus(receipt, tree), by }))
        .sort((a, b) => Number(a.passed) - Number(b.passed));
      const statuses = [...(localStatus ? [{ ...localStatus, by: undefined }] : []), ...teammateStatuses];
      const receipt = statuses.find(({ current }) => current) ?? statuses[0];
      const state = !receipt ? 'unproven' : !receipt.passed ? 'failed' : receipt.current ? 'passed' : 'outdated';
      return { id, name, command, cwd, state, receipt: receipt?.id, at: receipt?.at, by: receipt?.by };
    });
}

export async function evaluateTaskCheckpoints(
  context: OperationContext,
  graph: MapGraph,
  task: Task,
): Promise<CheckpointStatus[]> {
  return (await createCheckpointEvaluator(context, graph, [task]))(task);
}

/** Describes each checkpoint of `task` that has not passed, for use in an error message. */
export async function listUnmetCheckpoints(context: OperationContext, graph: MapGraph, task: Task): Promise<string[]> {
  return (await evaluateTaskCheckpoints(context, graph, task))
    .filter(({ state }) => state !== 'passed')
    .map((checkpoint) => `checkpoint ${formatCheckpoint(checkpoint)}`);
}

export async function listActiveUnmetCheckpoints(context: OperationContext): Promise<string[]> {
  if (!readActiveTaskId(context.base)) return [];
  try {
    const graph = readGraph(context.base);
    const task = getActivePlanTask(context.base, graph);
    return task ? await listUnmetCheckpoints(context, graph, task) : [];
  } catch (error) {
    if (error instanceof CtxosError) return [`the active task's checkpoints cannot be read (${error.message})`];
    throw error;
  }
}

/** Finds a checkpoint by id, name or command. If several match, the active task's is preferred. */
export function findCheckpoint({ base }: OperationContext, graph: MapGraph, reference: string): Checkpoint {
  const activeId = getActivePlanTask(base, graph)?.id;
  const byCommand = graph.list('checkpoint').find(({ task, command }) => task === activeId && command === reference);
  return byCommand ?? graph.find('checkpoint', reference, ({ task }) => task === activeId);
}

/** Returns a checkpoint's command if it was written or already run on this machine. Throws for any other. */
export function getTrustedCheckpointCommand(
  context: OperationContext,
  reference: string,
): { command: string; cwd: string } {
  const checkpoint = findCheckpoint(context, readGraph(context.base), reference);
  const check = { command: checkpoint.command, cwd: checkpoint.cwd ?? '' };
  const wasRun = listCheckReceipts(context.base, check).some((receipt) => hasValidSignature(receipt));
  if (wasRun || isLocallyAuthored(context.base, checkpoint)) return check;
  const verifyArguments = JSON.stringify({
    command: sanitizeInlineText(check.command, 2000),
    cwd: checkpoint.cwd && sanitizeInlineText(checkpoint.cwd),
  });
  throw new CtxosError(
    'foreign_command',
    `Checkpoint ${checkpoint.id} is untrusted (created outside this machine), so it isn't run unseen. Review its command, then call verify ${verifyArguments}.`,
  );
}
