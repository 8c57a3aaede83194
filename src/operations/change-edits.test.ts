import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI_CALLER, createProject } from '../../test/support/project.ts';
import { parseArguments } from './arguments.ts';
import { loadOperation } from './tools.ts';

const createProjectWithoutGit = (files) => createProject(files, { git: false });
const catchError = (promise) => promise.then(expect.unreachable, (error) => error);

async function applyEdit(path, content, edit) {
  const project = createProjectWithoutGit({ [path]: content });
  const { text } = await project.call('change', { path, ...edit });
  return { text, content: project.read(path) };
}

describe('text appended to a container becomes its member', () => {
  const python = 'class T(TestCase):\n    def test_a(self):\n        pass\n\n\nmain()\n';
  const extendedPython = python.replace('pass\n', 'pass\n\n    def test_x(self):\n        pass\n');
  const rust = 'struct A {\n    n: u8\n}\n\nimpl A {\n    fn a() {}\n}\n';
  const extendedRust = rust.replace('a() {}\n', 'a() {}\n    fn b(&self) {}\n');
  test.each([
    ['a.py', python, 'T', '    def test_x(self):\n        pass', extendedPython],
    ['a.py', python, 'T', 'def test_x(self):\n    pass', extendedPython],
    ['a.py', 'class E(Base): pass\n', 'E', '    code = 1', 'class E(Base):\n    pass\n    code = 1\n'],
    ['a.py', 'class E:\r\n\tx = 1  # c\r\n', 'E', '\ty = 2', 'class E:\r\n\tx = 1  # c\r\n\ty = 2\r\n'],
    ['a.rs', rust, 'A', '    fn b(&self) {}', extendedRust],
    ['a.rs', rust, 'A[2]', '    fn b(&self) {}', extendedRust],
    ['a.rs', rust, 'A', '    m: u8,', rust.replace('u8\n', 'u8,\n    m: u8,\n')],
    ['a.rs', 'struct A;\n', 'A', '    fn b() {}', 'struct A;\n\nimpl A {\n    fn b() {}\n}\n'],
    ['a.kt', 'class A(val n: Int)\n', 'A', '  fun b() {}', 'class A(val n: Int) {\n  fun b() {}\n}\n'],
    ['a.rs', 'mod tests {}\n', 'tests', '    fn b() {}', 'mod tests {\n    fn b() {}\n}\n'],
    [
      'a.test.ts',
      "describe('cart', () => {\n  it('a', () => {});\n}, { retry: 1 });\n",
      'cart',
      "  it('b', () => {\n    run();\n  });",
      "describe('cart', () => {\n  it('a', () => {});\n\n  it('b', () => {\n    run();\n  });\n}, { retry: 1 });\n",
    ],
    ['a.js', 'export class A {\n  a() {}\n}\n', 'A', 'b() {}', 'export class A {\n  a() {}\n  b() {}\n}\n'],
    ['a.js', 'const o = {\n  a: 1,\n};\n', 'o', '  b: 2,', 'const o = {\n  a: 1,\n  b: 2,\n};\n'],
    ['A.java', 'class A {\n  int a;\n}\n', 'A', 'void b() {}', 'class A {\n  int a;\n  void b() {}\n}\n'],
    [
      'a.go',
      'package a\n\ntype A struct {\n\tn int\n}\n',
      'A',
      '\tm int',
      'package a\n\ntype A struct {\n\tn int\n\tm int\n}\n',
    ],
    ['a.cpp', 'class A {\npublic:\n  int a;\n};\n', 'A', '  int b;', 'class A {\npublic:\n  int a;\n  int b;\n};\n'],
    ['a.kt', 'class A {\n  fun a() {}\n}\n', 'A', '  fun b() {}', 'class A {\n  fun a() {}\n  fun b() {}\n}\n'],
    ['a.swift', 'class A {\n  func a() {}\n}\n', 'A', '  func b() {}', 'class A {\n  func a() {}\n  func b() {}\n}\n'],
    ['a.cs', 'class A\n{\n  int a;\n}\n', 'A', '  int b;', 'class A\n{\n  int a;\n  int b;\n}\n'],
    ['a.php', '<?php\nclass A {\n}\n', 'A', '  function b() {}', '<?php\nclass A {\n  function b() {}\n}\n'],
    [
      'a.rb',
      'class A\n  def a; end\n\n  private\n\n  def c; end\nend\n',
      'A',
      '  def b; end',
      'class A\n  def a; end\n  def b; end\n\n  private\n\n  def c; end\nend\n',
    ],
    ['a_spec.rb', "describe 'a' do\nend\n", 'a', "  it 'b' do\n  end", "describe 'a' do\n  it 'b' do\n  end\nend\n"],
  ])('%s %j %s %j', async (path, before, symbol, append, expected) => {
    const { text, content } = await applyEdit(path, before, { symbol, append });
    expect(content).toBe(expected);
    expect(text).toMatch(/\n(Added|Reindented) in /);
  });

  test('prepended text becomes the first member', async () => {
    const { content } = await applyEdit('a.py', 'class A:\n    """Doc."""\n    b = 2\n', {
      symbol: 'A',
      prepend: '    a = 1',
    });
    expect(content).toBe('class A:\n    """Doc."""\n    a = 1\n    b = 2\n');
  });

  test.each([
    ['a.py', 'class A:\n    pass\n', 'class B:\n    pass'],
    ['A.java', 'class A {\n}\n', 'class B {\n}'],
    ['a.go', 'package a\n\ntype A struct {\n}\n', 'func (a A) b() {\n}'],
  ])('an unindented declaration in %s follows the container', async (path, before, append) => {
    const { text, content } = await applyEdit(path, before, { symbol: 'A', append });
    expect(content).toBe(`${before}\n${append}\n`);
    expect(text).toMatch(/\nAdded outside \w+ A, /);
  });
});

