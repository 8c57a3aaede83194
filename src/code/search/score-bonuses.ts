// Unfitted score adjustments for what a query requests explicitly: a name, a location, a string or a kind of file.
import { markCopiedFiles } from './copied-files.ts';
import type { RankingFeatures } from './feature-extraction.ts';
import { type FeatureVector, getFeature, toFeatureVector } from './feature-vector.ts';
import { maxPoolByFile } from './file-features.ts';
import { createPathBonusScorer, SCORE_BONUS } from './query-intent.ts';

/** Returns the bonus, in log-odds, of each of the shortlist's files. */
export function computeFileBonuses(features: RankingFeatures): FeatureVector {
  const { rerankInput, firstStage, fileFeatures } = features;
  const { candidates, query } = rerankInput;
  const requestedNameScores = maxPoolByFile(features.requestedNameScores, rerankInput);
  const getPathBonus = createPathBonusScorer(query, firstStage);
  const copyFlags = markCopiedFiles(candidates);
  const frameProximity = getFeature(fileFeatures, 'frameProximity');
  // The innermost frame is often generic code, so it is boosted only as far as no file matches the title.
  const frameBonus = SCORE_BONUS.innermostFrame * (1 - Math.max(0, ...getFeature(fileFeatures, 'titleCoverage')));
  return toFeatureVector(
    candidates,
    ({ entry, row, document }, index) =>
      getPathBonus(document.isGenerated ? 'derived' : entry.role, row) +
      frameBonus * Number(frameProximity[index] === 1) +
      SCORE_BONUS.copy * (copyFlags[index] ?? 0) +
      SCORE_BONUS.requestedName * (requestedNameScores[index] ?? 0),
  );
}

/** Returns the bonus, in log-odds, of each of `symbolIndexesByFile`. */
export function computeSymbolBonuses(features: RankingFeatures): FeatureVector[] {
  const { rerankInput, symbolFeatures, symbolIndexesByFile, requestedNameScores } = features;
  const [locationMention, requestedPhrase] = [
    getFeature(symbolFeatures, 'locationMention'),
    getFeature(symbolFeatures, 'requestedPhrase'),
  ];
  let row = -1;
  return symbolIndexesByFile.map((symbolIndexes) =>
    toFeatureVector(symbolIndexes, (symbolIndex) => {
      row++;
      const nameScore =
        (requestedNameScores[symbolIndex] ?? 0) + rerankInput.query.brevity * (locationMention[row] ?? 0);
      return SCORE_BONUS.requestedName * nameScore + SCORE_BONUS.requestedPhrase * (requestedPhrase[row] ?? 0);
    }),
  );
}
