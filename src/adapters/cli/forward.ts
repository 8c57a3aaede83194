// The launcher's use of the shared server. It must stay small: every `explore` from the command line evaluates it.

import { writeSync } from 'node:fs';
import { getErrorCode, ignoreErrors } from '../../platform/index.ts';
import { findBase } from '../../workspace/index.ts';
import { callServer } from '../shared-server/client.ts';
import { BLOCKED_TIMEOUT_MS } from '../shared-server/connection.ts';
import { hasInputSource } from '../shared-server/shared-operations.ts';

/** Writes `text` and a line break. Initializing `process.stdout` takes milliseconds, so it is used only for a full pipe. */
async function writeLine(descriptor: 1 | 2, text: string | undefined): Promise<void> {
  let bytes = Buffer.from(text ? `${text}\n` : '');
  try {
    // A Windows console needs the stream's conversion from UTF-8.
    while (bytes.length > 0 && process.platform !== 'win32') bytes = bytes.subarray(writeSync(descriptor, bytes));
  } catch (error) {
    // EPIPE: a reader such as `head` has closed the pipe.
    if (getErrorCode(error) !== 'EAGAIN') return;
  }
  if (bytes.length === 0) return;
  const stream = descriptor === 1 ? process.stdout : process.stderr;
  await new Promise((resolve) => stream.on('error', resolve).write(bytes, resolve));
}

/** Runs the command line `args` in a running shared server, and exits. If it returns, the program must run it. */
export async function forwardCommandLine(args: string[]): Promise<void> {
  const base = ignoreErrors(() => findBase(process.cwd()));
  if (!base || hasInputSource(args) || args.some((argument) => /^(-h|--(help|root)(=.*)?)$/s.test(argument))) return;
  const progress = (message: string) => void writeLine(2, message);
  const output = await callServer(base, 'command', { args, cwd: process.cwd() }, { progress });
  if (!output) {
    // The program must not wait again for a blocked server.
    if (performance.now() > BLOCKED_TIMEOUT_MS) process.env.CTXOS_NO_SERVER = '1';
    return;
  }
  await writeLine(1, output.stdout);
  await writeLine(2, output.stderr);
  process.exit(output.status);
}
