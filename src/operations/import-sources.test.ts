import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { zstdCompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createChatGptNode, toJsonLines } from '../../test/support/import-samples.ts';
import { createProject } from '../../test/support/project.ts';
import { createClaudeMessage, createCodexMessage } from '../../test/support/transcript-samples.ts';
import { createTempPath, createTransferProject, createZipBuffer, writeTempFile } from '../../test/support/transfer.ts';
import { listEditorHistories } from '../editors/histories.ts';
import { CAPTURE_IMPORT_ID, openArchive } from '../memory/archive/archive.ts';
import { findBase } from '../workspace/base.ts';

const listTurns = ({ root }) =>
  openArchive(findBase(root), 'base')
    .listTurnsAfter(0, 100)
    .map(({ speaker, text }) => `${speaker}: ${text}`);
const createDirectory = (files) => createProject(files, { git: false }).root;
const createGitProject = (files = { 'src/a.ts': '' }) => createTransferProject(files, { git: true });
const createTranscript = (sessionId, cwd, text) =>
  toJsonLines(
    { type: 'cost-state', sessionId, startTime: 1 },
    createClaudeMessage('1', null, 'user', text, { sessionId, cwd }),
  );
const listActiveTexts = async (project) =>
  (await project.memories()).flatMap(({ status, text }) => (status === 'active' ? text : [])).sort();

test("a history sends each chat and memory file to its project's base, and one undo reverts all", async () => {
  const [shop, blog] = [createGitProject(), createGitProject()];
  const plainDirectory = createDirectory({});
  const blogSlug = blog.root.replace(/[^a-zA-Z0-9]/g, '-');
  const path = createDirectory({
    'projects/a/1.jsonl': createTranscript('1', shop.path('src'), 'About the shop'),
    'projects/b/2.jsonl': createTranscript('2', blog.path('.claude/worktrees/deleted'), 'About the blog'),
    'projects/c/3.jsonl': createTranscript('3', '/deleted/project', 'About a deleted project'),
    'projects/d/4.jsonl': createTranscript('4', plainDirectory, 'I prefer tabs.'),
    [`projects/${blogSlug}/memory/posts.md`]: '---\ntype: project\n---\nPosts are Markdown.\n',
  });
  const { text } = await shop.run('import', { path });
  expect([listTurns(shop), listTurns(blog)]).toEqual([['user: About the shop'], ['user: About the blog']]);
  expect([await listActiveTexts(shop), await listActiveTexts(blog)]).toEqual([[], ['Posts are Markdown.']]);
  expect(listTurns({ root: plainDirectory })).toEqual(['user: I prefer tabs.']);
  expect(existsSync(join(plainDirectory, '.agent-context'))).toBe(false);
  expect(text).toContain(`${blog.root}: 1 conversation`);
  expect(text).toMatch(/directory does not exist.*3\.jsonl in \/deleted\/project/);
  expect((await shop.run('import.undo', {})).data).toMatchObject({ turns: 3, memories: 1 });
  expect(listTurns(blog)).toEqual([]);
});

test("one transcript, a moved project's history and a project's own files stay in this base", async () => {
  const otherProject = createGitProject();
  const project = createGitProject({ 'log.jsonl': createTranscript('1', otherProject.root, 'In the project') });
  await project.run('import', { path: '.' });
  await project.run('import', { path: writeTempFile('a.jsonl', createTranscript('2', otherProject.root, 'One file')) });
  const { text } = await project.run('import', {
    path: createDirectory({ 'a.jsonl': createTranscript('3', '/old/path', 'Moved') }),
  });
  expect(listTurns(project)).toEqual(['user: In the project', 'user: One file', 'user: Moved']);
  expect([listTurns(otherProject), text.includes('Skipped')]).toEqual([[], false]);
});

test('each file that yields nothing is named with its reason', async () => {
  const path = createDirectory({
    'chat.jsonl.zst': zstdCompressSync(toJsonLines(createCodexMessage('user', 'Fix it'))),
    'agent.jsonl': toJsonLines(createClaudeMessage('1', null, 'user', 'A subtask', { isSidechain: true })),
    'cost.jsonl': toJsonLines({ type: 'cost-state', sessionId: 's', startTime: 1 }),
    'AGENTS.md': '# Rules\n',
    'nested.json': JSON.stringify({ schema: { mapping: {}, current_node: 1, sessionId: 1, startTime: 1 } }),
    'chat.html': '',
  });
  const { data } = await createTransferProject().run('import', { path });
  expect(data.turns.added).toBe(1);
  expect(Object.fromEntries(data.skipped.map(({ what, places }) => [what, places.join()]))).toEqual({
    "subagent's log": expect.stringMatching(/agent.jsonl$/),
    'transcript with no messages': expect.stringMatching(/cost.jsonl$/),
    'file with no turns or statements': expect.stringMatching(/AGENTS.md$/),
    'file of no known format': 'chat.html,nested.json',
  });
});

