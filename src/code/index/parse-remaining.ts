// Parses the files that no request has needed yet.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ignoreErrors, tryLock } from '../../platform/index.ts';
import type { Base } from '../../workspace/index.ts';
import type { ContentCache } from './content-cache.ts';
import { createParseJobs, type ParseCandidate, parseIntoCache } from './parse-batch.ts';
import { pruneContentCache } from './prune.ts';
import { runParseWorker } from './threads.ts';

/** A worker's start-up, compilation and memory cost is not worthwhile for fewer jobs than this. */
const MIN_BACKGROUND_JOBS = 20;
const JOBS_PER_THREAD = 3000;
const MAX_THREADS = 4;

/** Files whose parse results were found in the cache, so that an edit causes no lookup of every file. */
const cachedFiles = new WeakSet<ParseCandidate>();

/** Parses the uncached `files` in a low-priority worker, unless another process holds the parsing lock. */
export async function parseRemainingInBackground(
  base: Base,
  files: readonly ParseCandidate[],
  cache: ContentCache,
): Promise<void> {
  const { root, cacheDir, id } = base;
  ignoreErrors(() => pruneContentCache(cacheDir, cache, files));
  const uncheckedFiles = files.filter((file) => !cachedFiles.has(file));
  const jobs = createParseJobs(uncheckedFiles, cache);
  const unparsedHashes = new Set(jobs.map(({ hash }) => hash));
  for (const file of uncheckedFiles) if (!unparsedHashes.has(file.hash)) cachedFiles.add(file);
  const release = jobs.length >= MIN_BACKGROUND_JOBS && tryLock(join(cacheDir, `parsing-${id}.lock`));
  if (release) await runParseWorker({ root, cacheDir, jobs, isBackground: true }).finally(release);
}

/** Parses the uncached `files`, and returns the number of parse jobs. */
export async function parseRemainingFiles(
  base: Base,
  files: readonly ParseCandidate[],
  cache: ContentCache,
  onProgress: (completedCount: number, totalCount: number) => void,
): Promise<number> {
  const { root, cacheDir } = base;
  ignoreErrors(() => pruneContentCache(cacheDir, cache, files));
  const jobs = createParseJobs(files, cache);
  const threadCount = Math.min(Math.floor(jobs.length / JOBS_PER_THREAD), availableParallelism(), MAX_THREADS);
  if (threadCount < 2) {
    for await (const completedCount of parseIntoCache(cache, root, jobs)) onProgress(completedCount, jobs.length);
    return jobs.length;
  }
  const progress = Array.from({ length: threadCount }, () => 0);
  const runThread = (_: number, threadIndex: number) => {
    const threadJobs = jobs.filter((_, jobIndex) => jobIndex % threadCount === threadIndex);
    return runParseWorker({ root, cacheDir, jobs: threadJobs, isBackground: false }, (completedCount) => {
      progress[threadIndex] = completedCount;
      onProgress(
        progress.reduce((sum, count) => sum + count),
        jobs.length,
      );
    });
  };
  await Promise.all(progress.map(runThread));
  return jobs.length;
}
