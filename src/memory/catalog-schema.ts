import type { Database, SqlValue } from '../platform/index.ts';
import type { StoredMemory } from './memory.ts';

export const CATALOG_SCHEMA = {
  cache: true,
  migrations: [
    `CREATE TABLE clock (epoch TEXT NOT NULL, seq INTEGER NOT NULL);
     INSERT INTO clock VALUES (lower(hex(randomblob(8))), 0);
     CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, hash TEXT NOT NULL, problem TEXT) WITHOUT ROWID;
     CREATE INDEX broken_files ON files (path) WHERE problem IS NOT NULL;
     CREATE TABLE objects (
       seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, path TEXT NOT NULL UNIQUE, key TEXT NOT NULL,
       type TEXT NOT NULL, status TEXT NOT NULL, updated REAL NOT NULL, erase_at REAL, blob TEXT, json TEXT NOT NULL);
     CREATE INDEX objects_by_blob ON objects (blob) WHERE blob IS NOT NULL;
     CREATE INDEX objects_by_key ON objects (key);
     CREATE INDEX newest_objects ON objects (status, type, updated DESC, id);
     CREATE INDEX objects_to_erase ON objects (erase_at) WHERE erase_at IS NOT NULL;
     CREATE TABLE removed (id TEXT PRIMARY KEY, seq INTEGER NOT NULL) WITHOUT ROWID;
     CREATE INDEX removed_by_seq ON removed (seq);
     CREATE TABLE anchors (seq INTEGER, path TEXT, symbol TEXT, PRIMARY KEY (seq, path, symbol)) WITHOUT ROWID;
     CREATE INDEX anchors_by_path ON anchors (path);
     CREATE INDEX anchors_by_symbol ON anchors (symbol);
     CREATE TABLE replaces (seq INTEGER, id TEXT, PRIMARY KEY (seq, id)) WITHOUT ROWID;
     CREATE INDEX replaces_by_id ON replaces (id);
     CREATE VIRTUAL TABLE topics USING fts5 (terms, content = '', contentless_delete = 1);`,
    `ALTER TABLE clock ADD COLUMN upkeep TEXT NOT NULL DEFAULT ''`,
    `CREATE TABLE unknown_provenance (path TEXT PRIMARY KEY) WITHOUT ROWID;
     INSERT INTO unknown_provenance SELECT path FROM files;`,
    // Invalidates the parsed memories. Repeat it whenever `parseMemory` reads an existing file differently.
    `UPDATE files SET stamp = '', hash = '' WHERE path LIKE 'memory_objects/%'`,
    `CREATE TABLE ranks (
       seq INTEGER PRIMARY KEY, id TEXT NOT NULL, type TEXT NOT NULL, sensitivity TEXT NOT NULL,
       pinned INTEGER NOT NULL, importance REAL NOT NULL, updated REAL NOT NULL);
     CREATE INDEX ranks_by_class ON ranks (type, sensitivity, importance DESC, updated DESC);
     CREATE INDEX pinned_ranks ON ranks (updated) WHERE pinned;
     CREATE TABLE rank_counts (type TEXT, sensitivity TEXT, count INTEGER, PRIMARY KEY (type, sensitivity)) WITHOUT ROWID;
     CREATE TRIGGER rank_added AFTER INSERT ON ranks BEGIN
       INSERT INTO rank_counts VALUES (new.type, new.sensitivity, 1) ON CONFLICT DO UPDATE SET count = count + 1; END;
     CREATE TRIGGER rank_removed AFTER DELETE ON ranks BEGIN
       UPDATE rank_counts SET count = count - 1 WHERE type = old.type AND sensitivity = old.sensitivity;
       DELETE FROM rank_counts WHERE count = 0; END;
     CREATE TABLE uses (id TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
     CREATE INDEX uses_by_count ON uses (count);
     CREATE TABLE conflicts (id TEXT, other TEXT, PRIMARY KEY (id, other)) WITHOUT ROWID;
     CREATE TABLE conflict_queue (seq INTEGER PRIMARY KEY);
     ALTER TABLE clock ADD COLUMN conflict_seq INTEGER NOT NULL DEFAULT 0;
     UPDATE files SET stamp = '', hash = '' WHERE path LIKE 'memory_objects/%'`,
  ],
};

/** Returns the memories in the rows of `objects` that `clause` selects. */
export function selectCatalogMemories(database: Database, clause: string, ...values: SqlValue[]): StoredMemory[] {
  const rows = database.all<{ json: string }>(`SELECT json FROM objects ${clause}`, ...values);
  try {
    return rows.map(({ json }) => JSON.parse(json));
  } catch {
    // SQLite has no page checksums, so it does not detect corruption inside a value.
    throw database.discardCorruptCache();
  }
}
