// Makes the user's own request the task of its chat.
import { type ChatTurn, isTaskRequest } from '../memory/index.ts';
import { ignoreErrors } from '../platform/index.ts';
import type { Base, Caller } from '../workspace/index.ts';
import { createActiveTask, findCallerTask, listActiveTasks, MAX_INTENT_LENGTH, saveActiveTask } from './active-task.ts';
import { updateBlackboard } from './blackboard.ts';
import { toSanitizedLine } from './escape-markdown.ts';

const toIntent = (request: string) => toSanitizedLine(request.slice(0, MAX_INTENT_LENGTH * 4), MAX_INTENT_LENGTH);

const findLatestRequest = (prompts: readonly ChatTurn[], hasTask: boolean) =>
  prompts.reduce<string | undefined>(
    (latest, { text }) => (isTaskRequest(text, hasTask || latest !== undefined) ? text : latest),
    undefined,
  );

/** Derives the intent again, from the chat's `remainingPrompts`, for each task whose request the user rewound or forgot. */
export function withdrawUserRequests(
  base: Base,
  rewoundPrompts: readonly ChatTurn[],
  remainingPrompts: readonly ChatTurn[],
): void {
  const rewoundIntents = new Set(rewoundPrompts.map(({ text }) => toIntent(text)));
  for (const { intent = '', chat, ...task } of listActiveTasks(base)) {
    if (chat === undefined || !rewoundIntents.has(intent)) continue;
    const request = findLatestRequest(remainingPrompts, false);
    saveActiveTask(base, request === undefined ? task : { ...task, chat, intent: toIntent(request) });
    ignoreErrors(() => updateBlackboard(base));
  }
}

/**
 * Sets the task's intent from the chat's new `prompts`, which are redacted. A new task includes the files that were
 * modified after `workStartedAt` (epoch milliseconds).
 */
export function recordUserRequests(
  base: Base,
  caller: Caller,
  prompts: readonly ChatTurn[],
  workStartedAt: number,
): void {
  if (prompts.length === 0) return;
  const tasks = listActiveTasks(base);
  // Without a prompt hook, the agent's tool calls create the task before the request is read.
  const callerTask =
    findCallerTask(tasks, caller) ?? tasks.find(({ chat, startedAt }) => !chat && startedAt > workStartedAt);
  if (callerTask?.shipped && callerTask.updatedAt > workStartedAt) return;
  const openTask = callerTask?.shipped ? undefined : callerTask;
  const hasTask = callerTask?.chat !== undefined;
  const request = findLatestRequest(prompts, hasTask);
  if (request === undefined) return;
  const task = openTask ?? { ...createActiveTask(base, caller), startedAt: workStartedAt, updatedAt: workStartedAt };
  const agents = [...new Set([...task.agents, caller.agent])];
  saveActiveTask(base, { ...task, agents, intent: toIntent(request), chat: caller.agent });
  ignoreErrors(() => updateBlackboard(base));
}
