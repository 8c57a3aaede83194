import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createChat } from '../test/support/chat.ts';
import { createMember, startNodeHub } from '../test/support/hub.ts';
import { CLI_CALLER, createProject } from '../test/support/project.ts';
import { useSharedApp } from '../test/support/shared-app.ts';

const FILES = { 'src/tax.ts': 'export function tax(cents) {\n  return cents * 2;\n}\n' };
const MARKUP = '<img src=x onerror="document.title=1">';

const app = useSharedApp();
const { openBase, getButton, clickButton, getCard, getDialog, waitForText, submitDialog, expectAccessible } = app;
const waitUntil = (assertion) => vi.waitFor(assertion, { timeout: 20_000 });
const callAsUser = async (project, name, input = {}) => (await project.call(name, input, CLI_CALLER)).data;
const selectPage = (name) => app.pressKey(app.page.getByRole('link', { name }).first());
/** Returns an array that collects the URL of each failed request until the test ends. */
function recordFailedRequests() {
  const urls = [];
  const recordFailure = (response) => response.status() >= 400 && urls.push(response.url());
  app.page.on('response', recordFailure);
  onTestFinished(() => app.page.off('response', recordFailure));
  return urls;
}
const getFocusedText = () => app.page.evaluate(() => document.activeElement.closest('.paged-item')?.textContent);

test('a document is written, merged with a concurrent edit, accepted and deleted', async () => {
  const project = createProject(FILES);
  await openBase(project, 'knowledge');
  await clickButton('New document');
  await submitDialog({
    Title: 'Round once',
    Body: '[root](src/tax.ts#L2) [relative](../../src/tax.ts#L2) [sibling](round-once.md)',
    'Applies to': 'src/tax.ts',
  });
  const listLinks = () =>
    app.page.locator('.markdown a').evaluateAll((links) => links.map(({ hash }) => decodeURIComponent(hash)));
  await waitUntil(async () =>
    expect(await listLinks()).toEqual([
      '#/code/src/tax.ts/L2',
      '#/code/src/tax.ts/L2',
      '#/knowledge/file/.agent-context/docs/round-once.md/',
    ]),
  );
  await clickButton('Edit');
  await getDialog().getByLabel('Body').fill('My draft');
  await app.page.keyboard.press('Escape');
  await waitForText('Press Escape again', getDialog());
  await project.call('doc.edit', { doc: 'round-once', body: 'Their text' });
  await clickButton('Save');
  await waitForText('Not saved', getDialog());
  await waitForText('Their text', getDialog());
  await expectAccessible();
  expect(await getDialog().getByLabel('Body').inputValue()).toBe('My draft');
  await clickButton('Mark as merged');
  await submitDialog({ Body: 'Their text, and my draft' });
  await getButton('Accept').dblclick({ delay: 100 });
  await getButton('Mark done').waitFor();
  await expectAccessible();
  expect(await callAsUser(project, 'doc.show', { doc: 'round-once' })).toMatchObject({
    status: 'accepted',
    body: 'Their text, and my draft',
    about: ['src/tax.ts'],
  });
  await clickButton('Delete');
  const failedUrls = recordFailedRequests();
  await clickButton('Delete document');
  await waitForText('No documents yet');
  expect(failedUrls).toEqual([]);
  expect(await callAsUser(project, 'doc.list')).toEqual([]);
});

