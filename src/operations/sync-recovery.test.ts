import { randomUUID } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { startSimulatedHub } from '../../bench/hub/simulation/hubs.ts';
import { SimulatedMember } from '../../bench/hub/simulation/member.ts';
import { extractFormatFixture } from '../../test/support/format-fixture.ts';
import { createTempDirectory } from '../../test/support/project.ts';
import { deleteDatabase } from '../platform/sqlite.ts';
import { readConnection } from '../sync/connection.ts';
import { findBase } from '../workspace/base.ts';
import { getDirectoryIdentity } from '../workspace/project-identity.ts';

let hub;
beforeAll(async () => {
  hub = await startSimulatedHub('sqlite', createTempDirectory());
});
beforeEach(() => void vi.spyOn(globalThis, 'fetch').mockImplementation(hub.fetch));
afterEach(() => vi.restoreAllMocks());

const connect = async (member, project) =>
  member.run('hub.connect', { url: hub.url, project }, { token: await hub.issueToken(project, member.name) });
const listTexts = async (member, filter = {}) =>
  (await member.run('memory.list', filter)).map(({ text }) => text).sort();
const readNotes = async (member) => (await member.readContent()).files[3];
const editNotes = (member, body) => member.run('doc.edit', { doc: 'notes', body });
const syncAll = async (...members) => {
  for (const member of [...members, ...members]) await member.run('sync');
};

async function addMemory(member, text) {
  const { ids } = await member.run('remember', { facts: [{ text, type: 'domain' }] });
  await member.run('memory.approve', { id: ids });
  return ids[0];
}

/** Creates two members who share a memory and a document. The first commits its store. */
async function createTeam() {
  const [project, directory] = [randomUUID(), createTempDirectory()];
  const [first, second] = ['one', 'two'].map((name) => new SimulatedMember(name, directory));
  first.runGit('init', '--quiet', '--initial-branch=main');
  await first.run('policy.set', { ownership: 'team' });
  const id = await addMemory(first, 'The codename is blue heron');
  await first.run('doc.add', { kind: 'note', title: 'Notes', body: 'Version 1' });
  first.commitStore();
  for (const member of [first, second]) await connect(member, project);
  return { project, first, second, id };
}

describe("a project's identity", () => {
  test.each([
    ['is deleted', (root) => rmSync(root, { recursive: true })],
    ['is emptied', (root) => ['.git', '.agent-context'].map((name) => rmSync(join(root, name), { recursive: true }))],
  ])('after a project %s, another at its path has neither its hub nor its items', async (_, removeProject) => {
    const { first } = await createTeam();
    removeProject(first.root);
    mkdirSync(first.root, { recursive: true });
    first.runGit('init', '--quiet');
    process.env.CTXOS_HOME = first.home;
    expect(readConnection(findBase(first.root))).toBeUndefined();
    await expect(first.run('sync')).rejects.toThrow('local mode');
    await connect(first, randomUUID());
    expect(await listTexts(first)).toEqual([]);
  });

  test.each([
    ['renamed', renameSync],
    [
      'moved to another volume',
      (from, to) => {
        cpSync(from, to, { recursive: true, preserveTimestamps: true });
        rmSync(from, { recursive: true });
      },
    ],
    [
      'moved without its file times',
      (from, to) => {
        cpSync(from, to, { recursive: true });
        rmSync(from, { recursive: true });
      },
    ],
  ])('a project that is %s keeps its hub, and a copy has none', async (_, move) => {
    const { first, second } = await createTeam();
    const copyRoot = join(createTempDirectory(), 'copy');
    cpSync(first.root, copyRoot, { recursive: true, preserveTimestamps: true });
    await expect(first.run('sync', {}, { cwd: copyRoot })).rejects.toThrow('local mode');
    move(first.root, `${first.root}-moved`);
    first.root += '-moved';
    await editNotes(first, 'Version 2');
    await syncAll(first, second);
    expect(await readNotes(second)).toContain('Version 2');
  });

  test('a new clone of the same remote at the same path keeps the hub', async () => {
    const { first, second } = await createTeam();
    const remote = createTempDirectory();
    first.runGit('clone', '--quiet', '--bare', '.', remote);
    first.runGit('remote', 'add', 'origin', remote);
    await editNotes(first, 'Version 2');
    await first.run('sync');
    rmSync(first.root, { recursive: true });
    second.runGit('clone', '--quiet', remote, first.root);
    await syncAll(first, second);
    expect([await readNotes(first), await readNotes(second)].join()).toMatch(/Version 2.*Version 2/s);
  });

  test('a connection and a replica of format 1 migrate, and move with their project', async () => {
    const directory = extractFormatFixture();
    const [root, home] = [join(directory, 'shop'), join(directory, 'home')];
    // Extraction gives the directory a new inode, so the entry is updated to what a `mv` would have kept.
    const entryPath = join(home, 'bases/e42eb00c7f143b60/base.json');
    const entry = JSON.parse(readFileSync(entryPath, 'utf8'));
    writeFileSync(entryPath, JSON.stringify({ ...entry, traits: getDirectoryIdentity(root) }));
    const fixtureHub = await startSimulatedHub('sqlite', directory);
    vi.mocked(fetch).mockImplementation(fixtureHub.fetch);
    const member = Object.assign(new SimulatedMember('first', directory), { root, home });
    await member.run('hub.connect');
    await addMemory(member, 'Written after the upgrade');
    expect(await member.run('sync')).toEqual({ pulled: 0, pushed: 1, conflicts: 0, problems: [] });
  });
});

