import { skipWhitespace, skipWhitespaceBackward } from './lines.ts';
import { type SyntaxNode, selectNode, selectNodes, stripQuotes } from './node-selector.ts';
import type { Declaration, DeclarationKind } from './parse-result.ts';
import type { PreambleIndex } from './preamble.ts';
import { type DeclarationQuery, type LanguageQueries, type StatementQuery, splitQualifiedName } from './queries.ts';

/** A node that matched a declaration query. `buildDeclarations` may reject it, depending on its ancestors. */
export interface DeclarationCandidate<N> {
  readonly query: DeclarationQuery;
  readonly node: N;
  readonly name: N;
  /** The node that defines the range: the enclosing statement if `node` is its only part, otherwise `node`. */
  readonly rangeNode: N;
  readonly sharesStatement: boolean;
  /** True in a local scope such as a function body; false at module or type level. */
  readonly isLocal: boolean;
}

export interface DeclarationWithNode<N> {
  readonly declaration: Declaration;
  readonly node: N;
}

const MAX_NESTING_DEPTH = 40;
const MAX_SIGNATURE_LENGTH = 240;
const MAX_NAME_LENGTH = 200;
const TYPE_KINDS: readonly DeclarationKind[] = ['class', 'interface', 'struct', 'enum', 'impl'];

function matchesQuery(query: DeclarationQuery, node: SyntaxNode): boolean {
  const { when } = query;
  return when === undefined || (typeof when === 'string' ? selectNode(node, when) !== undefined : when(node));
}

export function findDeclarationCandidates<N extends SyntaxNode>(
  statement: N,
  entry: readonly DeclarationQuery[] | StatementQuery,
  isLocal: boolean,
): DeclarationCandidate<N>[] {
  const [parts, queries] = 'parts' in entry ? [selectNodes(statement, entry.parts), entry.each] : [[statement], entry];
  return parts.flatMap((node) => {
    for (const query of queries) {
      if ((isLocal && query.kind === 'variable') || !matchesQuery(query, node)) continue;
      const names = selectNodes(node, query.name ?? '.name');
      if (names.length === 0) continue;
      const rangeNode = selectNode(node, query.range) ?? (parts.length === 1 ? statement : node);
      const sharesStatement = parts.length > 1 || names.length > 1;
      return names.map((name) => ({ query, node, name, rangeNode, sharesStatement, isLocal }));
    }
    return [];
  });
}

function getCandidateRange<N extends SyntaxNode>(
  { query, node, rangeNode, sharesStatement }: DeclarationCandidate<N>,
  text: string,
  queries: LanguageQueries,
) {
  let outer = rangeNode;
  for (let parent = outer.parent; parent && queries.wrappers?.includes(parent.type); parent = outer.parent) {
    if (!/^\s*;?\s*$/.test(text.slice(outer.endIndex, parent.endIndex))) break;
    outer = parent;
  }
  const end = skipWhitespaceBackward(text, (selectNode(node, query.last) ?? outer).endIndex);
  const next = skipWhitespace(text, end);
  const hasTrailingSemicolon =
    queries.hasDetachedSemicolons && !sharesStatement && text[next] === ';' && text[end - 1] !== ';';
  // In semicolon-free style, a semicolon on a later line belongs to the next statement.
  return {
    from: outer.startIndex,
    end: hasTrailingSemicolon && !text.slice(end, next).includes('\n') ? next + 1 : end,
  };
}

