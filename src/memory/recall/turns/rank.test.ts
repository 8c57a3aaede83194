import { describe, expect, test } from 'vitest';
import { RecallCorpus } from '../corpus.ts';
import { parseRecallQuery } from '../query.ts';
import { IndexSegment } from '../segment.ts';
import { generateTurnEntries } from './entry.ts';
import { rankTurns } from './rank.ts';
import { TurnSearch } from './search.ts';
import shippedNetworks from './weights.json' with { type: 'json' };

const TURNS = ['Invoices are in cents.', 'Backups run nightly.'].map((text, seq) => ({
  conversation: 'chat',
  id: String(seq),
  speaker: 'user',
  text,
  seq,
}));

describe.each([
  ['lexical', undefined, 'bm25'],
  ['hybrid', Float32Array.of(0.1, 0.9), 'similarity'],
])('the %s network', (networkName, similarities, featureName) => {
  const rankWithNetwork = (network) => {
    const corpus = new RecallCorpus([IndexSegment.fromEntries(generateTurnEntries(TURNS))]);
    return rankTurns(new TurnSearch(corpus, parseRecallQuery('backups', [corpus]), similarities), 0, network);
  };
  const cloneNetwork = () => structuredClone(shippedNetworks[networkName]);

  test('is valid as shipped', () => {
    expect(rankWithNetwork(undefined).map(({ entry }) => entry)).toEqual([1, 0]);
  });

  test('rejects a weight with no feature', () => {
    const network = cloneNetwork();
    network.featureWeights.misspelled = network.featureWeights.coverage;
    expect(() => rankWithNetwork(network)).toThrow('weight "misspelled" has no feature');
  });

  test('rejects a feature with no weight', () => {
    const network = cloneNetwork();
    delete network.featureWeights[featureName];
    expect(() => rankWithNetwork(network)).toThrow(`feature "${featureName}" has no weight`);
  });
});
