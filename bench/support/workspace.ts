import { execFileSync } from 'node:child_process';
import { lstatSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { walkDirectory } from '../../src/platform/walk.ts';
import type { Program } from './program.ts';

const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));
const tempRoot = realpathSync(mkdtempSync(join(tmpdir(), 'ctxos-bench-')));
process.on('exit', () => rmSync(tempRoot, { recursive: true, force: true, maxRetries: 5 }));

/** Creates a directory that is removed when the process exits. */
export const createTempDirectory = (name: string) => mkdtempSync(join(tempRoot, `${name}-`));

/**
 * Creates an environment with an empty home directory, so that caches are cold and the user's files are not modified.
 */
export function createIsolatedEnvironment(extra: Record<string, string> = {}): Record<string, string> {
  const home = createTempDirectory('home');
  return { PATH: process.env.PATH ?? '', HOME: home, CTXOS_HOME: join(home, 'ctxos'), NO_COLOR: '1', ...extra };
}

export function runBenchGit(cwd: string, ...args: string[]): string {
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com'];
  return execFileSync('git', [...identity, ...args], { cwd, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 });
}

/** Clones `repository` into a temporary directory that a benchmark may modify. */
export function cloneRepository(repository: string): string {
  const directory = createTempDirectory('checkout');
  runBenchGit(directory, 'clone', '--quiet', '--shared', resolve(repository), '.');
  return directory;
}

export function measureDirectoryMb(directory: string): number {
  const files = [...walkDirectory(directory)].filter(({ dirent }) => !dirent.isDirectory());
  return files.reduce((sum, { path }) => sum + lstatSync(join(directory, path)).size, 0) / 2 ** 20;
}

/** Packs this checkout and installs the tarball. The returned `directory` contains its `node_modules`. */
export function installCtxos(): { program: Program; directory: string } {
  const directory = createTempDirectory('install');
  const runNpm = (cwd: string, ...args: string[]) =>
    execFileSync('npm', args, { cwd, encoding: 'utf8', stdio: 'pipe' });
  const tarball = runNpm(PROJECT_ROOT, 'pack', '--silent', '--pack-destination', directory).trim().split('\n').at(-1);
  runNpm(directory, 'install', '--prefix', directory, '--no-audit', '--no-fund', '--prefer-offline', `./${tarball}`);
  return { program: [process.execPath, join(directory, 'node_modules/ctxos/dist/js/ctxos.js')], directory };
}

/** Returns the program that the options `--executable` and `--built` select. By default, it installs this checkout. */
export function selectCtxos({ executable, built }: { executable?: string; built?: boolean }): Program {
  if (executable) return [process.execPath, realpathSync(executable)];
  return built ? BUILT_CTXOS : installCtxos().program;
}

/** This checkout's existing build, for quick runs during tuning. Published figures use `installCtxos`. */
export const BUILT_CTXOS: Program = [process.execPath, join(PROJECT_ROOT, 'dist/js/ctxos.js')];
