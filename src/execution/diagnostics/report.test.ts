import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { countTokens } from '../../../bench/support/tokens.ts';
import { stripTerminalControls } from '../output-sanitizer.ts';
import { buildDiagnosticReport } from './report.ts';

// Each fixture is the output of the real tool on a small project in /tmp/shop.
const FIXTURE_DIRECTORY = new URL('fixtures/', import.meta.url);
const readFixture = (name) => stripTerminalControls(readFileSync(new URL(`${name}.txt`, FIXTURE_DIRECTORY), 'utf8'));
const PROJECT_PATHS =
  `src/cart.js src/cart.ts test/cart.test.js test/tax.test.js test/tax.test.ts cart.py crash.py test_cart.py
  test_tax.py cart.c cart.cpp main.c tax/tax.go cart/cart.go cart/cart_test.go src/lib.rs src/main/java/shop/Cart.java
  src/test/java/shop/CartTest.java`.split(/\s+/);
const project = {
  root: '/tmp/shop',
  cwd: '',
  files: new Map(PROJECT_PATHS.map((path) => [path, ''])),
  read: () => Array.from({ length: 30 }, (_, index) => `  source${index + 1}`).join('\r\n'),
};
const generateFillerLines = (lineCount) =>
  Array.from({ length: lineCount }, (_, index) => `loaded part ${index.toString(36)}x\n`).join('');
const buildReport = (output, passed = false) => buildDiagnosticReport(output, passed, project);
const getReportText = (output) => buildReport(output).lines.join('\n');

const GO_EXPECTED_TEXTS = [
  '✗ TestTotal/two_items\nTotal() differs:\ngot  5\nwant 10\ncart/cart_test.go:15 | source15',
  '✗ TestEmpty\npanic: runtime error: index out of range [0] with length 0\ncart/cart.go:4 | source4\nfrom cart/cart_test.go:21',
];
const NODE_EXPECTED_TEXTS = [
  '✗ counts quantities\n',
  '5 !== 10\ntest/cart.test.js:8:12 | source8',
  '+ total: 5\n- total: 10',
  'src/cart.js:5:20 | source5',
  "✗ test/tax.test.js\nError: Cannot find module './rates'",
];
const PYTEST_EXPECTED_TEXTS = [
  '✗ test_quantities\nAssertionError: assert 5 == 10',
  'test_cart.py:9 | source9',
  "{'total': 5} != {'total': 10}",
  "KeyError: 'name'\ncart.py:5 | source5\nfrom test_cart.py:17\n2 more similar: test_label[2], test_label[3]",
];
const TSC_EXPECTED_TEXTS = [
  "✗ TS2339: Property 'next' does not exist",
  'src/cart.ts:2:23 | source2',
  "Types of property 'price' are incompatible.",
];

