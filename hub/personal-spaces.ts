// A personal space holds what one person syncs between their own machines. It consists of projects that only the
// space's own token opens. That token has the role `writer`, so it cannot issue another.
import { sha256 } from 'hono/utils/crypto';
import { toPersonalSpaceId } from '../src/sync/protocol.ts';
import { createHttpError } from './errors.ts';
import { reconcileRevocations } from './revocations.ts';
import type { HubStorage } from './storage.ts';
import { type AuthenticatedMember, buildProjectInsert, hashToken, readBearerToken } from './tokens.ts';

/** Creates the space of `token`, or gives it `sponsor`. The client chooses the token, so it can recreate a lost space. */
export async function createPersonalSpace(
  storage: HubStorage,
  sponsor: AuthenticatedMember,
  token: string,
): Promise<void> {
  const project = toPersonalSpaceId(String(await sha256(`space ${token}`)));
  const owner = { person: sponsor.person, sponsor: sponsor.project };
  const row = { hash: await hashToken(token), id: project, project, role: 'writer' as const, minute: 0, requests: 0 };
  await storage.run(
    storage.sql
      .insertInto('tokens')
      .values({ ...row, ...owner, created: new Date().toISOString() })
      .onConflict((conflict) => conflict.column('hash').doUpdateSet(owner)),
  );
}

/** A space is open while its owner has an active token for the project that sponsors it. */
export async function authenticateSpaceRequest(
  storage: HubStorage,
  authorizationHeader: string | undefined,
  project: string,
): Promise<AuthenticatedMember> {
  const tokenHash = await hashToken(readBearerToken(authorizationHeader));
  const [space] = storage.revocationLog
    ? await storage.run(storage.sql.selectFrom('tokens').select('sponsor').where('hash', '=', tokenHash))
    : [];
  if (space?.sponsor) await reconcileRevocations(storage, space.sponsor);
  const [member] = await storage.run(
    storage.sql
      .selectFrom('tokens as space')
      .innerJoin('tokens as sponsor', (join) =>
        join.onRef('sponsor.project', '=', 'space.sponsor').onRef('sponsor.person', '=', 'space.person'),
      )
      .select(['space.person', 'space.role', 'space.hash as tokenHash'])
      .where('space.hash', '=', tokenHash)
      .where('space.project', '=', project.replace(/\..*/, ''))
      .where('sponsor.revoked', 'is', null)
      .limit(1),
  );
  if (!member)
    throw createHttpError(
      401,
      'bad_token',
      "The personal space is unknown, or its owner's tokens are revoked. Check the join code, or run `ctxos hub link` again.",
    );
  const [existing] = await storage.run(storage.sql.selectFrom('projects').select('id').where('id', '=', project));
  if (!existing) await storage.run(buildProjectInsert(storage, project));
  return { ...member, project };
}

/** Deletes the space that contains `project`, with its token. */
export async function deletePersonalSpace(
  storage: HubStorage,
  { project, tokenHash }: AuthenticatedMember,
): Promise<void> {
  const pattern = `${project.replace(/\..*/, '')}%`;
  await storage.run(
    storage.sql.deleteFrom('projects').where('id', 'like', pattern),
    ...(['items', 'blobs', 'audit'] as const).map((table) =>
      storage.sql.deleteFrom(table).where('project', 'like', pattern),
    ),
    storage.sql.deleteFrom('tokens').where('hash', '=', tokenHash),
  );
  await storage.engine.compact?.();
}
