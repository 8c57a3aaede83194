import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';

const SYSTEM_DIRECTORY_PATTERN = /^(?:(?:\/usr(?:\/local)?|\/snap)?\/(?:s?bin|games)\/?)?$/;
const LOGIN_SHELL_TIMEOUT_MS = 5000;
const nodeDirectory = dirname(process.execPath);

const splitSearchPath = (path = '') => path.split(delimiter).filter(Boolean);

function readLoginShellPath(shell: string): Promise<string[]> {
  // Version managers are initialized only in an interactive shell. The marker line separates PATH from any banner.
  const options = { cwd: homedir(), timeout: LOGIN_SHELL_TIMEOUT_MS, killSignal: 'SIGKILL' as const, detached: true };
  return new Promise((resolve) => {
    execFile(shell, ['-i', '-l', '-c', 'echo; echo ctxos-path; /usr/bin/printenv PATH'], options, (_, output) =>
      resolve(splitSearchPath(/^ctxos-path\n(.*)/m.exec(output)?.[1])),
    ).stdin?.end();
  });
}

const loginPathCache = new Map<string, Promise<string[]>>();

/** Builds PATH. If it has only system directories, as under a desktop editor, adds those of the user's login shell. */
async function buildSearchPath(): Promise<string> {
  const inheritedDirectories = splitSearchPath(process.env.PATH);
  if (
    !inheritedDirectories.every((directory) => directory === nodeDirectory || SYSTEM_DIRECTORY_PATTERN.test(directory))
  ) {
    return [...new Set([...inheritedDirectories, nodeDirectory])].join(delimiter);
  }
  const home = homedir();
  const loginDirectories = loginPathCache.getOrInsertComputed(home, () =>
    readLoginShellPath(process.env.SHELL || '/bin/sh'),
  );
  const userDirectories = ['.local/bin', '.cargo/bin', 'go/bin'].map((directory) => join(home, directory));
  const fallbackDirectories = [
    ...userDirectories,
    '/opt/homebrew/bin',
    '/usr/local/go/bin',
    '/usr/local/bin',
    '/usr/bin',
    '/bin',
  ];
  return [
    ...new Set([
      ...(await loginDirectories),
      ...inheritedDirectories,
      nodeDirectory,
      ...fallbackDirectories.filter(existsSync),
    ]),
  ].join(delimiter);
}

/** Builds the environment for a non-interactive command, without the hub token. */
export async function buildCommandEnvironment(): Promise<NodeJS.ProcessEnv> {
  // A server under test inherits NODE_TEST_CONTEXT, which makes `node --test` run no tests and exit with 0.
  const { CTXOS_HUB_TOKEN, NODE_TEST_CONTEXT, ...inheritedVariables } = process.env;
  const nonInteractiveVariables = { GIT_TERMINAL_PROMPT: '0', GIT_PAGER: 'cat', PAGER: 'cat', PYTHONUNBUFFERED: '1' };
  return {
    ...inheritedVariables,
    ...nonInteractiveVariables,
    ...(process.platform !== 'win32' && { PATH: await buildSearchPath() }),
  };
}

/** The paths of bash.exe relative to git.exe's directory: Git's cmd and mingw64/bin, Scoop's shims, and MSYS2. */
const GIT_BASH_PATHS = ['../bin/bash.exe', '../../bin/bash.exe', '../apps/git/current/bin/bash.exe'];

/** Searches near git.exe, because a bash.exe that is on the PATH by itself starts WSL. */
function listGitBashCandidates(pathDirectories: readonly string[]): string[] {
  const { ProgramFiles, LOCALAPPDATA } = process.env;
  const programDirectories = [ProgramFiles, LOCALAPPDATA && join(LOCALAPPDATA, 'Programs')];
  return [
    ...pathDirectories
      .filter((directory) => isAbsolute(directory) && existsSync(join(directory, 'git.exe')))
      .flatMap((directory) => GIT_BASH_PATHS.map((path) => join(directory, path))),
    ...programDirectories.flatMap((directory) => (directory ? join(directory, 'Git', 'bin', 'bash.exe') : [])),
  ];
}

/** Finds a shell that supports `pipefail`: bash (Git Bash on Windows), or else `/bin/sh`. */
export function findShell(): string | undefined {
  const pathDirectories = splitSearchPath(process.env.PATH);
  const candidates =
    process.platform === 'win32'
      ? listGitBashCandidates(pathDirectories)
      : [
          '/bin/bash',
          ...pathDirectories.filter((directory) => directory.startsWith('/')).map((directory) => `${directory}/bash`),
          '/bin/sh',
        ];
  return candidates.find(existsSync);
}