test('an export nested in a zip is read, with the label and target of each link', async () => {
  const answer = 'See \ue200url\ue202the guide\ue202https://example.com/g\ue201 for more.';
  const conversations = JSON.stringify([{ id: 'c', mapping: { a: createChatGptNode(null, 'assistant', answer) } }]);
  const zip = await createZipBuffer({
    'report.html': '',
    'User Online Activity/Conversations_1-chatgpt-0001.zip': await createZipBuffer({
      'conversations-000.json': conversations,
    }),
  });
  const project = createTransferProject();
  await project.run('import', { path: writeTempFile('portal.zip', zip) });
  expect(listTurns(project)).toEqual(['assistant: See [the guide](https://example.com/g) for more.']);
});

test("only the newest branch of a chat in Claude's export is imported", async () => {
  const chat_messages = [
    ['1', '0', 'human', 'Which port?'],
    ['2', '1', 'assistant', 'Port 80.'],
    ['3', '2', 'human', 'Edited away'],
    ['4', '3', 'assistant', 'Abandoned'],
    ['5', '2', 'human', 'Which host?'],
  ].map(([uuid, parent_message_uuid, sender, text]) => ({ uuid, parent_message_uuid, sender, text }));
  const project = createTransferProject();
  await project.run('import', { path: writeTempFile('conversations.json', JSON.stringify([{ chat_messages }])) });
  expect(listTurns(project)).toEqual(['user: Which port?', 'assistant: Port 80.', 'user: Which host?']);
});

function createDatabase(tables) {
  const path = createTempPath('opencode.db');
  using database = new DatabaseSync(path);
  for (const [name, rows] of Object.entries(tables)) {
    const columns = [...new Set([...rows.flatMap(Object.keys), 'time_created'])];
    database.exec(`CREATE TABLE ${name} (${columns})`);
    const toValue = (value) => (typeof value === 'object' ? JSON.stringify(value) : (value ?? null));
    for (const row of rows)
      database
        .prepare(`INSERT INTO ${name} VALUES (${columns.map(() => '?')})`)
        .run(...columns.map((key) => toValue(row[key])));
  }
  return path;
}

test("OpenCode's database is read in both generations, with a migrated session once", async () => {
  const [project, otherProject] = [createGitProject(), createGitProject()];
  const session = { id: 'ses_1', directory: project.root };
  const createMessage = (session_id, seq, type, data) => ({ id: `msg_${seq}`, session_id, seq, type, data });
  const path = createDatabase({
    session: [session],
    message: [{ id: 'msg_1', session_id: 'ses_1', data: { role: 'user' } }],
    part: [
      { id: 'prt_1', message_id: 'msg_1', data: { type: 'text', text: 'Fix it' } },
      { id: 'prt_2', message_id: 'msg_1', data: { type: 'text', text: 'A file', synthetic: true } },
    ],
    session_v2: [
      { ...session, revert: { messageID: 'msg_4' } },
      { id: 'ses_2', directory: project.root, parent_id: 'ses_1' },
      { id: 'ses_3', directory: otherProject.root },
    ],
    session_message: [
      createMessage('ses_1', 1, 'user', { text: 'Fix it' }),
      createMessage('ses_1', 2, 'synthetic', { text: 'Injected' }),
      createMessage('ses_1', 3, 'assistant', {
        content: [
          { type: 'reasoning', text: 'Hm' },
          { type: 'text', text: 'Fixed' },
        ],
      }),
      createMessage('ses_1', 4, 'user', { text: 'Undone' }),
      createMessage('ses_2', 5, 'user', { text: 'A subtask' }),
      createMessage('ses_3', 6, 'user', { text: 'Elsewhere' }),
    ],
  });
  expect((await project.run('import', { path })).data.turns).toMatchObject({ added: 3, known: 0 });
  expect([listTurns(project), listTurns(otherProject)]).toEqual([
    ['user: Fix it', 'assistant: Fixed'],
    ['user: Elsewhere'],
  ]);
});

test("the histories in a home are listed, and OpenCode's JSON storage is read", async () => {
  const project = createGitProject();
  const storage = '.local/share/opencode/storage';
  const home = createDirectory({
    '.claude/settings.json': '{}',
    '.codex/sessions/a.jsonl': '',
    [`${storage}/session/p/ses_1.json`]: JSON.stringify({ id: 'ses_1', directory: project.root, time: {} }),
    [`${storage}/message/ses_1/msg_1.json`]: JSON.stringify({ id: 'msg_1', role: 'user' }),
    [`${storage}/part/msg_1/prt_1.json`]: JSON.stringify({ id: 'prt_1', type: 'text', text: 'Fix it' }),
  });
  const histories = listEditorHistories(home, {});
  expect(histories.map(({ editor }) => editor)).toEqual(['codex', 'opencode']);
  expect((await project.run('import', { path: histories[1].path })).data.skipped).toEqual([]);
  expect(listTurns(project)).toEqual(['user: Fix it']);
});

