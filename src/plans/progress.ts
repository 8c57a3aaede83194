// The current plan and the active task of a work tree.
import {
  formatBlockAnchor,
  type MapGraph,
  type Plan,
  readGraph,
  sanitizeInlineText,
  type Task,
  updateGraph,
} from '../map/index.ts';
import { CtxosError } from '../platform/index.ts';
import type { Base, OperationContext } from '../workspace/index.ts';
import { createCheckpointEvaluator, evaluateTaskCheckpoints } from './checkpoints.ts';
import { formatPlanSummary, formatTaskDetails, formatTaskLabel, NO_PLAN_MESSAGE } from './format.ts';
import { getActivePlanTask, isLocallyAuthored, readActiveTaskId, setActivePlanTask } from './local-state.ts';
import {
  assertTaskUnblocked,
  findNextTask,
  hasOpenTasks,
  listPlanTasks,
  listReadyTasks,
  summarizePlan,
} from './plans.ts';
import type { TaskDetails } from './views.ts';

const MAX_BRIEF_NOTES_LENGTH = 400;
const MAX_SHIPMENT_TEXT_LENGTH = 500;

/** Returns the active task's plan if it has an open task, else the newest plan that has one, else the newest plan. */
export function getCurrentPlan(base: Base, graph: MapGraph): Plan | undefined {
  const plans = graph.list('plan');
  const activePlan = graph.get('plan', graph.get('task', readActiveTaskId(base))?.plan);
  if (activePlan && hasOpenTasks(graph, activePlan)) return activePlan;
  return plans.findLast((plan) => hasOpenTasks(graph, plan)) ?? plans.at(-1);
}

/** Returns the plan `idOrTitle`, by default the current plan. Throws if it does not exist. */
export function requirePlan(base: Base, graph: MapGraph, idOrTitle?: string): Plan {
  const plan = idOrTitle === undefined ? getCurrentPlan(base, graph) : graph.find('plan', idOrTitle);
  if (!plan) throw new CtxosError('no_plan', NO_PLAN_MESSAGE);
  return plan;
}

/** Finds a task by id or title. If the title is ambiguous, a task of the current plan is preferred. */
export function findPlanTask(base: Base, graph: MapGraph, idOrTitle: string): Task {
  const planId = getCurrentPlan(base, graph)?.id;
  return graph.find('task', idOrTitle, (task) => task.plan === planId);
}

export async function getTaskDetails(context: OperationContext, graph: MapGraph, task: Task): Promise<TaskDetails> {
  return {
    ...task,
    isTrusted: isLocallyAuthored(context.base, task),
    anchors: graph.getMany('block', task.blocks).flatMap(({ anchors }) => anchors.map(formatBlockAnchor)),
    checkpoints: await evaluateTaskCheckpoints(context, graph, task),
  };
}

/** Sets `task` to `doing` and the previous active task to `todo`. Call `setActivePlanTask` once `graph` is saved. */
export function markTaskStarted(base: Base, graph: MapGraph, task: Task): Task {
  assertTaskUnblocked(graph, task);
  const previousTask = getActivePlanTask(base, graph);
  if (previousTask && previousTask.id !== task.id) graph.edit(previousTask, { status: 'todo' });
  return graph.edit(task, { status: 'doing', shipped: '' });
}

function buildNextTaskLines(base: Base, graph: MapGraph, plan: Plan): string[] {
  const task = findNextTask(graph, plan) ?? listPlanTasks(graph, plan).find(({ status }) => status === 'doing');
  if (!task) return [];
  const label = formatTaskLabel({ ...task, isTrusted: isLocallyAuthored(base, task) });
  return task.status === 'doing'
    ? [`In progress elsewhere: ${label}. ops task.start {task} takes it over.`]
    : [`Next: ${label}. ops task.start starts it.`];
}

export async function buildPlanResumeLines(context: OperationContext): Promise<string[]> {
  const { base } = context;
  const graph = readGraph(base);
  const task = getActivePlanTask(base, graph);
  const plan = getCurrentPlan(base, graph);
  if (!plan || !hasOpenTasks(graph, plan)) return [];
  const documentHint = plan.doc ? ` (ops doc.show {doc: "${sanitizeInlineText(plan.doc)}"})` : '';
  return [
    `Plan ${formatPlanSummary(summarizePlan(graph, plan))}${documentHint}`,
    ...(task
      ? formatTaskDetails(await getTaskDetails(context, graph, task), MAX_BRIEF_NOTES_LENGTH)
      : buildNextTaskLines(base, graph, plan)),
  ];
}

export interface ShippedWork {
  readonly summary: string;
  readonly unverified?: string | undefined;
  /** True if the same files were shipped before. */
  readonly isRepeat: boolean;
}

/** Finds the first ready task of the current plan that has checkpoints, all of which pass on the current files. */
async function findProvenTask(context: OperationContext, graph: MapGraph): Promise<Task | undefined> {
  const plan = getCurrentPlan(context.base, graph);
  const readyTasks = plan ? listReadyTasks(graph, plan) : [];
  const evaluateCheckpoints = await createCheckpointEvaluator(context, graph, readyTasks);
  return readyTasks.find((task) => {
    const checkpoints = evaluateCheckpoints(task);
    return checkpoints.length > 0 && checkpoints.every(({ state }) => state === 'passed');
  });
}

/** Finds the active task. Without one, new work completes a ready task whose checkpoints pass. */
async function findShippedTask(context: OperationContext, graph: MapGraph, isRepeat: boolean) {
  return getActivePlanTask(context.base, graph) ?? (isRepeat ? undefined : await findProvenTask(context, graph));
}

/** Lists the ids of the local receipts that pass the checkpoints of the task that `ship` would close. */
export async function listShippedTaskReceipts(context: OperationContext, isRepeat: boolean): Promise<string[]> {
  const graph = readGraph(context.base);
  const task = await findShippedTask(context, graph, isRepeat);
  const checkpoints = task ? await evaluateTaskCheckpoints(context, graph, task) : [];
  return checkpoints.flatMap(({ state, receipt, by }) => (state === 'passed' && receipt && !by ? receipt : []));
}

/** Marks the shipped task as done, with the receipts of its passed checkpoints. Returns the lines for `ship`'s reply. */
export async function completeShippedPlanTask(
  context: OperationContext,
  { summary, unverified, isRepeat }: ShippedWork,
): Promise<string[]> {
  const { base } = context;
  if (!readActiveTaskId(base) && !(await findShippedTask(context, readGraph(base), isRepeat))) return [];
  const lines = await updateGraph(base, async (graph) => {
    const task = await findShippedTask(context, graph, isRepeat);
    if (!task) return [];
    const checkpoints = await evaluateTaskCheckpoints(context, graph, task);
    const shipped = {
      summary: sanitizeInlineText(summary, MAX_SHIPMENT_TEXT_LENGTH),
      at: new Date().toISOString(),
      receipts: checkpoints.flatMap(({ state, receipt }) => (state === 'passed' && receipt ? [receipt] : [])),
      unverified: unverified && sanitizeInlineText(unverified, MAX_SHIPMENT_TEXT_LENGTH),
    };
    graph.edit(task, { status: 'done', shipped });
    const plan = graph.get('plan', task.plan);
    const { done, total } = plan ? summarizePlan(graph, plan) : { done: 1, total: 1 };
    return [
      `Closed "${sanitizeInlineText(task.title)}" (${done}/${total}).`,
      ...(plan ? buildNextTaskLines(base, graph, plan) : []),
    ];
  });
  setActivePlanTask(base, undefined);
  return lines;
}
