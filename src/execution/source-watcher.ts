import { diffManifests, getTreeManifest, type TreeManifest } from '../code/index.ts';
import type { OperationContext } from '../workspace/index.ts';

const MIN_POLL_INTERVAL_MS = 250;

/**
 * Starts polling for source changes, and returns a function that stops polling and lists the changed paths. Polling
 * detects an edit that is reverted before the run ends. Temporary files, created and deleted during the run, are ignored.
 */
export function watchSourceChanges(
  { base, longLived }: OperationContext,
  initialManifest: TreeManifest,
): () => Promise<string[]> {
  const modifiedPaths = new Set<string>();
  const scanForChanges = async () =>
    diffManifests(initialManifest.files, (await getTreeManifest(base, { longLived })).files);
  let isWatching = true;
  const pollChanges = async () => {
    if (!isWatching) return;
    const startedAt = performance.now();
    for (const path of await scanForChanges().catch(() => []))
      if (initialManifest.files.has(path)) modifiedPaths.add(path);
    setTimeout(pollChanges, Math.max(MIN_POLL_INTERVAL_MS, (performance.now() - startedAt) * 30)).unref();
  };
  setTimeout(pollChanges, MIN_POLL_INTERVAL_MS).unref();
  return async () => {
    isWatching = false;
    return [...new Set([...(await scanForChanges()), ...modifiedPaths])];
  };
}
