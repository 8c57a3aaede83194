import {
  assertHasChanges,
  createDocument,
  findDocument,
  findNameConflict,
  type MapGraph,
  type Phase,
  type Plan,
  readGraph,
  updateGraph,
} from '../map/index.ts';
import { CtxosError } from '../platform/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { createCheckpointEvaluator } from './checkpoints.ts';
import { getActivePlanTask, isLocallyAuthored, setActivePlanTask } from './local-state.ts';
import {
  addTaskRecords,
  findNextTask,
  hasOpenTasks,
  listBlockingTasks,
  listPlanPhases,
  listPlanTasks,
  removePlanRecords,
  summarizePlan,
  type TaskDraft,
} from './plans.ts';
import { getCurrentPlan, getTaskDetails, markTaskStarted, requirePlan } from './progress.ts';
import { registerNewTasks } from './task-service.ts';
import type { PlanSummary, TaskDetails } from './views.ts';

interface PlanChanges {
  readonly title?: string | undefined;
  readonly goal?: string | undefined;
  /** The id or title of an existing document. */
  readonly doc?: string | undefined;
}

interface PlanRequest extends PlanChanges {
  readonly title: string;
  readonly tasks: readonly TaskDraft[];
  /** The body of a proposal document to create. */
  readonly proposal?: string | undefined;
  /** Activates the first ready task. */
  readonly start?: boolean | undefined;
}

export interface AddedPlan {
  readonly plan: PlanSummary;
  readonly taskIds: readonly string[];
  readonly activeTask: TaskDetails | undefined;
}

/** A title can be reused once all tasks of the plan that has it are closed. */
function assertUniquePlanTitle(graph: MapGraph, title: string, renamedPlan?: Plan): void {
  const openPlans = graph.list('plan').filter((plan) => hasOpenTasks(graph, plan));
  const duplicate = findNameConflict(openPlans, title, renamedPlan);
  if (duplicate)
    throw new CtxosError(
      'exists',
      `Open plan [${duplicate.id}] already has the title "${title}". Use another title, or add to it with task.add.`,
    );
}

export async function addPlan(context: OperationContext, request: PlanRequest): Promise<AddedPlan> {
  const { base } = context;
  const { title, goal, proposal, start } = request;
  if (proposal && request.doc)
    throw new CtxosError('bad_input', 'Pass either `proposal` (a new document) or `doc` (an existing one), not both.');
  if (start && request.tasks.length === 0)
    throw new CtxosError('bad_input', '`start` requires at least one task. Pass tasks: [{title, checkpoints}].');
  const { graph, plan, tasks, startedTask } = await updateGraph(base, async (graph) => {
    assertUniquePlanTitle(graph, title);
    const doc = request.doc && findDocument(base, request.doc).id;
    const plan = graph.add('plan', { title, goal, doc, order: graph.getNextOrder('plan') });
    const tasks = addTaskRecords(graph, plan, request.tasks);
    await registerNewTasks(context, graph, tasks);
    const firstTask = start ? findNextTask(graph, plan) : undefined;
    const startedTask = firstTask && markTaskStarted(base, graph, firstTask);
    if (!proposal) return { graph, plan, tasks, startedTask };
    // The document is written last, so that a validation error leaves no orphaned file.
    const document = await createDocument(context, {
      kind: 'proposal',
      title,
      status: start ? 'accepted' : 'draft',
      blocks: [...new Set(tasks.flatMap((task) => task.blocks))],
      body: proposal,
    });
    return { graph, plan: graph.put({ ...plan, doc: document.id }), tasks, startedTask };
  });
  if (startedTask) setActivePlanTask(base, startedTask);
  return {
    plan: summarizePlan(graph, plan),
    taskIds: tasks.map(({ id }) => id),
    activeTask: startedTask && (await getTaskDetails(context, graph, startedTask)),
  };
}

export type PlanListEntry = PlanSummary & { readonly active: boolean };

