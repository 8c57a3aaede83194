// The tests run in order, on one map.
import { expect, test } from 'vitest';
import { useSharedBase, waitUntil } from '../test/support/shared-base.ts';

const MODULE_NAMES = 'account billing catalog delivery export feature gateway history invoice journal'.split(' ');
const app = useSharedBase({
  'src/cart/cart.ts': "import { tax } from '../tax/tax.ts';\nexport const total = () => tax(1);\n",
  'src/tax/tax.ts': 'export const rate = 2;\n\nexport function tax(cents) {\n  return cents * rate;\n}\n',
  ...Object.fromEntries(MODULE_NAMES.map((name) => [`src/${name}.ts`, `export const ${name}Count = 1;\n`])),
});

const { getDialog } = app;
const getPanel = () => app.page.getByRole('complementary', { name: 'Selection' });
const getStation = (name) => app.getButton(name, app.page.getByRole('application'));
const findRecord = async (kind, name) => (await app.call('map.show'))[kind].find((record) => record.name === name);
const listManualLinks = async () => (await app.call('map.show')).links.filter(({ derived }) => !derived);
const listChainStations = async (name) => {
  const { blocks, chains } = await app.call('map.show');
  return chains.find((chain) => chain.name === name).blocks.map((id) => blocks.find((block) => block.id === id).name);
};

async function submitDialog(submitLabel, values = {}) {
  for (const [label, value] of Object.entries(values)) await getDialog().getByLabel(label).fill(value);
  await app.page.mouse.move(0, 0);
  await app.getButton(submitLabel, getDialog()).dblclick();
  await getDialog().waitFor({ state: 'detached' });
}

test('a derived map fits 900 pixels with 12-pixel labels, and arrow keys move between stations', async () => {
  await app.clickButton('Derive the map');
  await getStation('tax').waitFor();
  await app.waitForText(/^Map: \d+ stations, /);
  const noticeBox = await app.page.locator('.notice').boundingBox();
  expect(noticeBox.y + noticeBox.height).toBeLessThan((await app.getButton('Fit').boundingBox()).y);
  const { scale, right } = await app.page
    .locator('svg.metro')
    .evaluate((svg) => ({ scale: svg.getScreenCTM().a, right: svg.getBoundingClientRect().right }));
  expect(scale * 14).toBeGreaterThanOrEqual(11.99);
  expect(right).toBeLessThanOrEqual(901);

  const [firstName, secondName] = await app.page.locator('[data-station] text').allTextContents();
  await getStation(firstName).focus();
  await app.page.keyboard.press('ArrowRight');
  await app.page.keyboard.press('Enter');
  await getPanel().getByRole('heading', { name: secondName }).waitFor();
  await getPanel().getByRole('link', { name: 'Close' }).press('Enter');
  await getPanel().waitFor({ state: 'detached' });
  expect(await app.getFocusedName()).toBe(secondName);
});

test('closing the panel restores the view from before the selection, unless the user has zoomed since', async () => {
  const getTransform = () => app.page.locator('svg.metro').evaluate((svg) => svg.style.transform);
  async function closePanel() {
    await app.clickLink('Close');
    await getPanel().waitFor({ state: 'detached' });
  }
  await app.page.getByRole('application').press('ArrowUp');
  const initialTransform = await getTransform();
  await app.clickOnce(getStation('tax'));
  await getPanel().waitFor();
  expect(await getTransform()).not.toBe(initialTransform);
  await closePanel();
  expect(await getTransform()).toBe(initialTransform);

  await app.clickOnce(getStation('tax'));
  await getPanel().waitFor();
  await app.clickButton('Zoom in');
  const zoomedTransform = await getTransform();
  await closePanel();
  expect(await getTransform()).toBe(zoomedTransform);
});

test('a map that was panned is in view again when a new window width changes its layout', async () => {
  const isInView = () =>
    app.page.locator('svg.metro').evaluate((svg) => svg.getBoundingClientRect().bottom > innerHeight / 4);
  await app.page.getByRole('application').hover();
  await app.page.mouse.wheel(0, 2000);
  await waitUntil(async () => expect(await isInView()).toBe(false));
  await app.page.setViewportSize({ width: 600, height: 800 });
  await waitUntil(async () => expect(await isInView()).toBe(true));
  const narrowViewBox = await app.page.locator('svg.metro').getAttribute('viewBox');
  await app.page.setViewportSize({ width: 900, height: 800 });
  await app.page.locator(`svg.metro:not([viewBox="${narrowViewBox}"])`).waitFor();
});

