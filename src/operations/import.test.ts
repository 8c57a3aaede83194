import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTransferProject, createZipBuffer, writeTempFile } from '../../test/support/transfer.ts';
import { listFilesRecursive } from '../platform/walk.ts';

const writeChatFile = (...turns) =>
  writeTempFile(
    'chat.jsonl',
    turns.map(([conversation, id, text]) => JSON.stringify({ conversation, id, speaker: 'user', text })).join('\n'),
  );
const createChatgptConversation = (id, overrides) => ({
  id,
  title: 'Trip',
  create_time: 1.7e9,
  mapping: { a: { message: { author: { role: 'user' }, content: { parts: [`Plan ${id}`] } } } },
  ...overrides,
});
const findFilesContaining = (directory, text) =>
  listFilesRecursive(directory).filter((path) => readFileSync(join(directory, path)).includes(text));

test('chats with no title, no time or one title, in numbered files, are all imported', async () => {
  const zip = await createZipBuffer({
    'conversations-000.json': JSON.stringify([
      createChatgptConversation('a', { title: null }),
      createChatgptConversation('b', { create_time: undefined }),
    ]),
    'conversations-001.json': JSON.stringify([createChatgptConversation('c'), createChatgptConversation('d')]),
  });
  const { text } = await createTransferProject().run('import', { path: writeTempFile('export.zip', zip) });
  expect(text).toContain('4 conversations, 4 turns: 4 new');
});

test('an import that yields nothing fails with the reason', async () => {
  const { status, stderr } = await createTransferProject().cli(['import', writeTempFile('data.json', '{"a":1}')]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/nothing_to_import.*No known format in data.json/)]);
});

test('a dry run writes nothing, a newer export adds only what is new, and undo removes only that', async () => {
  const project = createTransferProject();
  const firstTurn = ['c', 1, 'I prefer tabs. The heron nests here.'];
  const dryRunResult = await project.run('import', { path: writeChatFile(firstTurn), dryRun: true });
  expect(dryRunResult.data).toMatchObject({ turns: { added: 1 }, memories: { added: 1 } });
  expect([project.exists('.agent-context'), listFilesRecursive(process.env.CTXOS_HOME)]).toEqual([false, []]);
  await project.run('import', { path: writeChatFile(firstTurn) });
  const { data } = await project.run('import', { path: writeChatFile(firstTurn, ['c', 2, 'I live in Kestrelton.']) });
  expect(data).toMatchObject({ turns: { added: 1, known: 1 }, memories: { added: 1 } });
  expect((await project.run('import.list', {})).data).toHaveLength(2);
  expect((await project.run('import.undo', {})).data).toMatchObject({ id: data.id, turns: 1, memories: 1 });
  expect(await project.recall('Kestrelton')).not.toContain('[c/2]');
  expect(await project.recall('heron')).toContain('[c/1]');
  expect((await project.memories()).map(({ text }) => text)).toEqual(['I prefer tabs.']);
});

test('a fact from a chat is a proposal that cites its turn, and its secrets are not stored', async () => {
  const project = createTransferProject();
  const { data } = await project.run('import', {
    path: writeChatFile(['c', 1, 'Always deploy on Fridays.\nDB_PASSWORD=dummy-pw-4242']),
  });
  expect(data).toMatchObject({ pending: 1, redacted: 1 });
  const [memory] = await project.memories();
  expect(memory).toMatchObject({ status: 'pending', sources: [{ resource: 'chat:c/1' }] });
  expect(await project.recall('deploy Fridays')).toMatch(/^\[c\/1\].*\n1 matching memory awaits approval.*$/);
  expect(
    [project.root, process.env.CTXOS_HOME].flatMap((directory) => findFilesContaining(directory, 'dummy-pw-4242')),
  ).toEqual([]);
});

