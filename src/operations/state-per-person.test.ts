import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { startSimulatedHub } from '../../bench/hub/simulation/hubs.ts';
import { SimulatedMember } from '../../bench/hub/simulation/member.ts';
import { createTempDirectory } from '../../test/support/project.ts';

afterEach(() => vi.restoreAllMocks());

const createMembers = () => ['kim', 'lee'].map((name) => new SimulatedMember(name, createTempDirectory()));
const readStoreFile = (member, path) => readFileSync(join(member.root, '.agent-context', path), 'utf8');
const offload = (member, focus) =>
  member.run('remember', { state: { focus, next: `Finish ${focus}` }, journal: `Began ${focus}`, offload: true });

async function expectSeparateState(kim, lee) {
  expect(await kim.run('state.show')).toMatchObject({
    focus: 'billing',
    next: 'Finish billing',
    stale: false,
    teammates: [{ name: 'lee', focus: 'search', next: 'Finish search' }],
  });
  expect(await lee.run('state.show')).toMatchObject({
    focus: 'search',
    teammates: [{ name: 'kim', focus: 'billing' }],
  });
  expect(readStoreFile(kim, 'STATE.md')).not.toMatch(/Last |billing|search/);
  expect(readStoreFile(kim, 'state/lee.md').match(/Last context offload/g)).toHaveLength(1);
  expect(readStoreFile(kim, 'JOURNAL.md')).toMatch(/for lee\n\nBegan search/);
}

describe('two teammates who offload', () => {
  test('keep their own state through a hub, also that from before they connected', async () => {
    const [hub, project] = [await startSimulatedHub('sqlite', createTempDirectory()), randomUUID()];
    vi.spyOn(globalThis, 'fetch').mockImplementation(hub.fetch);
    const [kim, lee] = createMembers();
    await offload(kim, 'billing');
    await lee.run('remember', { state: { focus: 'setup' } });
    for (const member of [kim, lee])
      await member.run('hub.connect', { url: hub.url, project }, { token: await hub.issueToken(project, member.name) });
    await offload(lee, 'search');
    for (const member of [lee, kim]) expect(await member.run('sync')).toMatchObject({ conflicts: 0, problems: [] });
    await expectSeparateState(kim, lee);
  });

  test('keep their own state through git, also that from before the store was shared', async () => {
    const [kim, lee] = createMembers();
    const setName = (member) => member.runGit('config', 'user.name', member.name);
    kim.runGit('init', '--quiet', '--initial-branch=main');
    setName(kim);
    await offload(kim, 'setup');
    await kim.run('policy.set', { ownership: 'team' });
    kim.commitStore();
    lee.runGit('clone', '--quiet', kim.root, '.');
    setName(lee);
    await offload(kim, 'billing');
    await offload(lee, 'search');
    for (const member of [kim, lee]) member.commitStore();
    lee.runGit('pull', '--quiet', '--no-rebase', '--no-edit');
    kim.runGit('pull', '--quiet', '--no-rebase', lee.root, 'main');
    await expectSeparateState(kim, lee);
  });
});

test('replaced text can be restored, and so can the text that a restore replaces', async () => {
  const [member] = createMembers();
  for (const persona of ['You are the archivist.', 'You are the gardener.']) await member.run('remember', { persona });
  await member.run('state.restore', { section: 'persona' });
  expect(await member.run('state.show', { section: 'persona' })).toMatchObject({ persona: 'You are the archivist.' });
  expect(await member.run('state.history', { section: 'persona' })).toMatchObject([
    { version: 1, text: 'You are the gardener.' },
    { version: 2, text: 'You are the archivist.' },
  ]);
  await expect(member.run('state.restore', { section: 'threads' })).rejects.toThrow('has no version 1');
});

test('init in a subdirectory of a base outside git creates a base there', async () => {
  const [member] = createMembers();
  await member.run('remember', { persona: 'You are the archivist.' });
  const cwd = join(member.root, 'garden');
  mkdirSync(cwd);
  await member.run('init', { yes: true }, { cwd });
  await member.run('remember', { persona: 'You are the gardener.' }, { cwd });
  expect(existsSync(join(cwd, '.agent-context'))).toBe(true);
  expect(readStoreFile(member, 'README.md')).toContain('archivist');
});
