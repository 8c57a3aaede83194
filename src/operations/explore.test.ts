import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CLI_CALLER, createProject } from '../../test/support/project.ts';
import { handleHook } from '../session/hook-handlers.ts';
import { findWorkingSet } from '../session/working-set.ts';

const generateStatements = (count, name) =>
  Array.from({ length: count }, (_, index) => `  const ${name}${index} = Math.max(${index}, ${index * 7});`).join('\n');

const IMPORTS = `import { roundCents } from './money';\nimport { lookUpTariff } from './tariffs';\nimport type { Parcel } from './parcel';`;
const SHIPPING_FEE = `/** Computes the postage of a parcel from its weight. */
export function computeShippingFee(parcel: Parcel): number {
  const tariff = lookUpTariff(parcel.zone);
  const surcharge = parcel.weight > 20 ? tariff.heavySurcharge : 0;
  // An overweight parcel pays the surcharge once, on top of the postage for its weight.
  return roundCents(tariff.perKilogram * parcel.weight + surcharge);
}`;
const ROUND_CENTS = 'export function roundCents(amount: number) {\n  return Math.round(amount * 100) / 100;\n}';
const PARCEL = 'export interface Parcel {\n  zone: string;\n  weight: number;\n}';
const CHECKOUT = 'export function checkOut(order) {\n  return order.subtotal + computeShippingFee(order.box);\n}';
const TEST_HEADER = `import { expect, test } from 'vitest';\nimport { computeShippingFee } from '../src/shipping';`;
const FIXTURE = `const createParcel = (weight) => ({ zone: 'eu', weight });`;
const NEIGHBOURING_TEST = `test('an overweight parcel pays a surcharge', () => {\n  expect(computeShippingFee(createParcel(21))).toBe(52);\n});`;
const FILES = {
  'package.json': JSON.stringify({ scripts: { test: 'tsc && vitest run' } }),
  'src/shipping.ts': `${IMPORTS}\n\nexport function printLabel() {\n${generateStatements(40, 'margin')}\n}\n\n${SHIPPING_FEE}\n`,
  'src/money.ts': `${ROUND_CENTS}\n`,
  'src/parcel.ts': `${PARCEL}\n`,
  'src/tariffs.ts': `export function lookUpTariff(region: string) {\n${generateStatements(40, 'band')}\n}\n`,
  'src/checkout.ts': `import { computeShippingFee } from './shipping';\n\n${CHECKOUT}\n`,
  'test/shipping.test.ts': `${TEST_HEADER}\n\n${FIXTURE}\n\ntest('labels have margins', () => {\n  expect(unrelated).toBe(1);\n});\n\n${NEIGHBOURING_TEST}\n`,
  'test/money.test.ts': `test('rounds', () => {\n  expect(roundCents(1.001)).toBe(1);\n});\n`,
};
const INTENT = 'the postage of an overweight parcel omits the surcharge';

const sharedProject = createProject(FILES);
const explore = (project, input = {}, caller = CLI_CALLER) =>
  project.call('explore', { intent: INTENT, ...input }, caller);

/** Returns each code section of `text` with the lines that its heading names. */
function parseSections(project, text) {
  return [...text.matchAll(/\n\n(\S+):(\d+)-(\d+).*\n/g)].map(({ 0: heading, 1: path, 2: first, 3: last, index }) => {
    const expected = project
      .read(path)
      .split('\n')
      .slice(first - 1, last);
    return {
      path,
      expected,
      actual: text
        .slice(index + heading.length)
        .split('\n')
        .slice(0, expected.length),
    };
  });
}

