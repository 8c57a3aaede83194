import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createMemoryProject } from '../../test/support/memory.ts';
import { updateMovedAnchors } from '../memory/anchor-lookup.ts';

const CACHE_SOURCE = `export class Cache {
  get(key: string) {
    return this.entries[key];
  }
  clear() {
    this.entries = {};
  }
}
`;

async function createAnchoredProject(about = 'src/cache.ts#Cache.get') {
  const project = createMemoryProject({ 'src/cache.ts': CACHE_SOURCE, 'src/other.ts': 'export const other = 1;\n' });
  const id = await project.remember('It may hand out stale values', { about: [about] });
  const findMemoryLine = async (target) =>
    (await project.agent('inspect', { paths: [target] })).text.split('\n').find((line) => line.includes(id));
  return { project, id, findMemoryLine };
}

test('only a change to the anchored symbol sets re-verify, and confirm clears it', async () => {
  const { project, id, findMemoryLine } = await createAnchoredProject();
  expect(await findMemoryLine('src/other.ts')).toBeUndefined();
  expect(await findMemoryLine('src/cache.ts#Cache.clear')).toBeUndefined();
  project.write({ 'src/cache.ts': `// A cache.\n${CACHE_SOURCE.replace('= {}', '= null')}`.replaceAll('\n', '\r\n') });
  expect(await findMemoryLine('src/cache.ts#Cache.get')).toMatch(/Cache.get; unreviewed\)$/);
  project.write({ 'src/cache.ts': CACHE_SOURCE.replace('[key]', '[key] ?? 0') });
  expect(await findMemoryLine('src/cache.ts')).toContain('re-verify');
  expect(await project.recall('stale values')).toContain('re-verify');
  await project.agent('memory.confirm', { id });
  expect(await findMemoryLine('src/cache.ts')).not.toContain('re-verify');
  project.write({ 'src/cache.ts': 'export class Cache {}\n' });
  expect(await findMemoryLine('src/cache.ts')).toMatch(/gone.*re-verify/);
  await expect(project.agent('memory.confirm', { id })).rejects.toMatchObject({ code: 'anchor_gone' });
});

test('an anchor follows moves and renames, made inside or outside ctxos', async () => {
  const { project, findMemoryLine } = await createAnchoredProject();
  await project.agent('change', { path: 'src/cache.ts', moveTo: 'lib/store.ts' });
  project.write({ 'lib/store.ts': CACHE_SOURCE.replace('get(', 'lookUp(') });
  await updateMovedAnchors(project.context(), [
    { from: 'lib/store.ts', to: 'lib/store.ts', symbol: 'Cache.get', renamed: 'lookUp' },
  ]);
  expect(await findMemoryLine('lib/store.ts')).toContain('lib/store.ts#Cache.lookUp; unreviewed)');
  renameSync(project.path('lib/store.ts'), project.path('src/moved.ts'));
  expect(await findMemoryLine('src/moved.ts')).toContain('src/moved.ts#Cache.lookUp; unreviewed)');
});

test.each(['#Cache.get', 'src/cache.ts#get', 'src/cache.ts:2-4', 'src', 'src/c*.ts'])(
  '%s anchors a fact',
  async (about) => {
    const { project, id } = await createAnchoredProject(about);
    expect((await project.agent('explore', { intent: 'change Cache.get' })).text).toContain(id);
  },
);

test('a slot anchors a fact, and an unresolved target does not prevent the write', async () => {
  const { project } = await createAnchoredProject();
  const [slot] = (await project.agent('explore', { intent: 'change the cache' })).text.match(/S\d+/);
  const { text, data } = await project.agent('remember', {
    text: 'Clearing is cheap',
    about: [slot, '../out.ts', '#nope'],
  });
  expect(text.match(/Not anchored/g)).toHaveLength(2);
  expect((await project.agent('memory.get', { id: data.ids[0] })).text).toContain('about: src/cache.ts#Cache');
});
