// Runs ctxos or a peer as a CLI command or an MCP server, and measures its resource usage externally.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { countTokens } from './tokens.ts';
import {
  listSharedServerPids,
  ProcessTreeMeter,
  readReapedChildrenCpuMs,
  readSharedServerCpuMs,
  stopProcesses,
} from './usage.ts';

/** The executable and its first arguments. */
export type Program = readonly [string, ...string[]];

export interface ProcessOptions {
  readonly cwd: string;
  /** The complete environment; see `createIsolatedEnvironment`. */
  readonly env: Record<string, string>;
}

interface ResourceUsage {
  readonly wallMs: number;
  readonly cpuMs: number;
  readonly peakMb: number;
}

const CALL_TIMEOUT_MS = 30 * 60_000;

/**
 * Runs a command to completion. Throws on a non-zero exit status unless `mayFail`. Concurrent calls would corrupt
 * `cpuMs`.
 */
export async function runCommand(
  [command, ...leadingArgs]: Program,
  args: readonly string[],
  { cwd, env, stdin = '', mayFail = false }: ProcessOptions & { stdin?: string; mayFail?: boolean },
): Promise<ResourceUsage & { status: number; stdout: string; stderr: string }> {
  const earlierCpuMs = readSharedServerCpuMs(env.CTXOS_HOME);
  const [startedAt, cpuBefore] = [performance.now(), readReapedChildrenCpuMs()];
  const child = spawn(command, [...leadingArgs, ...args], { cwd, env });
  await once(child, 'spawn');
  const meter = new ProcessTreeMeter(child.pid ?? 0, env.CTXOS_HOME, earlierCpuMs);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  child.stdin.on('error', () => {}).end(stdin);
  const [status] = await once(child, 'close');
  const wallMs = performance.now() - startedAt;
  const { cpuMs: orphanCpuMs, peakMb } = meter.sample();
  meter.stop();
  if (status !== 0 && !mayFail) throw new Error(`${args.join(' ')} exited with ${status}: ${output.stderr}`);
  return { ...output, status, wallMs, cpuMs: readReapedChildrenCpuMs() - cpuBefore + orphanCpuMs, peakMb };
}

/** Ends the shared servers of the home in `env`, and waits until they have exited. */
export const stopHomeServers = ({ env }: ProcessOptions) => stopProcesses(listSharedServerPids(env.CTXOS_HOME));

export interface MeasuredServer {
  readonly meter: ProcessTreeMeter;
  readonly pid: number;
  /** `performance.now()` just before it was started. */
  readonly startedAt: number;
  /** Throws on an error result. `meta` is the request's `_meta`. */
  call(tool: string, input: object, meta?: Record<string, string>): Promise<{ text: string; wallMs: number }>;
  /** Counts the tokens that are sent to a model on every turn: the tool list as JSON, and the instructions. */
  countToolListTokens(): Promise<number>;
  /** Also ends a shared server that started after this one. */
  close(): Promise<void>;
}

/** Starts an MCP server and connects the official client to it. */
export async function startServer(
  [command, ...leadingArgs]: Program,
  args: string[],
  { cwd, env }: ProcessOptions,
): Promise<MeasuredServer> {
  const earlierCpuMs = readSharedServerCpuMs(env.CTXOS_HOME);
  const startedAt = performance.now();
  const transport = new StdioClientTransport({ command, args: [...leadingArgs, ...args], cwd, env, stderr: 'ignore' });
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport, { timeout: CALL_TIMEOUT_MS });
  const meter = new ProcessTreeMeter(transport.pid ?? 0, env.CTXOS_HOME, earlierCpuMs);
  meter.sample();
  return {
    meter,
    pid: transport.pid ?? 0,
    startedAt,
    async call(name, input, meta) {
      const callStartedAt = performance.now();
      const { content, isError } = await client.callTool(
        { name, arguments: { ...input }, _meta: meta },
        { timeout: CALL_TIMEOUT_MS },
      );
      const wallMs = performance.now() - callStartedAt;
      const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('');
      if (isError) throw new Error(`${name} failed: ${text}`);
      return { text, wallMs };
    },
    async countToolListTokens() {
      return (
        countTokens(JSON.stringify((await client.listTools()).tools)) + countTokens(client.getInstructions() ?? '')
      );
    },
    async close() {
      await client.close();
      meter.stop();
      await stopProcesses(listSharedServerPids(env.CTXOS_HOME).filter((pid) => !earlierCpuMs.has(pid)));
    },
  };
}
