// A clone of a repository, an MCP server in it, and the command that checks it, for the refactoring benchmarks.
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { computeSha256 } from '../../src/platform/ids.ts';
import { startServer } from '../support/program.ts';
import { cloneRepository, createIsolatedEnvironment, installCtxos, runBenchGit } from '../support/workspace.ts';

export interface Trial {
  readonly label: string;
  /** A word that the errors caused by this trial are likely to contain. */
  readonly keyword: string;
  readonly edit: object;
}

const LISTED_LINE = /^ (\S+?):(\d+(?::\d+)?(?:,\d+(?::\d+)?)*)(?: |$)/;

/** Returns the `path:line` or `path:line:column` locations in `reply` under the headings that match `headingPattern`. */
export function parseListedLocations(reply: string, headingPattern = /./): string[] {
  let heading = '';
  return reply.split('\n').flatMap((line) => {
    if (!line.startsWith(' ')) heading = line;
    const [, path, positions] = LISTED_LINE.exec(line) ?? [];
    return positions && headingPattern.test(heading)
      ? positions.split(',').map((position) => `${path}:${position}`)
      : [];
  });
}

/** An error is reported at the first line of its statement, which may be this many lines above its cause. */
const MAX_STATEMENT_LINES = 3;

/** True if `output` reports an error in the statement at `location`, a `path:line`. */
export function hasErrorNear(output: string, location: string): boolean {
  const [path = '', line] = location.split(':');
  return [...output.matchAll(new RegExp(`${RegExp.escape(path)}[:(](\\d+)`, 'g'))].some(
    ([, errorLine]) => Number(errorLine) <= Number(line) && Number(line) <= Number(errorLine) + MAX_STATEMENT_LINES,
  );
}

export async function openRefactorProject(defaultCount: number) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      check: { type: 'string' },
      include: { type: 'string', default: '' },
      seed: { type: 'string', default: '1' },
      count: { type: 'string', default: `${defaultCount}` },
      ctxos: { type: 'string' },
    },
  });
  const [repository] = positionals;
  if (!repository || !values.check) throw new Error('Pass REPOSITORY and --check COMMAND.');
  const { check } = values;
  const root = cloneRepository(repository);
  if (existsSync(join(repository, 'node_modules'))) {
    symlinkSync(resolve(repository, 'node_modules'), join(root, 'node_modules'));
    appendFileSync(join(root, '.git/info/exclude'), 'node_modules\n');
  }
  const program = values.ctxos ? ([values.ctxos] as const) : installCtxos().program;
  const server = await startServer(program, ['mcp'], { cwd: root, env: createIsolatedEnvironment() });

  /** Returns the output of the check, or undefined if it passes. */
  const runCheck = () => {
    const { status, stdout, stderr } = spawnSync('bash', ['-c', check], {
      cwd: root,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    });
    return status === 0 ? undefined : stdout + stderr;
  };
  const reset = () => {
    runBenchGit(root, 'reset', '--quiet', '--hard');
    runBenchGit(root, 'clean', '--quiet', '-fd');
  };
  const applyEdit = async (edit: object) => (await server.call('change', { edits: [edit] })).text;
  const baselineOutput = runCheck();
  if (baselineOutput !== undefined)
    throw new Error(`The check fails before any change:\n${baselineOutput.slice(-2000)}`);

  /** Finds the failing trials by bisection. Trials are independent, so if a group passes, each member does. A trial
   * that an error names and that `isExplained` accepts counts as failing without a check of its own. */
  async function findFailures<T extends Trial>(
    group: readonly T[],
    isExplained?: (trial: T, output: string) => boolean,
  ): Promise<{ trial: T; output: string }[]> {
    if (group.length === 0) return [];
    reset();
    for (const { edit } of group) await applyEdit(edit);
    const output = runCheck();
    if (output === undefined) return [];
    if (group.length === 1) return group.map((trial) => ({ trial, output }));
    const errorLines = output
      .split('\n')
      .filter((line) => /error|vet:|symbol:|^E |\.go:\d/i.test(line))
      .join('\n');
    const suspects = group.filter(({ keyword }) =>
      new RegExp(`[\\s'\`".]${RegExp.escape(keyword)}(_?[rR]enamed|_RENAMED)?(['\`"(]|$| undefined)`, 'm').test(
        errorLines,
      ),
    );
    const unexplainedSuspects = suspects.filter((trial) => !isExplained?.(trial, output));
    const half = group.length >> 1;
    const subgroups =
      suspects.length > 0 && unexplainedSuspects.length <= 8
        ? [...unexplainedSuspects.map((trial) => [trial]), group.filter((trial) => !suspects.includes(trial))]
        : [group.slice(0, half), group.slice(half)];
    const isBisected = unexplainedSuspects.length > 8;
    const failures = suspects.flatMap((trial) =>
      isBisected || unexplainedSuspects.includes(trial) ? [] : { trial, output },
    );
    for (const subgroup of subgroups) failures.push(...(await findFailures(subgroup, isExplained)));
    return failures;
  }

  return {
    root,
    name: basename(repository),
    seed: values.seed,
    count: Number(values.count),
    /** The tracked files that `--include` matches. */
    paths: runBenchGit(root, 'ls-files')
      .split('\n')
      .filter((path) => path && new RegExp(values.include).test(path)),
    getRandomKey: (label: string) => computeSha256(`${values.seed} ${label}`),
    applyEdit,
    runCheck,
    reset,
    findFailures,
    close: () => server.close(),
  };
}
