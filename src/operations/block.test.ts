import { describe, expect, test } from 'vitest';
import { addShopBlocks, CART_SOURCE, createMapProject, UNRELATED_FILES } from '../../test/support/map.ts';

const getAnchors = async (project) => (await project.getData('map.show')).blocks.flatMap(({ anchors }) => anchors);

describe('block.add', () => {
  test('binds a file, a symbol and a directory, and is idempotent', async () => {
    const project = createMapProject();
    const anchors = ['src/billing/tax.js', 'src/billing/invoice.js#createInvoice', 'src/cart'];
    const { text, data } = await project.execute('block.add', { name: 'Shop', anchors });
    expect(data).toEqual({
      id: expect.stringMatching(/^b_\w+$/),
      name: 'Shop',
      anchors: ['src/billing/tax.js', 'src/billing/invoice.js#createInvoice', 'src/cart/'],
    });
    expect(text).toBe(`[${data.id}] Shop`);
    expect(await project.getData('block.add', { name: 'Shop', anchors, summary: 'All\nof it' })).toEqual(data);
    expect((await project.getData('map.show')).blocks).toMatchObject([{ id: data.id, summary: 'All of it' }]);
  });

  test('creates the named chain, and inserts at its end or after a block', async () => {
    const project = createMapProject();
    await project.execute('block.add', { name: 'Cart', anchors: ['src/cart'], chain: 'Checkout' });
    await project.execute('block.add', { name: 'Invoice', anchors: ['src/billing/invoice.js'], chain: 'checkout' });
    const tax = await project.execute('block.add', { name: 'Tax', anchors: ['src/billing/tax.js'], after: 'Cart' });
    expect(tax.text).toBe(`[${tax.data.id}] Checkout/Tax`);
    expect(await project.getText('map.show')).toBe('Checkout: Cart, Tax, Invoice');
  });

  test('rejects invalid anchors and writes no graph', async () => {
    const project = createMapProject();
    for (const [anchors, code, messagePart] of [
      [[], 'bad_input', 'anchors'],
      [['src/cart/cart.js#noSuchSymbol'], 'no_anchor', 'noSuchSymbol'],
      [['src/missing.js'], 'no_anchor', 'src/missing.js'],
      [['src/**/*.js'], 'no_anchor', 'src/**/*.js'],
      [['src/cart', 'src/billing'], 'too_many_trees', 'one'],
    ])
      await project.expectError('block.add', { name: 'Invalid', anchors }, code, messagePart);
    expect(project.exists('.agent-context/graph.json')).toBe(false);
  });

  test('adds nothing when `after` is invalid', async () => {
    const project = createMapProject();
    await addShopBlocks(project);
    const graphBefore = project.read('.agent-context/graph.json');
    const input = { name: 'Billing', anchors: ['src/billing'], after: 'Cart' };
    await project.expectError('block.add', input, 'bad_input', 'Cart');
    await project.expectError('block.add', { ...input, chain: 'Checkout' }, 'not_found', 'Checkout');
    expect(project.read('.agent-context/graph.json')).toBe(graphBefore);
  });
});

