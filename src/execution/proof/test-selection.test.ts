import { expect, test } from 'vitest';
import { analyzeCommand } from './command-analysis.ts';
import { getCheckKey, includesSelection, selectsTest } from './test-selection.ts';

const parseCheck = (command) => analyzeCommand(command).checks[0];
const PYTHON_TEST = { name: 'TestCart.test_total[2]', paths: ['cart.py', 'tests/test_cart.py'] };
const GO_TEST = { name: 'TestTotal/two_items', paths: ['cart/cart_test.go'] };

test.each([
  ['pytest -q tests', PYTHON_TEST, true],
  ['cd tests && pytest test_cart.py::TestCart::test_total', PYTHON_TEST, true],
  ['python -m pytest -k "test_tax or test_total"', PYTHON_TEST, true],
  ['pytest tests/test_tax.py', PYTHON_TEST, false],
  ['pytest tests/test_cart.py::TestCart::test_tot', PYTHON_TEST, false],
  ['pytest -k "not test_total"', PYTHON_TEST, false],
  ['pytest --deselect tests/test_cart.py', PYTHON_TEST, false],
  ["go test ./... -run '^TestTotal$'", GO_TEST, true],
  ['go test -count=1 ./cart', GO_TEST, true],
  ['go test', GO_TEST, false],
  ['go test ./cart -run TestTotal/one_item', GO_TEST, false],
])('%j selects the test', (command, testReference, expected) =>
  expect(selectsTest('', parseCheck(command), testReference)).toBe(expected),
);

test.each([
  ['npm run test', 'CI=1 npm test -- --silent | tail', true],
  ['python3 -m pytest -x', '.venv/bin/pytest -q', true],
  ['./check.sh', 'bash check.sh', true],
  ['npm test', 'cd api && npm test', false],
  ['make test', 'make', false],
])('%j and %j are the same check: %s', (first, second, expected) =>
  expect(getCheckKey('', parseCheck(first)) === getCheckKey('', parseCheck(second))).toBe(expected),
);

test.each([
  ['pytest', 'pytest tests/a.py -k x', true],
  ['go test ./...', 'go test ./cart', true],
  ['go test ./...', 'go test -race ./cart', false],
  ['go test .', 'go test ./cart', false],
  ['pytest tests/a.py', 'pytest', false],
])('%j includes %j: %s', (outer, inner, expected) =>
  expect(includesSelection('', parseCheck(outer), '', parseCheck(inner))).toBe(expected),
);
