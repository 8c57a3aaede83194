import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../bench/support/postgres.ts';
import { startWorker } from '../bench/support/worker.ts';
import { getDistPath } from '../src/platform/package.ts';
import { HubClient } from '../src/sync/client.ts';
import { createTempDirectory } from '../test/support/project.ts';
import { createPostgresEngine, createSqliteEngine } from './engines.ts';
import { applyPush, readPage } from './items.ts';
import { generateTokenSql } from './node.ts';
import { createHubApp } from './routes.ts';
import { HubStorage } from './storage.ts';
import { issueToken } from './tokens.ts';

const FIRST_SCHEMA_ROWS = `insert into projects values ('shop', 'epoch', 2);
insert into items values ('shop', 'memory/m_1', 1, 0, 'live', 'one', 10, 'blue heron');
insert into items values ('shop', 'memory/m_2', 2, 0, 'live', 'one', 10, 'grey crane');
`;

test('a constraint violation is identified by its result code, not by its message', async () => {
  const engine = createSqliteEngine(join(createTempDirectory(), 'hub.db'));
  const isViolation = (sql) => engine.batch([{ sql, parameters: [] }]).catch(engine.isConstraintViolation);
  expect(await isViolation("insert into projects values ('a', 'epoch', null)")).toBe(true);
  expect(await isViolation("insert into projects values ('a', 'epoch', 0), ('a', 'epoch', 0)")).toBe(true);
  expect(await isViolation('select * from missing_constraint_table')).toBe(false);
});

test('an idle poll writes no row, and is still rate-limited', async () => {
  const storage = new HubStorage(createSqliteEngine(join(createTempDirectory(), 'hub.db')));
  const { token } = await issueToken(storage, { project: 'shop', person: 'operator' }, 'one', 'reader');
  const countChanges = () => storage.engine.batch([{ sql: 'select total_changes()', parameters: [] }]);
  const [app, changesBefore] = [createHubApp(storage), await countChanges()];
  const statuses = new Set();
  // The rate limit's window can reset once during the loop.
  for (let pollCount = 0; pollCount < 2500 && !statuses.has(429); pollCount++)
    statuses.add(
      (await app.request('/v1/projects/shop/changes', { headers: { authorization: `Bearer ${token}` } })).status,
    );
  expect([...statuses]).toEqual([200, 429]);
  expect(await countChanges()).toEqual(changesBefore);
});

test('a German PostgreSQL database of the first schema migrates, keeps no statistics on bodies, and rejects a stale push', async () => {
  const postgres = await startPostgres({ locale: 'de_DE' });
  const client = new pg.Client(postgres.url);
  onTestFinished(() => client.end().then(postgres.stop));
  await client.connect();
  await expect(client.query('select 1 / 0')).rejects.toThrow('Division durch Null');
  await client.query(`${readFileSync(getDistPath('hub/migrations/0001_start.sql'), 'utf8')} ${FIRST_SCHEMA_ROWS}
    create table migrations (number integer); insert into migrations values (1); analyze`);
  const readStatistics = async () =>
    JSON.stringify((await client.query("select s::text from pg_stats s where schemaname = 'public'")).rows);
  expect(await readStatistics()).toContain('heron');

  const storage = new HubStorage(await createPostgresEngine(postgres.url));
  expect(await readStatistics()).not.toContain('heron');
  await client.query('analyze');
  expect(await readStatistics()).not.toContain('heron');
  const member = { project: 'shop', person: 'two', role: 'writer', tokenHash: '' };
  expect((await readPage(storage, member, { after: 0, limit: 1 })).items).toMatchObject([{ body: 'blue heron' }]);
  const changes = [{ key: 'memory/m_2', parent: 1, state: 'live', body: 'stale' }];
  await expect(applyPush(storage, member, { id: randomUUID(), changes })).rejects.toMatchObject({ status: 409 });
});

test('a D1 database of the first schema asks for its migration, and then keeps its items', async () => {
  const worker = await startWorker(getDistPath('hub'), 1);
  onTestFinished(worker.stop);
  const { token, sql } = await generateTokenSql('shop', 'two', 'writer');
  await worker.executeSql(FIRST_SCHEMA_ROWS + sql);
  const client = new HubClient({ url: worker.url, project: 'shop', token });
  const changes = [{ key: 'memory/m_2', parent: 2, state: 'live', body: 'stork' }];
  await expect(client.push({ id: randomUUID(), changes })).rejects.toThrow('wrangler d1 migrations apply');
  for (const script of worker.pendingMigrations) await worker.executeSql(script);
  await client.push({ id: randomUUID(), changes });
  expect((await client.pull(0)).items).toMatchObject([{ body: 'blue heron' }, { body: 'stork' }]);
});
