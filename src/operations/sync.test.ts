import { randomUUID } from 'node:crypto';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { createMember, startNodeHub } from '../../test/support/hub.ts';
import { createTempDirectory } from '../../test/support/project.ts';
import { computeSha256 } from '../platform/ids.ts';
import { listFilesRecursive } from '../platform/walk.ts';
import { HubClient } from '../sync/client.ts';
import { toPersonalSpaceId } from '../sync/protocol.ts';

let hub;
beforeAll(async () => {
  hub = await startNodeHub();
});
afterAll(() => hub.stop());
afterEach(() => vi.restoreAllMocks());

async function createTeam(size = 2, targetHub = hub) {
  const id = randomUUID();
  const members = [];
  for (const name of ['one', 'two', 'three'].slice(0, size)) {
    const [member, token] = [createMember(), await targetHub.token(id, 'writer', name)];
    await member.connect(targetHub.url, id, token);
    members.push({ ...member, id, token, client: new HubClient({ url: targetHub.url, project: id, token }) });
  }
  return members;
}
const syncAll = async (...members) => {
  for (const member of [...members, ...members]) await member.sync();
};
const findFilesContaining = (text, ...directories) =>
  directories.flatMap((directory) =>
    listFilesRecursive(directory).filter(
      (path) => !/-shm$|\.lock$/.test(path) && readFileSync(join(directory, path)).includes(text),
    ),
  );
const readStoreFile = (member, path) => member.project.read(`.agent-context/${path}`);

test('only approved team memory is pushed, and secrets are masked', async () => {
  const [firstMember] = await createTeam(1);
  await firstMember.approved('Shared fact');
  await firstMember.approved('Sensitive heron', { sensitivity: 'sensitive' });
  await firstMember.approved('Personal heron', { scope: 'personal' });
  await firstMember.run('remember', { facts: [{ text: 'Unreviewed heron', type: 'domain' }] }, 'mcp');
  firstMember.project.write({
    '.agent-context/docs/deploy.md': '# Deploy\r\n\r\nDB_PASSWORD=dummy-heron-4242\r\n\r\nAsk first.\r\n',
  });
  await firstMember.sync();
  const hubContent = JSON.stringify(await firstMember.client.pull(0));
  expect(hubContent).toMatch(/Shared fact.*Ask first/s);
  expect(hubContent).not.toContain('heron');
  expect(findFilesContaining(firstMember.token, firstMember.project.root, dirname(hub.database))).toEqual([]);

  const { seq, body } = (await firstMember.client.pull(0)).items.find(({ key }) => key === 'file/docs/deploy.md');
  await firstMember.client.push({
    id: randomUUID(),
    changes: [{ key: 'file/docs/deploy.md', parent: seq, state: 'live', body: body.replace('first', 'twice') }],
  });
  await firstMember.sync();
  expect(readStoreFile(firstMember, 'docs/deploy.md')).toBe(
    '# Deploy\r\n\r\nDB_PASSWORD=dummy-heron-4242\r\n\r\nAsk twice.\r\n',
  );
});

test('an idle sync is one request', async () => {
  const [firstMember] = await createTeam(1);
  await firstMember.approved('Shared fact');
  await firstMember.sync();
  const fetchSpy = vi.spyOn(globalThis, 'fetch');
  expect(await firstMember.sync()).toMatchObject({ pulled: 0, pushed: 0 });
  expect(fetchSpy).toHaveBeenCalledTimes(1);
});

