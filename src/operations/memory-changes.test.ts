import { expect, test } from 'vitest';
import { createMemoryProject } from '../../test/support/memory.ts';
import { formatMemory, parseMemory } from '../memory/okf.ts';
import { scoreContradiction } from '../memory/similarity.ts';
import { parseWireMemory, toWireMemory } from '../memory/wire-format.ts';

test.each([
  ['We use npm', 'We use pnpm, not npm', true],
  ['We use npm', 'We use pnpm', true],
  ['Install dependencies with npm', 'Use pnpm instead of npm', true],
  ['Issues are tracked in Jira', 'We moved from Jira to Linear', true],
  ['Arjun owns the billing service', 'Meera owns the billing service', true],
  ['Arjun is the release manager', 'Meera is now the release manager', true],
  ['The billing service is owned by Arjun', 'The billing service is owned by Meera', true],
  ['Use tabs, not spaces', 'Use spaces, not tabs', true],
  ['I live in Berlin', 'I live in Lisbon', true],
  ['We use Redis', 'We use React', false],
  ['We use pnpm', 'We use pnpm, not npm', false],
  ['Never run npm', 'We use pnpm, not npm', false],
  ['Arjun owns the billing service', 'Meera owns the search service', false],
  ['Ich wohne in Berlin', 'Ich wohne jetzt in Lissabon', true],
  ['Ich bin Vegetarier', 'Ich bin nicht mehr Vegetarier', true],
  ['Jonas ist für die Abrechnung zuständig', 'Meera ist für die Abrechnung zuständig', true],
  ['Wir benutzen npm', 'Wir benutzen pnpm, nicht npm', true],
  ['Vivo en Lima', 'Ahora vivo en Madrid', true],
  ['Je bois du café', 'Je ne bois pas de café', true],
  ['Como carne', 'Não como carne', true],
  ['Я ем мясо', 'Я не ем мясо', true],
  ['我吃肉', '我不吃肉', true],
  ['私は大阪に住んでいます', '私は東京に住んでいます', true],
  ['저는 부산에 살아요', '저는 서울에 살아요', true],
  ['Ich mag Hunde', 'Ich mag Katzen', false],
  ['Me gusta el jazz', 'Me gusta el café', false],
  ['我喜欢狗', '我喜欢猫', false],
  ['I am a developer', 'I am a vegetarian', false],
  ['Arjun likes tea', 'Meera likes tea', false],
  ['Worker 1 uses port 80', 'Worker 2 uses port 81', false],
])('"%s" then "%s" is a contradiction: %s', (older, newer, expected) => {
  expect(scoreContradiction(newer, older) > 0).toBe(expected);
});

test('readers get the newer of two conflicting facts first, both marked, until the conflict is settled', async () => {
  const project = createMemoryProject();
  const olderId = await project.remember('Arjun owns the billing service');
  const { text, data } = await project.agent('remember', { text: 'Meera owns the billing service' });
  const [newerId] = data.ids;
  expect(text).toMatch(new RegExp(`may contradict \\[${olderId}\\] Arjun.*\\d{4}-\\d\\d-\\d\\d`));
  const markedPair = new RegExp(`Meera.*older ${olderId}\\)\\n.*Arjun.*newer ${newerId}\\)`);
  expect(await project.recall('Arjun')).toMatch(markedPair);
  expect((await project.agent('explore')).text).toMatch(markedPair);
  expect((await project.agent('memory.list')).text).toMatch(markedPair);
  await project.person('memory.approve', { all: true });
  expect(await project.recall('billing')).toMatch(markedPair);
  await project.agent('memory.confirm', { id: [olderId, newerId] });
  expect(await project.recall('billing')).not.toContain('conflict');
});

test('a conflict that arrives as a file is marked, and a similar fact is shown to the writer', async () => {
  const project = createMemoryProject();
  const olderId = await project.remember('We use npm');
  project.write({ '.agent-context/memory_objects/domain/a.md': 'We use pnpm, not npm' });
  expect(await project.recall('npm')).toMatch(/^\S+ We use pnpm.*\n.*We use npm.*may conflict with newer/);
  await project.agent('memory.delete', { id: [olderId] });
  expect(await project.recall('npm')).not.toContain('conflict');

  const similarId = await project.remember('Invoices go out on the first of the month');
  expect((await project.agent('remember', { text: 'Send invoices mid-month' })).text).toContain(
    `similar to [${similarId}]`,
  );
  expect((await project.agent('remember', { text: 'The office has a red door' })).text).toMatch(/^m_\w+$/);
});

