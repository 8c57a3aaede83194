import { renameSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addShopBlocks, CART_SOURCE, createMapProject } from '../../test/support/map.ts';

const GRAPH_PATH = '.agent-context/graph.json';

/** Cart and Invoice on the chain Checkout, Tax on no chain, and a link from Invoice to Tax. */
async function createFixture() {
  const project = createMapProject();
  const blockIds = await addShopBlocks(project);
  const chain = await project.getData('chain.add', { name: 'Checkout', blocks: ['Cart', 'Invoice'] });
  const link = await project.getData('link.add', { from: 'Invoice', to: 'Tax', type: 'calls' });
  return { project, chain, link, ...blockIds };
}

describe('map.derive', () => {
  test('builds blocks from directories and links from imports, and is idempotent', async () => {
    const project = createMapProject();
    const chainName = basename(project.root);
    expect(await project.execute('map.derive')).toEqual({
      text: `Map: 2 blocks, 1 chain, 1 link. Chains: ${chainName}.`,
      data: { blocks: 2, chains: 1, links: 1, added: 2, dropped: 0 },
    });
    // Derived ids are hashes of the path, so that two clones derive the same records.
    const [cart, billing] = ['b_07d3297f22', 'b_ff88de40d8'];
    expect(await project.getData('map.show')).toEqual({
      blocks: [
        { id: cart, name: 'cart', derived: true, anchors: ['src/cart/'], missing: [] },
        { id: billing, name: 'billing', derived: true, anchors: ['src/billing/'], missing: [] },
      ],
      chains: [{ id: 'c_e3b0c44298', name: chainName, blocks: [cart, billing] }],
      links: [{ id: 'l_fe3957c424', from: billing, to: cart, type: 'imports', weight: 1, derived: true }],
    });
    expect(await project.getText('map.show')).toBe(`${chainName}: cart, billing`);
    expect(await project.getText('map.show', { links: 'all' })).toContain(`/billing imports ${chainName}/cart`);
    const graphBefore = project.read(GRAPH_PATH);
    expect(await project.getText('map.derive')).toContain('(0 added, 0 dropped)');
    expect(project.read(GRAPH_PATH)).toBe(graphBefore);
  });

  test('resolves an import through a re-export, and links workspace packages by their manifests', async () => {
    const project = createMapProject({
      'packages/api/package.json': '{"name":"api","dependencies":{"store":"*"}}',
      'packages/api/server.js': "import { computeTotal } from '../facade/index.js';\ncomputeTotal([]);\n",
      'packages/facade/index.js': "export { computeTotal } from '../store/cart.js';\n",
      'packages/store/package.json': '{"name":"store"}',
      'packages/store/cart.js': CART_SOURCE,
    });
    await project.execute('map.derive');
    const { links } = await project.getData('block.show', { block: 'packages/api' });
    expect(links.map(({ type, name }) => `${type} ${basename(name)}`).sort()).toEqual([
      'depends-on store',
      'imports store',
    ]);
  });

  test('keeps what a user renamed, added or removed', async () => {
    const project = createMapProject();
    project.write({ 'src/stock/stock.js': 'export const STOCK = [];\n' });
    await project.execute('map.derive');
    await project.execute('block.edit', { block: 'cart', name: 'Basket' });
    await project.execute('chain.edit', { chain: basename(project.root), name: 'Shop' });
    await project.execute('block.add', { name: 'Tax', anchors: ['src/billing/tax.js'] });
    await project.execute('block.remove', { block: 'stock' });
    await project.execute('link.remove', { from: 'billing', to: 'Basket' });
    expect(await project.getData('map.derive')).toEqual({ blocks: 3, chains: 1, links: 0, added: 0, dropped: 0 });
    expect(await project.getText('map.show', { links: 'all' })).toBe('Shop: Basket, billing\nNo chain: Tax');
  });

  test('adds new directories and drops deleted ones, unless a document cites the block', async () => {
    const project = createMapProject();
    await project.execute('map.derive');
    await project.execute('doc.add', { kind: 'note', title: 'Cart notes', blocks: ['cart'] });
    rmSync(project.path('src'), { recursive: true });
    project.write({
      'src/stock/stock.js': 'export const STOCK = [];\n',
      'src/users/user.js': 'export class User {}\n',
    });
    const { text, data } = await project.execute('map.derive');
    expect(data).toEqual({ blocks: 3, chains: 1, links: 0, added: 2, dropped: 1 });
    expect(text.split('\n')).toEqual([
      expect.stringContaining('(2 added, 1 dropped)'),
      expect.stringMatching(/^Lost: .*cart \[b_\w+\], src\/cart\/$/),
    ]);
  });

  test('rejects a project with no files', async () => {
    const project = createMapProject({});
    await project.expectError('map.derive', {}, 'no_files', project.root);
  });
});

