// Computes the features that predict whether a fix changes a test file. It reads no file.
import { posix } from 'node:path';
import { memoizeWeak } from '../../platform/index.ts';
import { computeBm25Tf, computeIdf } from '../../text/index.ts';
import type { Postings } from '../index/code-index.ts';
import { type FeatureVector, listNonzeroRows, selectTopRows } from '../search/feature-vector.ts';
import type { CommitHistory } from '../search/history.ts';
import { createCommitRowLookup } from '../search/history-features.ts';
import { type CatalogEntry, getPathCatalog, type PathCatalog, type SearchCorpus } from '../search/path-catalog.ts';
import { type SearchQuery, TERM_WEIGHTINGS } from '../search/query.ts';
import type { RankedSource, ScoredSegment } from './candidates.ts';
import { type FeatureRow, toLogScale } from './model.ts';
import { getSubjectTerm, listNameTerms, listQueryTerms } from './terms.ts';

export interface TestFileFeatures {
  readonly path: string;
  readonly features: FeatureRow;
}

export interface TestSearchInput {
  readonly corpus: SearchCorpus;
  readonly history: CommitHistory;
  readonly query: SearchQuery;
  readonly sources: readonly RankedSource[];
  readonly seeds: readonly ScoredSegment[];
  readonly postingsByTerm: ReadonlyMap<string, Postings>;
}

const MAX_CANDIDATES = 40;
const MAX_SOURCES = 6;
const RECENCY_DECAY_COMMITS = 400;
const TEST_CODE_PATH =
  /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|groovy|swift|mm?|c|cc|cpp|cxx|cs|fs|php|rb|exs|erl|hs|ml|clj[sc]?|lua|dart|zig|jl|r|t|sh|bats|test)$/i;
const TEST_FILE_NAME = /(^|\/)(test[^/]*|[^/]*([._-](tests?|specs?)|Tests?|Spec|IT|Suite)\.\w+)$/;
const SUPPORT_PATH = /(^|\/)(testdata|fixtures?|__mocks__|mocks?|helpers?|support|utils?|common|conftest|__init__)[/.]/;

const getExtension = (path: string) =>
  posix
    .extname(path)
    .replace(/^\.[cm]?[jt]sx?$/, '.js')
    .replace(/^\.(c|cc|cxx|h|hh|hpp)$/, '.cpp');

/** The catalog rows of the test files, and their lengths relative to the mean. */
const getTestFiles = memoizeWeak(({ entries }: PathCatalog) => {
  const rows = [...entries.keys()].filter((row) => {
    const { role, file } = entries[row] ?? {};
    return role === 'test' && file && file.length > 0 && TEST_CODE_PATH.test(file.path);
  });
  const isTest = new Uint8Array(entries.length);
  for (const row of rows) isTest[row] = 1;
  const totalLength = rows.reduce((sum, row) => sum + (entries[row]?.file.length ?? 0), 0);
  const averageLength = totalLength / Math.max(1, rows.length);
  const lengthRatios = new Float64Array(entries.length);
  for (const row of rows) lengthRatios[row] = (entries[row]?.file.length ?? 0) / averageLength;
  const filterTestRows = memoizeWeak((anyRows: readonly number[]) => anyRows.filter((row) => isTest[row]));
  return { rows, isTest, lengthRatios, filterTestRows };
});

const NO_ROWS: readonly number[] = [];

const SIGNAL_NAMES = [
  'text',
  'title',
  'pathText',
  'symbolMentions',
  'moduleMentions',
  'coChange',
  'recentCoChange',
  'reverseCoChange',
  'sameSubject',
  'sharedPathTerms',
  'similarCommits',
] as const;
/** Scores by catalog row. */
type Signals = Record<(typeof SIGNAL_NAMES)[number], FeatureVector>;

function addScore(vector: Float32Array, row: number, amount: number): void {
  vector[row] = (vector[row] ?? 0) + amount;
}

