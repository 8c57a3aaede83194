import { loadCandidates, type RerankInput } from './candidates.ts';
import {
  computeSoftmax,
  type Features,
  type FeatureVector,
  selectFeatureRows,
  selectTopRows,
  toFeatureVector,
} from './feature-vector.ts';
import { computeFileFeatures } from './file-features.ts';
import { type FirstStageResult, scoreFiles } from './first-stage.ts';
import { type CommitHistory, EMPTY_HISTORY } from './history.ts';
import { computeShortlistHistoryFeatures } from './history-features.ts';
import { hasUsableHistory, type RankingModels, scoreLinear, selectFirstStageModel } from './model.ts';
import type { SearchCorpus } from './path-catalog.ts';
import type { SearchQuery } from './query.ts';
import { createPathBonusScorer } from './query-intent.ts';
import { scoreRequestedNames } from './requested-symbols.ts';
import { computeSymbolContextFeatures } from './symbol-context-features.ts';
import { computeSymbolFeatures } from './symbol-features.ts';
import { selectSymbolsToScore } from './symbol-selection.ts';

/** The features of one query, before reranking. */
export interface RankingFeatures {
  readonly firstStage: FirstStageResult;
  readonly rerankInput: RerankInput;
  /** One row for each of `rerankInput.candidates`. */
  readonly fileFeatures: Features;
  /** By candidate: the indexes into `rerankInput.symbols` of its symbols that are scored. */
  readonly symbolIndexesByFile: readonly (readonly number[])[];
  /** One row for each of `symbolIndexesByFile`, flattened. */
  readonly symbolFeatures: Features;
  /** For each of `rerankInput.symbols`: how explicitly the query requests it by name, from 0 to 1. */
  readonly requestedNameScores: FeatureVector;
}

export interface CorpusSearchOptions {
  readonly corpus: SearchCorpus;
  readonly history: CommitHistory;
  readonly models: RankingModels;
  readonly within?: (path: string) => boolean;
  readonly limit: number;
}

const SHORTLIST_SIZE = 16;
/**
 * Beyond the first `limit` files, one that is not small is omitted if it exceeds this total size, because reading files
 * dominates query time.
 */
const MAX_SHORTLIST_BYTES = 1_500_000;
const SMALL_FILE_BYTES = 25_000;

export async function extractRankingFeatures(
  query: SearchQuery,
  {
    corpus,
    history: fullHistory,
    models,
    within,
    limit,
  }: Omit<CorpusSearchOptions, 'models'> & { models: Pick<RankingModels, 'firstStage'> },
): Promise<RankingFeatures> {
  const history = hasUsableHistory(fullHistory) ? fullHistory : EMPTY_HISTORY;
  const firstStage = scoreFiles(corpus, history, query, within);
  const { entries } = firstStage.catalog;
  const linearScores = scoreLinear(
    selectFirstStageModel(models.firstStage, history),
    firstStage.features,
    firstStage.rows,
    query.brevity,
  );
  const getPathBonus = createPathBonusScorer(query, firstStage);
  const firstStageScores = new Float32Array(entries.length);
  firstStage.rows.forEach((row, index) => {
    firstStageScores[row] = (linearScores[index] ?? 0) + getPathBonus(entries[row]?.role ?? 'derived', row);
  });
  let totalBytes = 0;
  const rows = selectTopRows(firstStageScores, firstStage.rows, Math.max(SHORTLIST_SIZE, limit)).filter(
    (row, index) => {
      const size = entries[row]?.file.size ?? 0;
      if (index >= limit && size > SMALL_FILE_BYTES && totalBytes + size > MAX_SHORTLIST_BYTES) return false;
      totalBytes += size;
      return true;
    },
  );
  const probabilities = computeSoftmax(toFeatureVector(rows, (row) => firstStageScores[row] ?? 0));
  const shortlist = rows.map((row, index) => ({ row, probability: probabilities[index] ?? 0 }));
  const rerankInput = await loadCandidates(corpus, query, firstStage, shortlist);
  const matchFeatures = computeSymbolFeatures(rerankInput);
  const requestedNameScores = scoreRequestedNames(rerankInput);
  const symbolIndexesByFile = selectSymbolsToScore(matchFeatures, rerankInput, (index) =>
    Boolean(requestedNameScores[index]),
  );
  const symbolIndexes = symbolIndexesByFile.flat();
  return {
    firstStage,
    rerankInput,
    requestedNameScores,
    symbolIndexesByFile,
    symbolFeatures: {
      ...selectFeatureRows(matchFeatures, symbolIndexes),
      ...computeSymbolContextFeatures(rerankInput, matchFeatures, symbolIndexes),
    },
    fileFeatures: {
      ...selectFeatureRows(firstStage.features, rows),
      ...computeShortlistHistoryFeatures(history, shortlist, firstStage.catalog),
      ...computeFileFeatures(rerankInput, matchFeatures),
    },
  };
}
