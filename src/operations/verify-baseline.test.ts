import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { waitUntil } from '../../test/support/processes.ts';
import { createProject } from '../../test/support/project.ts';

// A small TAP runner, which starts faster than `node --test`. Each line of tests/*.txt is `name file expected`.
const RUNNER = `passed=0 failed=0
while read -r name file expected; do
  if [ "$(cat "$file")" = "$expected" ]; then echo "ok 1 - $name"; passed=$((passed + 1))
  else echo "not ok 1 - $name"; failed=$((failed + 1)); fi
done < tests/cases.txt
printf '1..1\\n# pass %s\\n# fail %s\\n' $passed $failed
[ $failed = 0 ]`;
const FILES = {
  'run.sh': RUNNER,
  'tests/cases.txt': 'rounds tax 1\nconverts rate 2\n',
  tax: '1',
  rate: 'broken',
  total: '5',
};
const FIX = { path: 'total', content: '10' };
const verify = 'sh run.sh';

const runShip = (project) => project.call('ship', { summary: 'Fix' }).then(({ text }) => text, String);

test('a failure from before the task does not block ship or cause a revert, and the receipt records it', async () => {
  const project = createProject(FILES);
  const { text } = await project.call('change', { ...FIX, verify, baseline: true, autoRevert: true, ship: 'Fix' });
  expect(text).toMatch(
    /^FAIL r1 .*\nBaseline, without the edits to total: FAIL \(converts\)\nFailed before the task too: converts\./m,
  );
  expect(text).toContain('Shipped. Passed: `sh run.sh` (r1, except for 1 pre-existing failure)');
  expect(project.read('total')).toBe('10');
  expect((await project.call('change.list')).data).toMatchObject([{ id: 'c1', state: 'applied' }]);
  const { data } = await project.call('receipt.check');
  expect(data).toMatchObject({ valid: true, proves: true, receipt: { version: 2, verdict: 'fail' } });
  expect(data.receipt.baseline).toMatchObject({ verdict: 'fail', preExisting: 1, introduced: 0, outcome: 'proof' });
  for (const [introduced, expected] of [
    [0, /^VALID.*Failures: 1 from before, 0 new/s],
    [1, /^INVALID/],
  ]) {
    project.write({
      'receipt.json': JSON.stringify({ ...data.receipt, baseline: { ...data.receipt.baseline, introduced } }),
    });
    expect((await project.call('receipt.check', { receipt: 'receipt.json' })).text).toMatch(expected);
  }
});

test('a new failure blocks ship, and known failures need no second baseline', async () => {
  const project = createProject(FILES);
  project.write({ tax: '22' });
  await project.call('verify', { command: verify });
  expect((await project.call('verify', { command: verify, baseline: true })).text).toContain(
    'too: converts\nNew failures: rounds',
  );
  expect(await runShip(project)).toContain('failed on these files (rounds)');
  project.write({ tax: '1', total: '10' });
  await project.call('verify', { command: verify });
  expect(await runShip(project)).toMatch(/^Shipped\./);
});

test("a failure that the task's test edits cause is not from before the task", async () => {
  const project = createProject({ ...FILES, rate: '2' });
  const edits = [FIX, { path: 'tests/cases.txt', find: 'tax 1', replace: 'tax 77' }];
  expect((await project.call('change', { edits, verify, baseline: true })).text).toContain('New failures: rounds');
  expect(await runShip(project)).toMatch(/^REFUSED/);
});

test('an old failure that skips a later check is no proof', async () => {
  const project = createProject({ ...FILES, 'lint.sh': 'false' });
  await project.call('change', { ...FIX, verify: `${verify} && sh lint.sh`, baseline: true });
  expect(await runShip(project)).toContain('no check has passed');
  await project.call('verify', { command: `${verify}; sh lint.sh` });
  expect(await runShip(project)).toContain('(r2) failed on these files');
});

test.each([
  ['a compiler', 'bin/tsc', /^Shipped\./],
  ['an unknown program, which may have reported it', 'bin/check', /no check has passed/],
])('an old test failure in a command that first runs %s', async (_, program, expected) => {
  const project = createProject({ ...FILES, [program]: '#!/bin/sh\n' });
  chmodSync(project.path(program), 0o755);
  await project.call('change', { ...FIX, verify: `${program} && ${verify}`, baseline: true });
  expect(await runShip(project)).toMatch(expected);
});

test.each([
  ['the same output', 'cannot load the settings', /^Shipped\./],
  ['other output', 'cannot load the total $(cat total)', /^REFUSED/],
])('a runner that crashes with %s before the task', async (_, message, expected) => {
  const project = createProject({ ...FILES, rate: '2', 'all.sh': `echo "${message}"; exit 3` });
  await project.call('change', { ...FIX, verify: 'sh all.sh', baseline: true });
  expect(await runShip(project)).toMatch(/^REFUSED/);
  await project.call('verify', { command: verify });
  expect(await runShip(project)).toMatch(expected);
});

test('uncommitted edits from before the task stay in the baseline', async () => {
  const project = createProject(FILES);
  project.write({ rate: '2' });
  const { text } = await project.call('change', { ...FIX, verify, baseline: true });
  expect(text).toContain('Baseline, without the edits to total: PASS');
});