/** Lists the plans, newest first. The plan that contains the active task is `active`. */
export function listPlans({ base }: OperationContext): PlanListEntry[] {
  const graph = readGraph(base);
  const activePlanId = getActivePlanTask(base, graph)?.plan;
  return graph
    .list('plan')
    .toReversed()
    .map((plan) => ({ ...summarizePlan(graph, plan), active: plan.id === activePlanId }));
}

export type PlanDetails = NonNullable<Awaited<ReturnType<typeof getPlanDetails>>>;

/** Returns the plan `idOrTitle`, by default the current plan, or undefined if there is no plan to default to. */
export async function getPlanDetails(context: OperationContext, idOrTitle: string | undefined) {
  const { base } = context;
  const graph = readGraph(base);
  if (idOrTitle === undefined && graph.list('plan').length === 0) return undefined;
  const plan = requirePlan(base, graph, idOrTitle);
  const tasks = listPlanTasks(graph, plan);
  const evaluateCheckpoints = await createCheckpointEvaluator(context, graph, tasks);
  const activeTaskId = getActivePlanTask(base, graph)?.id;
  return {
    ...summarizePlan(graph, plan),
    phases: listPlanPhases(graph, plan).map(({ id, title }) => ({ id, title })),
    tasks: tasks.map((task) => ({
      id: task.id,
      title: task.title,
      isTrusted: isLocallyAuthored(base, task),
      notes: task.notes,
      status: task.status,
      shipped: task.shipped,
      phase: graph.get('phase', task.phase)?.id,
      active: task.id === activeTaskId,
      waitsFor: listBlockingTasks(graph, task).map(({ id }) => id),
      checkpoints: evaluateCheckpoints(task),
      after: graph.getMany('task', task.after).map(({ id }) => id),
      blocks: graph.getMany('block', task.blocks).map(({ id, name }) => ({ id, name })),
    })),
  };
}

export function editPlan({ base }: OperationContext, idOrTitle: string, changes: PlanChanges): Promise<PlanSummary> {
  assertHasChanges(changes, 'title, goal or doc');
  const { title, goal, doc } = changes;
  return updateGraph(base, (graph) => {
    const plan = graph.find('plan', idOrTitle);
    if (title !== undefined) assertUniquePlanTitle(graph, title, plan);
    return summarizePlan(graph, graph.edit(plan, { title, goal, doc: doc && findDocument(base, doc).id }));
  });
}

export interface RemovedPlan {
  readonly plan: Plan;
  readonly taskCount: number;
}

export function removePlan({ base }: OperationContext, idOrTitle: string): Promise<RemovedPlan> {
  return updateGraph(base, (graph) => {
    const plan = graph.find('plan', idOrTitle);
    const taskCount = listPlanTasks(graph, plan).length;
    removePlanRecords(graph, plan);
    return { plan, taskCount };
  });
}

/** Renames a phase, or moves it before the phase `changes.before`. Phase titles are unique within a plan. */
export function editPhase(
  { base }: OperationContext,
  idOrTitle: string,
  changes: { readonly title?: string | undefined; readonly before?: string | undefined },
): Promise<Phase> {
  assertHasChanges(changes, 'title or before');
  const { title, before } = changes;
  return updateGraph(base, (graph) => {
    const phase = graph.find('phase', idOrTitle, ({ plan }) => plan === getCurrentPlan(base, graph)?.id);
    if (title !== undefined && findNameConflict(listPlanPhases(graph, { id: phase.plan }), title, phase))
      throw new CtxosError(
        'exists',
        `Phase ${title} already exists in this plan. Use another title, or move the tasks with task.edit {phase}.`,
      );
    const nextPhase = before === undefined ? undefined : graph.find('phase', before, ({ plan }) => plan === phase.plan);
    return graph.edit(phase, { title, order: nextPhase && graph.getOrderBefore(nextPhase) });
  });
}
