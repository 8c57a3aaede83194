import { mkdirSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { createProject } from '../../test/support/project.ts';
import { listGitFiles } from './file-listing-cache.ts';

afterEach(() => vi.unstubAllEnvs());

async function createListedProject() {
  const project = createProject({ 'src/a.js': '', '.gitignore': '*.log\n' });
  project.write({ 'logs/run.log': '', 'draft.txt': '' });
  mkdirSync(project.path('empty/nested'), { recursive: true });
  await sleep(20);
  expect(listGitFiles(project.base).sort()).toEqual(['.gitignore', 'draft.txt', 'src/a.js']);
  return project;
}

test('an edit of an existing file needs no git process', async () => {
  const project = await createListedProject();
  project.write({ 'src/a.js': '1' });
  vi.stubEnv('PATH', '');
  expect(listGitFiles(project.base)).toContain('src/a.js');
});

test.each(['b.js', 'src/b.js', 'new/b.js', 'logs/b.js', 'empty/nested/b.js'])(
  'the new file %s is listed',
  async (path) => {
    const project = await createListedProject();
    project.write({ [path]: '' });
    expect(listGitFiles(project.base)).toContain(path);
  },
);

test('a changed ignore file and a deleted file change the list', async () => {
  const project = await createListedProject();
  project.write({ '.gitignore': '' });
  expect(listGitFiles(project.base)).toContain('logs/run.log');
  rmSync(project.path('draft.txt'));
  expect(listGitFiles(project.base)).not.toContain('draft.txt');
});
