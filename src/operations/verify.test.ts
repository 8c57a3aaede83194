import { chmodSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { countTokens } from '../../bench/support/tokens.ts';
import { isProcessAlive, waitUntil } from '../../test/support/processes.ts';
import { createProject, createTempDirectory } from '../../test/support/project.ts';
import { readLog } from '../execution/logs.ts';
import { executeCommand } from '../execution/runner.ts';
import { formatRunResult } from '../formatters/verify.ts';

const runVerify = async (project, command, extraInput = {}) =>
  (await project.call('verify', { command, ...extraInput })).text;
const WAIT_FOR_FILE_COMMAND = 'until [ -e go.tmp ]; do sleep 0.05; done';
const GITIGNORE_FILES = { '.gitignore': '*.tmp\n' };
const waitForPids = async (project) =>
  await waitUntil(() => project.exists('pids.tmp') && project.read('pids.tmp').match(/\d+/g));

afterEach(() => vi.unstubAllEnvs());

test('the exit status alone determines the verdict, including in a pipeline', async () => {
  const project = createProject();
  expect(await runVerify(project, 'echo FAILED')).toMatch(/^PASS r1 [\d.]+s\nFAILED$/);
  expect(await runVerify(project, '(echo all passed; exit 3) | tail -1')).toMatch(
    /^FAIL r2 exit 3 [\d.]+s\nall passed$/,
  );
  expect(await runVerify(project, 'kill -KILL $$')).toMatch(/^FAIL r3 exit 137 \(SIGKILL\)/);
  expect(await runVerify(project, 'kill 0')).toMatch(/^FAIL r4/);
  expect(await runVerify(project, 'echo "open')).toMatch(/^FAIL r5 exit 2 .*\n.*unexpected EOF/);
  expect(await runVerify(project, 'no-such-tool')).toMatch(/^FAIL r6 exit 127 .*\n.*no-such-tool: command not found/);
});

test('a command has an empty stdin and CI set, and its stdout and stderr stay in order', async () => {
  vi.stubEnv('CI', '');
  const text = await runVerify(
    createProject({ 'api/a': '' }),
    'read -r answer; echo "$? $CI" > /dev/stderr; ls; echo c >&2',
    {
      cwd: 'api',
    },
  );
  expect(text.split('\n').slice(1)).toEqual(['1 true', 'a', 'c']);
});

test('a failing test reports its name, values and source line; a pass takes a few tokens', async () => {
  const createTestSource = (total) => `import test from 'node:test';\nimport assert from 'node:assert';
for (let n = 0; n < 99; n++) test('item ' + n, () => {});\ntest('adds up', () => assert.strictEqual(${total}, 10));\n`;
  const project = createProject({ 'my cart/a.test.mjs': createTestSource(5) });
  const { text, failed, data } = await project.call('verify', { command: 'node --test' });
  expect(text).toMatch(
    /^FAIL r1 exit 1 .*: 1 failed, 99 passed\n✗ adds up\n.*\n5 !== 10\nmy cart\/a.test.mjs:4:30 \| test\('adds up'.*\nOutput cut; inspect log:r1$/,
  );
  expect(failed).toBe(true);
  expect(data.rawBytes).toBeGreaterThan(data.text.length * 10);
  expect(await readLog(project.base, 'log:r1', { pattern: 'item 49', budget: 200 })).toContain('item 49');
  project.write({ 'my cart/a.test.mjs': createTestSource(10) });
  expect(await runVerify(project, 'node --test')).toMatch(/^PASS r2 [\d.]+s: 100 passed$/);
  project.write({ 'build.sh': 'seq 5000 | sed "s/$/ built/"' });
  expect(countTokens(await runVerify(project, 'sh build.sh'))).toBeLessThanOrEqual(60);
});

test('a timeout kills the process tree, including processes that ignore SIGTERM or left the group', async () => {
  const project = createProject({
    ...GITIGNORE_FILES,
    'run.sh': "echo up; trap '' TERM; sleep 400 & a=$!; set -m; sleep 400 & echo $a $! $$ > pids.tmp; wait",
  });
  expect(await runVerify(project, 'bash run.sh', { timeout: 1.5 })).toMatch(/^FAIL r1 timed out after .*\nup/);
  const pids = await waitForPids(project);
  await waitUntil(() => !pids.some(isProcessAlive));
});

test('a background process is killed when its command exits, and does not block the call', async () => {
  const [, pid] = (await runVerify(createProject(), 'sleep 400 & echo $!')).split('\n');
  await waitUntil(() => !isProcessAlive(pid));
});

test('a very large output is reduced to its last error', async () => {
  const text = await runVerify(createProject(), "yes tick | head -c 20000000; echo 'Error: disk quota'; exit 1");
  expect(text).toMatch(
    /^FAIL r1 exit 1 .*\ntick \(last of many similar\)\nError: disk quota\nOutput cut; inspect log:r1$/,
  );
});

test('secrets are masked in the reply and in all files, and source code is not masked', async () => {
  vi.stubEnv('DEPLOY_TOKEN', 'from-env-77');
  const project = createProject({ '.gitignore': '.env', '.env': '\ufeffAPI_KEY="from-file-88"\r\nMODE=plain-99\r\n' });
  const command = `echo postgres://app:dummy-pw-42@db.example/shop $DEPLOY_TOKEN; cut -d= -f2 .env; echo 'const token = lexer.next()'; echo .env:1:1: error: bad; exit 1`;
  const text = await runVerify(project, command);
  expect(text.split('\n').slice(1)).toEqual([
    'postgres://app:[REDACTED]@db.example/shop [REDACTED-2]',
    '"[REDACTED-3]"',
    'plain-99',
    'const token = lexer.next()',
    '.env:1:1: error: bad',
  ]);
  await project.call('ship', { summary: 'seed', unverified: 'no database' });
  for (const directory of [process.env.CTXOS_HOME, project.base.storeDir]) {
    for (const file of readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    )) {
      expect(readFileSync(join(file.parentPath, file.name), 'latin1'), file.name).not.toMatch(
        /dummy-pw-42|from-env|from-file/,
      );
    }
  }
});

test('a location in the output never quotes a credential file or a file outside the base', async () => {
  const outsidePath = join(createTempDirectory(), 'private.c');
  writeFileSync(outsidePath, 'outside text');
  const project = createProject({ '.npmrc': 'registry text' });
  symlinkSync(outsidePath, project.path('link.c'));
  expect(
    await runVerify(project, `for f in ${outsidePath} link.c .npmrc; do echo $f:1:1: error: in $f; done; false`),
  ).not.toContain(' text');
});

test('a system-only PATH is extended with that of the login shell', async () => {
  const tools = createProject({ greet: '#!/bin/sh\necho hello' }, { git: false });
  chmodSync(tools.path('greet'), 0o755);
  writeFileSync(join(process.env.HOME, '.bash_profile'), `echo welcome; PATH="${tools.root}:$PATH"`);
  const project = createProject();
  vi.stubEnv('PATH', '/usr/bin:/bin');
  vi.stubEnv('SHELL', '/bin/bash');
  expect(await runVerify(project, 'greet && node -p 1+1')).toMatch(/^PASS .*\nhello\n2$/);
});

test.each([
  [{}, 'bad_input'],
  [{ command: '  ' }, 'bad_input'],
  [{ command: 'a\0b' }, 'bad_input'],
  [{ command: 'x'.repeat(200_000) }, 'too_large'],
  [{ command: 'true', timeout: -1 }, 'bad_input'],
  [{ command: 'true', cwd: '..' }, 'outside_base'],
  [{ command: 'true', cwd: '.git' }, 'git_folder'],
  [{ command: 'true', cwd: 'missing' }, 'bad_path'],
  [{ handle: 'r9' }, 'not_found'],
])('bad input %# is rejected', async (input, code) => {
  await expect(createProject().call('verify', input)).rejects.toMatchObject({ code });
});

test('onFinish is called once: after the source is quoted, on cancellation, and when the command cannot start', async () => {
  const project = createProject({ ...GITIGNORE_FILES, 'a.c': 'broken' });
  const verdicts = [];
  const onFinish = async ({ verdict }) => {
    verdicts.push(verdict);
    project.write({ 'a.c': 'reverted' });
    return 'Reverted.';
  };
  const failedResult = await executeCommand({ command: 'echo a.c:1:1: error: bad; false' }, project.context(), {
    onFinish,
  });
  expect(formatRunResult(failedResult)).toMatch(/a.c:1:1 \| broken\nReverted.$/);

  const abortController = new AbortController();
  const pendingResult = executeCommand(
    { command: 'echo $$ > pids.tmp; sleep 400' },
    { ...project.context(), signal: abortController.signal },
    { onFinish },
  );
  const [pid] = await waitForPids(project);
  abortController.abort();
  expect(formatRunResult(await pendingResult)).toMatch(/^FAIL r2 cancelled/);
  await waitUntil(() => !isProcessAlive(pid));

  expect(
    formatRunResult(await executeCommand({ command: 'true', cwd: 'gone' }, project.context(), { onFinish })),
  ).toMatch(/^FAIL, not started: .*\nReverted.$/);
  expect(verdicts).toEqual(['fail', 'cancelled', 'cancelled']);
});

test('a slow command returns a handle, which any process can wait on or stop', async () => {
  const project = createProject({ ...GITIGNORE_FILES, 'a.txt': 'old', 'fail.sh': 'exit 1' });
  const { call } = await project.mcp({ env: { CTXOS_WAIT_SECONDS: '0.2' } });
  const change = { path: 'a.txt', content: 'new', verify: `${WAIT_FOR_FILE_COMMAND}; sh fail.sh`, autoRevert: true };
  expect((await call('change', change)).text).toMatch(/^RUNNING r1 .*\n.*handle:"r1"/m);
  expect((await call('verify', { handle: 'r1' })).text).toMatch(/^RUNNING r1/);
  expect((await call('ship', { summary: 'early' })).text).toContain('(r1) is still running');
  project.write({ 'go.tmp': '' });
  const { text } = await project.call('verify', { handle: 'r1' });
  expect(text).toMatch(/^FAIL r1 exit 1 .*\nReverted c1/);
  expect(project.read('a.txt')).toBe('old');
  expect((await call('verify', { handle: 'r1' })).text).toBe(text);

  await call('verify', { command: 'sleep 400' });
  expect((await project.call('verify.stop')).text).toMatch(/^FAIL r2 cancelled/);
});

test.each(['SIGTERM', 'SIGKILL'])(
  'a command is killed when its server receives %s, and is never reported as a pass',
  async (signal) => {
    const project = createProject(GITIGNORE_FILES);
    const server = await project.mcp({ env: { CTXOS_WAIT_SECONDS: '0.1' } });
    await server.call('verify', { command: 'sleep 400 & echo $! $$ > pids.tmp; wait' });
    const pids = await waitForPids(project);
    process.kill(server.pid, signal);
    await waitUntil(() => !pids.some(isProcessAlive));
    expect((await project.call('verify', { handle: 'r1' })).text).toMatch(/^FAIL r1 (cancelled|has no verdict)/);
  },
);

test('the allow list restricts agents in verify, change and process.start, and only people can edit it', async () => {
  const project = createProject({ 'a.txt': 'old' });
  const runAction = async (name, input, via = 'cli') => project.call(name, input, { via });
  await expect(runAction('allow.add', { commands: ['touch *'] }, 'mcp')).rejects.toMatchObject({ code: 'people_only' });
  await runAction('allow.add', { commands: ['echo *'] });
  expect(await runVerify(project, 'echo hi')).toMatch(/^PASS/);
  const expectedError = { code: 'not_allowed', message: expect.stringContaining('echo *') };
  await expect(runVerify(project, 'echo hi; touch x')).rejects.toMatchObject(expectedError);
  await expect(runAction('process.start', { command: 'touch x' }, 'mcp')).rejects.toMatchObject(expectedError);
  await expect(project.call('change', { path: 'a.txt', content: 'new', verify: 'touch x' })).rejects.toMatchObject(
    expectedError,
  );
  await expect(runVerify(createProject({}, { root: project.path('nested') }), 'touch x')).rejects.toMatchObject(
    expectedError,
  );
  expect([project.exists('x'), project.read('a.txt')]).toEqual([false, 'old']);
  expect((await project.call('verify', { command: 'true' }, { via: 'cli' })).text).toMatch(/^PASS/);

  await runAction('allow.remove', { commands: ['echo *'] });
  await expect(runVerify(project, 'echo hi')).rejects.toMatchObject({ code: 'not_allowed' });
  await runAction('allow.off', {});
  expect(await runVerify(project, 'true')).toMatch(/^PASS/);
});
