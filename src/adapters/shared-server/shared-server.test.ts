import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isProcessAlive, waitForServer, waitUntil } from '../../../test/support/processes.ts';
import { CLI_CALLER, createProject, createTempDirectory } from '../../../test/support/project.ts';
import { getTreeManifest } from '../../code/index/working-tree.ts';
import { loadAllActions } from '../../operations/registry.ts';
import { screenActions } from '../../operations/screen.ts';
import { tools } from '../../operations/tools.ts';
import { getDistPath } from '../../platform/package.ts';
import { listSharedServers } from '../../workspace/shared-servers.ts';
import { callServer, connectToServer } from './client.ts';
import { requestManifest } from './remote-index.ts';
import { SHARED_OPERATIONS } from './shared-operations.ts';

const FILES = { 'src/cart.ts': 'export function computeCartTotal(price: number) {\n  return price;\n}\n' };
const INTENT = { intent: 'fix computeCartTotal' };
const EDIT = { path: 'src/cart.ts', find: 'return price', replace: 'return price * 2' };
/** Keeps a loaded machine from making callers fall back to their own process. */
const LONG_TIMEOUT = { CTXOS_SERVER_TIMEOUT_MS: '30000' };

const waitForExit = (pid) => waitUntil(() => !isProcessAlive(pid));

async function startSharedServer(project) {
  expect(await connectToServer(project.base, { preparation: 'none' })).toBeDefined();
  return waitForServer();
}

const forwardOperation = (project, name, rawArguments) =>
  callServer(
    project.base,
    'operation',
    { name, rawArguments, cwd: project.root, caller: { via: 'mcp', client: 'test-client', agent: 'a' } },
    { waitsWhenBlocked: true },
  );

test('agents and the command line share one server, which sees every edit and is replaced when killed', async () => {
  const project = createProject(FILES);
  const env = { ...LONG_TIMEOUT, SHOP_MODE: 'second' };
  const [first, second] = await Promise.all([project.mcp({ env: LONG_TIMEOUT }), project.mcp({ env })]);
  for (const agent of [first, second]) expect((await agent.call('explore', INTENT)).text).toContain('return price;');
  const [{ pid, directory }, ...others] = listSharedServers();
  expect(others).toEqual([]);
  expect(statSync(directory).mode & 0o077).toBe(0);
  expect((await project.cli(['status'])).stdout).toContain(`Shared server: process ${pid}.`);

  // The command runs in the agent's own process, with its environment.
  const verify = 'test "$SHOP_MODE" = second';
  expect((await second.call('change', { ...EDIT, verify })).text).toMatch(/^PASS/m);
  expect((await project.cli(['explore', INTENT.intent], { env })).stdout).toContain('return price * 2;');

  const signatureEdit = { path: 'src/cart.ts', find: 'price: number', replace: 'price: number, count: number' };
  project.write({ 'src/main.ts': "import { computeCartTotal } from './cart';\ncomputeCartTotal(1);\n" });
  expect((await first.call('change', signatureEdit)).text).toContain('src/main.ts:2');

  process.kill(pid, 'SIGKILL');
  project.write({ 'src/cart.ts': FILES['src/cart.ts'].replace('price;', 'price * 3;') });
  expect((await first.call('explore', INTENT)).text).toContain('return price * 3;');
  expect(listSharedServers().map((server) => server.pid === pid)).toEqual([false]);
});

test('a forwarded command line has the output and status of one that runs in process', async () => {
  const project = createProject(FILES);
  await startSharedServer(project);
  const cwd = project.path('src');
  for (const args of [
    ['inspect', 'src/cart.ts#computeCartTotal', '--json'],
    ['inspect', '--input', '{"paths":["src/missing.ts"]}'],
    ['explore', '--budgt', '5', '--json'],
  ]) {
    const {
      stdout,
      stderr = '',
      status,
    } = await callServer(project.base, 'command', { args, cwd }, { waitsWhenBlocked: true });
    const expected = await project.cli(args, { cwd, env: { CTXOS_NO_SERVER: '1' } });
    expect({ status, stdout: stdout && `${stdout}\n`, stderr: stderr && `${stderr}\n` }).toEqual(expected);
  }
});

test('the server declines writes, commands and recovery, and a caller without a ticket', async () => {
  const project = createProject(FILES);
  const { directory } = await startSharedServer(project);
  expect(await forwardOperation(project, 'change', EDIT)).toBeUndefined();
  expect(await forwardOperation(project, 'ops', { action: 'verify', args: { command: 'touch ran' } })).toBeUndefined();
  expect(
    await callServer(project.base, 'command', { args: ['verify', 'touch ran'], cwd: project.root }),
  ).toBeUndefined();
  expect(
    await callServer(project.base, 'command', { args: ['inspect', '--input', '-'], cwd: project.root }),
  ).toBeUndefined();
  expect(project.git('status', '--porcelain')).toBe('');
  expect((await forwardOperation(project, 'inspect', { paths: ['src/cart.ts'] })).text).toContain('return price;');
  mkdirSync(join(project.base.stateDir, 'unsettled'), { recursive: true });
  writeFileSync(join(project.base.stateDir, 'unsettled', '1'), '');
  expect(await forwardOperation(project, 'inspect', { paths: ['src/cart.ts'] })).toBeUndefined();

  const previousDirectory = process.cwd();
  process.chdir(directory);
  const socket = connect('socket');
  process.chdir(previousDirectory);
  let reply = '';
  socket.on('data', (chunk) => (reply += chunk)).write('{"ticketName":"server.json"}\n');
  await once(socket, 'close');
  expect([reply, listSharedServers().length]).toEqual(['', 1]);
});

