import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waitUntil } from '../../test/support/processes.ts';
import { createProject, createTempDirectory } from '../../test/support/project.ts';
import { applyEdits } from '../code/edit/apply-edits.ts';

const EDIT = { path: 'a.txt', find: 'two', replace: 'two  2' };
const FILES = { 'a.txt': 'one\ntwo\nthree\n', 'b.txt': 'x  y\n', 'c.txt': 'notes\n' };

/** Returns a failing command that waits for `finish`, and a function that waits for its start. */
function createPausedCommand() {
  const signals = createProject({}, { git: false, root: createTempDirectory() });
  return {
    verify: `touch ${signals.path('started')}; until [ -e ${signals.path('go')} ]; do sleep 0.02; done; false`,
    waitForStart: () => waitUntil(() => existsSync(join(signals.root, 'started'))),
    finish: () => signals.write({ go: '' }),
  };
}

test('no two versions of a file share a size and an mtime second, and none is dated in the future', async () => {
  const project = createProject({ 'a.py': 'x > 1' }, { git: false });
  const contentByCacheKey = new Map();
  const recordVersion = () => {
    const { size, mtimeMs } = statSync(project.path('a.py'));
    expect(mtimeMs).toBeLessThanOrEqual(Date.now() + 1);
    const content = project.read('a.py');
    expect(contentByCacheKey.getOrInsert(`${size} ${Math.floor(mtimeMs / 1000)}`, content)).toBe(content);
  };
  recordVersion();
  for (const [operation, input] of [
    ['change', { path: 'a.py', content: 'x < 1' }],
    ['change.undo', {}],
    ['change', { path: 'a.py', content: 'x >= 1' }],
    ['change', { path: 'a.py', content: 'x < 2' }],
    ['change', { path: 'a.py', delete: true }],
    ['change', { path: 'a.py', content: 'x < 3' }],
  ]) {
    await project.call(operation, input);
    if (project.exists('a.py')) recordVersion();
  }
  // Releasing the marker of a pending change leaves it as a killed process would.
  const { pending } = await applyEdits(project.context(), [{ path: 'a.py', content: 'x < 4' }], { isPending: true });
  recordVersion();
  pending.release();
  await project.call('inspect', { paths: ['a.py'] });
  expect(project.read('a.py')).toBe('x < 3');
  recordVersion();
});

test("autoRevert also reverts the command's own rewrite, and keeps it for reapply", async () => {
  const project = createProject({ ...FILES, 'format.sh': "perl -pi -e 's/ +/ /g' a.txt b.txt; echo more >> c.txt" });
  const { text } = await project.call('change', { ...EDIT, verify: 'sh format.sh && false', autoRevert: true });
  expect(text).toContain("Reverted c1, and the command's rewrite of a.txt, b.txt (c2).");
  expect(project.git('diff', '--name-only')).toBe('c.txt\n');
  await project.call('change', { edits: [{ reapply: 'c1' }, { reapply: 'c2' }] });
  expect([project.read('a.txt'), project.read('b.txt')]).toEqual(['one\ntwo 2\nthree\n', 'x y\n']);
});

test("autoRevert does not overwrite someone else's edit of the same lines", async () => {
  const project = createProject(FILES);
  const { verify, waitForStart, finish } = createPausedCommand();
  const pendingResult = project.call('change', { ...EDIT, verify, autoRevert: true });
  await waitForStart();
  project.write({ 'a.txt': 'one\nmine\nthree\n' });
  finish();
  expect((await pendingResult).text).toContain('c1 was NOT reverted');
  expect(project.read('a.txt')).toBe('one\nmine\nthree\n');
});

test('autoRevert reverts a failure that the shell masks', async () => {
  const project = createProject({ ...FILES, 'fail.sh': 'exit 1' });
  const { text } = await project.call('change', { ...EDIT, verify: 'sh fail.sh || true', autoRevert: true, ship: 'x' });
  expect(text).toMatch(/Proves nothing.*\nReverted c1[^\n]*$/);
});

test('recovery does not revert a change once HEAD has moved', async () => {
  const project = createProject(FILES);
  const server = await project.mcp({ env: { CTXOS_WAIT_SECONDS: '0.05' } });
  await server.call('change', { ...EDIT, verify: 'sleep 400', autoRevert: true });
  process.kill(server.pid, 'SIGKILL');
  project.commit();
  await server.client.close();
  expect((await project.call('inspect', { paths: ['b.txt'] })).text).toContain('NOT reverted: HEAD has moved');
  expect(project.git('diff', '--name-only')).toBe('');
});

test.each([[[EDIT]], [[EDIT, { path: 'new.txt', content: 'untracked' }]]])(
  'an undo during a stash can be repeated after it (%#)',
  async (edits) => {
    const project = createProject(FILES);
    await project.call('change', { edits });
    project.git('stash');
    await project.call('change.undo');
    project.git('stash', 'pop');
    expect((await project.call('change.undo')).text).toMatch(/^Undid c1: a.txt/);
    expect(project.git('status', '--porcelain')).toBe('');
  },
);
