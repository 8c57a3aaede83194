import { expect, test } from 'vitest';
import { getMinConfidence, removeProcessSentences } from './prompt-context-filter.ts';

const isSearched = (text, isFirst) => getMinConfidence({ text, isFirst }) !== undefined;

test.each([
  'hi',
  'thanks, looks good',
  'what do you think?',
  'commit the staged changes and open a pull request',
  'can you review https://example.com/shop/pull_requests/12',
  'please rebase onto feature_refunds',
  '/review src/cart.ts',
  '<task-notification>The agent finished computeTotal in src/cart.ts</task-notification>',
  "ctxos: this work isn't recorded yet. Call ctxos remember once with state {focus, next}",
])('%j starts no search', (text) => {
  expect([isSearched(text, true), isSearched(text, false)]).toEqual([false, false]);
});

test.each([
  'where is computeTotal used?',
  'ok, now round the result of compute_total',
  'src/cart.ts',
  'Cart totals ignore the discount',
  '<Cart> renders an empty total for free items',
  '/api/cart returns 500 for an empty body',
])('%j starts a search', (text) => {
  expect([isSearched(text, true), isSearched(text, false)]).toEqual([true, true]);
});

test.each(['yes, use the second option for rounding', 'it crashes when the discount is negative'])(
  '%j starts a search only if no earlier turn explains it',
  (text) => {
    expect([isSearched(text, true), isSearched(text, false)]).toEqual([true, false]);
  },
);

test('a follow-up needs a better match than a first prompt', () => {
  const text = 'Cart totals ignore the discount';
  expect(getMinConfidence({ text, isFirst: false })).toBeGreaterThan(getMinConfidence({ text, isFirst: true }));
});

test.each([
  ['Please fix this bug and add a regression test.\n\nTotals ignore the quantity.', 'Totals ignore the quantity.'],
  ['Fix the following issue: totals ignore the quantity. Then run the tests.', 'totals ignore the quantity.'],
  ['Add a test for the cart total.', 'Add a test for the cart total.'],
  ['Round the cart total (#1553)', 'Round the cart total'],
  ['Fix the failing tests.', 'Fix the failing tests.'],
])('the search text of %j is %j', (prompt, expected) => {
  expect(removeProcessSentences(prompt)).toBe(expected);
});
