// Artifact contents, stored in parts that each fit in a D1 row.
import { sql } from 'kysely';
import { createHttpError } from './errors.ts';
import type { HubStorage } from './storage.ts';

export interface BlobPartKey {
  readonly project: string;
  readonly key: string;
  readonly hash: string;
  readonly part: number;
}

export async function putBlobPart(storage: HubStorage, partKey: BlobPartKey, base64: string): Promise<void> {
  const { project, key } = partKey;
  const forgottenKeyQuery = storage.sql
    .selectFrom('items')
    .select('key')
    .where((expression) => expression.and({ project, key, state: 'forgotten' as const }));
  await storage.run(
    // This no-op update takes the project's row lock, which serializes the upload with a concurrent forget.
    storage.sql.updateTable('projects').set({ head: sql`head` }).where('id', '=', project),
    storage.sql
      .insertInto('blobs')
      .values({ ...partKey, base64 })
      .onConflict((conflict) => conflict.columns(['project', 'key', 'hash', 'part']).doUpdateSet({ base64 })),
    storage.sql.deleteFrom('blobs').where('project', '=', project).where('key', 'in', forgottenKeyQuery),
  );
}

export async function getBlobPart(storage: HubStorage, partKey: BlobPartKey): Promise<string> {
  const [row] = await storage.run(
    storage.sql
      .selectFrom('blobs')
      .select('base64')
      .where((expression) => expression.and(partKey)),
  );
  if (!row)
    throw createHttpError(404, 'not_found', `Part ${partKey.part} of the file for ${partKey.key} does not exist.`);
  return row.base64;
}
