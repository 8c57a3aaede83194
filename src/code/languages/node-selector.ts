/** The node interface that selectors use. Both tree-sitter's `Node` and `AstNode` implement it. */
export interface SyntaxNode {
  readonly type: string;
  readonly startIndex: number;
  readonly endIndex: number;
  readonly text: string;
  readonly parent: this | null;
  readonly namedChildren: readonly this[];
  /** Only tree-sitter's nodes have these, for which `parent.namedChildren` is slow. */
  readonly previousNamedSibling?: this | null;
  readonly nextNamedSibling?: this | null;
  childForFieldName(field: string): this | null;
  childrenForFieldName(field: string): readonly this[];
}

/**
 * A path from one node to others, as space-separated steps:
 * - `.name` selects the first child in that field, `.name+` all of them, and `.name*` follows the field repeatedly;
 * - `a|b` selects the children of those types, `*` all children, `0` the first, `-1` the last, and `^` the parent;
 * - `=a|b`, alone or after a step, filters by node type.
 *
 * Comma-separated paths are alternatives: the first with a match is used. The empty path selects the node itself.
 */
export type NodeSelector = string;

/** A path, or a function for a selection that no path expresses. */
export type PathOrFunctionSelector = NodeSelector | SelectorStep;

type SelectorStep = <N extends SyntaxNode>(node: N) => readonly N[];

const listChildren: SelectorStep = (node) => node.namedChildren.filter((child) => !child.type.endsWith('comment'));

function compileAxis(axis: string): SelectorStep {
  if (axis === '') return (node) => [node];
  if (axis === '*') return listChildren;
  if (axis === '^') return (node) => toNodeList(node.parent);
  if (/^-?\d/.test(axis)) return (node) => toNodeList(listChildren(node).at(Number(axis)));
  if (!axis.startsWith('.')) return compileStep(`*=${axis}`);
  const field = axis.replace(/^\.|[+*]$/g, '');
  if (axis.endsWith('+')) return (node) => node.childrenForFieldName(field);
  if (!axis.endsWith('*')) return (node) => toNodeList(node.childForFieldName(field));
  return (node) => {
    let last = node;
    for (let next = node.childForFieldName(field); next; next = next.childForFieldName(field)) last = next;
    return [last];
  };
}

function toNodeList<N>(node: N | null | undefined): N[] {
  return node ? [node] : [];
}

function compileStep(step: string): SelectorStep {
  const [axis = '', typeFilter] = step.split('=');
  const applyAxis = compileAxis(axis);
  const types = typeFilter?.split('|');
  return types ? (node) => applyAxis(node).filter((match) => types.includes(match.type)) : applyAxis;
}

const compileSelector = (selector: NodeSelector) =>
  selector.split(', ').map((path) => path.split(' ').map(compileStep));

const compiledSelectors = new Map<NodeSelector, SelectorStep[][]>();

export function selectNodes<N extends SyntaxNode>(node: N, selector: PathOrFunctionSelector): readonly N[] {
  if (typeof selector !== 'string') return selector(node);
  const paths = compiledSelectors.getOrInsertComputed(selector, compileSelector);
  for (const steps of paths) {
    let nodes: readonly N[] = [node];
    for (const step of steps) nodes = nodes.length === 1 ? step(nodes[0] as N) : nodes.flatMap(step);
    if (nodes.length > 0) return nodes;
  }
  return [];
}

export function selectNode<N extends SyntaxNode>(node: N, selector: PathOrFunctionSelector | undefined): N | undefined {
  return selector === undefined ? undefined : selectNodes(node, selector)[0];
}

/** Returns the text of the first match of `selector`, without enclosing string quotes. */
export function selectText(node: SyntaxNode, selector: NodeSelector): string | undefined {
  const match = selectNode(node, selector);
  return match && stripQuotes(match.text);
}

export function stripQuotes(text: string): string {
  return text.length > 1 && `'"\``.includes(text.charAt(0)) && text.at(-1) === text[0] ? text.slice(1, -1) : text;
}
