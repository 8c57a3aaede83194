// Runs the shipped ranker on the sets whose repositories it was not fitted on.
// Usage: node bench/finding/held-out.ts DATA [REPO_OR_SET...]
import { EMPTY_HISTORY } from '../../src/code/search/history.ts';
import { type RankedFile, SHIPPED_MODELS, searchCorpus } from '../../src/code/search/rank.ts';
import { getIssueTitle, loadCasesByRepo, type RetrievalCase } from './cases.ts';
import { computeAccuracy, Scoreboard } from './scores.ts';
import { openSnapshotCache } from './snapshot-cache.ts';

const SLOT_COUNT = 6;

function computeMetrics(rankedFiles: readonly RankedFile[], { set, gold, symbols }: RetrievalCase) {
  const slots = rankedFiles
    .flatMap(({ path, symbols }) =>
      symbols.map(({ declaration, score }) => ({ name: `${path}#${declaration.qualifiedName}`, score })),
    )
    .sort((a, b) => b.score - a.score)
    .slice(0, SLOT_COUNT);
  return {
    ...computeAccuracy(
      rankedFiles.map((file) => file.path),
      Object.keys(gold),
    ),
    'top probability': 100 * (rankedFiles[0]?.score ?? 0),
    ...(set === 'lite' && { [`function@${SLOT_COUNT}`]: slots.some(({ name }) => symbols.includes(name)) }),
  };
}

const [dataDirectory = '.', ...filter] = process.argv.slice(2);
const scoreboard = new Scoreboard();
for (const [repo, cases] of loadCasesByRepo(
  dataDirectory,
  filter.length > 0 ? filter : ['lite', 'multi', 'questions'],
)) {
  const commits = cases.map(({ commit }) => commit);
  const loadSnapshot = await openSnapshotCache(dataDirectory, repo, commits);
  for (const benchCase of cases) {
    const { set, commit, text, patch } = benchCase;
    const { corpus, history } = loadSnapshot(commit);
    const runs = [
      { group: set, intent: text, history },
      { group: `${set}, no history`, intent: text, history: EMPTY_HISTORY },
      ...(patch ? [{ group: `${set}, title alone`, intent: getIssueTitle(text), history }] : []),
    ];
    for (const run of runs) {
      const rankedFiles = await searchCorpus(run.intent, {
        corpus,
        history: run.history,
        models: SHIPPED_MODELS,
        limit: 10,
      });
      const metrics = computeMetrics(rankedFiles, benchCase);
      scoreboard.record(run.group, metrics);
      if (run.group !== set || !patch) continue;
      const { 'Acc@1': isCorrect, 'top probability': percentage } = metrics;
      const bucketStart = Math.min(75, Math.floor(percentage / 25) * 25);
      scoreboard.record(`probability from ${bucketStart}%`, { 'Acc@1': isCorrect, 'top probability': percentage });
    }
  }
}
console.log(String(scoreboard));
