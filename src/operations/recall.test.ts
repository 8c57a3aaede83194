import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { countTokens } from '../../bench/support/tokens.ts';
import { createProject } from '../../test/support/project.ts';
import { findRelevantMemories } from '../memory/recall/relevant-memories.ts';

async function createProjectWithFacts(...facts) {
  const project = createProject({}, { git: false });
  const { text } = await project.call('remember', { facts });
  const runRecall = async (query, options) => (await project.call('recall', { query, ...options })).text;
  return { project, runRecall, ids: text.match(/m_\w+/g) };
}

test('reports no matches, and does not create a store', async () => {
  const emptyProject = createProject({}, { git: false });
  expect((await emptyProject.call('recall', { query: 'port' })).text).toBe('No memories are stored yet.');
  expect(await findRelevantMemories(emptyProject.context(), 'port')).toEqual([]);
  expect(readdirSync(emptyProject.root)).toEqual([]);
  const { runRecall } = await createProjectWithFacts('staging uses port 7311');
  expect(await runRecall('what is the capital of France')).toBe('No matches.');
});

test('treats punctuation and operators as plain text, and matches Chinese words', async () => {
  const notes = [
    'The rate-limit is 5',
    "We can't use eval",
    'src/db.ts opens the pool',
    'Prefer std::map',
    'half of it',
  ];
  const { runRecall } = await createProjectWithFacts(
    ...notes,
    '支付失败后调用retryPay重试',
    '部署前先备份',
    '数据库只读',
  );
  const queries = ['rate-limit AND', "can't", 'src/db.ts', 'std::map', '"half'];
  for (const [index, query] of queries.entries())
    expect((await runRecall(query)).split('\n')[0]).toContain(notes[index]);
  for (const query of ['*', '', '\0', '((', 'constructor']) expect(await runRecall(query)).toBe('No matches.');
  for (const query of ['失败', 'retryPay']) expect(await runRecall(query)).toContain('支付失败后');
  expect(await runRecall('备份')).toContain('部署前先备份');
  expect(await runRecall('数据库')).toContain('数据库只读');
});

test('returns excerpts within the budget with an omitted count, and reads a citation in full', async () => {
  const buildNote = (n) =>
    `Note ${n}. ${'Some filler sentence here. '.repeat(110)}The cache holds ${n} rows. ${'More filler. '.repeat(220)}End.`;
  const { runRecall } = await createProjectWithFacts(...Array.from({ length: 30 }, (_, n) => buildNote(n)));
  const text = await runRecall('cache');
  expect(text.match(/^\[m_\w+\].*The cache holds/gm)).toHaveLength(10);
  expect(text).toMatch(/20 more: raise limit/);
  expect(countTokens(text)).toBeLessThanOrEqual(800);
  for (const budget of [50, 120, 300])
    expect(countTokens(await runRecall('cache', { budget }))).toBeLessThanOrEqual(budget);
  const [citation] = text.match(/^\S+/);
  expect(await runRecall(citation)).toMatch(/Note \d+\..*End\./);
  const [offset] = (await runRecall(citation, { budget: 1000 })).match(/ \+\d+/);
  expect(await runRecall(citation + offset)).toMatch(/^(?!.*Note).*End\./);
});

test('omits deleted memories, and resolves a superseded memory to its successor', async () => {
  const { project, runRecall, ids } = await createProjectWithFacts(
    'staging uses port 7311',
    'the proxy listens on 7311',
    'CI runs on Jenkins',
  );
  expect((await runRecall('7311')).split('\n')).toHaveLength(2);
  await project.call('memory.delete', { id: ids[0] }, { via: 'cli' });
  rmSync(project.path(`.agent-context/memory_objects/domain/${ids[1]}.md`));
  expect(await runRecall('7311')).toBe('No matches.');
  await project.call('remember', { text: 'Builds moved to Buildkite', supersedes: ids[2] });
  expect(await runRecall('Jenkins')).toMatch(/^\[m_\w+\] Builds moved to Buildkite[^\n]*$/);
});

test('findRelevantMemories returns only memories that match the intent', async () => {
  const { project, ids } = await createProjectWithFacts(
    'Retry with jitter, or the gateway bans us',
    'Invoices are in cents',
  );
  const findRelevant = (intent, except) => findRelevantMemories(project.context(), intent, { except });
  expect(await findRelevant('add retry to the gateway client')).toEqual([expect.stringContaining('Retry with jitter')]);
  expect(await findRelevant('add retry to the gateway client', new Set([ids[0]]))).toEqual([]);
  expect(await findRelevant('rename the logo component')).toEqual([]);
});
