import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stripTerminalControls } from '../output-sanitizer.ts';
import { readFinalSummary } from './test-summary.ts';

const readFixture = (name) =>
  stripTerminalControls(readFileSync(new URL(`../diagnostics/fixtures/${name}.txt`, import.meta.url), 'utf8'));

test.each(
  Object.entries({
    'cargo-test': 2,
    eslint: 2,
    'go-test': 1,
    jest: 3,
    maven: 2,
    mocha: 3,
    'node-spec': 4,
    'node-tap': 4,
    pytest: 6,
    tape: 1,
    unittest: 1,
    vitest: 3,
  }),
)('the output of %s reports %d failures', (name, expected) =>
  expect(readFinalSummary(readFixture(name)).failedCount).toBe(expected),
);

test.each([
  ['62 tests completed, 2 failed', 2, false],
  ['Tests: 82, Assertions: 90, Failures: 2.', 2, false],
  ['3 examples, 0 failures', 0, false],
  ['Failed!  - Failed:     1, Passed:     3', 1, false],
  ['Ran 2 tests in 0.1s\n\nOK (expected failures=1)', 0, false],
  ['==== 1 failed in 0.1s ====\n==== 3 passed, 2 xfailed in 1.0s ====', 0, false],
  ['3 skipped in 0.1s', 0, true],
  ['FAIL\tshop/cart\t0.1s\nok  \tshop/tax\t0.1s', 1, false],
  ['ok  \tshop\t0.1s [no tests to run]', 0, true],
])('%j has %d failures', (output, failedCount, isEmpty) =>
  expect(readFinalSummary(output)).toMatchObject({ failedCount, isEmpty }),
);

test.each(['retried 3 failed requests', '12 files in 0.3s'])('%j is not a summary', (output) =>
  expect(readFinalSummary(output)).toBeUndefined(),
);
