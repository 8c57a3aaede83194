// Answers "how does X work" with a main path, from named symbols or from the code that ranks best for a question.
import { redactSecrets, tokenizeText, truncateText } from '../../text/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { CallGraph, isCallableKind } from '../references/call-graph.ts';
import { findCallSites } from '../references/callers.ts';
import { buildWholeWordPattern, type CodeSymbol, getSymbolKey } from '../references/reference.ts';
import { rankFiles } from '../search/rank.ts';
import { findDeclarations } from '../targets/declaration-lookup.ts';
import { findEnclosingDeclaration } from '../targets/symbol-selector.ts';
import { isProductPath } from './entry-points.ts';
import { findMainPath, getSubstance } from './main-path.ts';
import { type PathStep, type PathView, readFileLines, readSymbolLines } from './path-view.ts';
import type { SymbolHit } from './pattern-search.ts';
import { RelevanceScorer } from './relevance.ts';
import { withMethods } from './shortest-path.ts';

export interface Explanation extends PathView {
  /** The share (0 to 1) of the question's terms that the steps contain, by weight. */
  readonly coverage: number;
}

/** Below this `coverage`, the question is more likely about documents or configuration. */
const MIN_COVERAGE = 0.4;
const MAX_CALL_RELEVANCE = 0.6;
const TOKENS_PER_STEP = 200;
const [MIN_STEPS, MAX_STEPS] = [4, 20];
const [MAX_RANKED_SEEDS, MAX_METHOD_SEEDS, MAX_SEEDS_WITH_CALLERS, MAX_CALLERS] = [12, 4, 5, 8];
/** A name with more declarations than this is left to the ranker. */
const MAX_NAMESAKES = 3;
/** A longer type is represented by its members. */
const MAX_TYPE_LINES = 40;
const [MAX_MENTION_NAMES, MAX_MENTION_FILES, MAX_MENTION_LENGTH] = [4, 60, 250];
const IDENTIFIER = /[A-Za-z_$][\w$]*/g;
const QUALIFIED_NAME = /[`@]?[A-Za-z_$][\w$]*(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*(?:\(\))?/g;
const CODE_SPELLING = /^`|[a-z\d][A-Z]|_|\w(\.|::|#)\w|\(\)$/;
const COMMENT_LINE = /^\s*(\/\/|#|\/?\*)/;
const DECISION_LINE = /\b(if|elif|unless|case|while|raise|throw)\b/;
const IMPORT_LINE = /^\s*(import|from|use|using|(const|let|var) .*\brequire\()|^\s*\w+,?$/;

const getMaxSteps = (maxTokens: number) =>
  Math.max(MIN_STEPS, Math.min(MAX_STEPS, Math.round(maxTokens / TOKENS_PER_STEP)));
const getLineCount = ({ declaration }: CodeSymbol) => declaration.lastLine - declaration.line + 1;
const readDocumentedLines = (index: CodeIndex, { path, declaration }: CodeSymbol) =>
  readFileLines(index, path).slice(declaration.firstLine - 1, declaration.lastLine);
const isSourcePath = (path: string) => isProductPath(path) && !path.endsWith('.d.ts');

/** Replaces each long type in `symbols` with its best methods by `getScore`. */
async function selectEntryFunctions(
  index: CodeIndex,
  graph: CallGraph,
  symbols: readonly CodeSymbol[],
  getScore: (symbol: CodeSymbol) => number,
): Promise<{ entries: CodeSymbol[]; members: CodeSymbol[] }> {
  const members: CodeSymbol[] = [];
  for (const symbol of symbols) {
    const related = isCallableKind(symbol.declaration)
      ? await graph.listImplementations(symbol)
      : (await withMethods(index, [symbol])).slice(1);
    members.push(...related.sort((a, b) => getScore(b) - getScore(a)).slice(0, MAX_METHOD_SEEDS));
  }
  const isShown = (symbol: CodeSymbol) =>
    isCallableKind(symbol.declaration) || members.length === 0 || getLineCount(symbol) <= MAX_TYPE_LINES;
  return { entries: symbols.filter(isShown), members };
}

/** Finds the main path from `symbols`, by the size of the functions that they call. */
export async function explainSymbols(
  index: CodeIndex,
  symbols: readonly CodeSymbol[],
  name: string,
  maxTokens: number,
): Promise<PathView> {
  const graph = new CallGraph(index);
  const { entries, members } = await selectEntryFunctions(index, graph, symbols, getLineCount);
  const path = await findMainPath(index, graph, {
    seeds: [...entries, ...members],
    entries,
    getRelevance: (symbol) => (members.includes(symbol) ? 0.8 : 0),
    inheritance: 0.85,
    maxSteps: getMaxSteps(maxTokens),
  });
  return { kind: 'path', title: `Main path from ${name}`, ...path, mentions: [] };
}

/** Lists the words of `question` that are spelled as code, or are capitalized within a sentence. */
function listCodeNames(question: string): string[] {
  const isCode = ({ 0: word, index }: RegExpExecArray) =>
    CODE_SPELLING.test(word) || (/^[A-Z][a-z]/.test(word) && /[a-z,] $/.test(question.slice(0, index)));
  const words = [...question.matchAll(QUALIFIED_NAME)].filter(isCode);
  return [...new Set(words.map(([word]) => word.replace(/^[`@]|\(\)$/g, '')))];
}

async function findNamedSymbols(index: CodeIndex, names: readonly string[], isInScope: (path: string) => boolean) {
  const symbols: CodeSymbol[] = [];
  for (const name of names) {
    const matches = await findDeclarations(index, name, isInScope);
    // Of overload signatures and their implementation, the last is the implementation.
    const distinctMatches = new Map(matches.map((match) => [match.file.path + match.declaration.qualifiedName, match]));
    for (const { file, declaration } of distinctMatches.size > MAX_NAMESAKES ? [] : distinctMatches.values())
      symbols.push({ path: file.path, declaration });
  }
  return symbols;
}

async function findSourceCallers(index: CodeIndex, symbols: readonly CodeSymbol[]): Promise<CodeSymbol[]> {
  const callers: CodeSymbol[] = [];
  for (const symbol of symbols)
    for (const { path, line, resolved, isDispatched } of await findCallSites(index, symbol.path, symbol.declaration)) {
      const declaration = findEnclosingDeclaration((await index.getParseResult(path))?.declarations ?? [], line);
      if ((resolved || isDispatched) && declaration && isCallableKind(declaration) && isSourcePath(path))
        callers.push({ path, declaration });
    }
  return callers;
}

function scoreStepLines(index: CodeIndex, scorer: RelevanceScorer, steps: readonly PathStep[]): PathStep[] {
  const scoreLine = (text: string) =>
    scorer.scoreText(text) * (COMMENT_LINE.test(text) ? 0.5 : DECISION_LINE.test(text) ? 1.6 : 1);
  const rawScores = steps.map((step) => readSymbolLines(index, step).map(scoreLine));
  const maxScore = rawScores.flat().reduce((max, score) => Math.max(max, score), 0.01);
  const scoredSteps = new Map<PathStep | undefined, PathStep>();
  for (const [position, step] of steps.entries()) {
    const scores = rawScores[position] ?? [];
    // A line is compared with the best of all steps and with the best of its own, so that each step shows its matches.
    const referenceScore = Math.sqrt(maxScore * scores.reduce((max, score) => Math.max(max, score), 0.01));
    const entries = scores.map(
      (score, offset) => [step.declaration.line + offset, (score / referenceScore) ** 0.5] as const,
    );
    scoredSteps.set(step, { ...step, caller: scoredSteps.get(step.caller), lineScores: new Map(entries) });
  }
  return [...scoredSteps.values()];
}

/** Lists the variables and fields in `steps` whose names consist mostly of the question's terms, best first. */
function listSubjectIdentifiers(index: CodeIndex, scorer: RelevanceScorer, steps: readonly PathStep[]): string[] {
  const code = steps.flatMap((step) => readSymbolLines(index, step).filter((line) => !COMMENT_LINE.test(line)));
  const isSubject = (name: string) =>
    scorer.listMatchingTerms(name).length >= Math.max(2, tokenizeText(name).length - 2) &&
    !steps.some(({ declaration }) => declaration.name === name);
  return [...new Set(code.join('\n').match(IDENTIFIER))]
    .filter(isSubject)
    .sort((a, b) => scorer.scoreText(b) - scorer.scoreText(a));
}

async function findMentions(
  index: CodeIndex,
  scorer: RelevanceScorer,
  names: readonly string[],
  isInScope: (path: string) => boolean,
): Promise<SymbolHit[]> {
  const hits = new Map<string, SymbolHit & { score: number }>();
  for (const name of names) {
    const pattern = new RegExp(buildWholeWordPattern(name), 'u');
    const paths = index.findFilesMentioning(name).filter(isInScope);
    for (const path of paths.length > MAX_MENTION_FILES ? [] : paths) {
      const declarations = (await index.getParseResult(path))?.declarations ?? [];
      for (const [offset, text] of readFileLines(index, path).entries()) {
        if (
          text.length > MAX_MENTION_LENGTH ||
          !pattern.test(text) ||
          COMMENT_LINE.test(text) ||
          IMPORT_LINE.test(text) ||
          /``|:\w+:`/.test(text)
        )
          continue;
        const line = offset + 1;
        // A literal value, a raised error or a declaration says more than a line that passes the name on.
        const isInformative =
          /\b(raise|throw|\d{2,})\b/.test(text) ||
          declarations.some((entry) => entry.name === name && entry.line === line);
        const score = scorer.scoreText(text) + (isInformative ? 0.5 : 0);
        hits.set(`${path}:${line}`, {
          path,
          line,
          text,
          declaration: findEnclosingDeclaration(declarations, line),
          score,
        });
      }
    }
  }
  return [...hits.values()].sort((a, b) => b.score - a.score);
}

/** Finds the main path for `question`. Returns undefined if the code has too few of its terms. */
export async function explainQuestion(
  index: CodeIndex,
  question: string,
  { maxTokens, pathFilter = () => true }: { maxTokens: number; pathFilter?: ((path: string) => boolean) | undefined },
): Promise<Explanation | undefined> {
  const isInScope = (path: string) => isSourcePath(path) && pathFilter(path);
  const sourceFiles = await rankFiles(index, question, { within: isInScope });
  const codeNames = listCodeNames(question);
  const namedSymbols = await findNamedSymbols(index, codeNames, isInScope);

  const rankedSymbols = sourceFiles
    .flatMap(({ path, symbols }) => symbols.map(({ declaration, score }) => ({ path, declaration, score })))
    .filter((symbol) => isCallableKind(symbol.declaration) || getLineCount(symbol) <= MAX_TYPE_LINES)
    .sort((a, b) => b.score - a.score);
  const topProbability = rankedSymbols[0]?.score ?? 1;
  const rankByKey = new Map(
    rankedSymbols.map((symbol) => [getSymbolKey(symbol), (symbol.score / topProbability) ** 0.4]),
  );
  const scorer = new RelevanceScorer(index, question);
  const relevanceByKey = new Map<string, number>();
  const getRelevance = (symbol: CodeSymbol) =>
    relevanceByKey.getOrInsertComputed(getSymbolKey(symbol), (key) => {
      const nameScore = Math.min(1, scorer.scoreText(symbol.declaration.name) * 2.5);
      const { total, window } = scorer.scoreLines(readDocumentedLines(index, symbol));
      // A long function contains many terms by chance.
      const lengthRatio = Math.max(1, getLineCount(symbol) / 80);
      const bodyScore = (0.4 * total + 0.6 * window) / lengthRatio ** 0.3;
      const score = 0.4 * (rankByKey.get(key) ?? 0) + 0.15 * nameScore + 0.55 * bodyScore;
      return Math.min(1, (score * (0.9 + 0.1 * getSubstance(symbol))) / lengthRatio ** 0.4);
    });

  const graph = new CallGraph(index);
  const { entries, members } = await selectEntryFunctions(index, graph, namedSymbols, getRelevance);
  const candidates: CodeSymbol[] = [...rankedSymbols.filter(({ declaration }) => !isCallableKind(declaration))];
  for (const { path } of sourceFiles)
    for (const declaration of (await index.getParseResult(path))?.declarations.filter(isCallableKind) ?? [])
      candidates.push({ path, declaration });
  const rankedSeeds = candidates.sort((a, b) => getRelevance(b) - getRelevance(a)).slice(0, MAX_RANKED_SEEDS);
  const bestFunctions = [...entries, ...rankedSeeds].filter(({ declaration }) => isCallableKind(declaration));
  const callers = (await findSourceCallers(index, bestFunctions.slice(0, MAX_SEEDS_WITH_CALLERS)))
    .sort((a, b) => getRelevance(b) - getRelevance(a))
    .slice(0, MAX_CALLERS);
  const path = await findMainPath(index, graph, {
    seeds: [...entries, ...members, ...rankedSeeds, ...callers],
    entries,
    getRelevance,
    getCallRelevance(path, line) {
      // The line before a call is often its condition or its comment.
      const callText = readFileLines(index, path)
        .slice(Math.max(0, line - 2), line)
        .join('\n');
      return Math.min(MAX_CALL_RELEVANCE, 1.5 * scorer.scoreText(callText));
    },
    inheritance: entries.length > 0 ? 0.4 : 0.32,
    maxSteps: getMaxSteps(maxTokens),
  });
  const coverage = scorer.scoreText(
    path.steps.flatMap((step) => [step.path, ...readDocumentedLines(index, step)]).join('\n'),
  );
  if (coverage < MIN_COVERAGE || !path.steps.some(({ declaration }) => isCallableKind(declaration))) return undefined;

  const namedIdentifiers = codeNames.filter((name) => CODE_SPELLING.test(name) && /^[\w$]+$/.test(name));
  const mentionNames = [...new Set([...namedIdentifiers, ...listSubjectIdentifiers(index, scorer, path.steps)])];
  return {
    kind: 'path',
    title: `Main path for "${truncateText(redactSecrets(question).text.replace(/\s+/g, ' '), 60)}"`,
    steps: scoreStepLines(index, scorer, path.steps),
    omittedCallees: path.omittedCallees,
    mentions: await findMentions(index, scorer, mentionNames.slice(0, MAX_MENTION_NAMES), isInScope),
    coverage,
  };
}