describe('replacing a Python declaration keeps its docstring', () => {
  test.each([
    [
      'def f():\n    """Doc."""\n    return 0\n',
      'def f(x):\n    return x',
      'def f(x):\n    """Doc."""\n    return x\n',
    ],
    ['def f():\n\t"""Doc."""\n\treturn 0\n', 'def f(): return 1', 'def f():\n\t"""Doc."""\n\treturn 1\n'],
    ['def f(): "Doc."\n', 'def f(): return 1', 'def f():\n    "Doc."\n    return 1\n'],
    [
      'def f():\r\n    """A.\r\n\r\n    B.\r\n    """\r\n    return 0\r\n',
      'async def f(\n  x: int,\n) -> int:  # noqa\n  # Comment.\n  return x',
      'async def f(\r\n  x: int,\r\n) -> int:  # noqa\r\n  """A.\r\n\r\n  B.\r\n  """\r\n  # Comment.\r\n  return x\r\n',
    ],
    ['class f:\n    r"""Doc."""\n\n    x = 1\n', 'class f:\n    x = 2', 'class f:\n    r"""Doc."""\n\n    x = 2\n'],
    ['def f():\n    "Doc."\n', 'def f():\n    f"{g()}"', 'def f():\n    "Doc."\n    f"{g()}"\n'],
  ])('%j with %j', async (source, replace, expected) => {
    const { text, content } = await applyEdit('a.py', source, { symbol: 'f', replace });
    expect(content).toBe(expected);
    expect(text).toContain('Kept the docstring, a.py:1-');
  });

  test('and its decorators', async () => {
    const source = 'class A:\n    @cache\n    def f(self):\n        """Doc."""\n        return 0\n';
    const { text, content } = await applyEdit('a.py', source, { symbol: 'f', replace: 'def f(self): return 1' });
    expect(content).toBe(source.replace('0', '1'));
    expect(text).toContain('Kept the decorators and the docstring in class A, a.py:2-5:');
  });

  test.each(['def f():\n    # Comment.\n    """New."""', 'def f(): "New."', 'f = 1'])(
    'except with %j',
    async (replace) => {
      const { content } = await applyEdit('a.py', 'def f():\n    """Doc."""\n', { symbol: 'f', replace });
      expect(content).toBe(`${replace}\n`);
    },
  );
});

describe('the reply shows a result that the edit does not state', () => {
  const python = 'class A:\n    @cache\n    def a(self):\n        return 1\n';

  test('with its line numbers after later edits', async () => {
    const edits = [{ symbol: 'a', append: 'def b():\n    return 2' }, { prepend: 'import os' }];
    expect((await applyEdit('a.py', python, { edits })).text).toMatch(
      /\nReindented in class A, a\.py:7-8:\n {4}def b\(\):\n {8}return 2$/,
    );
  });

  test('kept decorators', async () => {
    const { text } = await applyEdit('a.py', python, { symbol: 'a', replace: '    def a(self):\n        return 2' });
    expect(text).toContain('Kept the decorators in class A, a.py:2-4:\n    @cache\n    def a');
  });

  test('the scope of indented text at the end of a file', async () => {
    const { text } = await applyEdit('a.py', `${python}if x:\n    main()\n`, { append: '    def test_x(self): pass' });
    expect(text).toContain(
      'Added outside any declaration, a.py:4-7:\n        return 1\nif x:\n    main()\n    def test_x',
    );
  });

  test('and nothing for text that is written as given', async () => {
    const { text } = await applyEdit('a.py', python, { symbol: 'a', append: '    def b(self):\n        return 2' });
    expect(text).toBe('Applied c1: a.py:5-7 +3 -0');
  });
});

