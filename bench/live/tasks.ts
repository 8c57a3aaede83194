// The tasks of the live benchmark, and their checkouts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import { runBenchGit } from '../support/workspace.ts';

/** An entry of `repositories.json` in the data directory. */
export interface Repository {
  /** The path of a clone. */
  readonly clone: string;
  readonly language: 'python' | 'go' | 'javascript';
  /** Added to the environment of every command. It makes the dependencies available. `{root}` is the checkout. */
  readonly env?: Readonly<Record<string, string>>;
  /** An installed `node_modules` directory, which is linked into each checkout. */
  readonly nodeModules?: string;
  /** The command that runs the test files (for Go, the packages) that are appended to it. */
  readonly testCommand: string;
}

interface BaseTask {
  readonly id: string;
  readonly repository: string;
  /** The commit that the agent starts from. */
  readonly commit: string;
  readonly prompt: string;
}

export interface FixTask extends BaseTask {
  readonly kind: 'fix';
  readonly fixCommit: string;
  /** The test files that the upstream fix changed. */
  readonly testPaths: readonly string[];
}

interface QuestionTask extends BaseTask {
  readonly kind: 'question';
  /** Regular expressions that a correct answer matches. They are model-labelled. */
  readonly expected: readonly string[];
}

export type Task = FixTask | QuestionTask;

const TEST_TIMEOUT_MS = 180_000;

export const readDataJson = <T>(dataDirectory: string, name: string): T =>
  JSON.parse(readFileSync(join(dataDirectory, name), 'utf8'));

export const getRepositoryEnvironment = ({ env = {} }: Repository, directory: string) =>
  Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value.replaceAll('{root}', directory)]));

/** Checks out `commit` into `directory`, with its history but without any ref to a later commit. */
export function createCheckout({ clone, nodeModules }: Repository, commit: string, directory: string): void {
  rmSync(directory, { recursive: true, force: true });
  runBenchGit('.', 'init', '--quiet', '--initial-branch=main', directory);
  const objects = runBenchGit(clone, 'rev-parse', '--path-format=absolute', '--git-path', 'objects');
  appendFileSync(join(directory, '.git/objects/info/alternates'), objects);
  runBenchGit(directory, 'reset', '--quiet', '--hard', commit);
  if (!nodeModules) return;
  symlinkSync(nodeModules, join(directory, 'node_modules'));
  appendFileSync(join(directory, '.git/info/exclude'), '/node_modules\n');
}

/** Replaces the test files in `directory` with those of the upstream fix, runs them, and returns whether they pass. */
export async function runUpstreamTests(repository: Repository, task: FixTask, directory: string): Promise<boolean> {
  runBenchGit(directory, 'checkout', task.fixCommit, '--', ...task.testPaths);
  const targets = task.testPaths.map((path) => (repository.language === 'go' ? `./${posix.dirname(path)}` : path));
  const env = { ...process.env, ...getRepositoryEnvironment(repository, directory) };
  const options = { cwd: directory, env, timeout: TEST_TIMEOUT_MS };
  const args = ['--norc', '-c', `${repository.testCommand} "$@"`, 'test', ...new Set(targets)];
  const [status] = await once(spawn('bash', args, { ...options, stdio: 'ignore' }), 'exit');
  return status === 0;
}
