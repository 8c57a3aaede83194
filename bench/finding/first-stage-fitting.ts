import { getFeature, selectFeatureRows, selectTopRows, toFeatureVector } from '../../src/code/search/feature-vector.ts';
import { type FirstStageResult, scoreFiles } from '../../src/code/search/first-stage.ts';
import { isHistoryFeature } from '../../src/code/search/model.ts';
import { type RankingExample, trainSoftmaxRanker } from './train.ts';
import type { CaseQuery } from './training-cases.ts';

const [TOP_ROW_COUNT, SAMPLED_ROW_COUNT] = [40, 20];
const REGULARIZATION = { l2: 1.5, differenceL2: 8 };

/**
 * Selects the gold rows, the best term matches, and an evenly spaced sample of the rest. Each row's offset is the
 * logarithm of the number of rows that it represents.
 */
function sampleRows({ catalog, rows, features }: FirstStageResult, isGold: (row: number) => boolean) {
  const [salience, isUnrequestedRole] = [getFeature(features, 'salience'), getFeature(features, 'isUnrequestedRole')];
  const scores = toFeatureVector(
    catalog.entries,
    (_, row) => (salience[row] ?? 0) * (isUnrequestedRole[row] ? 0.4 : 1),
  );
  const rankedRows = selectTopRows(
    scores,
    rows.filter((row) => catalog.entries[row]?.role !== 'derived'),
    Infinity,
  );
  const interval = Math.max(1, Math.round((rankedRows.length - TOP_ROW_COUNT) / SAMPLED_ROW_COUNT));
  return rankedRows.flatMap((row, rank) => {
    if (rank < TOP_ROW_COUNT || isGold(row)) return [{ row, offset: 0 }];
    return (rank - TOP_ROW_COUNT) % interval === interval >> 1 ? [{ row, offset: Math.log(interval) }] : [];
  });
}

export function collectFirstStageExample({ benchCase, query, corpus, history }: CaseQuery) {
  const firstStage = scoreFiles(corpus, history, query);
  const isGold = (row: number) => Object.hasOwn(benchCase.gold, firstStage.catalog.entries[row]?.file.path ?? '');
  const sampledRows = sampleRows(firstStage, isGold);
  const rows = sampledRows.map(({ row }) => row);
  return {
    features: selectFeatureRows(firstStage.features, rows),
    offsets: sampledRows.map(({ offset }) => offset),
    gold: rows.flatMap((row, index) => (isGold(row) ? [index] : [])),
    brevity: query.brevity,
    hasHistory: history.commits.length > 0,
  };
}

export function fitFirstStage(examples: readonly (RankingExample & { hasHistory: boolean })[]) {
  const featureNames = Object.keys(examples[0]?.features ?? {});
  return {
    withHistory: trainSoftmaxRanker(
      examples.filter(({ hasHistory }) => hasHistory),
      featureNames,
      REGULARIZATION,
    ),
    withoutHistory: trainSoftmaxRanker(
      examples,
      featureNames.filter((name) => !isHistoryFeature(name)),
      REGULARIZATION,
    ),
  };
}