describe('a committed store', () => {
  test.each([
    ['memory.restore', (member, id) => member.run('memory.restore', { id: [id] })],
    ['git restore', (member) => member.runGit('restore', '.')],
    [
      'git revert',
      (member) => {
        member.commitStore();
        member.runGit('revert', '--no-edit', 'HEAD');
      },
    ],
  ])('delete, sync, %s, sync keeps the memory', async (_, restore) => {
    const { first, second, id } = await createTeam();
    await first.run('memory.delete', { id: [id] });
    await syncAll(first, second);
    await restore(first, id);
    first.runGit('status');
    await syncAll(first, second);
    for (const member of [first, second])
      expect(await member.readContent()).toMatchObject({ memories: [{ id }], conflicts: [] });
  });

  test('a journal and a state that are started afresh on a branch without them keep their synced text', async () => {
    const { first, second } = await createTeam();
    await first.run('remember', { journal: 'Entry one', state: { focus: 'Billing' } });
    await first.run('sync');
    first.commitStore();
    first.runGit('switch', '--quiet', '--create', 'old');
    first.runGit('rm', '--quiet', '-r', '.agent-context/JOURNAL.md', '.agent-context/state');
    await first.run('remember', { journal: 'Entry two', state: { next: 'Refunds' } });
    await syncAll(first, second);
    const { files, conflicts } = await second.readContent();
    expect([files[2].match(/Entry \w+/g).sort(), conflicts]).toEqual([['Entry one', 'Entry two'], []]);
    expect(files[4]).toMatch(/Billing.*Refunds/s);
  });

  test('an old branch does not bring back a deleted memory', async () => {
    const { first, second, id } = await createTeam();
    first.runGit('branch', 'old');
    await first.run('memory.delete', { id: [id] });
    await first.run('sync');
    first.commitStore();
    first.runGit('switch', '--quiet', 'old');
    await syncAll(first, second);
    expect([await listTexts(first), await listTexts(second)]).toEqual([[], []]);
  });

  const oldTextCheckouts = [
    [
      'a commit and a switch',
      (member) => {
        member.commitStore();
        member.runGit('switch', '--quiet', 'old');
      },
    ],
    ['git restore', (member) => member.runGit('restore', '.')],
    ['git stash', (member) => member.runGit('stash', '--quiet')],
  ];

  test.each(oldTextCheckouts)('a synced manual edit is kept after %s', async (_, checkOutOldText) => {
    const { first, second } = await createTeam();
    first.runGit('branch', 'old');
    const path = join(first.root, '.agent-context/docs/notes.md');
    writeFileSync(path, readFileSync(path, 'utf8').replace('Version 1', 'Version 2'));
    await first.run('sync');
    checkOutOldText(first);
    await syncAll(first, second);
    for (const member of [first, second]) expect(await readNotes(member)).toContain('Version 2');
  });

  test.each(oldTextCheckouts)(
    'a memory whose file was once missing keeps its synced edit after %s',
    async (_, checkOutOldText) => {
      const { first, second, id } = await createTeam();
      first.runGit('branch', 'old');
      rmSync(join(first.root, `.agent-context/memory_objects/domain/${id}.md`));
      await first.run('sync');
      await second.run('memory.edit', { id, text: 'The codename is grey crane' });
      await syncAll(second, first);
      checkOutOldText(first);
      await syncAll(first, second);
      for (const member of [first, second])
        expect(await member.readContent()).toMatchObject({
          memories: [{ text: 'The codename is grey crane' }],
          conflicts: [],
        });
    },
  );

  describe.each([
    ['project', 'root'],
    ['home', 'home'],
  ])('after a copy of the %s that resets file times', (_, directoryKey) => {
    function replaceWithCopy(member) {
      const directory = member[directoryKey];
      cpSync(directory, `${directory}-copy`, { recursive: true });
      rmSync(directory, { recursive: true });
      member[directoryKey] += '-copy';
    }

    test('a return to the committed text through ctxos is pushed', async () => {
      const { first, second } = await createTeam();
      await editNotes(first, 'Version 2');
      await first.run('sync');
      await editNotes(first, 'Version 1');
      replaceWithCopy(first);
      first.runGit('status');
      await syncAll(first, second);
      for (const member of [first, second]) expect(await readNotes(member)).toContain('Version 1');
    });

    test('a checkout of the committed text does not undo a synced manual edit', async () => {
      const { first, second } = await createTeam();
      const path = join(first.root, '.agent-context/docs/notes.md');
      writeFileSync(path, readFileSync(path, 'utf8').replace('Version 1', 'Version 2'));
      await first.run('sync');
      first.runGit('restore', '.');
      replaceWithCopy(first);
      await syncAll(first, second);
      for (const member of [first, second]) expect(await readNotes(member)).toContain('Version 2');
    });
  });

  test("a checkout of a once removed version keeps the newer backup, which marks the user's own text", async () => {
    const member = new SimulatedMember('one', createTempDirectory());
    member.runGit('init', '--quiet', '--initial-branch=main');
    await member.run('policy.set', { ownership: 'team' });
    const id = await addMemory(member, 'The codename is blue heron');
    const path = `memory_objects/domain/${id}.md`;
    const filePath = join(member.root, '.agent-context', path);
    const originalText = readFileSync(filePath, 'utf8');
    member.commitStore();
    member.runGit('rm', '--quiet', filePath);
    await listTexts(member);
    mkdirSync(dirname(filePath), { recursive: true });
    writeFileSync(filePath, originalText.replace('blue heron', 'grey crane'));
    await listTexts(member);
    member.runGit('checkout', 'HEAD', '--', filePath);
    expect(await member.run('memory.list')).toMatchObject([
      { text: 'The codename is blue heron', fromRepository: false },
    ]);
    const backupPath = join(member.home, 'bases', findBase(member.root).id, 'store-copy/current', path);
    expect(readFileSync(backupPath, 'utf8')).toContain('grey crane');
  });

  test('git revert undoes an edit and an addition for the team', async () => {
    const { first, second } = await createTeam();
    await editNotes(first, 'Version 2');
    await addMemory(first, 'A mistake');
    await first.run('plan.add', { title: 'Mistaken plan' });
    first.commitStore();
    await syncAll(first, second);
    first.runGit('revert', '--no-edit', 'HEAD');
    await syncAll(first, second);
    for (const member of [first, second]) {
      expect(await readNotes(member)).toContain('Version 1');
      expect(JSON.stringify(await member.readContent())).not.toMatch(/mistake|Mistaken plan.*"status"/i);
    }
  });

  test('a revert that arrives by a merge is kept', async () => {
    const { first, second } = await createTeam();
    await editNotes(first, 'Version 2');
    first.commitStore();
    first.runGit('switch', '--quiet', '--create', 'undo');
    first.runGit('revert', '--no-edit', 'HEAD');
    first.runGit('switch', '--quiet', 'main');
    await syncAll(first, second);
    first.runGit('merge', '--quiet', 'undo');
    await syncAll(first, second);
    expect(await readNotes(second)).toContain('Version 1');
  });

  test("an edit on an old branch keeps the team's later changes", async () => {
    const { first, second } = await createTeam();
    await first.run('remember', { journal: 'Entry one' });
    await first.run('sync');
    first.commitStore();
    first.runGit('branch', 'old');
    await editNotes(second, 'Version 2');
    await second.run('sync');
    await second.run('remember', { journal: 'Entry two' });
    await syncAll(second, first);
    first.commitStore();
    first.runGit('switch', '--quiet', 'old');
    expect((await first.run('sync.status')).pending).toBe(0);
    await first.run('remember', { journal: 'Entry three' });
    await syncAll(first, second);
    const { files, conflicts } = await second.readContent();
    expect([files[2].match(/Entry \w+/g), conflicts]).toEqual([['Entry three', 'Entry two', 'Entry one'], []]);
    expect(files[3]).toContain('Version 2');
  });
});

