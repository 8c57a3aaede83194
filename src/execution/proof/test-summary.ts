// Reads the totals that test runners and linters print at the end of a run.

export interface TestSummary {
  /** Identifies the format, so that two summaries can be attributed to the same runner. */
  readonly runner: string;
  /** Tests that failed or raised an error. For Go, packages. */
  readonly failedCount: number;
  /** Tests that passed or failed. Undefined if the format does not give that. */
  readonly executedCount: number | undefined;
  /** True if the runner reports that it executed no test. */
  readonly isEmpty: boolean;
}

interface SummaryFormat {
  readonly pattern: RegExp;
  /** Matches the text of a summary that has no executed test. */
  readonly empty?: RegExp;
  /** True if the runner prints one summary for each package or binary. */
  readonly isAdditive?: boolean;
}

const SUMMARY_FORMATS: Record<string, SummaryFormat> = {
  node: { pattern: /^[#ℹ] pass +\d+\n(?:[#ℹ] (?:fail|cancelled) +\d+\n?)+/gm, empty: /pass +0\n/ },
  pytest: {
    pattern:
      /^(?:=+ )?(?:\d+ (?:x?passed|x?failed|errors?|skipped|deselected|warnings?)(?:, \d+ [a-z ]+?){0,8}|no tests ran) in [\d.]+s\b/gm,
    empty: /^(?!.*\d x?(?:passed|failed))/,
  },
  unittest: { pattern: /^Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN).*/gm, empty: /^Ran 0 / },
  jest: { pattern: /^(?:Test Suites: .*\n)?Tests: +(?:\d+ \w+, )*\d+ total$/gm, empty: /Tests:(?!.*passed)/ },
  vitest: {
    pattern: /^(?: Test Files {2}.*\n)? +Tests {2}(?:\d.* \(\d+\)|no tests)$/gm,
    empty: /Tests {2}(?!.*passed)/,
  },
  mocha: { pattern: /^ {2}\d+ passing \(\w+\)(?:\n {2}\d+ (?:pending|failing))*/gm, empty: /^ {2}0 passing/ },
  go: { pattern: /^(?:ok {2}|FAIL)\t.*/gm, empty: /\[no tests to run\]$/, isAdditive: true },
  cargo: {
    pattern: /^test result: \w+\. \d+ passed; \d+ failed; .*/gm,
    empty: / 0 passed;.* 0 measured/,
    isAdditive: true,
  },
  junit: { pattern: /^(?:\[\w+\] )?Tests run: \d+, +Failures: \d+.*/gm, empty: /run: 0,/ },
  gradle: { pattern: /^\d+ tests? completed, \d+ failed|^BUILD FAILED in/gm },
  phpunit: { pattern: /^Tests: \d+, Assertions: \d+.*|^OK \(\d+ tests?, \d+ assertions?\)/gm },
  rspec: { pattern: /^\d+ (?:example|test|run|spec)s?,(?: \d+ assertions?,)? \d+ failures?.*/gm, empty: /^0 / },
  dotnet: { pattern: /^(?:Passed|Failed)! +- Failed: +\d+/gm, isAdditive: true },
  ctest: { pattern: /^\d+% tests passed, \d+ tests? failed/gm },
  bun: { pattern: /^ +\d+ pass\n(?: +\d+ (?:skip|todo)\n)* +\d+ fail$/gm },
  deno: { pattern: /^(?:ok|FAILED) \| \d+ passed.*\| \d+ failed/gm },
  linter: { pattern: /^✖ \d+ problems? \(\d+ errors?|^Found \d+ errors?(?:\.$| in )/gm },
};

const FAILURE_COUNT_PATTERN =
  /(?<!expected )\b(?:failures|errors|failed)[:=] *(\d+)|^[#ℹ] (?:fail|cancelled) +(\d+)|(?<![\d=])(\d+) (?:tests? )?(?:fail(?:ed|ing|ures?)?|errors?)\b|^(?:FAIL\t|BUILD FAILED)/gim;

function countFailures(summaryText: string): number {
  const counts = (text: string) =>
    Array.from(text.matchAll(FAILURE_COUNT_PATTERN), (match) => Number(match[1] ?? match[2] ?? match[3] ?? 1));
  // Jest and Vitest count failed files on one line and failed tests on the next.
  const lineCounts = summaryText.split('\n').map((line) => counts(line).reduce((sum, count) => sum + count, 0));
  return Math.max(...lineCounts);
}

const EXECUTED_COUNT_PATTERN =
  /^[#ℹ] (?:pass|fail) +(\d+)|^Ran (\d+) |Tests run: (\d+)|(\d+) x?(?:passed|failed|passing|failing)\b/gm;

function countExecutedTests(summaryTexts: readonly string[]): number | undefined {
  const text = summaryTexts.join('\n').replace(/^ ?Test (?:Suites:|Files) .*/gm, '');
  const counts = Array.from(text.matchAll(EXECUTED_COUNT_PATTERN), (match) => Number(match.slice(1).find(Boolean)));
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
}

/** Returns the last summary in `output`. Earlier ones may come from a runner that a test started. */
export function readFinalSummary(output: string): TestSummary | undefined {
  const candidates = Object.entries(SUMMARY_FORMATS).flatMap(([runner, format]) => {
    const matches = [...output.matchAll(format.pattern)];
    const lastMatch = matches.at(-1);
    if (!lastMatch) return [];
    const texts = (format.isAdditive ? matches : [lastMatch]).map(([text]) => text);
    const failedCount = texts.reduce((sum, text) => sum + countFailures(text), 0);
    const isEmpty = failedCount === 0 && texts.every((text) => format.empty?.test(text));
    return {
      index: lastMatch.index,
      summary: { runner, failedCount, executedCount: countExecutedTests(texts), isEmpty },
    };
  });
  return candidates.sort((a, b) => b.index - a.index)[0]?.summary;
}
