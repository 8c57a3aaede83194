import { expect, test } from 'vitest';
import { compileAnchorGlob, createAnchorPathMatcher } from './match.ts';

test.each([
  ['src/a.ts', 'src/a.ts', true],
  ['src', 'src/deep/a.ts', true],
  ['src', 'srcs/a.ts', false],
  ['*.sql', 'db/.hidden/a.sql', true],
  ['src/*.ts', 'src/deep/a.ts', false],
])('anchor %s against %s is %s', (anchorPath, path, expected) => {
  expect(createAnchorPathMatcher([anchorPath])(anchorPath, path)).toBe(expected);
});

test('a literal path and a glob with more than 8 stars are not compiled', () => {
  expect(compileAnchorGlob('src/a.ts')).toBeUndefined();
  expect(compileAnchorGlob('*a'.repeat(9))).toBeUndefined();
  expect(compileAnchorGlob('*a'.repeat(8))('a'.repeat(8))).toBe(true);
});