describe("a commit with no sync since a teammate's change arrived", () => {
  const [COMMITTED, SYNCED] = ['Port 80\n\nOwner Kim\n\nRegion west', 'Port 8080\n\nOwner Kim\n\nRegion west'];
  const getNotesPath = (member) => join(member.root, '.agent-context/docs/notes.md');
  const replaceText = {
    'by hand': (member, from, to) =>
      writeFileSync(getNotesPath(member), readFileSync(getNotesPath(member), 'utf8').replace(from, to)),
    'through ctxos': async (member, from, to) =>
      editNotes(member, (await readNotes(member)).split('---\n').at(-1).replace(from, to)),
  };

  async function createTeamWithUncommittedChange() {
    const { first, second } = await createTeam();
    await editNotes(first, COMMITTED);
    first.commitStore();
    await syncAll(first, second);
    await editNotes(second, SYNCED);
    await syncAll(second, first);
    return { first, second };
  }

  test.each(Object.keys(replaceText))('keeps that change after git restore and an edit %s', async (method) => {
    const { first, second } = await createTeamWithUncommittedChange();
    first.runGit('restore', '.');
    await replaceText[method](first, 'west', 'east');
    first.commitStore();
    await syncAll(first, second);
    expect(await readNotes(second)).toContain(SYNCED.replace('west', 'east'));
    expect(await second.run('sync.conflicts')).toEqual([]);
  });

  test.each(Object.keys(replaceText))('has a conflict after git restore and an edit of its line %s', async (method) => {
    const { first, second } = await createTeamWithUncommittedChange();
    first.runGit('restore', '.');
    await replaceText[method](first, '80', '90');
    first.commitStore();
    await syncAll(first, second);
    expect(await second.run('sync.conflicts')).toMatchObject([
      { current: expect.stringContaining('Port 8080'), other: expect.stringContaining('Port 90') },
    ]);
  });

  test.each([
    ['through ctxos', '8080', '80\n\nTier gold'],
    ['by hand', 'west', 'east'],
  ])('is an ordinary edit if it was made %s with no git restore', async (method, from, to) => {
    const { first, second } = await createTeamWithUncommittedChange();
    await replaceText[method](first, from, to);
    first.commitStore();
    await syncAll(first, second);
    expect(await readNotes(second)).toContain(SYNCED.replace(from, to));
    expect(await second.run('sync.conflicts')).toEqual([]);
  });
});