test('different fields merge, and a true conflict keeps both sides until it is resolved', async () => {
  const [firstMember, secondMember] = await createTeam();
  const id = await firstMember.approved('Staging listens on port 7311');
  await firstMember.run('plan.add', { title: 'Limits', tasks: [{ title: 'Bucket' }] });
  await firstMember.run('remember', { state: { focus: 'Old focus', next: 'Old next' } });
  await syncAll(firstMember, secondMember);
  await firstMember.run('task.edit', { task: 'Bucket', notes: 'From one' });
  await secondMember.run('task.edit', { task: 'Bucket', title: 'Token bucket' });
  await firstMember.run('remember', { state: { threads: 'New threads' }, journal: 'One worked' });
  await secondMember.run('remember', { state: { questions: 'New questions' }, journal: 'Two worked' });
  await firstMember.run('memory.edit', { id, text: 'Staging listens on port 1111' });
  await secondMember.run('memory.edit', { id, text: 'Staging listens on port 2222' });
  await syncAll(firstMember, secondMember);
  for (const member of [firstMember, secondMember]) {
    expect(readStoreFile(member, 'graph.json')).toMatch(/"notes":"From one".*"title":"Token bucket"/);
    expect(readStoreFile(member, 'STATE.md')).toMatch(/New threads.*New questions/s);
    expect(
      readStoreFile(member, 'JOURNAL.md')
        .match(/\w+ worked/g)
        .sort(),
    ).toEqual(['One worked', 'Two worked']);
    expect((await member.run('status')).text).toContain('1 conflict');
    expect((await member.run('sync.conflicts')).text).toMatch(/-.*1111.*\+.*2222/s);
  }
  const [conflict] = (await firstMember.run('sync.conflicts')).data;
  await expect(firstMember.run('sync.settle', { id: conflict.id, keep: 'other' }, 'mcp')).rejects.toThrow(
    'approved by people',
  );
  await firstMember.run('sync.settle', { id: conflict.id, keep: 'other' });
  await syncAll(firstMember, secondMember);
  expect(await secondMember.texts()).toEqual(['Staging listens on port 2222']);
  expect((await secondMember.run('sync.conflicts')).data).toEqual([]);
});

test('a forget erases the text on the hub and on every member, and an offline member cannot restore it', async () => {
  const dedicatedHub = await startNodeHub();
  onTestFinished(() => dedicatedHub.stop());
  const [firstMember, secondMember, offlineMember] = await createTeam(3, dedicatedHub);
  const text = 'The codename of the launch is blue heron';
  const id = await firstMember.approved(text);
  await firstMember.run('remember', { journal: `Agreed: ${text}.` });
  await syncAll(firstMember, secondMember, offlineMember);
  await offlineMember.run('memory.edit', { id, text: `${text} still` });
  await offlineMember.run('remember', { journal: `Again: ${text} still.` });
  await secondMember.run('remember', { journal: 'Two worked' });
  await secondMember.sync();
  await firstMember.run('memory.forget', { id: [id], yes: true });
  await firstMember.sync();
  expect(
    findFilesContaining('blue heron', dirname(dedicatedHub.database), firstMember.home, firstMember.project.root),
  ).toEqual([]);
  await syncAll(secondMember, offlineMember, firstMember);
  expect(
    findFilesContaining(
      'blue heron',
      dirname(dedicatedHub.database),
      ...[firstMember, secondMember, offlineMember].flatMap(({ home, project }) => [home, project.root]),
    ),
  ).toEqual([]);
  expect(readStoreFile(firstMember, 'JOURNAL.md')).toMatch(/Again: \[forgotten\]/);
  expect(readStoreFile(offlineMember, 'JOURNAL.md')).toContain('Two worked');
});

test("a teammate's forget does not erase personal memory", async () => {
  const [firstMember, secondMember] = await createTeam();
  const text = 'Releases go out on the second Tuesday';
  await secondMember.approved(text, { scope: 'personal' });
  const id = await firstMember.approved(text);
  await syncAll(firstMember, secondMember);
  await firstMember.run('memory.forget', { id: [id], yes: true });
  await syncAll(firstMember, secondMember);
  expect((await secondMember.run('memory.list')).data).toMatchObject([{ text, scope: 'personal' }]);
});