test('a plan is made and rearranged by keyboard, and a new active plan does not replace it', async () => {
  const project = createProject(FILES);
  const expectOrder = (titles) =>
    waitUntil(async () => {
      const cards = app.page.locator('article[aria-busy=false] .task-title');
      expect(await cards.allTextContents()).toEqual(titles);
    });
  await openBase(project, 'plans');
  await getButton('New plan').press('Enter');
  await submitDialog({ Title: 'Rounding', Tasks: 'Measure\nFix' });
  for (const [title, phase] of [
    ['Test', 'Build'],
    ['Announce', 'Release'],
  ]) {
    await getButton('Add task').press('Enter');
    await submitDialog({ Title: title, Phase: phase, Checkpoints: 'node -p 1' });
  }
  await getButton('Edit', getCard('Fix')).press('Alt+ArrowUp');
  await expectOrder(['Fix', 'Measure', 'Test', 'Announce']);
  for (const titles of [
    ['Measure', 'Fix', 'Test', 'Announce'],
    ['Measure', 'Fix', 'Test', 'Announce'],
    ['Measure', 'Test', 'Fix', 'Announce'],
  ]) {
    await Promise.all([app.page.waitForResponse(/task\.edit/), app.page.keyboard.press('Alt+ArrowDown')]);
    await expectOrder(titles);
    expect(await getFocusedText()).toContain('Fix');
  }
  await app.pressKey(getButton('Move up', app.page.getByRole('region', { name: 'Phase Release' })));
  await expectOrder(['Measure', 'Announce', 'Test', 'Fix']);
  await app.pressKey(getButton('Edit', getCard('Test')));
  await getDialog().getByLabel('Status').selectOption('done');
  await clickButton('Save');
  await waitForText('Cannot close the task', getDialog());
  await expectAccessible();
  await getDialog().getByLabel('Status').selectOption('dropped');
  await submitDialog({ Notes: 'Covered elsewhere' });
  await waitUntil(async () => expect(await getFocusedText()).toContain('Covered elsewhere'));

  await app.page.evaluate(() => location.assign('#/plans'));
  await project.call('plan.add', { title: 'Newer', start: true, tasks: [{ title: 'Other' }] });
  await app.page.getByRole('link', { name: 'Newer' }).waitFor();
  expect(await app.page.getByRole('heading', { level: 1 }).textContent()).toBe('Rounding');
  await expectAccessible();
  const { tasks } = await callAsUser(project, 'plan.show', { plan: 'Rounding' });
  expect(tasks.map(({ title, status }) => `${title} ${status}`)).toEqual([
    'Measure todo',
    'Announce todo',
    'Test dropped',
    'Fix todo',
  ]);
});

test('review: a double click approves one memory, and an edit keeps a pending memory pending', async () => {
  const project = createProject(FILES);
  await callAsUser(project, 'init', { ownership: 'team' });
  const [oldId] = (await callAsUser(project, 'remember', { text: 'Deploys leave on Fridays' })).ids;
  await callAsUser(project, 'memory.approve', { id: [oldId] });
  for (const text of ['Invoices are numbered per year', 'Refunds need two signatures', 'Coupons expire at midnight'])
    await project.call('remember', { text, type: 'domain' });
  await project.call('remember', {
    text: `Deploys leave daily ${MARKUP}`,
    type: 'domain',
    source: 'RELEASING.md',
    supersedes: oldId,
  });
  await openBase(project, 'memory/review');
  expect(await getCard(MARKUP).innerText()).toMatch(
    /Supersedes Deploys leave on Fridays\s+By .*test-client · .*20\d\d.* · Source: RELEASING\.md/,
  );
  await expectAccessible();

  // The second click is sent after the next card's button has moved under the pointer.
  await getButton('Approve').hover();
  const clickInPlace = (clickCount) =>
    app.page.mouse.down({ clickCount }).then(() => app.page.mouse.up({ clickCount }));
  await clickInPlace(1);
  await waitForText('3 memories');
  await clickInPlace(2);
  await clickButton('Edit', getCard('Coupons'));
  await submitDialog({ Text: 'Coupons expire at noon' });
  const pendingTexts = (await callAsUser(project, 'memory.list', { status: 'pending' })).map(({ text }) => text);
  expect(pendingTexts.sort()).toEqual([
    'Coupons expire at noon',
    `Deploys leave daily ${MARKUP}`,
    'Refunds need two signatures',
  ]);

  await getButton('Reject', getCard('Refunds')).press('Enter');
  await waitForText('2 memories');
  expect(await getFocusedText()).toContain('Coupons');
});

