import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createProject, createTempDirectory } from '../../test/support/project.ts';
import { findSyntaxErrors, parseSource } from '../code/languages/parse.ts';

const inspect = async (project, path, options = {}) =>
  (await project.call('inspect', { paths: [path], ...options })).text;

test.each([
  ['a.sh', '# doc\nexport A=1\nB=2 run\nf() {\n  local x=1\n}\n', ['variable A 1-2', 'function f 4-6']],
  [
    'a.dart',
    'const a = 1;\n/// doc\nint f(int x) {\n  var y = 1;\n}\nclass C {\n  final int k;\n  C.named(this.k);\n  @override\n  int get p =>\n    1;\n}\nenum E { a }\n',
    [
      'variable a 1-1',
      'function f 2-5',
      'class C 6-12',
      'field C.k 7-7',
      'method C.named 8-8',
      'method C.p 9-11',
      'enum E 13-13',
      'field E.a 13-13',
    ],
  ],
  [
    'a.scala',
    'trait T { def q: Int }\nobject O:\n  val v = 1\n  def m(a: Int) =\n    val z = 1\n    z\n',
    ['interface T 1-1', 'method T.q 1-1', 'class O 2-6', 'field O.v 3-3', 'method O.m 4-6'],
  ],
  [
    'a.lua',
    'local u = require("u")\nlocal M = {}\n-- doc\nfunction M:f()\n  local x = 1\nend\nM.g = function() end\nlocal function h() end\n',
    ['variable M 2-2', 'method M.f 3-6', 'method M.g 7-7', 'function h 8-8'],
  ],
  [
    'a.ex',
    'defmodule A.B do\n  @limit 3\n  @doc "x"\n  def f(a) when a > 1 do\n    a\n  end\n  defp g, do: 1\nend\n',
    ['module A.B 1-8', 'variable A.B.limit 2-2', 'function A.B.f 3-6', 'function A.B.g 7-7'],
  ],
  [
    'a.tf',
    'resource "aws_vpc" "main" {\n  tags {}\n}\nvariable "zone" {}\nlocals {\n  q = 1\n}\n',
    ['struct aws_vpc.main 1-3', 'variable zone 4-4', 'module locals 5-7', 'variable locals.q 6-6'],
  ],
])('outlines %s', async (path, source, expected) => {
  const { declarations } = await parseSource(path, source);
  expect(
    declarations.map((entry) => `${entry.kind} ${entry.qualifiedName} ${entry.firstLine}-${entry.lastLine}`),
  ).toEqual(expected);
});

// Each `fee` on a line that says `target` refers to the function in the first file, and no other does.
const FEE_MODULE = { 'fee.ts': 'export function fee(a) {} // target\n' };
const PROJECTS = {
  shell: { 'lib.sh': 'fee() { :; } # target\n', 'a.sh': '. "$(dirname "$0")/lib.sh"\nx=$(fee 1) # target\necho fee\n' },
  dart: {
    'lib/a.dart': 'int fee(int a) => a; // target\n',
    'lib/b.dart':
      "import 'a.dart';\nint f() => fee(1); // target\nint g(int fee) { return fee; }\nclass C { int fee() => 1; }\nint h(C c) => c.fee();\n",
  },
  scala: {
    'A.scala': 'package p\nobject A { def fee(a: Int) = a } // target\n',
    'B.scala': 'package q\nimport p.A\nclass B(fee: Int) {\n  def f = A.fee(1) // target\n  def g = fee\n}\n',
  },
  lua: {
    'lua/a.lua': 'local M = {}\nfunction M.fee() end -- target\nreturn M\n',
    'lua/b.lua': 'local a = require("a")\na.fee() -- target\nlocal function fee() end\nfee()\n',
  },
  elixir: {
    'a.ex': 'defmodule Shop.A do\n  def fee(a), do: a # target\nend\n',
    'b.ex':
      'defmodule B do\n  alias Shop.A\n  def f(x), do: x |> A.fee() # target\n  def fee(fee), do: Other.fee(fee)\nend\n',
  },
  vue: {
    ...FEE_MODULE,
    'A.vue': `<template>
  <p title="fee" :class="{ a: 1 }">fee</p>
  <p>{{ fee(1) }}</p> <!-- target -->
  <Row v-for="(fee, i) in rows" :key="i">{{ fee }}</Row>
  <Row #default="{ fee }">{{ fee }}<br></Row>
  <a @click="fee(2); x++" /> <!-- target -->
</template>
<script setup lang="ts">
import { fee } from '@/fee' // target
</script>
<style>.fee { top: 0 }</style>\n`,
  },
  svelte: {
    ...FEE_MODULE,
    'A.svelte': `<script>
import { fee } from './fee'; // target
</script>
{#each rows as fee, i (i)}<p>it's {fee}</p>{/each}
{#if fee(1) > 2}a{:else}b{/if} <!-- target -->
<a class="x {fee(1)}" on:click={() => fee({})}>b</a> <!-- target -->
<p>fee</p>\n`,
  },
  astro: {
    ...FEE_MODULE,
    'A.astro': `---\nimport { fee } from './fee'; // target\n---\n<p>fee</p>\n{rows.map((row) => <li>{fee(row)}</li>)} <!-- target -->\n`,
  },
};

