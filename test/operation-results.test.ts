// The results of operations that no feature test asserts. Operations are called by name only.
import { symlinkSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { writeEmbeddingModel } from './support/embedding-model.ts';
import { createMember, startNodeHub } from './support/hub.ts';
import { CLI_CALLER, createProject, createTempDirectory } from './support/project.ts';

/** A project, and `run`, which calls an operation as a user at the command line. */
function createRunner(files = {}) {
  const project = createProject(files);
  return { project, run: (name, input) => project.call(name, input, CLI_CALLER) };
}

/** Starts a hub, and connects a member to its project `shop` as the user `owner` with the role `admin`. */
async function connectAdmin() {
  const hub = await startNodeHub();
  onTestFinished(() => hub.stop());
  const admin = createMember();
  await admin.connect(hub.url, 'shop', await hub.token('shop', 'admin', 'owner'));
  return { hub, admin };
}

test('change.list gives the state and files of each change, newest first, and omits undo records', async () => {
  const { run } = createRunner({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  expect((await run('change.list')).data).toEqual([]);
  await run('change', { path: 'a.txt', append: 'first' });
  await run('change', { edits: ['a.txt', 'b.txt'].map((path) => ({ path, append: 'second' })) });
  await run('change.undo');
  const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT/);
  expect((await run('change.list')).data).toEqual([
    { id: 'c2', state: 'reverted', time, files: ['a.txt', 'b.txt'] },
    { id: 'c1', state: 'applied', time, files: ['a.txt'] },
  ]);
  const { text, data } = await run('change.list', { limit: 1 });
  expect(data.map(({ id }) => id)).toEqual(['c2']);
  expect(text).toMatch(/^c2 reverted .* a\.txt, b\.txt\n.*1 older/);
});

test('index counts the files by language, and skips ignored files', async () => {
  const { run } = createRunner({
    '.gitignore': 'ignored.py\n',
    'a.py': 'def a(): pass\n',
    'b.py': 'def b(): pass\n',
    'c.go': 'package c\n',
    'ignored.py': 'def ignored(): pass\n',
  });
  const { data } = await run('index');
  expect(data).toMatchObject({ files: 4, parsed: 3 });
  expect(data.languages).toEqual({ python: 2, go: 1, 'other text': 1 });
});

test('journal.list gives the newest entries first', async () => {
  const { run } = createRunner();
  expect((await run('journal.list')).data).toEqual([]);
  for (const journal of ['Added tax', 'Rounded totals', 'Sent invoices']) await run('remember', { journal });
  const { text, data } = await run('journal.list', { limit: 2 });
  expect(data.map((entry) => entry.text.split('\n').at(-1))).toEqual(['Sent invoices', 'Rounded totals']);
  expect(text).toMatch(/Sent invoices.*Rounded totals/s);
  expect(text).not.toContain('Added tax');
});

test("memory.review lists an agent's memories until they are approved or rejected", async () => {
  const { project, run } = createRunner();
  const facts = ['Staging listens on port 7311', 'Invoices are in cents', 'Backups run nightly'];
  const { ids } = (await project.call('remember', { facts: facts.map((text) => ({ text })) })).data;
  const { text } = await run('memory.review');
  for (const expected of [...ids, ...facts]) expect(text).toContain(expected);
  await run('memory.approve', { id: [ids[0]] });
  await run('memory.reject', { id: [ids[1]] });
  expect((await run('memory.review')).text.match(/m_\w+/g)).toEqual([ids[2]]);
});

test('store.discard previews the backup of deleted store files, and deletes it only with yes', async () => {
  const { project, run } = createRunner();
  expect((await run('store.discard')).data).toEqual({ files: [], discarded: false });
  const [id] = (await run('remember', { text: 'Staging listens on port 7311' })).data.ids;
  const { path } = (await run('memory.get', { id })).data;
  project.git('clean', '-fdx');

  const preview = (await run('store.discard')).data;
  expect(preview).toEqual({ files: expect.arrayContaining([path]), discarded: false });
  expect((await run('store.discard', { yes: true })).data).toEqual({ files: preview.files, discarded: true });
  expect((await run('store.restore')).data.restored).toEqual([]);
  expect((await run('memory.list')).data).toEqual([]);
});

test('models.index requires a model, and embeds the texts of the current base', { timeout: 240_000 }, async () => {
  const { run } = createRunner();
  await run('remember', { facts: [{ text: 'Customers pay tax' }, { text: 'Backups run nightly' }] });
  await expect(run('models.index')).rejects.toMatchObject({ code: 'not_found' });
  expect((await run('recall', { query: 'levy' })).data.hits).toEqual([]);

  const model = writeEmbeddingModel([['tax', 'levy'], ['backups']]);
  await createRunner().run('models.install', { model });
  onTestFinished(() => run('models.remove'));
  expect((await run('models.index')).text).toContain('2 texts');
  expect((await run('models.status')).data).toEqual({ model, isLoaded: true });
  expect((await run('recall', { query: 'levy' })).data.hits).toMatchObject([{ text: 'Customers pay tax' }]);
});

test('sync.status reports the mode, the user and the number of unsent items', async () => {
  expect((await createRunner().run('sync.status')).data).toEqual({ mode: 'local' });
  const { hub, admin } = await connectAdmin();
  const getStatus = async () => (await admin.run('sync.status')).data;
  expect(await getStatus()).toMatchObject({
    mode: 'shared',
    url: hub.url,
    project: 'shop',
    user: 'owner',
    role: 'admin',
    conflicts: 0,
  });

  await admin.approved('Invoices are in cents');
  await admin.sync();
  expect((await getStatus()).pending).toBe(0);
  const id = await admin.approved('Staging listens on port 7311');
  expect((await getStatus()).pending).toBe(1);
  expect((await admin.run('sync.status')).text).toContain(`memory/${id}`);

  expect((await admin.run('hub.disconnect')).data).toEqual({ mode: 'local' });
  expect(await getStatus()).toMatchObject({ mode: 'local', url: hub.url, pending: 1 });
});

test('hub.revoke disables a token, which hub.tokens and hub.audit then show', async () => {
  const { hub, admin } = await connectAdmin();
  const { id, token } = (await admin.run('hub.token', { role: 'writer', user: 'guest' })).data;
  const guest = createMember();
  await guest.connect(hub.url, 'shop', token);
  await expect(guest.run('hub.audit')).rejects.toMatchObject({ code: 'wrong_role' });
  await expect(guest.run('hub.revoke', { which: 'owner' })).rejects.toMatchObject({ code: 'wrong_role' });

  expect((await admin.run('hub.revoke', { which: 'guest' })).data).toEqual([id]);
  await expect(guest.sync()).rejects.toMatchObject({ code: 'bad_token' });
  await expect(admin.run('hub.revoke', { which: id })).rejects.toMatchObject({ code: 'not_found' });

  const tokens = (await admin.run('hub.tokens')).data;
  expect(tokens.toSorted((a, b) => a.user.localeCompare(b.user))).toMatchObject([
    { id, user: 'guest', role: 'writer', revoked: expect.any(String) },
    { user: 'owner', role: 'admin', revoked: null },
  ]);
  expect((await admin.run('hub.tokens', { project: 'shop', database: hub.database })).data).toEqual(tokens);

  const entries = (await admin.run('hub.audit')).data;
  expect(entries.filter(({ user, event }) => user === 'owner' && /token|revoke/.test(event))).toMatchObject([
    { event: 'revoke', detail: id },
    { event: 'token', detail: `${id}: writer guest` },
  ]);
  expect((await admin.run('hub.audit', { before: '2000-01-01' })).data).toEqual([]);
});

test('hub.worker rewrites the Worker and keeps an edited wrangler.toml', async () => {
  const { project, run } = createRunner();
  expect((await run('hub.worker', { folder: 'hub' })).data).toEqual({ folder: project.path('hub') });
  expect(project.read('hub/wrangler.toml')).toContain('compatibility_date');
  const script = project.read('hub/worker.js');
  project.write({ 'hub/wrangler.toml': 'name = "edited"\n', 'hub/worker.js': 'outdated' });
  await run('hub.worker', { folder: 'hub' });
  expect([project.read('hub/wrangler.toml'), project.read('hub/worker.js')]).toEqual(['name = "edited"\n', script]);
});

test('screen.readmes lists READMEs by depth', async () => {
  const { run } = createRunner({
    'a/b/README.md': '# B',
    'docs/readme.markdown': '# Docs',
    'README.md': '# Top',
    'docs/guide.md': '# Guide',
  });
  expect((await run('screen.readmes')).data).toEqual(['README.md', 'docs/readme.markdown', 'a/b/README.md']);
});

test('screen.page and screen.image read files inside the base only', async () => {
  const { project, run } = createRunner({ 'README.md': '# Top\n', 'logo.svg': '<svg/>' });
  expect((await run('screen.page', { path: 'README.md' })).data).toEqual({ text: '# Top\n' });
  expect((await run('screen.page', { path: '.' })).data).toEqual({
    entries: ['README.md', 'logo.svg'],
    directories: [],
  });
  expect((await run('screen.image', { path: 'logo.svg' })).data).toBe('data:image/svg+xml;base64,PHN2Zy8+');
  await expect(run('screen.image', { path: 'README.md' })).rejects.toMatchObject({ code: 'bad_input' });
  symlinkSync(createTempDirectory(), project.path('link'), 'junction');
  await expect(run('screen.page', { path: 'link' })).rejects.toMatchObject({ code: 'outside_base' });
});
