// Splits a file into the units that a working set shows whole or not at all.
import { createCache } from '../../platform/index.ts';
import { splitLines } from '../../text/index.ts';
import type { IndexedFile } from '../index/code-index.ts';
import type { Declaration, Import, ParseResult } from '../languages/parse-result.ts';
import { getPathCatalog, type SearchCorpus } from '../search/path-catalog.ts';
import { containsSpan, getIndent, type LineSpan } from '../source-text.ts';
import type { ParsedFile } from '../targets/parsed-file.ts';

/**
 * - `declaration`: one declaration, with its doc comment and decorators.
 * - `statements`: consecutive lines outside any function, such as the header and fields of a class.
 * - `imports`: the file's import block.
 */
type SegmentKind = 'declaration' | 'statements' | 'imports';

export interface CodeSegment extends LineSpan {
  readonly kind: SegmentKind;
  readonly declaration: Declaration | undefined;
  /** The declaration that encloses the segment. */
  readonly owner: Declaration | undefined;
  /** The names that it declares, including those of fields and members. */
  readonly names: readonly string[];
  /** Its lines as on disk, with LF line ends. */
  readonly text: string;
}

export interface SegmentedFile extends ParsedFile {
  readonly lines: readonly string[];
  readonly imports: readonly Import[];
  /** In source order. They overlap only where a long function precedes its nested functions. */
  readonly segments: readonly CodeSegment[];
}

/** A type or module of at most this many lines is one segment. A longer one is split into its members. */
const MAX_WHOLE_CONTAINER_LINES = 24;
/** A type that has only fields is split if it has more lines than this. */
const MAX_WHOLE_RECORD_LINES = 120;
/** The nested functions of a longer function are also segments. */
const LONG_FUNCTION_LINES = 60;
/** Statements are split at the first blank line after `MIN_STATEMENT_LINES`, and at the latest after the maximum. */
const [MIN_STATEMENT_LINES, MAX_STATEMENT_LINES] = [12, 60];
/** An import that starts more lines than this after the previous one is not part of the import block. */
const MAX_IMPORT_DISTANCE = 20;
const MAX_CACHED_CHARACTERS = 6 * 2 ** 20;

const COMMENT_LINE = /^\s*(\/\/|\/\*|\*|#(\s|$|!)|"""|''')/;
/** A blank line, or one that only closes a scope. */
const FILLER_LINE = /^\s*([)\]};,]*|end|(public|private|protected):)\s*$/;

export const isFunction = ({ kind }: Declaration) => kind === 'function' || kind === 'method';
export const getDeclarationSpan = ({ firstLine, lastLine }: Declaration) => ({ first: firstLine, last: lastLine });
const isData = ({ kind }: Declaration) => kind === 'field' || kind === 'variable';
const countLines = ({ line, lastLine }: Declaration) => lastLine - line + 1;
const countOpenBrackets = (line: string) => (line.match(/[({]/g)?.length ?? 0) - (line.match(/[)}]/g)?.length ?? 0);

