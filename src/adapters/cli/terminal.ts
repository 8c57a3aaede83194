import { Writable } from 'node:stream';
import type { CallOptions } from '../../services.ts';

export const CLI_CALLER = { via: 'cli', client: 'cli', agent: 'cli' } as const;
const CLEAR_LINE = '\r\x1b[K';
let showsProgress = false;

function reportProgress(message: string): void {
  if (!process.stderr.isTTY) return void console.error(message);
  showsProgress = true;
  process.stderr.write(CLEAR_LINE + message.slice(0, process.stderr.columns - 1));
}

/** Writes `text` and resolves once it is flushed, so that `process.exit` cannot truncate it. */
export function printText(stream: NodeJS.WriteStream, text: string): Promise<void> {
  if (showsProgress) process.stderr.write(CLEAR_LINE);
  showsProgress = false;
  return new Promise((resolve) => stream.write(text && `${text}\n`, () => resolve()));
}

async function promptUser(question: string, { secret = false } = {}): Promise<string> {
  const { createInterface } = await import('node:readline/promises');
  await printText(process.stderr, '');
  const output = secret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  if (secret) process.stderr.write(`${question} `);
  const prompt = createInterface({ input: process.stdin, output, terminal: true });
  prompt.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  try {
    return (await prompt.question(`${question} `)).trim();
  } finally {
    prompt.close();
    if (secret) process.stderr.write('\n');
  }
}

export function createTerminalOptions(cwd: string): CallOptions {
  return {
    cwd,
    caller: CLI_CALLER,
    longLived: false,
    signal: new AbortController().signal,
    progress: reportProgress,
    ask: process.stderr.isTTY && process.stdin.isTTY ? promptUser : undefined,
  };
}