describe("a memory's file that is renamed after a checkout of an older version", () => {
  /** Leaves the first member on `main`, which has the synced text. The branch `old` has the original text. */
  async function createTeamWithOldBranch() {
    const team = await createTeam();
    const { first, second, id } = team;
    first.runGit('branch', 'old');
    await second.run('memory.edit', { id, text: 'The codename is grey crane' });
    await syncAll(second, first);
    first.commitStore();
    return team;
  }

  test.each([
    ['no git command', () => {}],
    ['a commit', (member) => member.commitStore()],
    ['a switch back', (member) => member.runGit('switch', '--quiet', '--force', 'main')],
  ])('by a change to sensitive, then %s, keeps the synced text as a local conflict', async (_, runGitCommand) => {
    const { project, first, second, id } = await createTeamWithOldBranch();
    first.runGit('switch', '--quiet', 'old');
    await first.run('memory.edit', { id, sensitivity: 'sensitive' });
    runGitCommand(first);
    await syncAll(first, second);
    expect((await first.readContent()).conflicts).toEqual([expect.stringContaining('grey crane')]);
    expect(second.findFilesContaining(['crane'])).toEqual([]);
    expect(JSON.stringify([...(await hub.createBackup(project))])).not.toContain('crane');
  });

  test('and renamed back after a commit keeps the synced text', async () => {
    const { first, second, id } = await createTeamWithOldBranch();
    first.runGit('switch', '--quiet', 'old');
    await first.run('memory.edit', { id, sensitivity: 'sensitive' });
    first.commitStore();
    await first.run('memory.edit', { id, sensitivity: 'internal' });
    await syncAll(first, second);
    expect(await second.readContent()).toMatchObject({
      memories: [{ text: 'The codename is grey crane' }],
      conflicts: [],
    });
  });

  test('by a deletion keeps the synced text as a conflict', async () => {
    const { first, second, id } = await createTeamWithOldBranch();
    first.runGit('switch', '--quiet', 'old');
    await first.run('memory.delete', { id: [id] });
    await syncAll(first, second);
    expect(await second.readContent()).toMatchObject({
      memories: [],
      conflicts: [expect.stringContaining('grey crane')],
    });
  });

  test('is no conflict if the rename came before the checkout', async () => {
    const { first, second, id } = await createTeamWithOldBranch();
    await first.run('memory.edit', { id, sensitivity: 'sensitive' });
    first.commitStore();
    first.runGit('switch', '--quiet', 'old');
    await syncAll(first, second);
    expect(await first.readContent()).toMatchObject({
      memories: [{ text: 'The codename is grey crane' }],
      conflicts: [],
    });
  });
});

