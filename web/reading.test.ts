import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createChat } from '../test/support/chat.ts';
import { useSharedBase, waitUntil } from '../test/support/shared-base.ts';

const MARKUP = '<img src=x onerror="document.title=1">';
const FILLER = 'Filler.\n\n'.repeat(40);
const app = useSharedBase({
  'README.md': `[Logo](art/logo.png) [Line](src/long.txt#L2400-L2401) [Second](#Usage-1) [Custom](docs/guide.md#custom)\n\n## Usage\n\n${FILLER}## Usage\n\nThe second section.\n`,
  'docs/guide.md': `![logo](../art/logo.png)\n\n${FILLER}<a id="custom"></a>The custom target.\n`,
  'art/logo.png': readFileSync(new URL('icon.png', import.meta.url)),
  'src/long.txt': Array.from({ length: 2420 }, (_, index) => `row ${index + 1}`).join('\n'),
  'src/router.ts': `/* first\n   second */\nexport const markup = '${MARKUP}';\n`,
  'src/router-helpers.ts': 'export const limit = 1;\n',
  'src/old.ts': 'export const oldValue = 1;\n',
  'src/unused.ts': 'export const unusedValue = 1;\n',
  'run-tests.cjs': `for (let index = 1; index <= 1500; index++)
    console.log(index === 1200 ? 'not ok 1200 - rounds the total' : 'ok ' + index + ' - reports FAIL for case ' + index);
  process.exitCode = 1;`,
});

/** Waits until the center of `locator` is on screen and not covered or clipped. */
const waitUntilInView = (locator) =>
  waitUntil(async () => {
    const isInView = await locator.evaluate((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    });
    expect(isInView).toBe(true);
  });

test('code is highlighted as text, and lines are linked', async () => {
  await app.openRoute('code');
  await app.clickLink('src/');
  await app.clickLink('router.ts');
  expect(await app.page.locator('.hljs-string').textContent()).toBe(`'${MARKUP}'`);
  expect(await app.page.locator('.hljs-comment').allTextContents()).toEqual(['/* first', '   second */']);
  await app.clickOnce(app.page.getByRole('link', { name: '2', exact: true }));
  await app.page.getByRole('link', { name: '3', exact: true }).click({ modifiers: ['Shift'] });
  await waitUntil(() => expect(app.page.url()).toMatch(/router\.ts\/L2-L3$/));
  await app.expectAccessible();
  await app.page.getByLabel('Go to line').fill('1');
  await app.page.keyboard.press('Enter');
  await app.page.locator('.selected', { hasText: 'first' }).waitFor();
});

test('README links open an image, a line and an anchor', async () => {
  const followLink = (name) => app.openRoute('knowledge/file/README.md').then(() => app.clickLink(name));
  await followLink('Logo');
  await waitUntil(async () =>
    expect(await app.page.getByAltText('art/logo.png').evaluate((image) => image.naturalWidth)).toBe(256),
  );
  await followLink('Line');
  await waitUntilInView(app.page.locator('.selected').getByText('row 2400'));
  await followLink('Custom');
  await waitUntilInView(app.page.getByText('The custom target.'));
  await followLink('Second');
  await waitUntilInView(app.page.getByText('The second section.'));
  await app.clickLink('Second');
  await waitUntilInView(app.page.getByText('The second section.'));
});

test('a diff names moved and deleted files, and Undo acts once, on the change being read', async () => {
  await app.call('change', {
    edits: [
      { path: 'src/old.ts', moveTo: 'src/new.ts' },
      { path: 'src/unused.ts', delete: true },
      { path: 'src/router-helpers.ts', find: '1', replace: '2' },
    ],
  });
  await app.openRoute('changes');
  await app.waitForText('This file was moved from src/old.ts. The content is unchanged.');
  await app.waitForText('This file was deleted.');
  expect(await app.page.locator('.inserted .hljs-number').textContent()).toBe('2');
  await app.expectAccessible();

  await app.getButton('Undo').focus();
  await app.call('change', { path: 'src/later.ts', content: 'export {};\n' });
  await app.page.getByRole('link', { name: 'later.ts' }).waitFor();
  expect(await app.getFocusedName()).toBe('Undo');
  await app.getButton('Undo').dblclick({ delay: 150 });
  await app.getButton('Apply again').waitFor();
  expect((await app.call('change.list')).map(({ state }) => state)).toEqual(['applied', 'reverted']);
  await app.clickButton('Apply again');
  await app.page.getByRole('heading', { name: 'Change c3' }).waitFor();
  expect(app.project.read('src/new.ts')).toContain('oldValue');
});

test('a receipt opens on 1 failure in 1,500 tests, and its whole log is searchable', async () => {
  await app.call('verify', { command: 'node run-tests.cjs' });
  await app.openRoute('receipts');
  const log = app.page.getByRole('region', { name: 'Log' });
  await app.waitForText('rounds the total', app.page.getByRole('region', { name: 'Failure' }));
  await waitUntilInView(log.getByText('not ok 1200'));
  await app.page.getByLabel('Search the log').fill('CASE 149');
  await app.waitForText('match 1 of 11');
  await app.call('verify', { command: 'node -p 1' });
  await app.page.getByRole('link', { name: 'node -p 1' }).waitFor();
  await app.page.keyboard.press('Shift+Enter');
  await waitUntilInView(log.locator('.selected').getByText('ok 1499 '));
  await app.expectAccessible();
});

