import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, createTempDirectory } from '../../test/support/project.ts';
import { getHomePath } from '../platform/home.ts';
import { buildResumeBrief } from '../session/resume.ts';
import { writeStateUpdate } from '../session/state-update.ts';
import { recordTaskIntent } from '../session/task-tracking.ts';
import { assertEnabled, listOtherBases, refreshRegistration } from '../workspace/registry.ts';

const createProjectAt = (root, files = {}) => createProject(files, { git: false, root });
const runOperation = async (project, name, input = {}) => project.call(name, input, { via: 'cli' });
const getBriefText = async (project) => (await buildResumeBrief(project.context({ agent: 'new' }), 2000)).text;

async function createBaseAt(root, persona = 'A helper.') {
  const project = createProjectAt(root);
  await writeStateUpdate({ persona }, project.context());
  return project;
}

test('the mesh lists each base with persona, scope, freshness and links', async () => {
  const directory = createTempDirectory();
  const shop = await createBaseAt(
    join(directory, 'shop'),
    'You run the | shop.\nScope: tea and cups\nPrices are in ../books.',
  );
  const books = await createBaseAt(join(directory, 'books'));
  const unrelated = await createBaseAt(join(directory, 'book'));
  await writeStateUpdate({ state: { focus: 'x' } }, shop.context());
  expect(JSON.parse(readFileSync(getHomePath('context-index.json'), 'utf8')).bases).toMatchObject([
    { name: 'book', stale: false, references: [] },
    { name: 'books' },
    { root: shop.root, persona: 'You run the | shop.', scope: 'tea and cups', stale: true, references: [books.root] },
  ]);
  expect(readFileSync(getHomePath('CONTEXT-MESH.md'), 'utf8')).toContain(
    '| You run the \\| shop. | tea and cups | stale |',
  );
  expect(await getBriefText(books)).toContain(`${shop.root}: tea and cups`);
  expect(await getBriefText(shop)).toContain(books.root);
  expect(await getBriefText(unrelated)).not.toContain('Related');
  expect(listOtherBases(shop.base).map(({ root }) => root)).toEqual([unrelated.root, books.root]);
});

test("a clone's links reveal none of the user's other bases", async () => {
  const diary = await createBaseAt(join(createTempDirectory(), 'diary'));
  const clone = createProject({ '.agent-context/STATE.md': 'See [[diary]].' });
  refreshRegistration(clone.base);
  expect((await runOperation(clone, 'bases')).data).toHaveLength(2);
  expect(await getBriefText(clone)).not.toContain(diary.root);
});

test.each([
  ['renamed', (from, to) => renameSync(from, to)],
  [
    'moved to another volume',
    (from, to) => {
      cpSync(from, to, { recursive: true, preserveTimestamps: true });
      rmSync(from, { recursive: true });
    },
  ],
])('a base that is %s retains its data in the home directory', async (_description, move) => {
  const before = await createBaseAt(join(createTempDirectory(), 'old'));
  await recordTaskIntent(before.context(), 'the task');
  writeFileSync(join(before.base.sharedDir, 'trail'), 'kept');
  const root = join(createTempDirectory(), 'new');
  move(before.root, root);
  const after = createProjectAt(root);
  refreshRegistration(after.base);
  expect(await getBriefText(after)).toMatch(/Persona: A helper[\s\S]*the task/);
  expect(readFileSync(join(after.base.sharedDir, 'trail'), 'utf8')).toBe('kept');
  expect((await runOperation(after, 'bases')).data).toMatchObject([{ root }]);
});

test('a copy is a new base, and a deleted one is listed until it is removed', async () => {
  const original = await createBaseAt(join(createTempDirectory(), 'one'));
  await recordTaskIntent(original.context(), 'the task');
  const { sharedDir } = original.base;
  const copy = createProjectAt(join(createTempDirectory(), 'two'));
  cpSync(original.root, copy.root, { recursive: true, preserveTimestamps: true });
  refreshRegistration(copy.base);
  expect(await getBriefText(original)).toMatch(/^Task.*the task/m);
  expect(copy.base.sharedDir).not.toBe(sharedDir);

  rmSync(original.root, { recursive: true });
  expect(listOtherBases(copy.base)).toEqual([]);
  expect((await runOperation(copy, 'bases')).text).toContain(`${original.root} (missing)`);
  await expect(runOperation(copy, 'bases.remove', { base: 'one', purge: true })).rejects.toMatchObject({
    code: 'not_confirmed',
  });
  await runOperation(copy, 'bases.remove', { base: 'one' });
  expect((await runOperation(copy, 'bases')).data).toHaveLength(1);
  expect(existsSync(sharedDir)).toBe(true);
  await runOperation(copy, 'bases.remove', { base: original.root, purge: true, yes: true });
  expect(existsSync(sharedDir)).toBe(false);
});

test('work trees share state, and each has its own task', async () => {
  const main = createProject({ 'a.ts': '' });
  const linked = createProjectAt(join(createTempDirectory(), 'fix'));
  main.git('worktree', 'add', '-q', linked.root);
  await recordTaskIntent(linked.context(), 'the fix');
  await writeStateUpdate({ state: { focus: 'shared' } }, linked.context());
  expect(await getBriefText(linked)).toMatch(/the fix[\s\S]*Focus: shared/);
  expect(await getBriefText(main)).toContain('Focus: shared');
  expect(await getBriefText(main)).not.toContain('the fix');
  expect((await runOperation(main, 'bases')).data).toMatchObject([{ root: main.root }]);
});

test('off disables every base below a directory', async () => {
  const directory = createTempDirectory();
  const [nestedProject, otherProject] = [
    await createBaseAt(join(directory, 'client')),
    await createBaseAt(createTempDirectory()),
  ];
  await runOperation(otherProject, 'off', { folder: directory });
  expect(() => assertEnabled(nestedProject.base)).toThrow('ctxos is off');
  expect(listOtherBases(otherProject.base)).toEqual([]);
  expect(readFileSync(getHomePath('CONTEXT-MESH.md'), 'utf8')).not.toContain('client');
  expect((await runOperation(nestedProject, 'status')).data.off).toBe(true);
  await expect(runOperation(nestedProject, 'on')).rejects.toThrow(`ctxos on ${directory}`);
  await runOperation(nestedProject, 'on', { folder: directory });
  expect(listOtherBases(otherProject.base)).toHaveLength(1);
});