describe('a hub that is restored from a backup', () => {
  test('is noticed after its head has passed the cursor, and gets back every write and forget', async () => {
    const { project, first, second, id } = await createTeam();
    const backup = await hub.createBackup(project);
    await editNotes(second, 'Version 2');
    await second.run('memory.forget', { id: [id], yes: true });
    await second.run('sync');
    await hub.restoreBackup(project, backup);
    for (const text of ['Apples', 'Boats', 'Clocks']) await addMemory(first, text);
    await syncAll(first, second);
    expect(await first.readContent()).toEqual(await second.readContent());
    expect(await first.readContent()).toMatchObject({ memories: { length: 3 }, conflicts: [] });
    expect(await readNotes(first)).toContain('Version 2');
    expect(JSON.stringify([...(await hub.createBackup(project))])).not.toContain('heron');
  });

  test('gets back a write although a checkout comes between the merge and the push', async () => {
    const { project, first, second } = await createTeam();
    const backup = await hub.createBackup(project);
    await first.run('remember', { journal: 'Entry one' });
    await first.run('sync');
    first.commitStore();
    first.runGit('branch', 'old');
    await hub.restoreBackup(project, backup);
    await second.run('remember', { journal: 'Entry two' });
    await second.run('sync');
    vi.mocked(fetch).mockImplementation((url, request) =>
      request.method === 'POST' ? Promise.reject(new Error('request lost')) : hub.fetch(url, request),
    );
    await expect(first.run('sync')).rejects.toThrow('request lost');
    vi.mocked(fetch).mockImplementation(hub.fetch);
    first.commitStore();
    first.runGit('switch', '--quiet', 'old');
    await syncAll(first, second);
    expect((await second.readContent()).files[2].match(/Entry \w+/g)).toEqual(['Entry one', 'Entry two']);
  });

  test('gets back a revocation from a member who saw it, and accepts no forged one', async () => {
    const { project, first, second } = await createTeam();
    const backup = await hub.createBackup(project);
    const token = await hub.issueToken(project, 'admin', 'admin');
    const sendAsAdmin = (method, route, body) =>
      hub.fetch(`${hub.url}/v1/projects/${project}/${route}`, {
        method,
        headers: { authorization: `Bearer ${token}` },
        body: JSON.stringify(body),
      });
    const { activeTokens } = await (await sendAsAdmin('GET', 'changes')).json();
    const revocations = activeTokens.map((id) => `${id}.${'0'.repeat(32)}`);
    expect(await (await sendAsAdmin('POST', 'revocations', { revocations })).json()).toEqual([]);
    await sendAsAdmin('DELETE', 'tokens/two');
    await first.run('sync');
    await hub.restoreBackup(project, backup);
    await first.run('sync');
    await expect(second.run('sync')).rejects.toThrow('revoked');
  });

  test.each([0, 1])('gets the newest version with no conflict if member %i syncs first', async (index) => {
    const { project, first, second } = await createTeam();
    const backup = await hub.createBackup(project);
    await editNotes(first, 'Version 2');
    await syncAll(first, second);
    await editNotes(first, 'Version 3');
    await first.run('sync');
    await hub.restoreBackup(project, backup);
    await syncAll([first, second][index], [second, first][index]);
    expect([await readNotes(second), await second.run('sync.conflicts')]).toEqual([
      expect.stringContaining('Version 3'),
      [],
    ]);
  });
});

