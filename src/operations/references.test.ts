import { expect, onTestFinished, test, vi } from 'vitest';
import { createProject } from '../../test/support/project.ts';

// In each, Cart and Shelf both have `total`. The lines marked `target` declare or call Cart's, which is in the first file.
const PROJECTS = {
  typescript: {
    'cart.ts':
      'export class Cart {\n  total() { return 1; } // target\n}\nexport class Shelf {\n  total() { return 2; }\n}\n',
    'index.ts': "export { Cart as Basket, Shelf } from './cart';\n",
    'use.ts':
      "import { Basket, Shelf } from './index';\nfunction pay(a: Basket, b: Shelf) {\n  a.total(); // target\n  b.total();\n}\n",
  },
  'typescript, with overloads that have no trailing semicolon': {
    'cart.ts': `export class Cart {\n  total() { return 1 } // target\n}\nexport interface Route {
  <P extends string>(path: P): Promise<P>\n\n  // with a handler\n  <\n    P extends string,\n  >(path: P, handler: (cart: Cart) => void): Promise<P>\n}\n`,
    'use.ts':
      "import type { Route } from './cart'\nfunction serve(get: Route) {\n  get('/', (c) => c.total()) // target\n}\n",
  },
  javascript: {
    'cart.js':
      'class Cart {\n  total() {} // target\n}\nclass Shelf {\n  total() {}\n}\nmodule.exports = { Cart, Shelf };\n',
    'use.js': "const { Cart, Shelf } = require('./cart');\nnew Cart().total(); // target\nnew Shelf().total();\n",
  },
  python: {
    'cart.py': 'class Cart:\n    def total(self): ...  # target\nclass Shelf:\n    def total(self): ...\n',
    'use.py': 'import cart as c\ndef pay(b: c.Shelf):\n    a = c.Cart()\n    a.total()  # target\n    b.total()\n',
  },
  'python, with collections whose elements depend on themselves': {
    'cart.py': 'class Cart:\n    def total(self): ...  # target\n',
    'use.py': `from cart import Cart
def walk(depth):
    yield Cart()
    yield from walk(depth - 1)
def pay():
    carts = list(walk(2))
    carts = sorted(carts)
    for b in carts:
        b.total()  # target
`,
  },
  go: {
    'cart.go':
      'package shop\ntype Cart struct{}\nfunc (c *Cart) total() {} // target\ntype Shelf struct{}\nfunc (s Shelf) total() {}\n',
    'use.go':
      'package shop\ntype Order struct{ *Cart }\nfunc pay(a Order, b []Shelf) {\n\ta.total() // target\n\tb[0].total()\n}\n',
    'go.mod': 'module shop\n',
  },
  rust: {
    'src/cart.rs':
      'pub struct Cart;\nimpl Cart {\n    pub fn total(&self) {} // target\n}\npub struct Shelf;\nimpl Shelf {\n    pub fn total(&self) {}\n}\n',
    'src/lib.rs':
      'mod cart;\nuse crate::cart::{Cart, Shelf};\nfn pay(a: &Cart, b: Shelf) {\n    a.total(); // target\n    b.total();\n}\n',
    'Cargo.toml': '[package]\nname = "shop"\n',
  },
  java: {
    'shop/Cart.java': 'package shop;\nclass Cart {\n  int total() { return 1; } // target\n}\n',
    'shop/Shelf.java': 'package shop;\nclass Shelf {\n  int total() { return 2; }\n}\n',
    'shop/Use.java':
      'package shop;\nclass Use {\n  Cart a;\n  void pay(Shelf b) {\n    a.total(); // target\n    b.total();\n  }\n}\n',
  },
  kotlin: {
    'Cart.kt': 'package shop\nclass Cart {\n  fun total() = 1 // target\n}\nclass Shelf {\n  fun total() = 2\n}\n',
    'Use.kt': 'package shop\nfun pay(b: Shelf) {\n  val a = Cart()\n  a.total() // target\n  b.total()\n}\n',
  },
  swift: {
    'Cart.swift': 'struct Cart {\n  func total() {} // target\n}\nstruct Shelf {\n  func total() {}\n}\n',
    'Use.swift': 'func pay(a: Cart, b: Shelf) {\n  a.total() // target\n  b.total()\n}\n',
  },
  'c#': {
    'Cart.cs':
      'namespace Shop;\nclass Cart {\n  public void total() {} // target\n}\nclass Shelf {\n  public void total() {}\n}\n',
    'Use.cs':
      'using Shop;\nclass Use {\n  void Pay(Shelf b) {\n    var a = new Cart();\n    a.total(); // target\n    b.total();\n  }\n}\n',
  },
  'c++': {
    'cart.h': 'struct Cart {\n  void total() {} // target\n};\nstruct Shelf {\n  void total() {}\n};\n',
    'use.cpp': '#include "cart.h"\nvoid pay(Cart* a, Shelf& b) {\n  a->total(); // target\n  b.total();\n}\n',
  },
  php: {
    'Cart.php': '<?php\nnamespace Shop;\nclass Cart {\n  function total() {} // target\n}\n',
    'Shelf.php': '<?php\nnamespace Shop;\nclass Shelf {\n  function total() {}\n}\n',
    'use.php':
      '<?php\nuse Shop\\Cart;\nuse Shop\\Shelf;\nfunction pay(Cart $a, Shelf $b) {\n  $a->total(); // target\n  $b->total();\n}\n',
  },
  ruby: {
    'cart.rb': 'class Cart\n  def total() # target\n  end\nend\nclass Shelf\n  def total()\n  end\nend\n',
    'use.rb': "require_relative 'cart'\na = Cart.new\na.total() # target\nShelf.new.total()\n",
  },
};

