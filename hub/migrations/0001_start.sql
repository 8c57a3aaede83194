-- One schema for D1, SQLite and PostgreSQL. A released migration never changes.
CREATE TABLE projects (id TEXT PRIMARY KEY, epoch TEXT NOT NULL, head INTEGER NOT NULL);
CREATE TABLE tokens (
  hash TEXT PRIMARY KEY, id TEXT NOT NULL, project TEXT NOT NULL, person TEXT NOT NULL, role TEXT NOT NULL,
  created TEXT NOT NULL, revoked TEXT, minute INTEGER NOT NULL, requests INTEGER NOT NULL
);
CREATE TABLE items (
  project TEXT NOT NULL, key TEXT NOT NULL, seq INTEGER NOT NULL, parent INTEGER NOT NULL, state TEXT NOT NULL,
  author TEXT NOT NULL, size INTEGER NOT NULL, body TEXT, PRIMARY KEY (project, key)
);
CREATE INDEX items_in_order ON items (project, seq);
CREATE TABLE blobs (
  project TEXT NOT NULL, key TEXT NOT NULL, hash TEXT NOT NULL, part INTEGER NOT NULL, base64 TEXT NOT NULL,
  PRIMARY KEY (project, key, hash, part)
);
CREATE TABLE audit (
  project TEXT NOT NULL, id TEXT NOT NULL, at TEXT NOT NULL, person TEXT NOT NULL, event TEXT NOT NULL,
  detail TEXT NOT NULL, seq INTEGER NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (project, id)
);
CREATE INDEX audit_by_time ON audit (project, at);
