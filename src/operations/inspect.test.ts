import { describe, expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';

const generateFunction = (name, statementCount) =>
  `export function ${name}(total) {\n${Array.from({ length: statementCount }, (_, index) => `  total += weigh(total, ${index});\n`).join('')}}\n`;
const LONG_FUNCTIONS = ['first', 'second', 'third'].map((name) => generateFunction(name, 100));
const CHECKOUT = `export function checkout(cart: Cart) {\n  const fee = getFee(cart.total());\n  return Math.max(fee, MIN_FEE);\n}`;

const project = createProject({
  '.gitignore': 'node_modules/\n.venv/\n',
  '.env': 'TOKEN=dummy-value\n',
  'logo.png': '\0\0',
  'src/long.js': LONG_FUNCTIONS.join('\n'),
  'src/wide.js': `const a = '${'word '.repeat(300)}';\nconst b = 1;\n`,
  'src/cart.ts': `export class Cart {\n  total(): number {\n    return 1;\n  }\n}\nexport const MIN_FEE = 2;\nexport function getFee(amount: number) {\n  return amount;\n}\n`,
  'src/checkout.ts': `import { Cart, getFee, MIN_FEE } from './cart';\n\n${CHECKOUT}\n`,
  'src/money.ts': 'type Money = {\n  cents: number;\n};\nfunction pay(price: Money) {}\n',
  'a/checkout.test.ts': `test('fee', () => {\n  expect(Math.max(1, 2)).toBe(2);\n});\n`,
  'big.txt': Array.from({ length: 3000 }, (_, index) => `item ${index + 1}\n`).join(''),
  'pkg/pay.go': 'package pay // marker\n',
  'pkg/pay_test.go': 'package pay // marker\n',
  'pkg/gen/out.go': 'package gen // marker\n',
  'app/(shop)/page.tsx': 'export const shop = 1;\n',
  'app/(shop)/[...id]/page.tsx': 'export const product = 1;\n',
  'deploy.ps1': 'set -e\ndeploy() {\n  true\n}\n',
  'node_modules/pad/index.js': 'exports.padLeft = function (text) {\n  return text;\n};\n',
  'node_modules/pad/.npmrc': 'token=padLeft\n',
  '.venv/lib/six.py': 'def add_move():\n    pass\n',
});
const inspect = async (paths, input, caller) => (await project.call('inspect', { paths, ...input }, caller)).text;
const LONG_TARGETS = ['src/long.js#first', 'src/long.js#second', 'src/long.js#third'];

describe('named code', () => {
  test('is whole by default', async () => {
    for (const text of [await inspect(LONG_TARGETS), await inspect(['src/long.js'])])
      for (const source of LONG_FUNCTIONS) expect(text).toContain(source.trimEnd());
    expect(await inspect(['src/wide.js'])).toContain(`${'word '.repeat(300)}';`);
  });

  test("over the client's limit, keeps what fits whole and names the rest", async () => {
    const text = await inspect(LONG_TARGETS, {}, { client: 'Visual Studio Code' });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(8000);
    expect(text).toContain(LONG_FUNCTIONS[0].trimEnd());
    expect(text).toMatch(/^… rest: src\/long\.js:\d+-308$/m);
  });

  test('omitted targets are named', async () => {
    expect(await inspect(LONG_TARGETS, { budget: 70 })).toMatch(/more targets omitted \(.*src\/long\.js#/);
  });

  test("a symbol is followed by the signatures of the project's definitions that it uses", async () => {
    expect((await inspect(['#checkout'])).split('\n\n')).toEqual([
      `src/checkout.ts:3-6 checkout\n${CHECKOUT}`,
      [
        'Definitions used above:',
        'src/cart.ts:1-5 export class Cart',
        'src/cart.ts:7-9 export function getFee(amount: number)',
        'src/cart.ts:2-4 Cart.total: total(): number',
        'src/cart.ts:6-6 export const MIN_FEE = 2',
      ].join('\n'),
    ]);
    expect(await inspect(['src/money.ts#pay'])).toContain('src/money.ts:1-3 type Money = { cents: number; };');
    expect(await inspect(['#checkout', 'src/cart.ts'])).not.toContain('Definitions used');
  });
});

describe('a search', () => {
  test('shows enclosing declarations, source before tests', async () => {
    const text = await inspect(['a', 'src'], { pattern: 'Math' });
    expect(text).toContain(
      `/Math/ in a, src: 2 matches in 2 files.\n\nsrc/checkout.ts:3-6 checkout (match at 5)\n${CHECKOUT}\n\na/checkout.test.ts:1-3 fee`,
    );
  });

  test('shows matching lines if the declaration does not fit, or in an outline', async () => {
    for (const input of [{ budget: 300 }, { view: 'outline' }])
      expect(await inspect(['src/long.js'], { pattern: ', 7\\)', ...input })).toContain(
        'src/long.js:1-102 first\n 9: total += weigh(total, 7);\n',
      );
  });

  test('merges overlapping context lines', async () => {
    expect(await inspect(['big.txt'], { pattern: '^item (1|3|3000)$', context: 1 })).toContain(
      'big.txt:1-4 (match at 1, 3)\nitem 1\nitem 2\nitem 3\nitem 4\n\nbig.txt:2999-3000 (match at 3000)\nitem 2999\nitem 3000',
    );
  });

  test('finds matches in a range that follows thousands of others', async () => {
    expect(await inspect(['big.txt:2500-2501'], { pattern: 'item' })).toBe(
      '/item/ in big.txt:2500-2501: 2 matches in 1 file.\nbig.txt\n 2500: item 2500\n 2501: item 2501',
    );
  });

  test('reports that it stopped early or skipped files', async () => {
    expect(await inspect(['big.txt'], { pattern: 'item' })).toMatch(/^.*stopped after 2000 matches/);
    expect(await inspect(['.'], { pattern: 'dummy' })).toMatch(/^No match .*Not searched: \.env .*1 binary file/);
  });

  test.each([
    [['.', '!**/*_test.go'], 'pkg/gen/out.go pkg/pay.go'],
    [['!*_test.go', '!gen/'], 'pkg/pay.go'],
    [['pkg/**/*.go', '!./pkg/gen'], 'pkg/pay.go pkg/pay_test.go'],
    [['pkg/pay_test.go', '!*_test.go'], 'pkg/pay_test.go'],
  ])('%j searches %s', async (paths, expectedPaths) => {
    expect((await inspect(paths, { pattern: 'marker' })).match(/^pkg\/\S+/gm).join(' ')).toBe(expectedPaths);
  });
});

test.each([
  ['app/(shop)/*.tsx', {}, 'export const shop'],
  ['**/(shop)/*.tsx', {}, 'export const shop'],
  ['app/(shop)/[...id]/*.tsx', {}, 'export const product'],
  ['node_modules/pad', { pattern: 'padLeft' }, '1 match in 1 file. Not searched: node_modules/pad/.npmrc'],
  ['node_modules/pad#padLeft', {}, 'node_modules/pad/index.js:1-3 padLeft'],
  ['node_modules/pad', {}, 'node_modules/pad: 2 files'],
  ['.venv/**/*.py', { pattern: 'pass' }, 'def add_move():\n    pass'],
  ['deploy.ps1', { view: 'outline' }, 'deploy.ps1:1-4 has no outline: ctxos does not parse its language'],
])('%s with %j', async (target, input, expectedText) => {
  expect(await inspect([target], input)).toContain(expectedText);
});

test.each([
  ['#getFees', 'Nearest: src/cart.ts#getFee.'],
  ['#Basket.total', 'Nearest: src/cart.ts#Cart.total.'],
  ['#deploy', 'The name occurs in deploy.ps1.'],
  ['src/checkout.ts#getFee', 'Other files declare src/cart.ts#getFee.'],
  ['deploy.ps1#deploy', 'does not parse. Use a text match or a line range. deploy occurs at line 2.'],
  ['src/cart.js', 'Did you mean src/cart.ts?'],
  ['pkg/unrelated.go', 'pkg/ has gen/, pay.go, pay_test.go.'],
])('the miss %s lists the nearest candidates', async (target, expectedText) => {
  expect(await project.call('inspect', { paths: [target] })).toMatchObject({
    failed: true,
    text: expect.stringContaining(expectedText),
  });
});

test('explore applies exclusions, and fails when its only path is missing', async () => {
  const source = 'export function computeTotal(price) {\n  return price;\n}\n';
  const project = createProject({ 'src/cart.js': source, 'legacy/cart.js': source });
  const { data } = await project.call('explore', { intent: 'computeTotal is wrong', paths: ['.', '!legacy/'] });
  expect(data.findings.map(({ path }) => path)).toEqual(['src/cart.js']);
  const miss = await project.call('explore', { paths: ['src/missing.js'] });
  expect(miss).toMatchObject({ failed: true, data: { error: { code: 'not_found' } } });
});
