import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createProject, createTempDirectory } from '../../test/support/project.ts';
import { SegmentCache } from '../memory/recall/segment-cache.ts';

const FACTS = [
  'The production database is backed up every night at two.',
  'Dana is allergic to peanuts and shellfish.',
  'Invoices are rounded to whole cents.',
];

test('a model matches paraphrases, and forget deletes the vectors', { timeout: 240_000 }, async () => {
  const project = createProject();
  const { call } = await project.mcp();
  const { text } = await call('remember', { facts: FACTS.map((fact) => ({ text: fact, type: 'domain' })) });
  const query = 'which food makes a colleague sick?';
  expect((await call('recall', { query })).text).toBe('No matches.');
  expect((await call('ops', { action: 'models.install' })).text).toContain('people_only');

  expect((await project.cli(['models', 'install'])).stdout).toContain('3 texts');
  expect((await project.cli(['recall', 'seafood and nut allergies'])).stdout).toContain('peanuts');
  expect((await project.cli(['recall', 'copies of live data'])).stdout).toMatch(/^[^\n]*backed up[^\n]*\n$/);
  expect((await project.cli(['recall', 'orbital mechanics of comets'])).stdout).toBe('No matches.\n');

  await call('recall', { query: 'invoices' });
  await vi.waitFor(
    async () => expect((await call('ops', { action: 'models.status' })).text).toContain('loaded'),
    30_000,
  );
  await call('remember', { facts: [{ text: 'The office dog is a beagle called Toast.', type: 'domain' }] });
  expect((await call('recall', { query: 'pet puppy at work' })).text).toContain('beagle');

  const cacheDirectory = join(process.env.CTXOS_HOME, 'cache');
  const indexPaths = readdirSync(cacheDirectory, { recursive: true }).filter((path) =>
    /recall-memories-\d+\.db$/.test(path),
  );
  const listVectorRows = () =>
    indexPaths.flatMap((path) =>
      SegmentCache.open(join(cacheDirectory, path, '..'), 'memories').database.all('SELECT 1 FROM vectors'),
    );
  expect(listVectorRows()).toHaveLength(4);
  await project.cli(['memory', 'forget', text.match(/m_\w+/g)[1], '--yes']);
  expect(listVectorRows()).toHaveLength(0);
  expect((await call('recall', { query: 'seafood and nut allergies' })).text).toBe('No matches.');

  // A model can be installed from a directory. An invalid one does not replace the installed model.
  const [modelDirectory, directory] = [join(process.env.CTXOS_HOME, 'models/embedding'), createTempDirectory()];
  cpSync(modelDirectory, directory, { recursive: true });
  writeFileSync(join(directory, 'model.onnx'), 'not a model');
  expect((await project.cli(['models', 'install', directory])).stderr).toContain("can't be run");
  expect((await project.cli(['models', 'status'])).stdout).toContain('MiniLM');
  writeFileSync(join(directory, 'model.onnx'), readFileSync(join(modelDirectory, 'model.onnx')));
  expect((await project.cli(['models', 'install', directory])).stdout).toContain(`Installed ${directory}`);

  await project.cli(['models', 'remove']);
  expect(existsSync(modelDirectory)).toBe(false);
  expect((await call('recall', { query: 'pet puppy at work' })).text).toBe('No matches.');
});
