import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { createMemoryProject } from '../../test/support/memory.ts';
import { createTempDirectory } from '../../test/support/project.ts';
import { openMemoryService } from '../memory/service.ts';
import { getFileOrigin, isRepositoryText } from './provenance.ts';
import { getBackupPath } from './store-backup.ts';

const MEMORY_PATH = 'memory_objects/domain/invoices.md';
const HANDWRITTEN_PATH = 'memory_objects/domain/exports.md';
const TEAM_FILES = {
  [MEMORY_PATH]: '---\ntype: domain\ngenerated: {by: "human:a"}\n---\nInvoices are rounded down\n',
  'context_manifest.yaml': 'version: 1\nownership: team\nmesh: true\n',
  'governance_policy.md': 'Team rules\n<!-- ctxos policy: stale -->\n<!-- ctxos policy end -->\n',
  'docs/billing.md': '# Billing\n',
  'README.md': 'Be terse.\n',
};

const createTeamRepository = () =>
  createMemoryProject(
    Object.fromEntries(Object.entries(TEAM_FILES).map(([path, text]) => [`.agent-context/${path}`, text])),
  );

function cloneTeamRepository() {
  const clone = createMemoryProject({}, { git: false });
  clone.git('clone', '-q', createTeamRepository().root, '.');
  return clone;
}

function exportTeamRepository() {
  const exported = createMemoryProject({}, { git: false });
  const archive = execFileSync('git', ['archive', 'HEAD'], { cwd: createTeamRepository().root });
  execFileSync('tar', ['-xf', '-'], { cwd: exported.root, input: archive });
  return exported;
}

const openMemory = (project) => openMemoryService(project.context({ via: 'cli' }));
const isLabelled = async (project, path) =>
  (await openMemory(project)).list().find((memory) => memory.path === path).fromRepository;
const isBackedUp = (project, path) => existsSync(getBackupPath(project.base, 'current', path));

async function expectUntrustedStore(project) {
  expect(await project.recall('invoices')).toMatch(/rounded down.*repository text/);
  expect((await openMemory(project)).policy.mesh).toBe(false);
  for (const path of Object.keys(TEAM_FILES)) {
    expect(await isRepositoryText(project.base, path), path).toBe(true);
    expect(isBackedUp(project, path), path).toBe(false);
  }
  expect(await getFileOrigin(project.base, 'README.md')).not.toBe('own');
}

afterEach(() => vi.unstubAllEnvs());

describe.each([
  ['git is not on the PATH', () => vi.stubEnv('PATH', createTempDirectory())],
  ['git reports dubious ownership', () => vi.stubEnv('GIT_TEST_ASSUME_DIFFERENT_OWNER', '1')],
])('when %s', (_, breakGit) => {
  test('a cloned store is untrusted, and each file is classified once git works', async () => {
    const clone = cloneTeamRepository();
    clone.write({ [`.agent-context/${HANDWRITTEN_PATH}`]: 'Exports are zipped' });
    breakGit();
    expect(() => clone.git('status')).toThrow();
    await clone.remember('Refunds take a week');
    await expectUntrustedStore(clone);
    expect(await clone.recall('refunds')).not.toContain('repository text');
    expect(await isLabelled(clone, HANDWRITTEN_PATH)).toBe(true);

    vi.unstubAllEnvs();
    await expectUntrustedStore(clone);
    expect(await getFileOrigin(clone.base, 'README.md')).toBe('repository');
    expect(await isLabelled(clone, HANDWRITTEN_PATH)).toBe(false);
    expect(isBackedUp(clone, HANDWRITTEN_PATH)).toBe(true);
  });

  test('a memory pulled into a store that the user created is untrusted and not backed up', async () => {
    const project = createMemoryProject();
    await project.person('policy.set', { ownership: 'team' });
    project.write({ [`.agent-context/${MEMORY_PATH}`]: TEAM_FILES[MEMORY_PATH] });
    project.commit();
    breakGit();
    expect(await isLabelled(project, MEMORY_PATH)).toBe(true);
    expect(isBackedUp(project, MEMORY_PATH)).toBe(false);
  });

  test('a manual edit in an unversioned store stays trusted', async () => {
    const project = createMemoryProject();
    breakGit();
    await project.remember('Refunds take a week');
    project.write({ [`.agent-context/${HANDWRITTEN_PATH}`]: 'Exports are zipped' });
    expect(await isLabelled(project, HANDWRITTEN_PATH)).toBe(false);
  });
});

test('a store from git archive is untrusted until the user claims it', async () => {
  const exported = exportTeamRepository();
  await exported.remember('Refunds take a week');
  await expectUntrustedStore(exported);

  await exported.person('bases.trust');
  expect(await exported.recall('invoices')).toMatch(/rounded down(?!.*repository text)/);
  expect((await openMemory(exported)).policy.mesh).toBe(true);
  expect(isBackedUp(exported, MEMORY_PATH)).toBe(true);
  for (const path of Object.keys(TEAM_FILES)) expect(await getFileOrigin(exported.base, path), path).toBe('own');
});

test('a store that the user created outside git stays trusted after manual edits', async () => {
  const project = createMemoryProject({}, { git: false });
  await project.person('init');
  project.write({ [`.agent-context/${HANDWRITTEN_PATH}`]: 'Exports are zipped', '.agent-context/README.md': 'Edited' });
  expect(await isLabelled(project, HANDWRITTEN_PATH)).toBe(false);
  expect(isBackedUp(project, HANDWRITTEN_PATH)).toBe(true);
  expect(await getFileOrigin(project.base, 'README.md')).toBe('own');
});

test('bases.trust covers the current memories and documents of a clone, but not later changes', async () => {
  const clone = cloneTeamRepository();
  await expectUntrustedStore(clone);
  expect((await clone.person('bases.trust')).text).toContain('README.md, 2 memories and documents');
  expect(await clone.recall('invoices')).toMatch(/rounded down(?!.*repository text)/);
  expect(await getFileOrigin(clone.base, 'docs/billing.md')).toBe('own');

  clone.write({ [`.agent-context/${MEMORY_PATH}`]: TEAM_FILES[MEMORY_PATH].replace('down', 'upwards') });
  clone.commit();
  expect(await clone.recall('invoices')).toMatch(/rounded upwards.*repository text/);
});

test('a persona that the user wrote stays trusted when a checkout brings it back', async () => {
  const project = createMemoryProject();
  await project.person('init', { ownership: 'team', yes: true });
  await project.person('remember', { persona: 'Be kind.' });
  project.commit();
  project.git('checkout', '-qb', 'other');
  await project.person('remember', { persona: 'Be brief.' });
  project.commit();
  project.git('checkout', '-q', '-');
  expect((await project.agent('explore')).text).toContain('Persona: Be kind.');
});