describe('literals keep their bytes', () => {
  // `·` marks the indentation that each line of code gains.
  test.each([
    ['a.rs', 'impl A {\n  fn f() {}\n}\n', '·fn f() {\n·  let s = "a\n b\n";\n·  let r = r#"c\n"d"#;\n·}'],
    ['a.rb', 'class A\n  def f; end\nend\n', '·def f\n·  a(<<ONE, <<~TWO)\nx\nONE\n   y\n  TWO\n·  %q(a\nb)\n·end'],
    [
      'a.php',
      '<?php\nclass A {\n  function f() {}\n}\n',
      "·function f() {\n·  $a = <<<X\n a\n\nX;\n·  $b = 'c\nd';\n·}",
    ],
    [
      'a.py',
      'class A:\n  def f(): pass\n',
      '·def f():\n·  """Doc\n·  text."""\n·  g(\n·    """a\nb""",\n·    "c\\\nd"\n·    "e")',
    ],
    ['a.ts', 'class A {\n  f() {}\n}\n', '·f() {\n·  g(/`/); // `\n·  return `a\n${`b\nc`}\nd`;\n·}'],
    ['A.java', 'class A {\n  void f() {}\n}\n', '·void f() {\n·  g(\n·    """\n a\n""");\n·}'],
    ['a.cs', 'class A {\n  void f() {}\n}\n', '·void f() {\n·  g(@"a\nb", $@"c\n{d}", """\n e\n """);\n·}'],
    ['a.cpp', 'class A {\n  void f() {}\n};\n', '·void f() {\n·  g(R"(a\nb)", "c\\\nd");\n·}'],
    ['a.kt', 'class A {\n  fun f() {}\n}\n', '·fun f() {\n·  g(\n·    """a\nb""")\n·}'],
    ['a.swift', 'class A {\n  func f() {}\n}\n', '·func f() {\n·  g("""\na\n""", #"""\nb\n"""#)\n·}'],
  ])('%s', async (path, before, code) => {
    const { content, text } = await applyEdit(path, before, { symbol: 'f', replace: code.replaceAll('·', '') });
    expect(content).toBe(before.replace(/^ {2}.*/m, () => code.replaceAll('·', '  ')));
    expect(text).not.toContain('SYNTAX ERROR');
  });

  test('when code is dedented', async () => {
    const replace = '\tfunc f() {\n\t\tg(`a\n\tb`)\n\t}';
    const { content } = await applyEdit('a.go', 'package a\n\nfunc f() {}\n', { symbol: 'f', replace });
    expect(content).toBe('package a\n\nfunc f() {\n\tg(`a\n\tb`)\n}\n');
  });

  test('a Ruby constant includes its heredoc', async () => {
    const ruby = 'A = <<~X\n  a\nX\nB = 2\n';
    expect((await applyEdit('a.rb', ruby, { symbol: 'A', delete: true })).content).toBe('B = 2\n');
    expect((await applyEdit('a.rb', ruby, { symbol: 'A', append: 'C = 3' })).content).toBe(
      ruby.replace('B', 'C = 3\nB'),
    );
  });
});

describe('a statement with several names', () => {
  test.each([
    ['a.py', 'A = B = 3\n', 'A', 'B = 3\n'],
    ['a.py', 'A = B = C = 3\n', 'B', 'A = C = 3\n'],
    ['a.rb', 'A = B = 3\n', 'A', 'B = 3\n'],
  ])('%s: %j loses only %s', async (path, before, symbol, expected) =>
    expect((await applyEdit(path, before, { symbol, delete: true })).content).toBe(expected),
  );

  test.each([
    ['a.py', 'A = B = 3\n', { symbol: 'A', replace: 'A = 4' }],
    ['a.py', 'A = B = 3\n', { symbol: 'B', replace: 'B = 4' }],
    ['a.py', 'A = B = 3\n', { symbol: 'B', prepend: 'C = 4' }],
    ['a.js', 'exports.a = exports.b = () => 1;\n', { symbol: 'b', delete: true }],
    ['a.py', 'a, b = c = 1, 2\n', { symbol: 'a', delete: true }],
    ['a.js', 'var a = b = 3;\n', { symbol: 'a', delete: true }],
    ['a.c', 'struct point { int x; } origin;\n', { symbol: 'origin', delete: true }],
  ])('%s: %j refuses %j', async (path, before, edit) =>
    expect((await catchError(applyEdit(path, before, edit))).code).toBe('shared_statement'),
  );

  test('can be replaced as a whole', async () =>
    expect((await applyEdit('a.py', 'A = B = 3\n', { symbol: 'A', replace: 'A = B = 4' })).content).toBe(
      'A = B = 4\n',
    ));
});

