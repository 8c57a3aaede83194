// The losing side of a conflict is synced as a separate item, so every member sees it until one of them resolves it.
import * as z from 'zod';
import { vacuumDatabase } from '../workspace/index.ts';
import type { SyncCollection } from './collection.ts';
import { serializeFields } from './item-body.ts';
import { userNameSchema } from './protocol.ts';
import { hashItemBody, type Replica } from './replica.ts';

const conflictSchema = z.object({
  subject: z.string().regex(/^(memory|record|file|state|setting)\/\P{Cc}+$/u),
  clashes: z.array(z.string().max(200)).max(50),
  by: userNameSchema,
  /** Stored as lines, because `Replica.createScrubber` matches forgotten text by line hash. */
  lines: z.array(z.string()),
});

export interface SyncConflict extends z.output<typeof conflictSchema> {
  readonly id: string;
}

/** A conflict on a sensitive memory is stored under this prefix, and is never pushed. */
const LOCAL_PREFIX = 'local-conflict/';

const saveConflictRow = ({ database }: Replica, key: string, body: string | null) =>
  database.run('INSERT OR REPLACE INTO conflicts VALUES (?, ?)', key, body);
const listConflictRows = ({ database }: Replica) =>
  database.all<{ key: string; body: string | null }>('SELECT * FROM conflicts');

export function recordSyncConflict(
  replica: Replica,
  subject: string,
  body: string,
  author: string,
  conflictingParts: readonly string[],
  isLocal = false,
): void {
  const conflict = {
    subject,
    by: author,
    clashes: conflictingParts.slice(0, 50).map((part) => part.slice(0, 200).toWellFormed()),
    lines: body.split('\n'),
  };
  const id = `x_${hashItemBody(`${subject} ${replica.get(subject)?.seq} ${body}`).slice(0, 10)}`;
  saveConflictRow(replica, (isLocal ? LOCAL_PREFIX : 'conflict/') + id, serializeFields(conflict));
}

const listOpenRows = (replica: Replica) =>
  listConflictRows(replica).flatMap(({ key, body }) =>
    body
      ? { key, body, conflict: { ...conflictSchema.parse(JSON.parse(body)), id: key.slice(key.indexOf('/') + 1) } }
      : [],
  );

export const listOpenConflicts = (replica: Replica): SyncConflict[] =>
  listOpenRows(replica).map(({ conflict }) => conflict);

/** Reopens each conflict on `subject` under a new id, because a conflict's item is immutable. */
export function renameConflictSubject(replica: Replica, subject: string, newSubject: string): void {
  for (const { id, lines, by, clashes } of listOpenConflicts(replica).filter((other) => other.subject === subject)) {
    recordSyncConflict(replica, newSubject, lines.join('\n'), by, clashes);
    closeConflict(replica, id);
  }
}

export function closeConflict(replica: Replica, id: string): void {
  replica.database.run('DELETE FROM conflicts WHERE key = ?', LOCAL_PREFIX + id);
  replica.database.run('UPDATE conflicts SET body = NULL WHERE key = ?', `conflict/${id}`);
}

/** Closes the shared conflicts on sensitive memories. The memory's holder and the conflict's author keep a local copy. */
async function unshareSensitiveConflicts(replica: Replica, memories: SyncCollection): Promise<void> {
  const rows = listOpenRows(replica).filter(
    ({ key, conflict }) => !key.startsWith(LOCAL_PREFIX) && conflict.subject.startsWith('memory/'),
  );
  if (rows.length > 0) await memories.read();
  for (const { key, body, conflict } of rows) {
    const { id, subject, by } = conflict;
    if (!memories.isWithheld?.(subject) && !replica.get(subject)?.withdrawn) continue;
    replica.database.transaction(() => {
      saveConflictRow(replica, key, null);
      if (replica.isWithheld(subject) || by === replica.status.user) saveConflictRow(replica, LOCAL_PREFIX + id, body);
      replica.updateStatus({ needsPurge: true });
    });
  }
}

/** Closes the conflicts on forgotten memories, since they contain the forgotten text. Returns whether any existed. */
export function dropForgottenConflicts(replica: Replica): boolean {
  const obsoleteConflicts = listOpenConflicts(replica).filter(
    ({ subject }) => replica.get(subject)?.state === 'forgotten',
  );
  for (const { id } of obsoleteConflicts) {
    closeConflict(replica, id);
    replica.database.run('UPDATE known SET body = NULL WHERE key = ?', `conflict/${id}`);
  }
  return obsoleteConflicts.length > 0;
}

export const createConflictCollection = (replica: Replica, memories: SyncCollection): SyncCollection => ({
  name: 'conflict',
  async read() {
    if (dropForgottenConflicts(replica)) vacuumDatabase(replica.database);
    await unshareSensitiveConflicts(replica, memories);
    return new Map(
      listConflictRows(replica).flatMap(({ key, body }) => (key.startsWith(LOCAL_PREFIX) ? [] : [[key, body]])),
    );
  },
  validate(key, body) {
    z.string()
      .regex(/^conflict\/x_\w{10}$/)
      .parse(key);
    conflictSchema.parse(JSON.parse(body));
  },
  async update(keys, resolveValue) {
    const currentValues = new Map(listConflictRows(replica).map(({ key, body }) => [key, body]));
    for (const key of keys) {
      const value = resolveValue(key, currentValues.get(key));
      if (value !== undefined && value !== currentValues.get(key)) saveConflictRow(replica, key, value);
    }
  },
});