describe('block.edit', () => {
  test('changes only the specified fields', async () => {
    const project = createMapProject();
    const { cart } = await addShopBlocks(project);
    expect(await project.execute('block.edit', { block: 'cart', name: 'Basket', summary: 'Sums prices' })).toEqual({
      text: `[${cart}] Basket`,
      data: { id: cart, name: 'Basket', anchors: ['src/cart/cart.js'] },
    });
    expect(await project.execute('block.edit', { block: cart, anchors: ['src/cart'], chain: 'Checkout' })).toEqual({
      text: `[${cart}] Checkout/Basket`,
      data: { id: cart, name: 'Basket', anchors: ['src/cart/'] },
    });
    expect(await project.getText('block.show', { block: cart })).toBe(
      `[${cart}] Checkout/Basket: Sums prices\nsrc/cart/`,
    );
    await project.execute('block.edit', { block: cart, summary: '' });
    expect(await project.getData('block.show', { block: cart })).not.toHaveProperty('summary');
  });

  test('accepts the name of another block, as block.add does', async () => {
    const project = createMapProject();
    const { tax } = await addShopBlocks(project);
    await project.execute('block.edit', { block: tax, name: 'Cart', chain: 'Finance' });
    expect((await project.getData('block.show', { block: 'Finance/Cart' })).id).toBe(tax);
  });

  test('rejects an empty edit, an unknown block and an unknown symbol', async () => {
    const project = createMapProject();
    await addShopBlocks(project);
    await project.expectError('block.edit', { block: 'Cart' }, 'bad_input', 'anchors');
    await project.expectError('block.edit', { block: 'Invoise', name: 'Bill' }, 'not_found', 'Invoice');
    await project.expectError('block.edit', { block: 'Cart', anchors: ['src/cart/cart.js#zzz'] }, 'no_anchor', 'zzz');
  });
});

describe('block.show', () => {
  test('lists anchors, files, chains, links, documents, tasks and memories', async () => {
    const project = createMapProject();
    const { cart, invoice, tax } = await addShopBlocks(project);
    await project.execute('block.edit', { block: cart, anchors: ['src/cart'], summary: 'Sums prices' });
    const chain = await project.getData('chain.add', { name: 'Checkout', blocks: [cart] });
    const incoming = await project.getData('link.add', { from: invoice, to: cart, type: 'calls' });
    await project.execute('link.add', { from: invoice, to: tax });
    await project.execute('doc.add', { kind: 'rule', title: 'Whole cents', about: ['src/cart'] });
    await project.execute('doc.add', { kind: 'note', title: 'Cart notes', blocks: [cart] });
    await project.execute('doc.add', { kind: 'rule', title: 'Tax rates', blocks: [tax] });
    const plan = await project.getData('plan.add', { title: 'Q', tasks: [{ title: 'Multiply', blocks: [cart] }] });
    await project.execute('remember', { text: 'Prices exclude shipping.', about: ['src/cart/cart.js'] });

    const { text, data } = await project.execute('block.show', { block: 'Cart' });
    expect(text.split('\n')).toEqual([
      `[${cart}] Checkout/Cart: Sums prices`,
      'src/cart/',
      'In, calls: Invoice',
      'note cart-notes (draft): Cart notes',
      'rule whole-cents (accepted): Whole cents',
      `[${plan.tasks[0]}] todo: Multiply`,
      expect.stringContaining('Prices exclude shipping.'),
    ]);
    expect(data).toEqual({
      id: cart,
      name: 'Cart',
      summary: 'Sums prices',
      anchors: ['src/cart/'],
      lost: [],
      files: ['src/cart/cart.js'],
      chains: [{ id: chain.id, name: 'Checkout' }],
      links: [{ id: incoming.id, type: 'calls', isOutgoing: false, block: invoice, name: 'Invoice' }],
      documents: [
        { id: 'cart-notes', kind: 'note', title: 'Cart notes', status: 'draft' },
        { id: 'whole-cents', kind: 'rule', title: 'Whole cents', status: 'accepted' },
      ],
      tasks: [{ id: plan.tasks[0], plan: plan.id, title: 'Multiply', status: 'todo' }],
      memories: [expect.objectContaining({ id: expect.any(String), line: expect.stringContaining('shipping') })],
    });
    expect(await project.getText('block.show', { block: invoice })).toContain('\nOut, calls: Checkout/Cart');
  });

  test('resolves an id, a chain-qualified name or an anchor, and rejects an ambiguous name', async () => {
    const project = createMapProject();
    const first = await project.getData('block.add', { name: 'Core', anchors: ['src/cart'], chain: 'Shop' });
    const second = await project.getData('block.add', { name: 'Core', anchors: ['src/billing'], chain: 'Finance' });
    for (const block of [second.id, `[${second.id}]`, 'finance/core', 'src/billing'])
      expect((await project.getData('block.show', { block })).id).toBe(second.id);
    await project.expectError('block.show', { block: 'Core' }, 'ambiguous', `Shop/Core [${first.id}]`);
    await project.expectError('block.show', { block: 'Warehouse' }, 'not_found', 'map.show');
  });

  test('marks the anchor of a deleted symbol as lost', async () => {
    const project = createMapProject();
    const anchor = 'src/billing/invoice.js#createInvoice';
    const { invoice } = await addShopBlocks(project);
    project.write({ 'src/billing/invoice.js': 'export const VERSION = 2;\n' });
    expect(await project.execute('block.show', { block: invoice })).toMatchObject({
      text: `[${invoice}] Invoice\n${anchor} (lost)`,
      data: { lost: [anchor] },
    });
  });
});

