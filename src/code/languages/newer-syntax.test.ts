import { expect, test } from 'vitest';
import { createProject } from '../../../test/support/project.ts';
import { findGrammarErrors } from './syntax-errors.ts';

const VALID_SOURCES = {
  go: [
    'package a\nvar p, q, r = new("a"), new(1+2), new(T{A: 1})\nvar u, v, w = new([]int), new(chan int), new([]int{1})',
    'package a\nfunc (r *R) Map[T any](f func() T) T { return f() }',
  ],
  python: [
    'lazy import json\nif a:\n    lazy from a import b',
    'y = {**d for d in ds}',
    'class A[T = int]: pass\ntype X[T = int] = list[T]\ndef f[T: (int, str) = int, **P = [int]](): pass',
    'match x:\n  case +1: pass',
  ],
  java: [
    'import module java.base;\nvoid main() { IO.println("a"); }',
    'class A extends B { A(int x) { if (x < 0) throw new E(); super(x); } }',
    'class A { void f(Object o) { switch (o) { case A _, B _ -> {} default -> {} } } }',
  ],
  rust: ['unsafe extern "C" { pub safe fn a(); pub safe static X: i32; }'],
  typescript: [
    'import defer * as a from "a";\nexport type * from "b";\nexport type * as c from "c";',
    'interface B<in out T, out U> {}',
    'for (using x of y) {}',
  ],
  javascript: ['import source a from "a";'],
  cpp: ['struct A { void f(this A& self); };', 'int f() { if consteval { return 1; } }', 'export module a;'],
};
const CASES = Object.entries(VALID_SOURCES).flatMap(([grammar, sources]) => sources.map((source) => [grammar, source]));

test.each(CASES)('%s: only a real error is reported in %j', async (grammar, source) => {
  expect(await findGrammarErrors(grammar, `${source}\n`)).toEqual([]);
  expect(await findGrammarErrors(grammar, `${source}\n)\n`)).not.toEqual([]);
});

test('a generic Go method is a symbol, and is shown as it is written', async () => {
  const method = 'func (r *R) Map[T any](value T) *T { return new(value + 1) }';
  const project = createProject({ 'a.go': `package a\n\ntype R struct{}\n\n${method}\n` });
  expect((await project.call('inspect', { paths: ['#R.Map'] })).text).toContain(method);
  expect((await project.call('inspect', { paths: ['a.go'], view: 'outline' })).text).toContain('Map[T any](value T)');
});
