// A project is a key-value store. Each write takes the project's next sequence number, which defines the order.
import { sql } from 'kysely';
import { SYNC_LIMITS } from '../src/sync/limits.ts';
import {
  getUtf8ByteLength,
  type ItemChange,
  isAuthorOwnedKey,
  type PullPage,
  type PullRequest,
  type PushRequest,
  type PushResult,
} from '../src/sync/protocol.ts';
import { buildAuditInsert, createAuditRow } from './audit.ts';
import { buildKeyErasures } from './erased-keys.ts';
import { createHttpError } from './errors.ts';
import { countRequest } from './rate-limit.ts';
import { isRevisionLost, readRevision } from './revisions.ts';
import { readTokenStates } from './revocations.ts';
import type { HubStorage } from './storage.ts';
import type { AuthenticatedMember } from './tokens.ts';

/** D1 allows 100 bound parameters per statement, and each row uses 8. */
const ROWS_PER_STATEMENT = 12;

/** Reads the items after `after`. If there are none, it writes nothing to the database. */
export async function readPage(
  storage: HubStorage,
  member: AuthenticatedMember,
  { after, limit, revision: clientRevision }: PullRequest,
): Promise<PullPage> {
  const { project } = member;
  const newerItemsQuery = storage.sql
    .selectFrom('items')
    .where('project', '=', project)
    .where('seq', '>', after)
    .orderBy('seq');
  const sizes = await storage.run(newerItemsQuery.select(['seq', 'size']).limit(limit));
  let byteCount = 0;
  const pageRows = sizes.filter(({ size }, index) => {
    byteCount += size;
    return index === 0 || byteCount <= SYNC_LIMITS.pageBytes;
  });
  const cursor = pageRows.at(-1)?.seq ?? after;
  if (cursor !== after) await countRequest(storage, member);
  const rows =
    cursor === after
      ? []
      : await storage.run(
          buildAuditInsert(storage, member, 'pull', `${after + 1} to ${cursor}`),
          newerItemsQuery
            .select(['key', 'seq', 'state', 'body', 'author', 'vector', 'withdrawn'])
            .where('seq', '<=', cursor),
        );
  const [{ epoch = '', head = 0 } = {}] = await storage.run(
    storage.sql.selectFrom('projects').select(['epoch', 'head']).where('id', '=', project),
  );
  const revision = await readRevision(storage, project, head);
  return {
    epoch,
    head,
    revision,
    restored: revision !== clientRevision && (await isRevisionLost(storage, project, clientRevision)),
    user: member.person,
    role: member.role,
    items: rows.map((row) => ({
      ...row,
      vector: row.vector ?? undefined,
      withdrawn: row.withdrawn === 1 || undefined,
    })),
    cursor,
    more: head > cursor,
    ...(await readTokenStates(storage, project)),
  };
}

/** A change whose `parent` is not the current `seq` sets `seq` to null, and the NOT NULL violation aborts the transaction. */
function buildUpsert(
  storage: HubStorage,
  { project, person }: AuthenticatedMember,
  changes: readonly ItemChange[],
  laterChangeCount: number,
) {
  const rows = changes.map(({ key, parent, state, body, vector = null, withdrawn }, index) => ({
    project,
    key,
    parent,
    state,
    body,
    vector,
    withdrawn: sql.lit(withdrawn ? 1 : 0),
    author: person,
    size: sql.lit(getUtf8ByteLength(body ?? '')),
    seq: sql<number>`(select head from projects where id = ${project}) - ${sql.lit(laterChangeCount + changes.length - index - 1)}`,
  }));
  const isAllowed = sql`excluded.state = 'forgotten' or (items.seq = excluded.parent and items.state <> 'forgotten')`;
  return storage.sql
    .insertInto('items')
    .values(rows)
    .onConflict((conflict) =>
      conflict.columns(['project', 'key']).doUpdateSet(({ ref }) => ({
        seq: sql`case when ${isAllowed} then excluded.seq end`,
        state: ref('excluded.state'),
        body: ref('excluded.body'),
        author: ref('excluded.author'),
        vector: ref('excluded.vector'),
        withdrawn: ref('excluded.withdrawn'),
        size: ref('excluded.size'),
      })),
    );
}

