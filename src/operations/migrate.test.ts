import { expect, test } from 'vitest';
import { createTempPath, createTransferProject, readZipFiles } from '../../test/support/transfer.ts';

async function createEnterpriseProject() {
  const project = createTransferProject();
  await project.run('init', { ownership: 'enterprise', name: 'Examplecorp' });
  const ids = await project.remember(
    { text: 'Billing runs on the ledger cluster', type: 'domain' },
    { text: 'Prefers short reviews', type: 'preference' },
    { text: 'Staff engineer at Examplecorp, reached at me@example.com', type: 'identity' },
  );
  await project.run('memory.approve', { all: true });
  return { project, ids };
}

test('leaving an employer migrates only the chosen memories, and logs the withheld ones', async () => {
  const { project, ids } = await createEnterpriseProject();
  const otherProject = createTransferProject();
  const { data } = await project.run('migrate', { to: 'personal' });
  expect(ids.map((id) => data.items.find((item) => item.id === id).outcome)).toEqual(Array(3).fill('withheld'));
  await project.run('migrate', { to: 'personal', yes: true });
  expect(await otherProject.memories()).toEqual([]);
  for (const _ of [1, 2]) await project.run('migrate', { to: 'personal', include: ids.slice(1), yes: true });
  expect((await otherProject.memories()).map(({ text }) => text).sort()).toEqual([
    'Prefers short reviews',
    'Staff engineer at [REDACTED], reached at [REDACTED]',
  ]);
  expect(project.read('.agent-context/feedback_log.md')).toContain(
    `portability [${ids[0]}]: migrate left 1 item behind (organisation-bound`,
  );
  await otherProject.run('import.undo', {});
  expect(await otherProject.memories()).toEqual([]);
});

test('at a terminal, each identity and preference is offered separately', async () => {
  const { project } = await createEnterpriseProject();
  const questions = [];
  const ask = async (question) => {
    questions.push(question);
    return /^\[.*Staff engineer/.test(question) ? '' : 'y';
  };
  await project.call('migrate', { to: 'personal' }, { via: 'cli', client: 'cli' }, { ask });
  expect(questions).toHaveLength(3);
  expect((await createTransferProject().memories()).map(({ text }) => text)).toEqual(['Prefers short reviews']);
});

test('a migration bundle has no organisation memory, unless --include names it', async () => {
  const { project, ids } = await createEnterpriseProject();
  const migrateToBundleText = async (include) => {
    const out = createTempPath();
    await project.run('migrate', { to: 'personal', out, include, yes: true });
    return JSON.stringify(await readZipFiles(out));
  };
  expect(await migrateToBundleText([])).not.toMatch(/Examplecorp|ledger|short reviews/);
  expect(await migrateToBundleText([ids[1]])).toMatch(/^(?!.*(Examplecorp|ledger)).*short reviews/);
  expect(await migrateToBundleText([ids[0]])).toContain('ledger cluster');
});

test("when a base becomes a team's, private memories are not committed", async () => {
  const project = createTransferProject({}, { git: true });
  await project.remember(
    { text: 'Born in Kestrelton', type: 'identity' },
    { text: 'Prices are in cents', type: 'domain' },
  );
  await expect(project.run('migrate', { to: 'team', into: createTransferProject().root })).rejects.toMatchObject({
    code: 'wrong_owner',
  });
  await project.run('migrate', { to: 'team', yes: true });
  project.commit();
  expect(project.git('show')).toMatch(/^(?!.*Kestrelton).*Prices are in cents/s);
});