test('a chat shows what it was asked, changed and proved, and the exact text that ctxos added', async () => {
  await app.call('remember', { persona: 'Be terse.' });
  const chat = createChat(app.project);
  const brief = await chat.fireHook('session-start');
  await chat.playTurn(`Raise the limit ${MARKUP}`, 'The quota is now 3.', async () => {
    app.project.write({ 'src/router-helpers.ts': 'export const limit = 3;\n' });
    await app.project.call('verify', { command: 'node -p 3' });
  });
  await app.openRoute('chats');
  for (const [name, text] of Object.entries({ Asked: MARKUP, Changed: 'src/router-helpers.ts', Proved: 'node -p 3' }))
    await app.waitForText(text, app.page.getByRole('region', { name }));
  await app.expectAccessible();
  await createChat(app.project).playTurn('Another task');
  await app.page.getByRole('link', { name: 'Another task' }).waitFor();
  await app.page.getByLabel('Entries to show').selectOption('context');
  await app.page.locator('.timeline-entry.user').waitFor({ state: 'detached' });
  await waitUntil(async () => expect(await app.page.locator('.timeline-entry pre').first().textContent()).toBe(brief));
});

test('the search box finds every kind, exact match first, by keyboard', async () => {
  await app.call('block.add', { name: 'router helpers', anchors: ['src/router-helpers.ts'] });
  await app.call('block.add', { name: 'router', anchors: ['src/router.ts'] });
  await app.call('doc.add', { kind: 'rule', title: 'Keep the router small' });
  await app.call('remember', { text: 'The router is case-sensitive' });
  await createChat(app.project).playTurn('Explain the design', 'It has one router, a radix trie.');
  await app.page.getByRole('main').press('/');
  await app.page.keyboard.type('router');
  await app.waitForText('7 of 7');
  await app.waitForIdle();
  const options = app.page.getByRole('listbox').getByRole('option');
  const kinds = await options.locator('small:first-child').allTextContents();
  expect(kinds.slice(0, 5)).toEqual(['station', 'file', 'station', 'file', 'document']);
  expect(kinds.slice(5).sort()).toEqual(['chat', 'memory']);
  expect(await options.locator('span').first().textContent()).toBe('router');
  await app.expectAccessible();
  await app.page.keyboard.press('ArrowDown');
  await app.page.keyboard.press('Enter');
  await app.page.getByRole('region', { name: 'Source of src/router.ts' }).waitFor();

  await app.page.keyboard.press('/');
  await app.page.keyboard.type('radix');
  await app.page.keyboard.press('Enter');
  await app.page.locator('[aria-current=true]', { hasText: 'a radix trie' }).waitFor();
});

test('Enter opens the picked result while the results of the last keystroke are pending', async () => {
  await app.page.getByRole('main').press('/');
  await app.page.keyboard.insertText('router');
  await app.waitForText('7 of 7');
  await app.holdRequests('screen.search');
  for (const key of ['Backspace', 'ArrowDown', 'Enter']) await app.page.keyboard.press(key);
  await app.page.getByRole('region', { name: 'Source of src/router.ts' }).waitFor();
});

test('the audit trail filters, pages and links, and the scorecard explains each figure', async () => {
  await app.call('remember', { text: 'Staging listens on port 7311' });
  for (let count = 0; count < 51; count++) await app.project.call('recall', { query: 'staging port' });
  await app.openRoute('memory/trail');
  await app.page.getByLabel('Event').selectOption('read');
  await app.page.getByLabel('Client').selectOption('test-client');
  await app.waitForText('1–50 of 51');
  expect(await app.page.getByLabel('Client').textContent()).not.toContain('app');
  await app.clickButton('Verify the trail');
  await app.waitForText('No entry was altered');
  await app.pressKey(app.getButton('Next page'));
  await app.waitForText('51–51 of 51');
  await app.expectAccessible();
  await app.clickLink('Staging listens on port 7311');
  await app.page.getByRole('heading', { name: 'Memories' }).waitFor();
  await app.getCard('7311').waitFor();

  await app.openRoute('memory/scorecard');
  await app.waitForText('51 of 51 recalls');
  const getUseCount = async () =>
    Number((await app.call('scorecard')).find(({ name }) => name === 'governance exceptions').basis.match(/\d+/)[0]);
  const useCount = await getUseCount();
  await app.project.call('inspect', { paths: ['src/router.ts'] });
  expect(await getUseCount()).toBe(useCount + 1);
  const explanations = await app.page.locator('.scorecard p').allTextContents();
  expect(explanations.filter(Boolean)).toHaveLength((await app.call('scorecard')).length);
  await app.expectAccessible();
});
