import { expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';

test('index counts files by language, and parses each distinct content once', async () => {
  const project = createProject({
    'a.py': 'def a(): ...\n',
    'b.ts': 'export const b = 1;\n',
    'copy.ts': 'export const b = 1;\n',
    'notes.txt': 'text\n',
    'data.bin': '\0',
  });

  const firstBuild = await project.call('index', {}, { via: 'cli' });
  expect(firstBuild.text).toBe(
    'Indexed 4 files: typescript 2, python 1, other text 1. Newly parsed: 2.\n' +
      'Skipped: 1 (binary, over 10 MB, credentials or links).',
  );
  expect((await project.call('index', {}, { via: 'cli' })).data).toEqual({
    files: 5,
    searchable: 4,
    parsed: 0,
    languages: { typescript: 2, python: 1, 'other text': 1 },
  });
});