/** For each fixture: the failure count, the summary, and substrings that the report must contain. */
const EXPECTED = {
  biome: [3, '3 errors; 1 warning', '(lint/suspicious/noDebugger)\nsrc/cart.js:3:3 | source3', '+ → debugger;'],
  'cargo-test': [
    2,
    '1 passed, 2 failed',
    '✗ tests::two_items\nassertion `left == right` failed\nleft: 5\nright: 10\nsrc/lib.rs:15:9 | source15',
  ],
  clang: [1, undefined, "✗ use of undeclared identifier 'tax'\ncart.c:3:22 | source3"],
  eslint: [2, '2 errors, 1 warning', "✗ 'taxRate' is not defined (no-undef)\nsrc/cart.js:4:26 | source4"],
  gcc: [2, undefined, '✗ expected ‘;’ before ‘}’ token\ncart.c:3:25 | source3'],
  'gcc-link': [1, undefined, "✗ undefined reference to `rate'\nmain.c"],
  'gcc-template': [1, undefined, "✗ no match for 'operator<'", 'cart.cpp:6:11 | source6'],
  'go-build': [2, undefined, '✗ declared and not used: unused\ntax/tax.go:4:2 | source4'],
  'go-test': [2, '1 package failed', ...GO_EXPECTED_TEXTS],
  'go-test-verbose': [2, '1 package failed', ...GO_EXPECTED_TEXTS],
  jest: [
    4,
    '3 failed, 1 passed',
    '✗ cart › counts quantities',
    'Expected: 10\nReceived: 5\ntest/cart.test.js:7:48 | source7',
    "✗ test/tax.test.js failed to load\nCannot find module './rates'",
  ],
  maven: [
    2,
    'Tests run: 3, Failures: 1, Errors: 1',
    '✗ shop.CartTest.twoItems',
    'expected: <10> but was: <5>\nsrc/test/java/shop/CartTest.java:9 | source9',
  ],
  'maven-compile': [1, undefined, 'variable tax', 'src/main/java/shop/Cart.java:5:24 | source5'],
  mocha: [3, '3 failed, 1 passed', '✗ cart > counts quantities', '-5\n+10\ntest/cart.test.js:8:12 | source8'],
  'node-spec': [4, '4 failed, 1 passed', ...NODE_EXPECTED_TEXTS],
  'node-syntax': [1, undefined, "✗ SyntaxError: Unexpected token ','\nsrc/cart.js:2:44 | source2"],
  'node-tap': [4, '4 failed, 1 passed', ...NODE_EXPECTED_TEXTS],
  pytest: [
    4,
    '5 failed, 1 passed, 1 error',
    ...PYTEST_EXPECTED_TEXTS,
    "No module named 'rates'\ntest_tax.py:1 | source1",
  ],
  'pytest-short': [3, '5 failed, 1 passed', ...PYTEST_EXPECTED_TEXTS],
  'python-crash': [1, undefined, '✗ json.decoder.JSONDecodeError: Expecting', 'crash.py:3 | source3'],
  'python-syntax': [1, undefined, "✗ SyntaxError: expected ':'\ncart.py:1 | source1"],
  rustc: [2, undefined, '✗ E0308: mismatched types\nexpected `u32`, found `&str`\nsrc/lib.rs:3:20 | source3'],
  tape: [1, '1 failed, 1 passed', '✗ counts quantities', 'expected: 10\nactual: 5\ntest/cart.test.js:5:5 | source5'],
  tsc: [3, undefined, ...TSC_EXPECTED_TEXTS],
  'tsc-pretty': [3, undefined, ...TSC_EXPECTED_TEXTS],
  unittest: [
    1,
    '1 failure, 2 tests',
    '✗ test_cart.CartTest.test_total',
    '- [5, 1]\n+ [10, 1]\ntest_cart.py:4 | source4',
  ],
  vitest: [
    4,
    '3 failed, 1 passed',
    '✗ cart > counts quantities',
    '- 10\n+ 5\ntest/cart.test.js:8:48 | source8',
    "✗ test/tax.test.ts failed to load\nError: Cannot find module './rates'",
  ],
};

describe.each(Object.keys(EXPECTED))('%s', (name) => {
  test('extracts test names, diffs and locations from a long log', () => {
    const [failureCount, expectedSummary, ...expectedTexts] = EXPECTED[name];
    const output = generateFillerLines(1000) + readFixture(name);
    const text = getReportText(output);
    for (const expected of expectedTexts) expect(text).toContain(expected);
    expect(text.match(/^✗/gm)).toHaveLength(failureCount);
    expect(text).not.toMatch(/loaded part|node_modules|node:internal|\/tmp\/shop/);
    expect(buildReport(output).summary).toBe(expectedSummary);
    expect(countTokens(text)).toBeLessThan(300);
  });

  test('includes an unrelated error that follows the failures', () => {
    expect(
      getReportText(`${generateFillerLines(200)}${readFixture(name)}\nERROR: coverage is 71%, below 80%\n`),
    ).toContain('coverage is 71%');
  });
});

test('short output is returned in full, with the source lines that it refers to', () => {
  expect(buildReport(readFixture('go-build'))).toMatchObject({
    isComplete: true,
    lines: [...readFixture('go-build').trim().split('\n'), 'tax/tax.go:4:2 | source4', 'tax/tax.go:5:9 | source5'],
  });
});

test('unrecognized output is reduced to its error lines and final lines', () => {
  const text = getReportText(
    `${generateFillerLines(3000)}deploy: cannot reach the registry\nsee cart.py line 3\n${generateFillerLines(3000)}giving up\n`,
  );
  expect(text).toMatch(/cannot reach the registry\nsee cart.py line 3\n[\s\S]*giving up\ncart.py:3 \| source3$/);
  expect(countTokens(text)).toBeLessThan(150);
});

