import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { diffManifests, getTreeManifest } from '../code/index.ts';
import { ignoreErrorsAsync, memoizeWeak } from '../platform/index.ts';
import { type Base, getModifiedTimeMs, type OperationContext, STORE_NAME } from '../workspace/index.ts';
import { type ActiveTask, MAX_TASK_PATHS, readTaskBaseline, saveTaskBaseline, setTouchedPaths } from './active-task.ts';

export type TaskTreeSnapshot = Awaited<ReturnType<typeof getTreeManifest>>;

/** `isRefreshed` is true if the current call has already opened the index. */
export function tryReadTreeSnapshot(
  { base, longLived }: OperationContext,
  isRefreshed = false,
): Promise<TaskTreeSnapshot | undefined> {
  return ignoreErrorsAsync(() => getTreeManifest(base, { longLived, isRefreshed }));
}

const listChangedPaths = memoizeWeak((tree: TaskTreeSnapshot) =>
  memoizeWeak((baseline: ReadonlyMap<string, string>) => diffManifests(baseline, tree.files)),
);

/** Updates `task.touched`, `task.workedAt` and `task.verdict.outdated` by comparing `tree` with the task's baseline. */
export function updateTaskFromTree(
  base: Base,
  task: ActiveTask,
  tasks: readonly ActiveTask[],
  tree: TaskTreeSnapshot,
): void {
  let baseline = readTaskBaseline(base, task);
  if (!baseline) {
    // Files changed before the first snapshot have no original hash, so a placeholder marks them as changed.
    const placeholders = [...task.edited, ...task.touched].map((path) => [path, '?'] as const);
    baseline = placeholders.length > 0 ? new Map([...tree.files, ...placeholders]) : tree.files;
    saveTaskBaseline(base, task, baseline);
  }
  const concurrentTasks = tasks.filter(({ id, workedAt = 0 }) => id !== task.id && workedAt > task.startedAt);
  const concurrentlyEditedPaths = new Set(concurrentTasks.flatMap(({ edited }) => edited));
  const changedPathSet = new Set(listChangedPaths(tree)(baseline).filter((path) => !path.startsWith(`${STORE_NAME}/`)));
  const isIgnored = (path: string) => !tree.files.has(path) && existsSync(join(base.root, path));
  const paths = [
    ...task.edited.filter((path) => changedPathSet.has(path) || isIgnored(path)),
    ...[...changedPathSet].filter((path) => !concurrentlyEditedPaths.has(path)),
  ];
  const modifiedTimes = new Map(
    paths.slice(0, MAX_TASK_PATHS * 5).map((path) => [path, getModifiedTimeMs(join(base.root, path))]),
  );
  setTouchedPaths(
    task,
    paths.toSorted((a, b) => (modifiedTimes.get(b) ?? 0) - (modifiedTimes.get(a) ?? 0)),
  );
  if (paths.length > 0)
    task.workedAt = Math.max(task.workedAt ?? 0, Math.min(Date.now(), Math.max(...modifiedTimes.values())));
  if (task.verdict?.tree) task.verdict.outdated = task.verdict.tree !== tree.hash;
}