test('a pending action disables the buttons of its card and sends one request', async () => {
  const project = createProject(FILES);
  await callAsUser(project, 'remember', { text: 'Prices are whole cents' });
  await openBase(project, 'memory');
  const { handler, release } = await app.holdRequests('memory.pin');
  await getButton('Pin').press('Enter');
  await app.page.locator('button[aria-busy=true][aria-disabled=true]').waitFor();
  await app.page.keyboard.press('Enter');
  await getButton('Delete').press('Enter');
  release();
  await getButton('Unpin').waitFor();
  await app.waitForIdle();
  expect(handler).toHaveBeenCalledTimes(1);
  expect(await callAsUser(project, 'memory.list')).toMatchObject([{ pinned: true }]);
});

test('a click does not act on a card that a live update has just moved under the pointer', async () => {
  const project = createProject(FILES);
  await callAsUser(project, 'remember', { text: 'Prices are whole cents' });
  await openBase(project, 'memory');
  // The update follows a click on another control, and is not its result.
  await app.page.getByRole('link', { name: 'Memories' }).click();
  await getButton('Delete').hover();
  // The page itself clicks as soon as the new card is rendered, so the test does not depend on timing.
  await app.page.evaluate(() => {
    const { x, y, width, height } = document.querySelector('button:hover').getBoundingClientRect();
    new MutationObserver(() => {
      const button = document.elementFromPoint(x + width / 2, y + height / 2);
      if (!button.closest('article')?.textContent.includes('Coupons')) return;
      window.isClickAccepted ??= button.dispatchEvent(
        new MouseEvent('click', { bubbles: true, cancelable: true, detail: 1 }),
      );
    }).observe(document.body, { childList: true, subtree: true });
  });
  await callAsUser(project, 'remember', { text: 'Coupons expire at noon' });
  await waitUntil(async () => expect(await app.page.evaluate(() => window.isClickAccepted)).toBe(false));
  expect(await callAsUser(project, 'memory.list')).toHaveLength(2);
});

test('memories page and filter, and a draft survives when new ones push its card off the page', async () => {
  const project = createProject(FILES);
  const rememberMany = (prefix) =>
    callAsUser(project, 'remember', {
      facts: Array.from({ length: 26 }, (_, index) => ({ text: `${prefix}${index} exists` })),
    });
  await openBase(project, 'memory');
  await clickButton('New memory');
  await submitDialog({ Text: 'Staging listens on port 7311', Anchors: 'src/tax.ts#tax' });
  await clickButton('Edit');
  await getDialog().getByLabel('Text').fill('Staging listens on port 7312');
  await rememberMany('Warehouse');
  await app.page.getByText('1–25 of 27').waitFor({ state: 'attached' });
  expect(await app.page.evaluate(() => document.activeElement.value)).toBe('Staging listens on port 7312');
  await submitDialog({});
  await clickButton('Next page');
  await waitForText('26–27 of 27');
  await app.page.getByLabel('Search memory').fill('PORT staging');
  await waitForText('1 memory');
  await clickButton('Forget', getCard('7312'));
  await waitForText('Would erase 1 memory');
  await expectAccessible();
  const failedUrls = recordFailedRequests();
  await clickButton('Erase every copy');
  await waitForText('None in this list');
  await getDialog().waitFor({ state: 'detached' });
  expect(failedUrls).toEqual([]);
  expect(await callAsUser(project, 'memory.list')).toHaveLength(26);
});

test('a conflict between memories is resolved, and nominated instructions are confirmed or dismissed', async () => {
  const project = createProject(FILES);
  await callAsUser(project, 'remember', { text: 'Arjun owns the billing service' });
  await callAsUser(project, 'remember', { text: 'Meera owns the billing service' });
  await createChat(project).playTurn('Round the totals. Never touch README.md. We use pnpm.');
  await openBase(project, 'memory/conflicts');
  await clickButton('Resolve');
  await expectAccessible();
  await clickButton('Keep the newer');
  await waitForText('No memories');
  await selectPage('Instructions');
  await getCard('pnpm').waitFor();
  await expectAccessible();
  await clickButton('Dismiss', getCard('README'));
  await clickButton('Confirm', getCard('pnpm'));
  await waitForText('No instruction awaits review');
  const texts = (await callAsUser(project, 'memory.list')).map(({ text }) => text);
  expect(texts).toEqual(['We use pnpm.', 'Meera owns the billing service']);
});

