import { formatLocation, type Reference, type RelationView } from '../../code/index.ts';
import { truncateText } from '../../text/index.ts';
import { formatSymbolHits } from './hits.ts';
import { createListSection, type OutputSection } from './sections.ts';

function formatDeclarationLines(references: readonly Reference[], label: 'signature' | 'name'): string[] {
  const lines = references.map(({ path, line, declaration, isImport }) =>
    declaration
      ? `${formatLocation(path, declaration)} ${truncateText(declaration[label], 120)}`
      : `${path}:${line}${isImport ? ' imports it' : ''}`,
  );
  return [...new Set(lines)];
}

const GROUP_HEADINGS = ['', 'used without a call:', 'through an interface or supertype:', 'by name only:'];

function getGroupIndex({ resolved, isValue, isDispatched }: Reference): number {
  if (resolved) return isValue ? 1 : 0;
  return isDispatched ? 2 : 3;
}

/** Formats the resolved calls, and then each less certain kind of reference under its own heading. */
export function formatReferenceGroups<Item extends Reference>(
  references: readonly Item[],
  formatGroup: (group: readonly Item[]) => string[],
): string[] {
  return GROUP_HEADINGS.flatMap((heading, groupIndex) => {
    const group = references.filter((reference) => getGroupIndex(reference) === groupIndex);
    return group.length > 0 ? [...(heading ? [heading] : []), ...formatGroup(group)] : [];
  });
}

export function createRelationSection({ relation, targetName, references }: RelationView): OutputSection {
  const formatReferences = (subset: RelationView['references']) =>
    relation === 'callers'
      ? formatSymbolHits(subset)
      : formatDeclarationLines(subset, relation === 'callees' ? 'signature' : 'name');
  const lines = formatReferenceGroups(references, formatReferences);
  if (lines.length === 0) return createListSection([`No ${relation} of ${targetName} found.`]);
  return createListSection(lines, `${relation} of ${targetName}:`, 'raise budget');
}
