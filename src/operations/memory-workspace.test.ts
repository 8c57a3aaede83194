import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createMemoryProject } from '../../test/support/memory.ts';
import { listFilesRecursive } from '../platform/walk.ts';

const MANIFEST_PATH = '.agent-context/context_manifest.yaml';
const readStoreContents = (project) =>
  Object.fromEntries(
    listFilesRecursive(project.base.storeDir).map((path) => [path, project.read(`.agent-context/${path}`)]),
  );

test('init creates a workspace whose MCP entry starts, and a second run changes no file', async () => {
  const project = createMemoryProject();
  const initResult = await project.cli([
    'init',
    '--goal',
    'Run it: #1',
    '--target-runtime',
    'codex',
    '--workflows',
    'release',
  ]);
  expect(initResult).toMatchObject({ status: 0, stdout: expect.stringContaining('PASS') });
  expect(parse(project.read(MANIFEST_PATH))).toMatchObject({
    version: 1,
    goal: 'Run it: #1',
    target_runtime: 'codex',
    workflows: ['release'],
  });
  expect(project.git('status', '--porcelain')).toBe('');
  const { command, args } = JSON.parse(project.read('.agent-context/mcp.local.json')).mcpServers.ctxos;
  expect(execFileSync(command, [...args, '--dry-run'], { encoding: 'utf8', cwd: process.env.HOME })).toContain(
    `base: ${project.root}`,
  );
  expect((await project.person('memory.list')).data).toEqual([]);
  expect(await project.recall('how someone likes things done')).not.toContain('templates/');

  for (const path of [MANIFEST_PATH, '.agent-context/governance_policy.md', '.agent-context/templates/domain.md']) {
    project.write({ [path]: `${project.read(path)}# mine\n` });
  }
  await project.remember('A fact');
  const before = readStoreContents(project);
  await project.person('init');
  expect(readStoreContents(project)).toEqual(before);
});

test('init prompts only for missing fields, and makes dir a base', async () => {
  const project = createMemoryProject();
  const answers = ['company', 'Team', '', '', '', '', 'triage, release', '', ''];
  await project.call('init', { dir: 'apps/shop', name: 'shop' }, { via: 'cli' }, { ask: async () => answers.shift() });
  expect(answers).toEqual([]);
  expect(parse(project.read(`apps/shop/${MANIFEST_PATH}`))).toEqual({
    version: 1,
    name: 'shop',
    ownership: 'team',
    workflows: ['triage', 'release'],
  });
  expect(project.versioned()).toContain(`apps/shop/${MANIFEST_PATH}`);
  expect(project.versioned().join()).not.toContain('mcp.local');
  await expect(project.person('init', { dir: process.env.HOME })).rejects.toMatchObject({ code: 'no_project' });
});

test('a dry run reports an invalid manifest', async () => {
  const project = createMemoryProject({ [MANIFEST_PATH]: 'ownership: [team\n' });
  expect(await project.cli(['mcp', '--dry-run'])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^FAIL[\s\S]*context_manifest.yaml/),
  });
});

test('files deleted by git clean are reported and restored, without overwriting newer files', async () => {
  const project = createMemoryProject();
  await project.person('init');
  const id = await project.remember('Staging uses port 7311');
  await project.agent('remember', { state: { focus: 'Old focus' }, journal: 'Old entry' });
  const artifact = (await project.agent('artifact.add', { name: 'a.txt', content: 'kept text' })).data.id;
  project.write({ '.agent-context/memory_objects/domain/own.md': 'Written by hand' });
  await project.recall('hand');
  project.git('clean', '-fdx');
  expect(await project.recall('7311')).toContain('store.restore');
  await project.agent('remember', { text: 'A newer fact', journal: 'New entry' });
  expect((await project.agent('store.restore')).text).toMatch(/backups were restored as: JOURNAL.restored.md$/);
  expect((await project.person('memory.list')).data).toHaveLength(4);
  expect(await project.recall('7311')).toContain(id);
  expect((await project.agent('artifact.read', { id: artifact })).text).toContain('kept text');
  expect(readStoreContents(project)).toMatchObject({
    'STATE.md': expect.stringContaining('Old focus'),
    'JOURNAL.md': expect.stringContaining('New entry'),
  });
  expect(project.git('status', '--porcelain')).toBe('');
  expect((await project.agent('store.restore')).text).toBe('No files are missing from the store.');
});

test('artifacts are content-addressed, linked, recalled, removed and restored', async () => {
  const project = createMemoryProject({
    'load.md': 'It peaked at 900 requests',
    'copy.md': 'It peaked at 900 requests',
    '.env': 'A=b',
    'a.png': '\0png',
  });
  const memory = await project.remember('The shop copes with sales');
  const { id } = (await project.agent('artifact.add', { path: 'load.md', memories: [memory] })).data;
  expect((await project.agent('artifact.add', { path: 'copy.md' })).text).toBe(`${id} (already stored)`);
  expect((await project.agent('artifact.list', { memory })).data).toMatchObject([
    { id, sources: [{ resource: 'load.md' }, { resource: 'copy.md' }] },
  ]);
  expect(await project.recall('peaked')).toContain(id);
  await project.agent('artifact.remove', { id });
  expect(await project.recall('peaked')).not.toContain(id);
  await project.agent('memory.restore', { id });
  expect((await project.agent('artifact.read', { id })).text).toContain('900 requests');
  const image = (await project.agent('artifact.add', { path: 'a.png' })).data;
  expect((await project.agent('artifact.read', { id: image.id })).text).toContain(
    `Binary file, stored at .agent-context/${image.path}`,
  );
  await expect(project.agent('artifact.add', { path: '.env' })).rejects.toMatchObject({ code: 'credential_file' });
  await expect(project.agent('artifact.add', { path: '../x' })).rejects.toMatchObject({ code: 'outside_base' });
});

test('the policy applies to MCP resources and prompts', async () => {
  const project = createMemoryProject({ 'a.txt': 'outside' });
  await project.person('init');
  const [readableId, restrictedId] = [
    await project.remember('qqopen is fine'),
    await project.remember('qqclosed is not', { sensitivity: 'sensitive' }),
  ];
  await project.person('policy.access', { client: 'test-*', read: { sensitivities: ['internal'] } });
  project.write({ '.agent-context/my notes.md': 'DB_PASSWORD=dummy-pw-42' });
  const { client } = await project.mcp();
  const { resources } = await client.listResources();
  const texts = await Promise.all(
    resources.map(async ({ uri }) => (await client.readResource({ uri })).contents[0].text),
  );
  expect(resources.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      'STATE.md',
      'context_manifest.yaml',
      'my notes.md',
      `memory_objects/domain/${readableId}.md`,
    ]),
  );
  expect(texts.join()).not.toMatch(/qqclosed|dummy-pw-42/);
  const readResource = (path) => client.readResource({ uri: `ctxos://workspace/${path}` });
  await expect(readResource(`memory_objects/domain/${restrictedId}.local.md`)).rejects.toThrow('policy_denied');
  await expect(readResource('..%2Fa.txt')).rejects.toThrow('outside_base');
  expect((await client.listPrompts()).prompts.map(({ name }) => name)).toContain('review-memory');
  const { text } = (await client.getPrompt({ name: 'review-memory' })).messages[0].content;
  expect(text).toContain(`> [${readableId}] qqopen`);
  expect(text).not.toContain('qqclosed');
});
