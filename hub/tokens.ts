import { sha256 } from 'hono/utils/crypto';
import { HUB_ROLES, type HubRole } from '../src/sync/protocol.ts';
import { type Actor, buildAuditInsert } from './audit.ts';
import { createHttpError } from './errors.ts';
import type { HubStorage } from './storage.ts';

export interface AuthenticatedMember extends Actor {
  readonly role: HubRole;
  readonly tokenHash: string;
}

const generateRandomHex = () => crypto.randomUUID().replaceAll('-', '');
export const hashToken = async (token: string) => String(await sha256(token));

export const buildProjectInsert = (storage: HubStorage, id: string) =>
  storage.sql
    .insertInto('projects')
    .values({ id, epoch: generateRandomHex(), head: 0 })
    .onConflict((conflict) => conflict.doNothing());

export function readBearerToken(authorizationHeader: string | undefined): string {
  const token = authorizationHeader?.match(/^Bearer (\S{1,200})$/i)?.[1];
  if (!token) throw createHttpError(401, 'no_token', 'Send a token as `Authorization: Bearer …`.');
  return token;
}

/** Generates a token, and the statements that store its hash and create its project if necessary. */
export async function prepareToken(storage: HubStorage, issuer: Actor, person: string, role: HubRole) {
  const { project } = issuer;
  const [id, token] = [`t_${generateRandomHex().slice(0, 8)}`, `ctxos_${generateRandomHex()}${generateRandomHex()}`];
  const row = { hash: await hashToken(token), id, project, person, role, created: new Date().toISOString() };
  const statements = [
    buildProjectInsert(storage, project),
    storage.sql.insertInto('tokens').values({ ...row, minute: 0, requests: 0 }),
    buildAuditInsert(storage, issuer, 'token', `${id}: ${role} ${person}`),
  ] as const;
  return { id, token, statements };
}

export async function issueToken(storage: HubStorage, issuer: Actor, person: string, role: HubRole) {
  const { id, token, statements } = await prepareToken(storage, issuer, person, role);
  await storage.run(...statements);
  return { id, token };
}

export function listTokens(storage: HubStorage, project: string) {
  const tokens = storage.sql.selectFrom('tokens').select(['id', 'person as user', 'role', 'created', 'revoked']);
  return storage.run(tokens.where('project', '=', project).orderBy('created'));
}

/** Revokes the token with id `tokenIdOrUser`, or all tokens of that user. Returns the revoked ids. */
export async function revokeTokens(storage: HubStorage, actor: Actor, tokenIdOrUser: string): Promise<string[]> {
  const revokedRows = await storage.run(
    storage.sql
      .updateTable('tokens')
      .set({ revoked: new Date().toISOString() })
      .where('project', '=', actor.project)
      .where('revoked', 'is', null)
      .where((expression) => expression('id', '=', tokenIdOrUser).or('person', '=', tokenIdOrUser))
      .returning('id'),
  );
  if (revokedRows.length === 0) return [];
  const ids = revokedRows.map(({ id }) => id);
  await storage.run(buildAuditInsert(storage, actor, 'revoke', ids.join(' ')));
  return ids;
}

/** Returns the member whose active token for `project` is in `authorizationHeader`. It only reads the database. */
export async function authenticateRequest(
  storage: HubStorage,
  authorizationHeader: string | undefined,
  project: string,
): Promise<AuthenticatedMember> {
  const token = readBearerToken(authorizationHeader);
  const [member] = await storage.run(
    storage.sql
      .selectFrom('tokens')
      .select(['project', 'person', 'role', 'hash as tokenHash'])
      .where('hash', '=', await hashToken(token))
      .where('project', '=', project)
      .where('revoked', 'is', null),
  );
  if (member) return member;
  throw createHttpError(
    401,
    'bad_token',
    'The token is unknown, revoked or for another project. Ask an admin for a new one.',
  );
}

export async function assertRole(
  storage: HubStorage,
  member: AuthenticatedMember,
  requiredRole: HubRole,
): Promise<void> {
  if (HUB_ROLES.indexOf(member.role) >= HUB_ROLES.indexOf(requiredRole)) return;
  await storage.run(buildAuditInsert(storage, member, 'refusal', `needs ${requiredRole}`));
  throw createHttpError(
    403,
    'wrong_role',
    `This request requires the role ${requiredRole}, but the token has ${member.role}.`,
  );
}