test('git clean and an old checkout delete nothing for the team, but an explicit removal does', async () => {
  const [firstMember, secondMember] = await createTeam();
  const id = await firstMember.approved('Shared fact');
  await firstMember.run('doc.add', { kind: 'note', title: 'Notes', body: 'First' });
  await firstMember.sync();
  firstMember.project.git('add', '-f', '.agent-context/docs');
  firstMember.project.commit();
  await firstMember.run('doc.edit', { doc: 'notes', body: 'Second' });
  await firstMember.sync();
  firstMember.project.git('checkout', '.');
  firstMember.project.git('clean', '-fdxq');
  await syncAll(firstMember, secondMember);
  for (const member of [firstMember, secondMember]) {
    expect(await member.texts()).toEqual(['Shared fact']);
    expect(readStoreFile(member, 'docs/notes.md')).toContain('Second');
  }
  await secondMember.run('doc.remove', { doc: 'notes' });
  await secondMember.run('memory.delete', { id: [id] });
  await syncAll(secondMember, firstMember);
  expect([await firstMember.texts(), firstMember.project.exists('.agent-context/docs/notes.md')]).toEqual([[], false]);
  await firstMember.run('memory.restore', { id: [id] });
  await syncAll(firstMember, secondMember);
  expect(await secondMember.texts()).toEqual(['Shared fact']);
});

test('an agent can switch modes but not choose a hub, and changes survive local mode and the loss of the hub', async () => {
  const firstHub = await startNodeHub();
  const [firstMember, secondMember] = await createTeam(2, firstHub);
  await firstMember.run('hub.disconnect', {}, 'mcp');
  await firstMember.approved('Made offline');
  await expect(firstMember.sync()).rejects.toThrow('local mode');
  await expect(
    firstMember.run('hub.connect', { url: 'https://elsewhere.example', project: 'x' }, 'mcp'),
  ).rejects.toThrow('Only a person');
  await expect(firstMember.connect('http://hub.example', 'x', 'token')).rejects.toThrow('https://');
  await firstMember.run('hub.connect', {}, 'mcp');
  await syncAll(firstMember, secondMember);
  await firstHub.stop();
  await secondMember.approved('Made while the hub was down');
  await expect(secondMember.sync()).rejects.toThrow('Local changes are kept');
  expect((await secondMember.run('status')).text).toMatch(/Pending: memory\/m_\w+\..*last attempt failed/s);
  for (const member of [secondMember, firstMember])
    await member.connect(hub.url, firstMember.id, await hub.token(firstMember.id, 'writer', 'moved'));
  expect(await firstMember.texts()).toEqual(['Made offline', 'Made while the hub was down']);
});

test("a teammate's receipt proves a checkpoint only with that teammate's key", async () => {
  const [firstMember, secondMember, thirdMember] = await createTeam(3);
  await firstMember.run('plan.add', {
    title: 'Limits',
    start: true,
    tasks: [{ title: 'Bucket', checkpoints: ['node -v'] }],
  });
  await firstMember.run('verify', { command: 'node -v' });
  await syncAll(firstMember, secondMember);
  const getPlanText = async () => (await secondMember.run('plan.show', { plan: 'Limits' })).text;
  expect(await getPlanText()).toContain('passed (one)');
  await expect(secondMember.run('verify', { checkpoint: (await getPlanText()).match(/k_\w+/)[0] })).rejects.toThrow(
    "isn't run unseen",
  );

  const { key, seq, body } = (await firstMember.client.pull(0)).items.find((item) => item.key.startsWith('receipt/'));
  await thirdMember.client.push({ id: randomUUID(), changes: [{ key: `${key}x`, parent: 0, state: 'live', body }] });
  await firstMember.client.push({
    id: randomUUID(),
    changes: [{ key, parent: seq, state: 'live', body: body.replace('"exit": 0', '"exit": 1') }],
  });
  await secondMember.sync();
  expect(await getPlanText()).toContain('unproven');
});

test('invalid items and unsafe paths from the hub are ignored', async () => {
  const [firstMember, secondMember] = await createTeam();
  const keys = [
    'file/../src/cart.ts',
    'file/docs/../../escape.md',
    'file/context_manifest.yaml',
    'file/docs/.git/x.md',
    'memory/m_abcd',
    'record/b_1',
    'conflict/x',
  ];
  await firstMember.client.push({
    id: randomUUID(),
    changes: keys.map((key) => ({ key, parent: 0, state: 'live', body: '{"planted":1}' })),
  });
  expect((await secondMember.sync()).problems).toHaveLength(keys.length);
  expect(findFilesContaining('planted', secondMember.project.root)).toEqual([]);
  await secondMember.approved('Still works');
  expect((await secondMember.sync()).pushed).toBeGreaterThan(0);
});