test('a picked file is imported into the opened base, and its export is downloaded', async () => {
  const project = createProject(FILES);
  const pickRules = (text) =>
    app.page
      .getByLabel('Files to import')
      .setInputFiles({ name: 'CLAUDE.md', mimeType: 'text/markdown', buffer: Buffer.from(text) });
  await openBase(project, 'memory/transfer');
  const { release } = await app.holdRequests('import/upload*');
  await pickRules('- Always keep prices in whole cents.\n- Never deploy on Fridays.\n');
  await clickButton('Import');
  // A file that is picked during an import stays picked.
  await pickRules('- Always keep prices in whole cents.\n');
  release();
  await waitForText('2 memories: 2 new');
  await waitForText('Earlier imports');
  await clickButton('Import');
  await waitForText('Retired 1 memory');
  expect(await callAsUser(app.serverProject, 'memory.list')).toEqual([]);

  const [{ id }] = (await callAsUser(project, 'screen.memories')).memories;
  await callAsUser(project, 'memory.approve', { id: [id] });
  const [download] = await Promise.all([app.page.waitForEvent('download'), clickButton('Export')]);
  expect(download.suggestedFilename()).toBe('context.zip');
  await waitForText('Wrote context.zip');
  await expectAccessible();
  const receiver = createProject();
  await callAsUser(receiver, 'import', { path: await download.path(), trust: true });
  expect((await callAsUser(receiver, 'memory.list', { status: 'active' })).map(({ text }) => text)).toEqual([
    'Always keep prices in whole cents.',
  ]);
  for (const [format, fileName] of Object.entries({
    agents: 'AGENTS.md',
    claude: 'CLAUDE.md',
    cursor: 'ctxos.mdc',
    text: 'context.txt',
  })) {
    await app.page.getByLabel('Format').selectOption(format);
    const [rules] = await Promise.all([app.page.waitForEvent('download'), clickButton('Export')]);
    expect(rules.suggestedFilename()).toBe(fileName);
    expect(readFileSync(await rules.path(), 'utf8')).toContain('whole cents');
  }
  expect((await project.call('memory.forget', { id: [id] }, CLI_CALLER)).text).toContain(
    'context.zip (downloaded from the app)',
  );
  await callAsUser(project, 'memory.forget', { id: [id], yes: true });
  await selectPage('Audit trail');
  await waitForText(`${id} (erased, or not readable)`);
  await app.page.getByLabel('Event').selectOption('import');
  await waitForText(/^i_\w+$/);
});

test('a hand-kept STATE.md is shown, and the persona and state are edited and restored', async () => {
  const project = createProject(FILES);
  project.write({ '.agent-context/STATE.md': '# State\n\n## Where we are\n\nHalfway through the tax rewrite.\n' });
  await callAsUser(project, 'remember', { persona: 'A careful accountant', journal: 'Found the cause' });
  await openBase(project, 'bases');
  for (const text of ['Halfway through the tax rewrite', 'Found the cause']) await waitForText(text);
  await expectAccessible();
  const getSection = (name) => app.page.getByRole('region', { name, exact: true });
  await clickButton('Edit', getSection('Next steps'));
  await submitDialog({ Text: 'Add the rounding test' });
  await clickButton('Edit', getSection('Persona'));
  await submitDialog({ Text: '' });
  expect(project.read('.agent-context/README.md')).not.toContain('accountant');
  await clickButton('History', getSection('Persona'));
  await clickButton('Restore');
  await getDialog().waitFor({ state: 'detached' });
  expect(project.read('.agent-context/README.md')).toContain('A careful accountant');
  expect(project.read('.agent-context/STATE.md')).toMatch(/^(?=.*Halfway)(?=.*Add the rounding test)/s);
});

