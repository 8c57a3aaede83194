// Records which version of a store's file the next write starts from. After the write, a sync can no longer tell.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ignoreErrorsAsync } from '../platform/index.ts';
import type { Base } from '../workspace/index.ts';
import { GitActivity } from './git-activity.ts';
import { listReplicas, type Replica } from './replica.ts';

function recordMissingFiles(base: Base, replica: Replica): void {
  const { missingKeys = [] } = replica.status;
  const newKeys = replica
    .listTemplatedKeys()
    .filter((key) => !missingKeys.includes(key) && !existsSync(join(base.storeDir, key.replace(/^file\//, ''))));
  if (newKeys.length > 0) replica.updateStatus({ missingKeys: [...missingKeys, ...newKeys] });
}

/** Call before an operation that can write to the store. A damaged replica fails only a sync, so errors are ignored. */
export const observeStore = (base: Base) =>
  ignoreErrorsAsync(async () => {
    for (const replica of listReplicas(base)) {
      recordMissingFiles(base, replica);
      await GitActivity.recordObservation(base, replica);
    }
  });
