// Plans, tasks and checkpoints.

export { type AddedCheckpoint, addCheckpoint, removeCheckpoint } from './checkpoint-service.ts';
export { planErasables } from './erasable.ts';
export { formatCheckpoint, formatPlanSummary, formatTaskDetails, formatTaskLabel, NO_PLAN_MESSAGE } from './format.ts';
export {
  closeShippedTask,
  getPlanNotices,
  listCheckpointReceipts,
  listUnprovenCheckpoints,
  resolveCheckpointCommand,
} from './hooks.ts';
export {
  type AddedPlan,
  addPlan,
  editPhase,
  editPlan,
  getPlanDetails,
  listPlans,
  type PlanDetails,
  type PlanListEntry,
  type RemovedPlan,
  removePlan,
} from './plan-service.ts';
export { isTaskOpen } from './plans.ts';
export { addPlanTask, editPlanTask, removePlanTask, startPlanTask } from './task-service.ts';
export type { TaskDetails } from './views.ts';
