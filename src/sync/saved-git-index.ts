// The store's entries in git's index at the last sync.
import type { Replica } from './replica.ts';
import type { GitPosition } from './replica-status.ts';

/** A store file's entry in git's index. */
export interface IndexEntry {
  readonly blob: string;
  /** The mtime and inode that the file had when git last saw the content `blob` in it. */
  readonly stat: string;
}

export function readSavedGitIndex({ database }: Replica): Map<string, IndexEntry> {
  const rows = database.all<IndexEntry & { path: string }>('SELECT * FROM git_index');
  return new Map(rows.map((row) => [row.path, row]));
}

export function saveGitIndex(replica: Replica, position: GitPosition, entries: ReadonlyMap<string, IndexEntry>): void {
  const { database } = replica;
  database.transaction(() => {
    database.run('DELETE FROM git_index');
    for (const [path, { blob, stat }] of entries)
      database.run('INSERT INTO git_index VALUES (?, ?, ?)', path, blob, stat);
    replica.updateStatus({ git: position, gitObservation: undefined });
  });
}