/** Scores the words of the intent and the names of the ranked code in each test. */
function addTermSignals(signals: Signals, catalog: PathCatalog, input: TestSearchInput): void {
  const { rows, isTest, lengthRatios } = getTestFiles(catalog);
  const addTerm = (vector: Float32Array, term: string, weight: number) => {
    const { files = [], counts = [] } = (weight > 0 && input.postingsByTerm.get(term)) || {};
    let testCount = 0;
    for (const row of files) testCount += isTest[row] ?? 0;
    const idf = computeIdf(testCount, rows.length) / computeIdf(1, rows.length + 1);
    files.forEach((row, postingIndex) => {
      if (!isTest[row]) return;
      addScore(vector, row, weight * idf * computeBm25Tf(counts[postingIndex] ?? 0, lengthRatios[row] ?? 0, 0.4));
    });
  };
  for (const term of listQueryTerms(input.query)) {
    addTerm(signals.text, term.text, TERM_WEIGHTINGS.text(term));
    addTerm(signals.title, term.text, TERM_WEIGHTINGS.title(term));
  }
  for (const { segment, rankerProbability } of input.seeds)
    for (const term of listNameTerms(segment)) addTerm(signals.symbolMentions, term, rankerProbability);
  for (const { ranking } of input.sources.slice(0, MAX_SOURCES))
    addTerm(signals.moduleMentions, getSubjectTerm(catalog, ranking.path), ranking.score);
}

function addPathSignals(signals: Signals, catalog: PathCatalog, { query, sources }: TestSearchInput): void {
  const { rows, filterTestRows } = getTestFiles(catalog);
  const addPathTerm = (vector: Float32Array, term: string, weight: number) => {
    for (const [index, indexWeight] of [
      [catalog.byNameTerm, 1],
      [catalog.byDirectoryTerm, 0.5],
    ] as const) {
      const testRows = filterTestRows(index.get(term) ?? NO_ROWS);
      const idf = computeIdf(testRows.length, rows.length) / computeIdf(1, rows.length + 1);
      for (const row of testRows) addScore(vector, row, weight * indexWeight * idf);
    }
  };
  for (const term of listQueryTerms(query))
    addPathTerm(signals.pathText, term.text, TERM_WEIGHTINGS.title(term) + TERM_WEIGHTINGS.positionDecay(term) / 2);
  for (const { ranking } of sources.slice(0, MAX_SOURCES)) {
    const source = catalog.entries[catalog.rowByPath.get(ranking.path) ?? -1];
    if (!source) continue;
    for (const term of source.nameTerms)
      addPathTerm(signals.sharedPathTerms, term, ranking.score / source.nameTerms.length);
    for (const term of source.directoryTerms) addPathTerm(signals.sharedPathTerms, term, ranking.score / 3);
    const sameSubjectRows = filterTestRows(catalog.bySubject.get(source.subject) ?? NO_ROWS);
    const similarities = sameSubjectRows.map(
      (row) => 4 ** (catalog.entries[row]?.module.filter((segment) => source.module.includes(segment)).length ?? 0),
    );
    const maxSimilarity = similarities.reduce((a, b) => Math.max(a, b), 0);
    sameSubjectRows.forEach((row, index) => {
      addScore(signals.sameSubject, row, (ranking.score * (similarities[index] ?? 0)) / maxSimilarity);
    });
  }
}

function addHistorySignals(signals: Signals, catalog: PathCatalog, { history, query, sources }: TestSearchInput): void {
  const { isTest } = getTestFiles(catalog);
  const similarityByCommit = new Float32Array(history.commits.length);
  for (const term of listQueryTerms(query)) {
    const commits = history.byTerm.get(term.text) ?? [];
    const weight = TERM_WEIGHTINGS.prose(term) * computeIdf(commits.length, history.commits.length);
    for (const commitIndex of commits) addScore(similarityByCommit, commitIndex, weight);
  }
  let maxSimilarity = 1;
  for (let index = 0; index < similarityByCommit.length; index++)
    maxSimilarity = Math.max(maxSimilarity, similarityByCommit[index] as number);
  const getCommitRows = createCommitRowLookup(history, catalog);
  for (const { ranking } of sources.slice(0, MAX_SOURCES)) {
    const commits = history.byPath.get(ranking.path) ?? [];
    const recentTotal = commits.reduce((sum, age) => sum + Math.exp(-age / RECENCY_DECAY_COMMITS), 0.5);
    for (const commitIndex of commits) {
      const testRows = getCommitRows(commitIndex).filter((row) => isTest[row]);
      const weight = ranking.score / Math.sqrt(testRows.length);
      for (const row of testRows) {
        const path = catalog.entries[row]?.file.path ?? '';
        addScore(signals.coChange, row, weight / (commits.length + 1));
        addScore(signals.recentCoChange, row, (weight * Math.exp(-commitIndex / RECENCY_DECAY_COMMITS)) / recentTotal);
        addScore(signals.reverseCoChange, row, weight / ((history.byPath.get(path)?.length ?? 0) + 1));
        addScore(signals.similarCommits, row, weight * ((similarityByCommit[commitIndex] ?? 0) / maxSimilarity) ** 3);
      }
    }
  }
}