test('block.remove removes links and chain membership, lists citing documents and keeps the files', async () => {
  const project = createMapProject();
  const { cart, invoice, tax } = await addShopBlocks(project);
  await project.execute('chain.add', { name: 'Checkout', blocks: [cart, invoice] });
  await project.execute('link.add', { from: invoice, to: cart });
  await project.execute('doc.add', { kind: 'note', title: 'Cart notes', blocks: [cart] });
  expect(await project.execute('block.remove', { block: 'Tax' })).toEqual({ text: 'Removed Tax.', data: { id: tax } });
  expect(await project.getText('block.remove', { block: 'Cart' })).toMatch(/^Removed Cart\. .*: cart-notes\.$/);
  expect(await project.getData('map.show')).toMatchObject({
    blocks: [{ id: invoice }],
    chains: [{ blocks: [invoice] }],
    links: [],
  });
  expect(project.read('src/cart/cart.js')).toBe(CART_SOURCE);
  await project.expectError('block.remove', { block: cart }, 'not_found', cart);
});

describe('block anchors after change', () => {
  test('follow a symbol rename and a file move, but not a dry run', async () => {
    const project = createMapProject();
    await project.execute('block.add', { name: 'Totals', anchors: ['src/cart/cart.js#computeTotal'] });
    const rename = { path: 'src/cart/cart.js', symbol: 'computeTotal', rename: 'sumPrices' };
    await project.execute('change', { ...rename, dryRun: true });
    expect(await getAnchors(project)).toEqual(['src/cart/cart.js#computeTotal']);
    await project.execute('change', rename);
    expect(await getAnchors(project)).toEqual(['src/cart/cart.js#sumPrices']);
    await project.execute('change', { path: 'src/cart/cart.js', moveTo: 'src/cart/basket.js' });
    expect(await getAnchors(project)).toEqual(['src/cart/basket.js#sumPrices']);
  });

  test('follow a directory only when all its files move', async () => {
    const project = createMapProject();
    await project.execute('block.add', { name: 'Billing', anchors: ['src/billing'] });
    await project.execute('change', { path: 'src/billing', moveTo: 'src/finance' });
    expect(await getAnchors(project)).toEqual(['src/finance/']);
    await project.execute('change', { path: 'src/finance/tax.js', moveTo: 'src/cart/tax.js' });
    expect(await getAnchors(project)).toEqual(['src/finance/']);
  });
});

test('explore names the most specific block that contains the result', async () => {
  const project = createMapProject();
  await project.execute('block.add', { name: 'Cart', anchors: ['src/cart'], chain: 'Checkout' });
  expect(await project.getText('explore', { intent: 'computeTotal' })).toMatch(/^Map: Checkout\/Cart$/m);
  await project.execute('block.add', { name: 'Totals', anchors: ['src/cart/cart.js#computeTotal'] });
  expect(await project.getText('explore', { intent: 'computeTotal' })).toMatch(/^Map: Totals$/m);
  project.write(UNRELATED_FILES);
  const unmappedText = await project.getText('explore', { intent: 'logWarning' });
  expect(unmappedText).toContain('lib/logger.js');
  expect(unmappedText).not.toContain('Map:');
});
