// Finds a project's main flows: its longest chains of substantial calls, from an entry point inward.
import { shouldYield, yieldToEventLoop } from '../../platform/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { CallGraph, isCallableKind } from '../references/call-graph.ts';
import { type CodeSymbol, getSymbolKey } from '../references/reference.ts';
import { findEnclosingDeclaration } from '../targets/symbol-selector.ts';
import { getSubstance } from './main-path.ts';

interface Chain {
  readonly symbols: readonly CodeSymbol[];
  readonly score: number;
}

const [MAX_FLOWS, MAX_ENTRY_CANDIDATES] = [3, 8];
const [MIN_FLOW_STEPS, MAX_FLOW_STEPS] = [4, 8];
/** The callees of each step that are tried with the resolver. */
const MAX_BRANCHES = 2;
/** A step in another file shows more of the design than one in the same file. */
const FILE_CHANGE_BONUS = 0.5;
/** A free function that a method calls is more often a utility than the next stage of the work. */
const HELPER_PENALTY = 1;
/** The functions through which a runtime or a server enters a program. */
const RUNTIME_ENTRY_NAME = /^(main|Main|ServeHTTP|[aw]sgi_app|handle_?[rR]equest|fetch)$/;
const API_ENTRY_NAME =
  /^(__call__|call|handle|dispatch|execute|run|serve|request|send|parse|compile|render|transform|load)$/i;
const [RUNTIME_ENTRY_FACTOR, API_ENTRY_FACTOR] = [4, 1.6];
const MAX_RUNTIME_ENTRIES = 4;
/** A further flow needs this share of the first one's score. */
const MIN_SCORE_RATIO = 0.35;
/** Functions on an error or fallback branch, which a main flow does not take. */
const EXCEPTIONAL_NAME =
  /^_*(?:(?:handle|on|do)_?)?(?:redirect|fallback|recover|abort|panic|fail|error|exception)|(?:error|exception)$/i;
const CONSTRUCTOR_NAME = /^(constructor|__init__|initialize)$/;
/** A flow does not end in a helper with less substance than this. */
const MIN_LAST_STEP_SUBSTANCE = 0.6;
const EMPTY_CHAIN: Chain = { symbols: [], score: 0 };

const isRuntimeEntry = ({ declaration }: CodeSymbol) => RUNTIME_ENTRY_NAME.test(declaration.name);

function getEntryFactor(symbol: CodeSymbol): number {
  if (isRuntimeEntry(symbol)) return RUNTIME_ENTRY_FACTOR;
  return API_ENTRY_NAME.test(symbol.declaration.name) ? API_ENTRY_FACTOR : 1;
}

const isStepName = (name: string) => !EXCEPTIONAL_NAME.test(name) && !CONSTRUCTOR_NAME.test(name);
const isMethod = ({ declaration }: CodeSymbol) => declaration.kind === 'method';

function getStepScore(symbol: CodeSymbol, next?: CodeSymbol): number {
  if (!next) return getSubstance(symbol);
  const bonus = next.path === symbol.path ? 0 : FILE_CHANGE_BONUS;
  // The penalty is capped, so that a further step never lowers a chain's score.
  const penalty = isMethod(symbol) && !isMethod(next) ? Math.min(HELPER_PENALTY, bonus + getSubstance(next)) : 0;
  return getSubstance(symbol) + bonus - penalty;
}

/**
 * Estimates the score of the best chain from each function in `paths`, without syntax trees: a call is matched by name
 * if only one function has that name.
 */
async function estimateChainScores(index: CodeIndex, paths: readonly string[]): Promise<Map<CodeSymbol, number>> {
  const calledNamesBySymbol = new Map<CodeSymbol, Set<string>>();
  for (const path of paths) {
    if (shouldYield()) await yieldToEventLoop();
    const { declarations = [], calls = [] } = (await index.getParseResult(path)) ?? {};
    const callsByCaller = Map.groupBy(calls, ({ line }) => findEnclosingDeclaration(declarations, line));
    for (const declaration of declarations.filter(isCallableKind).filter(({ name }) => isStepName(name)))
      calledNamesBySymbol.set({ path, declaration }, new Set(callsByCaller.get(declaration)?.map(({ name }) => name)));
  }
  const symbolsByName = Map.groupBy(calledNamesBySymbol.keys(), ({ declaration }) => declaration.name);
  let scores = new Map<CodeSymbol, number>();
  for (let length = 0; length < MAX_FLOW_STEPS; length++) {
    const previousScores = scores;
    scores = new Map();
    for (const [symbol, names] of calledNamesBySymbol) {
      let bestScore = getStepScore(symbol);
      for (const name of names) {
        const [callee, namesake] = symbolsByName.get(name) ?? [];
        if (callee && !namesake && callee !== symbol)
          bestScore = Math.max(bestScore, getStepScore(symbol, callee) + (previousScores.get(callee) ?? 0));
      }
      scores.set(symbol, bestScore);
    }
  }
  return scores;
}