test('a stack trace from a passing test does not hide the cause', () => {
  expect(
    getReportText(`${readFixture('node-syntax')}${generateFillerLines(500)}size limit exceeded by 2 kB\n`),
  ).toContain('size limit exceeded');
});

test('a thousand errors are grouped, and the rest is counted', () => {
  const formatTscError = (line, message) => `src/cart.ts(${line},1): error TS2304: ${message}\n`;
  const repeatedErrors = Array.from({ length: 1000 }, (_, index) =>
    formatTscError(index + 1, "Cannot find name 'tax'."),
  ).join('');
  expect(getReportText(repeatedErrors)).toBe(
    "✗ TS2304: Cannot find name 'tax'.\nsrc/cart.ts:1:1 | source1\n999 more similar: src/cart.ts:2:1, src/cart.ts:3:1, src/cart.ts:4:1 (+996 more)",
  );
  const text = getReportText(
    Array.from({ length: 1000 }, (_, index) => formatTscError(index + 1, `No name x${index}.`)).join(''),
  );
  expect(text.match(/^✗/gm).length + Number(/(\d+) more failures$/.exec(text)[1])).toBe(1000);
  expect(countTokens(text)).toBeLessThan(720);
});

test('a one-line failure includes the expected and actual values', () => {
  const formatGoFailure = (index) =>
    `--- FAIL: Test${index} (0.00s)\n    cart_test.go:${index}: Not equal:\n        expected: ${index}\n        actual: 0\n`;
  const text = getReportText(Array.from({ length: 60 }, (_, index) => formatGoFailure(index + 1)).join(''));
  expect(text).toMatch(/^✗ \S+ Test\d+ Not equal: expected: \d+ actual: 0$/m);
});

test('a difference in whitespace, or late in a long value, stays visible', () => {
  const getDiffReport = (expected, actual) =>
    getReportText(generateFillerLines(200) + readFixture('vitest').replace('- 10\n+ 5', `- ${expected}\n+ ${actual}`));
  expect(getDiffReport('    a', '      a ')).toContain('- a\n+   a \n');
  const commonPrefix = 'word '.repeat(200);
  expect(getDiffReport(`${commonPrefix}red`, `${commonPrefix}blue`)).toMatch(/- ….* red\n\+ ….* blue\n/);
});

test('a pass reports the summary, or else the last lines', () => {
  expect(buildReport(`${generateFillerLines(500)}      Tests  12 passed (12)\n`, true)).toMatchObject({
    lines: [],
    summary: '12 passed',
  });
  expect(buildReport(`${generateFillerLines(500)}built\n`, true).lines.at(-1)).toBe('built');
  expect(buildReport(`${generateFillerLines(99)}ok  \tshop\t0.1s [no tests to run]\n`, true).summary).toBe(
    'no tests ran',
  );
});

const EMPTY_CARGO_RESULT = 'test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out';
test.each([
  ['ℹ skipped 0\nℹ todo 0', undefined],
  ['ℹ pass 0\nℹ fail 0', 'no tests ran'],
  ['  0 passing (1ms)', 'no tests ran'],
  [EMPTY_CARGO_RESULT, undefined],
  [`   Doc-tests shop\n\nrunning 0 tests\n\n${EMPTY_CARGO_RESULT}`, undefined],
  [`     Running unittests src/lib.rs\n\nrunning 0 tests\n\n${EMPTY_CARGO_RESULT}`, 'no tests ran'],
])('the zero counts of %j have the summary %j', (output, expected) =>
  expect(buildReport(`${generateFillerLines(99)}${output}\n`, true).summary).toBe(expected),
);

test('benchmark results are extracted from a verbose passing run', () => {
  const results = [
    'BenchmarkTotal-2   \t     100\t        61.30 ns/op\t       0 B/op',
    'test bench_total ... bench:       1,234 ns/iter (+/- 56)',
    'total/small             time:   [26.029 µs 26.251 µs 26.505 µs]',
  ];
  const output = `${generateFillerLines(500)}${results.join('\n')}\n${generateFillerLines(500)}PASS\nok  \tshop/cart\t1.2s\n`;
  expect(buildReport(output, true).lines).toEqual(results.map((line) => line.replace(/\s+/g, ' ')));
});
