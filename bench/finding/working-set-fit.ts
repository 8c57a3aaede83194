// Fits the working set's models, reports their results on held-out repositories, and writes their weights.
// Usage: node bench/finding/working-set-fit.ts DATA, after working-set-collect.ts.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize } from 'node:v8';
import type { RankerNetwork } from '../../src/code/search/network.ts';
import { getConfidenceFeatures } from '../../src/code/working-set/evidence.ts';
import { predictProbabilities } from '../../src/code/working-set/model.ts';
import { DEFAULT_SELECTION_POLICY, selectCode } from '../../src/code/working-set/selection.ts';
import type { WorkingSetModels } from '../../src/code/working-set/working-set.ts';
import { Scoreboard } from './scores.ts';
import type { LabelledRow, WorkingSetSample } from './working-set-collect.ts';
import { scoreHunks } from './working-set-scores.ts';
import { type NetworkHyperparameters, trainClassifier } from './working-set-train.ts';

const FOLD_COUNT = 3;
/** The tokens that a reply has for candidates, at the default budget and at a hook's. */
const CANDIDATE_BUDGETS = [5500, 1500];
/** Makes about a fifth of the intents unrelated to the repository, as many of a hook's prompts are. */
const UNRELATED_WEIGHT = 2.5;
const HYPERPARAMETERS: Record<keyof WorkingSetModels, NetworkHyperparameters> = {
  candidate: { unitCount: 12, stepCount: 4000, decay: 2e-4 },
  test: { unitCount: 8, stepCount: 3000, decay: 1e-3 },
  confidence: { unitCount: 0, stepCount: 6000, decay: 1e-3 },
};

const predictRows = (rows: readonly LabelledRow[], network: RankerNetwork) =>
  predictProbabilities(
    rows.map(({ features }) => features),
    network,
  );

function fitRankingModels(samples: readonly WorkingSetSample[]) {
  const toRows = (rows: readonly LabelledRow[], weight: number) =>
    rows.map(({ features, isChanged }) => ({ features, isPositive: isChanged, weight }));
  // A reply can hold all of a small fix but not of a large one, so small fixes count more.
  const candidateRows = samples.flatMap(({ candidates, hunks }) =>
    hunks.length > 0 ? toRows(candidates, 1.5 / Math.sqrt(hunks.length)) : [],
  );
  const testRows = samples.flatMap(({ tests, changedTests }) =>
    changedTests.length > 0 ? toRows(tests, 1 / Math.sqrt(changedTests.length)) : [],
  );
  return {
    candidate: trainClassifier(candidateRows, HYPERPARAMETERS.candidate),
    test: trainClassifier(testRows, HYPERPARAMETERS.test),
  };
}

const [dataDirectory = '.'] = process.argv.slice(2);
const sampleDirectory = join(dataDirectory, 'working-set', 'samples');
const samplesByRepo = readdirSync(sampleDirectory).map((repo): WorkingSetSample[] =>
  deserialize(readFileSync(join(sampleDirectory, repo))),
);
const scoreboard = new Scoreboard();
const confidenceRows = Array.from({ length: FOLD_COUNT }, (_, fold) => {
  const { heldOut = [], training = [] } = Object.groupBy(samplesByRepo, (_, index) =>
    index % FOLD_COUNT === fold ? 'heldOut' : 'training',
  );
  const models = fitRankingModels(training.flat());
  return heldOut.flat().map(({ kind, hunks, candidates, tests, changedTests, matchFeatures }) => {
    const probabilities = predictRows(candidates, models.candidate);
    const selectable = candidates.map((candidate, index) => ({
      ...candidate,
      probability: probabilities[index] ?? 0,
      supportProbability: 0,
      getTokens: () => candidate.tokens,
    }));
    const [selection = []] = CANDIDATE_BUDGETS.map((budget) => {
      const { selected } = selectCode(selectable, [], budget, DEFAULT_SELECTION_POLICY);
      const tokens = selected.reduce((sum, candidate) => sum + candidate.tokens, 0);
      if (kind !== 'unrelated')
        scoreboard.record(`${kind}, code within ${budget}`, { ...scoreHunks(hunks, selected), tokens });
      return selected;
    });
    const testProbabilities = predictRows(tests, models.test);
    const testRank = [...tests.keys()]
      .sort((a, b) => (testProbabilities[b] ?? 0) - (testProbabilities[a] ?? 0))
      .findIndex((index) => tests[index]?.isChanged);
    if (changedTests.length > 0)
      scoreboard.record(
        `${kind}, test file`,
        Object.fromEntries(
          [1, 3, 5, tests.length].map((count, index) => [
            index < 3 ? `top ${count}` : 'shortlist',
            testRank >= 0 && testRank < count,
          ]),
        ),
      );
    const features = getConfidenceFeatures(
      matchFeatures,
      selection.map(({ probability }) => probability),
    );
    const weight = kind === 'unrelated' ? UNRELATED_WEIGHT : 1;
    return { kind, features, isPositive: scoreHunks(hunks, selection)['some hunk'], weight };
  });
}).flat();

const confidence = trainClassifier(confidenceRows, HYPERPARAMETERS.confidence);
for (const { kind, features, isPositive } of confidenceRows) {
  const [probability = 0] = predictProbabilities([features], confidence);
  const metrics = { predicted: probability * 100, 'some hunk': isPositive };
  scoreboard.record(`confidence from ${(Math.floor(probability * 5) / 5).toFixed(1)}`, metrics);
  scoreboard.record(`confidence, ${kind}`, metrics);
}
console.log(`${samplesByRepo.length} repositories\n${scoreboard}`);
const weights: WorkingSetModels = { ...fitRankingModels(samplesByRepo.flat()), confidence };
writeFileSync(
  new URL('../../src/code/working-set/weights.json', import.meta.url),
  `${JSON.stringify(weights, null, 1).replace(/\n {3,}(?=[-\d\]])/g, '')}\n`,
);
