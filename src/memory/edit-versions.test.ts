import { expect, test } from 'vitest';
import { createMemoryProject } from '../../test/support/memory.ts';

const editInApp = (project, input) => project.call('memory.edit', input, { via: 'app', client: 'app' });

test('an edit with an outdated version is a conflict, and one without a version is applied', async () => {
  const project = createMemoryProject();
  const id = await project.remember('Staging uses port 1');
  const [{ version }] = (await project.person('memory.list')).data;
  await editInApp(project, { id, text: 'Staging uses port 2', ifVersion: version });
  await expect(editInApp(project, { id, text: 'Staging uses port 3', ifVersion: version })).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining('port 2'),
  });
  expect(await project.recall('staging')).toContain('port 2');
  await project.person('memory.edit', { id, text: 'Staging uses port 4' });
  expect(await project.recall('staging')).toContain('port 4');
});

test('the CLI compares with the version that it last showed', async () => {
  const project = createMemoryProject();
  const id = await project.remember('Staging uses port 1');
  const path = await project.fileOf(id);
  await project.person('memory.get', { id });
  project.write({ [path]: project.read(path).replace('port 1', 'port 22') });
  await expect(project.person('memory.edit', { id, text: 'Port 3' })).rejects.toMatchObject({ code: 'conflict' });
  expect(project.read(path)).toContain('port 22');
  for (const text of ['Port 3', 'Port 4']) await project.person('memory.edit', { id, text });
  expect(project.read(path)).toContain('Port 4');
});
