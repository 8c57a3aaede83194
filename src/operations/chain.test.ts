import { describe, expect, test } from 'vitest';
import { addShopBlocks, createMapProject } from '../../test/support/map.ts';

async function createFixture() {
  const project = createMapProject();
  return { project, ...(await addShopBlocks(project)) };
}

describe('chains', () => {
  test('chain.add keeps the block order, drops duplicates and allows a block on several chains', async () => {
    const { project, cart, invoice, tax } = await createFixture();
    const { text, data } = await project.execute('chain.add', {
      name: 'Checkout',
      blocks: ['Tax', 'src/cart/cart.js', invoice, tax],
      color: '#1670d0',
    });
    expect(data).toEqual({ id: expect.stringMatching(/^c_\w+$/), name: 'Checkout', blocks: [tax, cart, invoice] });
    expect(text).toBe(`[${data.id}] Checkout: 3 blocks`);
    const audit = await project.getData('chain.add', { name: 'Audit', blocks: ['Tax'] });
    const empty = await project.getData('chain.add', { name: 'Empty' });
    expect((await project.getData('map.show')).chains).toEqual([
      { ...data, color: '#1670d0' },
      { id: audit.id, name: 'Audit', blocks: [tax] },
      { id: empty.id, name: 'Empty', blocks: [] },
    ]);
  });

  test('chain.add rejects a duplicate name, an unknown block and an invalid color', async () => {
    const { project } = await createFixture();
    await project.execute('chain.add', { name: 'Checkout' });
    await project.expectError('chain.add', { name: 'CHECKOUT' }, 'exists', 'chain.edit');
    await project.expectError('chain.add', { name: 'Other', blocks: ['Cart', 'Stock'] }, 'not_found', 'Stock');
    await project.expectError('chain.add', { name: 'Other', color: 'blue' }, 'bad_input', 'color');
    expect((await project.getData('map.show')).chains).toMatchObject([{ name: 'Checkout' }]);
  });

  test('chain.edit changes only the specified fields', async () => {
    const { project, cart, invoice, tax } = await createFixture();
    const { id } = await project.getData('chain.add', { name: 'Checkout', blocks: [cart, invoice] });
    expect(await project.execute('chain.edit', { chain: 'checkout', name: 'Orders', color: '#00aa00' })).toEqual({
      text: `[${id}] Orders: 2 blocks`,
      data: { id, name: 'Orders', blocks: [cart, invoice] },
    });
    await project.execute('chain.edit', { chain: id, blocks: ['Tax', 'Cart'] });
    await project.expectError('chain.edit', { chain: id }, 'bad_input', 'color');
    await project.expectError('chain.edit', { chain: 'Ordres', name: 'Sales' }, 'not_found', 'Orders');
    await project.expectError('chain.edit', { chain: id, name: 'Sales', blocks: ['Stock'] }, 'not_found', 'Stock');
    expect((await project.getData('map.show')).chains).toEqual([
      { id, name: 'Orders', color: '#00aa00', blocks: [tax, cart] },
    ]);
  });

  test('chain.edit rejects the name of another chain, and accepts its own', async () => {
    const { project } = await createFixture();
    await project.execute('chain.add', { name: 'Checkout' });
    await project.execute('chain.add', { name: 'Audit' });
    await project.expectError('chain.edit', { chain: 'Audit', name: 'CHECKOUT' }, 'exists', 'CHECKOUT');
    await project.execute('chain.edit', { chain: 'Audit', name: 'AUDIT' });
    expect((await project.getData('map.show')).chains).toMatchObject([{ name: 'Checkout' }, { name: 'AUDIT' }]);
  });

  test('chain.remove keeps the blocks', async () => {
    const { project, cart } = await createFixture();
    const { id } = await project.getData('chain.add', { name: 'Checkout', blocks: [cart] });
    expect(await project.execute('chain.remove', { chain: 'Checkout' })).toEqual({
      text: 'Removed Checkout.',
      data: { id },
    });
    const { blocks, chains } = await project.getData('map.show');
    expect(chains).toEqual([]);
    expect(blocks.map(({ name }) => name).sort()).toEqual(['Cart', 'Invoice', 'Tax']);
    await project.expectError('chain.remove', { chain: id }, 'not_found', id);
  });
});

describe('links', () => {
  test('link.add defaults to depends-on, is idempotent and validates its input', async () => {
    const { project, cart, invoice } = await createFixture();
    const endpoints = { from: 'Invoice', to: 'Cart' };
    const { text, data } = await project.execute('link.add', endpoints);
    expect(text).toBe('Invoice depends-on Cart');
    expect(data).toEqual({ id: expect.stringMatching(/^l_\w+$/), from: invoice, to: cart, type: 'depends-on' });
    expect(await project.getData('link.add', endpoints)).toEqual(data);
    await project.expectError('link.add', { from: 'Cart', to: cart }, 'bad_input', 'different');
    await project.expectError('link.add', { from: 'Cart', to: 'Stock' }, 'not_found', 'Stock');
    await project.expectError('link.add', { ...endpoints, type: 'owns' }, 'bad_input', 'type');
    expect((await project.getData('map.show')).links).toEqual([{ ...data, derived: false }]);
  });

  test('link.remove removes one type or all types, in one direction', async () => {
    const { project } = await createFixture();
    const endpoints = { from: 'Invoice', to: 'Cart' };
    const linkIds = {};
    for (const type of ['calls', 'reads', 'tests'])
      linkIds[type] = (await project.getData('link.add', { ...endpoints, type })).id;
    const reverse = await project.getData('link.add', { from: 'Cart', to: 'Invoice', type: 'emits' });
    expect(await project.execute('link.remove', { ...endpoints, type: 'calls' })).toEqual({
      text: 'Removed 1 link.',
      data: { ids: [linkIds.calls] },
    });
    expect(await project.execute('link.remove', endpoints)).toEqual({
      text: 'Removed 2 links.',
      data: { ids: [linkIds.reads, linkIds.tests].sort() },
    });
    await project.expectError('link.remove', endpoints, 'not_found', 'from Invoice to Cart');
    expect((await project.getData('map.show')).links).toMatchObject([reverse]);
  });

  test('a removed link can be added again', async () => {
    const { project } = await createFixture();
    const endpoints = { from: 'Invoice', to: 'Tax', type: 'calls' };
    await project.execute('link.add', endpoints);
    await project.execute('link.remove', endpoints);
    const added = await project.getData('link.add', endpoints);
    expect((await project.getData('map.show')).links).toMatchObject([added]);
  });
});
