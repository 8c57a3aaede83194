import { addEventToActiveChat, isWorkRequest } from '../memory/index.ts';
import { getHomePath, ignoreErrors, ignoreErrorsAsync, withLock } from '../platform/index.ts';
import { redactSecrets } from '../text/index.ts';
import {
  ensureStore,
  isCaptureEnabled,
  isOutsideProjects,
  type OperationContext,
  registerBase,
} from '../workspace/index.ts';
import {
  type ActiveTask,
  addTaskAgent,
  createActiveTask,
  findCallerTask,
  findCurrentTask,
  isActiveTaskOpen,
  listActiveTasks,
  MAX_INTENT_LENGTH,
  MAX_TASK_PATHS,
  readTaskBaseline,
  removeActiveTask,
  saveActiveTask,
  saveTaskBaseline,
  setTouchedPaths,
} from './active-task.ts';
import { updateBlackboard } from './blackboard.ts';
import { toSanitizedLine } from './escape-markdown.ts';
import { pinReadVersions } from './read-versions.ts';
import { writeStateUpdate } from './state-update.ts';
import { type TaskTreeSnapshot, tryReadTreeSnapshot, updateTaskFromTree } from './touched-files.ts';

const toRedactedLine = (text: string, maxLength: number) =>
  toSanitizedLine(redactSecrets(text.slice(0, 8192)).text, maxLength);

/** Saves the task that `update` returns. The lock orders an agent's `explore` in the shared server and its `change`. */
async function updateTask(
  context: OperationContext,
  update: (tasks: ActiveTask[], tree: TaskTreeSnapshot | undefined) => ActiveTask,
  isTreeRefreshed = false,
): Promise<ActiveTask | undefined> {
  const { base, caller, writable } = context;
  if (!writable || isOutsideProjects(base)) return undefined;
  const tree = await tryReadTreeSnapshot(context, isTreeRefreshed);
  const saveUpdate = async () => {
    registerBase(base);
    const tasks = listActiveTasks(base);
    const task = update(tasks, tree);
    // `updatedAt` must exceed that of every other task, even within the same millisecond.
    Object.assign(task, { client: caller.client, updatedAt: Math.max(Date.now(), (tasks[0]?.updatedAt ?? 0) + 1) });
    addTaskAgent(task, caller);
    if (tree) updateTaskFromTree(base, task, tasks, tree);
    else setTouchedPaths(task, [...task.edited, ...task.touched]);
    saveActiveTask(base, task);
    pinReadVersions(base, caller);
    await ignoreErrorsAsync(() => updateBlackboard(base));
    return task;
  };
  return ignoreErrorsAsync(() => withLock(getHomePath('locks', `tasks-${base.id}.lock`), saveUpdate));
}

function getOrCreateOpenTask({ base, caller }: OperationContext, tasks: ActiveTask[]): ActiveTask {
  const task = findCurrentTask(tasks, caller);
  return task && !task.shipped ? task : createActiveTask(base, caller);
}

/**
 * Sets the intent of the caller's task. An open task's touched files and last verdict are preserved. The user's own
 * request is never replaced, and a search phrase does not replace the intent of a task that has edits.
 */
export async function recordTaskIntent(context: OperationContext, intent: string): Promise<void> {
  const { base, caller } = context;
  const setIntent = (tasks: ActiveTask[]) => {
    const callerTask = findCallerTask(tasks, caller);
    const currentTask = findCurrentTask(tasks, caller);
    if (callerTask?.chat && isActiveTaskOpen(callerTask)) return callerTask;
    const isInProgress = currentTask?.intent && currentTask.touched.length > 0 && isActiveTaskOpen(currentTask);
    if (isInProgress && !isWorkRequest(intent)) return currentTask;
    const intentUpdate = { intent: toRedactedLine(intent, MAX_INTENT_LENGTH) };
    if (!callerTask || !isActiveTaskOpen(callerTask)) return { ...createActiveTask(base, caller), ...intentUpdate };
    if (callerTask.agents.length === 1 || callerTask.intent === intentUpdate.intent)
      return { ...callerTask, ...intentUpdate };
    // Another agent may still be working on the resumed task, so the caller continues on a copy.
    const { id, agents } = createActiveTask(base, caller);
    const task = { ...callerTask, ...intentUpdate, id, agents };
    const baseline = readTaskBaseline(base, callerTask);
    if (baseline) saveTaskBaseline(base, task, baseline);
    if (callerTask.intent)
      saveActiveTask(base, { ...callerTask, agents: callerTask.agents.filter((agent) => agent !== caller.agent) });
    else removeActiveTask(base, callerTask);
    return task;
  };
  // The search for `intent` has refreshed the tree.
  await updateTask(context, setIntent, true);
}

export async function recordTaskChange(context: OperationContext, paths: readonly string[]): Promise<void> {
  if (context.writable) await ignoreErrorsAsync(() => ensureStore(context.base));
  await updateTask(context, (tasks) => {
    const task = getOrCreateOpenTask(context, tasks);
    return { ...task, workedAt: Date.now(), edited: [...new Set([...paths, ...task.edited])].slice(0, MAX_TASK_PATHS) };
  });
}

export async function recordTaskVerdict(
  context: OperationContext,
  { id, command, passed, cause }: { id?: string; command: string; passed: boolean; cause?: string | undefined },
): Promise<void> {
  const task = await updateTask(context, (tasks, tree) => {
    const verdict = { command: toRedactedLine(command, 200), passed, cause: cause && toRedactedLine(cause, 200) };
    const current = findCurrentTask(tasks, context.caller);
    // A passing run on an already shipped tree does not start a new task.
    const isRecheck = passed && current?.shipped && current.verdict?.tree === tree?.hash;
    const task = isRecheck ? current : getOrCreateOpenTask(context, tasks);
    return { ...task, verdict: { ...verdict, at: Date.now(), tree: tree?.hash } };
  });
  if (!id || !task?.verdict || !isCaptureEnabled()) return;
  const event = { kind: 'receipt', id, passed, command: task.verdict.command } as const;
  ignoreErrors(() => addEventToActiveChat(context.base, task.agents, event));
}

/** Marks the caller's task as shipped, and adds a journal entry. */
export async function recordTaskShipped(
  context: OperationContext,
  { summary, proof, unverified }: { summary: string; proof?: string | undefined; unverified?: string | undefined },
): Promise<void> {
  const shipped = { summary: toRedactedLine(summary, 400), verified: unverified === undefined };
  const task = await updateTask(context, (tasks) => ({ ...getOrCreateOpenTask(context, tasks), shipped }));
  if (!context.writable) return;
  const { touched = [], moreTouched = 0 } = task ?? {};
  const omittedCount = Math.max(0, touched.length - 12) + moreTouched;
  const journalLines = [
    `Shipped: ${summary}`,
    touched.length > 0 &&
      `- Files: ${touched.slice(0, 12).join(', ')}${omittedCount > 0 ? ` (+${omittedCount} more)` : ''}`,
    unverified === undefined ? proof && `- Verified: ${proof}` : `- Unverified: ${unverified}`,
  ];
  await ignoreErrorsAsync(() => writeStateUpdate({ journal: journalLines.filter(Boolean).join('\n') }, context));
}
