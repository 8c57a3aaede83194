import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { compileRegexArgument, ignoreErrors, memoizeWeak } from '../../platform/index.ts';
import { splitLines } from '../../text/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import type { CodeIndex, IndexedFile } from '../index/code-index.ts';
import { MAX_TEXT_BYTES } from '../index/content.ts';
import { isCredentialFile } from '../index/credentials.ts';
import { grepFiles } from '../index/grep.ts';
import { compileSignatureTest, computeSignature, type TrigramSignature } from '../index/trigram-filter.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { getFileRole } from '../search/file-role.ts';
import type { LineSpan } from '../source-text.ts';
import { parseFileText } from '../targets/parsed-file.ts';
import { type CodeTarget, getContextIndex, readMaskedText } from '../targets/resolve-targets.ts';
import { findEnclosingDeclaration } from '../targets/symbol-selector.ts';

export interface SymbolHit {
  readonly path: string;
  readonly line: number;
  readonly text: string;
  /** The enclosing declaration. */
  readonly declaration?: Declaration | undefined;
}

/** What surrounds each match: nothing, its enclosing declaration if it fits in `maxTokens`, or `lineCount` lines. */
export type MatchContext =
  | { readonly kind: 'none' }
  | { readonly kind: 'declaration'; readonly maxTokens: number }
  | { readonly kind: 'lines'; readonly lineCount: number };

export interface SearchView {
  readonly kind: 'search';
  readonly pattern: string;
  /** The names of the searched targets. */
  readonly scopeLabels: readonly string[];
  readonly searchedFileCount: number;
  /** The first matches, as many as the token budget can show. */
  readonly hits: readonly SymbolHit[];
  /** The path of every match, including those beyond `hits`. */
  readonly matchPaths: readonly string[];
  /** False if the search stopped at a limit. */
  readonly isComplete: boolean;
  /** The files in scope that were not searched: `text` lists credential and oversized files. */
  readonly skippedPaths: { readonly text: readonly string[]; readonly binary: readonly string[] };
  readonly matchContext: MatchContext;
  /** The lines of each file in `hits`. */
  readonly linesByPath: ReadonlyMap<string, readonly string[]>;
}

/** The minimum size of a formatted hit. It bounds the number of files that are parsed for enclosing symbols. */
const TOKENS_PER_HIT = 8;
const ROLE_PRIORITY = ['source', 'config', 'test', 'example', 'doc', 'derived'];
const WHOLE_FILE_SPAN: LineSpan = { first: 1, last: Infinity };

/** The signatures of the files that a server has searched before. */
const signatures = new WeakMap<IndexedFile, TrigramSignature>();

const getSkipKind = ({ path, size }: Pick<IndexedFile, 'path' | 'size'>) =>
  isCredentialFile(path) || size > MAX_TEXT_BYTES ? 'text' : 'binary';
const getCachedSkipKind = memoizeWeak(getSkipKind);

/** Returns the line ranges to search, by path. */
function collectSearchSpans(targets: readonly CodeTarget[], isCandidate: (path: string) => boolean) {
  const scope = new Map<string, LineSpan[]>();
  const addSpan = (path: string, span: LineSpan) => scope.getOrInsert(path, []).push(span);
  const excludedPaths: string[] = [];
  for (const target of targets) {
    if (target.kind === 'file') addSpan(target.path, target.span ?? WHOLE_FILE_SPAN);
    else if (target.kind === 'symbol')
      addSpan(target.path, { first: target.declaration.firstLine, last: target.declaration.lastLine });
    else
      for (const path of target.paths)
        if (isCandidate(path)) addSpan(path, WHOLE_FILE_SPAN);
        else excludedPaths.push(path);
  }
  const fileCount =
    targets.length > 1 ? new Set([...scope.keys(), ...excludedPaths]).size : scope.size + excludedPaths.length;
  return { scope, fileCount };
}

