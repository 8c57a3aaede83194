import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { createChat } from '../../../test/support/chat.ts';
import { createProject } from '../../../test/support/project.ts';
import { findBaseArchive } from '../../memory/archive/archive.ts';
import { readLastChat } from '../../memory/archive/last-chat.ts';
import { listNominatedInstructions } from '../../memory/nominations/store.ts';
import { listActiveTasks } from '../../session/active-task.ts';
import { recordTaskChange, recordTaskIntent } from '../../session/task-tracking.ts';
import { isRegistered } from '../../workspace/registry.ts';

const CLI = { via: 'cli' };
const listTurns = ({ base }) =>
  [...(findBaseArchive(base)?.queryTurns('true ORDER BY seq') ?? [])].map(({ speaker, text }) => `${speaker}: ${text}`);
const listRules = ({ base }) => listNominatedInstructions(base).map(({ text }) => text);
const readHomeBytes = ({ base }) =>
  readdirSync(base.sharedDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/(-shm|\.lock)$/.test(entry.name))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join('');

afterEach(() => vi.useRealTimers());

test("a first chat in a directory without git is registered and captured, and the directory isn't written to", async () => {
  const project = createProject({ 'a.js': '' }, { git: false });
  const chat = createChat(project);
  await chat.fireHook('session-start');
  expect(isRegistered(project.base)).toBe(true);
  await chat.playTurn('Add a retry to the uploader', 'I will run npm install.', async () => {
    await sleep(25);
    project.write({ 'a.js': '1' });
  });
  expect(await chat.playTurn('no, we use pnpm')).toMatch(/n1 "no, we use pnpm".*remember/);
  await chat.playTurn('never touch History.md');
  expect(await chat.playTurn('ok', 'The retry is in.')).toBe('');
  expect(readdirSync(project.root)).toEqual(['a.js']);
  expect(listRules(project)).toEqual(['never touch History.md', 'no, we use pnpm']);
  expect(readLastChat(project.base, { agent: 'next' })).toMatchObject({
    requests: ['Add a retry to the uploader', 'no, we use pnpm', 'never touch History.md'],
    answer: 'The retry is in.',
    isCurrent: false,
  });
  expect(await createChat(project).fireHook('session-start')).toMatch(
    /Task.*: Add a retry to the uploader\nTouched: a\.js/,
  );
});

test('a captured chat with edits costs no offload turn', async () => {
  const project = createProject({ 'a.js': '' });
  const chat = createChat(project);
  await chat.fireHook('session-start');
  chat.logMessage('user', 'Add a retry to the uploader');
  await sleep(25);
  project.write({ 'a.js': '1' });
  expect(await chat.fireHook('stop')).toBe('');
  expect(listActiveTasks(project.base)).toMatchObject([{ intent: 'Add a retry to the uploader', touched: ['a.js'] }]);
});

