import { expect, test } from 'vitest';
import { selectDeclarations } from '../../targets/symbol-selector.ts';
import { parseSource } from '../parse.ts';

const parseDeclarations = async (source, path = 'a.js') => (await parseSource(path, source)).declarations;

test.each([
  ["defineGetter(req, 'hostname', function hostname() {\n  return 1;\n});", 'hostname'],
  ["defineGetter(req, 'ip', function () {});", 'req.ip'],
  ["Assertion.addMethod('above', () => {});", 'above'],
  ["req.__defineGetter__('ip', function () {});", 'ip'],
  ["Object.defineProperty(Cart.prototype, 'size', { get: function () {}, set(size) {} });", 'Cart.size'],
  ["Object.defineProperty(cart, 'clear', { value: () => {} });", 'clear'],
  ['res.send = function send() {};', 'res.send'],
  ['res.set = res.header = function header() {};', 'set'],
  ['res.set = res.header = function header() {};', 'res.header'],
  ['res.type = function contentType() {};', 'contentType'],
  ['Cart.prototype.add = function () {};', 'Cart.prototype.add'],
  ["Cart.prototype['delete'] = function () {};", 'Cart#delete'],
  ['Array.from = Array.from || function () {};', 'from'],
  ['globalThis.load ??= async () => {};', 'load'],
  ['load = function* () {};', 'load'],
  ['module.exports = function createApp() {};', 'createApp'],
  ['exports = module.exports = function () {};', 'exports'],
  ['module.exports = class Cart {};', 'Cart'],
  ['exports.load = wrap(async function () {});', 'load'],
  ['exports.load = functions.onRequest(() => {});', 'load'],
  ['const Button = memo(forwardRef(function Button() {}));', 'Button'],
  ['const load = (async () => {});', 'load'],
  ['app.use(function handleError(error) {});', 'handleError'],
  ['(function start() {})();', 'start'],
  ['(function start() {}());', 'start'],
])('%s is the symbol %s', async (source, selector) => {
  const matches = selectDeclarations(await parseDeclarations(source), selector);
  expect(matches.map(({ start, end }) => source.slice(start, end))).toEqual([source]);
});

test.each([
  ['module.exports = { a: function () {}, b: () => 1, c() {}, d: 1 };', 'a b c'],
  ['Object.assign(Cart.prototype, { a: function () {}, b: () => 1 });', 'a b'],
  ['Object.defineProperties(cart, { a: { get() {} }, b: { value: 1 } });', 'a a.get'],
  ['function a() { return { b: function () {}, c: () => 1 }; }', 'a a.b a.c'],
  ['function a() { return function b() {}; }', 'a a.b'],
  ['function a() { const b = useCallback(() => {}, []); this.c = function () {}.bind(this); }', 'a a.b a.c'],
  ['class A { b = () => {}; static c = function () {}; #d = debounce(() => {}); }', 'A A.b A.c A.#d'],
  ['const A = class { b() {} };', 'A A.b'],
  ['(function () { var api = { a: function () {} }; function b() {} })();', 'a b'],
  ['export default memo(function A() {});', 'default default.A'],
  ['load().then(function a() {}).catch(function b() {});', 'a b'],
  ["test('a', function b() {});", 'a'],
  ["function a() { const b = c.map(() => {}); d({ key: (e) => e.id }); f.on('g', () => {}); }", 'a'],
])('%s declares %s', async (source, expectedNames) => {
  expect((await parseDeclarations(source)).map(({ qualifiedName }) => qualifiedName).join(' ')).toBe(expectedNames);
});

test('a type assertion does not hide a function, and a callback does not make one', async () => {
  const declarations = await parseDeclarations('const a = (() => {}) as B;\nconst c = d.map(() => {});', 'a.ts');
  expect(declarations.map(({ kind }) => kind)).toEqual(['function', 'variable']);
});
