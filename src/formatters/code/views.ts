import {
  type CodeView,
  type Declaration,
  type DefinitionsView,
  detectLanguage,
  type FileView,
  formatLineRange,
  formatLocation,
  formatSymbolSelector,
  type LineSpan,
  type SymbolView,
} from '../../code/index.ts';
import { splitLines, truncateText } from '../../text/index.ts';
import { createPathSection } from './call-path.ts';
import { createDiffSection } from './diff.ts';
import { createHistorySection } from './history.ts';
import { createImpactSection } from './impact.ts';
import { createImplementationsSection } from './implementations.ts';
import { createListingSection } from './listing.ts';
import { createOutlineSection } from './outline.ts';
import { createOverviewSection } from './overview.ts';
import { createRelationSection } from './relations.ts';
import { createSearchSection } from './search.ts';
import { createListSection, type OutputSection, truncateCodeLine } from './sections.ts';

function createCodeSection(
  path: string,
  lines: readonly string[],
  { first, last }: LineSpan,
  label: string,
  maxTokens: number,
): OutputSection {
  const createSection = (shownLines: readonly string[]): OutputSection => ({
    lines: shownLines,
    formatHeading: (shownCount) => `${path}:${formatLineRange(first, first + shownCount - 1)}${label}`,
    formatTruncationNote: (shownCount) => `… rest: ${path}:${formatLineRange(first + shownCount, last)}`,
  });
  const wholeLines = lines.slice(first - 1, last);
  // A single line may use the whole budget, since no smaller range can be requested.
  const maxLineLength = Math.floor(first === last ? maxTokens * 1.5 : Math.min(1000, maxTokens));
  const section = createSection(wholeLines);
  if (wholeLines.every((line) => line.length <= maxLineLength)) return section;
  return {
    ...section,
    getFallback: async () => createSection(wholeLines.map((line) => truncateCodeLine(line, maxLineLength))),
  };
}

/** Returns `section` with `getLastFallback` at the end of its chain of fallbacks. */
function appendFallback(
  section: OutputSection,
  getLastFallback: () => Promise<OutputSection | undefined>,
): OutputSection {
  return {
    ...section,
    getFallback: async () => {
      const fallback = await section.getFallback?.();
      return fallback ? appendFallback(fallback, getLastFallback) : getLastFallback();
    },
  };
}

async function createFileOutline(
  { path, span, lines, loadDeclarations }: FileView,
  note: string,
): Promise<OutputSection | undefined> {
  const declarations = (await loadDeclarations()) ?? [];
  const visibleDeclarations = declarations.filter(
    ({ firstLine, lastLine }) => !span || (firstLine <= span.last && lastLine >= span.first),
  );
  return visibleDeclarations.length > 0
    ? createOutlineSection(`${path}:${formatLineRange(1, lines.length)}${note}`, declarations, visibleDeclarations)
    : undefined;
}

async function formatEmptyOutline({ path, span, lines, loadDeclarations }: FileView): Promise<string> {
  const location = `${path}:${formatLineRange(span?.first ?? 1, Math.min(span?.last ?? Infinity, lines.length))}`;
  if (await loadDeclarations()) return `${location} declares nothing`;
  const reason = detectLanguage(path, lines[0]) ? 'it is too large to parse' : 'ctxos does not parse its language';
  return `${location} has no outline: ${reason}. Read it, or use pattern`;
}

async function createFileSection(view: FileView, maxTokens: number): Promise<OutputSection> {
  const { path, span, lines, mode } = view;
  if (lines.length === 0) return createListSection([`${path} is empty`]);
  if (mode === 'outline')
    return (await createFileOutline(view, '')) ?? createListSection([await formatEmptyOutline(view)]);
  const code = createCodeSection(
    path,
    lines,
    { first: span?.first ?? 1, last: Math.min(span?.last ?? Infinity, lines.length) },
    '',
    maxTokens,
  );
  return mode || span
    ? code
    : appendFallback(code, () => createFileOutline(view, ' is over budget; outline (inspect a #symbol or :range)'));
}

function createSymbolSection({ path, file, declaration, slot, mode }: SymbolView, maxTokens: number): OutputSection {
  const { declarations } = file;
  const label = ` ${formatSymbolSelector(declarations, declaration)}${slot ? ` [S${slot}]` : ''}`;
  const members = declarations.filter(({ start, end }) => start >= declaration.start && end <= declaration.end);
  const createOutline = (note: string) =>
    createOutlineSection(formatLocation(path, declaration) + label + note, declarations, members);
  if (mode === 'outline') return createOutline('');
  const code = createCodeSection(
    path,
    splitLines(file.text),
    { first: declaration.firstLine, last: declaration.lastLine },
    label,
    maxTokens,
  );
  return mode || members.length < 4
    ? code
    : appendFallback(code, async () => createOutline(' is over budget; outline'));
}

export function formatDefinitionLine({ path, declaration }: { path: string; declaration: Declaration }): string {
  const qualifier = declaration.qualifiedName === declaration.name ? '' : `${declaration.qualifiedName}: `;
  return `${formatLocation(path, declaration)} ${qualifier}${truncateText(declaration.signature, 160)}`;
}

function createDefinitionsSection({ symbols, omittedView }: DefinitionsView): OutputSection {
  const lines = symbols.map(formatDefinitionLine);
  return createListSection(lines, omittedView && `More with that name; inspect one with view ${omittedView}:`);
}

async function createUnnamedSection(view: CodeView, maxTokens: number): Promise<OutputSection> {
  switch (view.kind) {
    case 'file':
      return createFileSection(view, maxTokens);
    case 'symbol':
      return createSymbolSection(view, maxTokens);
    case 'group':
      return createListingSection(view);
    case 'relation':
      return createRelationSection(view);
    case 'search':
      return createSearchSection(view, maxTokens);
    case 'definitions':
      return createDefinitionsSection(view);
    case 'overview':
      return createOverviewSection(view);
    case 'path':
      return createPathSection(view, maxTokens);
    case 'implementations':
      return createImplementationsSection(view, maxTokens);
    case 'impact':
      return createImpactSection(view);
    case 'diff':
      return createDiffSection(view);
    case 'history':
      return createHistorySection(view);
  }
}

function getViewName(view: CodeView): string | undefined {
  switch (view.kind) {
    case 'file':
      return view.span
        ? `${view.path}:${formatLineRange(view.span.first, Math.min(view.span.last, view.lines.length))}`
        : view.path;
    case 'symbol':
      return `${view.path}#${formatSymbolSelector(view.file.declarations, view.declaration)}`;
    case 'group':
      return view.label;
    case 'relation':
    case 'implementations':
    case 'impact':
    case 'history':
      return view.targetName;
    case 'search':
      return `/${truncateText(view.pattern, 40)}/`;
    case 'overview':
    case 'path':
    case 'diff':
      return view.kind;
    case 'definitions':
      return undefined;
  }
}

export async function createViewSection(view: CodeView, maxTokens: number): Promise<OutputSection> {
  return { ...(await createUnnamedSection(view, maxTokens)), name: getViewName(view) };
}