describe('map.show', () => {
  test('reports that no map exists, as map.check and map.export do', async () => {
    const project = createMapProject();
    const text = expect.stringMatching(/^No map.*map\.derive/);
    expect(await project.execute('map.show')).toEqual({ text, data: { blocks: [], chains: [], links: [] } });
    expect(await project.execute('map.check')).toEqual({ text, data: { blocks: [], clashes: [] }, failed: false });
    await project.expectError('map.export', {}, 'no_map', 'map.derive');
  });

  test('lists chains, unchained blocks and links, and adds the layout on request', async () => {
    const { project, chain, link, cart, invoice, tax } = await createFixture();
    const { text, data } = await project.execute('map.show');
    expect(text).toBe('Checkout: Cart, Invoice\nNo chain: Tax\nCheckout/Invoice calls Tax');
    const defaults = { derived: false, missing: [] };
    expect({ ...data, blocks: data.blocks.toSorted((a, b) => a.name.localeCompare(b.name)) }).toEqual({
      blocks: [
        { ...defaults, id: cart, name: 'Cart', anchors: ['src/cart/cart.js'] },
        { ...defaults, id: invoice, name: 'Invoice', anchors: ['src/billing/invoice.js#createInvoice'] },
        { ...defaults, id: tax, name: 'Tax', anchors: ['src/billing/tax.js'] },
      ],
      chains: [chain],
      links: [{ ...link, derived: false }],
    });
    expect(await project.getText('map.show', { links: 'none' })).toBe('Checkout: Cart, Invoice\nNo chain: Tax');
    const { layout } = await project.getData('map.show', { layout: true });
    expect(layout.stops.map(({ station }) => station).sort()).toEqual([cart, invoice, tax].sort());
  });
});

describe('map.check', () => {
  test('follows a file that was moved outside ctxos', async () => {
    const { project, tax } = await createFixture();
    const [from, to] = ['src/billing/tax.js', 'src/cart/vat.js'];
    renameSync(project.path(from), project.path(to));
    const shown = await project.execute('map.show');
    expect(shown.text).toMatch(/^Moved or lost: Tax\. map\.check/);
    expect(shown.data.blocks.flatMap(({ missing }) => missing)).toEqual([from]);
    expect(await project.execute('map.check')).toEqual({
      text: `Moved: Tax, ${from} -> ${to}`,
      data: { blocks: [{ id: tax, name: 'Tax', moved: [{ from, to }], lost: [] }], clashes: [] },
      failed: false,
    });
    expect(await project.execute('map.check')).toEqual({
      text: expect.stringMatching(/^All anchors of 3 blocks/),
      data: { blocks: [], clashes: [] },
      failed: false,
    });
  });

  test('follows a directory and a symbol that were moved outside ctxos', async () => {
    const project = createMapProject();
    await project.execute('block.add', { name: 'Shop', anchors: ['src/billing', 'src/cart/cart.js#computeTotal'] });
    renameSync(project.path('src/billing'), project.path('src/finance'));
    const [totalSource, countSource] = CART_SOURCE.split('\n\n');
    project.write({ 'src/cart/cart.js': countSource, 'src/cart/total.js': `${totalSource}\n` });
    expect((await project.getData('map.check')).blocks[0].moved).toEqual([
      { from: 'src/billing/', to: 'src/finance/' },
      { from: 'src/cart/cart.js#computeTotal', to: 'src/cart/total.js#computeTotal' },
    ]);
  });

  test('fails while an anchor is lost', async () => {
    const { project, tax } = await createFixture();
    rmSync(project.path('src/billing/tax.js'));
    const { text, data, failed } = await project.execute('map.check');
    expect(text.split('\n')).toEqual([expect.stringContaining('block.edit'), `Lost: Tax [${tax}], src/billing/tax.js`]);
    expect(data.blocks).toEqual([{ id: tax, name: 'Tax', moved: [], lost: ['src/billing/tax.js'] }]);
    expect(failed).toBe(true);
    await project.execute('block.edit', { block: tax, anchors: ['src/billing'] });
    expect((await project.execute('map.check')).failed).toBe(false);
  });

  test('reads a graph with merge conflict markers and reports the dropped value', async () => {
    const { project, tax } = await createFixture();
    await project.execute('block.edit', { block: tax, name: 'Duty' });
    const graph = project.read(GRAPH_PATH);
    const ours = graph.split('\n').find((line) => line.includes('"Duty"'));
    const conflict = `<<<<<<< ours\n${ours}\n=======\n${ours.replace('Duty', 'VAT')}\n>>>>>>> theirs`;
    project.write({ [GRAPH_PATH]: graph.replace(ours, conflict) });
    const { text, data } = await project.execute('map.check');
    expect(data.clashes).toEqual([{ id: tax, field: 'name', dropped: 'Duty' }]);
    expect(text).toMatch(new RegExp(`name.*${tax}.*"Duty"`));
    expect((await project.getData('block.show', { block: tax })).name).toBe('VAT');
  });
});

