// What a released version stored must open whole in every later one. The fixture is never regenerated.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { extractFormatFixture } from './support/format-fixture.ts';
import { startNodeHub } from './support/hub.ts';
import { createTempDirectory, runCli } from './support/project.ts';

const createCliRunner =
  (cwd, env = {}) =>
  async (...args) => {
    const { status, stdout, stderr } = await runCli(args, { cwd, env });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };

const SHARED_MEMORIES = ['Staging listens on port 7312', 'Totals are whole cents'];

async function expectSharedData(runCtxos) {
  const memories = JSON.parse(await runCtxos('memory', 'list', '--json'));
  expect(memories.map(({ text }) => text)).toEqual(expect.arrayContaining(SHARED_MEMORIES));
  expect(await runCtxos('artifact', 'read', 'm_r2q3jjk6')).toContain('peaked at 900 requests');
  expect(await runCtxos('state', 'show')).toContain('Quantities in totals');
  expect(await runCtxos('journal', 'list')).toContain('totals ignore quantities');
  expect(await runCtxos('map', 'show')).toContain('Checkout: Totals');
  expect(await runCtxos('plan', 'show')).toMatch(/Add prices.*echo checked.*Multiply/s);
  expect(await runCtxos('doc', 'show', 'money-is-never-a-float')).toContain('Money is never a float');
}

test('a store and a home of format 1', async () => {
  const directory = extractFormatFixture();
  const runCtxos = createCliRunner(join(directory, 'shop'), { CTXOS_HOME: join(directory, 'home') });
  await expectSharedData(runCtxos);
  expect(await runCtxos('memory', 'get', 'm_nh76q03x')).toContain('m_rs0japkb');
  expect(await runCtxos('recall', 'payroll')).toContain('on the third');
  expect(await runCtxos('recall', 'commit subjects')).toContain('[m_9cx29sgm]');
  expect(await runCtxos('recall', 'heron')).toContain('[walk/1]');
  expect(await runCtxos('inspect', 'src/cart.js#total')).toMatch(/^(?!.*re-verify).*whole cents/s);
  expect(await runCtxos('audit-trail', 'list', 'm_00qgh0ws')).toContain('write');
  await runCtxos('audit-trail', 'verify');
  await runCtxos('receipt', 'check', 'r1');
  expect(await runCtxos('import', 'list')).toContain('i_5z9cts');
  expect(await runCtxos('change', 'diff', 'c1')).toContain('+// The cart.');
});

test('a bundle of format 1', async () => {
  const runCtxos = createCliRunner(createTempDirectory());
  await runCtxos('import', join(extractFormatFixture(), 'bundle.zip'), '--trust');
  await expectSharedData(runCtxos);
  expect(await runCtxos('recall', 'heron')).toContain('[walk/1]');
});

test("a hub's database of format 1", async () => {
  const hub = await startNodeHub(join(extractFormatFixture(), 'hub.db'));
  onTestFinished(hub.stop);
  const runCtxos = createCliRunner(createTempDirectory(), {
    CTXOS_HUB_TOKEN: await hub.token('shop', 'reader', 'second'),
  });
  await runCtxos('hub', 'connect', hub.url, '--project', 'shop');
  await expectSharedData(runCtxos);
  expect(await runCtxos('hub', 'tokens', '--project', 'shop', '--database', hub.database)).toContain('first');
});