test.each(Object.entries(PROJECTS))(
  '%s: callers and rename distinguish two methods with the same name',
  async (_, files) => {
    const [project, [path]] = [createProject(files, { git: false }), Object.keys(files)];
    const { text } = await project.call('inspect', { paths: [`${path}#Cart.total`], view: 'callers' });
    expect(text).not.toContain('by name only');
    expect(text.match(/^ \d+: .*/gm)).toEqual([expect.stringContaining('target')]);

    await project.call('change', { path, symbol: 'Cart.total', rename: 'amount' });
    for (const [name, before] of Object.entries(files))
      expect(project.read(name)).toBe(before.replace(/total(?=.*target)/g, 'amount'));
  },
);

test('a call on an unknown receiver is reported as a match by name, and is not renamed silently', async () => {
  const callerSource = 'export const pay = (thing) => thing.total();\n';
  const project = createProject({ 'cart.js': PROJECTS.javascript['cart.js'], 'use.js': callerSource }, { git: false });
  const { text } = await project.call('inspect', { paths: ['cart.js#Cart.total'], view: 'callers' });
  expect(text).toMatch(/by name only:\nuse.js/);
  const renamePromise = project.call('change', { path: 'cart.js', symbol: 'Cart.total', rename: 'amount' });
  expect((await renamePromise.catch((error) => ({ text: error.message }))).text).toContain('use.js:1');
  expect(project.read('use.js')).toBe(callerSource);
});

test('in Go, a generic call is a caller, and a method named after its type is not a constructor', async () => {
  const source = `package shop\ntype Render interface {\n\tRender()\n}\nfunc get[T any](a, b int) {}
func draw(r Render) {\n\tr.Render()\n\tget[string](1, 2)\n}\n`;
  const project = createProject({ 'a.go': source }, { git: false });
  const getCallerLines = async (symbol) =>
    (await project.call('inspect', { paths: [`a.go#${symbol}`], view: 'callers' })).text.match(/^ \d+/gm);
  expect([await getCallerLines('Render.Render'), await getCallerLines('get')]).toEqual([[' 7'], [' 8']]);
});

test("in Go, a method that an external type implements can't be renamed, and calls through sync.OnceValue are resolved", async () => {
  const source = `package shop\nimport (\n\t"bytes"\n\t"sync"\n)\ntype Log interface {\n\tReset()\n}\nfunc clear(l Log) {}
type Cart struct{}\nfunc (c Cart) total() {}\nvar cart = sync.OnceValue(func() Cart { return Cart{} })
func pay() {\n\tclear(&bytes.Buffer{})\n\tcart().total()\n}\n`;
  const project = createProject({ 'a.go': source, 'go.mod': 'module shop\n' }, { git: false });
  const renameSymbol = (symbol) => project.call('change', { path: 'a.go', symbol, rename: 'amount' });
  await expect(renameSymbol('Log.Reset')).rejects.toThrow('a.go:14 uses the external type Buffer as Log');
  await renameSymbol('Cart.total');
  expect(project.read('a.go')).toBe(source.replaceAll('total', 'amount'));
});

