import { formatLineRange, getFileRole, type LineSpan, type SearchView, type SymbolHit } from '../../code/index.ts';
import { estimateTokens, formatCount, formatList, TokenBudget, truncateText } from '../../text/index.ts';
import { formatSymbolHits } from './hits.ts';
import { createListSection, type OutputSection, truncateCodeLine } from './sections.ts';

/** Consecutive output lines, and the number of matches that are shown once all of them are. */
interface MatchBlock {
  readonly lines: readonly string[];
  readonly matchCount: number;
}

type HitGroup = readonly [SymbolHit, ...SymbolHit[]];

/** With matches in more declarations than this, the caller is surveying, and matching lines serve better than code. */
const MAX_EXPANDED_DECLARATIONS = 12;
const MAX_CONTEXT_LINE_LENGTH = 300;

/** Splits `hits` into runs. `isSameGroup` receives the current run and the next hit of the same file. */
function groupHits(hits: readonly SymbolHit[], isSameGroup: (group: HitGroup, hit: SymbolHit) => boolean): HitGroup[] {
  const groups: [SymbolHit, ...SymbolHit[]][] = [];
  for (const hit of hits) {
    const group = groups.at(-1);
    if (group?.[0].path === hit.path && isSameGroup(group, hit)) group.push(hit);
    else groups.push([hit]);
  }
  return groups;
}

function createCodeBlock(view: SearchView, group: HitGroup, span: LineSpan, maxLineLength: number): MatchBlock {
  const [{ path, declaration }] = group;
  const lines = view.linesByPath.get(path)?.slice(span.first - 1, span.last) ?? [];
  const location = `${path}:${formatLineRange(span.first, span.first + lines.length - 1)}`;
  const name = declaration ? ` ${truncateText(declaration.qualifiedName, 80)}` : '';
  const matchLines = group.map(({ line }) => String(line));
  const code = lines.map((line, index) =>
    line.length > maxLineLength
      ? (group.find((hit) => hit.line === span.first + index)?.text ?? truncateCodeLine(line, maxLineLength))
      : line,
  );
  return {
    lines: ['', `${location}${name} (match at ${formatList(matchLines, 8)})`, ...code],
    matchCount: group.length,
  };
}

function createLineBlocks(hits: readonly SymbolHit[]): MatchBlock[] {
  // Hit lines are indented, and headings are not.
  return formatSymbolHits(hits).map((line) => ({ lines: [line], matchCount: Number(line.startsWith(' ')) }));
}

function createContextBlocks(view: SearchView, lineCount: number): MatchBlock[] {
  const getLastLine = (group: HitGroup) => (group.at(-1) ?? group[0]).line + lineCount;
  return groupHits(view.hits, (group, { line }) => line - lineCount <= getLastLine(group) + 1).map((group) => {
    const span = { first: Math.max(1, group[0].line - lineCount), last: getLastLine(group) };
    return createCodeBlock(view, group, span, MAX_CONTEXT_LINE_LENGTH);
  });
}

const joinBlocks = (blocks: readonly MatchBlock[]) => blocks.flatMap(({ lines }) => lines).join('\n');

/** Shows the declarations that fit in `maxTokens`, which must also hold the matching lines of all the others. */
function createDeclarationBlocks(view: SearchView, maxTokens: number): MatchBlock[] {
  const { hits } = view;
  const lineBlocks = createLineBlocks(hits);
  const budget = new TokenBudget(maxTokens);
  if (hits.length < view.matchPaths.length || !budget.take(joinBlocks(lineBlocks))) return lineBlocks;

  const groups = groupHits(hits, ([{ declaration }], hit) =>
    declaration ? hit.line <= declaration.lastLine : !hit.declaration,
  );
  const declarationGroups = groups.filter(([{ declaration }]) => declaration);
  const bestRole = getFileRole(declarationGroups[0]?.[0].path ?? '');
  const bestGroups = declarationGroups.filter(([{ path }]) => getFileRole(path) === bestRole);
  const expandableGroups = declarationGroups.length <= MAX_EXPANDED_DECLARATIONS / 3 ? declarationGroups : bestGroups;
  if (bestGroups.length > MAX_EXPANDED_DECLARATIONS) return lineBlocks;

  let followsCode = false;
  return groups.flatMap((group) => {
    const [{ declaration }] = group;
    const codeBlock =
      declaration &&
      expandableGroups.includes(group) &&
      createCodeBlock(
        view,
        group,
        { first: declaration.firstLine, last: declaration.lastLine },
        MAX_CONTEXT_LINE_LENGTH,
      );
    const separator = followsCode ? [{ lines: [''], matchCount: 0 }] : [];
    followsCode = Boolean(codeBlock && budget.take(joinBlocks([codeBlock])));
    return codeBlock && followsCode ? [codeBlock] : [...separator, ...createLineBlocks(group)];
  });
}

