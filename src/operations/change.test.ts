import { chmodSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createProject, createTempDirectory } from '../../test/support/project.ts';
import { toCtxosError } from '../platform/errors.ts';

const createProjectWithoutGit = (files) => createProject(files, { git: false });
const encodeLatin1 = (text) => Buffer.from(text, 'latin1');

async function applyEditAndRead(name, content, edit) {
  const project = createProjectWithoutGit({ [name]: content });
  await project.call('change', { path: name, ...edit });
  return project.read(name, Buffer.isBuffer(content) ? 'latin1' : 'utf8');
}

describe('text edits preserve all other bytes', () => {
  test.each([
    [
      'mixed line endings',
      'red\r\ngreen\r\nblue\npink\r\n',
      { find: 'red\ngreen', replace: 'red\nlime' },
      'red\r\nlime\r\nblue\npink\r\n',
    ],
    [
      'unchanged lines keep their line endings',
      'a\r\nb\nc\r\n',
      { find: 'a\nb\nc', replace: 'x\nb\ny\nz' },
      'x\r\nb\ny\r\nz\r\n',
    ],
    ['CRLF input for an LF file', 'a\nb\n', { find: 'a\r\nb', replace: 'a\r\nc\r\nd' }, 'a\nc\nd\n'],
    [
      'a byte order mark',
      '\ufeffusing Shop;\n',
      { find: 'using Shop;', replace: 'using Store;' },
      '\ufeffusing Store;\n',
    ],
    ['prepending after the byte order mark', '\ufeffb\r\n', { prepend: 'a' }, '\ufeffa\r\nb\r\n'],
    [
      'dollar sequences',
      'echo todo\necho todo\n',
      { find: 'echo todo', replace: `echo $$ $'a' "$&"`, all: true },
      `echo $$ $'a' "$&"\n`.repeat(2),
    ],
    ['a whole file', '\ufeffa\r\nb\r\n', { content: 'a\nc\n' }, '\ufeffa\r\nc\r\n'],
    ['appending to an unterminated line', 'a', { append: 'b' }, 'a\nb'],
    ['prepending to a script', '#!/bin/sh\nls\n', { prepend: 'set -e' }, '#!/bin/sh\nset -e\nls\n'],
    ['astral characters', '😀😁', { find: '😁', replace: '😂' }, '😀😂'],
  ])('%s', async (_, before, edit, after) => expect(await applyEditAndRead('a.txt', before, edit)).toBe(after));

  test('Latin-1', async () => {
    const latin1Source = encodeLatin1('<?php\n$name = "café"; $max = 3;\n');
    expect(await applyEditAndRead('menu.php', latin1Source, { find: '$max = 3', replace: '$max = 4' })).toBe(
      '<?php\n$name = "café"; $max = 4;\n',
    );
    const displayedEdit = { find: '$name = "caf\ufffd"; $max = 3', replace: '$title = "caf\ufffd"; $max = 5' };
    expect(await applyEditAndRead('menu.php', latin1Source, displayedEdit)).toBe('<?php\n$title = "café"; $max = 5;\n');
    await expect(applyEditAndRead('menu.php', latin1Source, { find: '3', replace: '"€"' })).rejects.toMatchObject({
      code: 'encoding',
    });
    await expect(applyEditAndRead('menu.php', latin1Source, { find: '3', replace: '"\ufffd"' })).rejects.toMatchObject({
      code: 'encoding',
    });
  });

  test('modes and links, also after an undo', async () => {
    const project = createProjectWithoutGit({
      'ship.sh': 'a\n',
      'local.ini': 'a\n',
      'real.txt': 'a\n',
      'one.txt': 'a\n',
    });
    chmodSync(project.path('ship.sh'), 0o755);
    chmodSync(project.path('local.ini'), 0o600);
    symlinkSync('real.txt', project.path('link.txt'));
    linkSync(project.path('one.txt'), project.path('two.txt'));
    const readFileState = () => [
      statSync(project.path('ship.sh')).mode & 0o777,
      statSync(project.path('local.ini')).mode & 0o777,
      lstatSync(project.path('link.txt')).isSymbolicLink(),
      project.read('real.txt'),
      project.read('two.txt'),
    ];
    await project.call('change', {
      edits: ['ship.sh', 'local.ini', 'link.txt', 'one.txt'].map((path) => ({ path, find: 'a', replace: 'b' })),
    });
    expect(readFileState()).toEqual([0o755, 0o600, true, 'b\n', 'b\n']);
    await project.call('change.undo');
    expect(readFileState()).toEqual([0o755, 0o600, true, 'a\n', 'a\n']);
  });
});

