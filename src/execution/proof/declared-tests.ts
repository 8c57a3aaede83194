// Finds the tests that a source file declares, by the conventions of the common runners.
import { extname } from 'node:path';
import type { FileEntry, FileTransition } from '../../code/index.ts';
import { decodeText } from '../../text/index.ts';

export interface DeclaredTest {
  readonly path: string;
  /** The function name or title. A Python test has its classes as a prefix, as in `TestCart.test_total`. */
  readonly name: string;
  readonly line: number;
  /** The names of the file's suites, classes and modules, any of which a runner's name filter may match. */
  readonly suiteNames: readonly string[];
  /** Why no runner can collect it, if its position shows that. */
  readonly defect?: string | undefined;
}

export interface TestChanges {
  readonly added: readonly DeclaredTest[];
  readonly removedCount: number;
}

/** The last capture group of each pattern is the test's name. Titles with placeholders or escapes are not matched. */
const TEST_PATTERNS: readonly (readonly [extension: RegExp, pattern: RegExp])[] = [
  [/^\.[cm]?[jt]sx?$/, /^[ \t]*(?:await )?(?:it|test)(?:\.\w+)?\(\s*(['"`])((?:(?!\1)[^\\$%#\n])+)\1/gm],
  [/^\.go$/, /^func (Test(?!Main\b)\w*)\(\w+ \*testing\.T\)/gm],
  [/^\.rs$/, /#\[(?:\w+::)?test\]\s*(?:#\[.*\]\s*)*(?:pub )?(?:async )?fn (\w+)/g],
  [/^\.(?:java|kt)$/, /@Test\b\s*(?:@.*\s*)*(?:\w+ )*?(?:void|fun) (\w+)/g],
  [/^\.cs$/, /\[(?:Fact|Test|TestMethod)\]\s*(?:\w+ )+(\w+)\(/g],
  [/^\.rb$/, /^[ \t]*(?:it ['"]|def (?=test_))([^'"#\n(]+)/gm],
  [/^\.php$/, /function (test\w+)\(/g],
];
const SUITE_PATTERN = /\b(?:describe|suite|context)(?:\.\w+)?[( ]\s*['"`](.*)['"`]|\b(?:class|mod) (\w+)/g;

function listPythonTests(path: string, text: string): Omit<DeclaredTest, 'suiteNames'>[] {
  const tests: Omit<DeclaredTest, 'suiteNames'>[] = [];
  const scopes: { indent: number; keyword: string; name: string }[] = [];
  // Code in a triple-quoted string is blanked, with its line count preserved.
  const code = text.replace(/("""|''')[\s\S]*?\1/g, (literal) => literal.replace(/[^\n]/g, ''));
  for (const [index, line] of code.split('\n').entries()) {
    const [, indentation, keyword = '', name = ''] =
      /^([ \t]*)(?:async )?(?:(def|class) (\w+)|(?:if|for|with|try)\b)/.exec(line) ?? [];
    if (indentation === undefined) continue;
    while ((scopes.at(-1)?.indent ?? -1) >= indentation.length) scopes.pop();
    if (keyword === 'def' && /^test(?:_|[A-Z])/.test(name)) {
      const outerFunction = scopes.findLast((scope) => scope.keyword === 'def');
      const qualifiedName = [...scopes.flatMap((scope) => scope.name || []), name].join('.');
      const defect = outerFunction && `it is nested in the function ${outerFunction.name}`;
      tests.push({ path, name: qualifiedName, line: index + 1, defect });
    }
    scopes.push({ indent: indentation.length, keyword, name });
  }
  return tests.map((test) => {
    const duplicate = tests.find((other) => other.name === test.name && other !== test);
    return duplicate ? { ...test, defect: `line ${duplicate.line} has the same name, and only the last runs` } : test;
  });
}

function listDeclaredTests(path: string, entry: FileEntry | undefined): DeclaredTest[] {
  const extension = extname(path);
  const pattern = TEST_PATTERNS.find(([extensionPattern]) => extensionPattern.test(extension))?.[1];
  if (entry?.kind !== 'file' || (!pattern && extension !== '.py')) return [];
  const text = decodeText(entry.bytes);
  const defect = extension === '.go' && !path.endsWith('_test.go') ? 'its file name must end in _test.go' : undefined;
  const tests = pattern
    ? Array.from(text.matchAll(pattern), (match) => {
        const line = text.slice(0, match.index + match[0].length).split('\n').length;
        return { path, name: (match.at(-1) ?? '').trim(), line, defect };
      })
    : listPythonTests(path, text);
  const suiteNames = Array.from(text.matchAll(SUITE_PATTERN), ([, title, name]) => title ?? name ?? '');
  return tests.map((test) => ({ ...test, suiteNames }));
}

/** Compares the tests before and after `transitions`. A test that moved to another file is not new. */
export function findTestChanges(transitions: readonly FileTransition[]): TestChanges {
  const removedNames: string[] = [];
  const takeName = (names: string[], { name }: DeclaredTest) =>
    names.includes(name) && names.splice(names.indexOf(name), 1).length > 0;
  const newInFile = transitions.flatMap(({ path, before, after }) => {
    const previousNames = listDeclaredTests(path, before).map(({ name }) => name);
    const tests = listDeclaredTests(path, after).filter((test) => !takeName(previousNames, test));
    removedNames.push(...previousNames);
    return tests;
  });
  const added = newInFile.filter((test) => !takeName(removedNames, test));
  return { added, removedCount: removedNames.length };
}
