import { expect, test } from 'vitest';
import { createProject } from '../../../test/support/project.ts';
import { loadCommitHistory, parseCommitLog, readCommitLog } from './history.ts';

test('incrementally loaded history equals a full read', async () => {
  const project = createProject({ 'cart.js': '' });
  for (const name of ['tax', 'pay', 'ship']) {
    await loadCommitHistory(project.base);
    project.write({ [`${name}.js`]: '' });
    project.commit(`Fix rounding in ${name}`);
  }
  const history = await loadCommitHistory(project.base);
  expect(history.commits.map(({ paths }) => paths.join())).toEqual(['ship.js', 'pay.js', 'tax.js', 'cart.js']);
  expect(history).toEqual(parseCommitLog(await readCommitLog(project.root, 'HEAD')));
});