/** Finds up to 3 flows through `paths`, each as its functions in call order. No function is in two flows. */
export async function findMainFlows(index: CodeIndex, paths: readonly string[]): Promise<(readonly CodeSymbol[])[]> {
  const estimates = await estimateChainScores(index, paths);
  const estimateByKey = new Map([...estimates].map(([symbol, score]) => [getSymbolKey(symbol), score]));
  const getEstimate = (symbol: CodeSymbol) => estimateByKey.get(getSymbolKey(symbol)) ?? 0;
  const graph = new CallGraph(index);
  const usedKeys = new Set<string>();

  const findBestChain = async (symbol: CodeSymbol, callerKeys: readonly string[]): Promise<Chain> => {
    const keys = [...callerKeys, getSymbolKey(symbol)];
    const edges = keys.length < MAX_FLOW_STEPS ? [...(await graph.listEdges(symbol))] : [];
    // A server's entry point often calls a handler that was stored earlier.
    if (keys.length === 1 && isRuntimeEntry(symbol)) edges.push(...(await graph.listCallbackEdges(symbol)));
    const calleeByKey = new Map(
      edges
        .filter(({ kind, alternativeCount }) => kind !== 'name' && kind !== 'value' && alternativeCount <= 2)
        .map(({ target }) => [getSymbolKey(target), target]),
    );
    const callees = [...calleeByKey]
      .flatMap(([key, callee]) => (estimateByKey.has(key) && !keys.includes(key) && !usedKeys.has(key) ? callee : []))
      .sort((a, b) => getStepScore(symbol, b) + getEstimate(b) - getStepScore(symbol, a) - getEstimate(a));
    let best = EMPTY_CHAIN;
    for (const callee of callees.slice(0, keys.length <= MIN_FLOW_STEPS ? MAX_BRANCHES : 1)) {
      const chain = await findBestChain(callee, keys);
      if (chain.score > best.score) best = chain;
    }
    return { symbols: [symbol, ...best.symbols], score: getStepScore(symbol, best.symbols[0]) + best.score };
  };

  const rankedSymbols = [...estimates.keys()].sort(
    (a, b) => getEstimate(b) * getEntryFactor(b) - getEstimate(a) * getEntryFactor(a),
  );
  const candidates = [
    ...new Set([
      ...rankedSymbols.filter(isRuntimeEntry).slice(0, MAX_RUNTIME_ENTRIES),
      ...rankedSymbols.slice(0, MAX_ENTRY_CANDIDATES),
    ]),
  ];
  let minScore = 0;
  const flows: (readonly CodeSymbol[])[] = [];
  while (flows.length < MAX_FLOWS) {
    let best = EMPTY_CHAIN;
    for (const entry of candidates.filter((symbol) => !usedKeys.has(getSymbolKey(symbol)))) {
      const { symbols, score } = await findBestChain(entry, []);
      const minStepCount = MIN_FLOW_STEPS - Number(isRuntimeEntry(entry));
      const isFlow = symbols.length >= minStepCount && symbols.some(({ path }) => path !== entry.path);
      if (isFlow && score * getEntryFactor(entry) > best.score)
        best = { symbols, score: score * getEntryFactor(entry) };
    }
    if (best.score <= minScore) break;
    minScore ||= best.score * MIN_SCORE_RATIO;
    const lastIndex = best.symbols.findLastIndex((symbol) => getSubstance(symbol) >= MIN_LAST_STEP_SUBSTANCE);
    flows.push(best.symbols.slice(0, Math.max(MIN_FLOW_STEPS, lastIndex + 1)));
    for (const symbol of best.symbols) usedKeys.add(getSymbolKey(symbol));
  }
  return flows;
}
