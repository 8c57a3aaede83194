// Picks the existing tests that a new one should be modelled on, and the code that they need.

import { memoizeWeak } from '../../platform/index.ts';
import { getWordTerms } from '../../text/index.ts';
import { joinRelativePath, listAncestorDirectories } from '../references/modules/layout.ts';
import type { QueryTerm, SearchQuery } from '../search/query.ts';
import { containsSpan } from '../source-text.ts';
import type { LocatedSegment, ScoredSegment } from './candidates.ts';
import { getUsedNames } from './identifiers.ts';
import { type CodeSegment, type FileLoader, getDeclarationSpan, isFunction, type SegmentedFile } from './segments.ts';

export interface ScoredTest extends LocatedSegment {
  readonly score: number;
}

/** The code that a new test beside an existing one needs. */
interface TestSupport {
  /** The import block. */
  readonly header: LocatedSegment | undefined;
  /** The headers of its suites, their set-up code, and the fixtures and helpers that it names, nearest first. */
  readonly fixtures: readonly LocatedSegment[];
}

/** A longer test is a poor model, so its score is reduced in proportion. */
const PREFERRED_TEST_CHARACTERS = 700;
const MAX_FIXTURES = 5;
const [MAX_SEEDS, MAX_INTENT_TERMS] = [3, 14];
/** A word in a test's name counts this many times as much as one in its body. */
const NAME_WEIGHT = 2.5;
const SETUP_NAME = /^(set_?up(_?(class|method|test_?data))?|before_?(each|all)?|SetupTest)$/i;
const SETUP_STATEMENT = /^\s*(before(Each|All)?\b|let[!( ]|@Before)/m;

const getLowerCaseText = memoizeWeak(({ text }: CodeSegment) => text.toLowerCase());
const getLowerCaseName = ({ declaration }: CodeSegment) => declaration?.qualifiedName.toLowerCase() ?? '';

function listTests({ segments }: SegmentedFile): CodeSegment[] {
  const tests = segments.filter(({ declaration }) => declaration?.kind === 'test');
  if (tests.length > 0) return tests;
  return segments.filter(({ declaration, text }) =>
    declaration ? isFunction(declaration) && /test/i.test(declaration.name) : /^\s*(test|it|deftest)\b/m.test(text),
  );
}

/** Returns the words that a neighbouring test is likely to have: the ranked code's names, and the intent's terms. */
function weighWords(query: SearchQuery, seeds: readonly ScoredSegment[]): Map<string, number> {
  const weights = new Map<string, number>();
  const addWord = (word: string, weight: number) => {
    if (word.length > 2) weights.set(word, (weights.get(word) ?? 0) + weight);
  };
  for (const { segment, rankerProbability } of seeds.slice(0, MAX_SEEDS)) {
    const names = (segment.declaration ?? segment.owner)?.qualifiedName.split('.').slice(-2) ?? [];
    for (const name of names) {
      addWord(name.toLowerCase().replace(/^_+|_+$/g, ''), 2 * rankerProbability);
      for (const term of getWordTerms(name)) addWord(term, rankerProbability);
    }
  }
  const intentTerms = query.terms.filter(({ association, isJoined }) => association === 0 && !isJoined);
  const getTermWeight = ({ salience, counts, isInlineCode }: QueryTerm) =>
    salience * (counts.title > 0 ? 2 : 1) * (isInlineCode ? 1.5 : 1);
  for (const term of intentTerms.sort((a, b) => getTermWeight(b) - getTermWeight(a)).slice(0, MAX_INTENT_TERMS))
    addWord(term.text, getTermWeight(term));
  return weights;
}

/** Ranks the tests of `files` by what they have in common with the ranked code and the intent, best first. */
export function rankNeighbouringTests(
  files: readonly { readonly file: SegmentedFile; readonly probability: number }[],
  query: SearchQuery,
  seeds: readonly ScoredSegment[],
): ScoredTest[] {
  const tests = files.flatMap(({ file, probability }) =>
    listTests(file).map((segment) => ({ file, segment, probability, score: 0.1 })),
  );
  for (const [word, weight] of weighWords(query, seeds)) {
    const matchingTests = tests.filter(({ segment }) => getLowerCaseText(segment).includes(word));
    const idf = Math.log(1 + tests.length / (1 + matchingTests.length));
    for (const test of matchingTests)
      test.score += weight * idf * (getLowerCaseName(test.segment).includes(word) ? NAME_WEIGHT : 1);
  }
  const bestScore = tests.reduce((best, { score }) => Math.max(best, score), 0);
  for (const test of tests) {
    const isSeed = seeds.some(({ segment }) => segment === test.segment);
    const lengthRatio = Math.max(1, test.segment.text.length / PREFERRED_TEST_CHARACTERS);
    test.score = ((test.score + (isSeed ? bestScore : 0)) * Math.sqrt(test.probability)) / Math.sqrt(lengthRatio);
  }
  // Of equal tests the last is preferred, since a new test is usually added after it.
  return tests.reverse().sort((a, b) => b.score - a.score);
}

function findLocalFixtures(file: SegmentedFile, test: CodeSegment): CodeSegment[] {
  const usedNames = getUsedNames(test);
  const isVisible = ({ owner }: CodeSegment) => !owner || containsSpan(getDeclarationSpan(owner), test);
  const visible = file.segments.filter(
    (segment) => segment.kind !== 'imports' && segment.declaration?.kind !== 'test' && isVisible(segment),
  );
  const isSetup = ({ declaration, text }: CodeSegment) =>
    declaration ? SETUP_NAME.test(declaration.name) || /^\s*@Before/.test(text) : SETUP_STATEMENT.test(text);
  const isSuiteHeader = ({ kind, owner, first }: CodeSegment) =>
    kind === 'statements' && owner === test.owner && first === owner?.firstLine;
  // A method outside its type, as in Go, often shares its name with an unrelated one that the test calls.
  const isUsed = ({ declaration, owner, names }: CodeSegment) =>
    declaration
      ? usedNames.has(declaration.name) && (declaration.kind !== 'method' || owner !== undefined)
      : names.some((name) => usedNames.has(name));
  const fixtures = [...visible.filter(isSuiteHeader), ...visible.filter(isSetup).reverse(), ...visible.filter(isUsed)];
  return [...new Set(fixtures)].filter((segment) => !containsSpan(segment, test));
}

/** pytest passes the fixtures of each enclosing conftest.py by parameter name. */
async function findConftestFixtures(
  { file, segment }: LocatedSegment,
  loadFile: FileLoader,
): Promise<LocatedSegment[]> {
  const parameters = new Set(segment.declaration?.signature.replace(/^[^(]*/, '').match(/\w+/g));
  parameters.delete('self');
  if (!file.path.endsWith('.py') || parameters.size === 0) return [];
  const fixtures: LocatedSegment[] = [];
  for (const directory of listAncestorDirectories(file.path)) {
    const conftest = await loadFile(joinRelativePath(directory, 'conftest.py'));
    for (const fixture of conftest?.segments ?? [])
      if (conftest && !fixture.owner && parameters.delete(fixture.declaration?.name ?? ''))
        fixtures.push({ file: conftest, segment: fixture });
  }
  return fixtures;
}

export async function findTestSupport(test: LocatedSegment, loadFile: FileLoader): Promise<TestSupport> {
  const { file, segment } = test;
  const imports = file.segments.find(({ kind }) => kind === 'imports');
  const fixtures = [
    ...findLocalFixtures(file, segment).map((fixture) => ({ file, segment: fixture })),
    ...(await findConftestFixtures(test, loadFile)),
  ];
  return { header: imports && { file, segment: imports }, fixtures: fixtures.slice(0, MAX_FIXTURES) };
}
