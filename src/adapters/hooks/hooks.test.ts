import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { afterEach, expect, test, vi } from 'vitest';
import { directImportsPlugin } from '../../../scripts/direct-imports.mjs';
import { fireHookEvent } from '../../../test/support/chat.ts';
import { CLI_PATH, createProject, createTempDirectory, runCli } from '../../../test/support/project.ts';
import { buildResumeBrief } from '../../session/resume.ts';
import { writeStateUpdate } from '../../session/state-update.ts';
import { recordTaskChange, recordTaskIntent, recordTaskShipped } from '../../session/task-tracking.ts';
import { setDisabledDirectories } from '../../workspace/registry.ts';

const fireHook = (project, event, input = {}, host = 'claude-code') =>
  fireHookEvent(project, host, event, { session_id: 's1', ...input });
const MINUTE_MS = 60_000;
const waitForClockTick = () => new Promise((resolve) => setTimeout(resolve, 25));

afterEach(() => vi.useRealTimers());

test('session-start includes part of every core file within 2,000 tokens for a large store', async () => {
  const generateLines = (word) =>
    Array.from({ length: 3000 }, (_, index) => `- ${word} ${index}: größer als erwartet, 见文档`).join('\n');
  const project = createProject();
  project.write({
    '.agent-context/README.md': generateLines('role'),
    '.agent-context/STATE.md': ['Focus', 'Next steps', 'Threads']
      .map((title) => `## ${title}\n${generateLines(title)}\n`)
      .join(''),
    '.agent-context/MEMORY.md': `## Gotchas\n${generateLines('trap')}`,
    '.agent-context/JOURNAL.md': `## 2026-03-02\n${generateLines('event')}`,
  });
  await recordTaskIntent(project.context(), 'the task');
  const text = await fireHook(project, 'session-start');
  expect(text).toMatch(
    /role 0[\s\S]*the task[\s\S]*re-verify[\s\S]*Focus 0[\s\S]*Next steps 0[\s\S]*trap 0[\s\S]*event 0[\s\S]*Left out: \d+ lines of MEMORY.md.*part of Persona, Focus/,
  );
  expect(encode(text).length).toBeLessThanOrEqual(2000);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(8000);
  expect(await fireHook(project, 'session-start')).toBe(text);
});

test('sections shown by session-start count as read by that editor', async () => {
  const project = createProject();
  await writeStateUpdate({ state: { focus: 'first' } }, project.context());
  await fireHook(project, 'session-start', {}, 'codex');
  await writeStateUpdate({ state: { focus: 'second' } }, project.context());
  const codex = project.context({ client: 'codex-mcp-client', agent: 'thread' });
  await expect(writeStateUpdate({ state: { focus: 'mine' } }, codex)).rejects.toThrow('focus: second');
});

test('stop requests one offload after external edits, and none without edits', async () => {
  const project = createProject({ 'a.ts': '', '.gitignore': 'out\n' });
  await waitForClockTick();
  expect(await fireHook(project, 'session-start')).toBe('');
  await waitForClockTick();
  project.write({ 'out/a.js': '' });
  expect(await fireHook(project, 'stop')).toBe('');
  project.write({ 'a.ts': '1' });
  expect(await fireHook(project, 'stop', { stop_hook_active: true })).toBe('');
  const concurrentResults = await Promise.all([fireHook(project, 'stop'), fireHook(project, 'stop')]);
  expect(concurrentResults.filter(Boolean)).toEqual([expect.stringContaining('offload: true')]);
  project.write({ 'a.ts': '2' });
  expect(await fireHook(project, 'stop')).toBe('');
  expect(project.exists('.agent-context')).toBe(false);
  expect(await fireHook(project, 'session-start', { session_id: 's2' }, 'gemini')).toContain('Touched: a.ts');
});

test('stop is silent after an offload or ship, and repeats a request only after the interval and more edits', async () => {
  const project = createProject({ 'a.ts': '' });
  const simulateEdit = async () => {
    project.write({ 'a.ts': String(Math.random()) });
    await recordTaskChange(project.context(), ['a.ts']);
  };
  await simulateEdit();
  expect(await fireHook(project, 'stop')).not.toBe('');
  await waitForClockTick();
  await writeStateUpdate({ state: { focus: 'a' }, offload: true }, project.context());
  expect(await fireHook(project, 'stop', { session_id: 's2' })).toBe('');
  await simulateEdit();
  expect(await fireHook(project, 'stop')).toBe('');
  vi.setSystemTime(Date.now() + 31 * MINUTE_MS);
  expect(await fireHook(project, 'stop')).not.toBe('');
  await recordTaskShipped(project.context(), { summary: 'done' });
  expect(await fireHook(project, 'stop', { session_id: 's3' })).toBe('');
});

