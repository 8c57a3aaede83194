import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createMemoryProject } from '../../test/support/memory.ts';

const MANIFEST_PATH = '.agent-context/context_manifest.yaml';

async function createEnterpriseProject() {
  const project = createMemoryProject({ 'a.txt': 'a\n' });
  project.git('branch', 'before-init');
  await project.person('init', { ownership: 'enterprise' });
  await project.person('policy.access', { client: 'cursor*', read: '{"sensitivities":["internal"]}', write: 'none' });
  await project.remember('The payroll total is qqsecret', { sensitivity: 'sensitive' });
  await project.remember('Releases go out on Monday');
  await project.agent('remember', { journal: 'Set up the base', persona: 'Be brief' });
  await project.person('memory.approve', { all: true });
  project.commit();
  return project;
}

async function expectPolicyEnforced(project) {
  const cursor = project.client('cursor');
  expect((await cursor('recall', { query: 'payroll total' })).text).not.toContain('qqsecret');
  expect((await cursor('memory.list')).text).not.toContain('qqsecret');
  await expect(cursor('remember', { text: 'A new fact' })).rejects.toMatchObject({ code: 'policy_denied' });
  expect((await project.agent('policy.show')).data.ownership).toBe('enterprise');
}

test('on a branch from before init, the policy holds, and the checkout of main works and loses no write', async () => {
  const project = await createEnterpriseProject();
  project.git('checkout', '-q', 'before-init');
  await expectPolicyEnforced(project);
  expect(await project.recall('payroll total')).toContain('qqsecret');
  const id = await project.remember('Hotfixes are tagged');
  await project.agent('remember', { journal: 'Wrote qqhotfix' });
  expect(project.git('status', '--porcelain')).toBe('');

  project.git('checkout', '-q', 'main');
  await expectPolicyEnforced(project);
  expect(await project.recall('releases')).toMatch(/^(?!.*repository text).*Monday/s);
  expect((await project.person('memory.get', { id })).data.status).toBe('pending');
  expect(project.git('status', '--porcelain')).toBe('');
  expect((await project.agent('memory.list')).text).toContain('store.restore');
  await project.agent('store.restore');
  expect(project.exists('.agent-context/README.restored.md')).toBe(false);
  expect(project.read('.agent-context/JOURNAL.restored.md')).toContain('qqhotfix');
});

test('the last known policy holds while the manifest declares no rule, until a person changes it', async () => {
  const project = await createEnterpriseProject();
  for (const text of ['', '\n', '# rules\n', '{}\n', '---\n', 'ownership:\n', 'version: 1\nname: shop\n']) {
    project.write({ [MANIFEST_PATH]: text });
    await expectPolicyEnforced(project);
  }
  await project.person('policy.set', { type: 'incident' });
  expect(project.read(MANIFEST_PATH)).toMatch(/name: shop[\s\S]*ownership: enterprise[\s\S]*cursor/);

  for (const text of ['access: []\n', 'ownership: [', '<<<<<<< HEAD\nownership: personal\n', 'OWNERSHIP: team\n']) {
    project.write({ [MANIFEST_PATH]: text });
    await expect(project.client('cursor')('memory.list'), text).rejects.toMatchObject({ code: 'bad_manifest' });
  }

  rmSync(project.path('.agent-context'), { recursive: true });
  await expectPolicyEnforced(project);
  expect((await project.agent('policy.show')).text).toContain('the last known policy applies');
  expect((await project.person('policy.set', { ownership: 'personal' })).data).toMatchObject({
    ownership: 'personal',
    access: [{ client: 'cursor*' }],
  });
});

test("the personal store's policy holds after its manifest is deleted", async () => {
  const project = createMemoryProject();
  await project.remember('My diagnosis is qqprivate', { scope: 'personal' });
  await project.person('policy.access', { client: 'cursor', read: 'none', scope: 'personal' });
  rmSync(`${process.env.CTXOS_HOME}/vault/context_manifest.yaml`);
  expect((await project.client('cursor')('memory.list')).text).toBe('No memories.');
});
