import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createMemoryProject } from '../../test/support/memory.ts';
import { createTempDirectory } from '../../test/support/project.ts';
import { readGraph } from '../map/graph-file.ts';
import { isLocallyAuthored } from '../plans/local-state.ts';
import { BACKUP_KINDS, getBackupPath } from '../workspace/store-backup.ts';

const GRAPH_PATH = '.agent-context/graph.json';
const STATE_PATH = '.agent-context/STATE.md';
const readHomeFile = (name) => readFileSync(join(process.env.CTXOS_HOME, name), 'utf8');

test('a word that is also a record kind is erased only from free text', async () => {
  const project = createMemoryProject();
  await project.agent('plan.add', { title: 'Billing', tasks: [{ title: 'The first task', notes: 'Small' }] });
  const originalGraph = project.read(GRAPH_PATH);

  const preview = await project.person('memory.forget', { text: 'task' });
  expect(preview.text).toContain(`Lines that change:\n  ${GRAPH_PATH}: The first task\n`);
  expect(project.read(GRAPH_PATH)).toBe(originalGraph);

  const { data, failed } = await project.person('memory.forget', { text: 'task', yes: true });
  expect([data.check.remaining, failed]).toEqual([[], false]);
  const expectedGraph = originalGraph.replace('The first task', 'The first [forgotten]');
  expect(project.read(GRAPH_PATH)).toBe(expectedGraph);
  expect(readFileSync(getBackupPath(project.base, 'current', 'graph.json'), 'utf8')).toBe(expectedGraph);
  expect(isLocallyAuthored(project.base, readGraph(project.base).list('task')[0])).toBe(true);
});

test('settings, commands and headings remain, and the reply names their files', async () => {
  const project = createMemoryProject({ Makefile: 'check:\n\t@true\n' });
  await project.person('allow.add', { commands: ['make check'], everywhere: true });
  await project.agent('plan.add', { title: 'P', tasks: [{ title: 'T', checkpoints: ['make check'] }], start: true });
  await project.agent('verify', { command: 'make check' });
  await project.agent('remember', { state: { focus: 'Keep the focus on make check' } });
  const id = await project.remember('make check');
  const readSettings = async () => [
    readHomeFile('allowed-commands.json'),
    project.read(GRAPH_PATH),
    (await project.person('receipt.list')).data,
  ];
  const [originalSettings, originalState] = [await readSettings(), project.read(STATE_PATH)];

  const commandResult = await project.person('memory.forget', { id, yes: true });
  expect(commandResult.text).toMatch(/^Remains as a setting: .*allowed-commands\.json/m);
  expect(commandResult.text).toMatch(/^Remains as a command: .*graph\.json/m);
  const headingResult = await project.person('memory.forget', { text: 'focus', yes: true });
  expect(headingResult.text).toContain(`Remains as a heading: ${STATE_PATH}`);

  expect([commandResult.failed, headingResult.failed]).toEqual([false, false]);
  expect(await readSettings()).toEqual(originalSettings);
  expect(project.read(STATE_PATH)).toBe(
    originalState.replace('the focus on make check', 'the [forgotten] on [forgotten]'),
  );
});

/** Passes `text` to every operation that stores free text. */
async function storeEverywhere(project, text) {
  const { agent, person } = project;
  await person('init', {
    name: text,
    goal: text,
    workflows: [text],
    constraints: [text],
    primaryActor: text,
    yes: true,
  });
  await agent('explore', { intent: text });
  await agent('remember', { state: { focus: text }, journal: text, persona: text });
  await agent('remember', { state: { focus: `Later: ${text}` } });
  await person('journal.archive', { keep: 0 });
  const id = await project.remember('Lunch is at noon', { tags: [text], source: text, about: ['a.ts'] });
  await agent('memory.delete', { id: await project.remember(`Deleted: ${text}`) });
  await person('memory.edit', { id: await project.remember('To be edited later'), text: `Edited: ${text}` });
  await project.remember(text, { scope: 'personal' });
  await agent('artifact.add', { name: 'notes.md', content: `# ${text}\n` });
  await agent('artifact.add', { name: `${text}.md`, content: 'other', description: text, source: text });
  await agent('feedback.add', { kind: 'miss', query: text, citations: [id], note: text });
  await agent('block.add', { name: text, anchors: ['a.ts'], summary: text });
  await agent('chain.add', { name: `Chain ${text}`, blocks: [text] });
  await agent('doc.add', { kind: 'note', title: `One two three four five six ${text}`, body: `## ${text}\n\n${text}` });
  const task = { title: text, phase: text, notes: text };
  await agent('plan.add', { title: text, goal: text, tasks: [task, { title: 'Second' }], start: true });
  await agent('checkpoint.add', { command: 'node --version', name: text, task: 'Second' });
  await agent('change', { path: 'b.md', content: `# ${text}\n\nText\n` });
  await agent('inspect', { paths: ['b.md'] });
  await agent('change', { path: 'b.md', delete: true });
  await agent('verify', { command: `echo ${text}` });
  await agent('process.start', { name: 'printer', command: `echo ${text}` });
  await agent('ship', { summary: text, unverified: text });
  await agent('explore', { intent: `Next: ${text}` });
  const chatProject = createMemoryProject(
    { [`${text}.jsonl`]: JSON.stringify({ conversation: 'c', id: '1', speaker: 'user', text }) },
    { git: false },
  );
  await person('import', { path: chatProject.path(`${text}.jsonl`) });
  await person('export', { file: join(createTempDirectory(), 'out.zip') });
  await project.recall(text);
  await person('scorecard', { save: true });
  await person('bases');
  project.write({ '.agent-context/notes.txt': text });
}

