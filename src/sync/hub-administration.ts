// Operates a hub: through its database on the hub's machine, or else through its API with an admin token.
import { cpSync, existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { userInfo } from 'node:os';
import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import type * as HubModule from '../../hub/node.ts';
import {
  CtxosError,
  ensurePrivateDirectory,
  getDistPath,
  getErrorMessage,
  getHomePath,
  ignoreErrorsAsync,
  writeAtomic,
} from '../platform/index.ts';
import { redactSecrets } from '../text/index.ts';
import type { Base } from '../workspace/index.ts';
import { HubClient } from './client.ts';
import { requireSharedConnection } from './connection.ts';
import {
  auditListSchema,
  type HubAuditEntry,
  type HubRole,
  type HubTokenInfo,
  issuedTokenSchema,
  tokenListSchema,
} from './protocol.ts';
import { Replica } from './replica.ts';
import { storeRevocations } from './revocations.ts';

/** With `project`, selects that project in `database`. Without it, selects the base's connected hub. */
interface HubTarget {
  readonly project?: string | undefined;
  /** A PostgreSQL URL or the path of a SQLite file. */
  readonly database?: string | undefined;
}

/** The hub is a separate bundle, so that no other command loads its server and database drivers. */
const loadHubModule = (): typeof HubModule => createRequire(import.meta.url)(getDistPath('js/hub.js'));

async function withHubDatabase<T>(
  databaseOption: string | undefined,
  action: (hub: Awaited<ReturnType<typeof HubModule.openHub>>) => Promise<T>,
): Promise<T> {
  const configuredDatabase = databaseOption ?? (process.env.CTXOS_HUB_DATABASE || getHomePath('hub', 'hub.db'));
  const isPostgres = /^postgres(ql)?:/.test(configuredDatabase);
  if (!isPostgres && /^(?!sqlite|file)\w+:\/\//.test(configuredDatabase))
    throw new CtxosError('bad_input', 'database must be a postgres:// URL or the path of a SQLite file.');
  const databaseLocation = isPostgres
    ? configuredDatabase
    : resolve(configuredDatabase.replace(/^(sqlite|file):(\/\/)?/, ''));
  if (!isPostgres) ensurePrivateDirectory(dirname(databaseLocation));
  try {
    return await action(await loadHubModule().openHub(databaseLocation));
  } catch (error) {
    throw new CtxosError('hub_failed', redactSecrets(getErrorMessage(error) || String(Object(error).code)).text);
  }
}

const createHubClient = (base: Base) => new HubClient(requireSharedConnection(base));

/** Starts a hub server in this process and returns its URL. */
export async function serveHub(host: string, port: number, database: string | undefined): Promise<string> {
  const boundPort = await withHubDatabase(database, (hub) => hub.listen(host, port));
  return `http://${host.includes(':') ? `[${host}]` : host}:${boundPort}`;
}

/** Issues a token. With `sql`, an absolute path, writes the statements that store the token to that file instead. */
export async function issueHubToken(
  base: Base,
  request: HubTarget & {
    readonly role: HubRole;
    readonly user?: string | undefined;
    readonly sql?: string | undefined;
  },
): Promise<{ id: string; token: string }> {
  const { project, database, role, user = userInfo().username, sql: sqlPath } = request;
  if (sqlPath !== undefined) {
    if (!project) throw new CtxosError('bad_input', '--sql requires --project ID.');
    const { sql, ...issuedToken } = await loadHubModule().generateTokenSql(project, user, role);
    writeAtomic(sqlPath, sql);
    return issuedToken;
  }
  return project
    ? withHubDatabase(database, (hub) => hub.issueToken(project, user, role))
    : createHubClient(base).call('POST', 'tokens', issuedTokenSchema, { user, role });
}

export function listHubTokens(base: Base, { project, database }: HubTarget): Promise<HubTokenInfo[]> {
  return project
    ? withHubDatabase(database, (hub) => hub.listTokens(project))
    : createHubClient(base).call('GET', 'tokens', tokenListSchema);
}

/** Returns the ids of the revoked tokens. */
export async function revokeHubTokens(
  base: Base,
  { project, database }: HubTarget,
  tokenIdOrUser: string,
): Promise<string[]> {
  if (project) return withHubDatabase(database, (hub) => hub.revokeTokens(project, tokenIdOrUser));
  const hub = createHubClient(base);
  const ids = await hub.call('DELETE', `tokens/${encodeURIComponent(tokenIdOrUser)}`, z.array(z.string()));
  // This request fails if the caller revoked its own token.
  await ignoreErrorsAsync(async () => storeRevocations(new Replica(base), await hub.pullHead()));
  return ids;
}

/** Fetches the newest audit entries before the ISO 8601 time `before`. */
export const fetchHubAudit = (base: Base, before: string): Promise<HubAuditEntry[]> =>
  createHubClient(base).call('GET', `audit?before=${encodeURIComponent(before)}`, auditListSchema);

/** Copies the Worker, its migrations and its configuration. An existing `wrangler.toml` is not overwritten. */
export function writeHubWorker(outputDirectory: string): void {
  cpSync(getDistPath('hub'), outputDirectory, {
    recursive: true,
    filter: (_source, destination) => !(destination.endsWith('wrangler.toml') && existsSync(destination)),
  });
}
