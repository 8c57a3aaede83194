import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, createTempDirectory } from '../../test/support/project.ts';
import { getLogPath } from '../execution/logs.ts';
import { getRunsDatabasePath, openRunsDatabase } from '../execution/run-store.ts';

function createFixture() {
  const project = createProject({ '.gitignore': '*.tmp\n', 'a.txt': 'one', check: 'eval "$@"' });
  return {
    project,
    runVerify: async (command) => (await project.call('verify', { command })).text,
    runShip: (extraInput = {}) =>
      project.call('ship', { summary: 'Fix totals', ...extraInput }).then(({ text }) => text, String),
    runAction: async (name, input = {}) => project.call(name, input, { via: 'cli' }),
  };
}

test('ship requires a pass on the current files, and creates no commit', async () => {
  const { project, runVerify, runShip, runAction } = createFixture();
  expect(await runShip()).toContain('REFUSED unproven: Not shipped: no check has passed.');
  await runVerify('sh check true');
  project.write({ 'a.txt': 'two' });
  expect(await runShip()).toContain('files changed since `sh check true` (r1) passed');
  await runVerify('sh check test -e a.txt');
  project.write({ 'ignored.tmp': '' });
  expect(await runShip()).toBe('Shipped. Passed: `sh check test -e a.txt` (r2)');
  expect(project.read('.agent-context/JOURNAL.md')).toContain('Verified: `sh check test -e a.txt` (r2)');
  expect((await runAction('receipt.list')).text).toMatch(/^PASS r2 .*, shipped\nPASS r1 .*, outdated$/);
  expect(project.git('rev-list', '--count', 'HEAD')).toBe('1\n');
});

test('a failed check blocks ship until that same check passes', async () => {
  const { project, runVerify, runShip } = createFixture();
  await runVerify('sh check test -e ready.tmp');
  await runVerify('sh check true');
  expect(await runShip()).toContain('`sh check test -e ready.tmp` (r1) failed on these files');
  project.write({ 'ready.tmp': '' });
  await runVerify('sh check test -e ready.tmp');
  expect(await runShip()).toMatch(/^Shipped. Passed: .*r2.*r3/);
});

test("an active task's checkpoint must be proven, and ship then closes the task", async () => {
  const { project, runVerify, runShip, runAction } = createFixture();
  await runAction('plan.add', {
    title: 'Cart',
    tasks: [{ title: 'Totals', checkpoints: ['test -e a.txt'] }],
    start: true,
  });
  await runVerify('true');
  expect(await runShip()).toMatch(/^REFUSED unproven.*test -e a.txt/);
  await expect(project.call('verify', { checkpoint: 'test -e a.txt', command: 'true' })).rejects.toThrow(
    'proven only by',
  );
  expect((await project.call('verify', { checkpoint: 'test -e a.txt' })).text).toMatch(/^PASS/);
  const shipped = await runShip();
  expect(shipped).toMatch(/^Shipped. .*\n.*(Totals|Cart)/);
});

test('unverified ships despite a failed check, and records the failure', async () => {
  const { project, runVerify, runShip } = createFixture();
  await runVerify('sh check false');
  expect(await runShip({ unverified: ' ' })).toContain('REFUSED bad_input');
  expect(await runShip({ unverified: 'needs a GPU' })).toBe(
    'Shipped UNVERIFIED: `sh check false` (r1) failed on these files.',
  );
  expect(project.read('.agent-context/JOURNAL.md')).toContain('Unverified: needs a GPU; `sh check false` (r1) failed');
});

test('a pass is not accepted if the source changed during the run, even if the change was reverted', async () => {
  const { project, runVerify, runShip } = createFixture();
  expect(await runVerify('sh check; echo two > a.txt')).toMatch(/^PASS .*\nProves nothing: a.txt changed/);
  expect(await runShip()).toContain('files changed while');
  project.write({ 'a.txt': 'one' });
  expect(await runShip()).toContain('files changed while');
  expect(await runVerify('sh check && echo two > a.txt; sleep 2.5; printf one > a.txt')).toContain(
    'Proves nothing: a.txt',
  );
  expect(await runVerify('sh check && touch scratch; sleep 0.4; rm scratch; touch a.txt')).not.toContain(
    'Proves nothing',
  );
  expect(await runVerify('sh check && touch report.xml')).toContain('Proves nothing: the run created report.xml.');
});