function formatSkippedFiles({ skippedPaths: { text, binary } }: SearchView, maxItems: number): string {
  const parts = [
    ...(text.length > 0 ? [`${formatList(text, maxItems)} (credentials or over 10 MB: pass the path)`] : []),
    ...(binary.length > 0 ? [formatCount(binary.length, 'binary file or link', 'binary files or links')] : []),
  ];
  return parts.length > 0 ? ` Not searched: ${parts.join('; ')}.` : '';
}

function formatSearchHeading(view: SearchView, maxItems: number): string {
  const { matchPaths, isComplete, searchedFileCount } = view;
  const query = `/${truncateText(view.pattern, 20 * maxItems)}/ in ${formatList(view.scopeLabels, maxItems)}`;
  const skippedNote = formatSkippedFiles(view, maxItems);
  if (matchPaths.length === 0) {
    return isComplete
      ? `No match for ${query} (${formatCount(searchedFileCount, 'file')}).${skippedNote}`
      : `The search for ${query} stopped at its time or file limit before any match: narrow paths.${skippedNote}`;
  }
  const counts = `${formatCount(matchPaths.length, 'match', 'matches')} in ${formatCount(new Set(matchPaths).size, 'file')}`;
  return `${query}: ${isComplete ? '' : 'stopped after '}${counts}.${skippedNote}`;
}

function createBlocksSection(view: SearchView, heading: string, blocks: readonly MatchBlock[], maxItems: number) {
  const { matchPaths, hits, isComplete } = view;
  const lines = blocks.flatMap((block) => block.lines);
  const formatTruncationNote = (shownLineCount: number) => {
    let [lineCount, shownMatchCount] = [0, 0];
    for (const block of blocks) {
      lineCount += block.lines.length;
      if (lineCount <= shownLineCount) shownMatchCount += block.matchCount;
    }
    const omittedPaths = matchPaths.slice(shownMatchCount);
    if (omittedPaths.length === 0) return '… the search stopped at a limit: narrow paths or pattern';
    const pathList = formatList([...new Set(omittedPaths)], maxItems);
    const hitCount = isComplete ? formatCount(omittedPaths.length, 'more hit') : `${omittedPaths.length}+ more hits`;
    return `… ${hitCount} in ${pathList}: narrow paths or pattern`;
  };
  return {
    lines: hits.length < matchPaths.length || !isComplete ? [...lines, formatTruncationNote(lines.length)] : lines,
    formatHeading: () => heading,
    formatTruncationNote,
  };
}

export function createSearchSection(view: SearchView, maxTokens: number): OutputSection {
  const { matchContext } = view;
  const maxItems = maxTokens < 500 ? 1 : 4;
  const heading = formatSearchHeading(view, maxItems);
  if (view.matchPaths.length === 0) return createListSection([heading]);
  const createSection = (blocks: readonly MatchBlock[]) => createBlocksSection(view, heading, blocks, maxItems);
  if (matchContext.kind === 'lines') return createSection(createContextBlocks(view, matchContext.lineCount));
  const linesSection = createSection(createLineBlocks(view.hits));
  if (matchContext.kind === 'none') return linesSection;
  return {
    ...createSection(createDeclarationBlocks(view, matchContext.maxTokens - estimateTokens(heading))),
    getFallback: async () => linesSection,
  };
}
