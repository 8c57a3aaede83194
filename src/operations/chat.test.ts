import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { createChat } from '../../test/support/chat.ts';
import { CLI_CALLER, createProject, createTempDirectory } from '../../test/support/project.ts';

const DAY_MS = 86_400_000;
const listRules = async (project, caller) =>
  (await project.call('instruction.list', {}, caller)).data.instructions.map(({ text }) => text);

afterEach(() => vi.useRealTimers());

test("a chat's timeline has its turns, the hooks' exact text, nominations, receipts and files", async () => {
  const project = createProject({ 'a.js': '' });
  await project.call('remember', { persona: 'Be terse.' });
  const chat = createChat(project);
  const brief = await chat.fireHook('session-start');
  await sleep(5);
  const notice = await chat.playTurn('Fix the totals. Never touch History.md.', 'Fixed.', async () => {
    await sleep(25);
    project.write({ 'a.js': '1' });
    await project.call('verify', { command: 'node -e "console.log(1)"' });
  });
  await chat.playTurn('thanks');
  expect((await project.call('chat.list')).data).toMatchObject({
    total: 1,
    chats: [{ id: chat.name, editor: 'claude-code', title: 'Fix the totals. Never touch History.md.', turnCount: 4 }],
  });
  const { entries } = (await project.call('chat.show', { id: chat.name })).data;
  const entriesByKind = Object.groupBy(entries, ({ kind }) => kind);
  expect(entriesByKind).toMatchObject({
    context: [
      { hook: 'session-start', text: brief },
      { hook: 'prompt', text: notice },
    ],
    nomination: [{ id: 'n1', text: 'Never touch History.md.', status: 'open' }],
    receipt: [{ passed: true, command: 'node -e "console.log(1)"' }],
    files: [{ paths: ['a.js'] }],
  });
  expect(entries.slice(0, 4).map(({ kind }) => kind)).toEqual(['context', 'turn', 'nomination', 'context']);
  expect((await project.call('receipt.get', { id: entriesByKind.receipt[0].id })).data.verdict).toBe('pass');
  expect((await project.call('chat.show', { limit: 2 })).text).toMatch(/more: pass offset 2\./);
  await expect(project.call('chat.show', { id: 'other' })).rejects.toThrow('no captured chat other');
});

test('a person confirms or dismisses nominations in review, and an agent saves one with remember', async () => {
  const project = createProject();
  const chat = createChat(project);
  await chat.playTurn('We use pnpm. Never touch History.md. Always answer briefly. Call me Sam.');
  expect((await project.call('memory.review', {}, CLI_CALLER)).text).toMatch(/\[n1\] \d{4}-\d\d-\d\d "We use pnpm\."/);
  await expect(project.call('instruction.dismiss', { id: ['n1'] })).rejects.toThrow();
  await expect(project.call('instruction.dismiss', { id: ['n1', 'n9'] }, CLI_CALLER)).rejects.toThrow('n9');
  const [{ memory }] = (await project.call('instruction.confirm', { id: ['n1'] }, CLI_CALLER)).data;
  expect(memory).toMatchObject({ text: 'We use pnpm.', type: 'preference', status: 'active' });
  await project.call('instruction.dismiss', { id: ['n3'] }, CLI_CALLER);
  await project.call('remember', { facts: [{ text: 'Never touch History.md: releases generate it' }] });
  await chat.playTurn('Always answer briefly.');
  expect(await listRules(project)).toEqual(['Call me Sam.']);
});

test('with capture off nothing is stored, and turning it on does not read what was missed', async () => {
  const project = createProject();
  const chat = createChat(project);
  await project.call('chat.capture', { state: 'off' }, CLI_CALLER);
  expect(await chat.playTurn('Never touch History.md')).toBe('');
  await sleep(5);
  await project.call('chat.capture', { state: 'on' }, CLI_CALLER);
  await chat.playTurn('hello');
  expect((await project.call('chat.list')).data.chats).toMatchObject([{ title: 'hello', turnCount: 2 }]);
});

test('turns expire after 90 days, and a rule outlasts its turn', async () => {
  const project = createProject();
  await createChat(project).playTurn('Fix the quokka page. Never touch History.md.');
  vi.setSystemTime(Date.now() + 91 * DAY_MS);
  expect((await project.call('recall', { query: 'quokka page' })).text).not.toContain('Fix the');
  expect((await project.call('chat.list')).data.total).toBe(0);
  expect(await createChat(project).fireHook('session-start')).not.toContain('quokka');
  expect(await listRules(project)).toEqual(['Never touch History.md.']);
});

test('an export has no captured turn', async () => {
  const project = createProject();
  await project.call('remember', { facts: [{ text: 'Prices are integer cents' }] });
  await createChat(project).playTurn('Fix the quokka page');
  const file = join(createTempDirectory(), 'bundle.zip');
  await project.call('export', { file, chats: true }, CLI_CALLER);
  const other = createProject();
  await other.call('import', { path: file, trust: true }, CLI_CALLER);
  expect((await other.call('recall', { query: 'integer cents' })).text).toContain('Prices are');
  expect((await other.call('recall', { query: 'quokka page' })).text).not.toContain('Fix the');
});

test('the policy decides which editors are captured and who reads chats', async () => {
  const project = createProject();
  const access = 'access:\n  - client: codex*\n    read: false\n    write: false\n';
  await project.call('remember', { facts: [{ text: 'Prices are integer cents' }] });
  project.write({ '.agent-context/context_manifest.yaml': `ownership: personal\n${access}` });
  await createChat(project, { host: 'codex', hasTranscript: false }).playTurn('Never use quokka');
  await createChat(project).playTurn('Never use wombat');
  expect(await listRules(project)).toEqual(['Never use wombat']);
  expect((await project.call('chat.list')).data.total).toBe(1);
  await expect(project.call('chat.show', {}, { client: 'codex' })).rejects.toThrow('policy');
  expect(await createChat(project, { host: 'codex' }).fireHook('session-start')).not.toContain('wombat');
});

test("in an enterprise base, a nomination waits for a person's approval", async () => {
  const project = createProject();
  await project.call('init', { ownership: 'enterprise', yes: true }, CLI_CALLER);
  await createChat(project).playTurn('Never use wombat');
  expect([await listRules(project), await listRules(project, CLI_CALLER)]).toEqual([[], ['Never use wombat']]);
  await project.call('instruction.confirm', { id: ['n1'] }, CLI_CALLER);
  expect((await project.call('recall', { query: 'wombat', type: 'preference' })).text).toContain('Never use wombat');
});
