import { expect, test } from 'vitest';
import { splitLines } from '../../text/text-file.ts';
import { parseSource } from '../languages/parse.ts';
import { splitIntoSegments } from './segments.ts';

async function describeSegments(path, text) {
  const segments = splitIntoSegments(splitLines(text), await parseSource(path, text));
  return segments.map(({ first, last, kind, declaration }) => `${first}-${last} ${declaration?.name ?? kind}`);
}

test.each([
  ['a.py', '"""Doc."""\nimport os\nfrom a import (\n    b,\n    c,\n)\n\n\ndef f():\n    import re\n', '2-6'],
  ['a.go', '// License.\npackage a\n\nimport (\n\t"io"\n\n\t"os"\n)\n\nfunc f() {}\n', '4-8'],
  ['a.ts', "// License.\nimport {\n  a,\n} from 'a';\nconst b = require('b');\n\nfunction f() {}\n", '2-5'],
  ['a.rs', '//! Doc.\nuse std::{\n    io,\n};\n\nfn f() {}\n', '2-4'],
])('the import block of %s is one segment', async (path, text, range) => {
  expect((await describeSegments(path, text)).filter((segment) => segment.endsWith('imports'))).toEqual([
    `${range} imports`,
  ]);
});

const generateMethod = (name, lineCount) => `    def ${name}(self):\n${'        step()\n'.repeat(lineCount - 1)}`;

test('a short class is one segment, and a long one is split into its fields and methods', async () => {
  const createClass = (lineCount) =>
    `class Cart:\n    size = 0\n\n${generateMethod('add', 2)}\n${generateMethod('clear', lineCount)}`;
  expect(await describeSegments('a.py', createClass(2))).toEqual(['1-8 Cart']);
  expect(await describeSegments('a.py', createClass(100))).toEqual(['1-2 statements', '4-5 add', '7-106 clear']);
});

test('a long function is never split, and its nested functions are segments too', async () => {
  const text = `function outer() {\n${'  step();\n'.repeat(70)}  function inner() {\n    step();\n  }\n}\n`;
  expect(await describeSegments('a.js', text)).toEqual(['1-75 outer', '72-74 inner']);
});

test('a file without a parser is split at blank lines between top-level statements', async () => {
  const createTable = (name) => `CREATE TABLE ${name} (\n${'  id INT,\n'.repeat(12)}\n  size INT\n);\n`;
  expect(await describeSegments('a.sql', `${createTable('a')}\n${createTable('b')}`)).toEqual([
    '1-16 statements',
    '18-33 statements',
  ]);
});
