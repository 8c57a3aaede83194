import { memoizeWeak } from '../../platform/index.ts';
import { computeBm25Tf, computeIdf } from '../../text/index.ts';
import {
  addToRow,
  type Features,
  type FeatureVector,
  listNonzeroRows,
  selectTopRows,
  toFeatureVector,
} from './feature-vector.ts';
import type { CommitHistory } from './history.ts';
import type { PathCatalog } from './path-catalog.ts';
import { type QueryTerm, type SearchQuery, TERM_WEIGHTINGS } from './query.ts';

const MAX_SIMILAR_COMMITS = 40;
const MAX_CO_CHANGE_SEEDS = 4;
const AVERAGE_SUBJECT_TERMS = 10;
const RECENCY_DECAY_COMMITS = 200;

/** Returns a function that gives the rows of the files that a commit changed. An edit leaves `rowByPath` unchanged. */
const getCommitRowLookup = memoizeWeak((history: CommitHistory) =>
  memoizeWeak((rowByPath: PathCatalog['rowByPath']) => {
    const rowsByCommit = new Array<number[] | undefined>(history.commits.length).fill(undefined);
    return (commitIndex: number): readonly number[] => {
      rowsByCommit[commitIndex] ??= (history.commits[commitIndex]?.paths ?? [])
        .map((path) => rowByPath.get(path))
        .filter((row) => row !== undefined);
      return rowsByCommit[commitIndex];
    };
  }),
);

export const createCommitRowLookup = (history: CommitHistory, { rowByPath }: PathCatalog) =>
  getCommitRowLookup(history)(rowByPath);

/** Scores the files changed by the commits whose subjects best match the query. */
function scoreSimilarCommits(
  history: CommitHistory,
  query: SearchQuery,
  weighting: (term: QueryTerm) => number,
  catalog: PathCatalog,
): FeatureVector {
  const similarities = new Float32Array(history.commits.length);
  for (const term of query.terms) {
    const matchingCommits = history.byTerm.get(term.text) ?? [];
    const weight = weighting(term) * computeIdf(matchingCommits.length, history.commits.length);
    for (const commitIndex of matchingCommits)
      addToRow(
        similarities,
        commitIndex,
        weight * computeBm25Tf(1, (history.commits[commitIndex]?.length ?? 0) / AVERAGE_SUBJECT_TERMS),
      );
  }
  const vector = new Float32Array(catalog.entries.length);
  const getCommitRows = createCommitRowLookup(history, catalog);
  for (const commitIndex of selectTopRows(similarities, listNonzeroRows(similarities), MAX_SIMILAR_COMMITS)) {
    const score = (similarities[commitIndex] ?? 0) ** 3 / Math.sqrt(history.commits[commitIndex]?.paths.length ?? 0);
    for (const row of getCommitRows(commitIndex)) addToRow(vector, row, score);
  }
  for (let row = 0; row < vector.length; row++) if (vector[row]) vector[row] = Math.sqrt(vector[row] as number);
  return vector;
}

/** By row: the number of commits that changed the file. */
const getCommitCounts = memoizeWeak((history: CommitHistory) =>
  memoizeWeak((rowByPath: PathCatalog['rowByPath']) => {
    const counts = new Uint32Array(rowByPath.size);
    history.byPath.forEach((commits, path) => {
      const row = rowByPath.get(path);
      if (row !== undefined) counts[row] = commits.length;
    });
    return counts;
  }),
);

/** Computes BM25 for each file, treating the subjects of its commits as one document. */
function scoreCommitSubjects(history: CommitHistory, query: SearchQuery, catalog: PathCatalog): FeatureVector {
  const vector = new Float32Array(catalog.entries.length);
  const getCommitRows = createCommitRowLookup(history, catalog);
  const commitCounts = getCommitCounts(history)(catalog.rowByPath);
  const counts = new Uint32Array(vector.length);
  for (const term of query.terms.filter((term) => TERM_WEIGHTINGS.positionDecay(term) > 0.3)) {
    const matchingCommits = history.byTerm.get(term.text) ?? [];
    const rows: number[] = [];
    for (const commitIndex of matchingCommits)
      for (const row of getCommitRows(commitIndex)) if ((counts[row] as number)++ === 0) rows.push(row);
    const weight = TERM_WEIGHTINGS.text(term) * computeIdf(matchingCommits.length, history.commits.length);
    for (const row of rows) {
      addToRow(vector, row, weight * computeBm25Tf(counts[row] ?? 0, (commitCounts[row] ?? 0) / 20));
      counts[row] = 0;
    }
  }
  return vector;
}

