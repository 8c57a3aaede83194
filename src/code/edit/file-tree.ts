import type { Node } from 'web-tree-sitter';
import { loadGrammar } from '../languages/grammar.ts';
import { detectGrammar } from '../languages/registry.ts';

/** Passes the root node of `text` to `callback`. Returns undefined if `path` has no grammar or `text` is too large. */
export async function withRootNode<Result>(
  path: string,
  text: string,
  callback: (root: Node) => Result,
): Promise<Result | undefined> {
  const grammar = detectGrammar(path, text);
  return grammar && (await loadGrammar(grammar)).withSyntaxTree(text, ({ rootNode }) => callback(rootNode));
}

/** Lists the nodes that contain the character at `offset`, innermost first. */
export function listNodesAt(root: Node, offset: number): Node[] {
  const nodes: Node[] = [];
  for (let node = root.descendantForIndex(offset, offset + 1); node; node = node.parent) nodes.push(node);
  return nodes;
}