describe('regular expressions', () => {
  test.each([
    [
      'f(1, 2)\r\nf(3, 4)\r\n',
      String.raw`\((\d), (?<b>\d)\)$`,
      '($<b>, $10, $$, $9)',
      'f(2, 10, $, $9)\r\nf(4, 30, $, $9)\r\n',
    ],
    ['Ab\n', '(?i)(a)(b)', String.raw`\2\1`, 'bA\n'],
    ['a\nb\n', '^', '# ', '# a\n# b\n'],
  ])('%j %s', async (before, find, replace, expected) =>
    expect((await applyEdit('a.txt', before, { find, replace, regex: true, all: true })).content).toBe(expected),
  );

  test('match within a symbol, and the reply shows the line', async () => {
    const edit = { symbol: 'b', find: String.raw`\d`, replace: '[$&]', regex: true };
    expect(await applyEdit('a.py', 'a = 1\nb = 2\n', edit)).toEqual({
      content: 'a = 1\nb = [2]\n',
      text: 'Applied c1: a.py:2 +1 -1\nReplaced 1 match in 1 file:\na.py:2: b = [2]',
    });
  });

  test.each([
    ['a.txt', 'a', 'several_matches'],
    ['a.txt', 'z', 'no_match'],
    ['a.txt', '(', 'bad_input'],
    ['a.txt', '.$', 'bad_input'],
    ['a.txt', '(a+)+b', 'slow_pattern'],
    ['.env', '^a', 'bad_input'],
  ])('%s %s is refused with %s', async (path, find, code) => {
    const edit = { find, replace: 'x', regex: true };
    expect((await catchError(applyEdit(path, `${'a'.repeat(60)}😀`, edit))).code).toBe(code);
  });
});

describe('a glob', () => {
  const files = { '.gitignore': 'out\n', 'a.js': 'f(1); f(2);\r\n', 'src/b.js': 'f(3);\n', 'c.txt': 'f(4);\n' };

  test('replaces in every file that git does not ignore, including those of earlier edits', async () => {
    const project = createProject({ ...files, 'out/d.js': 'f(5);\n', 'e.js': 'f(\0' });
    const edits = [
      { path: 'new.js', content: 'f(6);\n' },
      { path: '**/*.js', find: 'f(', replace: '$&(' },
    ];
    const { text } = await project.call('change', { edits });
    expect(['a.js', 'src/b.js', 'new.js', 'c.txt', 'out/d.js'].map((path) => project.read(path)).join('')).toBe(
      '$&(1); $&(2);\r\n$&(3);\n$&(6);\nf(4);\nf(5);\n',
    );
    expect(text).toMatch(/Replaced 4 matches in 3 files.*\nsrc\/b\.js:1: \$&\(3\);\nNot searched .*: e\.js$/s);
  });

  test('yields to a file of that name, and refuses no match', async () => {
    const project = createProjectWithoutGit({ '[id].js': 'a', 'i.js': 'a' });
    await project.call('change', { path: '[id].js', find: 'a', replace: 'b' });
    expect([project.read('[id].js'), project.read('i.js')]).toEqual(['b', 'a']);
    expect((await catchError(project.call('change', { path: '*.js', find: 'z', replace: '' }))).code).toBe('no_match');
    expect((await catchError(project.call('change', { path: '*.go', find: 'z', replace: '' }))).code).toBe('not_found');
  });
});