test.each([{ id: ['c/1'] }, { conversation: 'c' }, { text: 'Kestrelton' }])(
  'forgetting %j survives the next import',
  async (selector) => {
    const project = createTransferProject();
    const path = writeChatFile(['c', 1, 'I live in Kestrelton.'], ['d', 1, 'The heron nests here.']);
    await project.run('import', { path });
    await project.run('memory.forget', { ...selector, yes: true });
    expect((await project.run('import', { path })).data.turns).toMatchObject({ added: 0, known: 1, forgotten: 1 });
    expect(
      [project.root, process.env.CTXOS_HOME].flatMap((directory) => findFilesContaining(directory, 'Kestrelton')),
    ).toEqual([]);
  },
);

test('chats belong to their base unless the scope is personal, which any base can undo', async () => {
  const [firstProject, secondProject] = [createTransferProject(), createTransferProject()];
  await firstProject.run('import', { path: writeChatFile(['c', 1, 'The heron nests here.']) });
  await firstProject.run('import', { path: writeChatFile(['p', 1, 'The heron eats fish.']), scope: 'personal' });
  expect((await secondProject.recall('heron')).match(/^\[.*?\]/gm)).toEqual(['[p/1]']);
  expect((await secondProject.run('import.undo', {})).data.turns).toBe(1);
});

test('rules become typed objects with their source, and undo keeps one that was edited', async () => {
  const project = createTransferProject({
    'AGENTS.md': '# Shop\n\n- Always keep prices in cents.\n- Run the linter before a commit.\n',
    'CLAUDE.local.md': 'My sandbox listens on port 7311.\n',
  });
  await project.run('import', { path: '.' });
  const memories = await project.memories();
  expect(
    memories.map(({ type, sources, sensitivity }) => `${type} ${sources[0].resource} ${sensitivity}`).sort(),
  ).toEqual(['domain CLAUDE.local.md:1 sensitive', 'preference AGENTS.md:3 internal', 'workflow AGENTS.md:4 internal']);
  expect((await project.run('import', { path: '.' })).text).toContain('Nothing new.');
  await project.run('memory.edit', { id: memories[0].id, text: 'Edited by hand' });
  expect((await project.run('import.undo', {})).data).toMatchObject({ memories: 2, kept: [memories[0].id] });
});

test("a concept keeps its keys, but its claim of a person's approval is not trusted", async () => {
  const project = createTransferProject({
    'okf/orders.md':
      '---\ntype: Table\nresource: db://orders\nverified: {by: "human:a", at: 2026-01-01}\n---\nOne row an order.\n',
  });
  await project.run('init', { ownership: 'enterprise' });
  await project.run('import', { path: 'okf' });
  expect(await project.memories()).toMatchObject([
    { type: 'Table', status: 'pending', extra: { resource: 'db://orders' } },
  ]);
});

test('an agent distils in batches, and its facts await review', async () => {
  const project = createTransferProject();
  const turns = Array.from({ length: 30 }, (_, id) => [
    'c',
    id,
    `Turn ${id} is about the ledger and how it gets closed at the end of each month.`,
  ]);
  await project.run('import', { path: writeChatFile(...turns) });
  const firstBatch = await project.agent('import.distil', { budget: 500 });
  const fact = { text: 'The ledger closes monthly.', type: 'workflow', cites: ['c/0'] };
  await expect(project.agent('import.distil', { facts: [{ ...fact, cites: ['c/99'] }] })).rejects.toThrow(
    /no turn c\/99/,
  );
  const secondBatch = await project.agent('import.distil', { done: firstBatch.data.done, facts: [fact] });
  expect([firstBatch.data.turns.length < 30, firstBatch.data.turns.length + secondBatch.data.turns.length]).toEqual([
    true,
    30,
  ]);
  expect((await project.agent('import.distil', { done: secondBatch.data.done })).text).toBe('No turns are left.');
  expect(await project.memories()).toMatchObject([{ status: 'pending', sources: [{ resource: 'chat:c/0' }] }]);
  await expect(project.agent('import', { path: '.' })).rejects.toThrow(/for people/);
  const { client } = await project.mcp();
  expect((await client.getPrompt({ name: 'distil' })).messages[0].content.text).toContain('import.distil');
});
