import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createMemoryProject } from '../../test/support/memory.ts';
import { createTempDirectory } from '../../test/support/project.ts';
import { exportLedger } from '../transfer/ledger.ts';
import { executeOperation } from './execute.ts';
import { memoryForgetOperation } from './memory-forget.ts';

const FACT = 'The "zanzq7" account belongs to the night shift.';
const buildChatJsonl = (...texts) =>
  texts
    .map((text, id) => JSON.stringify({ conversation: 'c', id: `${id}`, speaker: 'user', time: '2026-01-01', text }))
    .join('\n');

test('forget leaves no byte in the base or the home, while a server runs', async () => {
  const project = createMemoryProject({ 'a.txt': 'one\n' });
  const { call } = await project.mcp();
  const callSuccessfully = async (tool, input) => {
    const reply = await call(tool, input);
    expect(reply).toMatchObject({ isError: false });
    return reply.text;
  };
  const id = (
    await callSuccessfully('remember', { facts: [{ text: FACT }], journal: `Learned: ${FACT}`, state: { focus: FACT } })
  ).match(/m_\w+/)[0];
  await callSuccessfully('remember', { state: { focus: `Still: ${FACT.toUpperCase()}` } });
  await callSuccessfully('remember', {
    facts: [{ text: FACT, scope: 'personal' }, { text: `Ask first. ${FACT}` }, { text: 'Lunch is at noon' }],
  });
  await callSuccessfully('ops', { action: 'artifact.add', args: { name: 'n.md', content: `# Notes\n\n${FACT}\n` } });
  await callSuccessfully('change', { path: 'a.txt', content: FACT.replace(' to ', '\nto ') });
  await callSuccessfully('verify', { command: `node -p "require('fs').readFileSync('a.txt','utf8')"` });
  await callSuccessfully('change', { path: 'a.txt', content: 'two\n' });
  await callSuccessfully('ship', { summary: `Noted that ${FACT}`, unverified: 'a note' });
  const externalProject = createMemoryProject(
    { 'chat.jsonl': buildChatJsonl(`As I said, ${FACT}`, 'Something else') },
    { git: false },
  );
  await project.person('import', { path: externalProject.path('chat.jsonl') });
  expect(await callSuccessfully('recall', { query: 'zanzq7' })).toContain(id);
  await callSuccessfully('explore', { intent: FACT });

  const matchingFilesBefore = project.holding('zanzq7');
  const preview = await project.person('memory.forget', { id });
  expect(preview.text).toMatch(/^Would erase 2 memories and 1 chat turn[\s\S]*JOURNAL.md[\s\S]*Add --yes/);
  expect(project.holding('zanzq7')).toEqual(matchingFilesBefore);

  const { stdout, status } = await project.cli(['memory', 'forget', id, '--yes']);
  expect(stdout).toMatch(/Check: searched the bytes of \d+ files.*none is left/);
  expect(status).toBe(0);
  expect(project.holding('zanzq7')).toEqual([]);
  expect(await callSuccessfully('recall', { query: 'zanzq7' })).not.toContain('[');
  expect(await callSuccessfully('recall', { query: 'lunch' })).toContain('noon');
  const [artifact] = (await project.person('artifact.list')).data;
  expect(await callSuccessfully('ops', { action: 'artifact.read', args: { id: artifact.id } })).toContain(
    '# Notes\n\n[forgotten]',
  );
  await callSuccessfully('explore', {});
  expect(project.holding('zanzq7')).toEqual([]);
  expect((await project.person('audit-trail.verify')).failed).toBe(false);
  await expect(project.person('memory.restore', { id })).rejects.toMatchObject({ code: 'not_found' });
});