describe('map.export', () => {
  test('returns Mermaid by default, with special characters escaped', async () => {
    const project = createMapProject();
    await project.execute('block.add', { name: 'Cart "v2"', anchors: ['src/cart'], chain: 'Checkout' });
    const text = 'flowchart LR\n  subgraph c0["Checkout"]\n    b0("Cart #34;v2#34;")\n  end';
    expect(await project.execute('map.export')).toEqual({ text, data: { format: 'mermaid', content: `${text}\n` } });
  });

  test('draws chains and the selected links', async () => {
    const { project } = await createFixture();
    const text = await project.getText('map.export', { format: 'mermaid' });
    const nodes = Object.fromEntries([...text.matchAll(/(b\d)\("(\w+)"\)/g)].map(([, node, name]) => [name, node]));
    expect(text).toContain(`\n  ${nodes.Cart} === ${nodes.Invoice}\n`);
    expect(text).toContain(`\n  ${nodes.Invoice} -->|calls| ${nodes.Tax}`);
    expect(await project.getText('map.export', { links: 'none' })).not.toContain('-->');
  });

  test('infers SVG from the file name, and overwrites only a previous export', async () => {
    const { project } = await createFixture();
    const file = 'docs/map.svg';
    expect(await project.execute('map.export', { file })).toEqual({
      text: 'Wrote docs/map.svg: 3 blocks, 1 link.',
      data: { format: 'svg', path: file },
    });
    expect(project.read(file)).toContain(`<title>Map of ${basename(project.root)}</title>`);
    await project.execute('block.edit', { block: 'Tax', name: 'Tax <VAT>' });
    await project.execute('map.export', { file });
    expect(project.read(file)).toMatch(/^<svg .*Tax &(lt|#60);VAT&(gt|#62);/s);
    await project.expectError('map.export', { file: 'src/cart/cart.js' }, 'exists', 'src/cart/cart.js');
    expect(project.read('src/cart/cart.js')).toBe(CART_SOURCE);
    await project.expectError('map.export', { file: '../map.svg' }, 'outside_base', 'map.svg');
    expect(project.exists('../map.svg')).toBe(false);
  });

  test('rejects an inline export over 8,000 bytes over MCP, but not from the CLI', async () => {
    const records = Array.from({ length: 120 }, (_, index) => ({
      id: `b_${index}`,
      kind: 'block',
      name: `Block ${index} `.padEnd(70, 'x'),
      anchors: [{ path: 'src' }],
    }));
    const project = createMapProject({ [GRAPH_PATH]: JSON.stringify({ version: 1, records }) });
    await project.expectError('map.export', {}, 'too_large', 'file');
    expect((await project.getText('map.export', {}, { via: 'cli' })).match(/"Block /g)).toHaveLength(120);
  });
});

describe('graph.json', () => {
  test.each([
    ['invalid JSON', '{"version":', 'damaged_file'],
    ['an invalid record', '{"version":1,"records":[{"id":"b_1","kind":"block"}]}', 'damaged_file'],
    ['a newer version', '{"version":2,"records":[]}', 'newer_format'],
  ])('with %s is never overwritten, and explore still returns code', async (_, content, code) => {
    const project = createMapProject();
    project.write({ [GRAPH_PATH]: content });
    await project.expectError('map.show', {}, code, 'graph.json');
    await project.expectError('chain.add', { name: 'Checkout' }, code, 'graph.json');
    const text = await project.getText('explore', { intent: 'computeTax' });
    expect(text).toContain('return amount * 0.2;');
    expect(text).toMatch(/^Map skipped: .*graph\.json/m);
    expect(project.read(GRAPH_PATH)).toBe(content);
  });

  test('keeps every concurrent write', async () => {
    const project = createMapProject();
    const names = ['A', 'B', 'C', 'D'];
    await Promise.all(names.map((name) => project.execute('chain.add', { name })));
    expect((await project.getData('map.show')).chains.map(({ name }) => name).sort()).toEqual(names);
  });
});
