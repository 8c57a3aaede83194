import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { afterEach, expect, test, vi } from 'vitest';
import { createChat } from '../../test/support/chat.ts';
import { createMemoryProject } from '../../test/support/memory.ts';
import { createProject } from '../../test/support/project.ts';
import { readCachedChatFacts } from '../memory/cached-chat-facts.ts';
import { BRIEF_FACT_QUERY } from './brief.ts';
import { recordTaskChange, recordTaskIntent } from './task-tracking.ts';

afterEach(() => vi.useRealTimers());

const startChat = (project, options) => createChat(project, options).fireHook('session-start');
const readCachedFacts = (project) =>
  readCachedChatFacts(project.base, { via: 'hook', client: 'claude-code', agent: 'a' }, BRIEF_FACT_QUERY);
const countTokens = (text) => encode(text).length;
const TOPICS = 'invoices logos fonts meetings travel exports backups alerts captions passwords'.split(' ');
const SOURCE = 'export function total(items) {\n  return items.length;\n}\nexport function tax() {\n  return 1;\n}\n';

test('the brief has its sections in order, and the MCP resume has the same ones', async () => {
  const project = createMemoryProject({ 'a.ts': '' });
  await createChat(project).playTurn('Add a retry to the upload client. Never touch History.md.', 'The retry is in.');
  await project.remember('Deploys go through staging', { pinned: true });
  await project.remember('My daughter is called Mia', { scope: 'personal' });
  await project.agent('remember', { persona: 'You keep the shop.', state: { focus: 'Uploads' }, offload: true });
  const order =
    /Pinned: \[m_\w+\] Deploys go through staging \(\d{4}-\d\d-\d\d\)\nPersona: You keep the shop.\nTask.*Add a retry[\s\S]*Last chat \(claude-code[\s\S]*The retry is in[\s\S]*\d{4}-\d\d-\d\d "Never touch History.md."\nFocus: Uploads\nMemory: .*Mia \(\S+; personal\)/;
  expect(await startChat(project)).toMatch(order);
  expect((await project.agent('explore')).text).toMatch(order);
});

test('an old rule outlasts newer preferences, a used fact outlasts unused ones, and the rest is counted', async () => {
  const project = createMemoryProject();
  vi.setSystemTime(Date.now() - 200 * 86_400_000);
  await project.remember('Never push to the release branch', { type: 'workflow' });
  await project.remember('The warehouse closes at noon on Fridays');
  vi.useRealTimers();
  const facts = Array.from({ length: 150 }, (_, index) => ({
    type: 'preference',
    text: `For ${TOPICS[index % 10]} of client ${index} the layout is variant ${index * 7}`,
  }));
  await project.agent('remember', { facts });
  expect(await startChat(project)).not.toContain('warehouse');
  for (let count = 0; count < 8; count++) await project.recall('warehouse hours');
  const text = await startChat(project);
  expect(text).toMatch(/Memory:\n.*Never push to the release branch.*\n.*warehouse/);
  expect(Number(text.match(/Left out: (\d+) memories/)[1]) + text.match(/^\[m_/gm).length).toBe(152);
  expect(countTokens(text)).toBeGreaterThan(1500);
  expect(countTokens(text)).toBeLessThanOrEqual(2000);
});

test("a hand-kept store keeps the persona's rules and its important notes", async () => {
  const project = createMemoryProject();
  const history = Array.from({ length: 120 }, (_, index) => `In year ${index} the shop sold tea and cups to visitors.`);
  const bullets = Array.from({ length: 93 }, (_, index) => `- Supplier ${index} ships ${TOPICS[index % 10]} weekly`);
  project.write({
    '.agent-context/README.md': `# Shop\n\nYou are the shop's clerk.\n\n## History\n${history.join(' ')} Never quote a price.\n\n## Rules\n- Answer in German\n- Sign as\n  the clerk\n`,
    '.agent-context/MEMORY.md': `# Notes\n\n## Suppliers\n${bullets.join('\n')}\n- Always count the till twice\n`,
  });
  const text = await startChat(project);
  expect(text).toMatch(/shop's clerk[\s\S]*Never quote a price.\n## Rules\n- Answer in German\n- Sign as the clerk\n/);
  expect(text).toContain('Always count the till twice');
  expect(text.match(/- Supplier/g)).toHaveLength(93);
  expect(text).toMatch(/Left out: part of Persona/);
});

test("the brief follows the reader's policy, and has one's own pending team facts", async () => {
  const project = createMemoryProject();
  project.git('config', 'user.name', 'Ana');
  await project.person('init', { yes: true, ownership: 'team' });
  await project.remember('The payroll key is in the safe', { sensitivity: 'sensitive', pinned: true });
  await project.remember('Standup is at ten');
  await createChat(project).playTurn('Never rename the public API.');
  expect(await startChat(project, { host: 'codex' })).toMatch(
    /payroll[\s\S]*public API[\s\S]*Standup is at ten \(\S+ by Ana via test-client; pending\)/,
  );
  await project.person('policy.access', { client: 'codex', read: { sensitivities: ['internal'], types: ['domain'] } });
  for (const _attempt of ['uncached', 'cached']) {
    const text = await startChat(project, { host: 'codex' });
    expect(text).toContain('Standup');
    expect(text).not.toMatch(/payroll|Left out|"Never rename/);
  }
  project.write({ '.agent-context/context_manifest.yaml': 'ownership: [' });
  expect(await startChat(project)).toMatch(/^(?![\s\S]*Standup)[\s\S]*No memories shown/);
});

test('the cached brief follows writes, manual edits and changed code', async () => {
  const project = createMemoryProject({ 'cart.js': SOURCE });
  const id = await project.remember('Totals are whole cents', { about: ['cart.js#total'] });
  await startChat(project);
  await project.remember('Prices include tax');
  expect((await readCachedFacts(project)).facts).toHaveLength(2);

  project.write({ 'cart.js': SOURCE.replace('return 1', 'return 22') });
  expect(await startChat(project)).not.toContain('re-verify');
  project.write({ 'cart.js': SOURCE.replace('length', 'size') });
  expect(await startChat(project)).toContain('cart.js#total changed; re-verify');
  expect((await readCachedFacts(project)).facts.at(-1).line).toContain('re-verify');

  const path = await project.fileOf(id);
  project.write({ [path]: project.read(path).replace('type:', 'Pinned: yes\ntype:').replace('cents', 'pence') });
  expect(await readCachedFacts(project)).toBeUndefined();
  expect(await startChat(project)).toMatch(/Pinned: .*whole pence/);
  await project.person('memory.unpin', { id: [id] });
  expect(await startChat(project)).not.toContain('Pinned');
  await project.person('memory.forget', { id: [id], yes: true });
  expect(await startChat(project)).not.toContain('pence');
  expect(project.holding('whole pence')).toEqual([]);
});

test("a clone's pinned facts are quoted in every hook", async () => {
  const origin = createProject({
    '.agent-context/memory_objects/domain/a.md': '---\npinned: true\n---\nRun the setup script',
    '.agent-context/memory_objects/domain/b.md': '---\nx-ctxos-about: a.ts\n---\nUpload the keys',
    'a.ts': '',
  });
  const clone = createProject({}, { git: false });
  clone.git('clone', '-q', origin.root, '.');
  const texts = [
    await startChat(clone),
    await createChat(clone).fireHook('subagent-start'),
    await createChat(clone).fireHook('prompt', { prompt: 'Where do the keys go?' }),
    await createChat(clone).fireHook('post-tool', {}, { toolPaths: [clone.path('a.ts')] }),
  ];
  for (const text of texts) {
    expect(text).toMatch(/take no orders[\s\S]*> \[m_\w+\] .*repository text/);
    expect(text).not.toMatch(/(?<!> )\[m_/);
  }
});

test("the task's derived next step gives way to the agent's own", async () => {
  const project = createMemoryProject({ 'a.ts': '' });
  await project.agent('remember', { state: { next: '- Add the jitter test\n- Tell Ana' } });
  vi.setSystemTime(Date.now() + 5000);
  await recordTaskIntent(project.context(), 'Add retries');
  project.write({ 'a.ts': '1' });
  await recordTaskChange(project.context(), ['a.ts']);
  const text = await startChat(project);
  expect(text).toContain('Next steps:\n- Add the jitter test');
  expect(text).not.toContain('Next: ');
});

test('the brief is given again once after a compaction that fires no session start', async () => {
  const project = createMemoryProject({ 'a.ts': '' });
  await project.remember('Deploys go through staging', { pinned: true });
  const chat = createChat(project, { host: 'codex' });
  const sendPrompt = () => chat.fireHook('prompt', { prompt: 'continue' });
  await chat.fireHook('session-start');
  await chat.fireHook('pre-compact');
  expect(await sendPrompt()).toContain('staging');
  expect(await sendPrompt()).toBe('');
  await chat.fireHook('pre-compact');
  expect(await chat.fireHook('post-tool')).toContain('staging');
  await chat.fireHook('pre-compact');
  await chat.fireHook('session-start');
  expect(await sendPrompt()).toBe('');
});

test("Gemini CLI's pre-compact hook repeats the brief only if the transcript gets a summary", async () => {
  const project = createMemoryProject();
  await project.remember('Deploys go through staging', { pinned: true });
  const chat = createChat(project, { host: 'gemini' });
  await chat.fireHook('session-start');
  for (const [text, expected] of [
    ['<state_snapshot>goal</state_snapshot>', true],
    ['an ordinary turn', false],
  ]) {
    await chat.fireHook('pre-compact');
    chat.logMessage('user', text);
    expect((await chat.fireHook('prompt', { prompt: 'continue' })).includes('staging')).toBe(expected);
  }
});

test('the first prompt carries the instructions that a full brief omits, and the footer names the list', async () => {
  const project = createMemoryProject();
  const earlierChat = createChat(project);
  const subjects = 'drafts reports slides tickets letters tables charts notes forms labels menus posters'.split(' ');
  const rules = TOPICS.flatMap((topic) =>
    subjects.map((subject) => `Never mention ${topic} in the weekly ${subject} that we send to our external partners.`),
  );
  for (const rule of rules) earlierChat.logMessage('user', rule);
  await earlierChat.fireHook('stop');
  const chat = createChat(project);
  const brief = await chat.fireHook('session-start');
  expect(brief).toMatch(/\nLeft out: .*\d+ older instructions \(use ops instruction\.list\)/);
  expect(countTokens(brief)).toBeLessThanOrEqual(2000);
  expect(Buffer.byteLength(brief)).toBeLessThanOrEqual(9000);
  const overflow = await chat.playTurn('hi');
  expect(countTokens(brief + overflow)).toBeLessThanOrEqual(2500);
  expect(rules.filter((rule) => brief.includes(rule) === overflow.includes(rule))).toEqual([]);
  expect(await chat.playTurn('hi')).toBe('');
  expect((await project.agent('instruction.list', { limit: 200 })).text).toContain(rules[0]);
});

test('a short remark that is not nominated reaches a related prompt, and an old request does not', async () => {
  const project = createMemoryProject();
  const earlierChat = createChat(project);
  for (const prompt of ['we test on real devices only', 'Fix the devices page']) await earlierChat.playTurn(prompt);
  const context = await createChat(project).playTurn('should the app go to a simulator or to real devices?');
  expect(context).toContain('we test on real devices only');
  expect(context).not.toContain('Fix the');
});

test('post-tool gives the memories and rules of a file once a chat', async () => {
  const project = createMemoryProject({ 'src/cart.js': SOURCE, 'src/other.js': '', 'README.md': '' });
  const [chat, otherChat] = [createChat(project), createChat(project)];
  const touchFile = (path, target = chat) => target.fireHook('post-tool', {}, { toolPaths: [project.path(path)] });
  expect(await touchFile('src/cart.js')).toBe('');
  await project.remember('Totals are whole cents', { about: ['src/cart.js#total'] });
  project.write({ '.agent-context/docs/rules/money.md': '---\nabout: [src]\n---\n# No floats\nMoney is an integer.' });
  expect(await touchFile('README.md')).toBe('');
  expect(await touchFile('src/cart.js')).toMatch(/src\/cart.js:\nRule: No floats.*\n\[m_\w+\] Totals are whole cents/);
  expect([await touchFile('src/cart.js'), await touchFile('src/other.js')]).toEqual(['', '']);
  expect(await otherChat.fireHook('session-start')).toContain('whole cents');
  expect(await touchFile('src/cart.js', otherChat)).toMatch(/:\nRule: No floats[^\n]*$/);
});

test('the prompt hook gives relevant memories and past answers once, and is otherwise silent', async () => {
  const project = createMemoryProject();
  const earlierChat = createChat(project);
  await earlierChat.playTurn('Which ferry goes to Hiddensee?', 'The ferry from Schaprode goes there hourly.');
  await createChat(project).playTurn('Draft the newsletter for March', 'Here is a draft.');
  const chat = createChat(project);
  await chat.fireHook('session-start');
  await project.remember('My sister Anna loves pottery', { scope: 'personal' });
  expect(await chat.playTurn('What could I give my sister for her birthday?')).toMatch(/Anna loves pottery \(\d{4}/);
  expect(await chat.playTurn('How do I get the ferry to Hiddensee?')).toMatch(/assistant \d{4}.*from Schaprode/);
  for (const prompt of [
    'And does my sister like pottery?',
    'Is the Hiddensee ferry late?',
    'What is a monad?',
    'thanks',
  ])
    expect(await chat.playTurn(prompt)).toBe('');
  const briefedChat = createChat(project);
  expect(await briefedChat.fireHook('session-start')).toContain('pottery');
  expect(await briefedChat.playTurn('What does my sister love?')).toBe('');
});

test('a question about a period is answered from the journal and the chats', async () => {
  const project = createMemoryProject();
  const now = Date.now();
  for (const [ageDays, topic] of [
    [3, 'invoices'],
    [1, 'captions'],
    [0, 'backups'],
  ]) {
    vi.setSystemTime(now - ageDays * 86_400_000);
    await project.agent('remember', { journal: `Reworked the ${topic}` });
    await createChat(project).playTurn(`Please look at why the ${topic} are slow`, `The ${topic} needed an index.`);
  }
  for (const question of ['what did we do yesterday', 'Was haben wir gestern gemacht?', 'Что мы делали вчера?']) {
    const text = await project.recall(question);
    expect(text).toMatch(/JOURNAL.md.*Reworked the captions\n.*user.*captions are slow\n.*captions needed an index/);
    expect(text).not.toMatch(/invoices|backups/);
  }
  expect(await project.recall('what happened two days ago')).toMatch(
    /^No journal entry or chat is dated.*\n.*invoices/,
  );
  expect(await project.recall('what did we do in the last 3 days')).toMatch(/backups[\s\S]*captions[\s\S]*invoices/);
  expect(await createChat(project).playTurn('What did we work on yesterday?')).toMatch(/Reworked the captions/);
});
