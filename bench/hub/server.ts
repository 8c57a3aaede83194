import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Program } from '../support/program.ts';
import { createIsolatedEnvironment, createTempDirectory } from '../support/workspace.ts';

/** Starts `hub serve` on `database` until this process exits, and returns its URL. */
export async function startHubServer([command, ...leadingArgs]: Program, database: string): Promise<string> {
  const child = spawn(command, [...leadingArgs, 'hub', 'serve', '--port', '0', '--database', database], {
    cwd: createTempDirectory('hub'),
    env: createIsolatedEnvironment(),
  });
  process.on('exit', () => child.kill());
  const [line] = await once(child.stdout, 'data');
  return String(line).trim();
}
