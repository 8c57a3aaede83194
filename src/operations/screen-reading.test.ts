import { expect, test } from 'vitest';
import { CLI_CALLER, createProject } from '../../test/support/project.ts';

const APP_CALLER = { via: 'app', client: 'app' };
const callAsApp = async (project, name, input) => (await project.call(name, input, APP_CALLER)).data;

test('an overflow station has only its own files and memories, and a search finds it by a grouped name', async () => {
  const names = Array.from({ length: 24 }, (_, index) => `part${index}`);
  const project = createProject({
    ...Object.fromEntries(names.map((name) => [`src/${name}.ts`, `export const ${name} = '${'x'.repeat(300)}';\n`])),
    'src/core/core.ts': `export const core = '${'x'.repeat(3000)}';\n`,
    'src/core.test.ts': 'test("core", () => {});\n',
    'src/tiny/small.ts': 'export {};\n',
  });
  await project.call('map.derive');
  await project.call('remember', { text: 'The core is frozen', about: ['src/core/core.ts'] });
  await project.call('remember', { text: 'Deprecated since May', about: ['src/tiny/small.ts'] });
  const [overflow] = (await callAsApp(project, 'screen.search', { query: 'tiny' })).results;
  expect(overflow).toMatchObject({ kind: 'station', title: expect.stringMatching(/, …$/) });

  const { blocks } = await callAsApp(project, 'map.show');
  const station = await callAsApp(project, 'screen.station', { block: overflow.id });
  const otherAnchors = blocks.flatMap(({ id, anchors }) => (id === overflow.id ? [] : anchors));
  const groupedPaths = names.map((name) => `src/${name}.ts`).filter((path) => !otherAnchors.includes(path));
  expect(station.sources.map(({ path }) => path)).toEqual([...groupedPaths.sort(), 'src/tiny/small.ts']);
  expect(station.memories.map(({ text }) => text)).toEqual(['Deprecated since May']);
  expect((await project.call('block.show', { block: overflow.id })).text).not.toContain('frozen');

  await project.call('block.add', { name: 'Everything', anchors: ['src'] });
  expect((await callAsApp(project, 'screen.station', { block: 'Everything' })).sources).toHaveLength(27);
});

test('browsing is recorded once, hidden from the audit trail, and not counted as usage', async () => {
  const project = createProject({ 'tax.ts': 'export const rate = 1;\n' });
  await project.call('remember', { text: 'The tax rate is flat', about: ['tax.ts#rate'] });
  await project.call('block.add', { name: 'Tax', anchors: ['tax.ts'] });
  project.write({ 'tax.ts': 'export const rate = 2;\n' });
  const readUsage = () =>
    Promise.all(
      ['audit-trail.list', 'scorecard', 'stats', 'feedback.list'].map(
        async (name) => (await project.call(name, {}, CLI_CALLER)).text,
      ),
    );
  const usage = await readUsage();
  for (const query of ['levy', 'tax rate', 'flat tax']) {
    await callAsApp(project, 'recall', { query });
    await callAsApp(project, 'screen.search', { query });
    await callAsApp(project, 'inspect', { paths: ['tax.ts'] });
  }
  expect((await callAsApp(project, 'screen.station', { block: 'Tax' })).memories).toMatchObject([{ isStale: true }]);
  expect(await readUsage()).toEqual(usage);
  const { data } = await project.call('audit-trail.list', { browsing: true, client: 'app' }, CLI_CALLER);
  expect(data).toMatchObject([{ event: 'read' }]);
});

test('a log without a failure marker is indexed by its errors, and a long line is cut around a match', async () => {
  const script = "console.log('start\\nTypeError: bad\\n' + 'a b '.repeat(1200) + 'needle'); process.exitCode = 1;";
  const project = createProject({ 'run.cjs': script });
  await project.call('verify', { command: 'node run.cjs' });
  const input = { id: 'r1', query: 'NEEDLE' };
  expect((await callAsApp(project, 'screen.log-index', input)).index).toMatchObject({
    failureLines: [2],
    matchLines: [3],
  });
  expect((await callAsApp(project, 'screen.log', { ...input, offset: 2 })).lines).toEqual([
    expect.stringMatching(/^….*needle$/),
  ]);
  await expect(callAsApp(project, 'screen.log', { id: '../r1' })).rejects.toMatchObject({ code: 'not_found' });
});

test("a search finds a symbol's station by its file and by its symbol", async () => {
  const project = createProject({ 'src/signer.py': 'def derive_key():\n    pass\n' });
  await project.call('block.add', { name: 'Keys', anchors: ['src/signer.py#derive_key'] });
  await project.call('block.add', { name: 'Source', anchors: ['src'] });
  for (const query of ['signer.py', 'signer', 'derive_key'])
    expect((await callAsApp(project, 'screen.search', { query })).results).toContainEqual(
      expect.objectContaining({ kind: 'station', title: 'Keys' }),
    );
});