test('a pin survives the file format, the wire format and a successor', async () => {
  const project = createMemoryProject();
  const [id] = (await project.person('remember', { text: 'Staging uses port 7311', pinned: true })).data.ids;
  const { data: memory } = await project.person('memory.get', { id });
  expect(parseMemory(formatMemory(memory), { path: memory.path, scope: 'base' }).pinned).toBe(true);
  expect(parseWireMemory(toWireMemory(memory)).pinned).toBe(true);
  const successorId = await project.remember('Staging uses port 7312', { supersedes: id });
  expect((await project.person('memory.get', { id: successorId })).data.pinned).toBe(true);
  await project.remember('Staging uses port 7312', { pinned: false });
  expect((await project.person('memory.get', { id: successorId })).data.pinned).toBeUndefined();
});

test('an edit keeps a pending or rejected status, and recall says that a fact awaits approval', async () => {
  const project = createMemoryProject();
  await project.person('init', { yes: true, ownership: 'enterprise' });
  const [pendingId, rejectedId] = [
    await project.remember('Refunds take a week'),
    await project.remember('Tea is free'),
  ];
  await project.person('memory.reject', { id: [rejectedId] });
  for (const [id, status] of [
    [pendingId, 'pending'],
    [rejectedId, 'rejected'],
  ]) {
    const { data } = await project.person('memory.edit', { id, text: `Refunds are ${status}` });
    expect(data).toMatchObject([{ status, path: expect.stringContaining('.local.') }]);
  }
  expect(await project.recall('refunds')).toMatch(new RegExp(`^1 matching memory awaits approval \\(${pendingId}\\)`));
  await project.person('memory.approve', { id: [pendingId] });
  await expect(project.agent('memory.pin', { id: [pendingId] })).rejects.toMatchObject({ code: 'people_only' });
});

test('every memory of a long list has its re-verify label', async () => {
  const project = createMemoryProject({ 'a.ts': '1' });
  const id = await project.remember('The oldest fact', { about: ['a.ts'] });
  await project.agent('remember', { facts: Array.from({ length: 12 }, (_, index) => `Fact ${index}`) });
  project.write({ 'a.ts': '2' });
  const { text, data } = await project.person('memory.list', { budget: 100 });
  expect(text).not.toContain(id);
  expect(data.find((memory) => memory.id === id).labels).toContain('re-verify');
});

test('recall stems other languages, and ignores their stop words', async () => {
  const project = createMemoryProject();
  const cases = [
    ['Резервную копию делаем каждую ночь', 'резервная копия'],
    ['Die Häuser im Süden sind gelb', 'Haus'],
    ['Los pagos se revisan en la oficina', 'pago revisado'],
    ['Les chevaux sont dans le pré', 'cheval'],
    ['As ações são da empresa de São Paulo', 'empresas'],
    ['Le torte sono nella cucina di casa', 'torta'],
  ];
  const { ids } = (await project.agent('remember', { facts: cases.map(([text]) => text) })).data;
  for (const [index, [, query]] of cases.entries()) expect(await project.recall(query)).toMatch(`[${ids[index]}]`);
  for (const query of ['Wo liegt die Rechnung im Archiv?', '¿Dónde se guardan los contratos en la nube?'])
    expect(await project.recall(query)).toBe('No matches.');
});

test('tune makes a logged miss findable, even if its words match only other memories', async () => {
  const project = createMemoryProject();
  const id = await project.remember('Ana signs every purchase above 500');
  await project.agent('remember', { facts: ['The approval form is blue', 'Spending reports are monthly'] });
  const query = 'spending approval';
  expect(await project.recall(query)).not.toContain(id);
  await project.person('feedback.add', { kind: 'miss', query, citations: [id] });
  expect((await project.person('scorecard')).text).toMatch(/recalls answered: 0%.*\nregression queries: 0%/);
  await project.person('tune', { apply: true });
  for (const text of [query, 'approval of spending'])
    expect(await project.recall(text)).toMatch(new RegExp(`^\\[${id}`));
  expect(await project.recall('approval form')).not.toContain(id);
  await project.person('memory.forget', { id: [id], yes: true });
  expect(project.holding(query)).toEqual([]);
});