test.each(['missing', 'off'])('an open base that becomes %s locks nothing, and can be removed', async (status) => {
  const project = createProject(FILES);
  await callAsUser(project, 'remember', { state: { focus: 'Round the tax' } });
  await openBase(project, 'bases');
  await waitForText('Round the tax');
  if (status === 'off') await callAsUser(project, 'off');
  else rmSync(project.root, { recursive: true });
  await app.page.locator('.banner').waitFor();
  await waitForText('so it cannot be opened');
  expect(await getButton('Open').count()).toBe(0);
  await expectAccessible();

  await openBase(project, 'memory');
  await selectPage(new RegExp(` ${status}\\b`));
  await waitForText('so it cannot be opened');
  expect(await app.page.locator('.banner').count()).toBe(0);
  await clickButton('Remove');
  await clickButton('Remove base');
  await app.page.getByRole('link', { name: new RegExp(` ${status}\\b`) }).waitFor({ state: 'detached' });
  const listedBase = (await callAsUser(app.serverProject, 'bases')).find(({ root }) => root === project.root);
  expect(listedBase && [listedBase.status, listedBase.registered]).toEqual(
    status === 'off' ? ['off', false] : undefined,
  );
});

test("the process dialog follows the log, restarts with the process's environment, and shows errors", async () => {
  const project = createProject({
    'serve.cjs': `if (require('fs').existsSync('broken')) throw new Error('bad config');
      for (let line = 0; line < 80; line++) console.log('line ' + 'ab'[line % 2].repeat(line));
      require('http').createServer().listen(0, '127.0.0.1', () => console.log('listening in ' + process.env.SHOP_MODE));`,
  });
  onTestFinished(() => callAsUser(project, 'process.stop'));
  vi.stubEnv('SHOP_MODE', 'sandbox');
  const { pid, ports } = await callAsUser(project, 'process.start', {
    command: 'node serve.cjs',
    name: 'web',
    ready: 'listening',
  });
  vi.unstubAllEnvs();
  await openBase(project, 'plans');
  await waitForText(`PID ${pid} :${ports[0]}`);
  await clickButton('web');
  await clickButton('Stop');
  await waitForText('stopped', getDialog());
  await clickButton('Restart');
  await waitForText('running', getDialog());
  await waitForText('listening in sandbox');
  await app.waitForIdle();
  const log = await app.page.getByRole('log').evaluate(({ scrollTop, scrollHeight, clientHeight }) => ({
    scrollTop,
    maxScrollTop: scrollHeight - clientHeight,
  }));
  expect(log.maxScrollTop).toBeGreaterThan(0);
  expect(log.scrollTop).toBeCloseTo(log.maxScrollTop, -1);
  project.write({ broken: '' });
  await clickButton('Restart');
  await waitForText('bad config', getDialog().getByRole('alert'));
  await expectAccessible();
});

