import { sanitizeInlineText } from '../map/index.ts';
import {
  type AddedPlan,
  formatCheckpoint,
  formatPlanSummary,
  formatTaskDetails,
  formatTaskLabel,
  isTaskOpen,
  NO_PLAN_MESSAGE,
  type PlanDetails,
  type PlanListEntry,
  type RemovedPlan,
} from '../plans/index.ts';
import { formatCount } from '../text/index.ts';
import { joinLinesWithinBudget } from './line-budget.ts';

export function formatAddedPlan(
  { plan, taskIds, activeTask }: AddedPlan,
  { proposal }: { proposal?: string | undefined },
): string {
  const heading = `Plan [${plan.id}]: ${formatCount(taskIds.length, 'task')}${proposal ? `, proposal ${plan.doc}` : ''}.`;
  // The caller has just written the task's notes, so they are not repeated.
  return [heading, ...(activeTask ? formatTaskDetails(activeTask, 0) : [])].join('\n');
}

export function formatPlanList(plans: readonly PlanListEntry[], { budget }: { budget: number }): string {
  const lines = plans.map((plan) => formatPlanSummary(plan) + (plan.active ? ', active' : ''));
  return joinLinesWithinBudget(lines, budget) || NO_PLAN_MESSAGE;
}

function formatTaskLines(task: PlanDetails['tasks'][number]): string[] {
  const state = task.active ? 'active' : task.shipped?.unverified ? 'done UNVERIFIED' : task.status;
  const blockers = isTaskOpen(task) && task.waitsFor.length > 0 ? `, after ${task.waitsFor.join(', ')}` : '';
  const checkpoints = task.status === 'dropped' ? [] : task.checkpoints;
  return [
    `${state} ${formatTaskLabel(task)}${blockers}`,
    ...checkpoints.map((checkpoint) => `  ${formatCheckpoint(checkpoint)}`),
  ];
}

export function formatPlanDetails(plan: PlanDetails | undefined, { budget }: { budget: number }): string {
  if (!plan) return NO_PLAN_MESSAGE;
  const lines = [formatPlanSummary(plan)];
  if (plan.goal) lines.push(sanitizeInlineText(plan.goal, 1000));
  if (plan.doc) lines.push(`Document: ${sanitizeInlineText(plan.doc)}`);
  for (const [index, task] of plan.tasks.entries()) {
    const phase = plan.phases.find(({ id }) => id === task.phase);
    if (phase && phase.id !== plan.tasks[index - 1]?.phase) lines.push(`${sanitizeInlineText(phase.title)}:`);
    lines.push(...formatTaskLines(task));
  }
  return joinLinesWithinBudget(lines, budget);
}

export const formatRemovedPlan = ({ plan, taskCount }: RemovedPlan) =>
  `Removed ${sanitizeInlineText(plan.title)} and ${formatCount(taskCount, 'task')}.`;
