// Carries the provenance of the core files between a person's machines. The item `own/<hash>` states that the person
// wrote the version with that hash. It is sealed like every personal item, so no teammate or hub can forge one.
import { join } from 'node:path';
import { listFilesRecursive, readIfExists } from '../../platform/index.ts';
import { CORE_FILES, listPersonalStatePaths } from '../../session/index.ts';
import { type Base, createOriginResolver, getStorePath, hasStore, markTrusted } from '../../workspace/index.ts';
import type { SyncCollection } from '../collection.ts';
import { pathToKey, toSharedText } from '../collections/files.ts';
import { hashItemBody, type Replica } from '../replica.ts';

const toAuthorshipKey = (path: string, sharedText: string) => `own/${hashItemBody(`${path}\n${sharedText}`)}`;

const listAuthoredPaths = (base: Base) =>
  hasStore(base)
    ? [
        ...CORE_FILES,
        ...listPersonalStatePaths(base),
        ...listFilesRecursive(join(base.storeDir, 'journal')).map((name) => `journal/${name}`),
      ]
    : [];

/** Create it before the sync writes any file. `read` also trusts each local file that is proven to be the user's. */
export async function createAuthorshipCollection(base: Base, replica: Replica): Promise<SyncCollection> {
  const getInitialOrigin = await createOriginResolver(base);
  const untrustedPaths = new Set(
    listAuthoredPaths(base).filter(
      (path) => readIfExists(getStorePath(base, path)) && getInitialOrigin(path) !== 'own',
    ),
  );
  return {
    name: 'own',
    async read() {
      const values = new Map(replica.listByPrefix('own/').map(({ key, body }) => [key, body]));
      const getOrigin = await createOriginResolver(base);
      for (const path of listAuthoredPaths(base)) {
        const bytes = readIfExists(getStorePath(base, path));
        if (!bytes) continue;
        const [key, syncedBody] = [
          toAuthorshipKey(path, toSharedText(path, bytes.toString())),
          replica.get(pathToKey(path))?.body,
        ];
        const isMergeOfOwnVersions =
          !replica.status.hasTeam &&
          !untrustedPaths.has(path) &&
          syncedBody &&
          values.has(toAuthorshipKey(path, syncedBody));
        if (getOrigin(path) !== 'own') {
          if (!values.has(key) && !isMergeOfOwnVersions) continue;
          markTrusted(base, path, { bytes });
        }
        values.set(key, 'own');
      }
      return values;
    },
    validate() {},
  };
}
