import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, createTempDirectory } from '../../test/support/project.ts';
import { formatOffsetTimestamp } from '../session/freshness.ts';
import { buildResumeBrief } from '../session/resume.ts';
import { validateStateUpdate, writeStateUpdate } from '../session/state-update.ts';

const STATE_PATH = '.agent-context/STATE.md';
const JOURNAL_PATH = '.agent-context/JOURNAL.md';
const createPlainProject = (files = {}) => createProject({ ...files, '.git/HEAD': '' }, { git: false });
const runOperation = async (project, name, input = {}, caller = { via: 'cli' }) => project.call(name, input, caller);
const isStale = async (project) => (await runOperation(project, 'status')).data.stale;

async function recordState(project, input, agent = 'agent-1') {
  await validateStateUpdate(input, project.context({ agent }));
  return (await writeStateUpdate(input, project.context({ agent }))).join('\n');
}

test('the first write creates the core files and leaves git status clean', async () => {
  const project = createProject({ 'a.txt': '' });
  expect((await runOperation(project, 'status')).data).toMatchObject({ base: project.root, stale: false, store: null });
  expect(await recordState(project, { state: { focus: 'tea' }, journal: 'began', offload: true })).toBe(
    'Saved focus, journal. Offloaded.',
  );
  expect(project.read(STATE_PATH)).toMatch(
    /\n> \*\*Last updated:\*\* \S+\n> \*\*Last context offload:\*\* \S+[+-]\d\d:\d\d\n/,
  );
  expect(project.read(JOURNAL_PATH)).toMatch(/> Newest at top\.\n\n## \d{4}-.* · test-client for .+\n\nbegan\n$/);
  expect(['README.md', 'MEMORY.md'].every((name) => project.exists(`.agent-context/${name}`))).toBe(true);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('only a successful, non-empty offload advances the offload marker', async () => {
  const staleTimestamp = formatOffsetTimestamp(Date.now() - 13 * 3_600_000);
  const project = createPlainProject({
    [STATE_PATH]: `> **Last updated:** ${staleTimestamp}\n> **Last context offload:** ${staleTimestamp}\n## Focus\na\n`,
  });
  await expect(recordState(project, { offload: true, state: {} })).rejects.toMatchObject({ code: 'empty_offload' });
  await recordState(project, { state: { focus: 'b' } });
  expect(project.read(STATE_PATH)).not.toContain(`updated:** ${staleTimestamp}`);
  expect(await isStale(project)).toBe(true);

  const failingProject = createPlainProject({ [STATE_PATH]: project.read(STATE_PATH) });
  mkdirSync(failingProject.path(JOURNAL_PATH));
  await expect(recordState(failingProject, { state: { focus: 'c' }, journal: 'x', offload: true })).rejects.toThrow(
    'not a file',
  );
  expect(failingProject.read(STATE_PATH)).toBe(project.read(STATE_PATH));

  await recordState(project, { state: { focus: 'b' }, offload: true });
  expect(await isStale(project)).toBe(false);
});

test('a section that changed since the agent read it is shown, not overwritten', async () => {
  const project = createPlainProject();
  await recordState(project, { state: { focus: 'first', next: 'one' } }, 'a');
  await buildResumeBrief(project.context({ agent: 'b' }), 2000);
  await recordState(project, { state: { focus: 'second' } }, 'a');
  await recordState(project, { state: { next: 'two' } }, 'b');
  const before = project.read(STATE_PATH);
  await expect(recordState(project, { state: { focus: 'mine', threads: 't' }, journal: 'lost' }, 'b')).rejects.toThrow(
    /\nfocus: second$/,
  );
  expect(project.read(STATE_PATH)).toBe(before);
  expect(project.read(JOURNAL_PATH)).not.toContain('lost');
  expect(await recordState(project, { state: { focus: 'second, and mine' } }, 'b')).toBe('Saved focus.');

  project.write({ [STATE_PATH]: project.read(STATE_PATH).replace('two', 'by hand') });
  await expect(recordState(project, { state: { next: 'three' } }, 'b')).rejects.toThrow('next: by hand');
});

test('text that an agent replaces without reading it in full is backed up', async () => {
  const threads = Array.from({ length: 400 }, (_, index) => `- thread ${index}`).join('\n');
  const project = createProject();
  project.write({ [STATE_PATH]: `## Threads\n${threads}\n` });
  expect((await buildResumeBrief(project.context(), 300)).text).not.toContain('thread 399');
  expect((await runOperation(project, 'state.show', { section: 'threads', from: 399 })).text).toMatch(
    /- thread 398\n- thread 399$/,
  );
  const resultText = await recordState(project, { state: { threads: 'none' } });
  expect(readFileSync(resultText.match(/backed up in (.*)/)[1], 'utf8')).toBe(`${threads}\n`);
});

test('a write to a 150 KB CRLF file preserves every byte outside the section and the marker', async () => {
  const filler = '- café ☕ and more words in a line  \r\n'.repeat(4200);
  const renderState = (focus) =>
    `\ufeff> **Last updated:** TIME\r\n# Notes\r\n## Budget\r\n${filler}## Focus\r\n${focus}\r\n## Next\r\nend`;
  const project = createPlainProject({ [STATE_PATH]: renderState('old').replace('TIME', '2026-01-01') });
  await recordState(project, { state: { focus: 'a\nb' } });
  expect(project.read(STATE_PATH).replace(/\d{4}-\S+/, 'TIME')).toBe(renderState('a\r\nb'));
});

test('concurrent writers lose no journal entries', async () => {
  const project = createPlainProject();
  await Promise.all(
    Array.from({ length: 10 }, (_, index) => recordState(project, { journal: `entry ${index}.` }, `a${index}`)),
  );
  expect(new Set(project.read(JOURNAL_PATH).match(/entry \d\./g)).size).toBe(10);
});

test('secrets reach neither the files nor the brief', async () => {
  const secret = 'postgres://app:dummy-pw-42@db.example/shop';
  const project = createPlainProject();
  await recordState(project, { state: { environment: secret }, journal: secret, persona: secret });
  for (const name of [STATE_PATH, JOURNAL_PATH, '.agent-context/README.md'])
    expect(project.read(name)).toContain('app:[REDACTED]@');
  project.write({ [STATE_PATH]: `## Focus\n${secret}\n` });
  const results = [
    await buildResumeBrief(project.context(), 2000),
    await runOperation(project, 'state.show'),
    await runOperation(project, 'bases'),
  ];
  expect(JSON.stringify(results)).not.toContain('dummy-pw-42');
});

test.each([
  ['UTF-16', Buffer.from('\ufeff## Focus\nold\n', 'utf16le'), 'Save it as UTF-8'],
  ['a newer format', Buffer.from('<!-- ctxos format 2 -->\n## Focus\nold\n'), 'Upgrade ctxos'],
])('%s is reported and not modified', async (_name, bytes, expectedHint) => {
  const project = createPlainProject({ [STATE_PATH]: bytes, [JOURNAL_PATH]: '## 2026-01-01\nstill shown\n' });
  await expect(recordState(project, { state: { focus: 'new' } })).rejects.toThrow(expectedHint);
  expect(project.read(STATE_PATH, null)).toEqual(bytes);
  expect((await buildResumeBrief(project.context(), 2000)).text).toMatch(
    new RegExp(`${expectedHint}.*still shown`, 's'),
  );
});

test('a symbolic link out of the store is neither read nor written', async () => {
  const externalProject = createProject(
    { 'notes.md': '## Focus\nprivate\n' },
    { git: false, root: createTempDirectory() },
  );
  const project = createPlainProject({ [JOURNAL_PATH]: '' });
  symlinkSync(join(externalProject.root, 'notes.md'), project.path(STATE_PATH));
  await expect(recordState(project, { state: { focus: 'new' } })).rejects.toMatchObject({ code: 'outside_base' });
  expect((await buildResumeBrief(project.context(), 2000)).text).not.toContain('private');
  expect(externalProject.read('notes.md')).toContain('private');
});

test('archiving moves old entries byte for byte, and completes an interrupted run', async () => {
  const [head, recentEntry, tail] = ['# Log\r\n\r\n', '## 2026-02-01\r\nnew\r\n\r\n', '## About\r\nstays\r\n'];
  const [oldEntry, olderEntry] = ['## Jan 3, 2026\r\ncafé\r\n### Part\r\nx\r\n\r\n', '**2025-12-01** first\r\n\r\n'];
  const journal = head + recentEntry + oldEntry + olderEntry + tail;
  const project = createPlainProject({ [JOURNAL_PATH]: journal });
  expect((await runOperation(project, 'journal.archive', { keep: 1, dryRun: true })).data.moved).toBe(2);
  expect(project.read(JOURNAL_PATH)).toBe(journal);
  for (const input of [{ keep: 1 }, { before: '2026-02-01' }]) {
    project.write({ [JOURNAL_PATH]: journal });
    await runOperation(project, 'journal.archive', input);
    expect(project.read(JOURNAL_PATH)).toBe(head + recentEntry + tail);
    expect(project.read('.agent-context/journal/2026.md').split(oldEntry)).toHaveLength(2);
    expect(project.read('.agent-context/journal/2025.md').split(olderEntry)).toHaveLength(2);
  }
});
