import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isProcessAlive, waitUntil } from '../../test/support/processes.ts';
import { createProject } from '../../test/support/project.ts';
import { readProcessTable } from '../execution/process-table.ts';
import { getProcessDirectory, listProcesses, stopProcess } from '../execution/processes/process-manager.ts';
import { readProcessRecord, saveProcessRecord } from '../execution/processes/process-record.ts';

const SERVER_SCRIPT = `
const helper = require('child_process').spawn('sleep', ['400'], { detached: true, stdio: 'ignore' });
process.stdin.on('end', () => process.exit(9)).resume();
process.on('SIGTERM', () => setTimeout(() => { require('fs').writeFileSync('saved', ''); process.exit(); }, 200));
require('http').createServer((_, response) => response.end('hello')).listen(0, '127.0.0.1', () => console.log('\\x1b[32mup\\x1b[0m, helper', helper.pid));`;

function createFixture() {
  const project = createProject({ 'server.js': SERVER_SCRIPT });
  const { base } = project;
  onTestFinished(() => Promise.all(listProcesses(base).map(({ name }) => stopProcess(base, name))));
  return {
    project,
    runAction: async (verb, input = {}) => project.call(`process.${verb}`, input),
  };
}

test('a server outlives the MCP server, shows its PID and port, and restarts and stops with its children', async () => {
  const { project, runAction } = createFixture();
  const mcp = await project.mcp();
  const { text } = await mcp.call('ops', {
    action: 'process.start',
    args: { command: 'node server.js', ready: '^up' },
  });
  const [, childPid] = /^READY server pid \d+.*\nup, helper (\d+)$/.exec(text);
  process.kill(mcp.pid, 'SIGKILL');
  await waitUntil(() => !isProcessAlive(mcp.pid));
  const [{ pid, ports }] = (await runAction('list')).data;
  expect((await runAction('list')).text).toBe(`server pid ${pid} port ${ports[0]}: \`node server.js\``);
  expect(await (await fetch(`http://127.0.0.1:${ports[0]}`)).text()).toBe('hello');
  expect((await runAction('wait', { port: ports[0] })).text).toMatch(/^READY/);
  expect((await runAction('start', { command: 'node server.js' })).text).toMatch(
    new RegExp(`pid ${pid} .*\nIt was running already`),
  );

  const restarted = (await runAction('restart')).data;
  expect([pid, childPid, restarted.pid].map(isProcessAlive)).toEqual([false, false, true]);
  expect(restarted.ports).toHaveLength(1);
  expect(project.exists('saved')).toBe(true);
  expect((await runAction('stop')).text).toBe('server stopped');
  expect(isProcessAlive(restarted.pid)).toBe(false);
});

test('an early exit reports its error, and a readiness timeout reports the unmet condition', async () => {
  const { runAction } = createFixture();
  expect(await runAction('start', { command: 'echo port in use; exit 3', name: 'Web', port: 1 })).toMatchObject({
    text: 'FAIL web ended, exit 3\nport in use',
    failed: true,
  });
  const notReadyResult = await runAction('start', { command: 'sleep 400', ready: 'done', timeout: 0.2 });
  expect(notReadyResult).toMatchObject({
    text: expect.stringMatching(/^RUNNING sleep pid \d+, no line matches after 0.2s$/),
    failed: true,
  });
  await expect(runAction('start', { command: 'sleep 300', name: 'sleep' })).rejects.toMatchObject({
    code: 'name_taken',
  });
  await expect(runAction('start', { command: 'true', name: '../x' })).rejects.toMatchObject({ code: 'bad_input' });
  await expect(runAction('start', { command: 'true', ready: '(' })).rejects.toMatchObject({ code: 'bad_input' });
  await expect(runAction('stop', { name: 'api' })).rejects.toThrow('one of sleep, web');
});

test('the log is sanitized and bounded, and a secret in the command is never stored', async () => {
  const { project, runAction } = createFixture();
  const command =
    'yes "a line of noise from the server" | head -c 9000000; echo; echo postgres://app:dummy-pw-42@db/shop; sleep 400';
  await runAction('start', { command, name: 'db', ready: 'postgres' });
  expect((await runAction('log', { pattern: 'shop' })).text).toMatch(/\npostgres:\/\/app:\[REDACTED\]@db\/shop$/);
  expect((await runAction('log', { budget: 100 })).text).toMatch(/^db pid \d+, last \d of \d+ lines/);
  const files = readdirSync(getProcessDirectory(project.base)).map((name) =>
    join(getProcessDirectory(project.base), name),
  );
  expect(files.reduce((sum, file) => sum + statSync(file).size, 0)).toBeLessThan(4.5 * 2 ** 20);
  for (const file of files) expect(readFileSync(file, 'utf8').includes('dummy-pw-42')).toBe(false);
  await expect(runAction('restart')).rejects.toMatchObject({ code: 'not_kept' });
});

test('a process exits when its supervisor is killed, and a reused PID is never signalled', async () => {
  const { project, runAction } = createFixture();
  const { pid, group } = (await runAction('start', { command: 'echo up; sleep 400', name: 'old', ready: 'up' })).data;
  const other = (await runAction('start', { command: 'echo up; sleep 401', name: 'other', ready: 'up' })).data;
  process.kill(readProcessTable().find((entry) => entry.pid === group).parentPid, 'SIGKILL');
  await waitUntil(() => !isProcessAlive(pid));
  const processDirectory = getProcessDirectory(project.base);
  saveProcessRecord(processDirectory, { ...readProcessRecord(processDirectory, 'old'), group: other.group });
  expect((await runAction('stop', { name: 'old' })).text).toBe('old ended with its supervisor');
  expect([other.pid, other.group].map(isProcessAlive)).toEqual([true, true]);
});

test('concurrent starts create one process', async () => {
  const { runAction } = createFixture();
  await Promise.all([1, 2, 3].map(() => runAction('start', { command: 'sleep 400', timeout: 0 })));
  expect((await runAction('list')).data).toHaveLength(1);
});

test("a restart keeps the process's environment, which is not stored as plain text", async () => {
  const { project, runAction } = createFixture();
  vi.stubEnv('SHOP_MODE', 'sandbox-7');
  await runAction('start', { command: 'printenv SHOP_MODE >> modes.txt' });
  vi.unstubAllEnvs();
  await runAction('restart');
  expect(project.read('modes.txt')).toBe('sandbox-7\nsandbox-7\n');
  const directory = getProcessDirectory(project.base);
  for (const name of readdirSync(directory))
    expect(readFileSync(join(directory, name), 'latin1')).not.toContain('sandbox-7');
});
