import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listDirectory } from '../../platform/index.ts';
import { CACHE_FILE_NAME, type ContentCache, DAY_MS } from './content-cache.ts';
import { readTreeSnapshot, SNAPSHOT_PREFIX } from './snapshot.ts';

const RETENTION_DAYS = 14;
const MAX_IDLE_FILE_DAYS = 30;

const getAgeInDays = (path: string) =>
  (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)) / DAY_MS;

/**
 * Deletes cache entries older than `RETENTION_DAYS` that no work tree references, and snapshots and other versions'
 * databases unmodified for `MAX_IDLE_FILE_DAYS`. It runs at most once a day.
 */
export function pruneContentCache(
  directory: string,
  cache: ContentCache,
  currentFiles: Iterable<{ readonly hash: string }>,
): void {
  const markerPath = join(directory, 'pruned');
  if (getAgeInDays(markerPath) < 1) return;
  writeFileSync(markerPath, '');
  const liveHashes = new Set(Array.from(currentFiles, ({ hash }) => hash));
  for (const { name } of listDirectory(directory)) {
    if (!/^(code-.*\.sqlite|files-.*\.json)/.test(name) || name.startsWith(CACHE_FILE_NAME)) continue;
    const path = join(directory, name);
    if (getAgeInDays(path) > MAX_IDLE_FILE_DAYS) rmSync(path, { force: true });
    else if (name.startsWith(SNAPSHOT_PREFIX))
      for (const { hash } of readTreeSnapshot(path).values()) liveHashes.add(hash);
  }
  cache.prune(liveHashes, RETENTION_DAYS);
}
