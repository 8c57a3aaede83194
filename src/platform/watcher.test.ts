import { rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createProject } from '../../test/support/project.ts';
import { DirectoryWatcher } from './watcher.ts';

test('the first scan removes known files that are gone, and on Linux it is the only scan', async () => {
  const project = createProject({ 'a/1': '', 'b/2': '' }, { git: false });
  const filter = { accepts: () => true, enter: vi.fn(() => filter) };
  const known = ['a/1', 'gone/3'].map((path) => [path, 'outdated']);
  const watcher = new DirectoryWatcher(project.root, { longLived: true, known, filter });
  onTestFinished(() => watcher.close());
  expect((await watcher.takeChanges()).removed).toEqual(['gone/3']);

  project.write({ 'a/1': 'edited' });
  rmSync(project.path('b/2'));
  const { changed, removed } = await watcher.takeChanges();
  expect([[...changed.keys()], removed]).toEqual([['a/1'], ['b/2']]);
  expect(filter.enter).toHaveBeenCalledTimes(process.platform === 'linux' ? 3 : 6);
});
