// The hub's entry point on Node. It is a separate bundle, which only the `ctxos hub` commands load.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { SqliteAdapter, SqliteQueryCompiler } from 'kysely';
import { getHomePath } from '../src/platform/home.ts';
import type { HubRole } from '../src/sync/protocol.ts';
import { createPostgresEngine, createSqliteEngine } from './engines.ts';
import { createRevocationLog } from './revocation-log.ts';
import { reconcileRevocations, revokeAndLogTokens } from './revocations.ts';
import { createHubApp } from './routes.ts';
import { HubStorage } from './storage.ts';
import { issueToken, listTokens, prepareToken } from './tokens.ts';

const createOperatorActor = (project: string) => ({ project, person: 'operator' });

/** `database` is a PostgreSQL URL or the path of a SQLite file. */
export async function openHub(database: string) {
  const storage = new HubStorage(
    /^postgres(ql)?:/.test(database) ? await createPostgresEngine(database) : createSqliteEngine(database),
    createRevocationLog(getHomePath('revoked-tokens')),
  );
  return {
    async listen(hostname: string, port: number): Promise<number> {
      const server = serve({ fetch: createHubApp(storage).fetch, hostname, port });
      await once(server, 'listening');
      return (server.address() as AddressInfo).port;
    },
    issueToken: (project: string, user: string, role: HubRole) =>
      issueToken(storage, createOperatorActor(project), user, role),
    async listTokens(project: string) {
      await reconcileRevocations(storage, project);
      return listTokens(storage, project);
    },
    revokeTokens: (project: string, tokenIdOrUser: string) =>
      revokeAndLogTokens(storage, createOperatorActor(project), tokenIdOrUser),
  };
}

/** Generates a token and the SQL that stores it, for a D1 database, which the CLI cannot open. */
export async function generateTokenSql(project: string, user: string, role: HubRole) {
  const storage = new HubStorage({
    adapter: new SqliteAdapter(),
    compiler: new SqliteQueryCompiler(),
    batch: async () => [],
    isConstraintViolation: () => false,
  });
  const { id, token, statements } = await prepareToken(storage, createOperatorActor(project), user, role);
  const lines = statements.map((statement) => {
    const { sql, parameters } = statement.compile();
    const values = parameters.map((value) =>
      typeof value === 'number' ? value : `'${String(value).replaceAll("'", "''")}'`,
    );
    return `${sql.replaceAll('?', () => String(values.shift()))};\n`;
  });
  return { id, token, sql: lines.join('') };
}
