// The editing controls that editing.test.ts does not reach, in one base.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createChat } from '../test/support/chat.ts';
import { CLI_CALLER, createProject } from '../test/support/project.ts';
import { useSharedBase } from '../test/support/shared-base.ts';

const app = useSharedBase({ 'src/tax.ts': 'export const tax = () => 2;\n' });
const { getButton, getCard, getDialog, waitForText, submitDialog, openRoute, call } = app;

/** Activates a button by keyboard, and waits until its action has ended. */
async function pressButton(name, container) {
  await app.pressKey(getButton(name, container));
  await app.waitForIdle();
}

async function confirmAction(name, confirmLabel, container) {
  await pressButton(name, container);
  await pressButton(confirmLabel, getDialog());
}

const rememberText = async (text, fields) => (await call('remember', { text, ...fields })).ids[0];
const getMemoryStatus = async (id) => (await call('memory.get', { id })).status;

/** Opens a page of the Memory view, and waits until it has replaced the previous one. */
async function openMemoryPage(name, title) {
  await openRoute(`memory/${name}`);
  await app.page.getByRole('heading', { name: title, exact: true, level: 1 }).waitFor();
}

test('a plan, its phase, tasks and checkpoints are edited and deleted', async () => {
  await call('plan.add', { title: 'Older' });
  const tasks = ['Measure', 'Fix', 'Announce'].map((title) => ({ title, phase: 'Build' }));
  await call('plan.add', { title: 'Rounding', start: true, tasks });
  await openRoute('plans');
  await pressButton('Edit plan');
  await submitDialog({ Title: 'Cents', Goal: 'No floats' });
  await pressButton('Rename');
  await submitDialog({ Title: 'Ship' });
  await pressButton('Move down', getCard('Measure'));
  await confirmAction('Delete', 'Delete task', getCard('Announce'));
  for (const command of ['node -p 1', 'node -p 2']) {
    await pressButton('Add checkpoint', getCard('Fix'));
    await submitDialog({ Command: command });
  }
  await confirmAction('Remove', 'Remove checkpoint', getCard('Fix'));
  expect(await call('plan.show', { plan: 'Cents' })).toMatchObject({
    goal: 'No floats',
    phases: [{ title: 'Ship' }],
    tasks: [{ title: 'Fix', checkpoints: [{ command: 'node -p 2' }] }, { title: 'Measure' }],
  });

  // The route does not name the plan, which was selected by default.
  await confirmAction('Delete', 'Delete plan');
  await app.page.getByRole('heading', { name: 'Older' }).waitFor();
  expect(await call('plan.list')).toMatchObject([{ title: 'Older' }]);
});

test('a dialog that is reopened while its last submission is pending keeps its draft', async () => {
  const { release } = await app.holdRequests('task.add');
  await pressButton('Add task');
  await app.page.keyboard.type('First');
  await app.page.keyboard.press('Enter');
  await getButton('Cancel').press('Enter');
  await getButton('Add task').press('Enter');
  await app.page.keyboard.type('Second');
  release();
  await app.page.getByText('Task added').waitFor({ state: 'attached' });
  expect(await getDialog().getByLabel('Title').inputValue()).toBe('Second');
  await submitDialog({});
  expect((await call('plan.show', { plan: 'Older' })).tasks).toMatchObject([{ title: 'First' }, { title: 'Second' }]);
});

test('a document takes each status, and is deleted as the default selection', async () => {
  const { id } = await call('doc.add', { kind: 'proposal', title: 'Round once' });
  await openRoute('knowledge');
  for (const [label, status] of [
    ['Reject', 'rejected'],
    ['Reopen', 'draft'],
    ['Accept', 'accepted'],
    ['Mark superseded', 'superseded'],
    ['Reopen', 'draft'],
    ['Accept', 'accepted'],
    ['Mark done', 'done'],
  ]) {
    await pressButton(label);
    expect(await call('doc.show', { doc: id })).toMatchObject({ status });
  }
  await confirmAction('Delete', 'Delete document');
  await waitForText('No documents yet');
});

