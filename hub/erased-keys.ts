// A document's key is its file name, which can itself be forgotten. The item `erased/<hash>` stands in for such a key.
import { sha256 } from 'hono/utils/crypto';
import { sql } from 'kysely';
import type { ItemChange } from '../src/sync/protocol.ts';
import type { HubStorage } from './storage.ts';

/** Returns the statements that delete the items that `changes` stand in for, and their keys in the audit trail. */
export async function buildKeyErasures(storage: HubStorage, project: string, changes: readonly ItemChange[]) {
  const hashes = changes.flatMap(({ key }) => key.match(/^erased\/([0-9a-f]{32})$/)?.[1] ?? []);
  if (hashes.length === 0) return [];
  // In a personal space, the client has already replaced each key with its hash.
  const keys = hashes.map((hash) => `sealed/${hash}`);
  const documents = storage.sql.selectFrom('items').select('key').where('project', '=', project);
  for (const { key } of await storage.run(documents.where('key', 'like', 'file/docs/%')))
    if (hashes.includes(String(await sha256(key)).slice(0, 32))) keys.push(key);
  return keys.flatMap((key) => [
    storage.sql.deleteFrom('items').where('project', '=', project).where('key', '=', key),
    storage.sql
      .updateTable('audit')
      .set({ detail: sql`replace(detail, ${key}, 'file/docs/[forgotten]')` })
      .where('project', '=', project)
      .where(sql<boolean>`replace(detail, ${key}, '') <> detail`),
  ]);
}
