// Writes the SWE-rebench tasks of each clone in DATA/repos, with their base commits, to DATA/rebench/NAME.jsonl.
// Usage: node bench/finding/prepare-rebench.ts DATA
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getClonePath } from './cases.ts';
import { resolveGitObjects } from './git.ts';
import { listRebenchTaskIds, type RebenchTask, readRebenchTasks } from './rebench-tasks.ts';

const MAX_TASKS_PER_REPO = 60;
const MAX_CHECKED_FILES = 6;
/** Revision suffixes from a pull request's head: its ancestors, then branches that were merged into it. */
const BASE_SUFFIXES = [
  ...Array.from({ length: 20 }, (_, index) => `~${index + 1}`),
  ...Array.from({ length: 6 }, (_, index) => `~${index}^2`),
];

const getPullRequestNumber = (id: string) => Number(id.split('-').at(-1));

/** Returns the pre-patch blob id prefix of the first files in `patch`. It is empty for a new file. */
function listOriginalBlobs(patch: string) {
  const headers = [...patch.matchAll(/^diff --git a\/(\S+) .*\n(?:(?:new|old|deleted) .*\n)*index (\w+)\.\./gm)];
  return headers
    .slice(0, MAX_CHECKED_FILES)
    .map(([, path, prefix = '']) => ({ path, prefix: prefix.replace(/^0+$/, '') }));
}

/** The tasks have no base commit, so this finds the nearest commit at which both patches' original blobs exist. */
function findBaseCommit(clone: string, { patch, testPatch }: RebenchTask, commits: readonly string[]) {
  const blobs = [...listOriginalBlobs(patch), ...listOriginalBlobs(testPatch)];
  if (blobs.length === 0 || commits.length === 0) return undefined;
  const blobIds = resolveGitObjects(
    clone,
    commits.flatMap((commit) => blobs.map(({ path }) => `${commit}:${path}`)),
  );
  return commits.find((_, commitIndex) =>
    blobs.every(({ prefix }, blobIndex) => {
      const blobId = blobIds[commitIndex * blobs.length + blobIndex] ?? '';
      return prefix ? blobId.startsWith(prefix) : !blobId;
    }),
  );
}

const dataDirectory = process.argv[2] ?? '.';
const idsByRepo = listRebenchTaskIds(dataDirectory);
mkdirSync(join(dataDirectory, 'rebench'), { recursive: true });
for (const repo of readdirSync(join(dataDirectory, 'repos'))) {
  const [clone, outputPath] = [getClonePath(dataDirectory, repo), join(dataDirectory, 'rebench', `${repo}.jsonl`)];
  const ids = idsByRepo
    .get(repo.toLowerCase())
    ?.toSorted((a, b) => getPullRequestNumber(a) - getPullRequestNumber(b))
    .slice(-MAX_TASKS_PER_REPO);
  if (!ids || existsSync(outputPath)) continue;
  const ancestors = resolveGitObjects(
    clone,
    ids.flatMap((id) => BASE_SUFFIXES.map((suffix) => `refs/pull/${getPullRequestNumber(id)}/head${suffix}`)),
  );
  const lines = readRebenchTasks(dataDirectory, ids).flatMap((task, index) => {
    const commits = ancestors.slice(index * BASE_SUFFIXES.length, (index + 1) * BASE_SUFFIXES.length).filter(Boolean);
    const commit = findBaseCommit(clone, task, commits);
    return commit ? [`${JSON.stringify({ ...task, repo, commit })}\n`] : [];
  });
  writeFileSync(outputPath, lines.join(''));
  console.log(`${repo}: ${lines.length} of ${ids.length} tasks`);
}
