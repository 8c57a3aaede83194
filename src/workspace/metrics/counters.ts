import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Database, openDatabase } from '../../platform/index.ts';
import type { Base } from '../base.ts';

const SCHEMA = {
  migrations: [
    `CREATE TABLE tallies (day TEXT, name TEXT, amount INTEGER NOT NULL, PRIMARY KEY (day, name)) WITHOUT ROWID;
     CREATE TABLE noted (key TEXT PRIMARY KEY) WITHOUT ROWID;`,
  ],
};

const getCounterDatabasePath = (base: Base) => join(base.sharedDir, 'flywheel.db');

/** Opens the per-day usage counters in the ctxos home directory. They contain no user text. */
function openCounterDatabase(base: Base): Database {
  const database = openDatabase(getCounterDatabasePath(base), SCHEMA);
  // Skips fsync: losing a count in a power failure is cheaper than a disk flush in every call.
  database.connection.exec('PRAGMA synchronous = OFF');
  return database;
}

export function incrementCounters(base: Base, increments: Record<string, number>): void {
  const database = openCounterDatabase(base);
  const day = new Date().toISOString().slice(0, 10);
  const upsertSql = 'INSERT INTO tallies VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount';
  database.transaction(() => {
    for (const [name, amount] of Object.entries(increments)) if (amount > 0) database.run(upsertSql, day, name, amount);
  });
}

/** Sums each counter over the days on or after `since` (YYYY-MM-DD). */
export function sumCounters(base: Base, since = ''): Map<string, number> {
  if (!existsSync(getCounterDatabasePath(base))) return new Map();
  const sumSql = 'SELECT name, sum(amount) AS amount FROM tallies WHERE day >= ? GROUP BY name';
  const rows = openCounterDatabase(base).all<{ name: string; amount: number }>(sumSql, since);
  return new Map(rows.map(({ name, amount }) => [name, amount]));
}

/** Returns true only for the first call with `key`, so that a persistent failure is logged once. */
export function recordFirstOccurrence(base: Base, key: string): boolean {
  return openCounterDatabase(base).run('INSERT OR IGNORE INTO noted VALUES (?)', key).changes > 0;
}
