import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createChatGptNode, IMPORT_SAMPLES, toJsonLines } from '../../../test/support/import-samples.ts';
import { createProject } from '../../../test/support/project.ts';
import { openImportSource } from '../source/open-source.ts';
import { planImport, readPlannedItems } from './import-plan.ts';
import { extractProposals } from './proposals.ts';

async function readSourceFiles(files, prepare = () => {}) {
  const project = createProject(files, { git: false });
  prepare(project);
  const source = await openImportSource(project.root, project.root);
  const plan = await planImport(source);
  const items = [];
  for await (const item of readPlannedItems(source, plan, {
    onBytes() {},
    onFailure: (cause) => items.push({ cause }),
  }))
    items.push(item);
  const itemTexts = items.flatMap(({ kind, speaker, type, text, cause, source }) =>
    ['skipped', 'rewind'].includes(kind)
      ? []
      : (cause ?? (kind === 'concept' ? source : `${speaker ?? type}: ${text}`)),
  );
  return { formats: [...new Set(plan.files.map(({ importer }) => importer.name))], texts: itemTexts, items, plan };
}

test.each(IMPORT_SAMPLES)(
  '%s is recognised and read, also with CRLF and a byte order mark',
  async (format, files, expectedTexts) => {
    expect(await readSourceFiles(files)).toMatchObject({ formats: [format], texts: expectedTexts });
    const crlfFiles = Object.entries(files).map(([path, text]) => [path, `\ufeff${text.replaceAll('\n', '\r\n')}`]);
    expect(await readSourceFiles(Object.fromEntries(crlfFiles))).toMatchObject({
      formats: [format],
      texts: expectedTexts,
    });
  },
);

test('a file that is truncated or not UTF-8 reports the cause, and its earlier items are kept', async () => {
  const completeJson = JSON.stringify(
    [1, 2].map((id) => ({ id, mapping: { a: createChatGptNode(null, 'user', `Chat ${id}`) } })),
  );
  const { texts: itemTexts, plan } = await readSourceFiles({
    'conversations.json': completeJson.slice(0, -20),
    'AGENTS.md': Buffer.from('\ufeffUse tabs', 'utf16le'),
  });
  expect(itemTexts).toEqual(['user: Chat 1', expect.stringMatching(/not valid JSON.*truncated/)]);
  expect(plan.unreadable).toEqual([expect.stringMatching(/AGENTS.md.*UTF-8/)]);
});

test('a message with an unknown speaker is reported with its location, and attributed to nobody', async () => {
  const createMessage = (role) => ({ role, message: { content: [{ type: 'text', text: 'Hi' }] } });
  const { texts, items } = await readSourceFiles({
    'a.json': JSON.stringify([{ uuid: 'c', chat_messages: [{ uuid: 'm', sender: 'Human', text: 'Hello' }] }]),
    'b.jsonl': toJsonLines(createMessage('user'), createMessage('narrator')),
  });
  expect(texts).toEqual(['user: Hi']);
  expect(items.filter(({ what }) => what === 'message with an unknown speaker').map(({ where }) => where)).toEqual([
    'c/m',
    'b.jsonl:2',
  ]);
});

const createClaudeChat = (message) => [{ uuid: 'c', chat_messages: [{ uuid: 'm', sender: 'human', ...message }] }];
const createOpenCodeExport = (info, parts) => ({
  info: { id: 'ses_1', time: {} },
  messages: [{ info: { id: 'm', ...info }, parts }],
});
const createLettaFile = (message) => ({ agents: [{ name: 'a', block_ids: [], messages: [message] }] });
const CHATGPT_NODE = createChatGptNode(null, 'user', 'Hi');

test.each([
  [/content/, 'c/a', [{ id: 'c', mapping: { a: createChatGptNode(null, 'user', null) } }]],
  [/time/, 'c/a', [{ id: 'c', create_time: '01/02/2026', mapping: { a: CHATGPT_NODE } }]],
  [/unknown type/, 'a.json item 2', [{ id: 'c', mapping: { a: CHATGPT_NODE } }, { id: 'd' }]],
  [
    /not linked/,
    'c/a',
    [{ id: 'c', current_node: 'b', mapping: { a: CHATGPT_NODE, b: createChatGptNode('x', 'assistant', 'Hi') } }],
  ],
  [/content/, 'c/m', createClaudeChat({ text: null })],
  [/content/, 'c/m', createClaudeChat({ text: '', content: [{ type: 'other', text: 'Hi' }] })],
  [/unknown type/, 'a.json item 2', [...createClaudeChat({ text: 'Hi' }), { chat_messages: null }]],
  [/speaker/, 'ses_1/m', createOpenCodeExport({ role: 'User' }, [{ type: 'text', text: 'Hi' }])],
  [/content/, 'ses_1/m', createOpenCodeExport({ role: 'user' }, [{ type: 'Text', text: 'Hi' }])],
  [/speaker/, 'a.json#a message 1', createLettaFile({ role: 'User', content: 'Hi' })],
  [/content/, 'a.json#a message 1', createLettaFile({ role: 'user', content: [{ type: 'text' }] })],
  [
    /content/,
    'a.json message 2',
    { sessionId: 's', projectHash: 'h', messages: [{ type: 'user', content: 'Hi' }, { type: 'user' }] },
  ],
  [/time/, 'a.json#1', [{ id: 1, memory: 'Prefers tea', expiration_date: '01/02/2026' }]],
  [/no text/, 'a.json', { entities: [{ name: 'api', entityType: 'service', observations: [{ text: 'Up' }] }] }],
])('an export reports %s at %s', async (reason, location, document) => {
  const { items } = await readSourceFiles({ 'a.json': JSON.stringify(document) });
  expect(items.filter(({ where, isFile }) => where && !isFile)).toMatchObject([
    { what: expect.stringMatching(reason), where: location },
  ]);
});

test('neither an include nor a link reaches outside the source', async () => {
  const externalProject = createProject({ 'private.md': 'The private plan is here.' }, { git: false });
  const files = {
    'CLAUDE.md': `@${externalProject.path('private.md')}\n\n@../${externalProject.root.split('/').at(-1)}/private.md\n`,
  };
  expect(
    (
      await readSourceFiles(files, (project) =>
        symlinkSync(externalProject.path('private.md'), project.path('AGENTS.md')),
      )
    ).texts,
  ).toEqual([]);
});

test("a project's fixtures and site pages are not its context", async () => {
  const chat = toJsonLines({ conversation: 'c', id: 1, speaker: 'a', text: 'Hi' });
  const page = '---\nlayout: page\npermalink: /about/\n---\nAbout this site and its makers.\n';
  expect((await readSourceFiles({ 'App.xcodeproj/project.pbxproj': '', 'fixtures/chat.jsonl': chat })).texts).toEqual(
    [],
  );
  expect((await readSourceFiles({ 'about.md': page })).texts).toEqual([]);
});

test.each([
  ["Hi, I'm a backend engineer. What is a mutex?", ['identity']],
  ['I prefer tabs. We decided to use Postgres for billing.', ['preference', 'domain']],
  ['I prefer the second one.', []],
  ['Translate: \nI live in Rome.', []],
  ['```\nI prefer tabs.\n```', []],
])('proposals from %j', (text, types) => {
  expect(extractProposals({ speaker: 'user', text }, 'c/1').map(({ type }) => type)).toEqual(types);
  expect(extractProposals({ speaker: 'assistant', text }, 'c/1')).toEqual([]);
});