test('every shared operation only reads', async () => {
  const operations = [...tools, ...(await loadAllActions()), ...screenActions];
  for (const name of SHARED_OPERATIONS)
    expect([name, operations.find((operation) => operation.name === name)?.effect]).toEqual([name, 'read']);
});

test("installed packages are found with each caller's environment", async () => {
  const project = createProject({ 'app.py': 'from ledger import post\n\npost()\n' });
  await startSharedServer(project);
  for (const version of ['first', 'second']) {
    const source = `def post():\n    return "${version}"\n`;
    const { root } = createProject({ 'lib/python3.14/site-packages/ledger/__init__.py': source }, { git: false });
    const path = join(root, 'lib/python3.14/site-packages/ledger/__init__.py');
    await expect(forwardOperation(project, 'inspect', { paths: [path] })).rejects.toThrow(/outside/);
    vi.stubEnv('VIRTUAL_ENV', root);
    onTestFinished(() => vi.unstubAllEnvs());
    expect((await forwardOperation(project, 'inspect', { paths: [path] })).text).toContain(`"${version}"`);
  }
});

test('a manifest from the server equals a local one after each change', async () => {
  const project = createProject({ ...FILES, 'z.txt': 'z' });
  await startSharedServer(project);
  for (const applyChange of [
    () => {},
    () => project.write({ 'a.txt': 'a', 'z.txt': 'changed' }),
    () => rmSync(project.path('src/cart.ts')),
    () => chmodSync(project.path('a.txt'), 0o755),
    () => {},
  ]) {
    applyChange();
    const { hash, files } = await requestManifest(project.base, { waitsWhenBlocked: true });
    const expected = await getTreeManifest(project.base, { longLived: false });
    expect([hash, [...files]]).toEqual([expected.hash, [...expected.files]]);
  }
});

test('a command starts a server for the next, also in a long home, and does without a suspended one', async () => {
  process.env.CTXOS_HOME = join(createTempDirectory(), 'long-name-'.repeat(15));
  const project = createProject(FILES);
  expect((await project.cli(['explore', INTENT.intent])).stdout).toContain('return price;');
  const { pid, directory } = await waitForServer();
  expect((await forwardOperation(project, 'explore', INTENT)).text).toContain('return price;');
  process.kill(pid, 'SIGSTOP');
  onTestFinished(() => isProcessAlive(pid) && process.kill(pid, 'SIGKILL'));
  const env = { CTXOS_SERVER_TIMEOUT_MS: '100' };
  expect((await project.cli(['explore', INTENT.intent], { env })).stdout).toContain('return price;');
  expect(readdirSync(directory).filter((name) => name.startsWith('ticket'))).toEqual([]);
  await project.call('off', {}, CLI_CALLER);
  await waitForExit(pid);
});

test('calls run in process where sockets are forbidden', async () => {
  const project = createProject(FILES);
  const permissions = '--allow-fs-read=* --allow-fs-write=* --allow-child-process --allow-worker';
  const { call } = await project.mcp({ env: { NODE_OPTIONS: `--no-warnings --permission ${permissions}` } });
  expect((await call('explore', INTENT)).text).toContain('return price;');
  expect(listSharedServers()).toEqual([]);
});

test.each([
  ['its home is deleted', () => rmSync(process.env.CTXOS_HOME, { recursive: true, maxRetries: 5 })],
  ['its base is deleted', (project) => rmSync(project.root, { recursive: true, maxRetries: 5 })],
  ['ctxos is uninstalled', (project) => project.call('uninstall', { yes: true }, CLI_CALLER)],
  [
    'a memory is forgotten',
    async (project) => {
      await project.call('remember', { facts: [{ text: 'The launch name is Quokka.' }] });
      await project.call('memory.forget', { text: 'Quokka', yes: true }, CLI_CALLER);
    },
  ],
])('the server exits when %s', async (_, applyEvent) => {
  const project = createProject(FILES);
  const { pid, directory } = await startSharedServer(project);
  await applyEvent(project);
  await waitForExit(pid);
  expect(existsSync(join(directory, 'server.json'))).toBe(false);
});

test('the server exits when idle, and the next call starts another', async () => {
  const project = createProject(FILES);
  const { call } = await project.mcp({ env: { ...LONG_TIMEOUT, CTXOS_SERVER_IDLE_SECONDS: '0.5' } });
  const { pid } = await waitForServer();
  await waitForExit(pid);
  expect((await call('inspect', { paths: ['src/cart.ts'] })).text).toContain('return price;');
});

test('an upgrade ends the server, and an agent that runs the old build goes on in process', async () => {
  const installDirectory = createTempDirectory();
  cpSync(dirname(getDistPath('js/ctxos.js')), join(installDirectory, 'dist/js'), { recursive: true });
  const project = createProject({ 'notes.txt': 'first\n' });
  const { call } = await project.mcp({ bin: join(installDirectory, 'dist/js/ctxos.js'), env: LONG_TIMEOUT });
  const { pid } = await waitForServer();
  utimesSync(join(installDirectory, 'dist/js/program.js'), 1, 1);
  await waitForExit(pid);
  expect((await call('inspect', { paths: ['notes.txt'] })).text).toContain('first');
  expect(listSharedServers()).toEqual([]);
});
