import {
  buildDeclarations,
  type DeclarationCandidate,
  type DeclarationWithNode,
  findDeclarationCandidates,
} from './declarations.ts';
import { createLineLookup } from './lines.ts';
import { type SyntaxNode, selectNode } from './node-selector.ts';
import type { Call, Import } from './parse-result.ts';
import { PreambleIndex } from './preamble.ts';
import { type LanguageQueries, splitQualifiedName } from './queries.ts';

const IDENTIFIER = /^[#$@]?[\p{ID_Continue}$]+[!?]?$/u;
const RECEIVER_PATH = /^[\p{ID_Continue}$#@.:>\\-]{1,60}$/u;
const LOCAL_SCOPE_KINDS = ['function', 'method', 'test', 'macro'];

/** Lists the node types that `extractSymbols` needs in `nodes`. */
export function listQueriedNodeTypes(queries: LanguageQueries): string[] {
  const { declarations, imports, calls, comments, decorators = [], locals = [] } = queries;
  return [...new Set([...[declarations, imports, calls].flatMap(Object.keys), ...comments, ...decorators, ...locals])];
}

function getReceiverText(receiver: SyntaxNode | undefined, text: string): string {
  const receiverSource = receiver ? text.slice(receiver.startIndex, receiver.endIndex) : '';
  return receiverSource === '' || RECEIVER_PATH.test(receiverSource) ? receiverSource : '?';
}

/** Extracts declarations, imports and calls. `nodes` are the file's nodes of the queried types, in source order. */
export function extractSymbols<N extends SyntaxNode>(nodes: readonly N[], text: string, queries: LanguageQueries) {
  const lineAt = createLineLookup(text);
  const preambles = new PreambleIndex(text);
  const candidates: DeclarationCandidate<N>[] = [];
  const imports: Import[] = [];
  const calls: Call[] = [];
  const scopes: { end: number; isLocal: boolean }[] = [];
  const { testCalls } = queries;
  const testQuery = testCalls && [
    { kind: 'test', name: testCalls.title, when: testCalls.body, body: testCalls.body } as const,
  ];

  for (const node of nodes) {
    const { type, startIndex } = node;
    const isDecorator = queries.decorators?.includes(type) ?? queries.isDecorator?.(node) ?? false;
    if (isDecorator || queries.comments.includes(type)) preambles.add(startIndex, node.endIndex, isDecorator);
    while (startIndex >= (scopes.at(-1)?.end ?? Infinity)) scopes.pop();

    let entry = queries.declarations[type];
    const callee = selectNode(node, queries.calls[type]);
    if (callee) {
      const parts = splitQualifiedName(callee, queries);
      const name = text.slice(parts.name.startIndex, parts.name.endIndex);
      if (IDENTIFIER.test(name)) {
        calls.push({ name, receiver: getReceiverText(parts.receiver, text), line: lineAt(parts.name.startIndex) });
      }
      if (testCalls?.callee.test(text.slice(startIndex, startIndex + 40))) entry = testQuery;
    }
    for (const { node: _, ...importEntry } of queries.imports[type]?.(node) ?? []) {
      imports.push({ ...importEntry, line: lineAt(startIndex) });
    }
    if (entry) {
      const nodeCandidates = findDeclarationCandidates(node, entry, scopes.at(-1)?.isLocal ?? false);
      for (const candidate of nodeCandidates) candidates.push(candidate);
      const kind = nodeCandidates.length === 1 ? nodeCandidates[0]?.query.kind : undefined;
      if (kind && kind !== 'variable' && kind !== 'field') {
        scopes.push({ end: node.endIndex, isLocal: LOCAL_SCOPE_KINDS.includes(kind) });
      }
    }
    if (queries.locals?.includes(type) && !scopes.at(-1)?.isLocal) scopes.push({ end: node.endIndex, isLocal: true });
  }
  const declared: DeclarationWithNode<N>[] = buildDeclarations(candidates, { text, queries, preambles, lineAt });
  return { declared, imports, calls };
}