describe('contents', () => {
  test('a reply holds the declaration, its imports, helpers, types and callers, a test and its command', async () => {
    const { text } = await explore(sharedProject);
    expect(text).toMatch(new RegExp(`^Code for "${INTENT}":\nsrc/shipping.ts:48-54 computeShippingFee \\[S\\d+\\]\n`));
    for (const code of [SHIPPING_FEE, IMPORTS, ROUND_CENTS, PARCEL, CHECKOUT, TEST_HEADER, FIXTURE, NEIGHBOURING_TEST])
      expect(text).toContain(code);
    expect(text).toContain('uses: src/tariffs.ts:1-42 export function lookUpTariff(region: string)');
    expect(text).toMatch(/^tests: test\/shipping\.test\.ts.*\nrun: npx vitest run test\/shipping\.test\.ts$/m);
    expect(text).not.toMatch(/band0|margin0|unrelated/);
    expect(countTokens(text)).toBeLessThan(700);
  });

  test('the start of the changelog is shown only if fixes usually change it', async () => {
    const entries = Array.from({ length: 30 }, (_, index) => `- Entry number ${index} of the release.`);
    const project = createProject({ ...FILES, 'CHANGES.md': `# Changes\n\n## 2.1.0\n\n${entries.join('\n')}\n` });
    const { text } = await explore(project);
    expect(text).toContain(`\n## 2.1.0\n\n${entries[0]}\n`);
    expect(text).not.toContain(entries[20]);
    for (let count = 0; count < 5; count++) {
      project.write({ 'src/count.ts': `export const count = ${count};`, 'test/count.test.ts': `// ${count}` });
      project.commit();
    }
    expect((await explore(project)).text).not.toContain(entries[0]);
  });

  test("the last entry of the changelog's newest section is shown", async () => {
    const entries = Array.from({ length: 30 }, (_, index) => `- Entry number ${index} of the release.`);
    const changelog = `# Changes\n\n## 2.1.0\n\n${entries.join('\n')}\n\n## 2.0.0\n\n- Older entry.\n`;
    const { text } = await explore(createProject({ ...FILES, 'CHANGES.md': changelog }));
    expect(text).toContain(`CHANGES.md:34-36\n${entries[29]}\n\n## 2.0.0`);
    expect(text).not.toContain('Older entry');
  });

  test('the uses of a one-word name that is spelled as code are listed, in source files only if tests have many', async () => {
    const project = createProject({
      'shop/cart.py': 'class Cart:\n    def freeze(self):\n        self.is_frozen = True\n',
      'shop/registry.py': 'HOOKS = ["freeze"]\n',
      'tests/test_cart.py': `def test_all(cart):\n${'    cart.freeze()\n'.repeat(200)}`,
    });
    const { text } = await explore(project, { intent: 'Deprecate `Cart.freeze`' });
    expect(text).toMatch(/(Every|No) other source line (that )?has freeze/);
    expect(text).toContain('HOOKS = ["freeze"]');
  });

  test('a class that the intent names is shown whole', async () => {
    const methods = ['normalize', 'split_host', 'build_pattern', 'check_scheme', 'describe'].map(
      (name) => `    def ${name}(self, value):\n${`        value = self.${name}_rule(value)\n`.repeat(6)}`,
    );
    const source = `class Link:\n${methods.join('\n')}`;
    const project = createProject({ 'shop/validate.py': source });
    expect((await explore(project, { intent: '`validate.Link` rejects a fragment' })).text).toContain(source.trimEnd());
  });

  test('every other line with a rare identifier of the intent is listed, in any kind of file', async () => {
    const project = createProject({ ...FILES, 'tariffs.yaml': 'eu:\n  heavySurcharge: 10\n  heavySurcharges: 0\n' });
    const intent = 'computeShippingFee omits heavySurcharge from the postage of an overweight parcel';
    const { text } = await explore(project, { intent });
    expect(text).toContain('Every other line that has heavySurcharge:\ntariffs.yaml\n2: heavySurcharge: 10\n\n');
    expect(text).toContain('No other line has computeShippingFee.');
  });

  test('the tests of the named class come before others that share a common word', async () => {
    const createTest = (name, body) => `def test_${name}():\n    assert ${body}\n\n\n`;
    const project = createProject({
      'shop/fields.py': 'class Currency:\n    def parse(self, value):\n        return value.upper()\n',
      'tests/test_fields.py':
        createTest('currency_is_upper_case', 'Currency().parse("eur")') +
        ['date', 'time', 'size'].map((name) => createTest(`${name}_value`, `parse_${name}(value)`)).join(''),
    });
    const { data } = await explore(project, { intent: 'Currency should parse a value with spaces' });
    expect(data.blocks.filter(({ path }) => path.startsWith('tests/')).map(({ symbol }) => symbol)).toEqual([
      'test_currency_is_upper_case',
    ]);
  });

  test('a hook lists a long import block by its names', async () => {
    const imports = Array.from({ length: 20 }, (_, index) => `import { unit${index} } from './units/unit${index}';`);
    const project = createProject({ ...FILES, 'src/shipping.ts': `${imports.join('\n')}\n\n${SHIPPING_FEE}\n` });
    const { blocks, related } = await findWorkingSet(project.context({ via: 'hook' }), {
      intent: INTENT,
      budget: 2200,
    });
    expect(related.find(({ role }) => role === 'imports').label).toMatch(/^unit0, unit1, .* unit19$/);
    expect(blocks.map(({ text }) => text).join()).not.toContain(imports[0]);
  });

  test('a short report that ends in a question gets the working set', async () => {
    const intent = `Postage of overweight parcels
Our shop sends many heavy parcels to the EU zone. The postage that the checkout charges for each overweight parcel omits the surcharge of the tariff.
Is it worth treating such a parcel separately?`;
    expect((await explore(sharedProject, { intent })).text).toMatch(/^(Code|Weak matches) for /);
  });

  test('the JSON lists the findings with their slots and code', async () => {
    const { data } = await explore(sharedProject);
    expect(data.findings[0]).toEqual({
      path: 'src/shipping.ts',
      start: 48,
      end: 54,
      symbol: 'computeShippingFee',
      slot: expect.stringMatching(/^S\d+$/),
      code: SHIPPING_FEE,
    });
    expect(data).toMatchObject({
      memories: [],
      testCommand: { command: 'npx vitest run test/shipping.test.ts', cwd: '' },
    });
    expect(data.blocks).toContainEqual(expect.objectContaining({ role: 'dependency', code: ROUND_CENTS }));
  });

  test('a command that passed for another test file replaces the one from the manifest', async () => {
    const project = createProject({ ...FILES, 'test/money.test.ts': '' });
    await project.call('verify', { command: 'node --no-warnings --test test/money.test.ts' });
    await project.call('verify', { command: 'node --no-such-flag --test test/money.test.ts' });
    expect((await explore(project)).text).toContain(
      '\nrun (from a passed run): node --no-warnings --test test/shipping.test.ts\n',
    );
  });

  test('a pytest test comes with its class header, set-up method and conftest fixture', async () => {
    const parts = [
      'class TestRefund:',
      '    def setup_method(self):\n        self.limit = 3',
      '    def test_refund_window(self, ledger):\n        assert issue_refund(ledger, self.limit)',
    ];
    const fixture = '@pytest.fixture\ndef ledger():\n    return []';
    const project = createProject({
      'pyproject.toml': '',
      'shop/refund.py': 'def issue_refund(book, days):\n    """Refunds within the window."""\n    return days < 3\n',
      'tests/conftest.py': `import pytest\n\n\n${fixture}\n\n\n@pytest.fixture\ndef unused():\n    return 1\n`,
      'tests/test_refund.py': `from shop.refund import issue_refund\n\n\n${parts.join('\n\n')}\n`,
    });
    const { text } = await explore(project, { intent: 'issue_refund rejects the last day of the window' });
    for (const code of [...parts, fixture, 'run: python -m pytest tests/test_refund.py']) expect(text).toContain(code);
    expect(text).not.toContain('unused');
  });

  test('a method is not mistaken for the method of the same name on another receiver', async () => {
    const methods = ['Scheme', 'String', 'Trim'].map(
      (name) => `func (c *Client) ${name}() string {\n\treturn "${name} body"\n}`,
    );
    const project = createProject({
      'client.go': `package web\n\nfunc (c *Client) ProxyAddress() string {\n\treturn c.Scheme() + c.peer.String()\n}\n\n${methods.join('\n\n')}\n`,
    });
    const { data } = await explore(project, { intent: 'ProxyAddress' });
    const supportingNames = data.blocks.filter(({ role }) => role === 'dependency').map(({ symbol }) => symbol);
    expect(data.blocks.map(({ symbol }) => symbol)).toContain('Client.Scheme');
    expect(supportingNames).not.toContain('Client.String');
  });

  test('a function that exceeds the budget is shown as one run of lines, and the reply says so', async () => {
    const body = `${generateStatements(200, 'before')}\n  flushJournalTwice();\n${generateStatements(200, 'after')}`;
    const project = createProject({ 'src/long.ts': `export function commit() {\n${body}\n}\n` });
    const { text } = await explore(project, { intent: 'the journal is flushed twice', budget: 600 });
    expect(text).toMatch(/^src\/long\.ts:1-403 commit \[S1\] \(shown in part\)\n….*raise budget$/m);
    expect(text).toMatch(/^src\/long\.ts:\d+-\d+ part of commit \(1-403\)$/m);
    expect(parseSections(project, text).map(({ actual }) => actual.includes('  flushJournalTwice();'))).toEqual([true]);
  });

  test.each([50, 90, 160, 250, 400, 600, 2200])(
    'at a budget of %i, the reply fits and its code is exact',
    async (budget) => {
      const { text } = await explore(sharedProject, { budget });
      expect(countTokens(text)).toBeLessThanOrEqual(budget);
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(budget * 4);
      const sections = parseSections(sharedProject, text);
      for (const { actual, expected } of sections) expect(actual).toEqual(expected);
      // Nothing else is shown in place of the likeliest declaration.
      if (sections.length > 0) expect(text).toContain(SHIPPING_FEE);
      else expect(text).toMatch(/raise budget$/m);
    },
  );
});

