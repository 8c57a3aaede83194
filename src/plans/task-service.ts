import {
  assertHasChanges,
  fingerprintBlocks,
  type MapGraph,
  readGraph,
  resolveBlockIds,
  sanitizeInlineText,
  type Task,
  updateGraph,
} from '../map/index.ts';
import { CtxosError } from '../platform/index.ts';
import type { Base, OperationContext } from '../workspace/index.ts';
import { listUnmetCheckpoints } from './checkpoints.ts';
import {
  getActivePlanTask,
  isLocallyAuthored,
  markLocallyAuthored,
  readActiveTaskId,
  setActivePlanTask,
} from './local-state.ts';
import {
  addTaskRecords,
  assertNoTaskCycle,
  assertTaskUnblocked,
  findNextTask,
  getOrCreatePhase,
  hasOpenTasks,
  listPlanTasks,
  listTaskCheckpoints,
  removeTaskRecords,
  resolveTaskIds,
  type TaskDraft,
} from './plans.ts';
import { findPlanTask, getTaskDetails, markTaskStarted, requirePlan } from './progress.ts';
import type { TaskDetails } from './views.ts';

interface TaskChanges extends Omit<TaskDraft, 'title' | 'checkpoints'> {
  readonly title?: string | undefined;
  readonly status?: Exclude<Task['status'], 'doing'> | undefined;
  /** The id or title of the task to move it before. */
  readonly before?: string | undefined;
}

/** Fingerprints the blocks of newly created `tasks`, and marks their text and checkpoints as locally authored. */
export async function registerNewTasks(context: OperationContext, graph: MapGraph, tasks: Task[]): Promise<void> {
  await fingerprintBlocks(context, graph, new Set(tasks.flatMap(({ blocks }) => blocks)));
  for (const task of tasks)
    for (const record of [task, ...listTaskCheckpoints(graph, task)]) markLocallyAuthored(context.base, record);
}

/** Appends a task to the plan `planReference`, by default the current plan. */
export function addPlanTask(
  context: OperationContext,
  planReference: string | undefined,
  draft: TaskDraft,
): Promise<Task> {
  return updateGraph(context.base, async (graph) => {
    const plan = requirePlan(context.base, graph, planReference);
    const tasks = addTaskRecords(graph, plan, [draft], listPlanTasks(graph, plan));
    await registerNewTasks(context, graph, tasks);
    return tasks[0] as Task;
  });
}

function requireCurrentTask(base: Base, graph: MapGraph): Task {
  const plan = requirePlan(base, graph);
  const task = getActivePlanTask(base, graph) ?? findNextTask(graph, plan);
  if (task) return task;
  const cause = hasOpenTasks(graph, plan)
    ? 'each is in progress or blocked. Pass `task` to take one over'
    : 'all are closed. Add one with task.add';
  throw new CtxosError('no_task', `No task in plan "${sanitizeInlineText(plan.title)}" is ready: ${cause}.`);
}

/** Activates the task `idOrTitle`. The default is the task that is already active, else the next ready task. */
export async function startPlanTask(context: OperationContext, idOrTitle: string | undefined): Promise<TaskDetails> {
  const { base } = context;
  const task = await updateGraph(base, (graph) =>
    markTaskStarted(
      base,
      graph,
      idOrTitle === undefined ? requireCurrentTask(base, graph) : findPlanTask(base, graph, idOrTitle),
    ),
  );
  setActivePlanTask(base, task);
  return getTaskDetails(context, readGraph(base), task);
}

async function assertTaskClosable(context: OperationContext, graph: MapGraph, task: Task): Promise<void> {
  assertTaskUnblocked(graph, task);
  const unmetCheckpoints = await listUnmetCheckpoints(context, graph, task);
  if (unmetCheckpoints.length > 0)
    throw new CtxosError(
      'unproven',
      `Cannot close the task: ${unmetCheckpoints.join('; ')}. Each must pass with verify {checkpoint}.`,
    );
}

export async function editPlanTask(context: OperationContext, idOrTitle: string, changes: TaskChanges): Promise<Task> {
  assertHasChanges(changes, 'title, notes, status, phase, after, before or blocks');
  const { base } = context;
  const { title, notes, status, phase, after, before, blocks } = changes;
  const savedTask = await updateGraph(base, async (graph) => {
    const task = findPlanTask(base, graph, idOrTitle);
    const editedTask = graph.edit(task, {
      title,
      notes,
      status,
      shipped: status && status !== 'done' ? '' : undefined,
      phase: phase && getOrCreatePhase(graph, graph.find('plan', task.plan), phase).id,
      after: after && resolveTaskIds(graph, task.plan, after, listPlanTasks(graph, { id: task.plan })),
      blocks: blocks && resolveBlockIds(graph, blocks),
      order: before === undefined ? undefined : graph.getOrderBefore(findPlanTask(base, graph, before)),
    });
    assertNoTaskCycle(graph, editedTask);
    if (status === 'done' && task.status !== 'done') await assertTaskClosable(context, graph, editedTask);
    await fingerprintBlocks(context, graph, editedTask.blocks);
    // An untrusted task becomes trusted only when the edit replaces all of its text.
    if (isLocallyAuthored(base, task) || (title !== undefined && editedTask.notes === notes))
      markLocallyAuthored(base, editedTask);
    return editedTask;
  });
  if (status && readActiveTaskId(base) === savedTask.id) setActivePlanTask(base, undefined);
  return savedTask;
}

export function removePlanTask({ base }: OperationContext, idOrTitle: string): Promise<Task> {
  return updateGraph(base, (graph) => {
    const task = findPlanTask(base, graph, idOrTitle);
    removeTaskRecords(graph, task);
    return task;
  });
}