// Each passes `fee` as a value on the line marked `target`, and has an unrelated `fee` too.
const CALLBACK_PROJECTS = {
  'fee.ts#fee': {
    'fee.ts': 'export function fee(a) { return a; }\n',
    'use.ts': "import { fee } from './fee';\n[1].map(fee); // target\nconst show = (fee) => [fee];\nexport { fee };\n",
  },
  'fee.py#Cart.fee': {
    'fee.py': 'class Cart:\n    def fee(self): ...\n',
    'use.py': 'from fee import Cart\ndef pay(a: Cart, b):\n    run(a.fee)  # target\n    return b.fee\n',
  },
  'fee.go#fee': {
    'fee.go': 'package shop\nfunc fee() {}\n',
    'use.go': 'package shop\nvar hooks = []func(){fee} // target\nfunc show(fee int) int { return fee }\n',
  },
  'src/lib.rs#fee': {
    'src/lib.rs':
      'fn fee(a: u8) {}\nfn pay() {\n    items().map(fee); // target\n    let fee = 1;\n    show(fee);\n}\n',
  },
  'fee.c#fee': {
    'fee.c': 'int fee(int a) { return a; }\n',
    'use.c': 'void pay(void) {\n  run(fee); // target\n}\nint show(int fee) { return fee; }\n',
  },
};

test.each(Object.entries(CALLBACK_PROJECTS))('%s: a function used as a value is a reference', async (target, files) => {
  const { text } = await createProject(files, { git: false }).call('inspect', { paths: [target], view: 'callers' });
  expect(text).toMatch(/^callers of .*\nused without a call:\n/);
  expect(text.match(/^ \d+: .*/gm)).toEqual([expect.stringContaining('target')]);
});

test('in Go, a call through atomic.Pointer is resolved, and may dispatch to each implementation', async () => {
  const source = `package shop\nimport "sync/atomic"\ntype Picker interface{ Pick() }\ntype state struct{ picker Picker }
type wrapper struct{ cur atomic.Pointer[state] }\ntype first struct{}\nfunc (first) Pick() {}
func (w *wrapper) run() {\n\tw.cur.Load().picker.Pick()\n}\n`;
  const project = createProject({ 'a.go': source }, { git: false });
  const getCallers = async (symbol) =>
    (await project.call('inspect', { paths: [`a.go#${symbol}`], view: 'callers' })).text;
  expect(await getCallers('Picker.Pick')).toMatch(/:\na.go:8-10 wrapper.run\n 9: /);
  expect(await getCallers('first.Pick')).toMatch(/:\nthrough an interface or supertype:\na.go:8-10 wrapper.run\n 9: /);
});

test('a call through a symbol-keyed field is resolved', async () => {
  const source = `const key = Symbol();\nclass Cart { total() {} }\nclass Order { [key]: Cart = new Cart(); }
function pay(order: Order) {\n  order[key].total();\n}\n`;
  const project = createProject({ 'a.ts': source }, { git: false });
  const { text } = await project.call('inspect', { paths: ['a.ts#Cart.total'], view: 'callers' });
  expect(text).toMatch(/:\na.ts:4-6 pay\n 5: /);
});

test('in Go, a function is not a method of the same name in its file', async () => {
  const source = 'package shop\ntype Cart struct{}\nfunc (Cart) total() {}\nfunc total() {}\nfunc pay() { total() }\n';
  const project = createProject({ 'a.go': source }, { git: false });
  const { text } = await project.call('inspect', { paths: ['a.go#Cart.total'], view: 'callers' });
  expect(text).toMatch(/^No callers/);
});

test("a package declaration in a Go file's documentation does not hide the file from its package", async () => {
  const project = createProject({
    'cart.go': '/*\nExample:\n\n\tpackage main\n*/\npackage shop\n\nfunc total() {}\n',
    'pay.go': 'package shop\n\nfunc pay() { total() }\n',
  });
  const { text } = await project.call('inspect', { paths: ['cart.go#total'], view: 'callers' });
  expect(text).toMatch(/pay\.go/);
  expect(text).not.toMatch(/by name/);
});