function findImportBlock(lines: readonly string[], { imports, declarations }: ParseResult): LineSpan | undefined {
  const importLines = imports.map(({ line }) => line).sort((a, b) => a - b);
  let [first = 0] = importLines;
  const firstCodeLine =
    declarations.find((declaration) => !isData(declaration) && declaration.kind !== 'module')?.firstLine ?? Infinity;
  if (!first || first >= firstCodeLine) return undefined;
  let last = first;
  for (const line of importLines) if (line < firstCodeLine && line - last <= MAX_IMPORT_DISTANCE) last = line;
  const isCodeLine = (line = '') => line.trim() !== '' && !COMMENT_LINE.test(line) && !/("""|''')\s*$/.test(line);
  while (first > 1 && isCodeLine(lines[first - 2])) first--;
  let depth = lines.slice(first - 1, last).reduce((sum, line) => sum + countOpenBrackets(line), 0);
  while (depth > 0 && last < Math.min(lines.length, firstCodeLine - 1)) depth += countOpenBrackets(lines[last++] ?? '');
  return { first, last };
}

/** Splits `span` at blank lines that precede a line of the outermost indentation, and drops filler at the edges. */
function splitStatements(lines: readonly string[], span: LineSpan): LineSpan[] {
  const getLine = (line: number) => lines[line - 1] ?? '';
  const spans: LineSpan[] = [];
  for (let first = span.first; first <= span.last; first++) {
    if (FILLER_LINE.test(getLine(first))) continue;
    const indent = getIndent(getLine(first)).length;
    const isBoundaryAfter = (line: number) =>
      line - first + 1 >= MIN_STATEMENT_LINES &&
      getLine(line + 1).trim() === '' &&
      (line - first >= MAX_STATEMENT_LINES / 2 || getIndent(getLine(line + 2)).length <= indent);
    let last = first;
    while (last < span.last && last - first + 1 < MAX_STATEMENT_LINES && !isBoundaryAfter(last)) last++;
    const nextLine = last;
    while (getLine(last).trim() === '') last--;
    spans.push({ first, last });
    first = nextLine;
  }
  return spans;
}

export function splitIntoSegments(lines: readonly string[], parseResult: ParseResult | undefined): CodeSegment[] {
  const declarations = parseResult?.declarations ?? [];
  const membersByOwner = Map.groupBy(declarations, ({ parent }) => declarations[parent]);
  const listMembers = (owner: Declaration | undefined) => membersByOwner.get(owner) ?? [];
  const segments: CodeSegment[] = [];
  const addSegment = (
    kind: SegmentKind,
    { first, last }: LineSpan,
    owner: Declaration | undefined,
    declared: readonly Declaration[],
  ) =>
    segments.push({
      kind,
      first,
      last,
      owner,
      declaration: kind === 'declaration' ? declared[0] : undefined,
      names: declared.map(({ name }) => name),
      text: lines.slice(first - 1, last).join('\n'),
    });

  function addDeclaration(declaration: Declaration, owner: Declaration | undefined): void {
    const [members, span] = [listMembers(declaration), getDeclarationSpan(declaration)];
    if (isFunction(declaration)) {
      addSegment('declaration', span, owner, [declaration]);
      if (countLines(declaration) > LONG_FUNCTION_LINES)
        for (const member of members) if (!isData(member)) addDeclaration(member, declaration);
      return;
    }
    const maxLines = members.every(isData) ? MAX_WHOLE_RECORD_LINES : MAX_WHOLE_CONTAINER_LINES;
    const isSuite = declaration.kind !== 'variable' && members.some(({ kind }) => kind === 'test');
    if (members.length > 0 && (countLines(declaration) > maxLines || isSuite)) addScope(span, declaration);
    else addSegment('declaration', span, owner, [declaration, ...members]);
  }

  function addScope(scope: LineSpan, owner: Declaration | undefined): void {
    const members = listMembers(owner);
    const fields = members.filter((member) => owner && isData(member) && countLines(member) <= 5);
    const fieldSet = new Set(fields);
    const addStatements = (first: number, last: number) => {
      for (const span of splitStatements(lines, { first, last })) {
        const declared = [...(owner ? [owner] : []), ...fields];
        const isInSpan = ({ line }: Declaration) => span.first <= line && line <= span.last;
        addSegment('statements', span, owner, declared.filter(isInSpan));
      }
    };
    let nextLine = scope.first;
    for (const member of members) {
      // A declaration that starts on a line of the previous one is part of that segment.
      if (fieldSet.has(member) || member.firstLine < nextLine || member.lastLine > scope.last) continue;
      addStatements(nextLine, member.firstLine - 1);
      addDeclaration(member, owner);
      nextLine = member.lastLine + 1;
    }
    addStatements(nextLine, scope.last);
  }

  addScope({ first: 1, last: lines.length }, undefined);
  const importBlock = parseResult && findImportBlock(lines, parseResult);
  if (!importBlock) return segments;
  // Statements that overlap the import block are replaced with their parts outside it.
  for (const segment of segments.splice(0)) {
    if (segment.last < importBlock.first || segment.first > importBlock.last) segments.push(segment);
    else if (segment.kind === 'declaration') {
      if (!containsSpan(importBlock, segment)) segments.push(segment);
    } else {
      const before = splitStatements(lines, { first: segment.first, last: importBlock.first - 1 });
      const after = splitStatements(lines, { first: importBlock.last + 1, last: segment.last });
      for (const span of [...before, ...after]) addSegment('statements', span, segment.owner, []);
    }
  }
  addSegment('imports', importBlock, undefined, []);
  return segments.sort((a, b) => a.first - b.first || b.last - a.last);
}

/** Returns -1 if `line` is in no segment. */
export const findInnermostSegmentIndex = ({ segments }: SegmentedFile, line: number) =>
  segments.findLastIndex(({ first, last }) => first <= line && line <= last);

const fileCache = createCache<SegmentedFile>({ maxSize: MAX_CACHED_CHARACTERS, getSize: ({ text }) => text.length });

async function loadSegmentedFile(corpus: SearchCorpus, { path, hash }: IndexedFile): Promise<SegmentedFile> {
  const key = `${hash} ${path}`;
  let file = fileCache.get(key);
  if (!file) {
    const [text, parseResult] = [corpus.readText(path) ?? '', await corpus.getParseResult(path)];
    const { declarations = [], imports = [] } = parseResult ?? {};
    const lines = splitLines(text);
    file = { path, text, lines, declarations, imports, segments: splitIntoSegments(lines, parseResult) };
    fileCache.set(key, file);
  }
  return file;
}

/** Returns undefined if `path` is not a searchable file. */
export type FileLoader = (path: string) => Promise<SegmentedFile | undefined>;

export function createFileLoader(corpus: SearchCorpus): FileLoader {
  const { entries, rowByPath } = getPathCatalog(corpus.searchable);
  return async (path) => {
    const entry = entries[rowByPath.get(path) ?? -1];
    return entry && loadSegmentedFile(corpus, entry.file);
  };
}
