import { iterateWords } from '../../text/index.ts';
import type { RoutingConfig } from '../recall/routing.ts';
import type { RecallSource } from '../recall/source.ts';
import { analyzeWord } from '../recall/terms.ts';
import { isRegressionPassing, type RegressionQuery, scoreRegressionQuery } from './regressions.ts';

interface CandidateChange {
  readonly description: string;
  readonly routing: RoutingConfig;
}

interface TuningResult {
  readonly routing: RoutingConfig;
  readonly changes: readonly string[];
  /** The score of each regression query under the initial routing; `after` has those under `routing`. */
  readonly before: readonly number[];
  readonly after: readonly number[];
}

/** The limit on changes that affect every query. Associations are not counted. */
const MAX_CHANGES = 8;
const MAX_ASSOCIATIONS = 500;
const WEIGHT_FACTORS = [1.25, 0.8, 1.6, 0.6];
const [MIN_WEIGHT, MAX_WEIGHT] = [0.3, 2.5];
const MAX_ALIAS_WORDS = 4;

const roundToHundredths = (value: number) => Number(value.toFixed(2));
const sumValues = (scores: readonly number[]) => scores.reduce((sum, score) => sum + score, 0);

function* generateWeightChanges(
  routing: RoutingConfig,
  { hit, isExpected }: RegressionQuery,
): Generator<CandidateChange> {
  const name =
    hit.kind === 'memory' ? `type.${hit.memory.type.toLowerCase()}` : hit.kind === 'turn' ? 'chat' : hit.kind;
  const currentWeight = routing.weights[name] ?? 1;
  for (const weight of WEIGHT_FACTORS.map((factor) => roundToHundredths(currentWeight * factor))) {
    if (weight < MIN_WEIGHT || weight > MAX_WEIGHT || weight > currentWeight !== isExpected) continue;
    yield {
      description: `weight of ${name}: ${currentWeight} to ${weight}`,
      routing: { ...routing, weights: { ...routing.weights, [name]: weight } },
    };
  }
}

function* generateSettingChanges(routing: RoutingConfig): Generator<CandidateChange> {
  for (const [name, values] of [
    ['ageing', [0.05, 0.15, 0.3]],
    ['floor', [0.22, 0.28, 0.36]],
  ] as const) {
    for (const value of values.filter((candidateValue) => candidateValue !== routing[name])) {
      yield { description: `${name}: ${routing[name]} to ${value}`, routing: { ...routing, [name]: value } };
    }
  }
}

/** Yields aliases from each unindexed query word to the rarest words of the expected hit. */
function* generateAliasChanges(
  routing: RoutingConfig,
  { query, hit, isExpected }: RegressionQuery,
  sources: readonly RecallSource[],
): Generator<CandidateChange> {
  if (!isExpected) return;
  const getDocumentFrequency = (word: string) =>
    sumValues(sources.map(({ corpus }) => corpus.getDocumentFrequency(analyzeWord(word).at(-1)?.hash ?? 0)));
  const extractContentWords = (text: string) =>
    [...new Set(Array.from(iterateWords(text.slice(0, 2000)), ([word]) => word.toLowerCase()))].filter(
      (word) => analyzeWord(word).at(-1)?.kind === 'plain',
    );
  const queryWords = extractContentWords(query);
  const targets = extractContentWords(hit.text)
    .filter((word) => !queryWords.includes(word) && /\p{L}/u.test(word))
    .sort((a, b) => getDocumentFrequency(a) - getDocumentFrequency(b) || b.length - a.length);
  for (const word of queryWords
    .filter((queryWord) => getDocumentFrequency(queryWord) === 0 && !Object.hasOwn(routing.aliases, queryWord))
    .slice(0, MAX_ALIAS_WORDS)) {
    for (const target of targets.slice(0, MAX_ALIAS_WORDS)) {
      yield {
        description: `read "${word}" as "${target}"`,
        routing: { ...routing, aliases: { ...routing.aliases, [word]: target } },
      };
    }
  }
}

/** Yields the association of a query with its expected hit. It is the last resort, since it helps no other query. */
function* generateAssociations(
  routing: RoutingConfig,
  { query, hit, isExpected }: RegressionQuery,
): Generator<CandidateChange> {
  const otherAssociations = routing.associations.filter(
    (other) => other.query !== query || other.citation !== hit.citation,
  );
  const associations = isExpected ? [...otherAssociations, { query, citation: hit.citation }] : otherAssociations;
  if (associations.length === routing.associations.length) return;
  const description = `${isExpected ? 'answer' : 'stop answering'} "${query}" with [${hit.citation}]`;
  yield { description, routing: { ...routing, associations: associations.slice(-MAX_ASSOCIATIONS) } };
}

/**
 * Greedy search: for each query that scores under 1, applies the first change that raises its score and lowers no
 * other.
 */
export function tuneRouting(
  initialRouting: RoutingConfig,
  regressions: readonly RegressionQuery[],
  sources: readonly RecallSource[],
): TuningResult {
  const scoreRouting = (routing: RoutingConfig) =>
    regressions.map((regression) => scoreRegressionQuery(regression, sources, routing));
  const before = scoreRouting(initialRouting);
  const changes: string[] = [];
  let [routing, after] = [initialRouting, before];
  const applyFirstImprovement = (
    regression: RegressionQuery,
    regressionIndex: number,
    generateCandidates: (routing: RoutingConfig) => Iterable<CandidateChange>,
  ): boolean => {
    const candidates = [...generateCandidates(routing)];
    for (const candidate of candidates) {
      if (scoreRegressionQuery(regression, sources, candidate.routing) <= (after[regressionIndex] ?? 0)) continue;
      const scores = scoreRouting(candidate.routing);
      if (scores.some((score, index) => score < (after[index] ?? 0))) continue;
      [routing, after] = [candidate.routing, scores];
      changes.push(candidate.description);
      return true;
    }
    return false;
  };
  regressions.forEach((regression, regressionIndex) => {
    const generateChanges = (current: RoutingConfig) => [
      ...generateWeightChanges(current, regression),
      ...generateAliasChanges(current, regression, sources),
      ...generateSettingChanges(current),
    ];
    while (
      after[regressionIndex] !== 1 &&
      changes.length < MAX_CHANGES &&
      applyFirstImprovement(regression, regressionIndex, generateChanges)
    );
  });
  regressions.forEach((regression, regressionIndex) => {
    if (!isRegressionPassing(regression, after[regressionIndex] ?? 0))
      applyFirstImprovement(regression, regressionIndex, (current) => generateAssociations(current, regression));
  });
  return { routing, changes, before, after };
}
