import { type CommitHistory, EMPTY_HISTORY } from '../../src/code/search/history.ts';
import type { SearchCorpus } from '../../src/code/search/path-catalog.ts';
import { parseSearchQuery, type SearchQuery } from '../../src/code/search/query.ts';
import { type DatasetName, getIssueTitle, type RetrievalCase } from './cases.ts';
import { openSnapshotCache } from './snapshot-cache.ts';

export interface CaseQuery {
  readonly benchCase: RetrievalCase;
  readonly query: SearchQuery;
  readonly corpus: SearchCorpus;
  readonly history: CommitHistory;
}

/** The other sets, and their repositories, are never fitted on. */
export const TRAINING_SETS: readonly DatasetName[] = ['rebench', 'short-queries'];

/** One in this many training queries has no git history, so that the models also work without it. */
const NO_HISTORY_INTERVAL = 7;
/** Only a repository's latest cases are fitted on, so that none dominates. */
const MAX_TRAINING_ISSUES_PER_REPO = 24;
/** A fix that changes more files is a refactoring or a large feature, whose labels are mostly noise. */
const MAX_TRAINING_GOLD_FILES = 8;

/** Selects the cases to use from one repository's `cases`, and opens their snapshots. */
export async function openCases(dataDirectory: string, repo: string, cases: readonly RetrievalCase[]) {
  const trainingIssues = cases
    .filter(({ set, gold }) => set === 'rebench' && Object.keys(gold).length <= MAX_TRAINING_GOLD_FILES)
    .slice(-MAX_TRAINING_ISSUES_PER_REPO);
  const selectedCases = [...trainingIssues, ...cases.filter(({ set }) => set !== 'rebench')];
  if (selectedCases.length === 0) return [];
  const commits = selectedCases.map(({ commit }) => commit);
  const loadSnapshot = await openSnapshotCache(dataDirectory, repo, commits);
  return selectedCases.map((benchCase) => ({ benchCase, loadSnapshot: () => loadSnapshot(benchCase.commit) }));
}

/** Yields the text of each of one repository's `cases` and, for an issue, its title, with the snapshot to search. */
export async function* iterateCaseQueries(
  dataDirectory: string,
  repo: string,
  cases: readonly RetrievalCase[],
): AsyncGenerator<CaseQuery> {
  let queryCount = 0;
  for (const { benchCase, loadSnapshot } of await openCases(dataDirectory, repo, cases)) {
    const { corpus, history } = loadSnapshot();
    for (const isTitle of benchCase.patch ? [false, true] : [false]) {
      const query = parseSearchQuery(isTitle ? getIssueTitle(benchCase.text) : benchCase.text);
      const omitsHistory = TRAINING_SETS.includes(benchCase.set) && ++queryCount % NO_HISTORY_INTERVAL === 0;
      yield { benchCase, query, corpus, history: omitsHistory ? EMPTY_HISTORY : history };
    }
  }
}