test('a receipt whose verdict was altered to pass is rejected', async () => {
  const { project, runVerify, runShip, runAction } = createFixture();
  await runVerify('sh check false');
  openRunsDatabase(project.base).run("UPDATE runs SET receipt = json_set(receipt, '$.verdict', 'pass', '$.exit', 0)");
  expect(await runShip()).toContain('has an invalid signature');
  expect(await runAction('receipt.check', { receipt: 'r1' })).toMatchObject({
    failed: true,
    text: expect.stringContaining('altered'),
  });
});

test("receipt check covers every field, the log and the signer's key", async () => {
  const { project, runVerify, runAction } = createFixture();
  await runVerify('echo hi');
  expect((await runAction('receipt.check')).text).toMatch(/^VALID: PASS r1 .*\nLog intact. Files as they are now.$/);
  const receipt = JSON.parse((await runAction('receipt.get')).text);
  appendFileSync(getLogPath(project.base, 'r1'), 'more');
  expect((await runAction('receipt.check')).text).toMatch(/^INVALID: .*\nLog altered/);

  process.env.CTXOS_HOME = join(createTempDirectory(), 'teammate');
  const file = join(createTempDirectory(), 'receipt.json');
  const checkReceipt = async (savedReceipt, key?) => {
    writeFileSync(file, `\ufeff${JSON.stringify(savedReceipt)}\r\n`);
    return runAction('receipt.check', { receipt: file, key }).then(({ text }) => text, String);
  };
  expect(await checkReceipt(receipt)).toContain('INVALID: another key signed it');
  expect(await checkReceipt(receipt, receipt.publicKey)).toMatch(/^VALID.*\nLog not kept. Files as they are now.$/);
  const tamperedFields = {
    id: 'r2',
    command: 'npm test',
    cwd: 'api',
    verdict: 'fail',
    exit: 1,
    log: '0',
    tree: '0',
    steady: false,
    startedAt: '2001',
    durationMs: -1,
    noProof: 'masked',
  };
  for (const [field, value] of Object.entries(tamperedFields)) {
    expect(await checkReceipt({ ...receipt, [field]: value }, receipt.publicKey), field).toContain(
      'INVALID: it was altered',
    );
  }
  expect(await checkReceipt({ ...receipt, version: 3 })).toContain('newer_format');
  expect(await checkReceipt(null)).toContain('damaged_file');
});

test('forget erases text from logs, commands and shipments', async () => {
  const { project, runVerify, runShip, runAction } = createFixture();
  const text = 'the merger with Acme closes in May';
  await runVerify(`echo ${text}`);
  await runVerify('sh check echo other');
  await runShip({ summary: `Note that ${text}` });
  await runAction('memory.forget', { text, yes: true });
  expect(['r1', 'r2'].map((id) => existsSync(getLogPath(project.base, id)))).toEqual([false, true]);
  expect((await runAction('receipt.list')).text).toContain('echo [forgotten]');
  for (const suffix of ['', '-wal'])
    expect(readFileSync(getRunsDatabasePath(project.base) + suffix, 'latin1')).not.toContain('Acme');
});

test('change ships in the same call, and only on a pass', async () => {
  const project = createProject({ 'answer.txt': '41\n', check: 'grep -q 42 answer.txt' });
  const { call } = await project.mcp();
  const changeAndShip = (find, replace) =>
    call('change', { path: 'answer.txt', find, replace, verify: 'sh check', ship: 'Fix the answer' });
  expect((await changeAndShip('41', '43')).text).not.toContain('Shipped');
  expect((await changeAndShip('43', '42')).text).toMatch(/PASS.*\nShipped\./s);
  expect(project.read('.agent-context/JOURNAL.md')).toContain('Fix the answer');
});