test('a memory is typed without a click, unpinned, deleted, restored, confirmed and forgotten by its words', async () => {
  await openMemoryPage('search', 'Memories');
  await pressButton('New memory');
  await app.page.keyboard.type('Tax is doubled');
  await getDialog().getByLabel('Pin it').check();
  await submitDialog({ Anchors: 'src/tax.ts#tax\nsrc/*.ts' });
  expect(await getCard('src/*.ts').getByRole('link').allTextContents()).toEqual(['src/tax.ts#tax']);
  await app.pressKey(getCard('src/*.ts').getByRole('link'));
  await app.page.locator('.code-line.selected', { hasText: 'tax' }).waitFor();
  await app.page.goBack();
  const [{ id }] = await call('memory.list');
  await pressButton('Unpin');
  await getButton('Pin').waitFor();
  await pressButton('Delete');
  expect(await getMemoryStatus(id)).toBe('deleted');
  await openMemoryPage('deleted', 'Deleted');
  await pressButton('Restore');
  expect(await getMemoryStatus(id)).toBe('active');

  app.project.write({ 'src/tax.ts': 'export const tax = () => 2.0;\n' });
  await openMemoryPage('stale', 'To re-verify');
  await pressButton('Still true');
  await waitForText('No memories');
  await openMemoryPage('search', 'Memories');
  await app.page.getByLabel('Search memory').fill('is doubled');
  await confirmAction('Forget these words…', 'Erase every copy');
  expect(await call('memory.list')).toEqual([]);
});

test('a rejected memory stays rejected when it is edited, until it is approved', async () => {
  const [id] = (await app.project.call('remember', { text: 'Coupons expire at midnight' })).data.ids;
  await call('memory.reject', { id: [id] });
  await openMemoryPage('inactive', 'Inactive');
  await pressButton('Edit');
  await submitDialog({ Text: 'Coupons expire at noon' });
  expect(await getMemoryStatus(id)).toBe('rejected');
  await pressButton('Approve');
  expect(await getMemoryStatus(id)).toBe('active');
});

test('a conflict keeps both memories or the older, and takes one decision at a time', async () => {
  const ids = [await rememberText('We use npm'), await rememberText('We use pnpm, not npm')];
  await openMemoryPage('conflicts', 'Conflicts');
  await confirmAction('Resolve', 'Both are true');
  await waitForText('No memories');
  ids.push(await rememberText('Arjun owns the billing service'), await rememberText('Meera owns the billing service'));
  const { handler, release } = await app.holdRequests('memory.delete');
  await pressButton('Resolve');
  await getButton('Keep the older').press('Enter');
  await getButton('Keep the newer').press('Enter');
  release();
  await getDialog().waitFor({ state: 'detached' });
  expect(handler).toHaveBeenCalledTimes(1);
  expect(await Promise.all(ids.map(getMemoryStatus))).toEqual(['active', 'active', 'active', 'deleted']);
});

test('a nominated instruction links to its chat, and is reworded', async () => {
  await createChat(app.project).playTurn('Round the totals. Never touch README.md.');
  await openMemoryPage('instructions', 'Instructions');
  await app.clickLink(/^chat /);
  await app.page.getByRole('heading', { name: 'Round the totals' }).waitFor();
  await openMemoryPage('instructions', 'Instructions');
  await pressButton('Reword');
  await submitDialog({ Text: 'Ask before editing README.md' });
  await waitForText('No instruction awaits review');
  expect((await call('memory.list')).map(({ text }) => text)).toContain('Ask before editing README.md');
});

test('an import is undone', async () => {
  app.project.write({ 'AGENTS.md': '- Never deploy on Fridays.\n' });
  await call('import', { path: `${app.project.root}/AGENTS.md` });
  await openMemoryPage('transfer', 'Import and export');
  await confirmAction('Undo', 'Undo import');
  expect((await call('memory.list')).map(({ text }) => text).join()).not.toContain('Fridays');
});

test('another base is turned off and on, opened and trusted', async () => {
  const clone = createProject({ '.agent-context/README.md': '# Clone\n\nA careful accountant\n' });
  const callInClone = async (name, input) => (await clone.call(name, input, CLI_CALLER)).data;
  await callInClone('remember', { text: 'Prices are whole cents' });
  await openRoute(`bases/${encodeURIComponent(clone.root)}`);
  await waitForText(clone.root);
  await confirmAction('Turn off', 'Turn ctxos off');
  expect(await callInClone('status')).toMatchObject({ off: true });
  await pressButton('Turn on');
  await pressButton('Open');
  await app.page.getByTitle(clone.root, { exact: true }).waitFor();
  await openRoute('bases');
  await confirmAction('Trust', 'Trust these files');
  expect((await callInClone('status')).foreignFiles).toEqual([]);
});

test('a base is removed with its data, and its files stay', async () => {
  const project = createProject({ 'a.txt': 'one' });
  await project.call('change', { path: 'a.txt', content: 'two' });
  const { stateDir } = project.base;
  expect(existsSync(stateDir)).toBe(true);
  await openRoute(`bases/${encodeURIComponent(project.root)}`);
  await waitForText(project.root);
  await pressButton('Remove');
  await getDialog().getByLabel('Also delete').check();
  await pressButton('Remove base', getDialog());
  await waitForText('Base removed');
  expect([existsSync(stateDir), project.read('a.txt')]).toEqual([false, 'two']);
});
