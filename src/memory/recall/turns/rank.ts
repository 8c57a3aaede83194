import { TURN_FIELD, TURN_FLAG } from './entry.ts';
import { extractTurnFeatures } from './features.ts';
import { type RankerNetwork, scoreNetwork } from './network.ts';
import type { TurnSearch } from './search.ts';
import networks from './weights.json' with { type: 'json' };

/** The exponential decay rate of a turn's score, per unit of network output below the top turn. */
const SCORE_DECAY = 0.12;
const RECENCY_WINDOW = 4;
const PAST_QUERY_PATTERN =
  /\b(did|was|were|had|when|ever|first|original\w*|initial\w*|earlier|previous\w*|before|used to)\b/i;

/**
 * Among the top `RECENCY_WINDOW` turns that match all the top turn's terms, moves the latest first, since it may
 * supersede the others. Queries about the past or a date are left unchanged.
 */
function promoteLatestTurn(search: TurnSearch, order: number[]): number[] {
  const [topTurn] = order;
  if (topTurn === undefined || search.periods.length > 0 || PAST_QUERY_PATTERN.test(search.query.text)) return order;
  const { matches, speakerMatches, flags } = search;
  const minutes = search.corpus.getColumn(TURN_FIELD.minute);
  const getTurnCategory = (turn: number) =>
    `${speakerMatches[turn]} ${(flags[turn] ?? 0) & (TURN_FLAG.byModel | TURN_FLAG.endsWithQuestion)}`;
  const termMask = matches.exactMasks[topTurn] ?? 0;
  if (matches.computeWeightFraction(termMask) < 0.5) return order;
  const [latest = topTurn] = order
    .slice(0, RECENCY_WINDOW)
    .filter(
      (turn) =>
        ((matches.exactMasks[turn] ?? 0) & termMask) === termMask && getTurnCategory(turn) === getTurnCategory(topTurn),
    )
    .sort((a, b) => (minutes[b] ?? 0) - (minutes[a] ?? 0) || b - a);
  return [latest, ...order.filter((turn) => turn !== latest)];
}

/**
 * Returns turns best first. The network sets the order; the best match score sets the scale, so that scores are
 * comparable with other sources.
 */
export function rankTurns(
  search: TurnSearch,
  minCoverage: number,
  network: RankerNetwork = search.centeredSimilarities ? networks.hybrid : networks.lexical,
): { entry: number; score: number }[] {
  const candidates = search.selectCandidates();
  const { coverage, topScore } = search.computeBestMatch(candidates);
  if (coverage < minCoverage) return [];
  const ranked = scoreNetwork(extractTurnFeatures(search, candidates), network)
    .map((rankerScore, index) => ({ entry: candidates[index] ?? 0, rankerScore }))
    .sort((a, b) => b.rankerScore - a.rankerScore);
  const topRankerScore = ranked[0]?.rankerScore ?? 0;
  return promoteLatestTurn(
    search,
    ranked.map(({ entry }) => entry),
  ).map((entry, rank) => ({
    entry,
    score: topScore * Math.exp(SCORE_DECAY * ((ranked[rank]?.rankerScore ?? 0) - topRankerScore)),
  }));
}
