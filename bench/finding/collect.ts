// Saves the reranker's features for the cases of each named repository or data set. Default: the training sets.
// Usage: node bench/finding/collect.ts DATA [REPO_OR_SET...]
import { loadCasesByRepo } from './cases.ts';
import { collectSample } from './sample-collection.ts';
import { saveSamples } from './samples.ts';
import { iterateCaseQueries, TRAINING_SETS } from './training-cases.ts';

const [dataDirectory = '.', ...filter] = process.argv.slice(2);
for (const [repo, cases] of loadCasesByRepo(dataDirectory, filter.length > 0 ? filter : TRAINING_SETS)) {
  saveSamples(
    dataDirectory,
    repo,
    await Array.fromAsync(iterateCaseQueries(dataDirectory, repo, cases), collectSample),
  );
  console.log(`${repo}: ${(process.cpuUsage().user / 1e6).toFixed(0)} CPU s so far`);
}