test.each(Object.entries(PROJECTS))('%s: callers and rename follow an import', async (_, files) => {
  const [project, [path]] = [createProject(files, { git: false }), Object.keys(files)];
  const callerLines = Object.values(files)
    .at(-1)
    .split('\n')
    .filter((line) => /target/.test(line) && !/import/.test(line));
  const text = await inspect(project, `${path}#fee`, { view: 'callers' });
  expect(text.match(/(?<=^ \d+: ).*/gm)).toEqual(callerLines.map((line) => line.trim()));
  await project.call('change', { path, symbol: 'fee', rename: 'levy' });
  for (const [name, source] of Object.entries(files))
    expect(project.read(name)).toBe(source.replace(/(?<![/@])fee(?=.*target)/g, 'levy'));
});

describe('components', () => {
  test('a prop is renamed in its template and in the attributes of its users', async () => {
    const child =
      '<script setup lang="ts">\ninterface Props { isOpen: boolean }\ndefineProps<Props>()\n</script>\n<template><p v-if="isOpen" /></template>\n';
    const parent = `<script setup>\nimport Child from './Child.vue'\n</script>\n<template><Child :a="b > 1" :is-open="x" /><p is-open /></template>\n`;
    const project = createProject({ 'Child.vue': child, 'Parent.vue': parent }, { git: false });
    await project.call('change', { path: 'Child.vue', symbol: 'isOpen', rename: 'isShown' });
    expect(project.read('Child.vue')).toBe(child.replaceAll('isOpen', 'isShown'));
    expect(project.read('Parent.vue')).toBe(parent.replace(':is-open', ':is-shown'));
  });

  test.each([
    ['A.vue', '<template><B :size /></template>', '<template><B :size="span" /></template>'],
    [
      'A.svelte',
      '<B {size} bind:size a={size}>{size} {$size}</B>',
      '<B size={span} bind:size={span} a={span}>{span} {$span}</B>',
    ],
  ])('%s: a shorthand attribute keeps its name', async (path, before, after) => {
    const project = createProject({ [path]: `<script>let size = 1;</script>\n${before}` }, { git: false });
    await project.call('change', { path, symbol: 'size', rename: 'span' });
    expect(project.read(path)).toBe(`<script>let span = 1;</script>\n${after}`);
  });

  test('a syntax error is reported in a script only', async () => {
    const errors = await findSyntaxErrors('A.vue', '<script>\nlet a = (;\n</script>\n<template>{{ a | }}</template>');
    expect(new Set(errors.map(({ line }) => line))).toEqual(new Set([2]));
  });
});

