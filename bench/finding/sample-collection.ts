import { extractRankingFeatures } from '../../src/code/search/feature-extraction.ts';
import firstStage from '../../src/code/search/first-stage-weights.json' with { type: 'json' };
import { computeFileBonuses } from '../../src/code/search/score-bonuses.ts';
import { type TrainingSample, toFeatureMatrix } from './samples.ts';
import type { CaseQuery } from './training-cases.ts';

export async function collectSample({ benchCase, query, corpus, history }: CaseQuery): Promise<TrainingSample> {
  const { repo, set, gold } = benchCase;
  const features = await extractRankingFeatures(query, { corpus, history, models: { firstStage }, limit: 10 });
  const { candidates } = features.rerankInput;
  const [paths, symbolIndexes] = [candidates.map(({ entry }) => entry.file.path), features.symbolIndexesByFile.flat()];
  const goldSymbols = new Set(
    candidates.flatMap(({ entry, document, firstSymbolIndex }) =>
      (gold[entry.file.path] ?? []).map((line) => firstSymbolIndex + (document.unitByLine[line] ?? 0)),
    ),
  );
  const goldPaths = Object.keys(gold);
  return {
    repo,
    set,
    goldPaths,
    paths,
    fileFeatures: toFeatureMatrix(features.fileFeatures, paths.length),
    fileBonuses: computeFileBonuses(features),
    symbolCounts: features.symbolIndexesByFile.map((indexes) => indexes.length),
    symbolFeatures: toFeatureMatrix(features.symbolFeatures, symbolIndexes.length),
    goldSymbolRows: symbolIndexes.flatMap((symbolIndex, row) => (goldSymbols.has(symbolIndex) ? [row] : [])),
  };
}
