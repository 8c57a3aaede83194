// Members that are processes of an installed ctxos. They reach the hub over HTTP, and a crash is a SIGKILL.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { getErrorMessage } from '../../../src/platform/errors.ts';
import type { Program } from '../../support/program.ts';
import { createTempDirectory } from '../../support/workspace.ts';
import { type FaultInjector, type MemberRuntime, SimulatedMember } from './member.ts';

const PRELOAD_PATH = fileURLToPath(new URL('fault-preload.ts', import.meta.url));
const NODE_COMPILE_CACHE = createTempDirectory('compile-cache');
/** The app's API takes a hub's token through another action than the CLI does. */
const CONNECT_ACTION = 'screen.hub-connect';

interface RunningApp {
  readonly cwd: string;
  readonly child: ChildProcess;
  readonly url: URL;
  readonly exited: Promise<unknown>;
}

class InstalledMember extends SimulatedMember {
  private readonly program: Program;
  private readonly faults: FaultInjector;
  private readonly children: ChildProcess[] = [];
  private app: RunningApp | undefined;

  constructor(name: string, directory: string, program: Program, faults: FaultInjector) {
    super(name, directory);
    this.program = program;
    this.faults = faults;
  }

  private async startApp(cwd: string): Promise<RunningApp> {
    await this.stop();
    const [command, ...leadingArgs] = this.program;
    const child = spawn(command, ['--require', PRELOAD_PATH, ...leadingArgs, 'app', '--no-open'], {
      cwd,
      env: { ...process.env, CTXOS_HOME: this.home, CTXOS_NO_SERVER: '1', NODE_COMPILE_CACHE },
      stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
    });
    const exited = once(child, 'exit');
    this.children.push(child);
    const control = child.stdio[3] as Socket;
    control.on('data', () => (this.faults.shouldCrash() ? child.kill('SIGKILL') : control.write('!')));
    const [line] = await once(child.stdout as Socket, 'data');
    this.app = { cwd, child, url: new URL(String(line).trim()), exited };
    return this.app;
  }

  override async run<Data>(operation: string, input = {}, { cwd = this.root, token = '' } = {}): Promise<Data> {
    const { url, child } = this.app?.cwd === cwd && !this.app.child.killed ? this.app : await this.startApp(cwd);
    const response = await fetch(new URL(`/api/${token ? CONNECT_ACTION : operation}`, url), {
      method: 'POST',
      headers: { authorization: `Bearer ${url.searchParams.get('token')}` },
      body: JSON.stringify(token ? { ...input, token } : input),
    }).catch((error) => Promise.reject(child.killed ? new Error('killed') : error));
    const { data, error } = (await response.json()) as { data: Data; error?: { message: string } };
    if (error) throw new Error(error.message);
    return data;
  }

  override async stop(): Promise<void> {
    for (const child of this.children.splice(0)) child.kill();
    await this.app?.exited;
    this.app = undefined;
  }
}

async function toRequestInit(request: IncomingMessage): Promise<RequestInit> {
  const { authorization = '', 'content-type': contentType = '' } = request.headers;
  const headers = { authorization, 'content-type': contentType };
  return { method: request.method, headers, body: (await text(request)) || undefined };
}

/** Starts a proxy on loopback that passes the members' requests to `faults`. */
export async function startInstalledMembers(program: Program, faults: FaultInjector): Promise<MemberRuntime> {
  const unexpectedErrors: unknown[] = [];
  const proxy = createServer(async (request, response) => {
    try {
      const reply = await faults.sendRequest(hubUrl + request.url, await toRequestInit(request));
      response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? '' });
      response.end(reply.body && (await buffer(reply.body)));
    } catch (error) {
      if (!/^(request|reply) lost$/.test(getErrorMessage(error))) unexpectedErrors.push(error);
      response.destroy();
    }
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const hubUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  return {
    hubUrl,
    createMember: (name, directory) => new InstalledMember(name, directory, program, faults),
    stop() {
      proxy.close().closeAllConnections();
      if (unexpectedErrors.length > 0) throw unexpectedErrors[0];
    },
  };
}
