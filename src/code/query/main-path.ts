// Selects the main call path from an entry point: the functions that matter most to a question, connected by their calls.
import type { CodeIndex } from '../index/code-index.ts';
import { type CallEdge, type CallGraph, type EdgeKind, isCallableKind } from '../references/call-graph.ts';
import { type CodeSymbol, getSymbolKey } from '../references/reference.ts';
import { getFileRole } from '../search/file-role.ts';
import { type PathStep, readFileLines } from './path-view.ts';

export interface MainPathOptions {
  /** The functions from which the search starts. */
  readonly seeds: readonly CodeSymbol[];
  /** Those of `seeds` that the caller named. They are always shown. */
  readonly entries: readonly CodeSymbol[];
  /** Returns how much `symbol` matters by itself, from 0 to 1. */
  readonly getRelevance: (symbol: CodeSymbol) => number;
  /** The share (0 to 1) of a function's score that passes to a substantial callee. */
  readonly inheritance: number;
  /** Returns how much the code around `line` of `path` matters, from 0 to 1. A call there matters as much. */
  readonly getCallRelevance?: (path: string, line: number) => number;
  readonly maxSteps: number;
}

interface FlowNode {
  readonly symbol: CodeSymbol;
  score: number;
  /** Undefined until the node is expanded. */
  edges?: readonly CallEdge[];
}

const EDGE_STRENGTHS: Readonly<Record<EdgeKind, number>> = {
  call: 1,
  dispatch: 1,
  callback: 0.9,
  value: 0.6,
  name: 0.6,
};
const EXPANSIONS_PER_STEP = 3;
/** A step needs this share of the best score. */
const MIN_SCORE_RATIO = 0.3;
/** The most unselected functions between two selected ones. */
const MAX_CONNECTORS = 2;
const [MAX_ALTERNATIVES, MAX_NAMESAKES] = [3, 2];
const SUBSTANTIAL_LINE_COUNT = 25;
const AUXILIARY_NAME = /^_*(log|debug|trace|warn|print|assert|repr|to_?string|string$|errorf?$|fmt$|clone$)/i;

/** Returns how much of a flow's work `symbol` is likely to do, from 0 to 1, by its length. */
export function getSubstance({ declaration: { name, line, lastLine } }: CodeSymbol): number {
  return AUXILIARY_NAME.test(name) ? 0.05 : Math.min(1, (lastLine - line + 1) / SUBSTANTIAL_LINE_COUNT) ** 0.7;
}

const getEdgeStrength = ({ kind, alternativeCount }: CallEdge) => EDGE_STRENGTHS[kind] / alternativeCount ** 0.4;

