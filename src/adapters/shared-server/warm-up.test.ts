import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createMemoryProject } from '../../../test/support/memory.ts';
import { CLI_CALLER } from '../../../test/support/project.ts';
import { getIndexer } from '../../code/index/code-index.ts';
import { listFilesRecursive } from '../../platform/walk.ts';
import { runSampleQueries, runWarmUpQuery } from './warm-up.ts';

test('a warm-up records no read of the memories that its query matches', async () => {
  const project = createMemoryProject({ 'config.ts': 'export const defaultConfigOption = 1;\n' });
  await project.call('remember', { text: 'The default value of the config option is 1', about: ['config.ts'] });
  const readTrail = async () => (await project.call('audit-trail.list', {}, CLI_CALLER)).text;
  const trail = await readTrail();
  await runWarmUpQuery(project.base);
  expect(await readTrail()).toBe(trail);
});

test('sample queries wait for calls, and leave no task, slot, usage count or audit entry', async () => {
  const project = createMemoryProject({
    'cart.ts': 'export function computeCartTotal() {\n  return 1;\n}\n',
    'tax.ts': 'export function computeTax() {\n  return 2;\n}\n',
  });
  const facts = [{ text: 'computeCartTotal returns whole cents', about: ['cart.ts'] }, { text: 'Fix computeTax last' }];
  await project.call('remember', { facts });
  const indexer = getIndexer(project.base, { longLived: true });
  await indexer.open();
  indexer.flushWrites();
  const { stateDir, sharedDir, storeDir } = project.base;
  const readState = () =>
    [stateDir, sharedDir, storeDir].flatMap((directory) =>
      listFilesRecursive(directory).map((path) => [path, readFileSync(join(directory, path), 'latin1')]),
    );
  const [state, waitUntilIdle] = [readState(), vi.fn(async () => {})];
  await runSampleQueries(project.base, waitUntilIdle);
  // Once at the start, then before each query. A slow first query is the only one.
  expect(waitUntilIdle.mock.calls.length).toBeGreaterThanOrEqual(2);
  expect(readState()).toEqual(state);
});
