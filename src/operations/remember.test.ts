import { readdirSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { createMemoryProject } from '../../test/support/memory.ts';

test('a read creates no store, and the first write leaves git clean', async () => {
  const project = createMemoryProject();
  expect((await project.agent('memory.list')).text).toBe('No memories.');
  expect(project.exists('.agent-context')).toBe(false);
  const id = await project.remember('Staging uses port 7311', { type: 'domain' });
  expect(project.git('status', '--porcelain')).toBe('');
  const [, frontMatter, body] = project.read(await project.fileOf(id)).split('---\n');
  expect(parse(frontMatter)).toMatchObject({ type: 'domain', status: 'stable', generated: { by: 'test-client/mcp' } });
  expect(body.trim()).toBe('Staging uses port 7311');
  expect(project.read('.agent-context/MEMORY.md')).toContain(`Staging uses port 7311 [${id}]`);
});

test('duplicates merge, similar facts do not, and a contradiction is reported', async () => {
  const project = createMemoryProject();
  const firstId = await project.remember('The proxy listens on port 80');
  expect(await project.remember('the proxy listens on  port 80.')).toBe(firstId);
  const reply = await project.agent('remember', { text: 'The proxy listens on port 8080' });
  expect(reply.data.ids[0]).not.toBe(firstId);
  expect(reply.text).toContain(`may contradict [${firstId}]`);
  await project.agent('remember', { text: 'The proxy listens on port 8080', supersedes: firstId });
  expect(await project.recall('proxy port')).not.toContain(`[${firstId}]`);
  expect((await project.agent('memory.get', { id: firstId })).text).toContain(`superseded by: ${reply.data.ids[0]}`);
});

test('a batch with one invalid fact writes nothing', async () => {
  const project = createMemoryProject();
  for (const invalidFact of [{ text: ' ' }, { text: 'b', supersedes: 'm_00000000' }, { text: 'b', scop: 'personal' }]) {
    await expect(project.agent('remember', { facts: [{ text: 'A good fact' }, invalidFact] })).rejects.toThrow();
  }
  expect(project.exists('.agent-context')).toBe(false);
});

test('secrets are redacted in files and replies, including those from manual edits', async () => {
  const project = createMemoryProject();
  const text = 'Connect with postgres://app:dummy-pw-42@db.example/shop';
  const reply = await project.agent('remember', { text, source: text, journal: text });
  expect(reply.text).toContain('redacted');
  await project.agent('artifact.add', { name: 'notes.txt', content: text });
  expect(project.holding('dummy-pw-42')).toEqual([]);
  const source = 'https://app:dummy-pw-43@wiki.example/db';
  project.write({ '.agent-context/memory_objects/domain/own.md': `---\nsources: ["${source}"]\n---\nSee ${source}` });
  const listed = await project.person('memory.list');
  const getResults = await Promise.all(listed.data.map(({ id }) => project.agent('memory.get', { id })));
  expect(JSON.stringify([listed, getResults, await project.recall('wiki')])).not.toContain('dummy-pw-43');
  expect(project.read('.agent-context/MEMORY.md')).not.toContain('dummy-pw-43');
});

test('an invalid file is reported and left unchanged, and other files still load', async () => {
  const project = createMemoryProject();
  const ids = [];
  for (const name of ['ash', 'birch', 'cedar', 'elm', 'fir']) ids.push(await project.remember(`${name} is a tree`));
  const path = await project.fileOf(ids[1]);
  const malformedText = project.read(path).replace('type:', 'tags: [db\ntype:');
  project.write({ [path]: malformedText });
  expect((await project.agent('remember', { text: 'oak is a tree' })).text).toContain(path);
  const recallText = (await project.agent('recall', { query: 'tree', limit: 10 })).text;
  for (const name of ['ash', 'cedar', 'elm', 'fir', 'oak']) expect(recallText).toContain(`${name} is a tree`);
  expect(project.read(path)).toBe(malformedText);
  expect(await project.person('memory.check')).toMatchObject({ failed: true, data: { memories: 5 } });
});

test('a soft-deleted memory and a removed file are both hidden until restored', async () => {
  const project = createMemoryProject();
  const id = await project.remember('staging uses port 7311');
  for (const removeMemory of [
    () => project.agent('memory.delete', { id }),
    async () => rmSync(project.path(await project.fileOf(id))),
  ]) {
    await removeMemory();
    expect(await project.recall('7311')).not.toContain(id);
    expect((await project.person('memory.list')).data).toEqual([]);
    expect(project.read('.agent-context/MEMORY.md')).not.toContain('7311');
    await project.agent('memory.restore', { id });
    expect(await project.recall('7311')).toContain(id);
  }
  await expect(project.agent('memory.delete', { id: 'm_00000000' })).rejects.toThrow('nothing was deleted');
});

test('facts without Latin letters get a file each', async () => {
  const project = createMemoryProject();
  for (const text of ['部署前先备份', '数据库只读']) {
    const id = await project.remember(text);
    expect(await project.recall(text)).toContain(id);
  }
  expect(readdirSync(project.path('.agent-context/memory_objects/domain'))).toHaveLength(2);
});

const MEMORY_FILE = '---\ntype: workflow\n# mine\nteam: { lead: Zoë }\n---\n\nDeploy from the café branch\n';
test.each([
  ['CRLF', MEMORY_FILE.replaceAll('\n', '\r\n')],
  ['a BOM', `\ufeff${MEMORY_FILE}`],
  ['no final newline', MEMORY_FILE.trimEnd()],
])('a handwritten file with %s is parsed, and an edit preserves its keys and comments', async (_, content) => {
  const project = createMemoryProject();
  await project.remember('Another fact');
  project.write({ '.agent-context/memory_objects/workflow/deploy.md': content });
  const [{ id, text }] = (await project.person('memory.list', { type: 'workflow' })).data;
  expect(text).toBe('Deploy from the café branch');
  await project.person('memory.edit', { id, text: 'Deploy from main' });
  expect(project.read(await project.fileOf(id))).toMatch(/# mine\r?\nteam: \{ lead: Zoë \}/);
});

test.each(['utf16le', 'latin1'])('a file saved as %s is reported as not UTF-8', async (encoding) => {
  const project = createMemoryProject(
    { '.agent-context/memory_objects/workflow/deploy.md': Buffer.from(MEMORY_FILE, encoding) },
    { git: false },
  );
  expect((await project.person('memory.list')).text).toMatch(/^No memories.\n.*deploy.md is not UTF-8/);
});

test('a long memory is read in pages that concatenate to its text', async () => {
  const project = createMemoryProject();
  const text = Array.from({ length: 400 }, (_, line) => `cache note ${line}`).join('\n');
  const id = await project.remember(text);
  const lines = [];
  for (let from = '0'; from;) {
    const page = (await project.agent('memory.get', { id, from: Number(from), budget: 500 })).text;
    lines.push(...page.split('\n').filter((line) => line.startsWith('cache')));
    from = page.match(/: from (\d+)$/)?.[1];
  }
  expect(lines.join('\n')).toBe(text);
});

test('personal memory is visible in every base and creates no store there', async () => {
  const [firstProject, otherProject] = [createMemoryProject(), createMemoryProject()];
  const id = await firstProject.remember('I prefer short commit subjects', { scope: 'personal', type: 'preference' });
  expect(await otherProject.recall('commit subjects')).toContain(id);
  expect(firstProject.exists('.agent-context')).toBe(false);
});

test('a repeated fact updates the metadata that it passes, and keeps the rest', async () => {
  const project = createMemoryProject();
  const text = 'The freeze lasts a week';
  const id = await project.remember(text, { type: 'workflow', tags: ['release'], confidence: 0.5 });
  const reply = await project.agent('remember', { text, expires: '2099-03-01', tags: ['q4'], source: 'wiki' });
  expect(reply.text).toBe(`${id} (already known; updated expires, tags, sources)`);
  expect((await project.agent('remember', { text })).text).toBe(`${id} (already known)`);
  expect((await project.person('memory.list')).data).toMatchObject([
    {
      type: 'workflow',
      confidence: 0.5,
      expires: '2099-03-01',
      tags: ['release', 'q4'],
      sources: [{ resource: 'wiki' }],
    },
  ]);
});

test("an agent's change to the metadata of approved team memory waits for review", async () => {
  const project = createMemoryProject();
  await project.person('policy.set', { ownership: 'team' });
  const id = await project.remember('The freeze lasts a week');
  await project.person('memory.approve', { id });
  project.commit();
  const successorId = await project.remember('The freeze lasts a week', { expires: '2099-03-01' });
  expect(await project.remember('The freeze lasts a week', { tags: ['q4'] })).toBe(successorId);
  expect(project.git('status', '--porcelain')).toBe('');
  await project.person('memory.approve', { all: true });
  expect((await project.person('memory.list', { status: 'active' })).data).toMatchObject([
    { id: successorId, expires: '2099-03-01', tags: ['q4'], supersedes: [id] },
  ]);
});

test('keys that are added by hand are honoured, and a later edit replaces them', async () => {
  const project = createMemoryProject();
  const id = await project.remember('The freeze lasts a week');
  const path = await project.fileOf(id);
  project.write({ [path]: project.read(path).replace('type:', 'Expires: 2020-01-01\nsensitivity: sensitive\ntype:') });
  expect((await project.person('memory.list')).data).toMatchObject([{ status: 'expired', sensitivity: 'sensitive' }]);
  await project.person('memory.edit', { id, expires: '2099-01-01', sensitivity: 'public' });
  rmSync(project.base.cacheDir, { recursive: true });
  expect((await project.person('memory.list')).data).toMatchObject([{ status: 'active', sensitivity: 'public' }]);
});

test.each([
  ['expires: 01/02/2030', 'Use npm', /invalid expires: expected a date/],
  ['expires: soon', 'Use npm', /invalid expires: expected a date/],
  ['type: domain', '<<<<<<< HEAD\nUse npm\n=======\nUse pnpm\n>>>>>>> topic', /merge conflict marker on line 4/],
  ['<<<<<<< HEAD\ntype: domain\n=======\ntype: workflow\n>>>>>>> topic', 'Use npm', /merge conflict marker on line 2/],
])('a file with %j and %j is reported, not recalled', async (frontMatter, body, expectedProblem) => {
  const files = { '.agent-context/memory_objects/domain/a.md': `---\n${frontMatter}\n---\n${body}\n` };
  const project = createMemoryProject(files, { git: false });
  expect(await project.recall('npm')).not.toContain('Use npm');
  expect((await project.person('memory.check')).text).toMatch(expectedProblem);
});

test('an empty file is reported, not listed as a memory', async () => {
  const project = createMemoryProject({ '.agent-context/memory_objects/domain/a.md': '' }, { git: false });
  expect((await project.person('memory.list')).text).toMatch(/^No memories.\n.*a.md is empty/);
});

test('a fact can quote conflict markers only in a code fence', async () => {
  const project = createMemoryProject();
  await expect(project.remember('Search for:\n<<<<<<< HEAD')).rejects.toThrow('code fence');
  await project.remember('Search for:\n```\n<<<<<<< HEAD\n```');
  rmSync(project.base.cacheDir, { recursive: true });
  expect((await project.person('memory.check')).data).toEqual({ memories: 1, problems: [] });
});

test('empty fields are absent, and only clear empties a section', async () => {
  const project = createMemoryProject();
  const readSections = () => project.read('.agent-context/README.md') + project.read('.agent-context/STATE.md');
  await project.agent('remember', { persona: 'qqpersona', state: { focus: 'qqfocus', next: 'qqnext' } });
  const reply = await project.agent('remember', {
    facts: [{ text: 'A fact', type: '', scope: '', supersedes: '', expires: '', sensitivity: '' }],
    text: '',
    journal: '',
    persona: '',
    state: { focus: ' ', next: '', threads: '' },
  });
  expect(reply.text).toMatch(/^m_\w+$/);
  expect(readSections().match(/qq\w+/g)).toEqual(['qqpersona', 'qqfocus', 'qqnext']);
  await expect(project.agent('remember', { state: { focus: '' }, offload: true })).rejects.toMatchObject({
    code: 'empty_offload',
  });
  await project.agent('remember', { clear: ['persona', 'next'] });
  expect(readSections().match(/qq\w+/g)).toEqual(['qqfocus']);
});

test('a value that only the environment or a credential file identifies is masked in stored text', async () => {
  const [fileSecret, variableSecret] = ['q8zr4lmx0ptv7kd2ws9b', 'h3kd9vmq2xrt6bn8zy4c'];
  const project = createMemoryProject({ '.env': `API_TOKEN=${fileSecret}\nPORT=731100\n` });
  vi.stubEnv('DEPLOY_SECRET', variableSecret);
  onTestFinished(() => vi.unstubAllEnvs());
  const text = `Staging on 731100 accepts ${fileSecret} and ${variableSecret}`;
  expect((await project.agent('remember', { facts: [{ text }], journal: text })).text).toContain('Masked 4 secrets');
  await project.agent('doc.add', { kind: 'note', title: 'Staging', body: text });
  expect(await project.recall('staging')).toContain('Staging on 731100 accepts [REDACTED] and [REDACTED-2]');
  expect([project.holding(fileSecret), project.holding(variableSecret)]).toEqual([['.env'], []]);
});