async function assertValidChanges(
  storage: HubStorage,
  { project, person }: AuthenticatedMember,
  changes: readonly ItemChange[],
): Promise<void> {
  for (const { key, body, state } of changes) {
    if (getUtf8ByteLength(body ?? '') > SYNC_LIMITS.itemBytes)
      throw createHttpError(413, 'too_large', `${key} exceeds ${SYNC_LIMITS.itemBytes} bytes.`);
    if (state === 'forgotten' && !key.startsWith('memory/'))
      throw createHttpError(400, 'bad_request', `${key} cannot be forgotten: it is not a memory.`);
  }
  const authorOwnedKeys = new Set(changes.map(({ key }) => key).filter(isAuthorOwnedKey));
  if (authorOwnedKeys.size === 0) return;
  // The keys are bound as one parameter, because D1 allows only 100.
  const joinedKeys = `\n${[...authorOwnedKeys].join('\n')}\n`;
  const otherAuthorRows = await storage.run(
    storage.sql
      .selectFrom('items')
      .select('key')
      .where('project', '=', project)
      .where('author', '!=', person)
      .where(sql<boolean>`substr(key, 1, 4) in ('key/', 'rece') and replace(${joinedKeys}, key, '') <> ${joinedKeys}`),
  );
  const conflictingRow = otherAuthorRows.find(({ key }) => authorOwnedKeys.has(key));
  if (conflictingRow)
    throw createHttpError(
      403,
      'not_yours',
      `${conflictingRow.key} belongs to another user. Use a token of the user who first pushed it.`,
    );
}

const createBehindError = () =>
  createHttpError(409, 'behind', 'These items changed since the last pull. Pull, merge and push again.');

export async function applyPush(
  storage: HubStorage,
  member: AuthenticatedMember,
  { id, changes, erases, revision }: PushRequest,
): Promise<PushResult> {
  const { project } = member;
  await assertValidChanges(storage, member, changes);
  // After a restore, a `parent` can equal the sequence number of a version that the client has never seen.
  if (await isRevisionLost(storage, project, revision)) throw createBehindError();
  const entryId = `${member.person} ${id}`;
  const resultQuery = storage.sql
    .selectFrom('audit')
    .select(['seq', 'count'])
    .where('project', '=', project)
    .where('id', '=', entryId);
  const upserts = [];
  for (let start = 0; start < changes.length; start += ROWS_PER_STATEMENT) {
    const rows = changes.slice(start, start + ROWS_PER_STATEMENT);
    upserts.push(buildUpsert(storage, member, rows, changes.length - start - rows.length));
  }
  const deleteBlobsQuery = storage.sql.deleteFrom('blobs').where('project', '=', project);
  const detail = changes.map(({ key, state }) => (state === 'live' ? key : `${key} (${state})`)).join(', ');
  const hasForgets = changes.some(({ state }) => state === 'forgotten');
  const keyErasures = await buildKeyErasures(storage, project, changes);
  const [pushResult] = await storage
    .run(
      // This update comes first, so that its row lock assigns sequence numbers in commit order.
      storage.sql
        .updateTable('projects')
        .set({ head: sql`head + ${changes.length}` })
        .where('id', '=', project),
      storage.sql.insertInto('audit').values({
        ...createAuditRow(member, hasForgets ? 'forget' : 'push', detail),
        id: entryId,
        seq: sql`(select head from projects where id = ${project})`,
        count: changes.length,
      }),
      ...upserts,
      ...keyErasures,
      ...changes
        .filter(({ blob, state }) => blob || state !== 'live')
        .map(({ key, blob = '' }) => deleteBlobsQuery.where('key', '=', key).where('hash', '!=', blob)),
      resultQuery,
    )
    .catch((error) => {
      // Either the push id is a duplicate, whose result is stored, or a change is stale, which leaves no result.
      if (!storage.engine.isConstraintViolation(error)) throw error;
      return storage.run(resultQuery);
    });
  if (!pushResult) throw createBehindError();
  if (erases || hasForgets || keyErasures.length > 0) await storage.engine.compact?.();
  return { ...pushResult, revision: await readRevision(storage, project, pushResult.seq) };
}
