import { createCache } from '../../platform/index.ts';
import { getWordTerms, listWords } from '../../text/index.ts';
import type { IndexedFile } from '../index/code-index.ts';
import type { Declaration, ParseResult } from '../languages/parse-result.ts';
import { appendToMultimap } from './feature-vector.ts';
import { hasGeneratedMarker } from './file-role.ts';
import type { SearchCorpus } from './path-catalog.ts';
import { createVocabulary, type Vocabulary } from './vocabulary.ts';

/** The unit of symbol ranking: a declaration without its nested units, or a window of lines outside any declaration. */
export interface CodeUnit {
  readonly declaration: Declaration | undefined;
  /** The number of words. */
  length: number;
  /** The number of words in comments and docstrings. */
  commentLength: number;
  /** The number of keywords such as `if` and `case`. */
  branchCount: number;
  /** The number of units in the same file that call it. */
  callerCount: number;
  /** The names that it calls. */
  readonly calls: Set<string>;
}

/** A tokenized and parsed file. It is independent of the query, so it is cached. */
export interface SearchDocument {
  readonly vocabulary: Vocabulary;
  /** The words in file order, as indexes into `vocabulary.terms`. */
  readonly wordIds: Uint32Array;
  readonly lineByWord: Uint32Array;
  /** By line number: index into `units`. */
  readonly unitByLine: Uint32Array;
  /** By line: 1 in a comment or a docstring. */
  readonly isComment: Uint8Array;
  readonly units: readonly CodeUnit[];
  /** By name: the indexes of the `units` that call it, in ascending order. */
  readonly callingUnitsByName: ReadonlyMap<string, readonly number[]>;
  readonly parseResult: ParseResult | undefined;
  readonly isGenerated: boolean;
}

const WINDOW_LINES = 30;
/** In a function longer than this, nested functions are separate units, since the whole is too long to show. */
const LONG_FUNCTION_LINES = 60;
const MAX_DOCUMENT_CHARS = 1_500_000;
const MAX_CACHED_WORDS = 1_500_000;

const BRANCH_KEYWORDS = ['if', 'elif', 'elsif', 'case', 'match', 'when', 'for', 'while', 'catch', 'except'];

const createUnit = (declaration?: Declaration): CodeUnit => ({
  declaration,
  length: 0,
  commentLength: 0,
  branchCount: 0,
  callerCount: 0,
  calls: new Set(),
});

export const isCallable = ({ kind }: Declaration) => kind === 'function' || kind === 'method';

function isSearchUnit(declaration: Declaration, parent: Declaration | undefined): boolean {
  if (!parent || parent.kind === 'module') return true;
  const countLines = ({ line, lastLine }: Declaration) => lastLine - line + 1;
  if (declaration.kind === 'field' || declaration.kind === 'variable') return countLines(declaration) > 5;
  return !isCallable(parent) || countLines(parent) > LONG_FUNCTION_LINES;
}

function splitIntoUnits(lineCount: number, parseResult: ParseResult | undefined) {
  const windowCount = Math.floor(lineCount / WINDOW_LINES) + 1;
  const units = Array.from({ length: windowCount }, () => createUnit());
  const unitByLine = new Uint32Array(lineCount + 1);
  for (let line = 0; line <= lineCount; line++) unitByLine[line] = line / WINDOW_LINES;
  const declarations = parseResult?.declarations ?? [];
  const unitDeclarations = new Set<Declaration>();
  for (const declaration of declarations) {
    const parent = declarations[declaration.parent];
    if ((parent && !unitDeclarations.has(parent)) || !isSearchUnit(declaration, parent)) continue;
    unitDeclarations.add(declaration);
    unitByLine.fill(units.length, declaration.firstLine, declaration.lastLine + 1);
    units.push(createUnit(declaration));
  }
  for (const call of parseResult?.calls ?? []) units[unitByLine[call.line] ?? -1]?.calls.add(call.name);
  const callingUnitsByName = new Map<string, number[]>();
  units.forEach(({ calls }, unit) => {
    for (const name of calls) appendToMultimap(callingUnitsByName, name, unit);
  });
  for (const unit of units) unit.callerCount = callingUnitsByName.get(unit.declaration?.name ?? '')?.length ?? 0;
  return { units, unitByLine, callingUnitsByName };
}

export const isCommentLine = (line: string) => /^\s*(\/\/|\/\*|\*\s|#[\s:#])/.test(line);

function markCommentLines(lines: readonly string[]): Uint8Array {
  const isComment = new Uint8Array(lines.length + 1);
  let inDocstring = false;
  lines.forEach((line, lineIndex) => {
    const tripleQuoteCount = line.includes('"""') ? line.split('"""').length - 1 : 0;
    if (inDocstring || tripleQuoteCount > 0 || isCommentLine(line)) isComment[lineIndex + 1] = 1;
    if (tripleQuoteCount % 2 === 1) inDocstring = !inDocstring;
  });
  return isComment;
}

function buildSearchDocument(text: string, parseResult: ParseResult | undefined): SearchDocument {
  const lines = text.slice(0, MAX_DOCUMENT_CHARS).split('\n');
  const { units, unitByLine, callingUnitsByName } = splitIntoUnits(lines.length, parseResult);
  const [wordIds, lineByWord]: [number[], number[]] = [[], []];
  // The branch keywords get the lowest ids.
  const idByWord = new Map(BRANCH_KEYWORDS.map((keyword, id) => [keyword, id]));
  const isComment = markCommentLines(lines);
  for (let line = 1; line <= lines.length; line++) {
    const words = listWords(lines[line - 1] as string);
    let branchCount = 0;
    for (const word of words) {
      let wordId = idByWord.get(word);
      if (wordId === undefined) {
        wordId = idByWord.size;
        idByWord.set(word, wordId);
      }
      wordIds.push(wordId);
      lineByWord.push(line);
      if (wordId < BRANCH_KEYWORDS.length) branchCount++;
    }
    const unit = units[unitByLine[line] ?? -1];
    if (!unit) continue;
    unit.length += words.length;
    if (isComment[line]) unit.commentLength += words.length;
    else unit.branchCount += branchCount;
  }
  const isGenerated = hasGeneratedMarker(text);
  return {
    vocabulary: createVocabulary([...idByWord.keys()].map((word) => getWordTerms(word))),
    wordIds: new Uint32Array(wordIds),
    lineByWord: new Uint32Array(lineByWord),
    unitByLine,
    isComment,
    units,
    callingUnitsByName,
    parseResult,
    isGenerated,
  };
}

const documentCache = createCache<SearchDocument>({
  maxSize: MAX_CACHED_WORDS,
  getSize: ({ wordIds }) => wordIds.length + 100,
});

export async function loadSearchDocument(corpus: SearchCorpus, { path, hash }: IndexedFile): Promise<SearchDocument> {
  const key = `${hash} ${path}`;
  const document =
    documentCache.get(key) ?? buildSearchDocument(corpus.readText(path) ?? '', await corpus.getParseResult(path));
  documentCache.set(key, document);
  return document;
}
