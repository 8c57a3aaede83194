import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { executeOperation } from '../../src/operations/execute.ts';
import { loadAllActions } from '../../src/operations/registry.ts';
import { loadOperation, tools } from '../../src/operations/tools.ts';
import { getDistPath } from '../../src/platform/package.ts';
import { createContext } from '../../src/services.ts';
import { findBase } from '../../src/workspace/base.ts';

export const CLI_PATH = getDistPath('js/ctxos.js');

export const createTempDirectory = () => mkdtempSync(join(process.env.TEST_SCRATCH, 'dir-'));

/** The `caller` of a user at the command line. */
export const CLI_CALLER = { via: 'cli', client: 'cli' };

const loadScreenActions = async () => (await import('../../src/operations/screen.ts')).screenActions;

/** The names of all tools, actions and app-only operations. */
export async function listOperationNames() {
  return [...tools, ...(await loadAllActions()), ...(await loadScreenActions())].map(({ name }) => name);
}

async function findOperation(name) {
  if (!name.startsWith('screen.')) return loadOperation(name);
  return (await loadScreenActions()).find((operation) => operation.name === name);
}

/** Runs the built command. */
export function runCli(args, { cwd, env = {}, stdin = '' } = {}) {
  const child = spawn(process.execPath, [CLI_PATH, ...args], { cwd, env: { ...process.env, ...env } });
  const result = { status: null, stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      result[stream] += text;
    });
  }
  child.stdin.on('error', () => {}).end(stdin);
  return new Promise((resolve) => child.on('close', (status) => resolve({ ...result, status })));
}

/** Starts the built server under the official client. It is closed when the test ends. */
async function connectMcp(cwd, { env = {}, args = [], name = 'test-client', options, bin = CLI_PATH } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [bin, 'mcp', ...args],
    cwd,
    env: { ...process.env, ...env },
  });
  const client = new Client({ name, version: '1' }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (tool, input = {}) => {
    const { content, isError = false } = await client.callTool({ name: tool, arguments: input });
    return { text: content[0].text, isError };
  };
  return { client, call, pid: transport.pid };
}

/** A temporary project, committed to git unless `git` is false. */
export function createProject(files = {}, { git = true, root = createTempDirectory() } = {}) {
  const project = {
    root,
    get base() {
      return findBase(root);
    },
    path: (path) => join(root, path),
    exists: (path) => existsSync(join(root, path)),
    read: (path, encoding = 'utf8') => readFileSync(join(root, path), encoding),
    write(entries) {
      for (const [path, content] of Object.entries(entries)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), content);
      }
    },
    git: (...args) =>
      execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
        cwd: root,
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    commit(message = 'change') {
      project.git('add', '-A');
      project.git('commit', '-q', '--allow-empty', '-m', message);
    },
    /** The context of an agent's call; pass `{ via: 'cli' }` for a person's. */
    context: (caller = {}) =>
      createContext(
        {
          cwd: root,
          caller: { via: 'mcp', client: 'test-client', agent: 'agent-1', ...caller },
          longLived: false,
          signal: new AbortController().signal,
          progress() {},
        },
        undefined,
      ),
    /** Executes an operation in this process, from source. An error rejects the promise. */
    perform: (operation, input = {}, caller = {}) => executeOperation(operation, input, project.context(caller)),
    /** Like `perform`, for the tool or action called `name`. `contextOverrides` replaces fields of the context. */
    call: async (name, input = {}, caller = {}, contextOverrides = {}) =>
      executeOperation(await findOperation(name), input, { ...project.context(caller), ...contextOverrides }),
    cli: (args, options) => runCli(args, { cwd: root, ...options }),
    mcp: (options) => connectMcp(root, options),
  };
  mkdirSync(root, { recursive: true });
  project.write(files);
  if (git) {
    project.git('init', '-q', '-b', 'main');
    project.commit('start');
  }
  return project;
}