describe('symbol edits', () => {
  const python = 'class Tax:\n    @cache\n    def rate(self):\n        return 1\n';
  const java =
    'class Till {\n  /** Adds. */\n  @Override\n  int add(int n) {\n    return n;\n  }\n\n  int add(String code) {\n    return 0;\n  }\n}\n';
  test.each([
    [
      'a constant',
      'a.ts',
      'export const LIMIT = 5;\n',
      'LIMIT',
      'export const LIMIT = 8;',
      'export const LIMIT = 8;\n',
    ],
    ['keeps the decorator', 'a.py', python, 'rate', 'def rate(self):\n    return 2', python.replace('1', '2')],
    [
      'includes the decorator',
      'a.py',
      python,
      'Tax.rate',
      '@cache\ndef rate(self):\n    return 2\n',
      python.replace('1', '2'),
    ],
    ['already indented', 'a.py', python, 'rate', '    def rate(self):\n        return 2', python.replace('1', '2')],
    [
      'indented from the second line',
      'a.py',
      python,
      'rate',
      'def rate(self):\n        return 2',
      python.replace('1', '2'),
    ],
    [
      'includes only a doc comment',
      'T.java',
      java,
      'Till.add[1]',
      '/** Sums. */\nint add(int n) {\n  return n;\n}',
      java.replace('Adds', 'Sums'),
    ],
    [
      'includes only an annotation',
      'T.java',
      java,
      'add(int)',
      '@Deprecated\nint add(int n) {\n  return n;\n}',
      java.replace('Override', 'Deprecated'),
    ],
    ['removes', 'T.java', java, 'add(String)', '', java.replace(/\n {2}int add\(String[^}]*}\n/, '')],
    [
      'in CRLF',
      'a.ts',
      '/** é */\r\nfunction a() {\r\n}\r\n',
      'a',
      'function a() {\n  b();\n}',
      '/** é */\r\nfunction a() {\r\n  b();\r\n}\r\n',
    ],
    [
      'does not reindent a template literal',
      'a.ts',
      'class A {\n  b() {}\n}\n',
      'b',
      'b() {\n  return `x\ny`;\n}',
      'class A {\n  b() {\n    return `x\ny`;\n  }\n}\n',
    ],
  ])('%s', async (_, name, before, symbol, replace, after) =>
    expect(await applyEditAndRead(name, before, { symbol, replace })).toBe(after),
  );

  test('siblings get the spacing and indentation of the adjacent declaration', async () => {
    const added = 'def total(self):\n    return 3';
    expect(await applyEditAndRead('a.py', python, { symbol: 'rate', append: added })).toBe(
      `${python}\n    def total(self):\n        return 3\n`,
    );
    expect(await applyEditAndRead('a.py', python, { symbol: 'rate', prepend: added })).toBe(
      python.replace('    @', '    def total(self):\n        return 3\n\n    @'),
    );
  });

  test('an ambiguous overload is rejected with unique selectors', async () => {
    const { code, message } = await applyEditAndRead('T.java', java, { symbol: 'Till.add', replace: 'x' }).catch(
      (error) => error,
    );
    expect(code).toBe('ambiguous_symbol');
    const selector = message.split('\n')[2].split(' ')[0];
    expect(await applyEditAndRead('T.java', java, { symbol: selector, find: '0', replace: '7' })).toBe(
      java.replace('0', '7'),
    );
  });

  test('only a syntax error that the edit adds is reported', async () => {
    const project = createProjectWithoutGit({ 'a.ts': 'const a = 1;\nfunction b() {\n  return 2;\n}\n' });
    const result = await project.call('change', { path: 'a.ts', find: 'a = 1', replace: 'a = (1' });
    expect(result).toMatchObject({ failed: true, text: expect.stringMatching(/SYNTAX ERROR a\.ts:1:\d+/) });
    expect(await project.call('change', { path: 'a.ts', find: '2', replace: '3' })).toMatchObject({
      failed: false,
      text: 'Applied c2: a.ts:3 +1 -1',
    });
  });
});

describe('slots', () => {
  const code = 'export function shippingFee(kg: number) {\n  return kg * 2;\n}\n';
  const createFeeSource = (factor) => code.replace('2', factor).trim();
  const allocateSlot = async (project, agent) =>
    (await project.call('explore', { intent: 'fix shippingFee' }, { agent })).text.match(/\[(S\d+)\]/)[1];

  test('follow their symbol through moved lines, own edits, a rename and a move', async () => {
    const project = createProjectWithoutGit({ 'fee.ts': code });
    const slot = await allocateSlot(project, 'agent-1');
    project.write({ 'fee.ts': `// new\n\n\n${code}` });
    await project.call('change', { slot, replace: createFeeSource('3').replace('shippingFee', 'postage') });
    await project.call('change', { path: 'fee.ts', find: '3', replace: '4' });
    await project.call('change', { path: 'fee.ts', moveTo: 'src/fee.ts' });
    await project.call('change', { slot, replace: createFeeSource('5') });
    expect(project.read('src/fee.ts')).toBe(`// new\n\n\n${createFeeSource('5')}\n`);
  });

  test("reject an edit after another agent's edit, and show the current code", async () => {
    const project = createProjectWithoutGit({ 'fee.ts': code });
    const [firstSlot, secondSlot] = [await allocateSlot(project, 'agent-1'), await allocateSlot(project, 'agent-2')];
    expect(firstSlot).not.toBe(secondSlot);
    await project.call('change', { slot: secondSlot, replace: createFeeSource('7') }, { agent: 'agent-2' });
    await expect(project.call('change', { slot: firstSlot, replace: createFeeSource('9') })).rejects.toMatchObject({
      code: 'stale_slot',
      message: expect.stringContaining('kg * 7'),
    });
    expect(project.read('fee.ts')).toContain('kg * 7');
    await project.call('change', { slot: firstSlot, replace: createFeeSource('9') });
    expect(project.read('fee.ts')).toContain('kg * 9');
  });
});

