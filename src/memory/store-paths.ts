import { join } from 'node:path';
import { followLinks, getHomePath } from '../platform/index.ts';
import { type Base, LAST_MANIFEST_FILE } from '../workspace/index.ts';
import type { MemoryScope } from './memory.ts';

/** Returns the locations of the store of `scope`, its cache and the copy of its last manifest. */
export function getStorePaths(scope: MemoryScope, base: Base) {
  return {
    directory: scope === 'base' ? base.storeDir : join(followLinks(getHomePath()), 'vault'),
    cacheDir: scope === 'base' ? base.cacheDir : getHomePath('cache', 'personal'),
    lastManifestPath: join(scope === 'base' ? base.sharedDir : getHomePath(), LAST_MANIFEST_FILE),
  };
}