const parseFilePath = memoizeWeak(({ path }: { readonly path: string }) => ({
  path,
  directory: posix.dirname(path),
  extension: getExtension(path),
}));

function computeFileFeatures({ file }: CatalogEntry, { history, sources }: TestSearchInput): FeatureRow {
  const sumSourceProbabilities = (isMatch: (source: ReturnType<typeof parseFilePath>) => boolean) =>
    sources.reduce((sum, source) => sum + (isMatch(parseFilePath(source.file)) ? source.ranking.score : 0), 0);
  const commits = history.byPath.get(file.path) ?? [];
  const { directory, extension } = parseFilePath(file);
  // The directory above `test/`, `tests/` or `src/test/` is the package that the test belongs to.
  const packagePrefix = file.path.replace(/(src\/)?(__)?(tests?|specs?)(__)?\/.*|[^/]*$/, '');
  return {
    sameDirectory: sumSourceProbabilities((source) => source.directory === directory),
    samePackage: sumSourceProbabilities(({ path }) => path.startsWith(packagePrefix)),
    sameLanguage: sumSourceProbabilities((source) => source.extension === extension),
    isRanked: toLogScale(sumSourceProbabilities(({ path }) => path === file.path)),
    hasTestName: Number(TEST_FILE_NAME.test(file.path)),
    isSupportFile: Number(SUPPORT_PATH.test(file.path)),
    logLength: Math.log1p(file.length) / 10,
    churn: Math.log1p(commits.length) / 4,
    recentChurn: Math.log1p(commits.reduce((sum, age) => sum + Math.exp(-age / 100), 0)) / 2,
  };
}

/** Returns the features of the test files that have most in common with the intent and the ranked code. */
export function extractTestFeatures(input: TestSearchInput): TestFileFeatures[] {
  const catalog = getPathCatalog(input.corpus.searchable);
  const { rows } = getTestFiles(catalog);
  const signals = Object.fromEntries(
    SIGNAL_NAMES.map((name) => [name, new Float32Array(catalog.entries.length)]),
  ) as Signals;
  addTermSignals(signals, catalog, input);
  addPathSignals(signals, catalog, input);
  addHistorySignals(signals, catalog, input);

  const totals = new Float32Array(catalog.entries.length);
  const columns = SIGNAL_NAMES.map((name) => {
    const vector = signals[name];
    // Only test files have scores.
    const scoredRows = listNonzeroRows(vector);
    const maximum = scoredRows.reduce((best, row) => Math.max(best, vector[row] ?? 0), 1e-6);
    for (const row of scoredRows) addScore(totals, row, ((vector[row] ?? 0) / maximum) ** 2);
    return { name, relativeName: `${name}Relative`, vector, maximum };
  });
  const shortlist = selectTopRows(totals, listNonzeroRows(totals), MAX_CANDIDATES);
  return shortlist.flatMap((row) => {
    const entry = catalog.entries[row];
    if (!entry) return [];
    const features: FeatureRow = {
      bias: 1,
      logTestCount: Math.log(rows.length) / 7,
      relativeTotal: (totals[row] ?? 0) / (totals[shortlist[0] ?? 0] ?? 1),
      ...computeFileFeatures(entry, input),
    };
    for (const { name, relativeName, vector, maximum } of columns) {
      features[name] = Math.sqrt(Math.log1p(vector[row] ?? 0));
      features[relativeName] = (vector[row] ?? 0) / maximum;
    }
    return { path: entry.file.path, features };
  });
}