const [TABS, CENTS, PNPM] = ['Always indent with tabs.', 'Keep prices in cents.', 'Use pnpm for installs.'];
const formatRules = (...rules) => rules.map((rule) => `- ${rule}\n`).join('');

test('importing a rule file again retires, restores and renumbers its rules, and undo reverts that', async () => {
  const project = createTransferProject({ 'CLAUDE.md': formatRules(TABS, CENTS) });
  const importRules = async (...rules) => {
    project.write({ 'CLAUDE.md': formatRules(...rules) });
    return (await project.run('import', { path: 'CLAUDE.md' })).data;
  };
  await importRules(TABS, CENTS);
  expect(await importRules(CENTS, PNPM)).toMatchObject({ retired: 1, memories: { added: 1, known: 1 } });
  expect(await listActiveTexts(project)).toEqual([CENTS, PNPM]);
  expect(await project.recall('indent tabs')).not.toContain(TABS);
  expect((await project.memories()).find(({ text }) => text === CENTS).sources).toEqual([{ resource: 'CLAUDE.md:1' }]);
  expect(await importRules(TABS)).toMatchObject({ retired: 2, restored: 1 });
  expect(await listActiveTexts(project)).toEqual([TABS]);
  await project.run('import.undo', {});
  expect(await listActiveTexts(project)).toEqual([CENTS, PNPM]);
  expect(await importRules()).toMatchObject({ retired: 2 });
});

test('a rule stays while another file states it, and a file of the same name elsewhere retires nothing', async () => {
  const project = createTransferProject({ 'AGENTS.md': formatRules(TABS, CENTS), 'CLAUDE.md': formatRules(TABS) });
  const externalPath = writeTempFile('AGENTS.md', formatRules(PNPM));
  await project.run('import', { path: '.' });
  await project.run('import', { path: externalPath });
  project.write({ 'AGENTS.md': formatRules(CENTS) });
  await project.run('import', { path: 'AGENTS.md' });
  expect(await listActiveTexts(project)).toEqual([TABS, CENTS, PNPM]);
  rmSync(project.path('CLAUDE.md'));
  expect((await project.run('import', { path: '.', dryRun: true })).data.retired).toBe(1);
  await project.run('import', { path: '.' });
  expect(await listActiveTexts(project)).toEqual([CENTS, PNPM]);
});

test('a batch to distil has short corrections, each after the turn that it replies to', async () => {
  const texts = [
    'Set up CI',
    'I will use npm.',
    'no, we use pnpm',
    'Shall I cache the store?',
    'ok go with that',
    'Done.',
    'thanks',
  ];
  const turns = texts.map((text, id) => ({ conversation: 'c', id, speaker: id % 2 ? 'assistant' : 'user', text }));
  const project = createTransferProject();
  await project.run('import', { path: writeTempFile('chat.jsonl', toJsonLines(...turns)) });
  const { data } = await project.agent('import.distil', {});
  expect(data.turns).toEqual(turns.slice(0, 6).map(({ id, speaker, text }) => `[c/${id}] ${speaker}: ${text}`));
  expect((await project.agent('import.distil', { done: data.done })).text).toBe('No turns are left.');
});

test('captured chats are distilled too, once', async () => {
  const project = createTransferProject();
  const turn = { conversation: 'c', id: '1', speaker: 'user', text: 'no, we use pnpm' };
  openArchive(findBase(project.root), 'base').add(CAPTURE_IMPORT_ID, [turn]);
  const { data } = await project.agent('import.distil', {});
  expect(data.turns).toEqual(['[c/1] user: no, we use pnpm']);
  for (const input of [{ done: data.done }, {}])
    expect((await project.agent('import.distil', input)).data.turns).toEqual([]);
  expect((await project.run('import.list', {})).data).toEqual([]);
});

test('the persona and memory of a hand-kept store are exported', async () => {
  const project = createTransferProject({
    '.agent-context/README.md': '# Shop\n\nYou keep the till of a tea shop.\n',
    '.agent-context/MEMORY.md': '# Memory\n\n## Gotchas\n\n- The printer jams on long receipts.\n',
  });
  await project.remember({ text: 'Prices are in cents.', type: 'domain' });
  await project.run('export', { to: 'claude' });
  expect(project.read('CLAUDE.md').match(/^- .*/gm)).toEqual([
    '- You keep the till of a tea shop.',
    '- Prices are in cents.',
    '- Gotchas: The printer jams on long receipts.',
  ]);
});