function formatScopeLabel(target: CodeTarget): string {
  if (target.kind === 'group') return target.label;
  if (target.kind === 'symbol') return `${target.path}#${target.declaration.qualifiedName}`;
  const { path, span } = target;
  return span ? `${path}:${span.first}-${Number.isFinite(span.last) ? span.last : ''}` : path;
}

/** Creates a function that reads a file in scope, or returns undefined for one that must be skipped. */
function createScopeReader(context: OperationContext, targets: readonly CodeTarget[], index: CodeIndex | undefined) {
  const namedPaths = new Set(targets.flatMap((target) => (target.kind === 'group' ? [] : target.path)));
  return (path: string) => {
    if (namedPaths.has(path)) return ignoreErrors(() => readMaskedText(context, path));
    const file = index?.files.get(path);
    if (file) {
      const text = index?.readText(path);
      if (context.longLived && text !== undefined) signatures.getOrInsertComputed(file, () => computeSignature(text));
      return text;
    }
    return isCredentialFile(path) ? undefined : ignoreErrors(() => readMaskedText(context, path));
  };
}

/** Searches `targets` for the regular expression `pattern`, source files first. */
export async function searchTargets(
  context: OperationContext,
  targets: readonly CodeTarget[],
  pattern: string,
  maxTokens: number,
  matchContext: MatchContext = { kind: 'none' },
): Promise<SearchView> {
  const expression = compileRegexArgument('pattern', pattern);
  const index = targets.some(({ kind }) => kind === 'group') ? await getContextIndex(context) : undefined;
  const mayMatch = compileSignatureTest(expression);
  const { scope, fileCount } = collectSearchSpans(targets, (path) => {
    const file = index?.files.get(path);
    const signature = file && signatures.get(file);
    return !signature || mayMatch(signature);
  });
  const readText = createScopeReader(context, targets, index);
  const isMinified = (path: string) => index?.files.get(path)?.minified;
  const getRole = (path: string) => {
    const file = index?.files.get(path);
    return file && (file.minified || !file.searchable) ? 'derived' : getFileRole(path);
  };
  const paths = [...scope.keys()]
    .map((path) => ({ path, priority: ROLE_PRIORITY.indexOf(getRole(path)) }))
    .sort((a, b) => a.priority - b.priority)
    .map(({ path }) => path);
  const { files, complete, skippedPaths } = await grepFiles(paths, readText, expression, {
    signal: context.signal,
    isLineIncluded: (path, line) => scope.get(path)?.some(({ first, last }) => first <= line && line <= last) ?? false,
  });

  const hits: SymbolHit[] = [];
  const linesByPath = new Map<string, string[]>();
  const maxHits = Math.ceil(maxTokens / TOKENS_PER_HIT);
  for (const { path, hits: fileHits } of files) {
    if (hits.length >= maxHits) break;
    const text = readText(path) ?? '';
    const { declarations } = await parseFileText(context.base, path, isMinified(path) ? '' : text);
    linesByPath.set(path, splitLines(text));
    for (const hit of fileHits.slice(0, maxHits - hits.length))
      hits.push({ ...hit, path, declaration: findEnclosingDeclaration(declarations, hit.line) });
  }
  const { text: skippedText = [], binary: skippedBinary = [] } = Object.groupBy(skippedPaths, (path) => {
    const file = index?.files.get(path);
    if (file) return getCachedSkipKind(file);
    return getSkipKind({ path, size: lstatSync(join(context.base.root, path), { throwIfNoEntry: false })?.size ?? 0 });
  });
  return {
    kind: 'search',
    pattern,
    scopeLabels: targets.map(formatScopeLabel),
    searchedFileCount: fileCount - skippedPaths.length,
    hits,
    matchPaths: files.flatMap(({ path, hits: fileHits }) => fileHits.map(() => path)),
    isComplete: complete && !targets.some((target) => target.kind === 'group' && target.isTruncated),
    skippedPaths: { text: skippedText, binary: skippedBinary },
    matchContext,
    linesByPath,
  };
}
