// A revision, `<seq>.<hash>`, identifies one committed push. A restored database reuses sequence numbers, but no revision.
import { sha256 } from 'hono/utils/crypto';
import { getRevisionSequence } from '../src/sync/revision.ts';
import type { HubStorage } from './storage.ts';

/** Returns the revision of the push that ended at `seq`, or that of the empty history if there is no such push. */
export async function readRevision(storage: HubStorage, project: string, seq: number): Promise<string> {
  const [push] = await storage.run(
    storage.sql
      .selectFrom('audit')
      .select(['id', 'at'])
      .where((expression) => expression.and({ project, seq }))
      .where('count', '>', 0),
  );
  return push ? `${seq}.${String(await sha256(`${push.id} ${push.at}`)).slice(0, 16)}` : '0.0';
}

/** Returns whether the project's history lacks `revision`, which a client received from it earlier. */
export async function isRevisionLost(
  storage: HubStorage,
  project: string,
  revision: string | undefined,
): Promise<boolean> {
  return revision !== undefined && revision !== (await readRevision(storage, project, getRevisionSequence(revision)));
}