describe('notebooks', () => {
  const createCodeCell = (source, outputs = []) => ({
    cell_type: 'code',
    execution_count: 1,
    metadata: {},
    outputs,
    source,
  });
  const PLOT = { output_type: 'display_data', data: { 'image/png': `fee ${'iVBORw0K'.repeat(20_000)}` }, metadata: {} };
  const CELLS = [
    { cell_type: 'markdown', metadata: {}, source: ["# It's a title"] },
    createCodeCell(['%matplotlib inline\n', 'from lib import fee\n', 'def plot():\n', '    return fee("é")'], [PLOT]),
    createCodeCell('plot()'),
  ];
  const toJson = (cells) =>
    `${JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }, undefined, 1)}\n`
      .replace('é', '\\u00e9')
      .replaceAll('\n', '\r\n');
  const createNotebookProject = () =>
    createProject({ 'a.ipynb': toJson(CELLS), 'lib.py': 'def fee(a): ...\n' }, { git: false });

  test('are read, outlined and searched by cell, without outputs', async () => {
    const project = createNotebookProject();
    expect(await inspect(project, 'a.ipynb')).toContain(
      `# %% [cell 1: markdown]\n# It's a title\n# %% [cell 2] outputs: image/png\n%matplotlib inline\n`,
    );
    expect(await inspect(project, 'a.ipynb', { view: 'outline' })).toMatch(
      /3-7 cell 2: .*\n6-7 def plot\(\)\n8-9 cell 3/,
    );
    expect(await inspect(project, 'lib.py#fee', { view: 'callers' })).toContain(' 7: return fee("é")');
    const replies = [
      await inspect(project, '.', { pattern: 'fee' }),
      (await project.call('explore', { intent: 'plot the fee' })).text,
    ];
    for (const reply of replies)
      expect([reply.includes('return fee("é")'), reply.includes('iVBOR')]).toEqual([true, false]);
  });

  const withSource = (index, source) => CELLS.with(index, { ...CELLS[index], source });
  const newCell = { ...createCodeCell(['x = 1\n', 'y = 2']), execution_count: null };
  test.each([
    [
      { find: 'def plot():', replace: 'def plot(a="\\n"):' },
      withSource(1, CELLS[1].source.with(2, 'def plot(a="\\n"):\n')),
    ],
    [{ symbol: 'cell 3', replace: 'print("a")\nb' }, withSource(2, 'print("a")\nb')],
    [{ symbol: 'cell 2', delete: true }, CELLS.toSpliced(1, 1)],
    [{ symbol: 'cell 1', append: 'x = 1\ny = 2' }, CELLS.toSpliced(1, 0, newCell)],
    [{ append: '# %% [cell 4]\nx = 1\ny = 2' }, [...CELLS, newCell]],
    [
      { path: 'lib.py', symbol: 'fee', rename: 'levy' },
      withSource(
        1,
        CELLS[1].source.map((line) => line.replace('fee', 'levy')),
      ),
    ],
  ])('%o changes only the bytes of that cell', async (edit, expectedCells) => {
    const project = createNotebookProject();
    const { text } = await project.call('change', { path: 'a.ipynb', ...edit });
    expect(project.read('a.ipynb')).toBe(toJson(expectedCells));
    expect(text).not.toContain('SYNTAX');
  });

  test('content creates a notebook from cells, and refuses broken JSON', async () => {
    const project = createNotebookProject();
    await project.call('change', { path: 'b.ipynb', content: 'x = 1\n# %% [cell: markdown]\nText\n' });
    expect(JSON.parse(project.read('b.ipynb')).cells).toMatchObject([
      { cell_type: 'code', source: ['x = 1'], outputs: [], id: expect.any(String) },
      { cell_type: 'markdown', source: ['Text'] },
    ]);
    await expect(project.call('change', { path: 'a.ipynb', content: '{"cells": ["' })).rejects.toThrow(
      'not a valid notebook',
    );
  });
});

