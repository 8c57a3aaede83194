import { formatLocation, getFileRole, type Implementation, type ImplementationsView } from '../../code/index.ts';
import { countBudgetTokens, formatCount, formatList, truncateText } from '../../text/index.ts';
import { formatExcerpt, listCodeLines } from './code-excerpt.ts';
import { createLeveledSection, createListSection, type OutputSection } from './sections.ts';

const GROUP_HEADINGS = ['', 'in tests and examples:', 'interfaces that extend it:', 'doubtful:'];

const [MAX_BODY_TOKENS, HEADING_TOKENS] = [2600, 100];

function getGroupIndex({ resolved, isAbstract, path }: Implementation): number {
  if (!resolved) return 3;
  return isAbstract ? 2 : Number(getFileRole(path) !== 'source');
}

function formatName({ name, declaration, needsPointer }: Implementation): string {
  const enclosingName = declaration ? ` in ${truncateText(declaration.qualifiedName, 60)}` : '';
  return name
    ? `${needsPointer ? '*' : ''}${truncateText(name.replace(/\s+/g, ' '), 100)}`
    : `(anonymous)${enclosingName}`;
}

function formatNote({ parentName, matchedBy, unverifiedNames = [] }: Implementation): string {
  if (matchedBy === 'members') return ' (has the member names, but does not declare it)';
  if (matchedBy === 'name') return ' (its supertype is matched by name only)';
  if (unverifiedNames.length > 0) return ` (not checked, as external: ${formatList(unverifiedNames, 3)})`;
  return parentName ? ` (via ${parentName})` : '';
}

function formatGroup(group: readonly Implementation[], isCompact: boolean): string[] {
  if (!isCompact) return group.map((item) => `${item.path}:${item.line} ${formatName(item)}${formatNote(item)}`);
  return [...Map.groupBy(group, ({ path }) => path.replace(/[^/]*$/, ''))].map(
    ([directory, items]) => `${directory || './'}: ${items.map(formatName).join(', ')}`,
  );
}

/** Lists `implementations` in groups. If `isCompact`, it has one line for each directory. */
export function formatImplementationLines(implementations: readonly Implementation[], isCompact: boolean): string[] {
  return GROUP_HEADINGS.flatMap((heading, groupIndex) => {
    const group = implementations.filter((item) => getGroupIndex(item) === groupIndex);
    return group.length > 0 ? [...(heading ? [heading] : []), ...formatGroup(group, isCompact)] : [];
  });
}

/** Formats as many of the view's bodies as fit whole in `maxTokens`, preferring source files and short ones. */
function formatBodyLines({ bodies }: ImplementationsView, maxTokens: number): string[] {
  const sections = bodies.map((body) => ({
    text: ['', ...formatExcerpt(body, listCodeLines(body))].join('\n'),
    roleRank: Number(getFileRole(body.path) !== 'source'),
  }));
  let remainingTokens = maxTokens;
  const fittingSections = sections
    .toSorted((a, b) => a.roleRank - b.roleRank || a.text.length - b.text.length)
    .filter(({ text }) => {
      remainingTokens -= countBudgetTokens(text);
      return remainingTokens >= 0;
    });
  return sections.flatMap((section) => (fittingSections.includes(section) ? section.text.split('\n') : []));
}

export function createImplementationsSection(view: ImplementationsView, maxTokens: number): OutputSection {
  const { path, declaration, targetName, implementations } = view;
  const target = `${targetName} (${formatLocation('line', declaration).replace(':', 's ')})`;
  const limitNote =
    (path.endsWith('.rs') ? ' Those that a macro generates are not seen.' : '') +
    (view.hasSkippedTests ? ' Over 100 test files name it or a subtype, so tests were not all searched.' : '');
  const scopeNote = limitNote || ' Every file that names it or a subtype was searched.';
  if (implementations.length === 0)
    return createListSection([
      `No implementations of ${target} found: ${truncateText(declaration.signature, 120)}.${limitNote}`,
    ]);
  const count = implementations.filter((item) => getGroupIndex(item) < 2).length;
  const pointerNote = implementations.some(({ needsPointer }) => needsPointer)
    ? ' *T: only the pointer type has the methods.'
    : '';
  const listLines = formatImplementationLines(implementations, false);
  const bodyTokens = Math.min(MAX_BODY_TOKENS, maxTokens - HEADING_TOKENS - countBudgetTokens(listLines.join('\n')));
  return createLeveledSection(
    [[...listLines, ...formatBodyLines(view, bodyTokens)], listLines, formatImplementationLines(implementations, true)],
    (lines) => lines,
    `${formatCount(count, 'implementation')} of ${target}.${pointerNote}${path.endsWith('.go') ? limitNote : scopeNote}`,
  );
}
