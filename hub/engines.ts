// The SQLite and PostgreSQL engines of a hub on Node.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PostgresAdapter, PostgresQueryCompiler, SqliteAdapter, SqliteQueryCompiler } from 'kysely';
import pg from 'pg';
import { assertSupportedVersion } from '../src/platform/fs.ts';
import { getDistPath } from '../src/platform/package.ts';
import { openDatabase, type SqlValue } from '../src/platform/sqlite.ts';
import { listDirectory } from '../src/platform/walk.ts';
import { vacuumDatabase } from '../src/workspace/erasable.ts';
import type { DatabaseEngine } from './storage.ts';

/** The extended result codes SQLITE_CONSTRAINT_NOTNULL and SQLITE_CONSTRAINT_PRIMARYKEY. */
const SQLITE_CONSTRAINT_CODES = [1299, 1555];
/** The SQLSTATE codes not_null_violation and unique_violation. */
const POSTGRES_CONSTRAINT_STATES = ['23502', '23505'];

function readMigrations(): string[] {
  const migrationDirectory = getDistPath('hub/migrations');
  return listDirectory(migrationDirectory).map(({ name }) => readFileSync(join(migrationDirectory, name), 'utf8'));
}

export function createSqliteEngine(path: string): DatabaseEngine {
  const database = openDatabase(path, { migrations: readMigrations() });
  return {
    adapter: new SqliteAdapter(),
    compiler: new SqliteQueryCompiler(),
    // Statements contain literal sizes and offsets and rarely repeat, so they bypass the prepared statement cache.
    batch: async (statements) =>
      database.transaction(
        () =>
          statements
            .map(({ sql, parameters }) => database.connection.prepare(sql).all(...(parameters as SqlValue[])))
            .at(-1) ?? [],
      ),
    isConstraintViolation: (error) => SQLITE_CONSTRAINT_CODES.includes(Object(error).errcode),
    compact: async () => vacuumDatabase(database),
  };
}

/** An arbitrary advisory lock key. It serializes the migrations of instances that start concurrently. */
const MIGRATION_LOCK_ID = 7_311_020;

/**
 * ANALYZE copies sample values into `pg_statistic`, where a forget cannot erase them. `SET STATISTICS 0` stops that, and
 * setting a column's type, here without a table rewrite, deletes its existing samples.
 */
async function disableContentStatistics(client: pg.PoolClient): Promise<void> {
  for (const [table, column] of [
    ['items', 'body'],
    ['items', 'key'],
    ['audit', 'detail'],
    ['blobs', 'base64'],
  ]) {
    const { rowCount } = await client.query(
      'select from pg_attribute where attrelid = $1::regclass and attname = $2 and attstattarget = 0',
      [table, column],
    );
    if (rowCount === 0)
      await client.query(`alter table ${table} alter ${column} type text, alter ${column} set statistics 0`);
  }
}

export async function createPostgresEngine(connectionString: string): Promise<DatabaseEngine> {
  const pool = new pg.Pool({ connectionString, connectionTimeoutMillis: 30_000, allowExitOnIdle: true });
  pool.on('error', (error) => console.error(`ctxos hub: ${error.message}`));
  async function runTransaction<T>(action: (client: pg.PoolClient) => Promise<T>): Promise<T> {
    const client = await pool.connect();
    // A lost connection also rejects the pending query, which reports the error.
    const ignoreError = () => {};
    client.on('error', ignoreError);
    try {
      await client.query('begin isolation level read committed');
      const result = await action(client);
      await client.query('commit');
      return result;
    } catch (error) {
      await client.query('rollback').catch(ignoreError);
      throw error;
    } finally {
      client.off('error', ignoreError).release();
    }
  }
  await runTransaction(async (client) => {
    const migrations = readMigrations();
    await client.query(
      `select pg_advisory_xact_lock(${MIGRATION_LOCK_ID}); create table if not exists migrations (number integer)`,
    );
    const appliedCount = (await client.query('select from migrations')).rowCount ?? 0;
    assertSupportedVersion("The hub's database", appliedCount, migrations.length);
    for (const [index, script] of [...migrations.entries()].slice(appliedCount))
      await client.query(`${script}; insert into migrations values (${index + 1})`);
    await disableContentStatistics(client);
  });
  return {
    adapter: new PostgresAdapter(),
    compiler: new PostgresQueryCompiler(),
    async batch(statements) {
      const [firstStatement, ...otherStatements] = statements;
      if (firstStatement && otherStatements.length === 0)
        return (await pool.query(firstStatement.sql, [...firstStatement.parameters])).rows;
      return runTransaction(async (client) => {
        let rows: unknown[] = [];
        for (const { sql, parameters } of statements) ({ rows } = await client.query(sql, [...parameters]));
        return rows;
      });
    },
    isConstraintViolation: (error) => POSTGRES_CONSTRAINT_STATES.includes(Object(error).code),
    compact: async () => void (await pool.query('vacuum items, blobs, audit')),
  };
}
