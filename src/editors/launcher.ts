import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative, sep } from 'node:path';
import { ensurePrivateDirectory, getDistPath, getHomePath, renameWithRetry, writeAtomic } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import type { ServerCommand, SystemInfo } from './editor.ts';
import { quoteForPosixShell, renderPosixLauncher, renderWindowsLauncher } from './launcher-scripts.ts';

type Platform = Pick<SystemInfo, 'platform'>;

/** The shell in which an editor runs hook commands on Windows. */
export type WindowsShell = 'cmd' | 'powershell';

const ENTRY_SCRIPT_PATH = 'dist/js/ctxos.js';
const PROGRAM_BUNDLE_PATH = 'dist/js/program.js';

const getLauncherDirectory = () => getHomePath('launcher');
const getFallbackDirectory = () => join(getLauncherDirectory(), 'spare');
export const getLauncherPath = ({ platform }: Platform) =>
  join(getLauncherDirectory(), platform === 'win32' ? 'ctxos.cmd' : 'ctxos');

export function getLauncherCommand(system: Platform, ...args: string[]): ServerCommand {
  const path = getLauncherPath(system);
  // Windows runs batch files only through cmd. `call` prevents cmd from stripping the quotes around `path`.
  return system.platform === 'win32'
    ? { command: 'cmd', args: ['/d', '/c', 'call', path, ...args] }
    : { command: path, args };
}

const getPortableLauncherPath = (system: Platform) =>
  system.platform === 'win32' ? getLauncherPath(system).replaceAll('\\', '/') : getLauncherPath(system);

export const needsLauncherQuoting = (system: Platform) => !/^[\w./:-]+$/.test(getPortableLauncherPath(system));

/** Quotes the launcher's path for use as the command name in a shell command line. */
export function quoteLauncherPath(system: Platform, windowsShell: WindowsShell): string {
  const path = getPortableLauncherPath(system);
  // An unquoted path works in every shell, which matters if the user can configure the editor's shell.
  if (!needsLauncherQuoting(system)) return path;
  if (system.platform !== 'win32') return quoteForPosixShell(path);
  return windowsShell === 'cmd' ? `call "${getLauncherPath(system)}"` : `& '${path.replace(/['‘’]/g, '$&$&')}'`;
}

/** Returns false for C sources, documentation, nested packages and other platforms' prebuilt binaries. */
function isRuntimeFile(path: string): boolean {
  const [topDirectory = '', target] = path.split(sep);
  if (topDirectory === 'prebuilds')
    return !target || (target.startsWith(process.platform) && target.includes(process.arch));
  return !['src', 'doc', 'node_modules'].includes(topDirectory);
}

function copyDependencies(packageDirectory: string, modulesDirectory: string): void {
  const manifestPath = join(packageDirectory, 'package.json');
  for (const name of Object.keys(JSON.parse(readFileSync(manifestPath, 'utf8')).dependencies ?? {})) {
    const searchPaths = createRequire(manifestPath).resolve.paths(name) ?? [];
    const dependencyPath = searchPaths
      .map((directory) => join(directory, name))
      .find((directory) => existsSync(directory));
    if (!dependencyPath || existsSync(join(modulesDirectory, name))) continue;
    const source = realpathSync(dependencyPath);
    cpSync(source, join(modulesDirectory, name), {
      recursive: true,
      filter: (path) => isRuntimeFile(relative(source, path)),
    });
    copyDependencies(source, modulesDirectory);
  }
}

/**
 * Copies the package at `root` if its bundle has changed. The copy is needed because uninstalling a Node version
 * deletes its global packages, and the npx cache can be cleared at any time.
 */
function updateFallbackCopy(root: string, fallbackDirectory: string): void {
  if (readText(join(fallbackDirectory, PROGRAM_BUNDLE_PATH)) === readText(join(root, PROGRAM_BUNDLE_PATH))) return;
  const stagingDirectory = mkdtempSync(`${fallbackDirectory}-`);
  try {
    for (const name of ['dist', 'package.json'])
      cpSync(join(root, name), join(stagingDirectory, name), { recursive: true });
    copyDependencies(root, join(stagingDirectory, 'node_modules'));
    rmSync(fallbackDirectory, { recursive: true, force: true });
    renameWithRetry(stagingDirectory, fallbackDirectory);
  } finally {
    rmSync(stagingDirectory, { recursive: true, force: true });
  }
}

/** Writes the launcher script for the running Node and ctxos. Returns whether the script changed. */
export function writeLauncher(system: Platform): boolean {
  const [root, fallbackDirectory] = [realpathSync(getDistPath('..')), getFallbackDirectory()];
  ensurePrivateDirectory(getLauncherDirectory());
  updateFallbackCopy(root, fallbackDirectory);
  const launcherPaths = {
    node: process.execPath,
    script: join(root, ENTRY_SCRIPT_PATH),
    fallbackScript: join(fallbackDirectory, ENTRY_SCRIPT_PATH),
    home: getHomePath(),
  };
  const text = system.platform === 'win32' ? renderWindowsLauncher(launcherPaths) : renderPosixLauncher(launcherPaths);
  if (readText(getLauncherPath(system)) === text) return false;
  writeAtomic(getLauncherPath(system), text, { mode: 0o700 });
  return true;
}

/** Deletes the fallback copy but not the launcher, which a running editor or a project config may still start. */
export function removeFallbackCopy(): void {
  rmSync(getFallbackDirectory(), { recursive: true, force: true });
}
