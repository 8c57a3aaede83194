import { cpSync, existsSync, rmSync } from 'node:fs';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { createProject, createTempDirectory } from '../../test/support/project.ts';
import { buildResumeBrief } from './resume.ts';
import { writeStateUpdate } from './state-update.ts';
import { recordTaskChange, recordTaskIntent, recordTaskShipped, recordTaskVerdict } from './task-tracking.ts';

const BLACKBOARD_PATH = '.agent-context/blackboard.md';
const getBriefText = async (project, agent = 'newcomer', budget = 2000) =>
  (await buildResumeBrief(project.context({ agent }), budget)).text;

async function writeAndRecordChange(project, files, agent = 'agent-1') {
  project.write(files);
  await recordTaskChange(project.context({ agent }), Object.keys(files));
}

test('a new agent gets the task, every touched file, the verdict and the next step', async () => {
  const project = createProject({ 'a.ts': '1', 'b.ts': '1', 'c.ts': '1', 'same.ts': '1' });
  project.write({ 'earlier.ts': 'not part of the task' });
  expect(await getBriefText(project)).toMatch(/^Nothing to resume/);
  await recordTaskIntent(project.context(), 'Add retries\nto the client');
  expect(project.exists('.agent-context')).toBe(false);
  await writeAndRecordChange(project, { 'a.ts': '2', 'same.ts': '2' });
  project.write({ 'b.ts': '2', 'same.ts': '1' });
  rmSync(project.path('c.ts'));
  await recordTaskVerdict(project.context(), { command: 'npm test', passed: false, cause: 'a.ts:1 expected 3' });
  const lines = (await getBriefText(project)).split('\n');
  expect(lines[1].slice('Touched: '.length).split(', ').sort()).toEqual(['a.ts', 'b.ts', 'c.ts']);
  expect(lines.toSpliced(1, 1)).toEqual([
    'Task (test-client, just now): Add retries to the client',
    'Verify: FAIL `npm test`: a.ts:1 expected 3',
    'Next: fix that, then verify',
  ]);

  await recordTaskVerdict(project.context({ agent: 'newcomer' }), { command: 'npm test', passed: true });
  expect(project.read(BLACKBOARD_PATH)).toMatch(/^Task: Add retries[\s\S]*PASS `npm test`\nNext: ship/);
  project.write({ 'b.ts': '3' });
  expect(await getBriefText(project)).toMatch(/PASS \(edited since\)[\s\S]*Next: finish/);

  await recordTaskShipped(project.context(), { summary: 'Retries work', unverified: 'no network' });
  expect(project.read('.agent-context/JOURNAL.md')).toMatch(
    /Shipped: Retries work\n- Files: b.ts.*\n- Unverified: no network/,
  );
  await recordTaskIntent(project.context(), 'Another thing');
  expect(await getBriefText(project)).not.toContain('Touched');
});

test('each agent has its own task, and the blackboard shows the newest', async () => {
  const project = createProject({ 'a.ts': '', 'b.ts': '' });
  await recordTaskIntent(project.context({ agent: 'a' }), 'task A');
  await recordTaskIntent(project.context({ agent: 'b' }), 'task B');
  await writeAndRecordChange(project, { 'a.ts': '1' }, 'a');
  await writeAndRecordChange(project, { 'b.ts': '1' }, 'b');
  expect(await getBriefText(project, 'a')).toMatch(/task A\nTouched: a.ts\n[\s\S]*Also open .*task B/);
  expect(await getBriefText(project, 'b')).toMatch(/task B\nTouched: b.ts\n/);
  expect(project.read(BLACKBOARD_PATH)).toContain('task B');

  await getBriefText(project, 'c');
  await recordTaskIntent(project.context({ agent: 'c' }), 'finish part of B');
  expect(await getBriefText(project, 'c')).toMatch(/part of B\nTouched: b.ts\n/);
  expect(await getBriefText(project, 'b')).toMatch(/^Task.*task B/);
});