test('without edits there is no baseline, and no failure is excused', async () => {
  const project = createProject(FILES);
  expect((await project.call('verify', { command: verify, baseline: true })).text).toContain(
    'No baseline: The task has no edits',
  );
  expect(await runShip(project)).toMatch(/^REFUSED/);
});

test('the edits are restored if the server is killed during the baseline', async () => {
  const project = createProject({ ...FILES, 'wait.sh': 'sleep 400' });
  const server = await project.mcp({ env: { CTXOS_WAIT_SECONDS: '0.05' } });
  project.write({ total: '10', 'added/file': 'new' });
  await server.call('verify', { command: 'sh wait.sh', baseline: true });
  await waitUntil(() => project.read('total') === '5');
  process.kill(server.pid, 'SIGKILL');
  await server.client.close();
  project.commit();
  await project.call('inspect', { paths: ['tax'] });
  expect([project.read('total'), project.read('added/file')]).toEqual(['10', 'new']);
});

const createTestSource = (name, body = '') => `test('${name}', () => { ${body} });\n`;
const NODE_FILES = {
  'total.js': 'module.exports = 5;',
  'cart.test.js': `const test = require('node:test');\n${createTestSource('loads')}`,
  'tax.test.js': `const test = require('node:test');\n${createTestSource('rounds')}`,
};

test('the reply says which new tests fail without the fix', async () => {
  const project = createProject(NODE_FILES);
  const append =
    createTestSource('adds up', "require('node:assert').equal(require('./total.js'), 10)") +
    createTestSource('is vacuous');
  const edits = [
    { path: 'total.js', find: '5', replace: '10' },
    { path: 'cart.test.js', append },
  ];
  const { text, data } = await project.call('change', { edits, verify: 'node --test cart.test.js', baseline: true });
  expect(text).toContain(
    'New tests that fail without the fix: adds up\nNew tests that do NOT fail without the fix: is vacuous',
  );
  expect(text).not.toContain('did NOT run');
  expect(data.verify.receipt.baseline).toMatchObject({ newTests: 2, newTestsFailed: 1 });
});

test.each([
  [createTestSource('is new'), 'node --test tax.test.js', 'the command does not select it'],
  [createTestSource('is new').replace('test', 'test.skip'), 'node --test cart.test.js', 'it was skipped'],
  [`if (false)\n${createTestSource('is new')}`, 'node --test cart.test.js', 'the runner did not list it'],
])('an added test that did not run is reported (%#)', async (append, command, expectedReason) => {
  const project = createProject(NODE_FILES);
  await project.call('change', { path: 'cart.test.js', append });
  expect((await project.call('verify', { command })).text).toMatch(
    new RegExp(`^New test did NOT run: is new \\(cart.test.js:\\d\\): ${expectedReason}`, 'm'),
  );
});

test('with a quiet runner, an added test is reported by its position or an unchanged count', async () => {
  const project = createProject({
    'test_cart.py': 'def test_old():\n    pass\n',
    'quiet.sh': 'echo "1 passed in 0.01s"',
  });
  await project.call('verify', { command: 'sh quiet.sh | cat' });
  const appendTest = async (append) =>
    (await project.call('change', { path: 'test_cart.py', append, verify: 'sh quiet.sh' })).text;
  expect(await appendTest('def helper():\n    def test_inner():\n        pass\n')).toContain(
    'nested in the function helper',
  );
  expect(await appendTest('class Tax:\n    def test_rate(self):\n        pass\n')).toContain('names start with Test');
  expect(await appendTest('class TestCart:\n    def test_total(self):\n        pass\n')).toMatch(
    /Cart.test_total .*as many tests ran as in r1/,
  );
});

test.each(['spec', 'tap'])('a new test fails without the fix if its subtest does (%s reporter)', async (reporter) => {
  const project = createProject(NODE_FILES);
  const assertion = "require('node:assert').equal(require('./total.js'), 10)";
  const edits = [
    { path: 'total.js', find: '5', replace: '10' },
    { path: 'cart.test.js', append: `test('adds up', (t) => t.test('one item', () => { ${assertion} }));\n` },
  ];
  const command = `node --test --test-reporter=${reporter} cart.test.js`;
  expect((await project.call('change', { edits, verify: command, baseline: true })).text).toContain(
    'New tests that fail without the fix: adds up',
  );
});

test('a new test that fails through a chained exception or a decorator fails without the fix', async () => {
  const project = createProject({
    'parse.py': "def parse():\n    try:\n        int('x')\n    except ValueError:\n        raise KeyError('x')\n",
    'wrap.py': 'def wrap(function):\n    return lambda self: function(self)\n',
    'test_parse.py':
      'import unittest\nfrom parse import parse\nfrom wrap import wrap\n\nclass ParseTest(unittest.TestCase):\n    pass\n',
  });
  const replace =
    '    def test_chained(self):\n        parse()\n\n    @wrap\n    def test_wrapped(self):\n        parse()';
  const edits = [
    { path: 'parse.py', find: "int('x')", replace: "int('1234')" },
    { path: 'test_parse.py', find: '    pass', replace },
  ];
  const { text } = await project.call('change', { edits, verify: 'python3 -B -m unittest', baseline: true });
  expect(text).toContain('New tests that fail without the fix: ParseTest.test_chained, ParseTest.test_wrapped');
});
