// The hub on Cloudflare Workers, over D1.
import { SqliteAdapter, SqliteQueryCompiler } from 'kysely';
import { createHubApp } from './routes.ts';
import { HubStorage } from './storage.ts';

export interface D1Database {
  prepare(sql: string): { bind(...values: unknown[]): unknown };
  batch(statements: unknown[]): Promise<{ results: unknown[] }[]>;
}

export default {
  fetch(request: Request, { DB }: { DB: D1Database }) {
    const storage = new HubStorage({
      adapter: new SqliteAdapter(),
      compiler: new SqliteQueryCompiler(),
      async batch(statements) {
        const results = await DB.batch(statements.map(({ sql, parameters }) => DB.prepare(sql).bind(...parameters)));
        return results.at(-1)?.results ?? [];
      },
      // D1 errors have no code property: the name of SQLite's result code appears only in the message.
      isConstraintViolation: (error) => String(error).includes('SQLITE_CONSTRAINT'),
    });
    return createHubApp(storage).fetch(request);
  },
};
