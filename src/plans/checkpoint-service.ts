import { statSync } from 'node:fs';
import { type Checkpoint, type Task, updateGraph } from '../map/index.ts';
import { CtxosError, resolveContainedPath } from '../platform/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { findCheckpoint } from './checkpoints.ts';
import { getActivePlanTask, markLocallyAuthored } from './local-state.ts';
import { addCheckpointRecord } from './plans.ts';
import { findPlanTask } from './progress.ts';

interface CheckpointRequest extends Pick<Checkpoint, 'command' | 'name' | 'cwd'> {
  /** An id or title. Default: the active task. */
  readonly task?: string | undefined;
}

export interface AddedCheckpoint {
  readonly checkpoint: Checkpoint;
  readonly task: Task;
}

export function addCheckpoint({ base }: OperationContext, request: CheckpointRequest): Promise<AddedCheckpoint> {
  const { command, name, cwd = '' } = request;
  const workingDirectory = resolveContainedPath(base.root, cwd);
  if (statSync(workingDirectory.absolute, { throwIfNoEntry: false })?.isFile())
    throw new CtxosError('bad_path', `\`cwd\` must be a directory, but ${cwd} is a file.`);
  return updateGraph(base, (graph) => {
    const task = request.task === undefined ? getActivePlanTask(base, graph) : findPlanTask(base, graph, request.task);
    if (!task) throw new CtxosError('no_task', 'No task is active. Pass `task`, or call task.start.');
    const checkpoint = addCheckpointRecord(graph, task, { command, name, cwd: workingDirectory.path || undefined });
    markLocallyAuthored(base, checkpoint);
    return { checkpoint, task };
  });
}

export function removeCheckpoint(context: OperationContext, reference: string): Promise<Checkpoint> {
  return updateGraph(context.base, (graph) => {
    const checkpoint = findCheckpoint(context, graph, reference);
    graph.remove(checkpoint);
    return checkpoint;
  });
}