test('stop requests an offload when the state becomes stale in a long session, even if the task was shipped', async () => {
  const project = createProject({ 'a.ts': '' });
  await writeStateUpdate({ state: { focus: 'a' }, offload: true }, project.context());
  await fireHook(project, 'session-start');
  vi.setSystemTime(Date.now() + 13 * 60 * MINUTE_MS);
  await recordTaskChange(project.context(), ['a.ts']);
  await recordTaskShipped(project.context(), { summary: 'done' });
  utimesSync(project.path('.agent-context/JOURNAL.md'), new Date(), new Date());
  expect(await fireHook(project, 'stop')).not.toBe('');
  expect(await fireHook(project, 'stop')).toBe('');
});

test('repeated pre-compact hooks save the task and create no core files', async () => {
  const project = createProject({ 'a.ts': '', 'b.ts': '' });
  await recordTaskIntent(project.context(), 'the task');
  await recordTaskChange(project.context(), ['a.ts']);
  await waitForClockTick();
  project.write({ 'b.ts': '1' });
  for (const _attempt of [1, 2]) expect(await fireHook(project, 'pre-compact', {}, 'opencode')).toContain('b.ts');
  expect(project.read('.agent-context/blackboard.md')).toContain('b.ts');
  expect(readdirSync(project.path('.agent-context')).filter((name) => name.endsWith('.md'))).toEqual(['blackboard.md']);
  expect((await buildResumeBrief(project.context(), 2000)).text).toContain('b.ts');
});

test('a nested work tree and the files that a sparse checkout omits are not edits', async () => {
  const project = createProject({ 'a.ts': '', 'b.ts': '' });
  project.git('sparse-checkout', 'set', '--no-cone', '/a.ts');
  await waitForClockTick();
  await fireHook(project, 'session-start');
  await waitForClockTick();
  project.write({ 'new.ts': '' });
  project.git('worktree', 'add', '-q', '.claude/worktrees/other');
  expect(await fireHook(project, 'pre-compact')).toMatch(/Touched: new.ts$/m);
});

test('hooks ignore a disabled directory', async () => {
  const project = createProject({ '.agent-context/STATE.md': 'a note' });
  setDisabledDirectories([project.root]);
  for (const event of ['session-start', 'subagent-start', 'pre-compact', 'stop'])
    expect(await fireHook(project, event)).toBe('');
  expect(existsSync(project.base.stateDir)).toBe(false);
});

test('the command tolerates invalid input and an open stdin, and never exits with status 2', async () => {
  const project = createProject();
  await writeStateUpdate({ persona: 'Be terse.' }, project.context());
  const args = ['hook', 'session-start', '--host', 'cursor'];
  const resultFromOtherDirectory = await runCli(args, {
    cwd: createTempDirectory(),
    stdin: `\ufeff${JSON.stringify({ workspace_roots: [project.root] })}`,
  });
  expect(JSON.parse(resultFromOtherDirectory.stdout).additional_context).toContain('Persona: Be terse.');
  expect(await project.cli(args, { stdin: '{"cut' })).toMatchObject({
    status: 0,
    stdout: resultFromOtherDirectory.stdout,
  });
  expect(await project.cli(args, { stdin: '{"cwd":"missing"}' })).toMatchObject({ status: 0, stdout: '{}\n' });
  expect(await project.cli(['hook', 'stop', '--host', 'other'])).toMatchObject({ status: 1, stdout: '' });
  const childWithOpenStdin = spawn(process.execPath, [CLI_PATH, ...args], { cwd: project.root });
  expect(await once(childWithOpenStdin, 'exit')).toEqual([0, null]);
});

test('a hook loads no heavy library', async () => {
  const entry = fileURLToPath(new URL('run.ts', import.meta.url));
  const { metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    metafile: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    plugins: [directImportsPlugin],
  });
  const importedPaths = Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  expect(importedPaths.filter((path) => /zod|yaml|tree-sitter/.test(path))).toEqual([]);
});
