// The arguments, input and output of a hook's process.
import { writeFileSync } from 'node:fs';
import { HOOK_EVENTS } from '../../session/index.ts';
import { decodeText } from '../../text/index.ts';
import { HOOK_HOSTS, type HookHost } from './dialects.ts';
import type { HookInput } from './hook-input.ts';

/** `pre-tool` only completes the arguments of a ctxos tool, so it has no handler. */
export const EDITOR_EVENTS = [...HOOK_EVENTS, 'pre-tool'] as const;
export type EditorEvent = (typeof EDITOR_EVENTS)[number];

type ResponseBuilder = (event: EditorEvent, host: HookHost, root?: string) => Promise<string>;

/** Input that arrives later is lost, with its prompt, so this allows for a busy machine. */
const INPUT_TIMEOUT_MS = 3000;
const MAX_INPUT_BYTES = 32 * 2 ** 20;

function parseObject(chunks: Buffer[]): HookInput | undefined {
  try {
    return { ...JSON.parse(decodeText(Buffer.concat(chunks))) };
  } catch {
    return undefined;
  }
}

/** Reads the host's JSON from stdin, or `{}` if it is invalid. It times out, since a host may not close the pipe. */
export function readInput(): Promise<HookInput> {
  if (process.stdin.isTTY) return Promise.resolve({});
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let byteCount = 0;
    const finishReading = (input = parseObject(chunks)) => {
      clearTimeout(timer);
      resolve(input ?? {});
    };
    const timer = setTimeout(finishReading, INPUT_TIMEOUT_MS);
    process.stdin.on('end', finishReading).on('error', () => finishReading());
    process.stdin.on('data', (chunk: Buffer) => {
      byteCount += chunk.length;
      if (byteCount <= MAX_INPUT_BYTES) chunks.push(chunk);
      const input = chunk.subarray(-3).includes('}') ? parseObject(chunks) : undefined;
      if (input) finishReading(input);
    });
  });
}

/** Runs `ctxos hook` without loading the CLI's parser or the operation registry. Returns the exit status. */
export async function runHook(args: string[], buildResponse: ResponseBuilder): Promise<number> {
  const tokens = args.flatMap((argument) => argument.match(/^(--\w+)=(.*)/s)?.slice(1) ?? argument);
  const getOption = (name: string) => (tokens.includes(name) ? tokens[tokens.indexOf(name) + 1] : undefined);
  const event = EDITOR_EVENTS.find((candidate) => tokens.includes(candidate));
  const host = HOOK_HOSTS.find((candidate) => candidate === (getOption('--host') ?? 'claude-code'));
  if (!event || !host) {
    console.error(`Usage: ctxos hook ${EDITOR_EVENTS.join('|')} --host ${HOOK_HOSTS.join('|')}`);
    // Editors treat exit status 2, the usual usage error, as an instruction to block the action.
    return 1;
  }
  const response = await buildResponse(event, host, getOption('--root'));
  try {
    // Initializing process.stdout costs more than the hook itself.
    if (response) writeFileSync(1, `${response}\n`);
  } catch {
    // The editor has closed the pipe.
  }
  return 0;
}