/** Expands the best unexpanded node, repeatedly. A node's score combines its relevance with its best caller's score. */
async function exploreCallGraph(graph: CallGraph, options: MainPathOptions): Promise<Map<string, FlowNode>> {
  const { seeds, entries, getRelevance, getCallRelevance, inheritance, maxSteps } = options;
  const nodes = new Map<string, FlowNode>();
  for (const symbol of seeds)
    nodes.getOrInsert(getSymbolKey(symbol), { symbol, score: entries.includes(symbol) ? 1 : getRelevance(symbol) });
  // A function that only delegates passes its caller's score on, whatever its own.
  const delegatedScores = new Map<FlowNode, number>();
  const getPriority = (node: FlowNode) => Math.max(node.score, delegatedScores.get(node) ?? 0);
  const includesTests = entries.some(({ path }) => getFileRole(path) !== 'source');
  for (let count = 0; count < maxSteps * EXPANSIONS_PER_STEP; count++) {
    const [node] = [...nodes.values()].filter(({ edges }) => !edges).sort((a, b) => getPriority(b) - getPriority(a));
    if (!node) break;
    const isFunction = isCallableKind(node.symbol.declaration) || node.symbol.declaration.kind === 'variable';
    const directEdges = isFunction ? await graph.listEdges(node.symbol) : [];
    const callbackEdges = isFunction && entries.includes(node.symbol) ? await graph.listCallbackEdges(node.symbol) : [];
    node.edges = [...directEdges, ...callbackEdges]
      .filter(({ target }) => includesTests || getFileRole(target.path) === 'source')
      .sort((a, b) => a.line - b.line);
    const isDelegate = new Set(node.edges.map(({ line }) => line)).size <= 2;
    for (const edge of node.edges) {
      const { target: symbol } = edge;
      const callee = nodes.getOrInsertComputed(getSymbolKey(symbol), () => ({ symbol, score: 0 }));
      const inheritedScore =
        getPriority(node) * getEdgeStrength(edge) * (isDelegate ? inheritance ** 0.5 : inheritance);
      const relevance = getRelevance(symbol) * (edge.kind === 'name' ? 0.7 : 1);
      const callRelevance = AUXILIARY_NAME.test(symbol.declaration.name)
        ? 0
        : getCallRelevance?.(node.symbol.path, edge.line);
      const callScore = Math.max(
        inheritedScore * getSubstance(symbol),
        getPriority(node) * getEdgeStrength(edge) * (callRelevance ?? 0),
      );
      callee.score = Math.max(callee.score, 1 - (1 - relevance) * (1 - callScore));
      delegatedScores.set(callee, Math.max(delegatedScores.get(callee) ?? 0, inheritedScore * 0.8));
    }
  }
  return nodes;
}

/**
 * Raises the score of a function that calls relevant ones, since it decides between them, and lowers that of a function
 * with no relevant caller or callee, which more likely shares the question's words by chance.
 */
function applyNeighborScores(nodes: ReadonlyMap<string, FlowNode>, { entries, getRelevance }: MainPathOptions): void {
  const neighborsByNode = new Map<FlowNode, { callers: Set<FlowNode>; callees: Set<FlowNode> }>();
  const getNeighbors = (node: FlowNode) =>
    neighborsByNode.getOrInsertComputed(node, () => ({ callers: new Set(), callees: new Set() }));
  for (const node of nodes.values())
    for (const { target, alternativeCount, kind } of node.edges ?? []) {
      const callee = nodes.get(getSymbolKey(target));
      if (!callee || callee === node || kind === 'value' || alternativeCount > MAX_ALTERNATIVES) continue;
      getNeighbors(node).callees.add(callee);
      getNeighbors(callee).callers.add(node);
    }
  const listRelevances = (neighbors: ReadonlySet<FlowNode>) =>
    [...neighbors].map(({ symbol }) => getRelevance(symbol)).sort((a, b) => b - a);
  for (const node of nodes.values()) {
    const { callers, callees } = getNeighbors(node);
    const [[first = 0, second = 0], [bestCaller = 0]] = [listRelevances(callees), listRelevances(callers)];
    const calleeSupport = 0.35 * first + 0.45 * second;
    const isExempt = entries.includes(node.symbol) || !isCallableKind(node.symbol.declaration);
    const isolationFactor =
      isExempt || getRelevance(node.symbol) === 0 ? 1 : 0.7 + 0.3 * Math.min(1, 2 * Math.max(first, bestCaller));
    node.score = (1 - (1 - node.score) * (1 - calleeSupport)) * isolationFactor;
  }
}

type Route = readonly { readonly node: FlowNode; readonly edge?: CallEdge }[];

/** Finds the route from `root` to each of the `selected` nodes that it reaches, breadth first. */
function findRoutes(nodes: ReadonlyMap<string, FlowNode>, root: FlowNode, selected: ReadonlySet<FlowNode>): Route[] {
  const routes = new Map<FlowNode, Route>([[root, [{ node: root }]]]);
  for (const [node, route] of routes) {
    const connectorCount = route.length - 1 - route.findLastIndex((entry) => selected.has(entry.node));
    for (const edge of connectorCount > MAX_CONNECTORS ? [] : (node.edges ?? [])) {
      const callee = nodes.get(getSymbolKey(edge.target));
      const isDoubtfulConnection =
        (edge.kind === 'name' || edge.kind === 'value') && callee && (connectorCount > 0 || !selected.has(callee));
      if (callee && !isDoubtfulConnection) routes.getOrInsert(callee, [...route, { node: callee, edge }]);
    }
  }
  return [...routes].flatMap(([node, route]) => (selected.has(node) ? [route] : []));
}

