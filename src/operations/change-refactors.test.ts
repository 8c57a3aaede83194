import { describe, expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';

async function applyChange(files, ...edits) {
  const project = createProject(files, { git: false });
  return { project, text: (await project.call('change', { edits })).text };
}

/** In `files`, `«old|new»` marks each text that the edits must replace. No other byte may change. */
async function expectRewrites(files, edits, movedPaths = {}) {
  const selectSide = (source, side) => source.replace(/«([^|]*)\|([^»]*)»/g, side);
  const originals = Object.entries(files).map(([path, source]) => [path, selectSide(source, '$1')]);
  const { project, text } = await applyChange(Object.fromEntries(originals), ...[edits].flat());
  for (const [path, source] of Object.entries(files))
    expect(project.read(movedPaths[path] ?? path), path).toBe(selectSide(source, '$2'));
  return text;
}

describe('rename', () => {
  const SHOP = {
    'cart.py': 'class Cart:\n    def total(self): ...\nclass Shelf:\n    def total(self): ...\n',
    'use.py': 'from cart import Shelf\ndef pay(x):\n    # the total\n    return x.total() + Shelf().total()\n',
    'page.html': '<b>{{ cart.total }}</b>\r\n',
    'docs/guide.md': 'Call `total`.\nNot subtotal.\n',
    '.env': 'total=true\nDB_PASSWORD=hunter2hunter2\n',
  };
  const RENAME = { path: 'cart.py', symbol: 'Cart.total', rename: 'amount' };

  test('lists every remaining match, likely uses first, and one more edit takes the accepted ones', async () => {
    const { project, text } = await applyChange(SHOP, RENAME);
    expect(text.split('\n').slice(2)).toEqual([
      'Possible uses:',
      ' use.py:4:14 return x.total() + Shelf().total()',
      'In strings, configuration or other languages:',
      ' page.html:1 <b>{{ cart.total }}</b>',
      ' .env:1 total=true',
      'In comments and docs:',
      ' use.py:3 # the total',
      ' docs/guide.md:1 Call `total`.',
      'Other symbols called total:',
      ' cart.py:4 def total(self): ...',
      ' use.py:4:32 return x.total() + Shelf().total()',
    ]);
    const suggestedEdit = JSON.parse(/\{"find.*\}/.exec(text)[0]);
    await project.call('change', { ...suggestedEdit, at: [...suggestedEdit.at, 'docs', '*.html'] });
    expect(project.read('use.py')).toBe(SHOP['use.py'].replace('x.total', 'x.amount'));
    expect(project.read('page.html')).toBe('<b>{{ cart.amount }}</b>\r\n');
    expect(project.read('docs/guide.md')).toBe('Call `amount`.\nNot subtotal.\n');
  });

  test("lists a notebook's Markdown as prose", async () => {
    const notebook = JSON.stringify({ cells: [{ cell_type: 'markdown', source: 'The total' }], nbformat: 4 });
    const { text } = await applyChange({ 'cart.py': SHOP['cart.py'], 'a.ipynb': notebook }, RENAME);
    expect(text).toContain('In comments and docs:\n a.ipynb:2 The total');
  });

  test('lists a name inside Japanese text', async () => {
    const { text } = await applyChange({ ...SHOP, 'docs/ja.md': '合計はtotalメソッドです\n' }, RENAME);
    expect(text).toContain(' docs/ja.md:1 ');
  });

  test('moves the files of a Rust module, and renames the paths through it', async () => {
    const files = {
      'Cargo.toml': '[package]\nname = "shop"\n',
      'src/lib.rs':
        'pub mod «cart|bag»;\nmod pay;\npub use «cart|bag»::Cart;\nfn f(cart: u8) { «cart|bag»::item::g(cart); }\n',
      'src/cart.rs': 'pub mod item;\npub struct Cart;\n',
      'src/cart/item.rs': 'use crate::«cart|bag»::Cart;\npub fn g(_: u8) {}\n',
      'src/pay.rs':
        'use crate::{«cart|bag»::{Cart, item}};\nuse super::«cart|bag»;\nuse other::cart::X;\nfn f(a: «cart|bag»::Cart) { m!(crate::«cart|bag»::Cart); }\n',
      'tests/t.rs': 'use shop::«cart|bag»::item::g;\n',
    };
    const movedPaths = { 'src/cart.rs': 'src/bag.rs', 'src/cart/item.rs': 'src/bag/item.rs' };
    await expectRewrites(files, { path: 'src/lib.rs', symbol: 'cart', rename: 'bag' }, movedPaths);
  });

  test('refuses a Rust module whose new file exists', async () => {
    const files = { 'src/lib.rs': 'mod a;\n', 'src/a.rs': '', 'src/b.rs': '' };
    await expect(applyChange(files, { path: 'src/lib.rs', symbol: 'a', rename: 'b' })).rejects.toThrow('src/b.rs');
  });

  test("refuses a key that a library's type declares, and renames the keys of the user's choice", async () => {
    const files = {
      '.gitignore': 'node_modules\n',
      'node_modules/router/package.json': '{"name":"router","types":"main.d.ts"}',
      'node_modules/router/main.d.ts': 'export interface Route {\n  onEnter?: () => void;\n}\n',
      'a.ts': `import { define, type Route } from 'router';
export const routes: Route[] = [{ onEnter: () => {} }];
export const handlers: Record<string, () => void> = { onEnter: () => {} };
export const own = define({ onLoad: () => {} });`,
    };
    const project = createProject(files);
    const renameKey = (symbol) => project.call('change', { path: 'a.ts', symbol, rename: 'other' });
    await expect(renameKey('routes.onEnter')).rejects.toThrow('a.ts:2 sets a member that router declares');
    await renameKey('handlers.onEnter');
    expect(project.read('a.ts')).toBe(files['a.ts'].replace('= { onEnter', '= { other'));
  });

  test('refuses a key that a standard function reads, unless the project declares that function', async () => {
    const source = 'export function wrap(target) {\n  return new Proxy(target, { get() { return 1; } });\n}\n';
    const edit = { path: 'a.ts', symbol: 'wrap.get', rename: 'read' };
    await expect(applyChange({ 'a.ts': source }, edit)).rejects.toThrow('a.ts:2 sets a member that Proxy reads');
    await expectRewrites({ 'a.ts': `class Proxy {}\n${source.replace('get()', '«get|read»()')}` }, edit);
  });

  test.each(['DEFAULTS.render', 'Options.render'])('%s is renamed through a mapped type', async (symbol) => {
    const source = `interface Options { «render|draw»?: () => string }
type Factories<T> = { [K in keyof T]?: () => T[K] };
type Getters<T> = { [K in keyof T as \`get\${K}\`]: T[K] };
export const DEFAULTS: Required<Factories<Options>> = { «render|draw»: () => undefined };
export const use = (getters: Getters<Options>) => [DEFAULTS.«render|draw», getters.render];`;
    await expectRewrites({ 'a.ts': source }, { path: 'a.ts', symbol, rename: 'draw' });
  });

  test('refuses a location without a match, and writes nothing', async () => {
    const project = createProject(SHOP, { git: false });
    const promise = project.call('change', { find: 'total', rename: 'amount', at: ['docs/guide.md:1,2'] });
    await expect(promise).rejects.toThrow('total is not a whole word at docs/guide.md:2');
    expect(project.read('docs/guide.md')).toBe(SHOP['docs/guide.md']);
  });

  test('gives line numbers after all edits of the change', async () => {
    const { text } = await applyChange(SHOP, RENAME, { path: 'use.py', prepend: 'import os\nos.total' });
    expect(text).toMatch(/Possible uses:\n use.py:2 os.total\n use.py:6:14 return x.total/);
  });

  test('counts what exceeds the limit of the client', async () => {
    const pages = Array.from({ length: 400 }, (_, index) => [`docs/page-${index}.md`, 'total\n'.repeat(3)]);
    const project = createProject({ ...SHOP, ...Object.fromEntries(pages) }, { git: false });
    const { text } = await project.call('change', RENAME, { client: 'Visual Studio Code' });
    const listedCount = text.match(/:1,2,3$/gm).length * 3;
    expect(listedCount + Number(/… (\d+) more in docs/.exec(text)[1])).toBeGreaterThanOrEqual(1200);
    expect(text).toContain(' use.py:4:14 return');
    expect(Buffer.byteLength(text)).toBeLessThan(8000);
  });

  test('renames two symbols on one line, and a member of a renamed class, in one change', async () => {
    await expectRewrites({ 'a.ts': 'class «A|B» { «x|y» = 1; }\r\nconst «c|d» = new «A|B»().«x|y»;\r\n' }, [
      { path: 'a.ts', symbol: 'A', rename: 'B' },
      { path: 'a.ts', symbol: 'B.x', rename: 'y' },
      { path: 'a.ts', symbol: 'c', rename: 'd' },
    ]);
  });

  const CASES = {
    'a patched Python function': [
      'fee',
      {
        'm.py': 'def «fee|levy»(): ...\n',
        'n.py': 'def fee(): ...\n',
        'test_m.py': 'import m\nmock.patch("m.«fee|levy»")\nmock.patch("n.fee")\nmock.patch.object(m, "«fee|levy»")\n',
      },
    ],
    'a Python class in a string annotation': [
      'Fee',
      { 'm.py': 'class «Fee|Levy»: ...\ndef f(a: "list[«Fee|Levy»]"): return "Fee"\n' },
    ],
    'a Kotlin string template': [
      'limit',
      { 'a.kt': 'val «limit|cap» = 3\nfun f() = "limit $«limit|cap» ${«limit|cap» + 1}"\n' },
    ],
    'a Rust format argument': [
      'MAX',
      { 'lib.rs': 'const «MAX|CAP»: u8 = 1;\nfn f() { println!("MAX {«MAX|CAP»:?} {{MAX}}"); }\n' },
    ],
    'C++ constructors and destructors': [
      'Box',
      {
        'box.h':
          'class «Box|Bin» {\n public:\n  «Box|Bin»();\n  explicit «Box|Bin»(int a) : «Box|Bin»() {}\n  ~«Box|Bin»();\n};\n',
        'box.cpp':
          '#include "box.h"\n«Box|Bin»::«Box|Bin»() {}\n«Box|Bin»::~«Box|Bin»() {}\nstruct Sub : «Box|Bin» { Sub() : «Box|Bin»(1) {} };\nvoid f(«Box|Bin»* b) { b->~«Box|Bin»(); auto c = «Box|Bin»(2); }\n',
      },
    ],
    'a TypeScript key in a string': [
      'A.size',
      {
        'a.ts':
          "interface A { «size|span»: number }\ntype B = A['«size|span»'] | Pick<A, '«size|span»'>;\nconst f = (a: A) => a['«size|span»'] + 'size';\n",
      },
    ],
    'a Rust field, but not the method of that name': [
      'A.size[1]',
      {
        'lib.rs':
          'struct A { «size|span»: u8 }\nimpl A { fn size(&self) -> u8 { self.«size|span» } }\nfn f(a: A) { a.size(); m!(a.«size|span», a.size()); }\n',
      },
    ],
    'a Rust macro': [
      'bail',
      { 'src/a.rs': 'macro_rules! «bail|fail» { () => {} }\n', 'src/b.rs': 'fn f(bail: u8) { «bail|fail»!(); }\n' },
    ],
    'a Rust trait method that a macro implements': [
      'T.advance',
      {
        'lib.rs':
          'trait T { fn «advance|step»(&self); }\nmacro_rules! m { () => { fn «advance|step»(&self) { (**self).«advance|step»() } } }\n',
      },
    ],
    'a Python attribute, but not an argument that a constructor forwards': [
      'B.size',
      { 'a.py': 'class B(A):\n    «size|span» = 1\n    def __init__(self, **kwargs): ...\nB(size=2).«size|span»\n' },
    ],
    'an inherited Java type': [
      'A.Sink',
      {
        'A.java': 'class A { interface «Sink|Drain» {} }\n',
        'B.java': 'class B extends A { void f(«Sink|Drain» s) {} }\n',
      },
    ],
    "a field through Vue's wrappers": [
      'Row.name',
      {
        'A.vue': `<script setup lang="ts">
interface Row { «name|title»: string }
const props = withDefaults(defineProps<Row>(), { «name|title»: '' })
const rows = computed<Row[]>(() => [{ «name|title»: props.«name|title» }])
rows.value[0].«name|title»
</script>
<template><a v-for="row in rows" name="a">{{ row.«name|title» }}</a></template>`,
      },
    ],
    'a Java method, but not a captured variable of that name': [
      'A.rows',
      {
        'A.java':
          'interface A {\n  int «rows|lines»();\n  static A of(int rows) { return new A() { public int «rows|lines»() { return rows; } }; }\n}\n',
      },
    ],
    'a Java field, but not an argument of its constructor': [
      'A.size',
      {
        'A.java':
          'class A {\n  int «size|span»;\n  static class Builder { int size; A get() { return new A(size); } }\n  A of(int size) { return new A(size); }\n  A copy() { return new A(«size|span»); }\n}\n',
      },
    ],
    'a Java method through a lambda parameter and a qualified name': [
      'A.size',
      {
        'p/A.java': 'package p;\npublic class A { public static int «size|span»() { return 1; } }\n',
        'q/B.java':
          'package q;\nimport p.A;\nclass B { Function<A, Integer> f = o -> o.«size|span»(); Comparator<? super A> c = (x, y) -> y.«size|span»(); Predicate<List> g = o -> o.size(); int n = p.A.«size|span»(); }\n',
      },
    ],
    'a Rust method in macro arguments, behind a wrapper, and through a where clause': [
      'T.len',
      {
        'lib.rs': `trait T { fn «len|span»(&self) -> u8; }
struct A { v: Vec<u8> }
impl T for A { fn «len|span»(&self) -> u8 { 0 } }
fn make() -> A { todo!() }
fn f<X>(a: A, x: X) where X: T {
  assert_eq!(make().«len|span»(), a.v.len(), all(|a| a.len()));
  ManuallyDrop::new(a).«len|span»();
  x.«len|span»();
}`,
      },
    ],
    "a Rust method on the result of a trait's method for a library's type": [
      'Reader.get_mut',
      {
        'Cargo.toml': '[package]\nname = "shop"\n',
        'src/lib.rs':
          'pub struct Reader;\nimpl Reader { pub fn «get_mut|inner»(&self) {} }\npub trait Buf { fn reader(self) -> Reader; }\n',
        'benches/shop.rs': '',
        'benches/b.rs': 'use shop::Buf;\nfn f() { "a".reader().«get_mut|inner»(); }\n',
      },
    ],
    'a Rust method whose name is an argument of a macro': [
      'T.read_word',
      {
        'lib.rs':
          'trait T { fn «read_word|word»(&self); }\nmacro_rules! m { ($f:ident) => { x.$f() } }\nm!(«read_word|word»);\n',
      },
    ],
    'a Java method through a method called object, in a class that is Iterable': [
      'A.remove',
      {
        'A.java':
          'abstract class A implements Iterable<A> {\n  static A object() { return null; }\n  void «remove|drop»() { A.object().«remove|drop»(); }\n}\n',
      },
    ],
    'a private Java method only within its file': [
      'A.readToken',
      {
        'A.java': 'class A {\n  private void «readToken|scan»() { «readToken|scan»(); }\n}\n',
        'B.java': 'import lib.Lexer;\nclass B {\n  void f() { new Lexer().readToken(); }\n}\n',
      },
    ],
    'a Python attribute that only the base class reads': [
      'B.tags',
      {
        'a.py':
          'class A:\n    def f(self): return self.«tags|keys2»\nclass B(A):\n    «tags|keys2» = 1\nclass C(A):\n    «tags|keys2» = 2\nclass D:\n    tags = 3\n',
      },
    ],
    'the Python methods that one untyped call can select': [
      'A.to_row',
      {
        'a.py':
          'class A:\n    def «to_row|row»(self): ...\nclass B:\n    def «to_row|row»(self): ...\nclass C:\n    def to_row(self, n): ...\ndef f(x, y):\n    x.«to_row|row»()\n    y.to_row(1)\n',
      },
    ],
    'a Python attribute to its test double': [
      'Field.raw_data',
      {
        'a.py': 'class Field:\n    «raw_data|raw» = 1\ndef f(field): return field.«raw_data|raw»\n',
        'tests/conftest.py': 'class DummyField:\n    «raw_data|raw» = 2\nclass Upload:\n    raw_data = 3\n',
      },
    ],
    'a Python attribute that hasattr tests on an untyped value': [
      'A._is_field',
      {
        'a.py':
          'import os\nclass A:\n    «_is_field|flag» = 1\nclass B:\n    «_is_field|flag» = 1\ndef f(x): return hasattr(x, "«_is_field|flag»"), hasattr(os, "_is_field"), print(x, "_is_field")\n',
      },
    ],
    'a Python attribute through generators and built-in functions': [
      'A.size',
      {
        'a.py': `from contextlib import contextmanager
from copy import copy
class A:
    «size|width» = 1
class B:
    size = 2
    def __iter__(self): yield A()
def generate():
    yield from B()
@contextmanager
def opened():
    yield A()
def f(rows: dict[B, A]):
    for i, (a, b) in enumerate(zip(generate(), rows)): print(a.«size|width», b.size)
    for key, value in rows.items(): print(key.size, value.«size|width»)
    with opened() as c: print(copy(c).«size|width», list(B())[0].«size|width», A.__new__(A).«size|width»)
    return next(x for x in sorted(generate())).«size|width», type("C", (A,), {})().«size|width»
`,
      },
    ],
    'a Python field through replace and attrgetter': [
      'A.rank',
      {
        'a.py':
          'from dataclasses import replace\nfrom operator import attrgetter\nclass A:\n    «rank|grade»: int\ndef f(a: A, rank):\n    return replace(a, «rank|grade»=rank), attrgetter("«rank|grade»"), print("rank")\n',
      },
    ],
    'a Python attribute, but not a lookup that a dictionary may satisfy': [
      'A.parent_form',
      {
        'a.py':
          'class A:\n    «parent_form|owner» = None\ndef f(meta): return getattr(meta, "parent_form")\ndef g(make): return f(make({"parent_form": 1}))\n',
      },
    ],
    'a Python method through a pytest fixture': [
      'A.get',
      {
        'a.py': 'class A:\n    def «get|load»(self): ...\n',
        'tests/conftest.py': 'import pytest\nfrom a import A\n@pytest.fixture\ndef db():\n    yield A()\n',
        'tests/test_a.py': 'def test_a(db): db.«get|load»()\ndef check(db): db.get()\n',
      },
    ],
    'a pytest fixture to the parameters that request it': [
      'db',
      {
        'tests/conftest.py': 'import pytest\n@pytest.fixture\ndef «db|store»(): ...\n',
        'tests/test_a.py':
          'import pytest\ndef test_a(«db|store»): assert «db|store»\n@pytest.mark.parametrize("n, db", [(1, 2)])\ndef test_b(n, db): ...\ndef check(db): ...\n',
      },
    ],
    'a Python receiver that is named after its class': [
      'Field.validate',
      {
        'a.py':
          'class Field:\n    def «validate|check»(self): ...\nclass Form:\n    def validate(self): ...\ndef f(field, form, x):\n    field.«validate|check»()\n    form.validate()\n    x.validate()\n',
      },
    ],
    'the TypeScript members that a value is assigned to or spread into': [
      'A.name',
      {
        'a.ts': `interface A { «name|title»: string }
interface B { «name|title»: string }
interface C { «name|title»: string; id: number }
interface D { name: string }
declare function save(rows: B[]): void;
function f(a: A, rows: A[], d: D) {
  save(rows);
  const c: C = { ...a, id: 1 };
  const e: D = { ...a, name: '' };
  return { ...a, «name|title»: d.name };
}`,
      },
    ],
    'a TypeScript member through a type guard, a promise, a ref and a wrapped literal': [
      'A.name',
      {
        'a.ts': `interface A { «name|title»: string }
declare function isA(x: unknown): x is A;
declare function load(): Promise<{ a: A }>;
const form: A = reactive({ «name|title»: '' });
async function f(x: unknown, props: { a: A }) {
  if (isA(x)) x.«name|title»;
  else x.name;
  const { a } = toRefs(props);
  return [a.value.«name|title», (await load().then((result) => result.a)).«name|title»];
}`,
      },
    ],
    'a Vue prop that a test passes': [
      'Props.name',
      {
        'A.vue':
          '<script setup lang="ts">\ninterface Props { «name|title»: string }\ndefineProps<Props>()\n</script>\n',
        'a.spec.ts':
          "import A from './A.vue';\nrender(A, { props: { «name|title»: '' }, name: '' });\nh(A, { «name|title»: '' });\n",
      },
    ],
    'a Go method behind atomic.Pointer': [
      'picker.Pick',
      {
        'a.go':
          'package p\nimport "sync/atomic"\ntype picker struct{}\nfunc (p picker) «Pick|Take»() {}\ntype gen struct{ picker picker }\ntype W struct{ cur atomic.Pointer[gen] }\nfunc (w *W) f() { w.cur.Load().picker.«Pick|Take»() }\n',
      },
    ],
  };
  test.each(Object.entries(CASES))('follows %s', async (_, [symbol, files]) => {
    const [path, source] = Object.entries(files).find(([, text]) => text.includes('«'));
    await expectRewrites(files, { path, symbol, rename: /\|(\w+)»/.exec(source)[1] });
  });

  test('takes an untyped receiver only for a distinctive name that no other member has, and says so', async () => {
    const files = {
      'a.py':
        'class A:\n    def «net_fee|fee»(self): ...\n    def close(self): ...\ndef f(x):\n    x.«net_fee|fee»()\n    x.close()\n',
    };
    const text = await expectRewrites(files, { path: 'a.py', symbol: 'net_fee', rename: 'fee' });
    expect(text).toMatch(/by name only.*\n a.py:5 x.fee\(\)/);
    const { text: closeText } = await applyChange(
      { 'a.py': 'class A:\n    def close(self): ...\ndef f(x): x.close()\n' },
      { path: 'a.py', symbol: 'close', rename: 'end' },
    );
    expect(closeText).toContain('Possible uses:\n a.py:3 def f(x): x.close()');
  });

  test('names a lookup that may compute the name', async () => {
    const source =
      'class A:\n    def on_add(self): ...\n    def run(self, k):\n        getattr(self, f"on_{k}")()\n        getattr(self, "do_" + k)\n';
    const { text } = await applyChange({ 'a.py': source }, { path: 'a.py', symbol: 'on_add', rename: 'add' });
    expect(text).toMatch(/May compute the name on_add:\n a.py:4 getattr\(self, f"on_\{k\}"\)$/);
  });

  test('moves the file of a Java class, and undo restores it', async () => {
    const files = {
      'p/Cart.java': 'package p;\npublic class Cart {\n  public Cart() {}\n}\n',
      'q/Use.java': 'package q;\nimport p.Cart;\nclass Use { Cart c = new Cart(); }\n',
    };
    const { project } = await applyChange(files, { path: 'p/Cart.java', symbol: 'Cart', rename: 'Bag' });
    expect([project.exists('p/Cart.java'), project.read('p/Bag.java'), project.read('q/Use.java')]).toEqual([
      false,
      ...Object.values(files).map((source) => source.replaceAll('Cart', 'Bag')),
    ]);
    await project.call('change.undo');
    expect([project.read('p/Cart.java'), project.exists('p/Bag.java')]).toEqual([files['p/Cart.java'], false]);
  });

  test.each([
    ['A.java', 'class A extends lib.Base { @Override public void start() {} }', 'start'],
    ['A.java', 'class A implements Runnable { public void run() {} }', 'run'],
    ['a.py', 'import unittest\nclass A(unittest.TestCase):\n    def setUp(self): ...\n', 'setUp'],
    ['a.py', 'import lib\nclass A(lib.Base):\n    def save(self): super().save()\n', 'save'],
    ['a.py', 'from kit import Task\nclass A(Task):\n    def perform(self): ...\n', 'perform'],
    ['a.ts', "import { Job } from 'jobs';\nclass A extends Job { perform() {} }", 'perform'],
  ])('refuses an override of a library method: %s %s', async (path, source, symbol) => {
    const project = createProject({
      [path]: source,
      '.gitignore': '.venv\nnode_modules\n',
      '.venv/lib/python3.15/site-packages/kit/__init__.py': 'from .task import Task\n',
      '.venv/lib/python3.15/site-packages/kit/task.py':
        'class Base:\n    def perform(self): ...\nclass Task(Base): ...\n',
      'node_modules/jobs/package.json': '{"name":"jobs","types":"main.d.ts"}',
      'node_modules/jobs/main.d.ts': 'export declare class Job { perform(): void }\n',
    });
    await expect(project.call('change', { path, symbol, rename: 'other' })).rejects.toThrow('outside the base');
  });
});

test.each(['a\0.ts', 'a\0.ts:1', 'a\0.ts#f', 'src/\0*.ts', '!a\0'])('inspect rejects the path %j', async (path) => {
  const project = createProject({ 'a.ts': '' }, { git: false });
  const text = await project.call('inspect', { paths: [path] }).then(
    (result) => result.text,
    (error) => error.message,
  );
  expect(text).toContain('A path cannot contain a NUL character.');
});

describe('moveTo', () => {
  test('rewrites JavaScript and TypeScript specifiers in their own style', async () => {
    const text = await expectRewrites(
      {
        'tsconfig.json': '{"compilerOptions":{"paths":{"@/*":["./src/*"]}}}',
        'src/cart.ts':
          "import { tax } from '«./tax.js|../tax.js»';\nimport '«./built/x.css|../built/x.css»';\nimport z from 'zod';\n",
        'src/tax.ts': "export * from '«./cart|./shop/basket»';\nconst code = \"import a from './cart'\";\n",
        'src/ui/a.ts':
          "import type { A } from '«@/cart|@/shop/basket»';\r\nawait import('«../cart.js|../shop/basket.js»');\r\n",
        'src/ui/B.vue': '<script setup>\nimport { a } from "«../cart.ts|../shop/basket.ts»"\n</script>\n',
        'test/a.cjs':
          "require('«../src/cart|../src/shop/basket»');\nvi.mock('«../src/cart|../src/shop/basket»');\nrequire('./cart');\n",
        'test/cart.js': '',
        'package.json': '{"main":"src/cart.ts"}',
        'README.md': 'See [it](src/cart.ts).\nThe cart is a cart.\n',
      },
      { path: 'src/cart.ts', moveTo: 'src/shop/basket.ts' },
      { 'src/cart.ts': 'src/shop/basket.ts' },
    );
    expect(text.match(/^ \S+/gm)).toEqual([' src/tax.ts:2', ' package.json:1', ' README.md:1']);
  });

  test('moves a directory, keeping the imports inside it', async () => {
    await expectRewrites(
      {
        'lib/index.js': "export * from './a.js';\n",
        'lib/a.js': "import '«../main.js|../../main.js»';\nimport '.';\n",
        'main.js': "import '«./lib|./src/core»';\nimport '«./lib/a|./src/core/a»';\n",
      },
      { path: 'lib', moveTo: 'src/core' },
      { 'lib/index.js': 'src/core/index.js', 'lib/a.js': 'src/core/a.js' },
    );
  });

  test('leaves the imports that the same change fixes, and those of a file that takes the old path', async () => {
    const files = { 'a/x.ts': "import '«./y|../a/y»';\n", 'a/y.ts': '', 'y.ts': '', 'a/z.ts': "import './x';\n" };
    const edits = [
      { path: 'a/x.ts', moveTo: 'b/x.ts' },
      { path: 'b/x.ts', find: './y', replace: '../a/y' },
      { path: 'a/x.ts', content: "export * from '../b/x';\n" },
    ];
    await expectRewrites(files, edits, { 'a/x.ts': 'b/x.ts' });
  });

  test('rewrites each form of Python import', async () => {
    await expectRewrites(
      {
        'src/shop/__init__.py': 'from «.cart|.core.basket» import Cart\n',
        'src/shop/core/__init__.py': '',
        'src/shop/tax.py': '«from . import cart|from .core import basket as cart»\n',
        'src/shop/cart.py': 'from «.|..» import tax\nfrom «.tax|..tax» import rate\nimport os\n',
        'tests/a.py':
          'import «shop.cart|shop.core.basket»\n«shop.cart|shop.core.basket».Cart()\npatch("«shop.cart|shop.core.basket».rate")\n',
        'tests/b.py': 'def f():\n    «|from shop.core import basket as c\n    »from shop import tax«, cart as c|»\n',
      },
      { path: 'src/shop/cart.py', moveTo: 'src/shop/core/basket.py' },
      { 'src/shop/cart.py': 'src/shop/core/basket.py' },
    );
  });

  test("lists a Python module's name in a regular expression", async () => {
    const files = { 'shop/cart.py': '', 'test_a.py': 'match(r"<shop\\.cart\\.Cart>")\nmatch(r"other\\.cart")\n' };
    const { text } = await applyChange(files, { path: 'shop/cart.py', moveTo: 'shop/bag.py' });
    expect(text.match(/test_a\.py:\d/g)).toEqual(['test_a.py:1']);
  });

  test('renames a Python package', async () => {
    await expectRewrites(
      {
        'old/__init__.py': 'from .a import a\n',
        'old/a.py': 'from «old.b|new.b» import b\n',
        'old/b.py': 'from . import a\n',
        'main.py': 'import «old|new as old»\nfrom «old|new» import a, b\nold.a()\n',
      },
      { path: 'old', moveTo: 'new' },
      { 'old/__init__.py': 'new/__init__.py', 'old/a.py': 'new/a.py', 'old/b.py': 'new/b.py' },
    );
  });

  test.each([
    [{ 'src/cart.rs': '', 'src/lib.rs': 'mod cart;\n' }, 'src/bag.rs', [' src/lib.rs:1']],
    [
      { 'cart.h': '', 'main.c': '#include "cart.h"\n', Makefile: 'main: cart.h\n' },
      'inc/bag.h',
      [' main.c:1', ' Makefile:1'],
    ],
    [
      { 'p/A.java': 'package p;\nclass A {}\n', 'q/B.java': 'package q;\nimport p.A;\n' },
      'r/A.java',
      [' q/B.java:2', ' r/A.java:1'],
    ],
    [
      { 'a.go': 'package p\nfunc a() {}\n', 'b.go': 'package p\nfunc b() { a() }\n' },
      'sub/a.go',
      [' sub/a.go:1', ' b.go:2'],
    ],
  ])('lists what is left in other languages: %o', async (files, moveTo, locations) => {
    const { text } = await applyChange(files, { path: Object.keys(files)[0], moveTo });
    expect(text.match(/^ \S+/gm)).toEqual(locations);
  });
});

describe('delete', () => {
  const callers = Array.from({ length: 16 }, (_, index) => [
    `use${index}.ts`,
    "import { fee } from './fee';\nfee();\n",
  ]);
  const FILES = {
    'fee.ts': 'export function fee() { fee(); }\nexport const tax = 1;\n',
    'other.ts': 'function fee() {}\nfee();\n',
    ...Object.fromEntries(callers),
  };
  const EXPECTED_LOCATIONS = callers.flatMap(([path]) => [` ${path}:1`, ` ${path}:2`]).sort();

  test.each([
    { path: 'fee.ts', symbol: 'fee', delete: true },
    { path: 'fee.ts', find: 'export function fee() { fee(); }', replace: '' },
    { path: 'fee.ts', delete: true },
  ])('names every remaining use after %o', async (edit) => {
    expect((await applyChange(FILES, edit)).text.match(/^ \S+/gm).sort()).toEqual(EXPECTED_LOCATIONS);
  });

  test('omits the uses that the same change removes, and calls that reach an inherited method', async () => {
    const files = {
      'a.py':
        'def f(): ...\nclass A:\n    def g(self): ...\nclass B(A):\n    x = 1\n    def g(self): ...\nB().g()\nf()\n',
    };
    const edits = [
      { symbol: 'f', delete: true },
      { find: 'f()\n', replace: '' },
      { symbol: 'B.g', delete: true },
    ];
    const { text } = await applyChange(files, ...edits.map((edit) => ({ path: 'a.py', ...edit })));
    expect(text.split('\n')).toHaveLength(1);
  });
});

test.each([
  ['b=1', 'b=2', undefined],
  ['b=1', 'b=1, c=(1, 2)', undefined],
  ['a, b=1', 'a: int, b: int = 1', undefined],
  ['b=1', 'b', 'a.py:2'],
  ['b=1', 'c=1', 'a.py:4'],
  ['a, b=1', 'a', 'a.py:3, a.py:4'],
  ['def f', 'async def f', 'a.py:2, a.py:3, a.py:4'],
])('changing %s to %s in a signature lists only the callers that can break', async (find, replace, expected) => {
  const source = 'def f(a, b=1): ...\nf(1)\nf(1, 2)\nf(1, b=2)\n';
  const { text } = await applyChange({ 'a.py': source }, { path: 'a.py', find, replace });
  expect(/Callers: (.*)/.exec(text)?.[1]).toBe(expected);
});