describe('size', () => {
  test('the default budget depends on the client', async () => {
    const declaration = `export function reconcileLedger() {\n${generateStatements(250, 'entry')}\n}`;
    const project = createProject({ 'src/ledger.ts': `${declaration}\n` });
    const getText = async (client) => (await explore(project, { intent: 'reconcileLedger' }, { client })).text;
    expect(await getText('claude-code')).toContain(declaration);
    expect(Buffer.byteLength(await getText('Visual Studio Code'))).toBeLessThanOrEqual(8000);
  });

  test('confidence is high for a report about the code, and low for unrelated text that shares a word', async () => {
    const getConfidence = async (intent) =>
      (await findWorkingSet(sharedProject.context(), { intent, budget: 2200 })).confidence;
    expect(await getConfidence(INTENT)).toBeGreaterThan(0.6);
    expect(await getConfidence('which sourdough recipe suits a cold kitchen, given the weight of flour')).toBeLessThan(
      0.3,
    );
    expect(await getConfidence('zzzqqq')).toBe(0);
  });
});

describe('questions', () => {
  test.each([
    'Which function adds the surcharge, because the postage of an overweight parcel omits it, and it should not',
    'Where does the postage of an overweight parcel go wrong?',
    'where is the surcharge for an overweight parcel lost when the postage is computed for a zone outside of the country',
    `Where is the surcharge added?\n\n${'The postage of an overweight parcel omits it. '.repeat(20)}`,
    `${'The postage of an overweight parcel omits the surcharge. '.repeat(20)}Who calls roundCents?`,
  ])('a report that contains a question gets code: %.60s', async (intent) => {
    expect((await explore(sharedProject, { intent })).text).toContain(SHIPPING_FEE);
  });

  test('a question for a location gets no code, and one about behaviour gets no test', async () => {
    const locations = (await explore(sharedProject, { intent: 'Where is the postage computed?' })).text;
    expect(locations).toMatch(/^src\/shipping\.ts:48-54 computeShippingFee$/m);
    expect(locations).not.toContain('return');
    const { text } = await explore(sharedProject, { intent: 'How is the postage computed?' });
    expect(text).toContain(SHIPPING_FEE);
    expect(text).not.toContain(FIXTURE);
  });
});

