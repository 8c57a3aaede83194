// The plan lines that the brief, `ship` and the plan operations share.
import { sanitizeInlineText, UNTRUSTED_TEXT_NOTICE } from '../map/index.ts';
import { formatList } from '../text/index.ts';
import type { CheckpointStatus, PlanSummary, TaskDetails, TaskLabel } from './views.ts';

const MAX_LISTED_ITEMS = 6;

export const NO_PLAN_MESSAGE = 'No plan yet: plan.add creates one.';

export function formatCheckpoint({ id, name, command, cwd, state, by }: CheckpointStatus): string {
  const namePrefix = name ? `${sanitizeInlineText(name)}: ` : '';
  const cwdSuffix = cwd ? ` in ${sanitizeInlineText(cwd)}` : '';
  return `[${id}] ${namePrefix}\`${sanitizeInlineText(command, 160)}\`${cwdSuffix} ${state}${by ? ` (${by})` : ''}`;
}

export function formatTaskLabel({ id, title, isTrusted }: TaskLabel): string {
  return `[${id}] ${sanitizeInlineText(title, 200)}${isTrusted ? '' : ` (${UNTRUSTED_TEXT_NOTICE})`}`;
}

export function formatPlanSummary({ id, title, done, total }: PlanSummary): string {
  return `[${id}] ${sanitizeInlineText(title)}, ${done}/${total} done`;
}

/** Formats the active task. Its notes are truncated to `maxNotesLength` characters, and omitted if that is 0. */
export function formatTaskDetails(task: TaskDetails, maxNotesLength: number): string[] {
  const notes = task.notes && maxNotesLength > 0 ? `: ${sanitizeInlineText(task.notes, maxNotesLength)}` : '';
  const anchors = task.anchors.map((anchor) => sanitizeInlineText(anchor));
  const checkpoints = task.checkpoints.map(formatCheckpoint);
  return [
    `Active task ${formatTaskLabel(task)}${notes}`,
    ...(anchors.length > 0 ? [`Code: ${formatList(anchors, MAX_LISTED_ITEMS)}`] : []),
    ...(checkpoints.length > 0 ? [`Checkpoints for ship: ${formatList(checkpoints, MAX_LISTED_ITEMS)}`] : []),
  ];
}