describe('a synced memory', () => {
  test('that is made sensitive is erased at teammates, and can be shared again', async () => {
    const { project, first, second, id } = await createTeam();
    await second.run('recall', { query: 'codename' });
    await first.run('memory.edit', { id, sensitivity: 'sensitive' });
    await syncAll(first, second);
    expect([await listTexts(second, { status: 'deleted' }), second.findFilesContaining(['heron'])]).toEqual([[], []]);
    first.runGit('restore', '.');
    await syncAll(first, second);
    expect(await first.run('memory.list')).toMatchObject([{ id, sensitivity: 'sensitive' }]);
    expect(JSON.stringify([...(await hub.createBackup(project))])).not.toContain('heron');
    await first.run('memory.edit', { id, sensitivity: 'internal' });
    await syncAll(first, second);
    expect(await listTexts(second)).toEqual(['The codename is blue heron']);
  });

  test('that is made sensitive survives the loss of its own replica', async () => {
    const { first, id } = await createTeam();
    await first.run('memory.edit', { id, sensitivity: 'sensitive' });
    await first.run('sync');
    deleteDatabase(join(first.home, 'bases', findBase(first.root).id, 'sync.db'));
    await syncAll(first);
    expect(await first.run('memory.list')).toMatchObject([{ id, sensitivity: 'sensitive' }]);
  });

  test.each(['id', 'text'])('that is forgotten by %s leaves no bytes at a teammate', async (selector) => {
    const { first, second, id } = await createTeam();
    await first.run('remember', { journal: 'Agreed: The codename is blue heron.' });
    await syncAll(first, second);
    await second.run('recall', { query: 'codename' });
    await first.run('memory.forget', { ...(selector === 'id' ? { id: [id] } : { text: 'blue heron' }), yes: true });
    await syncAll(first, second);
    expect(second.findFilesContaining(['heron'])).toEqual([]);
  });

  test('that a teammate changed since it was read is not overwritten', async () => {
    const { first, second, id } = await createTeam();
    await first.run('memory.get', { id });
    await second.run('memory.edit', { id, text: 'The codename is grey crane' });
    await syncAll(second, first);
    await expect(first.run('memory.edit', { id, text: 'The codename is white stork' })).rejects.toThrow('changed');
    expect(await listTexts(first)).toEqual(['The codename is grey crane']);
  });
});

test('pages shrink until a hub with a CPU limit can process them', async () => {
  const { first, second } = await createTeam();
  await first.run('plan.add', {
    title: 'Plan',
    tasks: Array.from({ length: 40 }, (_, index) => ({ title: `Task ${index}` })),
  });
  vi.mocked(fetch).mockImplementation(async (url, request) => {
    const isOverLimit = (message) => (message.changes ?? message.items ?? []).length > 10;
    const response = isOverLimit(JSON.parse(request.body ?? '{}')) ? undefined : await hub.fetch(url, request);
    return response && !isOverLimit(await response.clone().json())
      ? response
      : new Response('error 1102', { status: 503 });
  });
  await syncAll(first, second);
  expect((await second.readContent()).files[0].match(/Task \d+/g)).toHaveLength(40);
  vi.mocked(fetch).mockImplementation(async () => new Response('Bad gateway', { status: 502 }));
  await expect(first.run('sync')).rejects.toThrow('HTTP 502');
});
