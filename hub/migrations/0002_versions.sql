-- Adds what a client needs to detect a restored database and to repair it.
ALTER TABLE items ADD COLUMN vector TEXT;
ALTER TABLE items ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;
CREATE INDEX audit_by_seq ON audit (project, seq);
