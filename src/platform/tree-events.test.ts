import { readdirSync, renameSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createProject } from '../../test/support/project.ts';
import { DirectoryWatcher } from './watcher.ts';

async function watchRecursively(files) {
  const project = createProject(files, { git: false });
  const filter = { accepts: () => true, enter: vi.fn(() => filter) };
  const watcher = new DirectoryWatcher(project.root, { longLived: true, minRecursiveWatchFiles: 1, filter });
  onTestFinished(() => watcher.close());
  await watcher.takeChanges();
  await watcher.takeChanges();
  filter.enter.mockClear();
  return { project, watcher, countScannedDirectories: () => filter.enter.mock.calls.length };
}

test('a recursive watch reports an edit, a rename and a deletion without a scan, and leaves no file', async () => {
  const { project, watcher, countScannedDirectories } = await watchRecursively({ 'a/1': '', 'b/2': '', 'c/3': '' });
  project.write({ 'a/1': 'edited' });
  renameSync(project.path('b/2'), project.path('b/4'));
  rmSync(project.path('c/3'));
  const { changed, removed } = await watcher.takeChanges();
  expect([[...changed.keys()].sort(), removed.sort()]).toEqual([
    ['a/1', 'b/4'],
    ['b/2', 'c/3'],
  ]);
  expect(countScannedDirectories()).toBe(0);
  expect(readdirSync(project.root)).toEqual(['a', 'b', 'c']);
});

test('a burst of events makes the next call scan the tree', async () => {
  const { project, watcher, countScannedDirectories } = await watchRecursively({ 'a/1': '', 'b/2': '' });
  const paths = Array.from({ length: 100 }, (_, index) => `a/new${index}`);
  project.write(Object.fromEntries(paths.map((path) => [path, 'text'])));
  expect([...(await watcher.takeChanges()).changed.keys()]).toEqual(expect.arrayContaining(paths));
  expect(countScannedDirectories()).toBe(3);
});