/** Propagates the score of each of `seedRows` to the files that were changed in the same commits. */
export function scoreCoChanges(
  history: CommitHistory,
  seedRows: readonly number[],
  scores: FeatureVector,
  catalog: PathCatalog,
): FeatureVector {
  const vector = new Float32Array(catalog.entries.length);
  const getCommitRows = createCommitRowLookup(history, catalog);
  for (const seedRow of seedRows) {
    const commits = history.byPath.get(catalog.entries[seedRow]?.file.path ?? '') ?? [];
    const score = (scores[seedRow] ?? 0) / (commits.length + 2);
    for (const commitIndex of commits)
      for (const row of getCommitRows(commitIndex)) if (row !== seedRow) addToRow(vector, row, score);
  }
  return vector;
}

function computeActivityFeatures(history: CommitHistory, rowByPath: PathCatalog['rowByPath']): Features {
  const createVector = () => new Float32Array(rowByPath.size);
  const features = {
    gitChurn: createVector(),
    gitRecentChurn: createVector(),
    gitFocusedChurn: createVector(),
    gitLastCommitRecency: createVector(),
    gitFirstCommitRecency: createVector(),
  };
  for (const [path, commits] of history.byPath) {
    const row = rowByPath.get(path);
    if (row === undefined) continue;
    let [focusedChurn, recentChurn] = [0, 0];
    for (const age of commits) {
      focusedChurn += Math.exp(-age / 1500) / (history.commits[age]?.paths.length ?? 1);
      recentChurn += Math.exp(-age / RECENCY_DECAY_COMMITS);
    }
    features.gitChurn[row] = Math.log1p(commits.length);
    features.gitRecentChurn[row] = Math.log1p(recentChurn);
    features.gitFocusedChurn[row] = Math.log1p(focusedChurn * 3);
    features.gitLastCommitRecency[row] = Math.exp(-(commits[0] ?? 0) / 30);
    features.gitFirstCommitRecency[row] = Math.exp(-(commits.at(-1) ?? 0) / 400);
  }
  return features;
}

const getActivityFeatures = memoizeWeak((history: CommitHistory) =>
  memoizeWeak((rowByPath: PathCatalog['rowByPath']) => computeActivityFeatures(history, rowByPath)),
);

/** Scores each of `shortlist` by how often it was changed together with the more probable files there. */
export function computeShortlistHistoryFeatures(
  history: CommitHistory,
  shortlist: readonly { row: number; probability: number }[],
  catalog: PathCatalog,
): Features {
  const probabilities = new Float32Array(catalog.entries.length);
  for (const { row, probability } of shortlist) probabilities[row] = probability;
  const seedRows = shortlist.slice(0, MAX_CO_CHANGE_SEEDS).map(({ row }) => row);
  const coChanges = scoreCoChanges(history, seedRows, probabilities, catalog);
  return {
    gitCoChange: toFeatureVector(shortlist, ({ row }) => Math.sqrt(coChanges[row] ?? 0)),
    gitChurnDensity: toFeatureVector(shortlist, ({ row }) => {
      const { path = '', length = 0 } = catalog.entries[row]?.file ?? {};
      return Math.log1p(((history.byPath.get(path)?.length ?? 0) * 600) / (length + 300)) / 2;
    }),
    gitLogCommitCount: toFeatureVector(shortlist, () => Math.log1p(history.commits.length) / 8),
  };
}

export function computeHistoryFeatures(history: CommitHistory, query: SearchQuery, catalog: PathCatalog): Features {
  return {
    ...getActivityFeatures(history)(catalog.rowByPath),
    gitSimilarCommitsSalience: scoreSimilarCommits(history, query, TERM_WEIGHTINGS.salience, catalog),
    gitSimilarCommitsTitle: scoreSimilarCommits(history, query, TERM_WEIGHTINGS.title, catalog),
    gitSubjects: scoreCommitSubjects(history, query, catalog),
  };
}