test('a phrase that was passed to every operation remains in no byte of the store or the home', async () => {
  const project = createMemoryProject({ 'a.ts': 'export const a = 1;\n' });
  await storeEverywhere(project, 'Project Zanzq7');
  // Fills the `lost` and `removed` backups.
  project.git('clean', '-fdx');
  await project.agent('remember', { journal: 'Project Zanzq7' });
  await project.person('store.restore');
  rmSync(project.path(await project.fileOf(await project.remember('Tea is at four', { tags: ['Project Zanzq7'] }))));
  await project.recall('tea');
  expect(project.holding('zanzq7').length).toBeGreaterThan(20);

  const { data, text } = await project.person('memory.forget', { text: 'Project Zanzq7', yes: true });
  expect(project.holding('zanzq7')).toEqual([]);
  expect(data.check.clean).toBe(true);
  expect(text).not.toContain('Remains');
  expect(await project.recall('lunch')).toContain('noon');
  expect(readGraph(project.base).list('task')).toHaveLength(2);
});

test('backups of every kind are erased by the rules of their file', async () => {
  const project = createMemoryProject();
  await project.agent('plan.add', { title: 'A plan', tasks: [{ title: 'T' }] });
  const originalGraph = project.read(GRAPH_PATH);
  const paths = BACKUP_KINDS.map((kind) =>
    getBackupPath(project.base, kind, kind === 'lost' ? 'graph.1800000000000.json' : 'graph.json'),
  );
  for (const path of paths) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, originalGraph);
  }
  await project.person('memory.forget', { text: 'plan', yes: true });
  for (const path of paths) expect(readFileSync(path, 'utf8')).toBe(originalGraph.replace('A plan', 'A [forgotten]'));
});

test('structural words fail no check and damage no store', async () => {
  const project = createMemoryProject({ 'a.ts': 'export const a = 1;\n' });
  await storeEverywhere(project, 'Project Zanzq7');
  const readStructure = async () => ({
    records: [...readGraph(project.base).records.values()].map(({ id, kind, status }) => [id, kind, status]),
    documents: (await project.person('doc.list')).data,
    policy: (await project.person('policy.show')).data,
    feedback: (await project.person('feedback.list')).data.filter(({ kind }) => kind === 'miss'),
    receipts: (await project.person('receipt.list')).data,
    headings: project.read(STATE_PATH).match(/^(#|<!--).*/gm),
    memory: (await project.person('memory.list')).data.find(({ text }) => text === 'Lunch is at noon'),
  });
  const originalStructure = await readStructure();
  for (const text of ['todo', 'version', 'format', 'personal', 'miss', 'pass', 'a.ts', 'draft', 'ctxos', 'table']) {
    const { data } = await project.person('memory.forget', { text, yes: true });
    expect(data.check?.remaining ?? [], text).toEqual([]);
  }
  expect(await readStructure()).toEqual(originalStructure);
  expect((await project.person('audit-trail.verify')).failed).toBe(false);
});

test('a phrase that a task and the blackboard truncated is erased', async () => {
  const project = createMemoryProject();
  const text = `The buyer is Initech and ${'the deal is secret '.repeat(30)}`;
  await project.remember('Lunch is at noon');
  await project.agent('explore', { intent: `Note: ${text}` });
  await project.agent('change', { path: 'a.ts', content: 'export {};\n' });
  expect(project.read('.agent-context/blackboard.md')).toMatch(/Initech.*…/);
  await project.person('memory.forget', { text, yes: true });
  expect(project.holding('initech')).toEqual([]);
});
