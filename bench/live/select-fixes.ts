// Writes fixes.json: recent upstream fixes whose tests fail before the fix and pass after it.
// Usage: node bench/live/select-fixes.ts DATA SINCE COUNT_PER_REPOSITORY [EXCLUDED_TASK_ID...]
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory, runBenchGit } from '../support/workspace.ts';
import { createCheckout, type FixTask, type Repository, readDataJson, runUpstreamTests } from './tasks.ts';

const TEST_PATH = /(^|\/)test_[^/]*\.py$|_test\.go$|\.test\.[jt]s$/;
const SOURCE_PATH = /\.(py|go|js|ts)$/;
const CHANGELOG_PATH = /^(CHANGES|CHANGELOG)\.\w+$/;
const MAX_CHANGED_SOURCE_LINES = 60;
const MAX_TEST_FILES = 3;
const MIN_PROMPT_LENGTH = 70;
const MAX_PROMPT_LENGTH = 1200;

/** Returns the changelog entry that `commit` added or, without one, its message without trailers. */
function readDescription(clone: string, commit: string, changelogPath: string | undefined): string {
  if (changelogPath) {
    const diff = runBenchGit(clone, 'show', '--format=', '--unified=0', commit, '--', changelogPath);
    return [...diff.matchAll(/^\+(?!\+\+)(.*)/gm)]
      .map(([, line]) => line)
      .join('\n')
      .trim();
  }
  return runBenchGit(clone, 'log', '-1', '--format=%B', commit)
    .replace(/^[\w-]+-by:.*$/gim, '')
    .trim();
}

function toFixTask(name: string, { clone }: Repository, fixCommit: string): FixTask | undefined {
  const files = runBenchGit(clone, 'show', '--format=', '--numstat', '--no-renames', '--diff-filter=AM', fixCommit)
    .trim()
    .split('\n')
    .map((line) => line.split('\t'))
    .map(([added, removed, path = '']) => ({ path, lineCount: Number(added) + Number(removed) }));
  const testPaths = files.map(({ path }) => path).filter((path) => TEST_PATH.test(path));
  const sources = files.filter(({ path }) => SOURCE_PATH.test(path) && !TEST_PATH.test(path));
  const changedLineCount = sources.reduce((sum, { lineCount }) => sum + lineCount, 0);
  if (
    testPaths.length === 0 ||
    testPaths.length > MAX_TEST_FILES ||
    sources.length === 0 ||
    changedLineCount > MAX_CHANGED_SOURCE_LINES
  )
    return undefined;
  const description = readDescription(clone, fixCommit, files.find(({ path }) => CHANGELOG_PATH.test(path))?.path);
  if (description.length < MIN_PROMPT_LENGTH || description.length > MAX_PROMPT_LENGTH) return undefined;
  return {
    kind: 'fix',
    id: `${name}-${fixCommit.slice(0, 7)}`,
    repository: name,
    commit: runBenchGit(clone, 'rev-parse', `${fixCommit}^`).trim(),
    fixCommit,
    testPaths,
    prompt: `Make this change, add a regression test, and check that the relevant tests pass.\n\n${description}`,
  };
}

async function isProvenByTests(repository: Repository, task: FixTask): Promise<boolean> {
  const directory = createTempDirectory('candidate');
  const passesAt = (commit: string) => {
    createCheckout(repository, commit, directory);
    return runUpstreamTests(repository, task, directory);
  };
  return (await passesAt(task.fixCommit)) && !(await passesAt(task.commit));
}

const [dataDirectory = '.', since = '', countPerRepository = '5', ...excludedIds] = process.argv.slice(2);
const fixes: FixTask[] = [];
for (const [name, repository] of Object.entries(
  readDataJson<Record<string, Repository>>(dataDirectory, 'repositories.json'),
)) {
  const log = runBenchGit(repository.clone, 'log', '--no-merges', `--since=${since}`, '--format=%H');
  const selected: FixTask[] = [];
  for (const commit of log.trim().split('\n')) {
    if (selected.length === Number(countPerRepository)) break;
    const task = toFixTask(name, repository, commit);
    if (task && !excludedIds.includes(task.id) && (await isProvenByTests(repository, task))) selected.push(task);
  }
  fixes.push(...selected);
  console.log(`${name}: ${selected.length} fixes`);
  writeFileSync(join(dataDirectory, 'fixes.json'), JSON.stringify(fixes, null, 2));
}
