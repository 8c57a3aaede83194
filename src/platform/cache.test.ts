import { expect, test } from 'vitest';
import { memoize } from './cache.ts';

test('memoize keeps a key that is in use, and evicts the others past maxEntries', () => {
  const computedKeys: string[] = [];
  const getLength = memoize(4, (key) => computedKeys.push(key) && key.length);
  const longKey = 'a key of more than thirteen characters';
  for (const key of ['a', 'b', 'c', 'd', 'e', 'a']) expect([getLength(longKey), getLength(key)]).toEqual([38, 1]);
  expect(computedKeys).toEqual([longKey, 'a', 'b', 'c', 'd', 'e', 'a']);
});