test('in Go, the methods of an embedded type are read from its installed package', async () => {
  const moduleCache = createProject(
    {
      'example.com/kit@v1.0.0/kit.go':
        'package kit\ntype Options struct{}\ntype Opener interface{ Open(o Options) error }\ntype Buffer struct{ core }\ntype core struct{}\nfunc (c *core) Flush() error { return nil }\ntype Clock struct{}\n',
    },
    { git: false },
  );
  vi.stubEnv('GOMODCACHE', moduleCache.root);
  onTestFinished(() => vi.unstubAllEnvs());
  const project = createProject({
    'go.mod': 'module shop\nrequire example.com/kit v1.0.0\n',
    'a.go': `package shop
import "example.com/kit"
type Flusher interface{ Flush() error }
type Store interface {
	kit.Opener
	Save()
}
type Stream struct{ *kit.Buffer }
type Outer struct{ Stream }
type Timer struct{ kit.Clock }
type Disk struct{}
func (Disk) Save() {}
func (Disk) Open(o kit.Options) error { return nil }
type Draft struct{}
func (Draft) Save() {}
`,
  });
  const listImplementations = async (name) => {
    const { text } = await project.call('inspect', { paths: [`a.go#${name}`], view: 'implementations' });
    expect(text).not.toContain('doubtful');
    return text.match(/(?<=^a\.go:\d+ ).*/gm);
  };
  expect(await listImplementations('Flusher')).toEqual(['Stream', 'Outer']);
  expect(await listImplementations('Store')).toEqual(['Disk']);
});

test("the map names each program's flow after its directory, and has none for a benchmark", async () => {
  const createProgram = (directory) => {
    const body = `${'\tprintln(1)\n'.repeat(12)}`;
    return {
      [`${directory}/main.go`]: `package main\nfunc main() {\n${body}\tload()\n}\n`,
      [`${directory}/load.go`]: `package main\nfunc load() {\n${body}\tsave()\n}\nfunc save() {\n${body}}\n`,
    };
  };
  const programs = ['cmd/server', 'cmd/worker', '_benchmark', '_tools'].map(createProgram);
  const project = createProject(Object.assign({ 'go.mod': 'module shop\n' }, ...programs));
  await project.call('map.derive');
  const names = (await project.call('map.show')).data.chains.map(({ name }) => name);
  expect(names.filter((name) => name.endsWith(' flow')).sort()).toEqual(['server flow', 'worker flow']);
});

test('a flow through overloaded and same-named methods has resolvable anchors and distinct names', async () => {
  const body = '        print(1)\n'.repeat(12);
  const project = createProject({
    'main.py': `from store import LongNamedOuterStorage\nclass Cli:\n    def main(self):\n${body}        LongNamedOuterStorage().load_payload(1)\n`,
    'store.py': `from typing import overload
class LongNamedInnerStorage:
    def load_payload(self):
${body}class LongNamedOuterStorage:
    @overload
    def load_payload(self, key: int): ...
    @overload
    def load_payload(self, key: str): ...
    def load_payload(self, key):
${body}        LongNamedInnerStorage().load_payload()
`,
  });
  await project.call('map.derive');
  const { blocks, chains } = (await project.call('map.show')).data;
  const flow = chains.find(({ name }) => name.endsWith(' flow'));
  expect(flow.blocks.map((id) => blocks.find((block) => block.id === id).name)).toEqual([
    'Cli.main',
    'LongNamedOuterStorage.load_payload',
    'LongNamedInnerStorage.load_payload',
  ]);
  expect((await project.call('map.check')).text).not.toContain('Lost');
});

test('in TypeScript, callers follow narrowing and the type arguments of a base class', async () => {
  const source = `class Cart { total() {} }
class Shelf { total() {} }
type Place = Cart | Shelf;
class Carts extends Array<Cart> {
  sum() { for (const item of this) item.total(); } // target
  map2() { return Array.from(this, (item) => item.total()); } // target
}
class Box<T> { item: T }
class CartBox extends Box<Cart> { sum() { this.item.total(); } } // target
function pay(place: Place) {
  if (place instanceof Shelf) place.total();
  if (place instanceof Cart) place.total(); // target
}
`;
  const project = createProject({ 'a.ts': source }, { git: false });
  const { text } = await project.call('inspect', { paths: ['a.ts#Cart.total'], view: 'callers' });
  expect(text).not.toMatch(/name only|doubtful/);
  expect(text.match(/(?<=^ )\d+(?=:)/gm)).toEqual(['5', '6', '9', '12']);
});