test('a station is added, with an error shown in the dialog, and shows only its own declaration', async () => {
  await app.call('remember', { text: 'Tax is in whole cents', about: ['src/tax/tax.ts#tax'] });
  await app.clickButton('Add station');
  await getDialog().getByLabel('Name').fill('Levy');
  await getDialog().getByLabel('Anchors').fill('src/missing.ts');
  await app.clickButton('Add', getDialog());
  await getDialog().getByRole('alert').getByText('src/missing.ts').waitFor();
  await app.expectAccessible();
  await submitDialog('Add', { Anchors: 'src/tax/tax.ts#tax' });
  await app.waitForText('Tax is in whole cents', getPanel());
  await getPanel().locator('.hljs-keyword').first().waitFor();
  expect(await getPanel().locator('.line-number').allTextContents()).toEqual(['3', '4', '5']);
  await app.expectAccessible();
});

test('a station is renamed and anchored, and an edit that arrives meanwhile is kept', async () => {
  await app.clickButton('Edit');
  await getDialog().getByLabel('Name').fill('<b>Duty</b>');
  await app.call('block.edit', { block: 'Levy', summary: 'Written by an agent' });
  await app.waitForText('Written by an agent', getDialog());
  expect(await app.page.evaluate(() => document.activeElement.value)).toBe('<b>Duty</b>');
  await submitDialog('Save', { Anchors: 'src/cart/cart.ts' });
  expect(await findRecord('blocks', '<b>Duty</b>')).toMatchObject({
    summary: 'Written by an agent',
    anchors: ['src/cart/cart.ts'],
  });
  await app.waitForText('export const total', getPanel());

  await app.clickButton('Edit');
  await submitDialog('Save', { Name: 'Duty', Description: 'Adds the tax' });
  expect(await findRecord('blocks', 'Duty')).toMatchObject({ summary: 'Adds the tax' });
});

test('a link is added, and a double click removes only one', async () => {
  await app.call('link.add', { from: 'Duty', to: 'account' });
  await app.clickButton('Add link');
  await getDialog().getByLabel('Relation').selectOption('writes');
  await getDialog()
    .getByLabel('To station')
    .selectOption((await findRecord('blocks', 'billing')).id);
  await submitDialog('Add');
  expect((await listManualLinks()).map(({ type }) => type).sort()).toEqual(['depends-on', 'writes']);
  const removeButtons = getPanel().getByRole('button', { name: /^Remove the .* link/ });
  await removeButtons.first().dblclick({ delay: 150 });
  await waitUntil(async () => expect(await removeButtons.count()).toBe(1));
  expect(await listManualLinks()).toHaveLength(1);
});

test('stations are grouped in a chain, which is reordered and renamed', async () => {
  await app.clickButton('Add to chain');
  await submitDialog('Add', { 'new chain': 'Payments' });
  expect(await listChainStations('Payments')).toEqual(['Duty']);

  await app.clickButton('Add chain');
  await submitDialog('Add', { Name: 'Checkout' });
  await app.clickButton('Add a station');
  await getDialog()
    .getByLabel('Station')
    .selectOption((await findRecord('blocks', 'Duty')).id);
  await submitDialog('Add');
  await app.call('chain.edit', { chain: 'Checkout', blocks: ['Duty', 'account', 'billing'] });
  await app.getButton('Move billing earlier').dblclick({ delay: 150 });
  await waitUntil(async () => expect(await listChainStations('Checkout')).toEqual(['Duty', 'billing', 'account']));
  await app.clickButton('Move Duty later');
  await app.clickButton('Remove account from the chain');
  await app.getButton('Remove account from the chain').waitFor({ state: 'detached' });
  await app.expectAccessible();
  await app.clickButton('Edit');
  await submitDialog('Save', { Name: 'Till', Color: '#123456' });
  expect(await listChainStations('Till')).toEqual(['billing', 'Duty']);
  expect((await findRecord('chains', 'Till')).color).toBe('#123456');
});

test('a redraw keeps the focus and the selection', async () => {
  await getStation('tax').press('Enter');
  await getPanel().getByRole('heading', { name: 'tax' }).waitFor();
  await app.call('block.add', { name: 'Arrival', anchors: ['src/tax/tax.ts#rate'] });
  await getStation('Arrival').waitFor({ state: 'attached' });
  expect(await app.getFocusedName()).toBe('tax');
  expect(await app.page.locator('[data-station].selected text').textContent()).toBe('tax');
});

test('a station and a chain are removed, and deriving again keeps every edit', async () => {
  await app.clickButton('Remove');
  await submitDialog('Remove tax');
  await getStation('Chain Till').press('Enter');
  await getPanel().getByRole('heading', { name: 'Till' }).waitFor();
  await app.clickButton('Remove');
  await submitDialog('Remove Till');
  app.project.write({ 'src/kiosk/kiosk.ts': `export const kiosk = '${'k'.repeat(500)}';\n` });
  await app.clickButton('Derive again');
  await getStation('kiosk').waitFor({ state: 'attached' });
  expect([await findRecord('blocks', 'tax'), await findRecord('chains', 'Till')]).toEqual([undefined, undefined]);
  expect(await listChainStations('Payments')).toEqual(['Duty']);
});
