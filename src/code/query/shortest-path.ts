// Finds the calls that lead from one symbol to another.
import { formatCount } from '../../text/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { type CallEdge, CallGraph, type EdgeKind, isCallableKind } from '../references/call-graph.ts';
import { findCallSites } from '../references/callers.ts';
import { type CodeSymbol, getSymbolKey } from '../references/reference.ts';
import { getFileRole } from '../search/file-role.ts';
import { type PathStep, type PathView, readFileLines } from './path-view.ts';

/** A certain path is preferred to a shorter doubtful one. */
const EDGE_COSTS: Readonly<Record<EdgeKind, number>> = { call: 1, dispatch: 1.5, callback: 1.5, value: 2.5, name: 4 };
const MAX_VISITED_FUNCTIONS = 3000;
const SEARCH_TIMEOUT_MS = 8000;

interface SearchNode {
  readonly symbol: CodeSymbol;
  readonly cost: number;
  readonly previous?: SearchNode;
  readonly edge?: CallEdge;
}

interface SearchResult {
  readonly end?: SearchNode;
  readonly visitedCount: number;
  readonly isComplete: boolean;
}

/** Returns `symbols` with the methods of each type among them. */
export async function withMethods(index: CodeIndex, symbols: readonly CodeSymbol[]): Promise<CodeSymbol[]> {
  const expanded = [...symbols];
  for (const { path, declaration } of symbols.filter((symbol) => !isCallableKind(symbol.declaration))) {
    const isSamePackage = (other: string) => other.replace(/[^/]*$/, '') === path.replace(/[^/]*$/, '');
    const paths = /\.(go|rs|swift|h|hpp)$/.test(path) ? index.findFilesMentioning(declaration.name) : [path];
    for (const otherPath of paths.filter(isSamePackage))
      for (const member of (await index.getParseResult(otherPath))?.declarations ?? [])
        if (isCallableKind(member) && member.qualifiedName === `${declaration.qualifiedName}.${member.name}`)
          expanded.push({ path: otherPath, declaration: member });
  }
  return expanded;
}

/** Dijkstra's algorithm. It passes through test code only if a source is a test. */
async function searchCallGraph(
  sources: readonly CodeSymbol[],
  targetKeys: ReadonlySet<string>,
  listEdges: (symbol: CodeSymbol) => Promise<readonly CallEdge[]>,
): Promise<SearchResult> {
  const deadline = performance.now() + SEARCH_TIMEOUT_MS;
  const includesTests = sources.some(({ path }) => getFileRole(path) === 'test');
  const queue: SearchNode[] = sources.map((symbol) => ({ symbol, cost: 0 }));
  const visitedKeys = new Set<string>();
  for (let node = queue.shift(); node; node = queue.shift()) {
    const key = getSymbolKey(node.symbol);
    if (node.edge && targetKeys.has(key)) return { end: node, visitedCount: visitedKeys.size, isComplete: true };
    if (visitedKeys.has(key) || (node.edge && !includesTests && getFileRole(node.symbol.path) === 'test')) continue;
    if (visitedKeys.size === MAX_VISITED_FUNCTIONS || performance.now() > deadline) {
      const end = queue.find(({ symbol, edge }) => edge && targetKeys.has(getSymbolKey(symbol)));
      return { end, visitedCount: visitedKeys.size, isComplete: false };
    }
    visitedKeys.add(key);
    for (const edge of await listEdges(node.symbol)) {
      const cost = node.cost + EDGE_COSTS[edge.kind];
      const position = queue.findLastIndex((queued) => queued.cost <= cost) + 1;
      queue.splice(position, 0, { symbol: edge.target, cost, previous: node, edge });
    }
  }
  return { visitedCount: visitedKeys.size, isComplete: true };
}

/** A field, a constant or a type is not called, so a path ends in a function that uses it. */
async function listPathEnds(index: CodeIndex, targets: readonly CodeSymbol[]): Promise<CodeSymbol[]> {
  const ends = await withMethods(index, targets);
  for (const { path, declaration } of targets.filter((target) => !isCallableKind(target.declaration)))
    for (const use of await findCallSites(index, path, declaration))
      if (use.resolved && use.declaration) ends.push({ path: use.path, declaration: use.declaration });
  return ends;
}

async function findPathEnd(index: CodeIndex, graph: CallGraph, from: readonly CodeSymbol[], to: readonly CodeSymbol[]) {
  const methods = await withMethods(index, from);
  const sources = methods.length > from.length ? methods.filter((symbol) => isCallableKind(symbol.declaration)) : from;
  const targetKeys = new Set((await listPathEnds(index, to)).map(getSymbolKey));
  const listDirectEdges = async (symbol: CodeSymbol) => {
    const { line, qualifiedName: viaName } = symbol.declaration;
    const implementations = sources.includes(symbol) ? await graph.listImplementations(symbol) : [];
    const dispatch = { kind: 'dispatch', line, viaName, alternativeCount: implementations.length } as const;
    return [...(await graph.listEdges(symbol)), ...implementations.map((target) => ({ target, ...dispatch }))];
  };
  const direct = await searchCallGraph(sources, targetKeys, listDirectEdges);
  // Callback edges are slow to find, so they are tried only if there is no certain path.
  if (direct.end && listPathNodes(direct.end).every(({ edge }) => edge?.kind !== 'name')) return direct;
  const indirect = await searchCallGraph(sources, targetKeys, async (symbol) => [
    ...(await listDirectEdges(symbol)),
    ...(await graph.listCallbackEdges(symbol)),
  ]);
  return indirect.end || !direct.end ? indirect : direct;
}

const listPathNodes = (end: SearchNode): SearchNode[] => [...(end.previous ? listPathNodes(end.previous) : []), end];

/** Finds the shortest call path from any of `from` to any of `to`, or else one in the opposite direction. */
export async function findShortestPath(
  index: CodeIndex,
  from: readonly CodeSymbol[],
  to: readonly CodeSymbol[],
  [fromName, toName]: readonly [string, string],
): Promise<PathView> {
  const graph = new CallGraph(index);
  const forward = await findPathEnd(index, graph, from, to);
  const end = forward.end ?? (await findPathEnd(index, graph, to, from)).end;
  const steps: PathStep[] = [];
  for (const { symbol, edge } of end ? listPathNodes(end) : [])
    steps.push({ ...symbol, edge, caller: steps.at(-1), fileLines: readFileLines(index, symbol.path), weight: 1 });
  const searchedFunctions = formatCount(forward.visitedCount, 'function');
  const miss =
    forward.isComplete && graph.hasAllOverrides
      ? `No call path from ${fromName} to ${toName} in the ${searchedFunctions} that it reaches. Calls made by libraries or by reflection are not followed.`
      : `No call path from ${fromName} to ${toName} found: the search stopped after ${searchedFunctions}. Start from a nearer function.`;
  const reverseTitle = end ? `${miss} There is one from ${toName} to ${fromName}` : miss;
  const title = forward.end ? `Shortest call path from ${fromName} to ${toName}` : reverseTitle;
  return { kind: 'path', title, steps, isChain: true, omittedCallees: [], mentions: [] };
}
