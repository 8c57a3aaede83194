import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

function getPlatformDataDirectory(): string {
  if (process.platform === 'win32') return process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  return process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share');
}

/** Returns the absolute path of `parts` under CTXOS_HOME, without creating it. */
export function getHomePath(...parts: string[]): string {
  return resolve(process.env.CTXOS_HOME || join(getPlatformDataDirectory(), 'ctxos'), ...parts);
}

/** Creates `path` and any missing parents with mode 0700, and returns `path`. */
export function ensurePrivateDirectory(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}
