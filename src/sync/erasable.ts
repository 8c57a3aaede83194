import { eraseDocumentPath } from '../erasure/index.ts';
import { eraseDocument, eraseRecordValue } from '../map/index.ts';
import { eraseMemoryValue } from '../memory/index.ts';
import { eraseCoreFile } from '../session/index.ts';
import {
  type Erasable,
  type Erasure,
  eraseColumns,
  eraseJson,
  eraseValue,
  FieldEraser,
  getReplicaPath,
  hasReplica,
  type ReplicaKind,
  toStructuralColumns,
  vacuumDatabase,
} from '../workspace/index.ts';
import { eraseItemKey } from './collections/erased-keys.ts';
import { dropForgottenConflicts, renameConflictSubject } from './conflicts.ts';
import { serializeFields } from './item-body.ts';
import { hashItemBody, listReplicas, REPLICA_KINDS, Replica } from './replica.ts';

const isFileKey = (key: string) => /^(file|state)\//.test(key);

/** Erases the body of the item `key` with the eraser of the store that the item belongs to. */
function eraseItemBody(key: string, body: string, fields: FieldEraser): string {
  if (key.startsWith('memory/')) return eraseJson(body, fields, eraseMemoryValue);
  if (key.startsWith('record/')) return eraseJson(body, fields, eraseRecordValue);
  if (isFileKey(key)) return (key.startsWith('file/docs/') ? eraseDocument : eraseCoreFile)(body, fields);
  // A shared receipt holds a checkpoint's command and signed metadata, and a `key/` item holds an algorithm name.
  if (!/^(local-)?conflict\//.test(key)) return key.startsWith('receipt/') ? fields.retain('command', body) : body;
  const conflict: { subject: string; lines: string[]; clashes: string[] } = JSON.parse(body);
  return serializeFields({
    ...conflict,
    lines: eraseItemBody(conflict.subject, conflict.lines.join('\n'), fields).split('\n'),
    clashes: conflict.clashes.map((part) => (isFileKey(conflict.subject) ? fields.erase(part) : part)),
  });
}

/** Pairs each changed line of `body` with its replacement. */
function listLineReplacements(body: string, erasedBody: string, { scrub }: Erasure): [string, string][] {
  const [lines, erasedLines] = [body.split('\n'), erasedBody.split('\n')];
  const remainingLines = new Set(erasedLines);
  return lines.flatMap((line, index): [string, string][] => {
    // Erasing a wrapped phrase joins lines, so they no longer correspond by index.
    const replacement = lines.length === erasedLines.length ? (erasedLines[index] ?? line) : scrub(line);
    return remainingLines.has(line) || scrub(line) === line ? [] : [[line, replacement]];
  });
}

/** Erases the replica of `kind`, and records what the next sync must erase on the hub. */
const createReplicaErasable = (kind: ReplicaKind): Erasable => ({
  name:
    kind === 'team'
      ? "the hub's copies, erased there at the next sync"
      : "your other machines' copies, erased there at the next sync or bundle merge",
  // A local edit may have changed a memory since it was last synced.
  listMemoryTexts: (base, ids) =>
    listReplicas(base, [kind])
      .flatMap((replica) => ids.flatMap((id) => replica.get(`memory/${id}`)?.body ?? []))
      .map((body) => String(JSON.parse(body).text)),
  erase({ base }, erasure) {
    if (!hasReplica(base, kind) || (kind === 'vault' && erasure.excludedDirectory)) return [];
    const path = getReplicaPath(base, kind);
    const replica = new Replica(base, kind);
    const { database } = replica;
    const fields = new FieldEraser(erasure);
    const isSent = (key: string) => database.get('SELECT 1 FROM sent WHERE key = ?', key) !== undefined;
    const forgottenKeys = erasure.ids
      .map((id) => `memory/${id}`)
      .filter((key) => (replica.get(key) ? replica.get(key)?.state !== 'forgotten' : isSent(key)));
    const write = (sql: string, ...values: string[]) => {
      if (!erasure.dryRun) database.run(sql, ...values);
    };

    database.transaction(() => {
      for (const table of ['known', 'sent', 'conflicts']) {
        const rows = database.all<{ key: string; body: string }>(`SELECT key, body FROM ${table} WHERE body NOT NULL`);
        for (const { key, body } of rows.filter((row) => erasure.mayMatch(row.body))) {
          const erasedBody = fields.retain('structure', eraseItemBody(key, body, fields));
          if (erasedBody === body) continue;
          write(`UPDATE ${table} SET body = ? WHERE key = ?`, erasedBody, key);
          if (forgottenKeys.includes(key)) continue;
          // A teammate who has not synced since the erasure will push these lines again.
          for (const [line, replacement] of listLineReplacements(body, erasedBody, erasure))
            write('INSERT OR REPLACE INTO scrubbed VALUES (?, ?)', hashItemBody(line), replacement);
        }
      }
      for (const { hash, line } of database.all<{ hash: string; line: string }>('SELECT * FROM scrubbed')) {
        const isJsonLine = /^ +".*",?$/.test(line);
        const erasedLine = fields.retain(
          'structure',
          isJsonLine ? eraseJson(line, fields, eraseValue) : fields.erase(line),
        );
        if (erasedLine !== line) write('UPDATE scrubbed SET line = ? WHERE hash = ?', erasedLine, hash);
      }
      if (erasure.dryRun) return;
      for (const key of forgottenKeys) {
        replica.markForgotten(key);
        database.run('UPDATE sent SET body = NULL WHERE key = ?', key);
      }
      dropForgottenConflicts(replica);
      for (const { key } of replica.listByPrefix('file/docs/')) {
        const erasedKey = `file/${eraseDocumentPath(key.slice('file/'.length), erasure.phrases)}`;
        if (erasedKey === key) continue;
        renameConflictSubject(replica, key, erasedKey);
        eraseItemKey(replica, key);
      }
    });
    if (!erasure.dryRun) vacuumDatabase(database);
    const columns = toStructuralColumns(
      'standing.json',
      'known.key',
      'known.state',
      'known.author',
      'known.vector',
      'sent.key',
      'sent.vector',
      'git_index.path',
    );
    return [
      ...(forgottenKeys.length > 0 ? [{ path, lines: forgottenKeys }] : []),
      ...fields.toMatches(path),
      ...eraseColumns(path, erasure, columns),
    ];
  },
});

export const erasables: readonly Erasable[] = REPLICA_KINDS.map(createReplicaErasable);
