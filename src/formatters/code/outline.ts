import { type Declaration, formatLineRange } from '../../code/index.ts';
import { formatList, truncateText } from '../../text/index.ts';
import { createListSection, type OutputSection } from './sections.ts';

const MAX_FIELDS = 20;
const TRUNCATION_HINT = 'outline a symbol or a range of lines';

interface OutlineRow {
  readonly declaration: Declaration;
  readonly depth: number;
  readonly fields: string[];
}

/** Fields are listed on their parent's row, since a separate row would be as long as their code. */
function buildOutlineRows(
  declarations: readonly Declaration[],
  visibleDeclarations: readonly Declaration[],
): OutlineRow[] {
  const rows = new Map<Declaration, OutlineRow>();
  for (const declaration of visibleDeclarations) {
    const parent = declarations[declaration.parent];
    const parentRow = parent && rows.get(parent);
    if (parentRow && declaration.kind === 'field') parentRow.fields.push(declaration.name);
    else rows.set(declaration, { declaration, depth: parentRow ? parentRow.depth + 1 : 0, fields: [] });
  }
  return [...rows.values()];
}

function formatRow({ declaration: { firstLine, lastLine }, depth }: OutlineRow, label: string): string {
  return `${' '.repeat(depth)}${firstLine === lastLine ? firstLine : formatLineRange(firstLine, lastLine)} ${label}`;
}

function formatSignatureRow(row: OutlineRow): string {
  const { signature, name, line, lastLine } = row.declaration;
  const fields =
    line < lastLine && row.fields.length > 0 ? ` {${formatList([...new Set(row.fields)], MAX_FIELDS)}}` : '';
  return formatRow(row, truncateText(signature.replace(/ =>?$/, '') || name, 140) + fields);
}

function formatNameRow(row: OutlineRow): string {
  const { name, qualifiedName, parent } = row.declaration;
  return formatRow(row, truncateText(parent < 0 ? qualifiedName : name, 140));
}

/**
 * Lists each declaration's line range and signature. The fallbacks are names only, then top-level names only,
 * because a complete outline with less detail is more useful than a truncated one.
 */
export function createOutlineSection(
  heading: string,
  declarations: readonly Declaration[],
  visibleDeclarations = declarations,
): OutputSection {
  const rows = buildOutlineRows(declarations, visibleDeclarations);
  const topLevelSection = createListSection(
    rows.filter(({ depth }) => depth === 0).map(formatNameRow),
    `${heading}, outer names only`,
    TRUNCATION_HINT,
  );
  const namesSection = createListSection(rows.map(formatNameRow), `${heading}, names only`, TRUNCATION_HINT);
  return {
    ...createListSection(rows.map(formatSignatureRow), heading, TRUNCATION_HINT),
    getFallback: async () => ({
      ...namesSection,
      getFallback: async () => (topLevelSection.lines.length > 5 ? topLevelSection : undefined),
    }),
  };
}
