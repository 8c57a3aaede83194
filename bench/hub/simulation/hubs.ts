// The hubs that the simulation runs against. Each can be backed up and restored as a dump of its tables.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CompiledQuery, SqliteAdapter, SqliteQueryCompiler, sql } from 'kysely';
import { createPostgresEngine, createSqliteEngine } from '../../../hub/engines.ts';
import { createHubApp } from '../../../hub/routes.ts';
import { type DatabaseEngine, HubStorage } from '../../../hub/storage.ts';
import { issueToken } from '../../../hub/tokens.ts';
import { getDistPath } from '../../../src/platform/package.ts';
import type { HubRole } from '../../../src/sync/protocol.ts';
import { startPostgres } from '../../support/postgres.ts';
import type { Program } from '../../support/program.ts';
import { startWorker } from '../../support/worker.ts';
import { createIsolatedEnvironment } from '../../support/workspace.ts';
import { startHubServer } from '../server.ts';

const PROJECT_COLUMNS = { projects: 'id', tokens: 'project', items: 'project', blobs: 'project', audit: 'project' };

export type HubBackup = ReadonlyMap<string, readonly Record<string, unknown>[]>;

interface HubParts {
  readonly engine: DatabaseEngine;
  readonly stop?: () => Promise<void>;
  /** Default: the hub's app in this process. */
  readonly fetch?: (url: string, request: RequestInit) => Promise<Response>;
  /** Makes the database copy its content, as routine maintenance does. */
  readonly analyze?: () => Promise<unknown>;
  /** Returns what the database stores outside its tables' rows. */
  readonly readResidue?: () => Promise<string>;
}

export class SimulatedHub {
  /** Only the path and query of a request are used, so nothing listens at this URL. */
  readonly url = 'http://127.0.0.1:7311';
  readonly parts: HubParts;
  private readonly storage: HubStorage;
  readonly fetch: NonNullable<HubParts['fetch']>;

  constructor(parts: HubParts) {
    this.parts = parts;
    this.storage = new HubStorage(parts.engine);
    const app = createHubApp(this.storage);
    this.fetch = parts.fetch ?? (async (url, request) => app.fetch(new Request(url, request)));
  }

  async issueToken(project: string, user: string, role: HubRole = 'writer'): Promise<string> {
    return (await issueToken(this.storage, { project, person: 'operator' }, user, role)).token;
  }

  async createBackup(project: string): Promise<HubBackup> {
    const backup = new Map();
    for (const [table, column] of Object.entries(PROJECT_COLUMNS)) {
      const query = sql`select * from ${sql.id(table)} where ${sql.id(column)} = ${project}`;
      backup.set(table, await this.parts.engine.batch([query.compile(this.storage.sql)]));
    }
    return backup;
  }

  async restoreBackup(project: string, backup: HubBackup): Promise<void> {
    const statements = Object.entries(PROJECT_COLUMNS).flatMap(([table, column]) => [
      sql`delete from ${sql.id(table)} where ${sql.id(column)} = ${project}`,
      ...(backup.get(table) ?? []).map(
        (row) =>
          sql`insert into ${sql.id(table)} (${sql.join(Object.keys(row).map((name) => sql.id(name)))}) values (${sql.join(Object.values(row))})`,
      ),
    ]);
    await this.parts.engine.batch(statements.map((statement) => statement.compile(this.storage.sql)));
    // A real restore replaces the database's files, but these statements leave the deleted rows in free pages. If the
    // backup already has an erasure, no member pushes it again, so the hub has no reason to compact them.
    if (backup.get('items')?.some(({ state, withdrawn }) => state === 'forgotten' || withdrawn === 1))
      await this.parts.engine.compact?.();
  }
}

/** Returns a `fetch` that sends each request to `origin`. */
function redirectRequests(origin: string): NonNullable<HubParts['fetch']> {
  const { fetch } = globalThis;
  return (target, request) => fetch(target.replace(new URL(target).origin, origin), request);
}

/** With an installed `program`, its `hub serve` answers the requests. */
async function serveDatabase(database: string, program: Program | undefined): Promise<Pick<HubParts, 'fetch'>> {
  return program ? { fetch: redirectRequests(await startHubServer(program, database)) } : {};
}

async function startSqliteHub(directory: string, program?: Program): Promise<HubParts> {
  const path = join(directory, 'hub.db');
  const readFiles = () => ['', '-wal'].map((suffix) => readFileSync(path + suffix, 'latin1')).join('\n');
  return {
    engine: createSqliteEngine(path),
    ...(await serveDatabase(path, program)),
    readResidue: async () => readFiles(),
  };
}

async function startPostgresHub(_directory: string, program?: Program): Promise<HubParts> {
  const postgres = await startPostgres();
  const engine = await createPostgresEngine(postgres.url);
  const runQuery = (text: string) => engine.batch([CompiledQuery.raw(text)]);
  return {
    engine,
    ...(await serveDatabase(postgres.url, program)),
    stop: postgres.stop,
    analyze: () => runQuery('analyze items, blobs, audit'),
    readResidue: async () =>
      JSON.stringify(await runQuery("select s::text from pg_stats s where schemaname = 'public'")),
  };
}

async function startWorkerHub(directory: string, program?: Program): Promise<HubParts> {
  if (program)
    execFileSync(program[0], [...program.slice(1), 'hub', 'worker', directory], { env: createIsolatedEnvironment() });
  const { url, database, stop } = await startWorker(program ? directory : getDistPath('hub'));
  return {
    stop,
    fetch: redirectRequests(url),
    engine: {
      adapter: new SqliteAdapter(),
      compiler: new SqliteQueryCompiler(),
      isConstraintViolation: () => false,
      async batch(statements) {
        const results = await database.batch(
          statements.map((query) => database.prepare(query.sql).bind(...query.parameters)),
        );
        return results.at(-1)?.results ?? [];
      },
    },
  };
}

const HUB_FACTORIES = { sqlite: startSqliteHub, postgres: startPostgresHub, workerd: startWorkerHub };

export const HUB_KINDS = Object.keys(HUB_FACTORIES) as (keyof typeof HUB_FACTORIES)[];

export const startSimulatedHub = async (kind: keyof typeof HUB_FACTORIES, directory: string, program?: Program) =>
  new SimulatedHub(await HUB_FACTORIES[kind](directory, program));
