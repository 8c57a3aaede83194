// A document's key is its file name, which can itself be forgotten. The item `erased/<hash>` stands in for such a key:
// it makes the hub and every member drop the item, which continues under the document's new name.
import { rmSync } from 'node:fs';
import { withMapLock } from '../../map/index.ts';
import { listFilesRecursive, readIfExists } from '../../platform/index.ts';
import {
  BACKUP_KINDS,
  type Base,
  getBackupPath,
  getStorePath,
  removeStoreFile,
  writeStoreFile,
} from '../../workspace/index.ts';
import type { SyncCollection } from '../collection.ts';
import { closeConflict, listOpenConflicts } from '../conflicts.ts';
import { hashItemBody, type Replica } from '../replica.ts';
import { toSharedText } from './files.ts';

const toErasedKey = (key: string) => `erased/${hashItemBody(key)}`;

/** Deletes `key` from the replica, and queues its stand-in. The hashes of its versions move to the stand-in. */
export function eraseItemKey(replica: Replica, key: string): void {
  const { database } = replica;
  const erasedKey = toErasedKey(key);
  database.transaction(() => {
    replica.recordSupersededVersion(erasedKey, replica.get(key)?.body ?? null);
    database.run('INSERT OR IGNORE INTO past SELECT ?, hash FROM past WHERE key = ?', erasedKey, key);
    database.run('INSERT OR IGNORE INTO past SELECT ?, hash FROM known WHERE key = ?', erasedKey, key);
    for (const table of ['known', 'past', 'removals', 'sent']) database.run(`DELETE FROM ${table} WHERE key = ?`, key);
    database.run('DELETE FROM git_index WHERE path = ?', key.slice('file/'.length));
    if (!replica.get(erasedKey)) replica.recordOfflineVersion({ key: erasedKey, state: 'live', body: 'erased' }, true);
    replica.updateStatus({ needsPurge: true });
  });
}

/** Removes the document `path` if the team has its text under the new name. Otherwise it gets a neutral name. */
function removeErasedDocument(base: Base, replica: Replica, path: string): void {
  const key = `file/${path}`;
  const bytes = readIfExists(getStorePath(base, path));
  const conflicts = listOpenConflicts(replica).filter(({ subject }) => subject === key);
  const [synced, standIn] = [replica.get(key), replica.get(toErasedKey(key))];
  // A client that predates stand-ins can push an edit under the erased key, which the new name then lacks.
  if (synced && standIn && !standIn.unconfirmed && synced.seq > standIn.seq)
    replica.database.run('DELETE FROM known WHERE key = ?', key);
  eraseItemKey(replica, key);
  const isSynced = bytes && replica.isSupersededVersion(toErasedKey(key), toSharedText(path, bytes.toString()));
  const scrub = replica.createScrubber();
  for (const text of [
    ...(bytes && !isSynced ? [bytes.toString()] : []),
    ...conflicts.map(({ lines }) => lines.join('\n')),
  ])
    writeStoreFile(base, `docs/forgotten-${hashItemBody(text).slice(0, 6)}.md`, scrub(text));
  for (const { id } of conflicts) closeConflict(replica, id);
  removeStoreFile(base, path);
  for (const kind of BACKUP_KINDS) rmSync(getBackupPath(base, kind, path), { force: true });
}

export const createErasedKeyCollection = (base: Base, replica: Replica): SyncCollection => ({
  name: 'erased',
  read: async () => new Map(replica.listByPrefix('erased/').map(({ key, body }) => [key, body])),
  validate() {},
  async removeDuplicates() {
    if (replica.listByPrefix('erased/').length === 0) return;
    const directory = getStorePath(base, 'docs');
    const paths = new Set([
      ...listFilesRecursive(directory).map((name) => `docs/${name}`),
      ...replica.listByPrefix('file/docs/').map(({ key }) => key.slice('file/'.length)),
    ]);
    const erasedPaths = [...paths].filter((path) => replica.get(toErasedKey(`file/${path}`)));
    if (erasedPaths.length === 0) return;
    await withMapLock(base, () => {
      for (const path of erasedPaths) removeErasedDocument(base, replica, path);
    });
  },
});
