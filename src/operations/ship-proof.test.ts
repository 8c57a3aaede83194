import { expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';

const createTestFile = (name, body) => `require('node:test')('${name}', () => { ${body} });\n`;
const FILES = {
  '.gitignore': '*.local\n.worktrees/\n',
  'pass.sh': 'true',
  'value.sh': 'grep -q good value',
  value: 'bad',
};
const TEST_FILES = {
  'cart.test.js': createTestFile('adds up', "require('node:assert').equal(require('./total.js'), 10)"),
  'tax.test.js': createTestFile('rounds', ''),
  'total.js': 'module.exports = 5;',
};

function createFixture(files = {}) {
  const project = createProject({ ...FILES, ...files });
  return {
    project,
    runVerify: async (command, input = {}) => (await project.call('verify', { command, ...input })).text,
    runShip: (input = {}) => project.call('ship', { summary: 'Fix', ...input }).then(({ text }) => text, String),
  };
}

test('a command that is not a check, or that cannot start, neither proves nor blocks', async () => {
  const { project, runVerify, runShip } = createFixture();
  await runVerify('git status');
  expect(await runShip()).toContain('no check has passed (`git status` is not a check)');
  expect((await project.call('receipt.check')).data).toMatchObject({ valid: true, proves: false });
  for (const command of ['grep absent value', 'no-such-tool', 'cd absent && sh pass.sh', 'node absent.js', './pass.sh'])
    expect(await runVerify(command)).toMatch(/^FAIL/);
  await runVerify('sh pass.sh');
  expect(await runShip()).toBe('Shipped. Passed: `sh pass.sh` (r7)');
});

test.each(['no-such-tool', 'if then'])('a script that fails at %j has started, so it blocks ship', async (line) => {
  const { runVerify, runShip } = createFixture({ 'broken.sh': line });
  await runVerify('bash broken.sh');
  await runVerify('sh pass.sh');
  expect(await runShip()).toContain('`bash broken.sh` (r1) failed');
});

test('a failed check stays open across edits, and again if its files return', async () => {
  const { project, runVerify, runShip } = createFixture();
  await runVerify('sh value.sh 2>&1 | tail');
  project.write({ value: 'good' });
  await runVerify('sh pass.sh');
  expect(await runShip()).toContain('(r1) failed and has not passed since. Run that command with verify until');
  await runVerify('sh value.sh');
  expect(await runShip()).toMatch(/^Shipped\./);
  project.write({ value: 'bad' });
  await runVerify('sh pass.sh');
  expect(await runShip()).toContain('(r1) failed on these files');
});

test('an unverified shipment ends a failure for later work', async () => {
  const { project, runVerify, runShip } = createFixture();
  await runVerify('sh value.sh');
  await runShip({ unverified: 'needs a database' });
  project.write({ other: '' });
  await runVerify('sh pass.sh');
  expect(await runShip()).toMatch(/^Shipped\./);
});

test.each([
  'sh value.sh || true',
  'sh value.sh; echo "exit $?"',
  'sh value.sh | tail; sh pass.sh',
  'sh value.sh && echo ok || echo failed',
  '(sh value.sh; echo done) | cat',
  'sh value.sh | (cat); true',
  'output=$(sh value.sh); echo "$output"',
  "bash -c 'sh value.sh'; true",
  'for script in value pass; do sh $script.sh; done',
])('%j is proof only if its check passes', async (command) => {
  const { project, runVerify, runShip } = createFixture();
  expect(await runVerify(command)).toMatch(/^PASS .*\nProves nothing: `sh .*` failed, although the exit status is 0/);
  await runVerify('sh pass.sh');
  expect(await runShip()).toContain('(r1) failed on these files');
  project.write({ value: 'good' });
  expect(await runVerify(command)).not.toContain('Proves nothing');
  expect(await runShip()).toMatch(/^Shipped\./);
});

test('tracing leaves the statuses that a command sees unchanged, and ignores a failed read', async () => {
  const { runVerify } = createFixture();
  expect(await runVerify('set -u; grep x value; echo $? $_; false | sh pass.sh && :; echo $PIPESTATUS')).toMatch(
    /1 value\n1$/,
  );
  expect(await runVerify('grep x value; sh pass.sh | cat; echo done')).toMatch(/^PASS \S+ \S+\ndone$/);
});

test.each([
  ['sh value.sh &', 'it left `sh value.sh` in the background'],
  ['sh start.sh', 'it left a process in the background'],
  ["sh -c 'sh value.sh | cat'", 'the shell discarded the exit status of `sh value.sh`'],
  ['git status || sh value.sh', 'the check did not start'],
  ['node --test', 'no test ran'],
  ['cd .. && sh -c "node -e 0"', 'it ran on another work tree'],
])('%j proves nothing', async (command, expectedReason) => {
  const { runVerify, runShip } = createFixture({ 'start.sh': 'sleep 60 &' });
  expect(await runVerify(command)).toContain(`Proves nothing: ${expectedReason}`);
  expect(await runShip()).toMatch(/^REFUSED unproven.*proves nothing/);
});

const NODE_FILES = {
  'package.json': '{"scripts":{"test":"node --test"}}',
  'test/cart.test.js': createTestFile('total.js', ''),
  'test/tax.test.js': "const { test } = require('node:test');\ntest('rounds', () => {});\n",
  'test/plain.test.js': "require('node:assert').ok(true);\n",
};

test.each([
  'node --test --test-name-pattern=zzz test/cart.test.js',
  'node --test --test-reporter=tap --test-name-pattern zzz',
  'node --test --test-skip-pattern=. "$PWD/test/tax.test.js"',
  'cd test && node --test --test-only',
  'npm test -- --test-name-pattern=zzz',
])('%j runs no test, although Node counts each file as passed', async (command) => {
  const { runVerify, runShip } = createFixture(NODE_FILES);
  expect(await runVerify(command)).toMatch(/^PASS \S+ \S+: no tests ran\nProves nothing: no test ran/);
  expect(await runShip()).toMatch(/^REFUSED unproven/);
});

test.each([
  'node --test --test-name-pattern=rounds',
  'node --test --test-name-pattern=total',
  'node --test test/plain.test.js',
  'npm test | tail -3',
])('%j runs a test, so it is proof', async (command) => {
  const { runVerify, runShip } = createFixture(NODE_FILES);
  expect(await runVerify(command)).not.toMatch(/no tests? ran/);
  expect(await runShip()).toMatch(/^Shipped/);
});

test('a server in the background does not invalidate the check that uses it', async () => {
  const { runVerify, runShip } = createFixture({ 'serve.sh': 'sleep 60' });
  await runVerify('sh serve.sh & sh pass.sh');
  expect(await runShip()).toMatch(/^Shipped\./);
});

test('failures in a final summary are shown, and are closed by a run that includes those tests', async () => {
  const { project, runVerify, runShip } = createFixture({ ...TEST_FILES, 'run.sh': 'node --test; exit 0' });
  expect(await runVerify('sh run.sh')).toMatch(/^PASS .*1 failed.*\nProves nothing: its summary .*\n✗ adds up/);
  project.write({ 'total.js': 'module.exports = 10;' });
  await runVerify('node --test tax.test.js');
  expect(await runShip()).toContain('has not passed since (adds up). Run that command, or only the tests named,');
  await runVerify('node --test cart.test.js');
  expect(await runShip()).toMatch(/^Shipped\./);
});

test('a pass does not cover a later change of an ignored file, or a nested work tree', async () => {
  const { project, runVerify, runShip } = createFixture({ 'settings.local': 'a' });
  await runVerify('sh pass.sh');
  await project.call('change', { path: 'settings.local', content: 'broken' });
  expect(await runShip()).toContain('settings.local changed since `sh pass.sh` (r1) passed');
  project.git('worktree', 'add', '-q', '.worktrees/other');
  await runVerify('sh pass.sh', { cwd: '.worktrees/other' });
  await runVerify('cd .worktrees/other && sh value.sh');
  await runVerify('sh .worktrees/other/pass.sh');
  expect(await runShip()).toContain('it ran on another work tree');
  await runVerify('sh pass.sh');
  expect(await runShip()).toBe(`Shipped. Passed: \`sh pass.sh\` (r5)\n\nWork tree: ${project.root}`);
  await project.call('change.undo');
  expect(await runShip()).toBe(`Shipped. Passed: \`sh pass.sh\` (r1)\n\nWork tree: ${project.root}`);
});

test("new work closes the plan's next task by its checkpoint, and a shipped task keeps its receipt", async () => {
  const { project, runVerify, runShip } = createFixture();
  const tasks = ['First', 'Second', 'Third'].map((title) => ({ title, checkpoints: ['sh pass.sh'] }));
  await project.call('plan.add', { title: 'Cart', tasks, start: true });
  await runVerify('sh pass.sh');
  expect(await runShip()).toContain('Closed "First"');
  expect(await runShip()).not.toContain('Closed');
  project.write({ value: 'good' });
  await runVerify('sh pass.sh');
  expect(await runShip()).toContain('Closed "Second" (2/3)');
  project.write({ 'pass.sh': 'false' });
  await runVerify('sh pass.sh');
  expect((await project.call('plan.show')).data.tasks.map(({ checkpoints }) => checkpoints[0])).toMatchObject([
    { state: 'passed', receipt: 'r1' },
    { state: 'passed', receipt: 'r2' },
    { state: 'failed', receipt: 'r3' },
  ]);
});
