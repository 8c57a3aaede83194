// Locates the shared server that may answer for this process.
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { computeSha256, getDistPath, getHomePath, memoizeResult } from '../../platform/index.ts';
import { type Base, getProcessScope } from '../../workspace/index.ts';

export const SOCKET_NAME = 'socket';

/** The variables that change which files are indexed, what git reports, or how times are formatted. */
const INDEX_VARIABLE =
  /^(TZ|GIT_(CONFIG.*|.*DIR|.*DIRECTOR(Y|IES)|WORK_TREE|INDEX_FILE|NAMESPACE|.*_PATHSPECS|.*REPLACE.*))$/;

/** Identifies the build that is installed now. Undefined if it has been removed. */
function readInstalledBuild(): { id: string; installedAt: number } | undefined {
  const path = getDistPath('js/program.js');
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && { id: [path, stats.ino, stats.size, stats.mtimeMs].join(' '), installedAt: stats.ctimeMs };
}

/** Returns the build that this process runs. A long-lived process must call it at start-up. */
export const getOwnBuild = memoizeResult(() => readInstalledBuild() ?? { id: '', installedAt: 0 });

export const isOwnBuildInstalled = () => readInstalledBuild()?.id === getOwnBuild().id;

/** Describes what a caller and its server must have in common for the server's answer to be the caller's own. */
function describeEnvironment(): string[] {
  const { PATH = '', XDG_CONFIG_HOME } = process.env;
  const gitName = process.platform === 'win32' ? 'git.exe' : 'git';
  const variableNames = Object.keys(process.env).filter((name) => INDEX_VARIABLE.test(name));
  return [
    getProcessScope(),
    homedir(),
    XDG_CONFIG_HOME || join(homedir(), '.config'),
    String(PATH.split(delimiter).some((directory) => existsSync(join(directory, gitName)))),
    ...variableNames.sort().map((name) => `${name}=${process.env[name]}`),
  ];
}

/** Returns the inode of `base.root`, which differs after the directory is replaced, or undefined if it is missing. */
export const getRootInode = (base: Base) => statSync(base.root, { throwIfNoEntry: false })?.ino;

/** Returns the private directory that has the socket, the lock and the record of the server of `base`. */
export function getServerDirectory(base: Base): string {
  const key = [base.root, base.mainRoot, getRootInode(base), getOwnBuild().id, ...describeEnvironment()].join('\0');
  return getHomePath('servers', computeSha256(key).slice(0, 16));
}