describe('installed dependencies', () => {
  function createDependencyProject() {
    const cache = createProject(
      {
        'go/example.com/!kit@v1.2.0/job/job.go': 'package job\nfunc Run() { println("go source") }\n',
        'go/example.com/!kit@v1.2.0/job/other.go': 'package job\n',
        'cargo/registry/src/index/my-kit-1.0.3/Cargo.toml': '[package]\nname = "my-kit"\n',
        'cargo/registry/src/index/my-kit-1.0.3/src/lib.rs': 'mod job;\npub use job::Job;\n',
        'cargo/registry/src/index/my-kit-1.0.3/src/job.rs':
          'pub struct Job;\nimpl Job { pub fn run() { "rust source"; } }\n',
        'cargo/credentials.txt': 'private\n',
        'venv/lib/python3.15/site-packages/kit/__init__.py': 'from .job import run\nfrom _core import stop\n',
        'venv/lib/python3.15/site-packages/_core.py': 'def stop(): "sibling package"\n',
        'venv/lib/python3.15/site-packages/kit/job.py': 'def run(): "python source"\n',
      },
      { git: false },
    );
    for (const [name, directory] of Object.entries({ GOMODCACHE: 'go', CARGO_HOME: 'cargo', VIRTUAL_ENV: 'venv' }))
      vi.stubEnv(name, cache.path(directory));
    onTestFinished(() => vi.unstubAllEnvs());
    const project = createProject({
      '.gitignore': 'node_modules\n',
      'node_modules/kit/package.json': '{"name":"kit","exports":{".":"./main.js"}}',
      'node_modules/kit/main.js': "export * from './job.js';\nexport * from '@kit/core';\n",
      'node_modules/kit/node_modules/@kit/core/package.json': '{"name":"@kit/core","main":"core.js"}',
      'node_modules/kit/node_modules/@kit/core/core.js': "export function stop() { return 'nested package'; }\n",
      run: '#!/usr/bin/env python3\nimport kit\n',
      'node_modules/kit/job.js': "export function runJob() { return 'npm source'; }\n",
      'a.ts': "import { runJob as start, stop } from 'kit';\nimport { x } from 'linked';\n",
      'a.py': 'import kit\n',
      'a.go': 'package a\nimport "example.com/Kit/job"\n',
      'go.mod': 'module a\nrequire (\n\texample.com/Kit v1.2.0 // indirect\n)\n',
      'src/lib.rs': 'use my_kit::Job;\n',
      'Cargo.lock': '[[package]]\nname = "my-kit"\nversion = "1.0.3"\n',
    });
    return { project, cache };
  }

  test.each([
    ['a.ts#start', 'npm source'],
    ['#start', 'npm source'],
    ['a.py#kit.run', 'python source'],
    ['a.ts#stop', 'nested package'],
    ['a.py#kit.stop', 'sibling package'],
    ['run#kit.run', 'python source'],
    ['a.go#job.Run', 'go source'],
    ['example.com/Kit/job#Run', 'go source'],
    ['src/lib.rs#Job::run', 'rust source'],
  ])('%s is followed to its source', async (target, expected) => {
    expect(await inspect(createDependencyProject().project, target)).toContain(expected);
  });

  test('can be searched but not written, and give no access to other files', async () => {
    const { project, cache } = createDependencyProject();
    const directory = cache.path('venv/lib/python3.15/site-packages/kit');
    expect(await inspect(project, directory, { pattern: 'def run' })).toContain('python source');
    await expect(project.call('change', { path: join(directory, 'job.py'), content: '' })).rejects.toThrow('outside');
    const outside = createProject(
      { 'package.json': '{"name":"linked"}', 'index.js': "export const x = 'private';\n" },
      { git: false, root: createTempDirectory() },
    );
    symlinkSync(outside.root, project.path('node_modules/linked'), 'junction');
    for (const target of ['a.ts#x', 'node_modules/linked/index.js', cache.path('cargo/credentials.txt')])
      expect(await inspect(project, target).catch(({ message }) => message)).not.toContain('private');
  });
});

describe('a script without an extension', () => {
  test.each([
    ['#!/bin/sh -e', 'greet() { :; }'],
    ['#!/usr/bin/env bash', 'greet() { :; }'],
    ['#! /usr/bin/python3.13', 'def greet(): ...'],
    ['#!/usr/bin/env -S uv run --script', 'def greet(): ...'],
    ['#!/usr/bin/env node', 'function greet() {}'],
    ['#!/usr/bin/env -S deno run', 'function greet(a: string) {}'],
    ['#!/usr/bin/env ruby', 'def greet; end'],
    ['#!/usr/bin/env lua5.4', 'function greet() end'],
  ])('is parsed by its shebang %s', async (shebang, code) => {
    const { declarations } = await parseSource('v1.2/bin/run', `${shebang}\n${code}\n`);
    expect(declarations.map(({ name }) => name)).toEqual(['greet']);
  });

  test.each([
    ['run', '#!/usr/bin/perl\nsub greet {}\n'],
    ['NOTES', 'greet() { :; }\n'],
  ])('%s is not parsed without a known interpreter', async (path, text) => {
    expect(await inspect(createProject({ [path]: text }, { git: false }), path, { view: 'outline' })).toContain(
      'does not parse',
    );
  });

  test('is read by symbol, is a caller, and follows a rename and a move', async () => {
    const script = '#!/usr/bin/env python3\nfrom cart import total\ndef main():\n    return total()\n';
    const project = createProject({ 'cart.py': 'def total(): ...\n', pay: script }, { git: false });
    expect(await inspect(project, '#main')).toContain('return total()');
    expect(await inspect(project, 'cart.py#total', { view: 'callers' })).toMatch(/^pay:3/m);
    await project.call('change', { path: 'cart.py', symbol: 'total', rename: 'amount' });
    await project.call('change', { path: 'cart.py', moveTo: 'bag.py' });
    expect(project.read('pay')).toBe(script.replace('cart', 'bag').replaceAll('total', 'amount'));
    expect(await findSyntaxErrors('pay', `${script}def (`)).not.toEqual([]);
  });
});