test('settings: a double click on Install only installs, and the theme persists across a reload', async () => {
  mkdirSync(join(process.env.HOME, '.cursor'));
  await openBase(app.serverProject, 'settings');
  const cursor = app.page.getByRole('article', { name: 'Cursor' });
  await getButton('Install', cursor).dblclick({ delay: 150 });
  await waitForText('set up', cursor);
  await expectAccessible();
  await clickButton('Stop capturing');
  await waitForText('Chats are not captured');
  expect(await callAsUser(app.serverProject, 'chat.capture')).toEqual({ isEnabled: false });
  await clickButton('Capture chats');
  await waitForText('Chats are captured');
  expect(await callAsUser(app.serverProject, 'chat.capture')).toEqual({ isEnabled: true });
  await app.page.getByLabel('Theme').selectOption('dark');
  await app.page.reload();
  await cursor.waitFor();
  expect(readFileSync(join(process.env.HOME, '.cursor/mcp.json'), 'utf8')).toContain('ctxos');
  expect(await app.page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(17, 21, 28)');

  const hooksPath = join(process.env.HOME, '.cursor/hooks.json');
  rmSync(hooksPath);
  await clickButton('Sync all');
  await app.waitForIdle();
  expect(readFileSync(hooksPath, 'utf8')).toContain('ctxos');
  await clickButton('Remove', cursor);
  await getButton('Install', cursor).waitFor();
  expect(existsSync(hooksPath)).toBe(false);
  await clickButton("Add to the system's programs");
  await waitForText('Added ', app.page.getByRole('status'));
});

test('a hub is joined, a conflict is settled side by side, and a revoked token and a stopped hub are named', async () => {
  const [hub, teammate, project] = [await startNodeHub(), createMember(), createProject(FILES)];
  let isHubRunning = true;
  onTestFinished(() => isHubRunning && hub.stop());
  await teammate.run('doc.add', { kind: 'rule', title: 'Rounding', body: 'Round up' });
  const memoryId = await teammate.approved('Invoices are due in 30 days');
  await teammate.connect(hub.url, 'shop', await hub.token('shop', 'admin', 'admin'));
  const { token } = (await teammate.run('hub.token', { role: 'writer', user: 'writer' })).data;
  await callAsUser(project, 'doc.add', { kind: 'rule', title: 'Rounding', body: 'Round down' });
  await openBase(project, 'settings');
  await clickButton('Join a hub');
  for (const [label, value] of Object.entries({ 'Hub URL': hub.url, Project: 'shop', Token: 'mistyped' }))
    await getDialog().getByLabel(label).fill(value);
  await clickButton('Join');
  await waitForText('The token is unknown', getDialog());
  await submitDialog({ Token: token });
  await waitForText('1 in conflict');
  expect(await app.page.getByRole('row').filter({ hasText: 'Round up' }).getByRole('cell').allTextContents()).toEqual([
    'Round up',
    'Round down',
  ]);
  await expectAccessible();
  await clickButton('Take this version');
  await waitForText('Conflict resolved');
  await callAsUser(project, 'memory.edit', { id: memoryId, text: 'Invoices are due in 14 days' });
  await teammate.run('memory.edit', { id: memoryId, text: 'Invoices are due in 60 days' }).then(teammate.sync);
  await clickButton('Sync now');
  const textRow = app.page.getByRole('row').filter({ hasText: 'Invoices' });
  await textRow.waitFor();
  expect((await textRow.getByRole('cell').allTextContents()).sort()).toEqual([
    'text: Invoices are due in 14 days',
    'text: Invoices are due in 60 days',
  ]);
  const currentText = await textRow.getByRole('cell').first().textContent();
  await clickButton('Keep the current version');
  await textRow.waitFor({ state: 'detached' });
  expect(await callAsUser(project, 'memory.list')).toMatchObject([{ text: currentText.replace('text: ', '') }]);
  await teammate.sync();
  expect(teammate.project.read('.agent-context/docs/rounding.md')).toContain('Round down');

  const indicator = app.page.getByRole('region', { name: 'Hub', exact: true });
  await clickButton('Work locally');
  await indicator.waitFor({ state: 'detached' });
  await clickButton('Connect');
  await waitForText('online', indicator);
  await app.waitForIdle();
  const focusWindow = () => app.page.evaluate(() => dispatchEvent(new Event('focus')));
  await teammate.run('hub.revoke', { which: 'writer' }).then(focusWindow);
  await waitForText('token revoked', indicator);
  await clickButton('Change hub or token');
  await submitDialog({ Token: (await teammate.run('hub.token', { role: 'writer', user: 'writer' })).data.token });
  await waitForText('online', indicator);
  isHubRunning = false;
  await hub.stop().then(focusWindow);
  await waitForText('hub not responding', indicator);
  await callAsUser(project, 'hub.disconnect');
});
