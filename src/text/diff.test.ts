import { expect, test } from 'vitest';
import { formatUnifiedDiff, listChangedLines, tryComputeHunks } from './diff.ts';

test('formats hunks with their context and ranges', () => {
  expect(formatUnifiedDiff('a\nb\nc\nd\n', 'a\nb\nC\nd\n', 1)).toEqual(['@@ -2,3 +2,3 @@', ' b', '-c', '+C', ' d']);
  expect(formatUnifiedDiff('', 'a\n', 1)).toEqual(['@@ -0,0 +1,1 @@', '+a']);
});

test('a difference past the edit limit is shown whole', () => {
  const generateText = (prefix) => Array.from({ length: 1600 }, (_, index) => `${prefix}${index}\n`).join('');
  const [before, after] = [generateText('old'), generateText('new')];
  expect(tryComputeHunks(before, after)).toBeUndefined();
  const lines = listChangedLines(before, after);
  expect([lines.length, lines[0], lines.at(-1)]).toEqual([3200, '-old0', '+new1599']);
});
