import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createProject } from '../../../test/support/project.ts';
import { openCodeIndex } from '../index/code-index.ts';
import { getFeature, selectTopRows } from './feature-vector.ts';
import { parseCommitLog } from './history.ts';
import { scoreGroupedNetwork, scoreNetwork } from './network.ts';
import { SHIPPED_MODELS, searchCorpus } from './rank.ts';

async function searchWithModels(models, commitCount) {
  const project = createProject({ 'cart.js': 'function addItem() {}\n' }, { git: false });
  const corpus = await openCodeIndex(project.base, { longLived: false });
  const history = parseCommitLog('\x01fix cart\0\ncart.js\0'.repeat(commitCount));
  return searchCorpus('addItem', { corpus, history, models, limit: 10 });
}

describe.each([
  ['firstStage.withHistory', 50, 'gitChurn'],
  ['firstStage.withoutHistory', 49, 'text'],
  ['reranker.groupFeatureWeights', 50, 'gitCoChange'],
  ['reranker.groupFeatureWeights', 0, 'branchDensity'],
  ['reranker.featureWeights', 0, 'exactName'],
])('the %s model', (modelPath, commitCount, featureName) => {
  const cloneModels = () => {
    const models = structuredClone(SHIPPED_MODELS);
    return { models, weights: modelPath.split('.').reduce((parent, key) => parent[key], models) };
  };

  test('is valid as shipped', async () => {
    expect(await searchWithModels(cloneModels().models, commitCount)).toMatchObject([{ path: 'cart.js' }]);
  });

  test('rejects a weight with no feature', async () => {
    const { models, weights } = cloneModels();
    weights.misspelled = [1, 1];
    await expect(searchWithModels(models, commitCount)).rejects.toThrow('weight "misspelled" has no feature');
  });

  test('rejects a feature with no weight, on every query', async () => {
    const { models, weights } = cloneModels();
    delete weights[featureName];
    for (let attempt = 0; attempt < 2; attempt++)
      await expect(searchWithModels(models, commitCount)).rejects.toThrow(`feature "${featureName}" has no weight`);
  });
});

test('getFeature rejects an unknown name', () => {
  expect(() => getFeature({}, 'misspelled')).toThrow('"misspelled"');
});

test('scoreNetwork adds the linear term to the rectified hidden units', () => {
  const network = { featureWeights: { a: [1, 2, -1], b: [0.5, 0, 3] }, biases: [-1, 0], outputWeights: [10, 100] };
  const features = { a: Float32Array.of(0, 1, 1), b: Float32Array.of(0, 0, 2) };
  expect([...scoreNetwork(network, features, 3)]).toEqual([0, 1 + 10, 2 + 10 + 500]);
});

test('scoreGroupedNetwork equals scoreNetwork with the features of each group repeated for its rows', () => {
  const [a, b] = [
    [1, 2, -1, 0.5, 1, -2],
    [0.5, 0, 3, -1, 2, 1],
  ];
  const units = { biases: [-1, 0, 1, 0, 2], outputWeights: [1, 2, 3, 4, 5] };
  const scoresByGroup = scoreGroupedNetwork(
    { ...units, featureWeights: { a }, groupFeatureWeights: { b } },
    { a: Float32Array.of(0, 1, 3) },
    { b: Float32Array.of(2, -1) },
    [2, 1],
  );
  const features = { a: Float32Array.of(0, 1, 3), b: Float32Array.of(2, 2, -1) };
  const expected = scoreNetwork({ ...units, featureWeights: { a, b } }, features, 3);
  expect(scoresByGroup).toEqual([expected.slice(0, 2), expected.slice(2)]);
});

test('selectTopRows returns a prefix of the stable descending sort', async () => {
  const property = fc.asyncProperty(
    fc.array(fc.integer({ min: -3, max: 3 }), { size: 'medium' }),
    fc.nat(8),
    async (values, limit) => {
      const expected = [...values.keys()].sort((a, b) => values[b] - values[a]).slice(0, limit);
      expect(selectTopRows(Float32Array.from(values), values.keys(), limit)).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 7 });
});