function selectNodes(nodes: ReadonlyMap<string, FlowNode>, { entries, maxSteps }: MainPathOptions): Set<FlowNode> {
  const getRank = ({ symbol, score }: FlowNode) => score + Number(entries.includes(symbol));
  const rankedNodes = [...nodes.values()].sort((a, b) => getRank(b) - getRank(a));
  const minScore = (rankedNodes[0]?.score ?? 0) * MIN_SCORE_RATIO;
  // Overloads, and the many implementations of one method, would crowd out the other steps.
  const selectedNodes: FlowNode[] = [];
  for (const node of rankedNodes.filter(({ score }) => score >= minScore)) {
    const { path, declaration } = node.symbol;
    const namesakes = selectedNodes
      .map(({ symbol }) => symbol)
      .filter((other) => other.declaration.name === declaration.name);
    const isOverload = namesakes.some(
      (other) => other.path === path && other.declaration.qualifiedName === declaration.qualifiedName,
    );
    if (entries.includes(node.symbol) || (namesakes.length < MAX_NAMESAKES && !isOverload)) selectedNodes.push(node);
  }
  return new Set(selectedNodes.slice(0, maxSteps));
}

/** Returns the steps in call order, and the functions that they call but that are not steps, best first. */
export async function findMainPath(
  index: CodeIndex,
  graph: CallGraph,
  options: MainPathOptions,
): Promise<{ steps: PathStep[]; omittedCallees: CodeSymbol[] }> {
  const nodes = await exploreCallGraph(graph, options);
  applyNeighborScores(nodes, options);
  const remaining = selectNodes(nodes, options);
  const maxScore = Math.max(...[...remaining].map(({ score }) => score), Number.EPSILON);
  const stepByNode = new Map<FlowNode, PathStep>();
  const sumScores = (routes: readonly Route[]) =>
    routes.reduce((sum, route) => sum + (route.at(-1)?.node.score ?? 0) * 0.97 ** route.length, 0);
  while (remaining.size > 0) {
    // The next starting point is the node that reaches the highest total score.
    const [routes = []] = [...remaining]
      .map((root) => findRoutes(nodes, root, remaining))
      .sort((a, b) => sumScores(b) - sumScores(a));
    for (const route of routes) {
      let caller: PathStep | undefined;
      for (const { node, edge } of route) {
        const { symbol, score } = node;
        const step = {
          ...symbol,
          caller,
          edge,
          fileLines: readFileLines(index, symbol.path),
          weight: score / maxScore,
        };
        caller = stepByNode.getOrInsert(node, step);
        remaining.delete(node);
      }
    }
  }
  const listInCallOrder = (caller?: PathStep): PathStep[] =>
    [...stepByNode.values()]
      .filter((step) => step.caller === caller)
      .sort((a, b) => (a.edge?.line ?? 0) - (b.edge?.line ?? 0))
      .flatMap((step) => [step, ...listInCallOrder(step)]);
  const callees = [...stepByNode.keys()].flatMap(({ edges = [] }) =>
    edges.flatMap(({ target, kind }) => (kind === 'name' ? [] : (nodes.get(getSymbolKey(target)) ?? []))),
  );
  const omittedNodes = [...new Set(callees)].filter((node) => !stepByNode.has(node)).sort((a, b) => b.score - a.score);
  return { steps: listInCallOrder(), omittedCallees: omittedNodes.map(({ symbol }) => symbol) };
}
