// Members and the hub's machine keep a proof of each token revocation, to repeat it after a restore of the database.
import { sha256 } from 'hono/utils/crypto';
import type { Actor } from './audit.ts';
import { createHttpError } from './errors.ts';
import type { HubStorage } from './storage.ts';
import { type AuthenticatedMember, authenticateRequest, revokeTokens } from './tokens.ts';

/** A token's hash never leaves the hub, and every backup that contains the token contains the hash. */
const createProof = async ({ id, hash }: { id: string; hash: string }) =>
  `${id}.${String(await sha256(`revoke ${hash}`)).slice(0, 32)}`;

const listTokenRows = (storage: HubStorage, project: string) =>
  storage.run(storage.sql.selectFrom('tokens').select(['id', 'hash', 'revoked']).where('project', '=', project));

export async function readTokenStates(storage: HubStorage, project: string) {
  const rows = await listTokenRows(storage, project);
  return {
    revocations: await Promise.all(rows.filter(({ revoked }) => revoked).map(createProof)),
    activeTokens: rows.flatMap(({ id, revoked }) => (revoked ? [] : id)),
  };
}

/** Logs the revocations of `project`, and repeats the logged ones that the database has lost. */
export async function reconcileRevocations(storage: HubStorage, project: string): Promise<void> {
  const { revocationLog } = storage;
  if (!revocationLog) return;
  for (const row of await listTokenRows(storage, project)) {
    const proof = await createProof(row);
    if (!revocationLog.has(proof)) {
      if (row.revoked) revocationLog.add(proof);
    } else if (!row.revoked) await revokeTokens(storage, { project, person: 'hub' }, row.id);
  }
}

/** Like `authenticateRequest`, but also rejects a token whose revocation is only in the log. */
export async function authenticateTeamRequest(
  storage: HubStorage,
  authorizationHeader: string | undefined,
  project: string,
): Promise<AuthenticatedMember> {
  const member = await authenticateRequest(storage, authorizationHeader, project);
  if (!storage.revocationLog) return member;
  await reconcileRevocations(storage, project);
  return authenticateRequest(storage, authorizationHeader, project);
}

/** Revokes the token with id `tokenIdOrUser`, or all tokens of that user, in the database and in the log. */
export async function revokeAndLogTokens(storage: HubStorage, actor: Actor, tokenIdOrUser: string): Promise<string[]> {
  const ids = await revokeTokens(storage, actor, tokenIdOrUser);
  if (ids.length === 0) throw createHttpError(404, 'not_found', `No active token has the id or user ${tokenIdOrUser}.`);
  await reconcileRevocations(storage, actor.project);
  return ids;
}

/** Revokes each active token that has a valid proof in `proofs`, and returns their ids. */
export async function repeatRevocations(storage: HubStorage, actor: Actor, proofs: readonly string[]) {
  const ids: string[] = [];
  for (const row of await listTokenRows(storage, actor.project))
    if (!row.revoked && proofs.includes(await createProof(row)))
      ids.push(...(await revokeTokens(storage, actor, row.id)));
  return ids;
}
