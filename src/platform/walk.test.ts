import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';
import { listDirectory, listFilesRecursive, walkDirectory } from './walk.ts';

const FILES = { 'b.txt': '', 'a/z.txt': '', 'a/deep/x.txt': '', 'vendor/y.txt': '' };

test('walks breadth-first in name order, and does not enter an excluded directory', () => {
  const { root } = createProject(FILES, { git: false });
  const entries = [...walkDirectory(root, { exclude: ({ path }) => path === 'vendor' })];
  expect(entries.map(({ path, depth }) => `${depth} ${path}`)).toEqual([
    '1 a',
    '1 b.txt',
    '2 a/deep',
    '2 a/z.txt',
    '3 a/deep/x.txt',
  ]);
});

test('does not follow a symbolic link, and treats a missing directory as empty', () => {
  const project = createProject(FILES, { git: false });
  symlinkSync(project.root, project.path('a/loop'));
  expect(listFilesRecursive(project.root).sort()).toEqual(Object.keys(FILES).sort());
  expect(listDirectory(project.path('missing'))).toEqual([]);
  expect(listFilesRecursive(project.path('b.txt'))).toEqual([]);
});
