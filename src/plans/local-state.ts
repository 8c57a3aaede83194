// State that is stored outside the repository, so that a clone cannot set it: the active task, and which commands and
// texts are trusted.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkpoint, MapGraph, Task } from '../map/index.ts';
import { computeSha256, ensurePrivateDirectory, writeAtomic } from '../platform/index.ts';
import { readVersionedJson } from '../text/index.ts';
import type { Base } from '../workspace/index.ts';
import { isTaskOpen } from './plans.ts';

const getActiveTaskPath = (base: Base) => join(base.stateDir, 'plan-task.json');

/** Returns this work tree's active task, if it is still open. */
export function getActivePlanTask(base: Base, graph: MapGraph): Task | undefined {
  const task = graph.get('task', readActiveTaskId(base));
  return task && isTaskOpen(task) ? task : undefined;
}

export const readActiveTaskId = (base: Base) =>
  readVersionedJson<{ version: number; task?: string }>(getActiveTaskPath(base), 1)?.task;

export function setActivePlanTask(base: Base, task: Task | undefined): void {
  ensurePrivateDirectory(base.stateDir);
  writeAtomic(getActiveTaskPath(base), JSON.stringify({ version: 1, task: task?.id }));
}

type AuthoredContent = Pick<Checkpoint, 'command' | 'cwd'> | Pick<Task, 'title' | 'notes'> | string;

const getMarkerDirectory = (base: Base) => join(base.sharedDir, 'own-words-1');

function getMarkerPath(base: Base, content: AuthoredContent): string {
  const parts =
    typeof content === 'string'
      ? [content]
      : 'command' in content
        ? ['run', content.command, content.cwd]
        : ['task', content.title, content.notes];
  return join(getMarkerDirectory(base), computeSha256(JSON.stringify(parts)).slice(0, 32));
}

/** Records that `content` was written on this machine, as an empty file named by its hash. */
export function markLocallyAuthored(base: Base, content: AuthoredContent): void {
  ensurePrivateDirectory(getMarkerDirectory(base));
  writeAtomic(getMarkerPath(base, content), '', { durable: false });
}

export const isLocallyAuthored = (base: Base, content: AuthoredContent) => existsSync(getMarkerPath(base, content));
