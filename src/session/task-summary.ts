import { estimateTokens } from '../text/index.ts';
import type { ActiveTask } from './active-task.ts';
import { formatEditorName, toSanitizedLine } from './escape-markdown.ts';
import { formatRelativeTime } from './freshness.ts';

/** The documented limit of a task summary is 150 tokens; the margin covers estimation error. */
export const MAX_TASK_TOKENS = 140;

function getNextStep({ verdict, touched }: ActiveTask, plannedStep: string | undefined): string {
  if (verdict && !verdict.passed) return verdict.outdated ? 'verify again' : 'fix that, then verify';
  if (plannedStep) return plannedStep;
  if (touched.length === 0) return 'make the change';
  return verdict && !verdict.outdated ? 'ship' : 'finish the edits, then verify';
}

/** Joins as many paths as fit in `maxLength` characters, and at least one. A long path is truncated at its start. */
function formatTouchedPaths({ touched, moreTouched = 0 }: ActiveTask, maxLength: number): string {
  const paths = touched.map((path) =>
    toSanitizedLine(path.length > maxLength ? `…${path.slice(1 - maxLength)}` : path, maxLength + 1),
  );
  let shownCount = 1;
  while (shownCount < paths.length && paths.slice(0, shownCount + 1).join(', ').length <= maxLength) shownCount++;
  const omittedCount = paths.length + moreTouched - shownCount;
  return paths.slice(0, shownCount).join(', ') + (omittedCount > 0 ? ` (+${omittedCount} more)` : '');
}

/** `scale` (0 to 1) multiplies the maximum length of each field. */
function formatTaskLines(
  task: ActiveTask,
  plannedStep: string | undefined,
  scale: number,
  attribution: string,
): string[] {
  const { intent, verdict, shipped, touched } = task;
  const truncateField = (text: string, maxLength: number) =>
    toSanitizedLine(text, Math.max(6, Math.round(maxLength * scale)));
  const touchedLines =
    touched.length > 0 ? [`Touched: ${formatTouchedPaths(task, Math.max(12, Math.round(240 * scale)))}`] : [];
  if (shipped)
    return [
      `Shipped${shipped.verified ? '' : ' unverified'}${attribution}: ${truncateField(shipped.summary, 240)}`,
      ...touchedLines,
    ];
  const outcome = verdict && `${verdict.passed ? 'PASS' : 'FAIL'}${verdict.outdated ? ' (edited since)' : ''}`;
  const cause = verdict?.cause ? `: ${truncateField(verdict.cause, 140)}` : '';
  return [
    `Task${attribution}: ${intent ? truncateField(intent, 240) : 'not stated'}`,
    ...touchedLines,
    ...(verdict ? [`Verify: ${outcome} \`${truncateField(verdict.command, 100)}\`${cause}`] : []),
    // A chat that ran no check through ctxos may have finished, or may not be about code.
    ...(task.chat && !verdict && !plannedStep
      ? []
      : [`Next: ${getNextStep(task, plannedStep && truncateField(plannedStep, 160))}`]),
  ];
}

function shrinkToFit(render: (scale: number) => string[], isWithinLimit: (text: string) => boolean): string[] {
  let scale = 1;
  while (scale > 0.02 && !isWithinLimit(`${render(scale).join('\n')}\n`)) scale *= 0.85;
  return render(scale);
}

/** Formats the intent, touched files, last verdict and next step. `plannedStep` comes from STATE.md. */
export function formatTaskWithinTokens(task: ActiveTask, plannedStep: string | undefined, maxTokens: number): string[] {
  const attribution = ` (${formatEditorName(task.client)}, ${formatRelativeTime(task.updatedAt)})`;
  return shrinkToFit(
    (scale) => formatTaskLines(task, plannedStep, scale, attribution),
    (text) => estimateTokens(text) <= maxTokens && Buffer.byteLength(text) <= maxTokens * 4,
  );
}

/** Like `formatTaskWithinTokens`, without the next step. */
export function formatTaskProgress(task: ActiveTask): string[] {
  return formatTaskWithinTokens(task, undefined, MAX_TASK_TOKENS).filter((line) => !line.startsWith('Next: '));
}

export function formatTaskWithinBytes(task: ActiveTask, plannedStep: string | undefined, maxBytes: number): string[] {
  return shrinkToFit(
    (scale) => formatTaskLines(task, plannedStep, scale, ''),
    (text) => Buffer.byteLength(text) <= maxBytes,
  );
}
