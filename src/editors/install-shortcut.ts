import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { getDistPath, writeAtomic } from '../platform/index.ts';
import { getLauncherPath, writeLauncher } from './launcher.ts';
import { createPlatformShortcut } from './shortcut.ts';

const getShortcut = () =>
  createPlatformShortcut(process.platform, getLauncherPath(process), readFileSync(getDistPath('web/icon.png')));

/** Adds the app to the system's application menu, and returns the path of the shortcut. */
export function installShortcut(): string {
  const { path, files, powershell } = getShortcut();
  writeLauncher(process);
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(file), { recursive: true });
    writeAtomic(file, content, { mode: 0o755 });
  }
  if (powershell) {
    const encodedCommand = Buffer.from(powershell, 'utf16le').toString('base64');
    execFileSync('powershell', ['-NoProfile', '-EncodedCommand', encodedCommand]);
  }
  return path;
}

/** Deletes the shortcut if it exists, and returns its path. */
export function removeShortcut(): string {
  const { path } = getShortcut();
  rmSync(path, { recursive: true, force: true });
  return path;
}
