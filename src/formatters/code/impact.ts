import type { ImpactView, ReachedCode, TestCommand } from '../../code/index.ts';
import { formatCount, formatList, truncateText } from '../../text/index.ts';
import { formatSymbolHits } from './hits.ts';
import { formatImplementationLines } from './implementations.ts';
import { formatReferenceGroups } from './relations.ts';
import { createLeveledSection, limitLines, type OutputSection } from './sections.ts';

/** The most lines of the direct uses, at each level of detail. Every other list gets a third, up to `MAX_LIST_LINES`. */
const LINE_LIMITS = [400, 150, 90, 60, 36, 18, 9] as const;
const MAX_LIST_LINES = 20;

export const formatTestCommands = (commands: readonly TestCommand[]) =>
  commands.map(({ command, cwd }) => `run${cwd ? ` (cwd: ${cwd})` : ''}: ${command}`);

export const formatUserName = ({ declaration, line }: ReachedCode) =>
  declaration ? truncateText(declaration.qualifiedName, 70) : `line ${line}`;

function formatTestFiles(tests: readonly ReachedCode[]): string[] {
  return [...Map.groupBy(tests, ({ path }) => path)].map(([path, uses]) => {
    const isDoubtful = uses.every(({ resolved, isDispatched }) => !resolved && !isDispatched);
    const note = isDoubtful ? ' (by name only)' : uses[0]?.distance === 1 ? '' : ` (through ${uses[0]?.usedName})`;
    return `${path}${note}: ${formatList([...new Set(uses.map(formatUserName))], 3)}`;
  });
}

/** Formats one line for the users in each file of each declaration. */
function formatIndirectUses(uses: readonly ReachedCode[]): string[] {
  return [...Map.groupBy(uses, ({ path, usedName }) => `${usedName} ← ${path}`)].map(([heading, group]) => {
    const names = group.map(
      (use) => `${use.line} ${formatUserName(use)}${use.isDispatched ? ' (through an interface)' : ''}`,
    );
    return `${heading}: ${formatList(names, 8)}`;
  });
}

export function createImpactSection(view: ImpactView): OutputSection {
  const { targetName, implementations, sources, tests, otherTestPaths, unvisitedCount } = view;
  const directUses = sources.filter(({ distance }) => distance === 1);
  const indirectUses = sources.filter(({ distance }) => distance > 1);
  const testLines = [
    ...formatTestFiles(tests),
    ...otherTestPaths.map((path) => `${path} (for its file; no call found)`),
  ];
  const formatLines = (maxLines: number) => {
    const formatPart = (
      heading: string,
      lines: readonly string[],
      maxCount = Math.min(MAX_LIST_LINES, maxLines / 3),
    ) => (lines.length > 0 ? ['', heading, ...limitLines(lines, maxCount)] : []);
    return [
      ...formatPart(
        `Implemented or overridden by${view.hasSkippedTests ? ' (tests were not all searched)' : ''}:`,
        formatImplementationLines(implementations, maxLines < 150),
        maxLines,
      ),
      ...formatPart('Direct uses:', formatReferenceGroups(directUses, formatSymbolHits), maxLines),
      ...formatPart('Indirect uses, nearest first (used ← file: line and user):', formatIndirectUses(indirectUses)),
      ...(unvisitedCount > 0
        ? [`The callers of ${formatCount(unvisitedCount, 'declaration')} were not followed.`]
        : []),
      ...formatPart('Tests, nearest first:', testLines),
      ...formatTestCommands(view.testCommands),
    ];
  };
  const counts = [
    `${formatCount(directUses.length, 'direct use')} in ${formatCount(new Set(directUses.map(({ path }) => path)).size, 'file')}`,
    `${indirectUses.length} indirect`,
    tests.length > 0
      ? formatCount(new Set(tests.map(({ path }) => path)).size, 'test file')
      : 'no call from a test found',
  ];
  const limitNote = 'Uses by reflection, in strings or outside this repository are not seen.';
  return createLeveledSection(LINE_LIMITS, formatLines, `Impact of ${targetName}: ${counts.join(', ')}. ${limitNote}`);
}