test('a transcript that lags, repeated hooks and a later import store each message once, redacted', async () => {
  const project = createProject();
  const chat = createChat(project);
  const prompt = 'deploy with DB_PASSWORD=Xk92mfQ7hunter2zz';
  for (const _attempt of [1, 2]) await chat.fireHook('prompt', { prompt });
  chat.logMessage('user', prompt);
  chat.logMessage('assistant', 'Looking.');
  for (const _attempt of [1, 2]) await chat.fireHook('stop', { last_assistant_message: 'Deployed.' });
  chat.logMessage('assistant', 'Deployed.');
  await chat.playTurn('yes');
  await chat.playTurn('yes');
  await chat.fireHook('prompt', { prompt: 'bye' });
  chat.logMessage('user', 'bye');
  await project.call('import', { path: chat.transcriptPath }, CLI);
  await chat.fireHook('pre-compact');
  expect(listTurns(project)).toEqual([
    expect.stringMatching(/^user: deploy with DB_PASSWORD=\[REDACTED/),
    ...[
      'assistant: Looking.',
      'assistant: Deployed.',
      'user: yes',
      'assistant: Done.',
      'user: yes',
      'assistant: Done.',
    ],
    'user: bye',
  ]);
  expect(readHomeBytes(project)).not.toContain('hunter2');
});

test('without a transcript, the prompt and the answer are captured from the hooks', async () => {
  const project = createProject();
  const chat = createChat(project, { host: 'opencode', hasTranscript: false });
  await chat.fireHook('prompt', { prompt: 'go on' });
  for (const answer of ['One.', 'One.', 'Two.'])
    await chat.fireHook('stop', { prompt: 'go on', last_assistant_message: answer });
  expect(listTurns(project)).toEqual(['user: go on', 'assistant: One.', 'user: go on', 'assistant: Two.']);
});

test("an answer that joins the turn's messages is replaced by them", async () => {
  const project = createProject();
  const chat = createChat(project);
  chat.logMessage('user', 'hello');
  chat.logMessage('assistant', 'One.');
  await chat.fireHook('stop', { prompt: 'hello', last_assistant_message: 'One.\nTwo.Three.' });
  for (const text of ['Two.', 'Three.']) {
    chat.logMessage('assistant', text);
    await chat.fireHook('pre-compact');
    expect(listTurns(project)).toEqual(['user: hello', 'assistant: One.', 'assistant: Two.', 'assistant: Three.']);
  }
});

test('only new bytes are read, an unfinished line waits, and a rewritten transcript is read again', async () => {
  const project = createProject();
  const chat = createChat(project);
  const first = chat.logMessage('user', 'aaa');
  chat.logMessage('assistant', 'x'.repeat(300));
  await chat.fireHook('stop');
  const line = `${JSON.stringify({ ...first, uuid: 'third', parentUuid: 'second', message: { content: 'ccc' } })}\n`;
  writeFileSync(
    chat.transcriptPath,
    readFileSync(chat.transcriptPath, 'utf8').replace('"aaa"', '"bbb"') + line.slice(0, 40),
  );
  await chat.fireHook('stop');
  appendFileSync(chat.transcriptPath, `${line.slice(40)}not JSON\n`);
  await chat.fireHook('stop');
  writeFileSync(chat.transcriptPath, line);
  chat.logMessage('user', 'ddd');
  await chat.fireHook('stop');
  expect(listTurns(project).filter((turn) => turn.startsWith('user'))).toEqual(['user: aaa', 'user: ccc', 'user: ddd']);
});

test("concurrent hook processes store each turn once, and the next chat reads what a chat's last hook missed", async () => {
  const project = createProject();
  const chat = createChat(project);
  for (let index = 0; index < 40; index++) chat.logMessage(index % 2 ? 'assistant' : 'user', `message ${index}`);
  const stdin = JSON.stringify({ ...chat.input, last_assistant_message: 'the last answer' });
  await Promise.all([1, 2, 3, 4].map(() => project.cli(['hook', 'stop'], { stdin })));
  expect(listTurns(project)).toHaveLength(41);
  chat.logMessage('assistant', 'the last answer');
  chat.logMessage('user', 'Never push to main');
  await createChat(project).fireHook('session-start');
  expect([listTurns(project).length, listRules(project)]).toEqual([42, ['Never push to main']]);
});

test('a rewound prompt takes its nomination back', async () => {
  const project = createProject();
  const chat = createChat(project);
  await chat.playTurn('We use npm');
  const { parentUuid } = chat.logMessage('user', 'We use pnpm');
  await chat.fireHook('stop');
  expect(listRules(project)).toEqual(['We use pnpm']);
  chat.logMessage('user', 'thanks', { parentUuid });
  await chat.fireHook('stop');
  expect(listRules(project)).toEqual(['We use npm']);
});

test("a hook empties the archive's write-ahead log that an earlier process left", async () => {
  const project = createProject();
  const chat = createChat(project);
  const runStopHook = () => project.cli(['hook', 'stop'], { stdin: JSON.stringify(chat.input) });
  const getLogSize = () => statSync(join(project.base.sharedDir, 'archive.db-wal')).size;
  chat.logMessage('assistant', 'A long answer. '.repeat(80_000));
  await runStopHook();
  expect(getLogSize()).toBeGreaterThan(2 ** 20);
  await runStopHook();
  expect(getLogSize()).toBeLessThan(2 ** 18);
  expect(listTurns(project)).toHaveLength(1);
});

test('a rewound request is no longer the task', async () => {
  const project = createProject();
  const chat = createChat(project);
  chat.logMessage('assistant', 'Hello.');
  const { parentUuid } = chat.logMessage('user', 'Delete the billing module entirely');
  await chat.fireHook('stop');
  expect(listActiveTasks(project.base)).toMatchObject([{ intent: 'Delete the billing module entirely' }]);
  await chat.fireHook('prompt', { prompt: 'The uploader crashes on empty files' });
  chat.logMessage('user', 'The uploader crashes on empty files', { parentUuid });
  await chat.fireHook('stop');
  expect(await createChat(project).fireHook('session-start')).not.toContain('billing');
  expect(listActiveTasks(project.base)).toMatchObject([{ intent: 'The uploader crashes on empty files' }]);
});

test.each(['stop', 'import'])('an import removes a turn that was rewound after %s stored it', async (origin) => {
  const project = createProject();
  const chat = createChat(project);
  const importTranscript = (input) => project.call('import', { path: chat.transcriptPath, ...input }, CLI);
  chat.logMessage('assistant', 'Hello.');
  const { parentUuid } = chat.logMessage('user', 'We use pnpm');
  await (origin === 'stop' ? chat.fireHook('stop') : importTranscript());
  chat.logMessage('user', 'thanks', { parentUuid });
  await importTranscript({ dryRun: true });
  expect(listTurns(project)).toContain('user: We use pnpm');
  await importTranscript();
  expect(listTurns(project)).toEqual(['assistant: Hello.', 'user: thanks']);
  expect(listRules(project)).toEqual([]);
});

test('forgotten text is erased from turns, nominations and hook text, and the transcript does not restore it', async () => {
  const project = createProject();
  const chat = createChat(project);
  await chat.playTurn('Never mention Zanzibar in commits');
  await chat.playTurn('Please forget Zanzibar', 'I erased zanzibar.', async () => {
    const { text } = await project.call('memory.forget', { text: 'Zanzibar', yes: true }, CLI);
    expect(text).not.toMatch(/remain|not erased/i);
  });
  writeFileSync(chat.transcriptPath, `\n${readFileSync(chat.transcriptPath)}`);
  await chat.playTurn('thanks');
  await project.call('import', { path: chat.transcriptPath }, CLI);
  expect(listTurns(project)).toEqual(['assistant: Done.', 'user: thanks', 'assistant: Done.']);
  expect(readHomeBytes(project)).not.toMatch(/zanzibar/i);
  await sleep(5);
  await createChat(project).playTurn('Plan the trip to Zanzibar');
  expect(listTurns(project)).toContain('user: Plan the trip to Zanzibar');
});

test('a forgotten chat is not captured again', async () => {
  const project = createProject();
  const chat = createChat(project);
  await chat.playTurn('never use quokka');
  await project.call('memory.forget', { conversation: chat.name, yes: true }, CLI);
  await chat.playTurn('never use wombat');
  expect(readHomeBytes(project)).not.toMatch(/quokka|wombat/);
});

test('what was said while ctxos was off is not captured after it is turned on', async () => {
  const project = createProject();
  const chat = createChat(project);
  await chat.playTurn('before', 'a');
  await project.call('off', {}, CLI);
  await chat.playTurn('private', 'b');
  await sleep(5);
  await project.call('on', {}, CLI);
  await chat.playTurn('after', 'c');
  expect(listTurns(project)).toEqual(['user: before', 'assistant: a', 'user: after', 'assistant: c']);
});

test("the task is the user's request, and neither a reply nor a search replaces it", async () => {
  const project = createProject({ 'a.js': '' });
  const chat = createChat(project);
  const getIntents = () => listActiveTasks(project.base).map(({ intent }) => intent);
  for (const prompt of ['hi', 'where is the cookie parser?', 'show me the router']) await chat.playTurn(prompt);
  expect(getIntents()).toEqual([]);
  await chat.playTurn('Signed cookies are rejected after a key rotation', 'Done.', () =>
    recordTaskIntent(project.context({ client: 'claude-code', agent: 'server' }), 'fix the cookie parser'),
  );
  for (const prompt of ['ok', 'also add a test for that', 'commit it', 'why did it fail?']) await chat.playTurn(prompt);
  expect(getIntents()).toEqual(['Signed cookies are rejected after a key rotation']);
  await chat.playTurn('Now add rate limiting to the login route');
  expect(getIntents()).toEqual(['Now add rate limiting to the login route']);
});

test('without hooks, a search phrase does not replace a task that has edits', async () => {
  const project = createProject({ 'a.js': '' });
  await recordTaskIntent(project.context(), 'fix signed cookies');
  project.write({ 'a.js': '1' });
  await recordTaskChange(project.context(), ['a.js']);
  for (const agent of [project.context().caller.agent, 'other'])
    await recordTaskIntent(project.context({ agent }), 'cookie parsing helper');
  expect(listActiveTasks(project.base)).toMatchObject([{ intent: 'fix signed cookies' }]);
});
