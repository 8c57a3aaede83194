import { expect, test } from 'vitest';
import { computeBm25Tf, computeIdf, computeNormalizedBm25Tf } from './bm25.ts';

test.each([
  [0, 9, 20],
  [1, 2, 2],
  [9, 9, 20 / 19],
])('the idf of a term in %i of %i documents is ln(%d)', (documentFrequency, documentCount, expected) => {
  expect(computeIdf(documentFrequency, documentCount)).toBeCloseTo(Math.log(expected), 12);
});

test.each([
  { count: 0, lengthRatio: 1, b: 0.75, expected: 0 },
  { count: 1, lengthRatio: 1, b: 0.75, expected: 1 },
  { count: 3, lengthRatio: 2, b: 0.5, expected: 1.375 },
  { count: 1, lengthRatio: 50, b: 0, expected: 1 },
  { count: 1e15, lengthRatio: 1, b: 0.75, expected: 2.2 },
])('tf is $expected for count $count, length ratio $lengthRatio and b $b', ({ count, lengthRatio, b, expected }) => {
  expect(computeBm25Tf(count, lengthRatio, b)).toBeCloseTo(expected, 12);
  expect(computeNormalizedBm25Tf(count, lengthRatio, b)).toBeCloseTo(expected / 2.2, 12);
});

test('b defaults to 0.75', () => {
  expect(computeBm25Tf(1, 3)).toBeCloseTo(0.55, 12);
});