describe('code that a chat has already received', () => {
  const AGENT = { agent: 'chat-1' };
  async function createExploredProject() {
    const project = createProject(FILES);
    return { project, firstText: (await explore(project, {}, AGENT)).text };
  }

  test('is omitted, keeps its slot, and is returned by the call that the reply names', async () => {
    const { project, firstText } = await createExploredProject();
    const { text } = await explore(project, {}, AGENT);
    expect(text).not.toContain('return');
    expect(text.split('\n\n')[0]).toBe(firstText.split('\n\n')[0]);
    const recovered = await project.call('inspect', JSON.parse(text.match(/sent earlier.* inspect (\{.*)/)[1]), AGENT);
    for (const { expected } of parseSections(project, firstText)) expect(recovered.text).toContain(expected.join('\n'));
  });

  test('is sent again if it changed or if the intent names it', async () => {
    const { project } = await createExploredProject();
    expect((await explore(project, { intent: 'fix computeShippingFee' }, AGENT)).text).toContain(SHIPPING_FEE);
    project.write({ 'src/shipping.ts': FILES['src/shipping.ts'].replace('> 20', '> 25') });
    const { text } = await explore(project, {}, AGENT);
    expect(text).toContain(SHIPPING_FEE.replace('> 20', '> 25'));
    expect(text).not.toContain(ROUND_CENTS);
  });

  test('is sent to another agent, and to the CLI every time', async () => {
    const { project } = await createExploredProject();
    for (const caller of [{ agent: 'chat-2' }, { ...CLI_CALLER, ...AGENT }, { ...CLI_CALLER, ...AGENT }])
      expect((await explore(project, {}, caller)).text).toContain(SHIPPING_FEE);
  });

  test.each(['session-start', 'pre-compact'])('is sent again after the %s hook', async (event) => {
    const { project } = await createExploredProject();
    const caller = { via: 'hook', client: 'claude-code', agent: 'editor-session' };
    await handleHook({ event, directory: project.root, caller, suppressOffloadRequest: true });
    expect((await explore(project, {}, AGENT)).text).toContain(SHIPPING_FEE);
  });

  test('is sent again after 20 minutes, since an editor without hooks reports no compaction', async () => {
    const { project } = await createExploredProject();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 21 * 60_000 });
    onTestFinished(() => vi.useRealTimers());
    expect((await explore(project, {}, AGENT)).text).toContain(SHIPPING_FEE);
  });
});
