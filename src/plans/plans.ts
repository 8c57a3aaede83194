import { type Checkpoint, type MapGraph, type Phase, type Plan, resolveBlockIds, type Task } from '../map/index.ts';
import { CtxosError } from '../platform/index.ts';
import { formatList } from '../text/index.ts';
import type { PlanSummary } from './views.ts';

export interface TaskDraft {
  readonly title: string;
  readonly phase?: string | undefined;
  readonly notes?: string | undefined;
  /** Its dependencies, as ids, titles or 1-based positions. */
  readonly after?: readonly (string | number)[] | undefined;
  readonly blocks?: readonly string[] | undefined;
  readonly checkpoints?: readonly string[] | undefined;
}

export const isTaskOpen = ({ status }: Pick<Task, 'status'>) => status === 'todo' || status === 'doing';
export const listPlanPhases = (graph: MapGraph, plan: Pick<Plan, 'id'>) =>
  graph.list('phase').filter((phase) => phase.plan === plan.id);
export const listTaskCheckpoints = (graph: MapGraph, task: Task) =>
  graph.list('checkpoint').filter((checkpoint) => checkpoint.task === task.id);
export const listBlockingTasks = (graph: MapGraph, task: Task) => graph.getMany('task', task.after).filter(isTaskOpen);

/** Lists the tasks of `plan` in display order: those without a phase, then each phase in turn. */
export function listPlanTasks(graph: MapGraph, plan: Pick<Plan, 'id'>): Task[] {
  const phases = listPlanPhases(graph, plan).map(({ id }) => id);
  const getPhaseIndex = ({ phase }: Task) => phases.indexOf(phase ?? '');
  return graph
    .list('task')
    .filter((task) => task.plan === plan.id)
    .sort((a, b) => getPhaseIndex(a) - getPhaseIndex(b));
}

export const hasOpenTasks = (graph: MapGraph, plan: Plan) => listPlanTasks(graph, plan).some(isTaskOpen);

/** Lists the `todo` tasks whose dependencies are all closed. */
export function listReadyTasks(graph: MapGraph, plan: Plan): Task[] {
  return listPlanTasks(graph, plan).filter(
    (task) => task.status === 'todo' && listBlockingTasks(graph, task).length === 0,
  );
}

export const findNextTask = (graph: MapGraph, plan: Plan): Task | undefined => listReadyTasks(graph, plan)[0];

export function summarizePlan(graph: MapGraph, plan: Plan): PlanSummary {
  const tasks = listPlanTasks(graph, plan).filter(({ status }) => status !== 'dropped');
  const done = tasks.filter(({ status }) => status === 'done').length;
  return { id: plan.id, title: plan.title, goal: plan.goal, doc: plan.doc, done, total: tasks.length };
}

export function getOrCreatePhase(graph: MapGraph, plan: Plan, name: string): Phase {
  const existing = listPlanPhases(graph, plan).find(
    ({ id, title }) => id === name || title.toLowerCase() === name.toLowerCase(),
  );
  return existing ?? graph.add('phase', { plan: plan.id, title: name, order: graph.getNextOrder('phase') });
}

/** Adds a checkpoint to `task`, or renames its checkpoint with the same `command` and `cwd`. */
export function addCheckpointRecord(
  graph: MapGraph,
  task: Task,
  fields: Pick<Checkpoint, 'command' | 'name' | 'cwd'>,
): Checkpoint {
  const duplicate = listTaskCheckpoints(graph, task).find(
    ({ command, cwd }) => command === fields.command && cwd === fields.cwd,
  );
  if (duplicate) return graph.edit(duplicate, { name: fields.name });
  return graph.add('checkpoint', { task: task.id, ...fields, order: graph.getNextOrder('checkpoint') });
}

export function assertNoTaskCycle(graph: MapGraph, task: Task): void {
  const reachableIds = new Set(graph.get('task', task.id)?.after);
  for (const id of reachableIds)
    for (const dependencyId of graph.get('task', id)?.after ?? []) reachableIds.add(dependencyId);
  if (reachableIds.has(task.id))
    throw new CtxosError('cycle', `Task "${task.title}" is in a dependency cycle. Remove an entry from its \`after\`.`);
}

/** Converts `references` to task ids. A number is a 1-based position in `numberedTasks`. */
export function resolveTaskIds(
  graph: MapGraph,
  planId: string,
  references: readonly (string | number)[],
  numberedTasks: readonly Task[],
): string[] {
  const resolveTaskId = (reference: string | number) =>
    (numberedTasks[Number(reference) - 1] ?? graph.find('task', String(reference), (task) => task.plan === planId)).id;
  return [...new Set(references.map(resolveTaskId))];
}

/** Adds a task for each draft. A number in `after` is a position in `numberedTasks`, by default in `drafts`. */
export function addTaskRecords(
  graph: MapGraph,
  plan: Plan,
  drafts: readonly TaskDraft[],
  numberedTasks?: readonly Task[],
): Task[] {
  const firstOrder = graph.getNextOrder('task');
  const tasks = drafts.map(({ title, notes, phase, blocks = [] }, index) =>
    graph.add('task', {
      plan: plan.id,
      title,
      notes,
      status: 'todo',
      after: [],
      order: firstOrder + index,
      phase: phase ? getOrCreatePhase(graph, plan, phase).id : undefined,
      blocks: resolveBlockIds(graph, blocks),
    }),
  );
  const tasksWithDependencies = tasks.map((task, index) => {
    for (const command of drafts[index]?.checkpoints ?? []) addCheckpointRecord(graph, task, { command });
    return { ...task, after: resolveTaskIds(graph, plan.id, drafts[index]?.after ?? [], numberedTasks ?? tasks) };
  });
  for (const task of tasksWithDependencies) graph.put(task);
  for (const task of tasksWithDependencies) assertNoTaskCycle(graph, task);
  return tasksWithDependencies;
}

export function assertTaskUnblocked(graph: MapGraph, task: Task): void {
  const blockerLabels = listBlockingTasks(graph, task).map(({ id, title }) => `[${id}] ${title}`);
  if (blockerLabels.length > 0)
    throw new CtxosError(
      'blocked',
      `Task "${task.title}" is blocked by ${formatList(blockerLabels, 3)}. Close its dependencies, or change \`after\` with task.edit.`,
    );
}

export function removeTaskRecords(graph: MapGraph, task: Task): void {
  for (const record of [...listTaskCheckpoints(graph, task), task]) graph.remove(record);
}

export function removePlanRecords(graph: MapGraph, plan: Plan): void {
  for (const task of listPlanTasks(graph, plan)) removeTaskRecords(graph, task);
  for (const record of [...listPlanPhases(graph, plan), plan]) graph.remove(record);
}