test('forget asks for confirmation, and rejects agents', async () => {
  const project = createMemoryProject();
  const id = await project.remember(FACT);
  await expect(project.agent('memory.forget', { id, yes: true })).rejects.toMatchObject({ code: 'people_only' });
  await expect(project.person('memory.forget', { id: [id, 'm_00000000'], yes: true })).rejects.toThrow(
    'nothing was erased',
  );
  const forgetWithAnswer = (answer) =>
    executeOperation(memoryForgetOperation, { id }, { ...project.context({ via: 'cli' }), ask: async () => answer });
  expect((await forgetWithAnswer('')).data.erased).toBe(false);
  expect(await project.recall('zanzq7')).toContain(id);
  expect((await forgetWithAnswer('y')).data.check.clean).toBe(true);
  expect(project.holding('zanzq7')).toEqual([]);
});

test('forget does not change similar text or the structure of other files', async () => {
  const project = createMemoryProject();
  const [id, retainedId] = [await project.remember('Serve on port 80'), await project.remember('Serve on port 8080')];
  const taggedId = await project.remember('Mail goes out at night', { tags: ['domain'] });
  await project.person('memory.forget', { id, yes: true });
  await project.person('memory.forget', { text: 'domain', yes: true });
  const remainingMemories = (await project.person('memory.list')).data;
  expect(remainingMemories.find((memory) => memory.id === retainedId)).toMatchObject({
    text: 'Serve on port 8080',
    type: 'domain',
  });
  expect(remainingMemories.find((memory) => memory.id === taggedId).tags).toEqual(['[forgotten]']);
});

test('forget erases tombstones, removed files, cleaned stores and artifacts', async () => {
  const project = createMemoryProject({ 'scan.bin': Buffer.from('\0qqblob') });
  const [deletedId, removedId, cleanedId] = [
    await project.remember('a qqone'),
    await project.remember('a qqtwo'),
    await project.remember('a qqthree'),
  ];
  const artifact = (await project.agent('artifact.add', { path: 'scan.bin' })).data.id;
  await project.agent('memory.delete', { id: deletedId });
  await project.agent('artifact.remove', { id: artifact });
  rmSync(project.path(await project.fileOf(removedId)));
  await project.person('memory.forget', { deleted: true, yes: true });
  expect(['qqone', 'qqtwo', 'qqblob'].flatMap(project.holding)).toEqual(['scan.bin']);
  project.git('clean', '-fdx');
  await project.person('memory.forget', { id: cleanedId, yes: true });
  expect(project.holding('qqthree')).toEqual([]);
});

test('a personal memory is erased in every base', async () => {
  const [firstProject, otherProject] = [createMemoryProject(), createMemoryProject()];
  const id = await firstProject.remember(FACT, { scope: 'personal' });
  await otherProject.agent('remember', { journal: FACT });
  await otherProject.recall('zanzq7');
  await firstProject.person('memory.forget', { id, yes: true });
  expect(otherProject.holding('zanzq7')).toEqual([]);
});

test('forget names unreachable copies, and fails its check when a copy remains', async () => {
  const [project, otherProject] = [createMemoryProject({ 'NOTES.md': FACT }), createMemoryProject()];
  await project.person('policy.set', { ownership: 'team' });
  const id = await project.remember(FACT);
  await otherProject.remember(FACT);
  await project.person('memory.approve', { id });
  project.commit();
  const path = `${createTempDirectory()}/out.zip`;
  exportLedger.save(project.base, { id: 'e_1', at: '2026-01-01', path, ids: [id] });
  project.write({ '.agent-context/scan.bin': `\0${FACT}` });
  const { text, failed } = await project.person('memory.forget', { id, yes: true });
  for (const location of ['git history', 'NOTES.md', path, otherProject.root, 'STILL THERE in .agent-context/scan.bin'])
    expect(text).toContain(location);
  expect(failed).toBe(true);
  expect(await otherProject.recall('zanzq7')).toContain('night shift');
});

test('a forgotten conversation is not imported again', async () => {
  const project = createMemoryProject();
  const path = createMemoryProject({ 'chat.jsonl': buildChatJsonl(FACT, 'ok') }, { git: false }).path('chat.jsonl');
  await project.person('import', { path });
  await project.recall('zanzq7');
  await project.person('memory.forget', { conversation: 'c', yes: true });
  await project.person('import', { path });
  expect(project.holding('zanzq7')).toEqual([]);
});
