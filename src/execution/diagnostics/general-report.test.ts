import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { countTokens } from '../../../bench/support/tokens.ts';
import { stripTerminalControls } from '../output-sanitizer.ts';
import { condenseLog } from './log-view.ts';
import { buildDiagnosticReport, listReportedFailures } from './report.ts';

// Each fixture is the output of the real tool on a small project in /tmp/shop.
const readFixture = (name) =>
  stripTerminalControls(readFileSync(new URL(`fixtures/${name}.txt`, import.meta.url), 'utf8'));
const GRADLE_REPORT = `<testcase name="price1" classname="shop.CartTest" time="0.0"/>
  <testcase name="countsQuantities" classname="shop.CartTest" time="0.065">
    <failure message="java.lang.AssertionError: expected:&lt;10&gt; but was:&lt;5&gt;" type="java.lang.AssertionError">`;
const PROJECT_PATHS = ['tests/CartTest.php', 'src/test/java/shop/CartTest.java', 'test/cart.bats', 'test_plugin.py'];
const project = {
  root: '/tmp/shop',
  cwd: '',
  files: new Map(PROJECT_PATHS.map((path) => [path, ''])),
  read: (path) =>
    path === '/tmp/shop/build/test-results/test/TEST-shop.CartTest.xml'
      ? GRADLE_REPORT
      : Array.from({ length: 30 }, (_, index) => `source${index + 1}`).join('\n'),
};
const generateLines = (lineCount, format) => Array.from({ length: lineCount }, (_, index) => format(index));
const FILLER = `${generateLines(300, (index) => `loaded part ${index.toString(36)}x\n`).join('')}\n`;
function buildReport(output, passed = false) {
  const report = buildDiagnosticReport(output, passed, project);
  return { ...report, text: report.lines.join('\n') };
}

describe('a runner without a parser keeps the name, values and location of each failure', () => {
  const EXPECTED_PATTERNS = {
    phpunit: [
      /testSummary\n[^)]*- +'total' => 10\n\+ +'total' => 5\n[\s\S]*\ntests\/CartTest.php:8\n/,
      /testLabel\n[^)]*-Total: 10'\n\+Total: 5'\ntests\/CartTest.php:11\n/,
      /Tests: 82, Assertions: 82, Failures: 2/,
      /CartTest.php:11 \| source11/,
    ],
    gradle: [
      /labelsItems FAILED\n.*NullPointerException at CartTest.java:6/,
      /countsQuantities FAILED\n.*expected:<10> but was:<5> at CartTest.java:5/,
      /62 tests completed, 2 failed/,
    ],
    'gradle-full': [
      /labelsItems FAILED\n.*"name" is null\n.*Cart.java:4\)\n.*CartTest.java:6/,
      /countsQuantities FAILED\n.*expected:<10> but was:<5>\n.*CartTest.java:5/,
    ],
    minitest: [
      /test_quantities \[test\/cart_test.rb:6\]:\nExpected: 10\n +Actual: 5/,
      /test_label:\nNoMethodError.*upcase[\s\S]*lib\/cart.rb:3/,
      /test_summary \[test\/cart_test.rb:12\][\s\S]*-Total: 10"\n\+Total: 5"/,
    ],
    behave: [/counts quantities +# features\/cart.feature:23\n.*\n.*\n.*expected 10, got 5/],
    busted: [
      /counts quantities\nspec\/cart_spec.lua:4.*\nPassed in:\n.* 5\nExpected:\n.* 10/,
      /sums up[\s\S]*\[total\] = 5[\s\S]*\[total\] = 10/,
      /labels items\n.*cart.lua:2: attempt to index/,
    ],
    prove: [/'counts quantities'\n.*cart.t line 3.\n.*'5'\n.*'10'/, /'sums up'\n.*line 4.\n.*\n.*'5'\n.*'10'/],
    ava: [
      /counts quantities\n +test\/cart.js:3\n[\s\S]*- 5\n +\+ 10/,
      /sums up\n +test\/cart.js:4\n[\s\S]*- +total: 5,\n +\+ +total: 10/,
    ],
    doctest: [
      /line 10, in cart.label\n[\s\S]*KeyError: 'name'/,
      /line 3, in cart.total\n.*\n.*\nExpected:\n +10\nGot:\n +5/,
    ],
    bats: [/counts quantities\n[\s\S]*total: 5\ntest\/cart.bats:5 \| source5/],
  };

  test.each(Object.entries(EXPECTED_PATTERNS))('%s', (name, patterns) => {
    const loggedErrors = generateLines(40, (index) => `ERROR cannot open the file ${index.toString(36)}x\n`).join('');
    for (const prefix of [FILLER, loggedErrors + FILLER]) {
      const { text } = buildReport(prefix + readFixture(name));
      for (const pattern of patterns) expect(text).toMatch(pattern);
      expect(text).not.toMatch(/loaded part|org\.junit|price ?\d/);
      expect(countTokens(text)).toBeLessThan(400);
    }
  });

  test.each(['node-syntax', 'ruff'])('after the output of %s', (name) => {
    const { text } = buildReport(`${FILLER}${readFixture(name)}\n${readFixture('phpunit')}`);
    for (const pattern of EXPECTED_PATTERNS.phpunit) expect(text).toMatch(pattern);
  });

  test('failures beyond the budget are counted', () => {
    const formatFailure = (index) =>
      `${index + 1}) CartTest::test${index}\nExpected ${index}, got 0\n\n/tmp/shop/tests/CartTest.php:8\n`;
    const { text } = buildReport(generateLines(500, formatFailure).join('\n'));
    expect(text.match(/::test/g).length + Number(/(\d+) more failures/.exec(text)[1])).toBe(500);
    expect(countTokens(text)).toBeLessThan(1100);
  });
});

