import { describe, expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';
import { isQuestion, matchQuestion } from '../code/query/question-patterns.ts';

const SHOP = {
  'README.md':
    '# Shop\n\n[![ci](https://example.com/ci.svg)](https://example.com)\n\nA small service that takes orders and charges cards.\n',
  'package.json': JSON.stringify({ name: 'shop', bin: { shop: 'src/main.ts' }, scripts: { test: 'vitest run' } }),
  'src/main.ts':
    "import { submitOrder } from './orders';\nimport { CardGateway } from './card';\nexport function main() {\n  submitOrder(new CardGateway(), 5);\n}\n",
  'src/gateway.ts': 'export interface Gateway {\n  charge(amount: number): void;\n}\n',
  'src/orders.ts':
    "import type { Gateway } from './gateway';\nexport function submitOrder(gateway: Gateway, amount: number) {\n  if (amount <= 0) throw new Error('empty order');\n  gateway.charge(amount);\n}\n",
  'src/card.ts':
    "import type { Gateway } from './gateway';\nimport { computeFee } from './fee';\nexport class CardGateway implements Gateway {\n  charge(amount: number) {\n    computeFee(amount);\n  }\n}\nexport class DebitGateway extends CardGateway {}\n",
  'src/fee.ts':
    'export function computeFee(amount: number) {\n  return amount * 0.03;\n}\nexport function formatFee(fee: number) {\n  return String(fee);\n}\n',
  'test/card.test.ts':
    "import { CardGateway } from '../src/card';\ntest('charges', () => {\n  new CardGateway().charge(1);\n});\n",
};

const inspect = async (project, view, ...paths) =>
  (await project.call('inspect', { view, ...(paths.length > 0 && { paths }) })).text;
const explore = async (project, intent, options = {}) => (await project.call('explore', { intent, ...options })).text;

test.each([
  ['Can you tell me what this repo does', 'overview'],
  ['What is this repo about?', 'overview'],
  ['give me a quick overview of the codebase', 'overview'],
  ['How do I run the tests?', 'overview'],
  ['how does `main` end up calling computeFee()?', 'path', 'main', 'computeFee'],
  ['How is computeFee reached from main?', 'path', 'main', 'computeFee'],
  ['Which types implement the Picker interface in this repo?', 'implementations', 'Picker'],
  ['list all subclasses of Field', 'implementations', 'Field'],
  ['List the subclasses of Field in the package, with a line on what each does.', 'implementations', 'Field'],
  ['What breaks if I change the signature of Cache.get?', 'impact', 'Cache.get'],
  ['is it safe to remove formatFee', 'impact', 'formatFee'],
  ['Which of my changes are untested?', 'diff'],
  ['what changed between v1.0 and v2.0', 'diff', 'v1.0', 'v2.0'],
  ['what changed on this branch?', 'branchDiff'],
  ['Why was computeFee added?', 'history', 'computeFee'],
  ['who changed lines 3-5 of src/fee.ts', 'history', 'src/fee.ts:3-5'],
])('"%s" is read as %s', (clause, kind, ...names) => {
  expect(matchQuestion(clause)[0]).toEqual({ kind, names });
});

test.each([
  'Who calls computeFee? It crashes on a negative amount.',
  'Why does submitOrder fail for an empty order?',
  'How does charging work? Add a retry to it.',
  'When the amount is 0 the order is charged',
  'layout',
])('"%s" is a task', (intent) => expect(isQuestion(intent)).toBe(false));

describe('in a committed project', () => {
  test('overview gives the purpose, parts, entry points and commands', async () => {
    const project = createProject(SHOP);
    const text = await explore(project, 'what is this repo?');
    expect(text).toMatch(
      /^Overview of shop: 5 .ts source files.*\nA small service that takes orders and charges cards.\n/,
    );
    expect(text).toContain('src/card.ts (1 KB): CardGateway, DebitGateway');
    expect(text).toContain('Entry points: src/main.ts:3 main, command shop: src/main.ts');
    expect(text).toContain('npm run test (vitest run)');
    expect(await inspect(project, 'overview')).toBe(text);
  });

  test('path passes through an interface, with the code of each step', async () => {
    const project = createProject(SHOP);
    const text = await explore(project, 'How does main reach computeFee?');
    expect(text).toContain(
      'main\n 4 → submitOrder\n  4 → CardGateway.charge (through Gateway.charge)\n   5 → computeFee\n',
    );
    expect(text).toContain(
      'src/fee.ts:1-3 computeFee\nexport function computeFee(amount: number) {\n  return amount * 0.03;',
    );
    expect(await inspect(project, 'path', '#main', '#computeFee')).toBe(text);
    expect(await inspect(project, 'path', '#main', '#formatFee')).toMatch(
      /^No call path from main to formatFee in the \d/,
    );
    expect(await inspect(project, 'path', '#computeFee', '#main')).toContain('There is one from main to computeFee');
  });

  test('a question in prose gets the main path within its budget, and a report gets code to edit', async () => {
    const project = createProject(SHOP);
    const text = await explore(project, 'What happens when an order is submitted?');
    expect(text).toMatch(/^Main path for .*\nmain\n 4 → submitOrder\n/);
    expect(text).toContain("throw new Error('empty order')");
    expect((await explore(project, 'How does submitOrder work?', { budget: 100 })).length).toBeLessThanOrEqual(400);
    expect(await explore(project, 'Who calls computeFee? Its result is wrong.')).toContain('computeFee [S1]');
  });

  test('impact lists source before tests, with the command that runs them', async () => {
    const text = await explore(createProject(SHOP), 'What breaks if I change computeFee?');
    expect(text).toMatch(
      /Direct uses:\nsrc\/card.ts.*\n 5: computeFee.*submitOrder \(through an interface\).*3? main/s,
    );
    expect(text).toMatch(
      /test\/card.test.ts \(through CardGateway.charge\): charges\nrun: npm test -- test\/card.test.ts$/,
    );
  });

  test('diff names the changed symbols, their callers and those that no test reaches', async () => {
    const project = createProject({ ...SHOP, '.env': 'API_TOKEN=first-Secret-91x\n' });
    expect(await inspect(project, 'diff')).toBe('No changes in the working tree.');
    project.write({
      'src/fee.ts': SHOP['src/fee.ts'].replace('0.03', '0.04').replace('fee: number', 'fee: bigint'),
      '.env': 'API_TOKEN=second-Secret-72y\n',
    });
    const text = await explore(project, 'what have I changed?');
    expect(text).toMatch(/No call path from a test.*: formatFee\n/);
    expect(text).toContain(
      'src/fee.ts:1-3 computeFee: changed\n-  return amount * 0.03;\n+  return amount * 0.04;\n used by: CardGateway.charge src/card.ts:5',
    );
    expect(text).toContain('formatFee: signature changed');
    expect(text).not.toContain('Secret');

    project.git('commit', '-am', 'Raise the fee');
    expect(await inspect(project, 'diff', 'HEAD~1..HEAD')).toContain('computeFee: changed');
    await expect(inspect(project, 'diff', 'missing..HEAD')).rejects.toThrow('cannot resolve the range');
  });

  test('history follows a symbol whose lines moved in the working tree', async () => {
    const project = createProject(SHOP);
    const source = SHOP['src/fee.ts'].replace('0.03', '0.04');
    project.write({ 'src/fee.ts': source });
    project.git('commit', '-am', 'Raise the fee\n\nThe bank charges more.');
    project.write({ 'src/fee.ts': `export function roundFee() {\n  return 1;\n}\n${source}` });
    expect(await explore(project, 'why was computeFee changed?')).toMatch(
      /^History of src\/fee.ts#computeFee: 2 commits, newest first.\n.*: Raise the fee\n {2}The bank charges more.\n- {2}return amount \* 0.03;/,
    );
    expect(await inspect(project, 'history', '#formatFee')).toContain(': 1 commit,');
    expect(await inspect(project, 'history', '#roundFee')).toMatch(/^No commit has .* It has uncommitted changes/);
  });

  test('the map has a chain for the main flow, and names a group after its members', async () => {
    const smallFiles = Array.from({ length: 24 }, (_, index) => [
      `src/part${index}.ts`,
      `export const part${index} = 1;\n`,
    ]);
    const project = createProject({ ...SHOP, ...Object.fromEntries(smallFiles) });
    await project.call('map.derive');
    const { blocks, chains } = (await project.call('map.show')).data;
    const flow = chains.find(({ name }) => name === 'main flow');
    const flowNames = flow.blocks.map((id) => blocks.find((block) => block.id === id).name);
    expect(flowNames).toEqual(['main', 'submitOrder', 'CardGateway.charge', 'computeFee']);
    expect(blocks.map(({ name }) => name).filter((name) => /more|…/.test(name))).toEqual([
      expect.stringMatching(/^part\d+, part\d+, …$/),
    ]);
  });
});

test('path follows a callback that a constructor stores', async () => {
  const source = `class Job:\n    def __init__(self, on_done):\n        self.on_done = on_done\n    def finish(self):
        self.on_done()\ndef notify(): ...\ndef start():\n    return Job(notify)\n`;
  const text = await inspect(createProject({ 'job.py': source }, { git: false }), 'path', '#finish', '#notify');
  expect(text).toContain('Job.finish\n 5 → notify (if on_done holds it)');
});

test('Go implementations follow embedding, pointer receivers and signatures', async () => {
  const source = `package shop\nimport "io"\ntype Info struct{}\ntype Alias = Info
type Picker interface {\n\tio.Closer\n\tPick(info Info) (int, error)\n}
type value struct{}\nfunc (value) Pick(Alias) (n int, err error) { return }\nfunc (value) Close() error { return nil }
type pointer struct{ io.Closer }\nfunc (*pointer) Pick(Info) (int, error) { return 0, nil }
type embedsPointer struct{ *pointer }\ntype embedsInterface struct{ Picker }\ntype defined value
type otherSignature struct{ value }\nfunc (otherSignature) Pick(string) (int, error) { return 0, nil }
type ambiguous struct {\n\tvalue\n\tpointer\n}\ntype incomplete struct{}\nfunc (incomplete) Pick(Info) (int, error) { return 0, nil }\n`;
  const project = createProject({ 'a.go': source, 'go.mod': 'module shop\n' }, { git: false });
  const listNames = async (name) =>
    (await explore(project, `who implements ${name}`)).match(/(?<=^a.go:\d+ ).*/gm).sort();
  expect(await listNames('Picker')).toEqual(['*pointer', 'embedsInterface', 'embedsPointer', 'value']);
  expect(await listNames('Picker.Pick')).toEqual(['pointer.Pick', 'value.Pick']);
});

test.each([
  [
    'a.ts',
    'interface Shape { area(): number }\nclass Box implements Shape { area() { return 1 } }\nclass Bag { items: Shape[] }\n',
  ],
  ['a.py', 'class Shape: ...\nclass Box(Shape): ...\nclass Bag(list[Shape]): ...\n'],
  ['a.rs', 'trait Shape {}\nimpl Shape for Box {}\nstruct Box;\nimpl<T: Shape> Clone for Bag<T> {}\n'],
  ['A.java', 'interface Shape {}\nclass Box implements Shape {}\nclass Bag extends ArrayList<Shape> {}\n'],
  ['a.kt', 'interface Shape\nclass Box : Shape\nclass Bag(val shape: Shape)\n'],
  ['a.cs', 'interface Shape {}\nclass Box : Shape {}\nclass Bag : List<Shape> {}\n'],
  ['a.cpp', 'struct Shape {};\nstruct Box : public Shape {};\nstruct Bag { Shape shape; };\n'],
  ['a.php', '<?php interface Shape {}\nclass Box implements Shape {}\nclass Bag { public Shape $shape; }\n'],
  ['a.rb', 'class Shape; end\nclass Box < Shape; end\nclass Bag; Shape.new; end\n'],
  ['a.swift', 'protocol Shape {}\nstruct Box: Shape {}\nstruct Bag { let shape: Shape }\n'],
])('%s: implementations are the declared subtypes', async (path, source) => {
  const text = await inspect(createProject({ [path]: source }, { git: false }), 'implementations', `${path}#Shape`);
  const [list, code] = text.split('\n\n');
  expect(list.split('\n').slice(1)).toEqual([`${path}:2 Box`]);
  expect(code.split('\n').at(-1)).toBe(source.split('\n')[1]);
});

test('a question about each implementation gets their methods, and no main path', async () => {
  const source = `package shop\n\ntype Picker interface{ Pick() int }\ntype first struct{}\ntype last struct{ count int }
func (first) Pick() int { return 0 }\nfunc (l last) Pick() int { return l.count - 1 }\n`;
  const project = createProject({ 'a.go': source, 'go.mod': 'module shop\n' }, { git: false });
  const text = await explore(project, 'Which types implement Picker, and how does each pick an index?');
  expect(text).toContain('a.go:6-6 first.Pick\nfunc (first) Pick() int { return 0 }');
  expect(text).toContain('return l.count - 1');
  expect(text).not.toContain('Main path');
});

test('a path shows a function whole or as one run of statements, and shortens only its documentation', async () => {
  const createLines = (count, format) => Array.from({ length: count }, (_, index) => format(index)).join('\n');
  const filler = (name) => createLines(150, (index) => `    ${name}_${index} = max(${index}, len(order))`);
  const refund = 'if card.is_declined:\n        notify_bank(card)\n        raise Declined(card)';
  const source = `def check_out(order, card):\n${filler('before')}\n    ${refund}\n${filler('after')}\n\n
def notify_bank(card):\n    """Sends the card's number.\n${createLines(20, (index) => `    Note ${index}.`)}\n    """
${createLines(12, (index) => `    field_${index} = card.read(${index})`)}\n`;
  const project = createProject({ 'shop.py': source }, { git: false });
  const text = await explore(project, 'How does check_out reach notify_bank?', { budget: 1200 });
  const [, caller, callee] = text.split('\n\n');
  expect(caller).toContain(refund);
  expect(caller.match(/^… /gm)).toHaveLength(2);
  expect(callee.match(/field_\d+/g)).toHaveLength(12);
  expect(callee).toMatch(/Sends the card's number.\n.*\n.*\n… \d+-\d+\n {4}"""\n/);
});

test('the subtypes of a class that many tests extend are searched for in source only, and the reply says so', async () => {
  const source = (name) => `from shop.base import Model\n\n\nclass ${name}(Model):\n    pass\n`;
  const tests = Array.from({ length: 101 }, (_, index) => [`tests/test_${index}.py`, source('Sample')]);
  const project = createProject({
    'shop/base.py': 'class Model:\n    pass\n',
    'shop/cart.py': source('Cart'),
    ...Object.fromEntries(tests),
  });
  const { text } = await project.call('inspect', { paths: ['shop/base.py#Model'], view: 'implementations' });
  expect(text).toMatch(/1 implementation of .*Model.*tests were not all searched\.\nshop\/cart\.py:4 Cart\n\n/);
});

test('impact does not follow a name that over 1,000 files have, and says so', async () => {
  const project = createProject(
    {
      'rate.py': 'def read_rate():\n    return 1\ndef lookup():\n    return read_rate()\n',
      'bill.py': 'from rate import lookup\ndef bill():\n    return lookup()\n',
      ...Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`notes/${index}.py`, '# lookup\n'])),
    },
    { git: false },
  );
  const inspect = async (name) => (await project.call('inspect', { paths: [`rate.py#${name}`], view: 'impact' })).text;
  expect(await inspect('read_rate')).toContain('The callers of 1 declaration were not followed.');
  expect(await inspect('lookup')).toContain('bill.py');
});
