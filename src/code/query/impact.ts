// Finds what a change to some symbols reaches: their uses, the callers of those, and the tests among them.
import { isOnPath } from '../../platform/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { findCallSites, isTooCommonToFollow } from '../references/callers.ts';
import { findImplementations, type Implementation } from '../references/implementations.ts';
import { type CodeSymbol, getSymbolKey, type Reference } from '../references/reference.ts';
import { findEnclosingTest, findRelatedTests } from '../references/related-tests.ts';
import { getFileRole } from '../search/file-role.ts';
import { suggestTestCommand, type TestCommand } from '../working-set/test-command.ts';
import { isProductPath } from './entry-points.ts';
import { readFileLines } from './path-view.ts';

export interface ReachedCode extends Reference {
  /** 1 for a direct use. */
  readonly distance: number;
  /** The name of the declaration that it uses. */
  readonly usedName: string;
  readonly text: string;
}

export interface Reach {
  /** The uses outside tests, nearest first. */
  readonly sources: readonly ReachedCode[];
  readonly tests: readonly ReachedCode[];
  /** The number of reached declarations whose own uses were not looked up, because of a limit. */
  readonly unvisitedCount: number;
}

export interface ImpactView extends Reach {
  readonly kind: 'impact';
  readonly targetName: string;
  readonly implementations: readonly Implementation[];
  /** True if `implementations` may lack some in test files. */
  readonly hasSkippedTests: boolean;
  /** Test files that import or are named after the changed files, and are not among `tests`. */
  readonly otherTestPaths: readonly string[];
  readonly testCommands: readonly TestCommand[];
}

interface ReachOptions {
  /** The most declarations, after `symbols`, whose uses are looked up. */
  readonly maxVisits: number;
  /** A time in the terms of `performance.now()`. */
  readonly deadline: number;
  readonly stopsAtFirstTest?: boolean;
  /** True to leave out even those of `symbols` whose name is too common. */
  readonly skipsCommonSymbols?: boolean;
}

const MAX_IMPACT_VISITS = 30;
const MAX_IMPLEMENTATION_LOOKUPS = 5;
const MAX_TEST_COMMANDS = 4;
export const REACH_TIMEOUT_MS = 10_000;

/** Follows the uses of `symbols` breadth first. A match by name only is listed if it is direct, and never followed. */
export async function findReach(
  index: CodeIndex,
  symbols: readonly CodeSymbol[],
  { maxVisits, deadline, stopsAtFirstTest, skipsCommonSymbols }: ReachOptions,
): Promise<Reach> {
  const [sources, tests]: [ReachedCode[], ReachedCode[]] = [[], []];
  const queue = new Map(symbols.map((symbol) => [getSymbolKey(symbol), { ...symbol, distance: 1 }]));
  let visitedCount = 0;
  for (const { path, declaration, distance } of queue.values()) {
    const isOverLimit = visitedCount >= symbols.length + maxVisits || performance.now() > deadline;
    if (visitedCount > 0 && (isOverLimit || (stopsAtFirstTest && tests.some(isCertainUse)))) break;
    if ((distance > 1 || skipsCommonSymbols) && (await isTooCommonToFollow(index, path, declaration))) continue;
    visitedCount++;
    for (const use of await findCallSites(index, path, declaration)) {
      const test = await findEnclosingTest(index, use);
      const text = readFileLines(index, use.path)[use.line - 1] ?? '';
      const reached = { ...use, distance, usedName: declaration.qualifiedName, text };
      if (test || getFileRole(use.path) === 'test') {
        if (distance === 1 || isCertainUse(use)) tests.push({ ...reached, declaration: test ?? use.declaration });
        continue;
      }
      const user = use.declaration && { path: use.path, declaration: use.declaration, distance: distance + 1 };
      const isNew = !user || !queue.has(getSymbolKey(user));
      if (distance === 1 || (isNew && isCertainUse(use))) sources.push(reached);
      if (user && isNew && isCertainUse(use) && isProductPath(use.path)) queue.set(getSymbolKey(user), user);
    }
  }
  return { sources, tests, unvisitedCount: queue.size - visitedCount };
}

/** Returns whether `use` is resolved, to the declaration itself or to an interface method that it implements. */
export const isCertainUse = ({ resolved, isDispatched = false }: Reference) => resolved || isDispatched;

/** Returns the commands that run `testPaths`. Commands that differ only in a final path argument are merged. */
export function listTestCommands(index: CodeIndex, testPaths: readonly string[]): TestCommand[] {
  const files = { hasFile: (path: string) => index.files.has(path), readText: index.readText, isInstalled: isOnPath };
  const argumentsByPrefix = new Map<string, TestCommand & { paths: Set<string> }>();
  for (const testPath of testPaths) {
    const { command, cwd = '' } = suggestTestCommand(testPath, files, []) ?? {};
    if (!command) continue;
    const [, prefix = command, path] =
      command.match(/^((?:go test|.*(?:pytest|vitest run|jest|mocha|rspec| --))) (\S+)$/) ?? [];
    const entry = argumentsByPrefix.getOrInsert(`${cwd}\0${prefix}`, { command: prefix, cwd, paths: new Set() });
    if (path) entry.paths.add(path);
  }
  return [...argumentsByPrefix.values()]
    .slice(0, MAX_TEST_COMMANDS)
    .map(({ command, cwd, paths }) => ({ command: [command, ...paths].join(' '), cwd }));
}

export async function findImpact(
  index: CodeIndex,
  symbols: readonly CodeSymbol[],
  targetName: string,
): Promise<ImpactView> {
  const deadline = performance.now() + REACH_TIMEOUT_MS;
  const searches = [];
  for (const symbol of symbols.length > MAX_IMPLEMENTATION_LOOKUPS ? [] : symbols)
    searches.push(await findImplementations(index, symbol));
  const reach = await findReach(index, symbols, {
    maxVisits: MAX_IMPACT_VISITS,
    deadline,
    skipsCommonSymbols: symbols.length > 1,
  });
  const isInsideTarget = ({ path, line }: Reference) =>
    symbols.some(
      ({ declaration, ...symbol }) => symbol.path === path && declaration.line <= line && line <= declaration.lastLine,
    );
  const testPaths = new Set(reach.tests.map(({ path }) => path));
  const otherTestPaths = new Set<string>();
  for (const path of testPaths.size === 0 ? new Set(symbols.map((symbol) => symbol.path)) : [])
    for (const test of await findRelatedTests(index, path)) otherTestPaths.add(test.path);
  return {
    kind: 'impact',
    targetName,
    implementations: searches.flatMap(({ implementations }) => implementations),
    hasSkippedTests: searches.some(({ hasSkippedTests }) => hasSkippedTests),
    ...reach,
    sources: reach.sources
      .filter((use) => !isInsideTarget(use))
      .sort((a, b) => Number(isProductPath(b.path)) - Number(isProductPath(a.path))),
    otherTestPaths: [...otherTestPaths],
    testCommands: listTestCommands(index, [...testPaths, ...otherTestPaths].slice(0, 12)),
  };
}
