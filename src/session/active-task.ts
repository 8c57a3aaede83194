import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { generateId } from '../platform/index.ts';
import {
  type Base,
  type Caller,
  getModifiedTimeMs,
  listVisiblePaths,
  readStateJson,
  writeStateJson,
} from '../workspace/index.ts';
import { STALE_AFTER_MS } from './freshness.ts';

interface TaskVerdict {
  command: string;
  passed: boolean;
  cause?: string | undefined;
  at: number;
  /** The hash of the working tree that was verified. */
  tree?: string | undefined;
  /** True if the working tree has changed since the verdict. */
  outdated?: boolean;
}

export interface ActiveTask {
  id: string;
  /** The user's request, else an `explore` call's intent. */
  intent?: string;
  /** The editor's id of the chat whose user stated `intent`. Only the user can then replace it. */
  chat?: string;
  /** The ids of the agents that started or resumed the task. */
  agents: string[];
  client: string;
  startedAt: number;
  updatedAt: number;
  /** The time of the latest observed file change, in epoch milliseconds. */
  workedAt?: number;
  /** Paths edited through ctxos, most recent first. */
  edited: string[];
  /** Paths that differ from the task's baseline, whichever tool changed them, most recent first. */
  touched: string[];
  /** The number of touched paths omitted from `touched`. */
  moreTouched?: number;
  verdict?: TaskVerdict;
  shipped?: { summary: string; verified: boolean };
}

const MAX_TASKS = 12;
export const MAX_INTENT_LENGTH = 400;
export const MAX_TASK_PATHS = 200;

const getTasksDirectory = (base: Base) => join(base.stateDir, 'tasks');
const getTaskPath = (base: Base, task: ActiveTask) => join(getTasksDirectory(base), `${task.id}.json`);
const getBaselinePath = (base: Base, task: ActiveTask) => join(base.stateDir, 'task-trees', `${task.id}.json`);

/** Lists the work tree's tasks, most recently updated first. */
export function listActiveTasks(base: Base): ActiveTask[] {
  return listVisiblePaths(getTasksDirectory(base))
    .flatMap((path) => readStateJson<ActiveTask>(path) ?? [])
    .sort((a, b) => b.updatedAt - a.updatedAt);
}

export function saveActiveTask(base: Base, task: ActiveTask): void {
  writeStateJson(getTaskPath(base, task), task);
}

export function removeActiveTask(base: Base, task: ActiveTask): void {
  for (const path of [getTaskPath(base, task), getBaselinePath(base, task)]) rmSync(path, { force: true });
}

export function createActiveTask(base: Base, caller: Caller): ActiveTask {
  for (const evictedTask of listActiveTasks(base).slice(MAX_TASKS - 1)) removeActiveTask(base, evictedTask);
  const now = Date.now();
  const { agent, client } = caller;
  return { id: generateId('t'), agents: [agent], client, startedAt: now, updatedAt: now, edited: [], touched: [] };
}

export const isActiveTaskOpen = (task: ActiveTask) => !task.shipped && Date.now() - task.updatedAt < STALE_AFTER_MS;

/**
 * Most editors give an MCP server another id than their hooks, and keep the server across chats. So such a caller takes
 * over a newer request from the same editor that no tool call has joined yet.
 */
export function findCallerTask(tasks: readonly ActiveTask[], { agent, client, via }: Caller): ActiveTask | undefined {
  const ownTask = tasks.find((task) => task.agents.includes(agent));
  if (via === 'hook' || ownTask?.chat === agent) return ownTask;
  const isUnclaimedRequest = (task: ActiveTask) =>
    task.chat !== undefined &&
    task.agents.length === 1 &&
    isActiveTaskOpen(task) &&
    (via === 'cli' || client.includes(task.client));
  return tasks.find((task) => task === ownTask || isUnclaimedRequest(task));
}

/** Returns the caller's task if it is open, otherwise the newest task, so that a new agent resumes it. */
export function findCurrentTask(tasks: readonly ActiveTask[], caller: Caller): ActiveTask | undefined {
  // All CLI calls share one agent id, so the id does not identify a task.
  const callerTask = caller.via === 'cli' ? undefined : findCallerTask(tasks, caller);
  return callerTask && isActiveTaskOpen(callerTask) ? callerTask : tasks[0];
}

export function addTaskAgent(task: ActiveTask, { agent }: Caller): void {
  task.agents = [...new Set([...task.agents, agent])].slice(-20);
}

let cachedBaseline: { key: string; files: ReadonlyMap<string, string> | undefined } | undefined;
const getBaselineKey = (path: string) => `${getModifiedTimeMs(path)} ${path}`;

/** Returns the content hash of each file at the start of `task`, by path. */
export function readTaskBaseline(base: Base, task: ActiveTask): ReadonlyMap<string, string> | undefined {
  const path = getBaselinePath(base, task);
  const key = getBaselineKey(path);
  if (cachedBaseline?.key !== key) {
    const files = readStateJson<{ files: [string, string][] }>(path)?.files;
    cachedBaseline = { key, files: files && new Map(files) };
  }
  return cachedBaseline.files;
}

export function saveTaskBaseline(base: Base, task: ActiveTask, files: ReadonlyMap<string, string>): void {
  const path = getBaselinePath(base, task);
  writeStateJson(path, { files: [...files] });
  cachedBaseline = { key: getBaselineKey(path), files };
}

/** Selects the fields of `task` that `--json` exposes. */
export function toTaskJson(task: ActiveTask | undefined) {
  return task ? { intent: task.intent, touched: task.touched, verdict: task.verdict, shipped: task.shipped } : null;
}

export function setTouchedPaths(task: ActiveTask, paths: readonly string[]): void {
  const uniquePaths = [...new Set(paths)];
  task.touched = uniquePaths.slice(0, MAX_TASK_PATHS);
  task.moreTouched = uniquePaths.length - task.touched.length;
}