describe('a refused batch', () => {
  const edits = [
    { path: 'a.txt', append: 'zebra crossing' },
    { path: 'a.txt', find: 'onne', replace: '1' },
    { path: 'a.txt', prepend: 'start' },
    { path: 'b.txt', contnet: 'b' },
  ];
  async function holdBatch(project = createProjectWithoutGit({ 'a.txt': 'one\n' })) {
    const { message } = await catchError(project.call('change', { edits }));
    const reference = { reapply: message.match(/reapply:"(\w+)"/)[1] };
    return { project, message, reference, directory: join(project.base.stateDir, 'held-edits') };
  }

  test('names every refused edit, and applies once with their corrections in their positions', async () => {
    const { project, message, reference } = await holdBatch();
    expect(message).toMatch(/^Edit 2 of 4 failed.*\nEdit 4 of 4 failed.*Did you mean content\?\n2 other edits held/s);
    expect(project.read('a.txt')).toBe('one\n');
    const retry = { edits: [reference, { path: 'a.txt', prepend: 'second' }, { path: 'b.txt', content: 'b' }] };
    await project.call('change', { ...retry, dryRun: true });
    await project.call('change', retry);
    expect([project.read('a.txt'), project.read('b.txt')]).toEqual(['start\nsecond\none\nzebra crossing\n', 'b']);
    expect((await catchError(project.call('change', retry))).code).toBe('not_found');
  });

  test('says which edits got no correction', async () => {
    const { project, reference } = await holdBatch();
    expect((await project.call('change', reference)).text).toContain('no correction: refused edit 2, 4.');
  });

  test('is bounded in number and age', async () => {
    const { project, directory } = await holdBatch();
    for (let index = 0; index < 12; index++) await holdBatch(project);
    expect(readdirSync(directory)).toHaveLength(10);
    for (const name of readdirSync(directory)) utimesSync(join(directory, name), 1, 1);
    await holdBatch(project);
    expect(readdirSync(directory)).toHaveLength(1);
  });

  test('is erased by forget', async () => {
    const { project, directory } = await holdBatch();
    await project.call('memory.forget', { text: 'zebra crossing', yes: true }, CLI_CALLER);
    expect(readdirSync(directory)).toEqual([]);
  });
});

describe('placeholders and aliases', () => {
  const strings = ['path', 'slot', 'symbol', 'find', 'replace', 'append', 'prepend', 'content', 'moveTo', 'rename'];
  const unusedFields = { ...Object.fromEntries(strings.map((name) => [name, ''])), all: false, delete: false };

  test.each([
    [{ find: 'a = 1', replace: 'c = 3' }, 'c = 3\nb = 2\n'],
    [{ find: 'a = 1\n' }, 'b = 2\n'],
    [{ find: 'a = 1\n', delete: true }, 'b = 2\n'],
    [{ symbol: 'a' }, 'b = 2\n'],
    [{ symbol: 'b', append: 'c = 3' }, 'a = 1\nb = 2\nc = 3\n'],
    [{ oldText: '1', newText: '3' }, 'a = 3\nb = 2\n'],
    [{ path: '', file_path: 'a.py', old_string: ' ', new_string: '', replace_all: true }, 'a=1\nb=2\n'],
    [{}, ''],
  ])('%j', async (fields, expected) => {
    const edits = [{ ...unusedFields, path: 'a.py', ...fields }, unusedFields];
    const request = { ...unusedFields, edits, verify: '', ship: '', timeout: 0, autoRevert: false };
    expect((await applyEdit('a.py', 'a = 1\nb = 2\n', request)).content).toBe(expected);
  });

  test('an alias that contradicts its field is refused', async () => {
    const edits = [{ find: 'a', oldText: 'b', replace: 'c' }];
    expect((await catchError(applyEdit('a.txt', 'ab', { edits }))).message).toContain('no field oldText');
  });

  test('empty edits with verify run the command, and empty content creates a file', async () => {
    const project = createProjectWithoutGit({});
    expect((await project.call('change', { edits: [], verify: 'exit 0' })).text).toMatch(/^No edits\.\nPASS/);
    await project.call('change', { edits: [], path: 'a.txt', content: '' });
    expect(project.read('a.txt')).toBe('');
    expect((await catchError(project.call('change', { edits: [] }))).code).toBe('bad_input');
  });

  test.each([
    ['explore', { intent: '', paths: [''], budget: 0 }, {}],
    ['inspect', { paths: [], view: '', pattern: '', budget: 0 }, { paths: ['.'] }],
    ['verify', { command: 'x', handle: '', cwd: '', timeout: 0, checkpoint: '' }, { command: 'x' }],
    ['ship', { summary: 'x', unverified: false }, { summary: 'x' }],
    ['recall', { query: 'x', type: '', scope: '', limit: 0, budget: 0 }, { query: 'x', limit: 10 }],
    ['remember', { facts: [{ text: '', type: '' }], text: '', about: [], journal: 'x' }, { journal: 'x' }],
    ['ops', { action: 'x', args: { keep: 0 } }, { action: 'x', args: { keep: 0 } }],
    ['journal.archive', { keep: 0 }, { keep: 0 }],
    ['task.edit', { task: 'x', notes: '', after: [] }, { task: 'x', notes: '', after: [] }],
  ])('%s %j', async (name, rawArguments, expected) =>
    expect(parseArguments(await loadOperation(name), rawArguments, () => false)).toEqual(expected),
  );
});
