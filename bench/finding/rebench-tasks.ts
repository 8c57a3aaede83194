import { join } from 'node:path';
import { readGitObjects, runGitToBuffer } from './git.ts';

export interface RebenchTask {
  readonly id: string;
  readonly text: string;
  readonly patch: string;
  readonly testPatch: string;
}

const TASK_TREE = '1cae8118:datasets/swe-rebench-v2.1';

/** Repositories that are kept for evaluation. None of their SWE-rebench tasks is read. */
const EVALUATION_REPOS = new Set(
  `astropy django flask matplotlib pylint pytest requests scikit-learn seaborn sphinx sympy xarray
  bytes dayjs fd fmt go-zero jackson-core jq json ripgrep simdjson tokio
  axios bat catch2 express github-readme-stats grpc-go gson mockito tracing zstd`.split(/\s+/),
);

/** Returns the task ids (`OWNER__NAME-PULL_REQUEST`) by lower-case repository name. */
export function listRebenchTaskIds(dataDirectory: string): Map<string, string[]> {
  const listing = runGitToBuffer(join(dataDirectory, 'prime-tasks'), ['ls-tree', '-d', '--name-only', TASK_TREE]);
  const idsByRepo = Map.groupBy(listing.toString().trim().split('\n'), (id) =>
    id.replace(/^.*?__|-\d+$/g, '').toLowerCase(),
  );
  return new Map([...idsByRepo].filter(([repo]) => !EVALUATION_REPOS.has(repo)));
}

export function readRebenchTasks(dataDirectory: string, ids: readonly string[]): RebenchTask[] {
  const clone = join(dataDirectory, 'prime-tasks');
  // Resolving `TASK_TREE/ID` for each file would read the tree of all tasks every time.
  const listing = runGitToBuffer(clone, ['ls-tree', '-d', TASK_TREE]).toString().trim().split('\n');
  const treeById = new Map(listing.map((line) => [line.slice(53), line.slice(12, 52)]));
  const readFiles = (path: string) =>
    Array.from(
      readGitObjects(
        clone,
        ids.map((id) => `${treeById.get(id)}:${path}`),
      ),
      String,
    );
  const [texts, patches, testPatches] = ['instruction.md', 'solution/gold.patch', 'tests/test.patch'].map(readFiles);
  return ids.map((id, index) => ({
    id,
    // The appended requirements were written from the fix and would leak it.
    text: (texts?.[index] ?? '').replace(/\W*Additional contract requirements[\s\S]*/i, ''),
    patch: patches?.[index] ?? '',
    testPatch: testPatches?.[index] ?? '',
  }));
}