describe('a rejected change writes nothing', () => {
  test.each([
    [
      { path: 'Makefile', find: 'all:\n    cc app.c', replace: 'all:\n    cc b.c' },
      'no_match',
      /tabs where find has spaces.*\nMakefile:1-2\nall:\n\tcc app\.c/,
    ],
    [{ path: 'cart.ts', find: 'const totl = 1', replace: '' }, 'no_match', /cart\.ts:1-1\nconst total = 1;/],
    [{ path: 'cart.ts', find: 'const', replace: 'let' }, 'several_matches', /cart\.ts:1 .*\ncart\.ts:2 /],
    [{ path: '.env', find: 'KEY=hunter', replace: '' }, 'no_match', /^(?!.*swordfish)/s],
    [{ path: 'cart.ts', symbol: 'totl', replace: '' }, 'no_symbol', /Did you mean total/],
    [{ path: 'crat.ts', append: 'x' }, 'not_found', /Did you mean cart\.ts/],
    [{ path: 'cart.ts', find: 'total' }, 'bad_input', /find requires replace/],
    [{ path: 'cart.ts', content: 'x', delete: true }, 'bad_input', /cannot be combined/],
    [{ path: 'cart.ts', content: 'x', dry_run: true }, 'bad_input', /Did you mean dryRun/],
    [{ path: 'cart.ts', content: 'x', autoRevert: true }, 'bad_input', /needs a verify/],
    [{ path: 'cart.ts', moveTo: 'Makefile' }, 'exists', /already exists/],
    [{ path: 'cart.ts/a.ts', content: 'x' }, 'bad_path', /./],
    [{ path: '../out.ts', content: 'x' }, 'outside_base', /outside/],
    [{ path: 'away/out.ts', content: 'x' }, 'outside_base', /links to/],
    [{ path: '.git/hooks/pre-commit', content: 'x' }, 'git_folder', /\.git/],
    [{ path: '.agent-context/context_manifest.yaml', content: 'x' }, 'governed_file', /memory store/],
    [
      {
        edits: [
          { path: 'tax.ts', content: 'x' },
          { path: 'cart.ts', append: 'y' },
          { path: 'Makefile', find: 'zzz', replace: '' },
        ],
      },
      'no_match',
      /^Edit 3 of 3/,
    ],
  ])('%j', async (input, code, message) => {
    const project = createProject({
      Makefile: 'all:\n\tcc app.c\n',
      'cart.ts': 'const total = 1;\nconst tax = 2;\n',
      '.env': 'KEY=swordfish\n',
    });
    const outsideDirectory = createTempDirectory();
    symlinkSync(outsideDirectory, project.path('away'));
    project.commit();
    const thrownError = toCtxosError(await project.call('change', input).catch((error) => error));
    expect(thrownError).toMatchObject({ code, message: expect.stringMatching(message) });
    expect([project.git('status', '--porcelain', '--ignored'), readdirSync(outsideDirectory)]).toEqual(['', []]);
  });
});

test('dryRun returns the diff, with credentials masked', async () => {
  const project = createProjectWithoutGit({ 'a.txt': 'one\ntwo\n', '.env': 'KEY=swordfish\nPORT=1\n' });
  const edits = [
    { path: 'a.txt', find: 'two', replace: '2' },
    { path: '.env', append: 'NEW=marlin' },
  ];
  const { text } = await project.call('change', { edits, dryRun: true });
  expect(text).toContain('--- a.txt\n+++ a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2');
  expect(text).not.toMatch(/swordfish|marlin/);
  expect(project.read('a.txt')).toBe('one\ntwo\n');
});

test('ten concurrent edits to one file are all applied', async () => {
  const flags = Array.from({ length: 10 }, (_, index) => `flag${index} = false`);
  const project = createProjectWithoutGit({ 'flags.txt': flags.join('\n') });
  const servers = [await project.mcp(), await project.mcp()];
  await Promise.all(
    flags.map((find, index) =>
      servers[index % 2].call('change', { path: 'flags.txt', find, replace: find.replace('false', 'true') }),
    ),
  );
  expect(project.read('flags.txt')).toBe(flags.join('\n').replaceAll('false', 'true'));
});
