import { constants, setPriority } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import { ignoreErrors } from '../../platform/index.ts';
import { ContentCache } from './content-cache.ts';
import { type ParseJob, parseIntoCache } from './parse-batch.ts';

export interface ParseRequest {
  readonly root: string;
  readonly cacheDir: string;
  readonly jobs: readonly ParseJob[];
  readonly isBackground: boolean;
}

const { root, cacheDir, jobs, isBackground }: ParseRequest = workerData;
// Priority is per thread only on Linux. On other systems, lowering it would also slow the main thread.
if (isBackground && process.platform === 'linux') ignoreErrors(() => setPriority(constants.priority.PRIORITY_LOW));

async function runParseJobs(cache: ContentCache): Promise<void> {
  for await (const completedCount of parseIntoCache(cache, root, jobs)) parentPort?.postMessage(completedCount);
  cache.close();
}

void runParseJobs(new ContentCache(cacheDir));
