import { expect, test } from 'vitest';
import { getPathCatalog, memoizeByPaths } from './path-catalog.ts';

const createFile = (path, minified = false) => ({ path, size: 1, hash: path, searchable: true, length: 1, minified });

test('a value that depends on paths survives an edit, but not a rename or a change of role', () => {
  const describeFiles = memoizeByPaths(({ entries }) => entries.map(({ file, role }) => `${file.path} ${role}`));
  const unchangedFile = createFile('a.js');
  const describeWith = (file) => describeFiles(getPathCatalog([unchangedFile, file]));
  const description = describeWith(createFile('b.js'));
  expect(describeWith(createFile('b.js'))).toBe(description);
  expect(describeWith(createFile('b.js', true))).toEqual(['a.js source', 'b.js derived']);
  expect(describeWith(createFile('c.js', true))).toEqual(['a.js source', 'c.js derived']);
});

test.each([
  ['Shop/cart/total.py', ['shop', 'cart', 'total'], ['total'], ['shop', 'cart']],
  ['Shop/cart/__init__.py', ['shop', 'cart'], ['cart'], ['shop']],
  ['index.ts', ['index'], ['index'], []],
])('the module, name and directory of %s', (path, module, nameTerms, directoryTerms) => {
  expect(getPathCatalog([createFile(path)]).entries[0]).toMatchObject({ module, nameTerms, directoryTerms });
});
