import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, watch } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { CLI_PATH, createProject, createTempDirectory } from '../../test/support/project.ts';

const createProjectWithoutGit = (files) => createProject(files, { git: false });
const undoChange = (project, args = {}, caller = {}) => project.call('change.undo', args, caller);
const LINES = 'one\ntwo\nthree\nfour\n';
const createNodeCommand = (code) => `node -e "${code}"`;

function readTreeContents({ root }) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => !path.startsWith('.agent-context'));
  return Object.fromEntries(
    paths
      .sort()
      .map((path) => [
        path,
        statSync(join(root, path)).isFile() ? readFileSync(join(root, path), 'latin1') : 'directory',
      ]),
  );
}

test('any list of edits is applied atomically, and undo and reapply restore the exact contents', async () => {
  const path = fc.constantFrom('a.txt', 'b.txt', 'd/c.txt', 'd', 'new/deep/e.txt');
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '\r\n', 'é', '$&'), maxLength: 6 });
  const edit = fc.oneof(
    fc.record({ path, content: text }),
    fc.record({ path, append: text }),
    fc.record({ path, find: fc.constantFrom('a', 'b\n'), replace: text, all: fc.constant(true) }),
    fc.record({ path, delete: fc.constant(true) }),
    fc.record({ path, moveTo: path }),
  );
  let appliedCount = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), async (edits) => {
      const project = createProjectWithoutGit({
        'a.txt': '\ufeffa\r\nb\n',
        'b.txt': Buffer.from('a\xe9b\n', 'latin1'),
        'd/c.txt': 'ab\n',
      });
      const before = readTreeContents(project);
      const id = await project.call('change', { edits }).then(
        ({ data }) => data.id,
        () => undefined,
      );
      if (!id) return void expect(readTreeContents(project)).toEqual(before);
      appliedCount++;
      const after = readTreeContents(project);
      await undoChange(project);
      expect(readTreeContents(project)).toEqual(before);
      await project.call('change', { reapply: id });
      expect(readTreeContents(project)).toEqual(after);
    }),
    { seed: 11, numRuns: 120 },
  );
  expect(appliedCount).toBeGreaterThan(25);
});

test('undo preserves later edits, and writes nothing if they conflict', async () => {
  const project = createProjectWithoutGit({ 'a.txt': LINES, 'b.txt': LINES });
  await project.call('change', {
    edits: ['a.txt', 'b.txt'].map((path) => ({ path, find: 'two', replace: '2' })),
  });
  project.write({ 'a.txt': 'zero\none\n2\nthree\n4\n', 'b.txt': 'one\nII\nthree\nfour\n' });
  const contentsBeforeUndo = readTreeContents(project);
  await expect(undoChange(project)).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining('b.txt'),
  });
  expect(readTreeContents(project)).toEqual(contentsBeforeUndo);
  project.write({ 'b.txt': LINES.replace('two', '2') });
  await undoChange(project);
  expect([project.read('a.txt'), project.read('b.txt')]).toEqual(['zero\none\ntwo\nthree\n4\n', LINES]);
});

test("an agent's undo defaults to its own change, and change.diff shows a deleted file", async () => {
  const project = createProjectWithoutGit({ 'a.txt': LINES, 'b.txt': LINES });
  await project.call('change', { path: 'a.txt', delete: true });
  await project.call('change', { path: 'b.txt', append: 'five' }, { agent: 'agent-2' });
  expect((await project.call('change.diff')).text).toContain('+++ /dev/null\n@@ -1,4 +0,0 @@\n-one');
  await undoChange(project);
  expect([project.read('a.txt'), project.read('b.txt')]).toEqual([LINES, `${LINES}five\n`]);
});

test('autoRevert reverts a failing change, which reapply restores', async () => {
  const project = createProject({ 'a.txt': LINES });
  const verify = createNodeCommand("process.exit(/2[^]*4/.test(fs.readFileSync('a.txt')) ? 0 : 1)");
  const failed = await project.call('change', {
    path: 'a.txt',
    find: 'two',
    replace: '2',
    verify,
    autoRevert: true,
  });
  expect(failed.text).toMatch(/^FAIL.*Reverted c1.*reapply/ms);
  expect(project.read('a.txt')).toBe(LINES);
  const edits = [{ reapply: 'c1' }, { path: 'a.txt', find: 'four', replace: '4' }];
  expect((await project.call('change', { edits, verify, autoRevert: true })).text).toMatch(/^PASS/m);
  expect(project.read('a.txt')).toBe('one\n2\nthree\n4\n');
});

test('a pending change locks its files, and the next start reverts it if the server dies', async () => {
  const project = createProject({ 'a.txt': LINES, 'b.txt': LINES });
  const markerPath = join(createTempDirectory(), 'started');
  const server = await project.mcp();
  const verify = createNodeCommand(`fs.writeFileSync('${markerPath}', ''); setTimeout(() => {}, 8000)`);
  server.call('change', { path: 'a.txt', find: 'two', replace: '2', verify, autoRevert: true }).catch(() => {});
  await vi.waitUntil(() => existsSync(markerPath), 30_000);
  await expect(project.call('change', { path: 'a.txt', append: 'x' })).rejects.toMatchObject({
    code: 'revert_pending',
  });
  await project.call('change', { path: 'b.txt', append: 'x' });

  process.kill(server.pid, 'SIGKILL');
  const restartedServer = await project.mcp();
  await vi.waitUntil(() => project.read('a.txt') === LINES, 30_000);
  expect((await restartedServer.call('inspect', { paths: ['b.txt'] })).text).toContain('c1 was reverted');
});

test('a kill in mid-write leaves no partial edit', async () => {
  const names = Array.from({ length: 400 }, (_, index) => `f${index}.txt`);
  const originalFiles = Object.fromEntries([...names, 'from.txt'].map((name) => [name, 'old\n']));
  const edits = [...names.map((path) => ({ path, content: 'new\n' })), { path: 'from.txt', moveTo: 'to.txt' }];

  /** Kills `ctxos change` once it has written f3.txt, and returns the project if that left only some files written. */
  async function interruptChange() {
    const project = createProjectWithoutGit(originalFiles);
    const child = spawn(process.execPath, [CLI_PATH, 'change', '--input', '-'], { cwd: project.root });
    const watcher = watch(project.root, (_, name) => name === 'f3.txt' && child.kill('SIGKILL'));
    child.stdin.end(JSON.stringify({ edits }));
    await new Promise((resolve) => child.on('close', resolve));
    watcher.close();
    expect(project.read('f3.txt')).toBe('new\n');
    return names.some((name) => project.read(name) === 'old\n') ? project : undefined;
  }

  // On a fast disk the change can finish before the signal arrives, which tests nothing.
  let project;
  for (let attempt = 0; attempt < 10 && !project; attempt++) project = await interruptChange();
  expect(project, 'no attempt was killed in mid-write').toBeDefined();

  const { services } = project.context();
  const publish = vi.fn(services.publish);
  const { text } = await project.call('inspect', { paths: ['f3.txt'] }, {}, { services: { ...services, publish } });
  // The interrupted change published no move, so recovery must not invert it.
  expect(publish.mock.calls.filter(([, name]) => name === 'FilesChanged').map(([, , event]) => event)).toEqual([
    { cause: 'recovery', paths: expect.arrayContaining(['f3.txt', 'from.txt']), moves: [] },
  ]);
  expect(readTreeContents(project)).toEqual(originalFiles);
  expect(text).toContain('rolled back');
  expect((await project.call('change.list')).data).toMatchObject([{ id: 'c1', state: 'reverted' }]);
});
