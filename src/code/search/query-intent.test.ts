import { describe, expect, test } from 'vitest';
import { createProject } from '../../../test/support/project.ts';
import { openCodeIndex } from '../index/code-index.ts';
import { rankFiles } from './rank.ts';

async function findTopResult(files, intent) {
  const index = await openCodeIndex(createProject(files, { git: false }).base, { longLived: false });
  const [file] = await rankFiles(index, intent);
  return { ...file, name: `${file.path}#${file.symbols[0]?.declaration.qualifiedName ?? ''}` };
}

describe('an intent with the word "test"', () => {
  const FILES = {
    'runner/fixtures.py': `class FixtureCache:
    def finalize(self, fixture):
        for callback in fixture.finalizers:
            callback()

    def request(self, name):
        return self.values[name]
`,
    'runner/report.py': 'def print_summary(results):\n    print(len(results))\n',
    'tests/test_fixtures.py': `def test_finalize_fixture_when_next_test_requests_it():
    # The next test requests the fixture, so the cache must finalize it.
    FixtureCache().finalize(fixture)
`,
  };

  test.each([
    'finalize a fixture when the next test requests it',
    'a fixture is not finalized after the last test',
    'finalize the fixture of a test that fails',
    'tests leak a fixture that was not finalized',
    'fixture finalizers run twice for a failing test',
    'finalize fixtures between unit tests',
  ])('finds the source for: %s', async (intent) => {
    expect((await findTopResult(FILES, intent)).path).toBe('runner/fixtures.py');
  });

  test.each([
    'tests for finalizing a fixture',
    'where are the unit tests for FixtureCache',
    'which tests cover finalize',
    'where is finalize tested?',
    'fix the flaky finalize test',
    'FixtureCache tests',
    'add a test for finalize',
  ])('finds the test for: %s', async (intent) => {
    expect((await findTopResult(FILES, intent)).path).toBe('tests/test_fixtures.py');
  });
});

describe('an intent that quotes a message or a key', () => {
  // These files match the words of each intent better than the code that holds it, and outnumber the shortlist.
  const similarFiles = Array.from({ length: 40 }, (_, index) => [
    `lint/match/unused_import_${index}.py`,
    `def match_unused_import(match, unused_import, pool, size, limit):
    # lint: disable=unused-import
    if no and match in unused_import and pool.size > limit:
        return match.match(unused_import, pool, size, "is not in the pool")
`,
  ]);
  const FILES = {
    ...Object.fromEntries(similarFiles),
    'lint/output.py': `def print_header(title):
    print(title)

def describe(results, directory):
    return results or f"No match in {directory}"

def check_names(scope):
    scope.report("unused-import")

def connect(settings, name):
    if name not in settings:
        raise KeyError(f"Entry '{name}' is not in the limit table")

def read_options(settings):
    return settings["pool.size"]
`,
  };

  test.each([
    ['"No match in"', 'describe', 5],
    ['No match in', 'describe', 5],
    ['why does the search print "no match in" for a large file', 'describe', 5],
    ['`unused-import`', 'check_names', 8],
    ['unused-import', 'check_names', 8],
    ['false positive for `unused-import` after a match', 'check_names', 8],
    ["KeyError: Entry 'pool' is not in the limit table", 'connect', 12],
    ['pool.size', 'read_options', 15],
    ['where is "pool.size" read', 'read_options', 15],
  ])('finds the code that holds it: %s', async (intent, name, line) => {
    const { name: topName, symbols } = await findTopResult(FILES, intent);
    expect([topName, symbols[0].lines[0]]).toEqual([`lint/output.py#${name}`, line]);
  });
});

test('a changelog that has all words of an intent does not outrank source files that have them too', async () => {
  const files = {
    'CHANGELOG.md': '# Changes\n\n- Wrapping no longer splits a hyphenated URL in a narrow terminal.\n',
    'help.py': 'def wrap_line(line):\n    return line.split(" ")\n',
    'links.py': 'def is_url(word):\n    return "://" in word\n',
    'screen.py': 'def is_narrow(terminal):\n    return terminal.width < 40\n',
  };
  expect((await findTopResult(files, 'wrap_line splits a URL in a narrow terminal')).path).toBe('help.py');
});