test('a member whose replica was deleted merges without duplicates', async () => {
  const [firstMember, secondMember] = await createTeam();
  await firstMember.run('remember', { journal: 'One worked' });
  await syncAll(firstMember, secondMember);
  await firstMember.run('remember', { journal: 'One again' });
  await firstMember.sync();
  for (const path of listFilesRecursive(secondMember.home).filter((path) => path.includes('sync.db')))
    rmSync(join(secondMember.home, path));
  await syncAll(secondMember, firstMember);
  expect(readStoreFile(firstMember, 'JOURNAL.md').match(/One \w+/g)).toEqual(['One again', 'One worked']);
});

test('a revoked token and its personal space stay closed after a restore, before any member syncs', async () => {
  const [originalHub, project, spaceToken] = [await startNodeHub(), randomUUID(), 'a'.repeat(64)];
  onTestFinished(() => originalHub.stop());
  const adminToken = await originalHub.token(project, 'admin', 'lead');
  const leaverToken = await originalHub.token(project, 'writer', 'leaver');
  const createClient = ({ url }, token, id = project) => new HubClient({ url, project: id, token });
  await createClient(originalHub, leaverToken).call('POST', 'space', z.unknown(), { token: spaceToken });
  const backupDirectories = [createTempDirectory(), createTempDirectory()];
  for (const directory of backupDirectories) cpSync(dirname(originalHub.database), directory, { recursive: true });
  await createClient(originalHub, adminToken).call('DELETE', 'tokens/leaver', z.unknown());
  const [teamHub, spaceHub] = await Promise.all(
    backupDirectories.map((directory) => startNodeHub(join(directory, 'hub.db'))),
  );
  onTestFinished(() => Promise.all([teamHub.stop(), spaceHub.stop()]));
  await expect(createClient(teamHub, leaverToken).pullHead()).rejects.toThrow('revoked');
  expect(await createClient(teamHub, adminToken).pullHead()).toMatchObject({ user: 'lead' });
  const spaceId = toPersonalSpaceId(computeSha256(`space ${spaceToken}`));
  await expect(createClient(spaceHub, spaceToken, spaceId).pullHead()).rejects.toThrow('revoked');
});

test('joined pages keep the latest version of an item, and the pages before a failure are applied', async () => {
  const [firstMember, secondMember] = await createTeam();
  const id = await firstMember.approved('The codename is blue heron');
  for (const text of ['Apples', 'Boats']) await firstMember.approved(text);
  await firstMember.sync();
  const { items } = await firstMember.client.pull(0);
  const { key, seq, body } = items.find((item) => item.key === `memory/${id}`);
  const { pull } = HubClient.prototype;
  vi.spyOn(HubClient.prototype, 'pull').mockImplementation(async function (after, _limit, revision) {
    const page = await pull.call(this, after, 1, revision);
    if (page.items[0]?.key.startsWith('file/docs/')) throw new Error('connection lost');
    if (page.items[0]?.seq === seq) {
      const changes = [
        { key, parent: seq, state: 'live', body: body.replace('blue heron', 'grey crane') },
        { key: 'file/docs/last.md', parent: 0, state: 'live', body: 'Last' },
      ];
      await firstMember.client.push({ id: randomUUID(), changes });
    }
    return page;
  });
  await expect(secondMember.sync()).rejects.toThrow('connection lost');
  expect(await secondMember.texts()).toEqual(['Apples', 'Boats', 'The codename is grey crane']);
});

test('a running server syncs in the background', async () => {
  const [firstMember, secondMember] = await createTeam();
  const { call } = await secondMember.project.mcp({
    env: { CTXOS_HOME: secondMember.home, CTXOS_SYNC_SECONDS: '0.2' },
  });
  await call('remember', { journal: 'The agent worked' });
  await firstMember.approved('Staging listens on port 7311');
  await vi.waitFor(
    async () => {
      await firstMember.sync();
      expect(readStoreFile(firstMember, 'JOURNAL.md')).toContain('The agent worked');
      expect((await call('recall', { query: 'staging port' })).text).toContain('7311');
    },
    { timeout: 40_000, interval: 300 },
  );
});
