import { shouldYield, yieldToEventLoop } from '../../platform/index.ts';
import { parseSource } from '../languages/parse.ts';
import { detectLanguage } from '../languages/registry.ts';
import { readSource } from './content.ts';
import type { ContentCache, ParseKey } from './content-cache.ts';

/** The fields of an indexed file that determine whether it needs parsing. */
export interface ParseCandidate {
  readonly path: string;
  readonly hash: string;
  readonly minified: boolean;
}

export interface ParseJob extends ParseKey {
  readonly path: string;
}

const BATCH_SIZE = 40;

/** Creates one job for each distinct (content hash, language) that has no cached parse result. */
export function createParseJobs(files: readonly ParseCandidate[], cache: ContentCache): ParseJob[] {
  const jobs = new Map<string, ParseJob>();
  for (const { path, hash, minified } of files) {
    const language = minified ? undefined : detectLanguage(path);
    if (language) jobs.set(hash + language, { path, hash, language });
  }
  return cache.filterUnparsed([...jobs.values()]);
}

/**
 * Parses `jobs` into `cache`, skipping those that another process has completed. Yields the completed count after each
 * batch.
 */
export async function* parseIntoCache(
  cache: ContentCache,
  root: string,
  jobs: readonly ParseJob[],
): AsyncGenerator<number> {
  for (let batchStart = 0; batchStart < jobs.length; batchStart += BATCH_SIZE) {
    const results = [];
    for (const { path, language } of cache.filterUnparsed(jobs.slice(batchStart, batchStart + BATCH_SIZE))) {
      if (shouldYield()) await yieldToEventLoop();
      const source = readSource(`${root}/${path}`);
      if (!source) continue;
      results.push({
        hash: source.hash,
        language,
        json: JSON.stringify((await parseSource(path, source.text)) ?? null),
      });
    }
    cache.saveParseResults(results);
    yield Math.min(batchStart + BATCH_SIZE, jobs.length);
  }
}
