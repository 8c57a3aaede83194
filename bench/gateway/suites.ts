import { fileURLToPath } from 'node:url';

/** A project for a real runner whose log has about 5,000 lines. Test `halves_total` passes once `RESULT` is 10. */
export interface RunnerSuite {
  readonly name: string;
  readonly command: string;
  readonly files: Record<string, string>;
  /** The path of the file that contains the failing test. */
  readonly failingFile: string;
}

const VITEST = fileURLToPath(new URL('../../node_modules/vitest/vitest.mjs', import.meta.url));

/** Generates `testCount` passing tests, with the failing test in the middle. */
function generateTests(
  testCount: number,
  formatTest: (name: string, actual: string, expected: number) => string,
): string {
  const passingTests = Array.from({ length: testCount }, (_, index) =>
    formatTest(`adds_item_${index}`, `${index} + 1`, index + 1),
  );
  return `${passingTests.toSpliced(testCount / 2, 0, formatTest('halves_total', 'RESULT', 10)).join('\n')}\n`;
}

export const SUITES: readonly RunnerSuite[] = [
  {
    name: 'node:test (TAP)',
    command: 'node --test --test-reporter=tap',
    failingFile: 'cart.test.mjs',
    files: {
      'cart.test.mjs': `import test from 'node:test';\nimport assert from 'node:assert';\n${generateTests(1000, (name, actual, expected) => `test('${name}', () => assert.strictEqual(${actual}, ${expected}));`)}`,
    },
  },
  {
    name: 'Vitest',
    command: `node ${VITEST} run --globals --reporter=verbose`,
    failingFile: 'cart.test.js',
    files: {
      'cart.test.js': generateTests(
        5000,
        (name, actual, expected) => `test('${name}', () => expect(${actual}).toBe(${expected}));`,
      ),
    },
  },
  {
    name: 'pytest',
    command: 'pytest -v',
    failingFile: 'test_cart.py',
    files: {
      'test_cart.py': generateTests(
        5000,
        (name, actual, expected) => `def test_${name}():\n    assert ${actual} == ${expected}`,
      ),
    },
  },
  {
    name: 'go test',
    command: 'go test -v ./...',
    failingFile: 'cart/cart_test.go',
    files: {
      'go.mod': 'module shop\n\ngo 1.21\n',
      'cart/cart_test.go': `package cart\nimport "testing"\n${generateTests(2500, (name, actual, expected) => `func Test_${name}(t *testing.T) { if got := ${actual}; got != ${expected} { t.Errorf("got %d, want ${expected}", got) } }`)}`,
    },
  },
  {
    name: 'cargo test',
    command: 'cargo test --offline --lib',
    failingFile: 'src/lib.rs',
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': generateTests(
        5000,
        (name, actual, expected) => `#[test] fn ${name}() { assert_eq!(${actual}, ${expected}); }`,
      ),
    },
  },
];
