// Determines which files the current task has edited, and what they contained before it.
import { join } from 'node:path';
import {
  ChangeJournal,
  diffManifests,
  type FileEntry,
  getTreeManifest,
  hasChangeJournal,
  hashContent,
  hasSameContent,
  readFileEntry,
} from '../code/index.ts';
import { getLastShipmentTime } from '../execution/index.ts';
import { CtxosError, readGitBlob, runGit } from '../platform/index.ts';
import { type Base, type OperationContext, STORE_NAME } from '../workspace/index.ts';
import { findCurrentTask, isActiveTaskOpen, listActiveTasks, readTaskBaseline } from './active-task.ts';

type Originals = Map<string, FileEntry | undefined>;

const MAX_EDITED_FILES = 500;
const MAX_SEARCHED_COMMITS = 20;
/** The change that starts a task is journalled up to this long before the task is saved. */
const TASK_START_DELAY_MS = 60_000;

const listGitOutput = async ({ root }: Base, ...args: string[]) =>
  (await runGit(root, args))?.split(/\0/).filter(Boolean) ?? [];

/** Reads `path` from HEAD or, if `expectedHash` is given, from the latest commit in which it has that content hash. */
async function readCommittedEntry(base: Base, path: string, expectedHash?: string): Promise<FileEntry | undefined> {
  const commits = expectedHash
    ? await listGitOutput(base, 'log', '-z', `-${MAX_SEARCHED_COMMITS}`, '--format=%H', '--', `:(literal)${path}`)
    : ['HEAD'];
  for (const commit of commits) {
    const bytes = await readGitBlob(base.root, `${commit}:./${path}`);
    if (bytes && (!expectedHash || hashContent(bytes) === expectedHash)) return { kind: 'file', bytes };
  }
  return undefined;
}

/** Returns the content at HEAD of each uncommitted file. */
async function readUncommittedOriginals(base: Base, files: ReadonlyMap<string, string>): Promise<Originals> {
  const changedPaths = await listGitOutput(base, 'diff', '-z', '--name-only', '--no-renames', '--relative', 'HEAD');
  const untrackedPaths = await listGitOutput(base, 'ls-files', '-z', '--others', '--exclude-standard');
  const originals: Originals = new Map();
  for (const path of assertFileCount([...changedPaths, ...untrackedPaths.filter((untracked) => files.has(untracked))]))
    originals.set(path, await readCommittedEntry(base, path));
  return originals;
}

function assertFileCount(paths: string[]): string[] {
  if (paths.length <= MAX_EDITED_FILES) return paths;
  throw new CtxosError(
    'too_large',
    `baseline is limited to ${MAX_EDITED_FILES} edited files, and ${paths.length} differ.`,
  );
}

/** Returns the content before the task of each file whose hash differs from `startHashes`. */
async function readOriginalsByHash(
  base: Base,
  startHashes: ReadonlyMap<string, string>,
  files: ReadonlyMap<string, string>,
  journalled: Originals,
): Promise<Originals> {
  const originals = new Map(journalled);
  for (const path of assertFileCount(diffManifests(startHashes, files))) {
    const expectedHash = startHashes.get(path)?.split(' ')[0];
    const entry = journalled.get(path);
    // `?` marks a file that was edited before the task's hashes were saved.
    if (journalled.has(path) && (expectedHash === '?' || (entry && hashContent(entry.bytes) === expectedHash)))
      continue;
    const original =
      expectedHash &&
      ((await readCommittedEntry(base, path, expectedHash)) ?? entry ?? (await readCommittedEntry(base, path)));
    if (expectedHash && expectedHash !== '?' && !original)
      throw new CtxosError(
        'not_found',
        `${path} was edited outside ctxos and is not in git, so its earlier content is unknown.`,
      );
    originals.set(path, original || undefined);
  }
  return originals;
}

/**
 * Returns the original content of each file that the caller's task has edited. A task that began with an intent or a
 * change has a known start. Otherwise, or if nothing has changed since, every uncommitted edit counts as the task's.
 */
export async function readTaskOriginals(context: OperationContext): Promise<Originals> {
  const { base, caller } = context;
  const { files } = await getTreeManifest(base, context);
  const currentTask = findCurrentTask(listActiveTasks(base), caller);
  const task = currentTask && isActiveTaskOpen(currentTask) ? currentTask : undefined;
  const journal = task && hasChangeJournal(base) ? new ChangeJournal(base) : undefined;
  const taskStartTime = new Date((task?.startedAt ?? 0) - TASK_START_DELAY_MS).toISOString();
  const since = [taskStartTime, getLastShipmentTime(base)].sort().at(-1) ?? '';
  const journalled: Originals =
    journal?.readOriginals(since, (path) => task?.edited.includes(path) || !files.has(path)) ?? new Map();
  const startHashes = task && readTaskBaseline(base, task);
  const hasKnownStart = startHashes && (task.intent !== undefined || startHashes.values().some((hash) => hash === '?'));
  const selectEdited = (originals: Originals): Originals =>
    new Map(
      [...originals].filter(([path, original]) => {
        if (path.startsWith(`${STORE_NAME}/`)) return false;
        const current = readFileEntry(join(base.root, path), path);
        return (current?.kind ?? 'file') === 'file' && !hasSameContent(original, current);
      }),
    );
  const taskOriginals = selectEdited(
    hasKnownStart ? await readOriginalsByHash(base, startHashes, files, journalled) : new Map(),
  );
  if (taskOriginals.size > 0) return taskOriginals;
  return selectEdited(new Map([...journalled, ...(await readUncommittedOriginals(base, files))]));
}
