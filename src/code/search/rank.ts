import type { CodeIndex } from '../index/code-index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { type CandidateFile, getSymbolIndexAtLine, type RerankInput } from './candidates.ts';
import { type CorpusSearchOptions, extractRankingFeatures } from './feature-extraction.ts';
import {
  computeLogSumExp,
  computeSoftmax,
  type FeatureVector,
  getFeature,
  selectTopRows,
  toFeatureVector,
} from './feature-vector.ts';
import firstStageWeights from './first-stage-weights.json' with { type: 'json' };
import { loadCommitHistory } from './history.ts';
import type { RankingModels } from './model.ts';
import { scoreGroupedNetwork } from './network.ts';
import networkWeights from './network-weights.json' with { type: 'json' };
import { parseSearchQuery, TERM_WEIGHTINGS } from './query.ts';
import { computeFileBonuses, computeSymbolBonuses } from './score-bonuses.ts';

interface RankedSymbol {
  readonly declaration: Declaration;
  /**
   * The probability that this is the target symbol, comparable across files. If a task changes several symbols, each
   * has an equal share of the total of 1.
   */
  readonly score: number;
  /** Its best matching lines, best first. */
  readonly lines: number[];
}

export interface RankedFile {
  readonly path: string;
  /** The probability that this is the target file, given that the target is on the shortlist. */
  readonly score: number;
  /** The most probable declarations, best first. */
  readonly symbols: RankedSymbol[];
  /** Its best matching lines, best first. */
  readonly lines: number[];
}

export interface RankOptions {
  readonly within?: (path: string) => boolean;
  /** The maximum number of files. Default: 10. */
  readonly limit?: number;
}

export const SHIPPED_MODELS: RankingModels = { firstStage: firstStageWeights, reranker: networkWeights };

const [MAX_LINES, MAX_SYMBOLS] = [8, 16];
/** A declaration with no matching line is returned only if one of these features relates it to the query. */
const RELATION_FEATURES = ['locationMention', 'ownerName', 'calleeOfNameMatch', 'calleeOfMatch', 'sameNameAsMatch'];

/** Returns the line numbers that match the query, best first. */
function rankMatchingLines(
  { matches, mentions, literalMatches, document }: CandidateFile,
  { query, idfs, matcher }: RerankInput,
): number[] {
  const scoreByLine = new Map<number, number>();
  const addLineScore = (line: number, amount: number) => scoreByLine.set(line, (scoreByLine.get(line) ?? 0) + amount);
  const weights = {
    terms: query.terms.map((term, id) => TERM_WEIGHTINGS.text(term) * (idfs[id] ?? 0)),
    bigrams: matcher.bigrams.map(({ weight }) => weight / 2),
    trigrams: matcher.trigrams.map(({ weight }) => weight / 2),
  };
  for (const kind of ['terms', 'bigrams', 'trigrams'] as const) {
    const { ids, lines } = matches[kind];
    const lastLineById: number[] = [];
    ids.forEach((id, hitIndex) => {
      const line = lines[hitIndex] ?? 0;
      if (lastLineById[id] !== line)
        addLineScore(line, (weights[kind][id] ?? 0) * (document.isComment[line] ? 0.6 : 1));
      lastLineById[id] = line;
    });
  }
  for (const { line, confidence } of mentions)
    if (line && line < document.unitByLine.length) addLineScore(line, 50 * confidence);
  for (const { line, literal, requestScore } of literalMatches)
    if (!literal.isIdentifier) addLineScore(line, 5 + 50 * requestScore);
  return [...scoreByLine]
    .filter(([, score]) => score > 0)
    .sort((a, b) => b[1] - a[1] || a[0] - b[0])
    .map(([line]) => line);
}

function toRankedFile(
  candidate: CandidateFile,
  score: number,
  symbols: { indexes: readonly number[]; scores: FeatureVector; isRelated: (symbolIndex: number) => boolean },
  rerankInput: RerankInput,
): RankedFile {
  const probabilities = computeSoftmax(symbols.scores);
  const lines = rankMatchingLines(candidate, rerankInput);
  const linesBySymbol = Map.groupBy(lines, (line) => getSymbolIndexAtLine(candidate, line));
  const rankedSymbols = selectTopRows(probabilities, probabilities.keys(), Infinity).flatMap((row) => {
    const [symbolIndex = -1, probability = 0] = [symbols.indexes[row], probabilities[row]];
    const [declaration, symbolLines = []] = [
      rerankInput.symbols[symbolIndex]?.declaration,
      linesBySymbol.get(symbolIndex),
    ];
    if (!declaration || (symbolLines.length === 0 && !symbols.isRelated(symbolIndex))) return [];
    return [{ declaration, score: score * probability, lines: symbolLines.slice(0, MAX_LINES) }];
  });
  return {
    path: candidate.entry.file.path,
    score,
    symbols: rankedSymbols.slice(0, MAX_SYMBOLS),
    lines: lines.slice(0, MAX_LINES),
  };
}

const addVectors = (a: FeatureVector, b: ArrayLike<number>) => a.map((value, row) => value + (b[row] ?? 0));

/** `rankFiles` with an explicit corpus, history and models. */
export async function searchCorpus(intent: string, options: CorpusSearchOptions): Promise<RankedFile[]> {
  const features = await extractRankingFeatures(parseSearchQuery(intent), options);
  const { rerankInput, symbolIndexesByFile } = features;
  const { candidates } = rerankInput;
  const symbolIndexes = symbolIndexesByFile.flat();
  const scoresByFile = scoreGroupedNetwork(
    options.models.reranker,
    features.symbolFeatures,
    features.fileFeatures,
    symbolIndexesByFile.map((indexes) => indexes.length),
  );
  // The probability of a file is the sum of those of its symbols.
  const fileScores = toFeatureVector(scoresByFile, computeLogSumExp);
  const probabilities = computeSoftmax(addVectors(fileScores, computeFileBonuses(features)));
  const symbolBonusesByFile = computeSymbolBonuses(features);
  const symbolScoresByFile = scoresByFile.map((scores, file) => addVectors(scores, symbolBonusesByFile[file] ?? []));
  const relationVectors = RELATION_FEATURES.map((name) => getFeature(features.symbolFeatures, name));
  const relatedSymbols = new Set(symbolIndexes.filter((_, row) => relationVectors.some((vector) => vector[row])));
  const isRelated = (symbolIndex: number) => relatedSymbols.has(symbolIndex);
  return selectTopRows(probabilities, candidates.keys(), options.limit).flatMap((index) => {
    const [candidate, indexes, scores] = [candidates[index], symbolIndexesByFile[index], symbolScoresByFile[index]];
    if (!candidate || !indexes || !scores) return [];
    return [toRankedFile(candidate, probabilities[index] ?? 0, { indexes, scores, isRelated }, rerankInput)];
  });
}

/** Returns the files and symbols most relevant to `intent`, best first. The result is empty if no file matches. */
export async function rankFiles(index: CodeIndex, intent: string, options: RankOptions = {}): Promise<RankedFile[]> {
  const history = await loadCommitHistory(index.base);
  return searchCorpus(intent, {
    corpus: index,
    history,
    models: SHIPPED_MODELS,
    within: options.within,
    limit: options.limit ?? 10,
  });
}
