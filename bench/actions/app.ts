// Starts the app, and times calls of its HTTP API.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { ProcessOptions, Program } from '../support/program.ts';

export async function startApp([command, ...leadingArgs]: Program, processOptions: ProcessOptions) {
  const child = spawn(command, [...leadingArgs, 'app', '--no-open'], processOptions);
  const url = new URL(String((await once(child.stdout, 'data'))[0]).trim());
  const headers = { authorization: `Bearer ${url.searchParams.get('token')}`, 'content-type': 'application/json' };
  async function callAction(action: string, input: object) {
    const startedAt = performance.now();
    const response = await fetch(new URL(`/api/${action}`, url), {
      method: 'POST',
      headers,
      body: JSON.stringify(input),
    });
    const { text, error } = (await response.json()) as { text: string; error?: { message: string } };
    if (error) throw new Error(`${action} failed: ${error.message}`);
    return { text, wallMs: performance.now() - startedAt };
  }
  // Wait for the exit: a child's CPU time is accounted when it is reaped, and must not be attributed to the next
  // command.
  const closeApp = () => child.kill() && once(child, 'exit');
  return { url: url.href, call: callAction, close: closeApp };
}
