import { expect, test } from 'vitest';
import { selectCode } from './selection.ts';

const POLICY = { minProbabilityPerToken: 1 / 5000, strongProbability: 0.2, minRelativeProbability: 1 / 3 };

const createCandidate = (path, probability, tokens, overrides) => ({
  path,
  first: 1,
  last: 10,
  probability,
  supportProbability: 0,
  getTokens: () => tokens,
  ...overrides,
});
const selectPaths = (candidates, maxTokens) =>
  selectCode(candidates, [], maxTokens, POLICY).selected.map(({ path }) => path);

test('a sure answer leaves the rest of the budget unused', () => {
  const candidates = [createCandidate('unlikely', 0.01, 200), createCandidate('sure', 0.95, 100)];
  expect(selectPaths(candidates, 8000)).toEqual(['sure']);
});

test('a strong candidate is shown however long it is, and a weaker one only if it is short', () => {
  const candidates = [
    createCandidate('strong', 0.3, 4000),
    createCandidate('long', 0.1, 900),
    createCandidate('short', 0.09, 200),
  ];
  expect(selectPaths(candidates, 8000)).toEqual(['strong', 'short']);
});

test('a weak candidate does not replace a strong one that exceeds the budget, but an import block may', () => {
  const candidates = [
    createCandidate('strong', 0.6, 3000),
    createCandidate('weak', 0.1, 50),
    createCandidate('imports', 0.05, 50, { supportProbability: 0.1 }),
  ];
  expect(selectCode(candidates, [], 2000, POLICY)).toEqual({ selected: [candidates[2]], isLimitedByBudget: true });
});

test('a function replaces its nested function, whose tokens are counted once', () => {
  const [inner, outer] = [createCandidate('a', 0.5, 400, { first: 3, last: 6 }), createCandidate('a', 0.3, 900)];
  expect(selectCode([inner, outer], [], 1000, POLICY).selected).toEqual([outer]);
});
