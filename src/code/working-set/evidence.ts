// Collects the model inputs of a working set. The benchmark that fits the models calls this too.
import { memoizeWeak } from '../../platform/index.ts';
import { computeIdf, tokenizeText } from '../../text/index.ts';
import { type CodeFinding, selectFindings } from '../query/findings.ts';
import type { CommitHistory } from '../search/history.ts';
import { getPathCatalog, type SearchCorpus } from '../search/path-catalog.ts';
import { parseSearchQuery, type QueryTerm, TERM_WEIGHTINGS } from '../search/query.ts';
import type { RankedFile } from '../search/rank.ts';
import { type CandidateFeatures, extractCandidateFeatures, findSeeds, type RankedSource } from './candidates.ts';
import { listIdentifiers } from './identifiers.ts';
import { type FeatureRow, toLogScale } from './model.ts';
import { type CodeSegment, createFileLoader } from './segments.ts';
import { listQueryTerms, lookUpTerms } from './terms.ts';
import { extractTestFeatures, type TestFileFeatures, type TestSearchInput } from './test-features.ts';

export interface WorkingSetEvidence extends TestSearchInput {
  /** The identifiers of the intent. */
  readonly intentNames: ReadonlySet<string>;
  /** The caller's restriction of the search, which the ranked files have passed. */
  readonly pathFilter: ((path: string) => boolean) | undefined;
  readonly findings: readonly CodeFinding[];
  readonly candidates: readonly CandidateFeatures[];
  readonly tests: readonly TestFileFeatures[];
  /** How well the intent matches the best code. Unlike the ranker's probabilities, these are not relative to other code. */
  readonly matchFeatures: FeatureRow;
}

const getSegmentTerms = memoizeWeak(({ text }: CodeSegment) => new Set(tokenizeText(text.slice(0, 4000))));

function computeMatchFeatures(input: TestSearchInput, intentNames: ReadonlySet<string>): FeatureRow {
  const { corpus, query, sources, seeds, postingsByTerm } = input;
  const [topSource, topSeed] = [sources[0], seeds[0]];
  const topRow = getPathCatalog(corpus.searchable).rowByPath.get(topSource?.file.path ?? '') ?? -1;
  const seedTerms = topSeed ? getSegmentTerms(topSeed.segment) : new Set();
  const listRows = ({ text }: QueryTerm) => postingsByTerm.get(text)?.files ?? [];
  // A compound that no file contains may only be two adjacent words that the query joined.
  const terms = listQueryTerms(query).filter((term) => !term.isCompound || listRows(term).length > 0);
  const computeCoverage = (getWeight: (term: QueryTerm) => number, isCovered: (term: QueryTerm) => boolean) => {
    let [coveredWeight, totalWeight] = [0, 1e-6];
    for (const term of terms) {
      const weight = getWeight(term) * computeIdf(Math.max(1, listRows(term).length), corpus.searchable.length + 1);
      totalWeight += weight;
      if (isCovered(term)) coveredWeight += weight;
    }
    return coveredWeight / totalWeight;
  };
  const isInTopFile = (term: QueryTerm) => listRows(term).includes(topRow);
  return {
    bias: 1,
    brevity: query.brevity,
    logTermCount: Math.log1p(terms.length) / 4,
    fileProbability: topSource?.ranking.score ?? 0,
    seedProbability: toLogScale(topSeed?.rankerProbability ?? 0),
    seedProbabilitySum: seeds.reduce((sum, { rankerProbability }) => sum + rankerProbability, 0),
    logFileCount: Math.log1p(corpus.searchable.length) / 4,
    logTopFileLines: Math.log1p(topSource?.file.lines.length ?? 0) / 4,
    titleInFile: computeCoverage(TERM_WEIGHTINGS.title, isInTopFile),
    textInFile: computeCoverage(TERM_WEIGHTINGS.text, isInTopFile),
    titleInSeed: computeCoverage(TERM_WEIGHTINGS.title, ({ text }) => seedTerms.has(text)),
    textInSeed: computeCoverage(TERM_WEIGHTINGS.text, ({ text }) => seedTerms.has(text)),
    textInProject: computeCoverage(TERM_WEIGHTINGS.text, (term) => listRows(term).length > 0),
    compoundsInFile: Math.log1p(terms.filter((term) => term.isCompound && isInTopFile(term)).length) / 2,
    isSeedNamed: Number(intentNames.has(topSeed?.segment.names[0] ?? '')),
  };
}

export async function collectEvidence(
  corpus: SearchCorpus,
  history: CommitHistory,
  intent: string,
  ranked: readonly RankedFile[],
  pathFilter?: (path: string) => boolean,
): Promise<WorkingSetEvidence> {
  const [query, loadFile] = [parseSearchQuery(intent), createFileLoader(corpus)];
  const sources: RankedSource[] = [];
  for (const ranking of ranked) {
    const file = await loadFile(ranking.path);
    if (file) sources.push({ file, ranking });
  }
  const [seeds, intentNames] = [findSeeds(sources), listIdentifiers(query.text)];
  const input = { corpus, history, query, sources, seeds, postingsByTerm: lookUpTerms(corpus, query, sources, seeds) };
  return {
    ...input,
    intentNames,
    pathFilter,
    findings: selectFindings(
      sources.map(({ ranking }) => ranking),
      sources.map(({ file }) => file),
    ),
    candidates: extractCandidateFeatures(input, intentNames),
    tests: extractTestFeatures(input),
    matchFeatures: computeMatchFeatures(input, intentNames),
  };
}

/** `shownProbabilities` are those of the candidates in the reply. */
export function getConfidenceFeatures(matchFeatures: FeatureRow, shownProbabilities: readonly number[]): FeatureRow {
  return {
    ...matchFeatures,
    maxShownProbability: Math.max(0, ...shownProbabilities),
    anyShownProbability: 1 - shownProbabilities.reduce((product, probability) => product * (1 - probability), 1),
  };
}
