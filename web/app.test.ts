import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { launchChromium } from '../bench/support/chromium.ts';
import { openApp } from '../test/support/browser.ts';
import { createProject } from '../test/support/project.ts';

const MARKUP = '<img src=x onerror="document.title=1">';
const FILES = {
  'src/cart/cart.ts': "import { tax } from '../tax/tax.ts';\nexport const total = () => tax(1);\n",
  'src/tax/tax.ts': 'export function tax(cents) {\n  return cents * 2;\n}\n',
};
const waitUntil = (assertion) => vi.waitFor(assertion, { timeout: 20_000 });

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

test('map: derive, pan, zoom, search, and open a station by keyboard', async () => {
  const project = createProject(FILES);
  await project.cli(['remember', 'Tax is in whole cents', '--about', 'src/tax/tax.ts#tax']);
  await project.cli(['doc', 'add', 'rule', 'Never round twice', '--about', 'src/tax']);
  const page = await openApp(browser, project.root, 'map');
  await page.clickButton('Derive the map');
  const station = page.getByRole('button', { name: 'tax' }).first();
  const initialBox = await station.boundingBox();
  await page.clickButton('Zoom in');
  expect((await station.boundingBox()).width).toBeGreaterThan(initialBox.width);
  await page.clickButton('Fit');
  await page.mouse.move(700, 650);
  await page.mouse.down();
  await page.mouse.move(760, 650, { steps: 3 });
  await page.mouse.up();
  await waitUntil(async () => expect((await station.boundingBox()).x).toBeCloseTo(initialBox.x + 60));
  await page.keyboard.press('/');
  await page.keyboard.type('tax');
  await page.getByRole('option', { selected: true }).getByText('station').waitFor();
  await page.keyboard.press('Enter');
  for (const text of ['Tax is in whole cents', 'Never round twice', 'src/tax/tax.ts']) await page.waitForText(text);
  await project.cli(['block', 'add', MARKUP, 'src/cart/cart.ts#total']);
  await page.getByRole('button', { name: '<img' }).press('Enter');
  await page.getByRole('heading', { name: MARKUP }).waitFor();
  await page.waitForText('export const total');
});

test('plans: a checkpoint updates after verify, and its receipt opens the log', async () => {
  const project = createProject(FILES);
  const page = await openApp(browser, project.root, 'plans');
  await page.waitForText('No plans yet');
  const { call } = await project.mcp();
  await call('ops', {
    action: 'plan.add',
    args: { title: 'Rounding', start: true, tasks: [{ title: 'Round once', checkpoints: ['node -p 6*7000'] }] },
  });
  await page.waitForText('unproven');
  await call('verify', { command: 'node -p 6*7000' });
  await page.clickButton('Receipt r1');
  await page.getByRole('dialog').getByText('42000').waitFor();
  await page.keyboard.press('Escape');
  await call('ship', { summary: 'Rounded' });
  await page.waitForText('Shipped: Rounded');
});

test('changes: a new change shows its diff and can be undone', async () => {
  const project = createProject(FILES);
  const page = await openApp(browser, project.root, 'changes');
  await page.waitForText('No changes yet');
  await project.cli(['change', '--path', 'src/tax/tax.ts', '--find', '* 2', '--replace', `* 3 /* ${MARKUP} */`]);
  await page.waitForText(`return cents * 3 /* ${MARKUP} */;`);
  await page.clickButton('Undo');
  await waitUntil(() => expect(project.read('src/tax/tax.ts')).toBe(FILES['src/tax/tax.ts']));
});

test('knowledge: a README renders local images and links, without scripts or remote requests', async () => {
  const project = createProject({
    'README.md': `\ufeff# Shop\r\n\r\n![logo](art/the%20logo.png) ![badge](https://badges.example/b.svg)\r\n\r\n[Guide](docs/guide.md#set-up) [Site](https://shop.example) [bad](javascript:alert(1))\r\n\r\n${MARKUP}<script>document.title=1</script><iframe src="https://shop.example"></iframe>`,
    'art/the logo.png': readFileSync(new URL('icon.png', import.meta.url)),
    'docs/guide.md': '## Set up\n\nRun it. [Back](../README.md)',
  });
  await project.cli(['doc', 'add', 'decision', 'Use SQLite', 'It needs **no server**.']);
  const page = await openApp(browser, project.root, 'knowledge');
  await waitUntil(async () =>
    expect(await page.getByAltText('logo').evaluate((image) => image.naturalWidth)).toBe(256),
  );
  await page.getByRole('heading', { name: 'Shop' }).waitFor();
  expect(await page.getByRole('link', { name: 'Site' }).getAttribute('href')).toBe('https://shop.example');
  expect(await page.locator('.markdown').innerHTML()).not.toMatch(/onerror|<script|<iframe|javascript:/);
  await page.clickLink('Guide');
  await page.waitForText('Run it.');
  await page.clickLink('Use SQLite');
  await page.locator('strong', { hasText: 'no server' }).waitFor();
});

test('memory: the audit trail and the scorecard show an erasure', async () => {
  const project = createProject(FILES);
  await project.cli(['remember', 'Staging listens on port 7311']);
  await project.cli(['memory', 'forget', '--text', 'port 7311', '--yes']);
  const page = await openApp(browser, project.root, 'memory/trail');
  await page.locator('.audit-row', { hasText: 'forget' }).first().waitFor();
  await page.clickLink('Scorecard');
  await page.locator('.card', { hasText: 'forget integrity' }).getByText('100%', { exact: true }).waitFor();
});

test('bases: shows the freshness, state and journal of each base when started outside a project', async () => {
  const [shop, notes] = [createProject(FILES), createProject({}, { git: false })];
  await shop.cli(['remember', '--state', '{"focus":"Round the tax"}', '--journal', 'Found the cause', '--offload']);
  await notes.cli(['remember', '--state', '{"focus":"Plan the trip"}']);
  const page = await openApp(browser, process.env.HOME, 'bases');
  await waitUntil(async () => expect(await page.locator('.brand').getAttribute('title')).toBe(shop.root));
  await page.keyboard.press('9');
  for (const text of ['Round the tax', 'Found the cause', 'fresh']) await page.waitForText(text);
  await page.clickLink('stale');
  await page.waitForText('Plan the trip');
});