function extractSignature(text: string, start: number, end: number, body: SyntaxNode | undefined): string {
  const head = text.slice(start, Math.min(body?.startIndex ?? end, start + 4 * MAX_SIGNATURE_LENGTH));
  // Without a `body`, drop a multi-line initializer but keep a multi-line parameter list.
  const line = (body ? head : head.replace(/(=(?!>)[^\n]*|\{)\s*\n[\s\S]*/, '$1'))
    .replace(/\s(\/\/|#) [^\n]*\n/g, ' ')
    .replace(/([([])\s+|,?\s+([)\]])/g, '$1$2')
    .replace(/\s+/g, ' ')
    .replace(/ ?[:;{=]? ?$/, '');
  return line.length > MAX_SIGNATURE_LENGTH ? `${truncateWellFormed(line, MAX_SIGNATURE_LENGTH)}…` : line;
}

/** Truncates `text` to at most `length` UTF-16 code units without splitting a surrogate pair. */
function truncateWellFormed(text: string, length: number): string {
  return text.length > length ? text.slice(0, length).replace(/[\ud800-\udbff]$/, '') : text;
}

function resolveDeclarationKind(kind: DeclarationKind, isMember: boolean): DeclarationKind {
  if (!isMember) return kind;
  if (kind === 'function') return 'method';
  return kind === 'variable' ? 'field' : kind;
}

function enclosesCandidate<N extends SyntaxNode>(
  { declaration, node }: DeclarationWithNode<N>,
  inner: DeclarationCandidate<N>,
): boolean {
  // In C's `struct point { … } origin;` the struct is not a member of the variable.
  const isVariableType = declaration.kind === 'variable' && inner.rangeNode.startIndex < declaration.nameStart;
  return node !== inner.node && !isVariableType && inner.rangeNode.startIndex < declaration.end;
}

/** Converts `candidates` to declarations: computes the range of each, and nests them by containment. */
export function buildDeclarations<N extends SyntaxNode>(
  candidates: DeclarationCandidate<N>[],
  file: { text: string; queries: LanguageQueries; preambles: PreambleIndex; lineAt: (offset: number) => number },
): DeclarationWithNode<N>[] {
  const { text, queries, preambles, lineAt } = file;
  const results: DeclarationWithNode<N>[] = [];
  const ancestorStack: (DeclarationWithNode<N> & { index: number; bodyStart: number | undefined })[] = [];
  for (const candidate of candidates.sort((a, b) => a.rangeNode.startIndex - b.rangeNode.startIndex)) {
    const { query, node } = candidate;
    for (let outer = ancestorStack.at(-1); outer && !enclosesCandidate(outer, candidate); outer = ancestorStack.at(-1))
      ancestorStack.pop();
    const parent = ancestorStack.at(-1)?.declaration;
    if (ancestorStack.length >= MAX_NESTING_DEPTH) continue;
    if (query.within && (!parent || candidate.isLocal || !query.within.includes(parent.kind))) continue;
    const body = selectNode(node, query.body ?? '.body');
    if (query.isFallback && body?.startIndex === ancestorStack.at(-1)?.bodyStart) continue;

    const parts = splitQualifiedName(candidate.name, queries);
    const name =
      query.fixedName ?? truncateWellFormed(stripQuotes(parts.name.text).replace(/\s+/g, ' '), MAX_NAME_LENGTH);
    if (!name) continue;
    const ownerNode = selectNode(node, query.owner) ?? (query.kind === 'impl' ? undefined : parts.receiver);
    const owner = ownerNode && splitQualifiedName(ownerNode, queries).name.text;
    const { from, end } = getCandidateRange(candidate, text, queries);
    const starts = preambles.getStartOffsets(from);
    const signature = extractSignature(text, starts.start, end, body);
    const isMember =
      owner !== undefined || (parent !== undefined && !candidate.isLocal && TYPE_KINDS.includes(parent.kind));
    const isTest =
      query.kind === 'function' &&
      queries.testSignature?.test(text.slice(starts.decoratorStart, starts.start) + signature);
    const declaration: Declaration = {
      name,
      qualifiedName: [parent?.qualifiedName, owner === parent?.name ? '' : owner, name].filter(Boolean).join('.'),
      kind: isTest ? 'test' : resolveDeclarationKind(query.kind, isMember),
      parent: ancestorStack.at(-1)?.index ?? -1,
      signature,
      ...starts,
      end,
      firstLine: lineAt(starts.docStart),
      line: lineAt(starts.start),
      lastLine: lineAt(end - 1),
      nameStart: parts.name.startIndex,
      ...(candidate.sharesStatement && { sharesStatement: true }),
    };
    ancestorStack.push({ index: results.length, declaration, node, bodyStart: body?.startIndex });
    results.push({ declaration, node });
  }
  return results;
}
