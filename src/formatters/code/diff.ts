import { type ChangedSymbol, type DiffView, formatLocation, isCertainUse, isTestSymbol } from '../../code/index.ts';
import { formatCount, formatList, truncateText } from '../../text/index.ts';
import { formatTestCommands, formatUserName } from './impact.ts';
import { createLeveledSection, createListSection, limitLines, type OutputSection } from './sections.ts';

/** The most patch lines and callers of each symbol, at each level of detail. */
const DETAIL_LEVELS = [
  { patchLines: 80, callers: 12 },
  { patchLines: 24, callers: 8 },
  { patchLines: 8, callers: 5 },
  { patchLines: 0, callers: 4 },
  { patchLines: 0, callers: 1 },
] as const;
const MAX_LISTED_NAMES = 30;

const getSymbolName = ({ declaration }: ChangedSymbol) => truncateText(declaration?.qualifiedName ?? 'top level', 70);

function getTestStatus(symbol: ChangedSymbol): 'tested' | 'untested' | 'unknown' | undefined {
  const { reach, declaration, status } = symbol;
  if (!declaration || status === 'removed') return undefined;
  if (reach?.tests.some(isCertainUse)) return 'tested';
  const isExhausted = reach?.unvisitedCount === 0 && reach.tests.length === 0 && reach.sources.every(isCertainUse);
  return isExhausted ? 'untested' : 'unknown';
}

function formatSymbolLines(symbol: ChangedSymbol, limits: (typeof DETAIL_LEVELS)[number]): string[] {
  const { path, declaration, status, patchLines, reach, remainingMentions } = symbol;
  const location = declaration && status !== 'removed' ? formatLocation(path, declaration) : path;
  const callers = (reach?.sources ?? [])
    .filter(({ distance }) => distance === 1)
    .map((use) => `${formatUserName(use)} ${use.path}:${use.line}${isCertainUse(use) ? '' : ' (by name only)'}`);
  const test = reach?.tests.find(isCertainUse);
  const testNote = test && test.distance > 1 ? ` (through ${test.usedName})` : '';
  const patch = patchLines.map((line) => truncateText(line, 160));
  return [
    `${location} ${getSymbolName(symbol)}: ${status}`,
    ...(limits.patchLines > 0 ? limitLines(patch, status === 'removed' ? 1 : limits.patchLines) : []),
    ...(callers.length > 0 ? [` used by: ${formatList(callers, limits.callers)}`] : []),
    ...(test ? [` test: ${test.path}:${test.line} ${formatUserName(test)}${testNote}`] : []),
    ...(remainingMentions?.length ? [` its name is still at: ${formatList(remainingMentions, limits.callers)}`] : []),
  ];
}

export function createDiffSection({ label, fileCount, symbols, otherFiles, testCommands }: DiffView): OutputSection {
  if (fileCount === 0) return createListSection([`No changes in ${label}.`]);
  const sourceSymbols = symbols.filter((symbol) => !isTestSymbol(symbol));
  const formatListLine = (heading: string, items: readonly string[]) =>
    items.length > 0 ? [`${heading}: ${formatList(items, MAX_LISTED_NAMES)}`] : [];
  const listNames = (status: string) =>
    sourceSymbols.filter((symbol) => getTestStatus(symbol) === status).map(getSymbolName);
  const testFiles = [...Map.groupBy(symbols.filter(isTestSymbol), ({ path }) => path)].map(
    ([path, tests]) => `${path} (${formatList(tests.map(getSymbolName), 2)})`,
  );
  const summaryLines = [
    ...formatListLine('No call path from a test (implicit calls and subprocesses are not seen)', listNames('untested')),
    ...formatListLine('No test found, but the search was not conclusive', listNames('unknown')),
    ...formatListLine('Changed tests', testFiles),
    ...formatListLine('Files', otherFiles),
    ...formatTestCommands(testCommands),
  ];
  const symbolCount = sourceSymbols.filter(({ declaration }) => declaration).length;
  return createLeveledSection(
    DETAIL_LEVELS,
    (limits) => [...summaryLines, ...sourceSymbols.flatMap((symbol) => ['', ...formatSymbolLines(symbol, limits)])],
    `Diff of ${label}: ${formatCount(fileCount, 'file')}, ${formatCount(symbolCount, 'symbol')} outside tests. Callers and tests are those of the working tree.`,
  );
}
