import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';

async function createProjectWithFacts(...facts) {
  const project = createProject({}, { git: false });
  const ids = (await project.call('remember', { facts })).text.match(/m_\w+/g);
  const runAction = async (name, input, via = 'cli') => (await project.call(name, input, { via })).text;
  const runRecall = async (query) => (await project.call('recall', { query })).text;
  return { project, ids, runAction, runRecall };
}

test('a miss becomes a regression query, which tune fixes only with apply', async () => {
  const { ids, runAction, runRecall } = await createProjectWithFacts(
    'We deploy on Kubernetes',
    'Invoices are in cents',
  );
  expect(await runAction('tune')).toContain('no regression queries');
  expect(await runAction('feedback.add', { kind: 'miss', query: 'k8s', citations: [`[${ids[0]}]`] }, 'mcp')).toContain(
    'regression',
  );
  expect(await runAction('scorecard')).toContain('regression queries: 0% (0 of 1 pass)');
  expect(await runAction('tune')).toMatch(
    /Before: score 0.00, 0 pass\n- read "k8s" as "kubernetes"\nAfter: score 1.00, 1 pass/,
  );
  expect(await runRecall('k8s')).toBe('No matches.');
  await expect(runAction('tune', { apply: true }, 'mcp')).rejects.toMatchObject({ code: 'people_only' });
  await runAction('tune', { apply: true });
  expect(await runRecall('k8s')).toContain('Kubernetes');
  await runAction('tune', { reset: true });
  expect(await runRecall('k8s')).toBe('No matches.');
});

test('tune does not degrade one query to improve another', async () => {
  const { ids, runAction } = await createProjectWithFacts(
    { text: 'Backups run nightly', type: 'domain' },
    { text: 'Check backups weekly', type: 'workflow' },
  );
  for (const id of ids) await runAction('feedback.add', { kind: 'useful', query: 'backups', citations: [id] });
  expect(await runAction('tune')).toContain('No change improves');
});

test('scorecard reports missing data, computes recorded metrics, and preserves user text on save', async () => {
  const { project, ids, runAction } = await createProjectWithFacts('Backups run nightly', 'Invoices are in cents');
  for (const line of (await runAction('scorecard')).split('\n')) expect(line).toContain('no data');
  await runAction('feedback.add', { kind: 'useful', citations: ids });
  await runAction('feedback.add', { kind: 'noise', citations: [ids[0]], note: 'DB_PASSWORD=hunter2hunter2' });
  expect(project.read('.agent-context/feedback_log.md')).not.toContain('hunter2');
  project.write({ '.agent-context/eval_scorecard.md': '# Ours\r\n' });
  await runAction('scorecard', { save: true });
  expect(await runAction('scorecard', { save: true })).toMatch(/retrieval precision: 67%.*\nnoise rate: 50%/);
  expect(project.read('.agent-context/eval_scorecard.md').match(/# Ours\r\n|precision/g)).toHaveLength(2);
  await expect(runAction('feedback.add', { kind: 'stale', citations: ['m_nothere'] })).rejects.toMatchObject({
    code: 'not_found',
  });
});

test('a reformulated query is logged as a miss, and forget removes the entry and the learned alias', async () => {
  const { project, ids, runAction, runRecall } = await createProjectWithFacts('We deploy on Kubernetes');
  expect(await runRecall('deploy k8s helm charts cluster')).toBe('No matches.');
  await runRecall('deploy');
  expect(await runAction('feedback.list')).toContain(`miss "deploy k8s helm charts cluster" [${ids[0]}]`);
  expect(await runAction('tune', { apply: true })).toContain('"kubernetes"');
  await runAction('memory.forget', { id: ids[0], yes: true });
  expect(await runAction('feedback.list')).toBe('No feedback is logged.');
  await project.call('remember', { text: 'Kubernetes is new here' });
  expect(await runRecall('k8s')).toBe('No matches.');
});

test.each([
  ['a byte order mark', '\xef\xbb\xbf# Notes\r\n'],
  ['Latin-1 text', '# Caf\xe9\n'],
])('rewriting the scorecard and the feedback log preserves %s', async (_, header) => {
  const { project, ids, runAction } = await createProjectWithFacts('Backups run nightly');
  const [logPath, scorecardPath] = ['.agent-context/feedback_log.md', '.agent-context/eval_scorecard.md'];
  project.write({ [logPath]: Buffer.from(header, 'latin1'), [scorecardPath]: Buffer.from(header, 'latin1') });
  appendFileSync(project.path(logPath), `- 2027-01-04 stale [${ids[0]}]\n`);
  await runAction('scorecard', { save: true });
  await runAction('memory.forget', { id: ids[0], yes: true });
  expect(project.read(scorecardPath, 'latin1').slice(0, header.length)).toBe(header);
  expect(project.read(logPath, 'latin1')).toBe(header);
});