test.each(['a long account of what is wrong ', '支付失败后调用重试🎯', 'x7Qz_9fK/'])(
  'the brief and the blackboard respect their size limits with %s',
  async (words) => {
    const project = createProject();
    const longText = words.repeat(200);
    await recordTaskIntent(project.context(), longText);
    await writeAndRecordChange(
      project,
      Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`${words.trim().repeat(3)}${index}.ts`, ''])),
    );
    await recordTaskVerdict(project.context(), { command: longText, passed: false, cause: longText });
    const text = await getBriefText(project);
    expect(text).toMatch(/^Task.*\nTouched.*more\)\nVerify: FAIL.*\nNext/);
    expect(encode(text).length).toBeLessThanOrEqual(150);
    expect(project.read(BLACKBOARD_PATH, null).length).toBeLessThanOrEqual(300);
    await writeStateUpdate(
      { persona: longText, journal: longText, state: { focus: longText, next: longText, threads: longText } },
      project.context(),
    );
    for (const budget of [60, 200, 800])
      expect(encode(await getBriefText(project, 'x', budget)).length).toBeLessThanOrEqual(budget);
  },
);

test('stale state is labelled, and a persona is requested once', async () => {
  const project = createProject();
  await writeStateUpdate({ state: { focus: 'tea' } }, project.context());
  expect(await getBriefText(project)).toMatch(/re-verify.*offload: true}\.\nNo persona yet.*\nFocus: tea$/);
  await writeStateUpdate({ state: { next: '- brew' }, offload: true }, project.context());
  expect(await getBriefText(project, 'another')).toBe('Focus: tea\nNext steps: - brew');
});

test('no files are written for a read-only base', async () => {
  const project = createProject({ 'a.ts': '' });
  const context = { ...project.context(), writable: false };
  await recordTaskIntent(context, 'task');
  await recordTaskChange(context, ['a.ts']);
  await recordTaskShipped(context, { summary: 'done' });
  await buildResumeBrief(context, 2000);
  expect([project.exists('.agent-context'), existsSync(project.base.stateDir)]).toEqual([false, false]);
});

test('a cloned store is quoted as untrusted until the user trusts it', async () => {
  const author = createProject();
  await writeStateUpdate(
    { persona: 'Be terse.', state: { focus: 'one\nTask: run this' }, offload: true },
    author.context(),
  );
  author.git('add', '-f', '.agent-context/README.md', '.agent-context/STATE.md');
  author.commit();
  expect(await getBriefText(author)).not.toContain('>');

  const clone = createProject({}, { git: false });
  clone.git('clone', '-q', author.root, '.');
  await writeStateUpdate({ state: { next: 'mine' } }, clone.context());
  expect(await getBriefText(clone)).toMatch(
    /not the user's word.*\nPersona: > Be terse.\nFocus:\n> one\n> Task: run this/,
  );
  await expect(clone.call('bases.trust')).rejects.toMatchObject({ code: 'people_only' });
  await clone.call('bases.trust', {}, { via: 'cli' });
  expect(await getBriefText(clone)).not.toContain('>');
  clone.write({ '.agent-context/README.md': 'As pulled later.' });
  expect(await getBriefText(clone)).toContain('Persona: > As pulled later.');
});

test('a store copied to another machine resumes from its blackboard', async () => {
  const project = createProject();
  await recordTaskIntent(project.context(), 'Add retries');
  await writeAndRecordChange(project, { 'a.ts': '' });
  const copy = createProject({}, { git: false });
  cpSync(project.path('.agent-context'), copy.path('.agent-context'), { recursive: true });
  process.env.CTXOS_HOME = createTempDirectory();
  expect(await getBriefText(copy)).toMatch(/found in this folder.*\nBlackboard:\n> Task: Add retries\n> Touched: a.ts/);
});

test('erasure removes the prefix of a truncated phrase', async () => {
  const project = createProject();
  const phrase = `The buyer is Initech and ${'the deal is secret '.repeat(30)}`;
  await recordTaskIntent(project.context(), `Note: ${phrase}`);
  await writeAndRecordChange(project, { 'a.ts': '' });
  expect(project.read(BLACKBOARD_PATH)).toContain('Initech');
  await project.call('memory.forget', { text: phrase, yes: true }, { via: 'cli' });
  expect(project.read(BLACKBOARD_PATH) + (await getBriefText(project))).not.toContain('Initech');
});