describe('lint findings', () => {
  test.each(['ruff', 'ruff-concise'])('%s: all 48 are grouped by rule, with locations', (name) => {
    const { text, summary } = buildReport(readFixture(name));
    expect(summary).toBe('48 errors, 20 fixable with `--fix`');
    expect(text.match(/^✗ \w+ \(\d+\)/gm)).toEqual(['✗ F821 (4)', '✗ F841 (12)', '✗ E711 (12)', '✗ F401 (20)']);
    expect(text).toContain('imported but unused\nshop/cart.py:1 `os`, 2 `sys`, 3 `json`, 4 `re`, 5 `math`\n');
    expect(text).toContain('should be `cond is None`\nshop/cart.py:10, 17, 24\n');
    expect(text.match(/(?:\.py:|, )\d+/g)).toHaveLength(48);
  });

  test('a frequent rule does not displace a rare one', () => {
    const findings = generateLines(3000, (index) => `m${index}.py:1:1: E501 Line too long (${index} > 88)`);
    const { text } = buildReport([...findings, 'z.py:7:1: F821 Undefined name `tax`'].join('\n'));
    expect(text).toMatch(/^✗ F821 \(1\): Undefined name `tax`\nz.py:7\n✗ E501 \(3000\)[\s\S]*\(\+\d+ more\)$/);
    expect(countTokens(text)).toBeLessThan(1200);
  });
});

describe('pytest inside pytest', () => {
  const OUTER_NAMES = ['test_counts', 'test_quiet', 'test_total'];

  test.each(['pytest-nested', 'pytest-nested-quiet'])('%s: only the outer run is reported', (name) => {
    const { text, summary } = buildReport(readFixture(name));
    expect(summary).toBe('3 failed, 1 passed');
    expect(text.match(/(?<=^✗ ).*/gm)).toEqual(OUTER_NAMES);
    expect(listReportedFailures(readFixture(name), project).map(({ name }) => name)).toEqual(OUTER_NAMES);
  });

  test('an inner run that crashes hides no outer failure', () => {
    const output = readFixture('pytest-nested').replace(/test_counts.py \.FF[\s\S]*? 2 failed, 1 passed .*\n/, '');
    expect(buildReport(output).text.match(/(?<=^✗ ).*/gm)).toEqual(OUTER_NAMES);
  });

  test('consecutive runs are both reported', () => {
    const { summary } = buildReport(readFixture('pytest-nested') + readFixture('pytest'));
    expect(summary).toBe('3 failed, 1 passed; 5 failed, 1 passed, 1 error');
  });
});

describe('a command of several parts', () => {
  const PYTEST_PASS = `=== test session starts ===\n${FILLER}=== 4 passed in 0.1s ===\n`;

  test.each(['', FILLER])('names the tool that failed', (prefix) => {
    const { summary, text } = buildReport(prefix + readFixture('vitest-tsc'));
    expect(summary).toBe('tsc: 1 error; vitest: 51 passed');
    expect(text).toContain('TS2322');
  });

  test('does not attribute the failure of an unknown program to passing tests', () => {
    const { summary, text } = buildReport(`${PYTEST_PASS}size limit exceeded by 2 kB\n`);
    expect(summary).toBe('pytest: 4 passed; the cause is outside these tests');
    expect(text).toContain('size limit exceeded by 2 kB');
  });

  test('keeps the output before, between and after passing runs', () => {
    expect(buildReport(`before\n${PYTEST_PASS}between\n${PYTEST_PASS}X=42\n`, true).lines).toEqual([
      'before',
      'between',
      'X=42',
    ]);
    expect(buildReport(PYTEST_PASS, true).lines).toEqual([]);
  });

  test.each(['pytest', 'vitest', 'jest', 'mocha', 'node-spec', 'go-test', 'cargo-test', 'unittest', 'tsc', 'ruff'])(
    'keeps exactly the output after a failed %s run',
    (name) => {
      const output = FILLER + readFixture(name);
      expect(buildReport(`${output}X=42\n`).lines).toEqual([...buildReport(output).lines, 'X=42']);
    },
  );
});

describe('the log of a process', () => {
  const formatRequests = (lineCount) => generateLines(lineCount, (index) => `GET /carts/${index} 200`);
  const NODE_ERROR = [
    "TypeError: Cannot read properties of undefined (reading 'price')",
    ...generateLines(20, (index) => `    at next (/app/node_modules/router/index.js:${index}:5)`),
    '    at getTotal (/app/src/cart.js:4:9)',
    ...generateLines(40, (index) => `    at handle (/app/node_modules/router/layer.js:${index}:5)`),
  ];
  const PYTHON_ERROR = [
    'Traceback (most recent call last):',
    ...generateLines(40, (index) => [`  File "/app/cart.py", line ${index}, in total`, '    return add(item)']).flat(),
    "KeyError: 'price'",
  ];

  test.each([0, 500])('shows the message of an error that %i lines follow', (lineCount) => {
    const getText = (error) =>
      condenseLog([...formatRequests(100), ...error, ...formatRequests(lineCount)], 460).lines.join('\n');
    expect(getText(NODE_ERROR)).toContain(`${NODE_ERROR[0]}\n${NODE_ERROR[21]}\n    … 60 more frames`);
    expect(getText(PYTHON_ERROR)).toContain("KeyError: 'price'");
    expect(getText(NODE_ERROR)).toMatch(lineCount > 0 ? /carts\/499 200$/ : /frames$/);
    expect(countTokens(getText(NODE_ERROR))).toBeLessThan(460);
  });

  test('is unchanged if it fits', () => {
    expect(condenseLog(NODE_ERROR, 5000)).toEqual({ lines: NODE_ERROR, isCondensed: false });
  });
});
