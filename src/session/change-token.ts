import { statSync } from 'node:fs';
import { join } from 'node:path';
import { computeSha256, ignoreAccessErrors, listDirectory } from '../platform/index.ts';
import type { Base } from '../workspace/index.ts';

/** Names of entries that read operations modify. Including them would make every refresh of the app trigger another. */
const MODIFIED_BY_READS = /^(audit-trail|flywheel|seen|store-copy|task-trees|logs|processes|base\.json)|\.lock$|-shm$/;

/** An atomic write renames a file, which updates its directory's mtime, so deeper files need no `stat`. */
const SCAN_DEPTH = 2;

function listEntryFingerprints(directory: string, depth: number): string[] {
  return (ignoreAccessErrors(() => listDirectory(directory)) ?? []).flatMap(({ name }) => {
    const path = join(directory, name);
    const stats = MODIFIED_BY_READS.test(name) ? undefined : statSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    return [
      `${name} ${stats.mtimeMs} ${stats.size}`,
      ...(depth > 1 && stats.isDirectory() ? listEntryFingerprints(path, depth - 1) : []),
    ];
  });
}

/** Returns a hash that changes when any process modifies the store or state of `base`. The app polls it. */
export function computeChangeToken({ storeDir, stateDir, sharedDir }: Base): string {
  return computeSha256(
    [storeDir, stateDir, sharedDir].flatMap((directory) => listEntryFingerprints(directory, SCAN_DEPTH)).join(),
  );
}
