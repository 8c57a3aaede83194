import { expect, test } from 'vitest';
import {
  formatFrontMatter,
  matchLineEndings,
  parseFrontMatter,
  parseLenientYaml,
  updateFrontMatter,
} from './front-matter.ts';
import { splitFrontMatter } from './front-matter-split.ts';

test.each([
  ['LF', '---\na: 1\n---\n', 'a: 1\n', 'body\n---\n'],
  ['a BOM, CRLF and trailing spaces', '\ufeff--- \r\na: 1\r\n---\t\r\n', 'a: 1\r\n', '\r\nbody'],
  ['leading blank lines', '\n\n---\na: 1\n---\n', 'a: 1\n', 'body'],
  ['a document end marker', '---\na: 1\n...\n', 'a: 1\n', 'body'],
  ['no keys', '---\n---\n', '', 'body\n---\n'],
  ['no final line ending', '---\na: b ---\n---', 'a: b ---\n', ''],
  ['no front matter', '', '', 'body\n---\na: 1\n---\n'],
  ['thematic breaks after a blank line', '', '', '\n---\nprose\n---\n'],
])('splits text with %s', (_name, head, yaml, body) => {
  expect(splitFrontMatter(head + body)).toEqual({ head, yaml, body, isUnclosed: false });
});

test('reports unclosed and invalid front matter', () => {
  expect(parseFrontMatter('---\na: 1\nbody')).toMatchObject({ isUnclosed: true, body: '---\na: 1\nbody' });
  expect(parseFrontMatter('---\n- a\n---\n').error).toBe('it is not a mapping');
  expect(parseFrontMatter('---\na: 1\na: 2\n---\n').error).toBe('Map keys must be unique at line 2, column 1');
  expect(parseFrontMatter('body').error).toBeUndefined();
});

test('parseLenientYaml reads invalid YAML as strings', () => {
  expect(parseLenientYaml('always: true\n')).toEqual({ always: true });
  expect(parseLenientYaml('globs: *.ts\nname: "x"\n')).toEqual({ globs: '*.ts', name: 'x' });
});

test('an update keeps comments, key order and the style of unchanged values', () => {
  const { document } = parseFrontMatter('---\n# note\nb: [ x ] # why\na: 1\nold: 1\n---\n');
  const updated = updateFrontMatter(document, { a: 2, b: ['x'], old: undefined, added: 'y' });
  expect(formatFrontMatter(updated)).toBe('---\n# note\nb: [ x ] # why\na: 2\nadded: y\n---\n');
});

test('an update creates missing front matter, and keeps a lone comment', () => {
  expect(formatFrontMatter(updateFrontMatter(undefined, { a: 1 }))).toBe('---\na: 1\n---\n');
  const { document } = parseFrontMatter('---\n# note\n---\n');
  expect(formatFrontMatter(updateFrontMatter(document, { a: 1 }))).toBe('---\n# note\n\na: 1\n---\n');
});

test('matchLineEndings follows the original', () => {
  expect(matchLineEndings('a\nb\r\n', 'x\r\n')).toBe('a\r\nb\r\n');
  expect(matchLineEndings('a\nb\r\n', 'x\n')).toBe('a\nb\n');
});
