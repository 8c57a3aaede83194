// The local replica of a hub's items. Only sync writes it; earlier modules read teammates' items from it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Database, getHomePath, openDatabase } from '../platform/index.ts';
import type { Base } from './base.ts';
import { PERSONAL_REPLICA_FILE, REPLICA_FILE } from './project-identity.ts';

const MIGRATIONS = [
  `CREATE TABLE standing (json TEXT NOT NULL);
   INSERT INTO standing VALUES ('{"cursor":0}');
   CREATE TABLE known (key TEXT PRIMARY KEY, seq INTEGER, state TEXT, author TEXT, hash TEXT, body TEXT);
   CREATE TABLE past (key TEXT, hash TEXT, PRIMARY KEY (key, hash)) WITHOUT ROWID;
   CREATE TABLE sent (position INTEGER PRIMARY KEY, key TEXT, state TEXT, hash TEXT, body TEXT);
   CREATE TABLE removals (key TEXT PRIMARY KEY);
   CREATE TABLE conflicts (key TEXT PRIMARY KEY, body TEXT);
   CREATE TABLE scrubbed (hash TEXT PRIMARY KEY, line TEXT);`,
  // Removed memories are pulled again, because the first format did not store which of them were withdrawn.
  `UPDATE known SET seq = seq - 1 WHERE state = 'removed' AND key LIKE 'memory/%';
   UPDATE standing SET json = json_set(json, '$.cursor', (SELECT min(seq) FROM (
     SELECT json ->> 'cursor' AS seq UNION SELECT seq FROM known WHERE state = 'removed' AND key LIKE 'memory/%')));
   ALTER TABLE known ADD COLUMN vector TEXT;
   ALTER TABLE known ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;
   ALTER TABLE known ADD COLUMN unconfirmed INTEGER NOT NULL DEFAULT 0;
   ALTER TABLE sent ADD COLUMN vector TEXT;
   ALTER TABLE sent ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;
   CREATE TABLE withheld (key TEXT PRIMARY KEY);
   CREATE TABLE git_index (path TEXT PRIMARY KEY, blob TEXT, stat TEXT) WITHOUT ROWID;`,
  // Everything is pulled again, because earlier clients skipped the items of the collections that they lacked.
  `UPDATE standing SET json = json_set(json, '$.cursor', 0) WHERE json ->> 'cursor' > 0;`,
];

/**
 * - `team`: a base's items on its team's hub.
 * - `personal`: a base's items that follow its user between machines.
 * - `vault`: the user's items that belong to no base.
 */
export type ReplicaKind = 'team' | 'personal' | 'vault';

export const getReplicaPath = (base: Base, kind: ReplicaKind) =>
  join(kind === 'vault' ? getHomePath() : base.sharedDir, kind === 'team' ? REPLICA_FILE : PERSONAL_REPLICA_FILE);

export const hasReplica = (base: Base, kind: ReplicaKind = 'team'): boolean => existsSync(getReplicaPath(base, kind));

export const openReplicaDatabase = (base: Base, kind: ReplicaKind = 'team'): Database =>
  openDatabase(getReplicaPath(base, kind), { migrations: MIGRATIONS });
