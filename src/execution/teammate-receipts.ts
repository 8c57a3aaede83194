import { redactSecrets } from '../text/index.ts';
import { type Base, hasReplica, openReplicaDatabase } from '../workspace/index.ts';
import type { Receipt } from './receipt.ts';
import { hasValidSignature } from './run-store.ts';

/**
 * Lists the synced receipts for the command of `checkpoint`, each with the user who pushed it. A receipt counts only
 * if the same user published its signing key. Sync validates each body before it stores it.
 */
export function listTeammateReceipts(
  base: Base,
  checkpoint: { readonly id: string; readonly command: string; readonly cwd?: string | undefined },
): { receipt: Receipt; by: string }[] {
  if (!hasReplica(base)) return [];
  const database = openReplicaDatabase(base);
  const command = redactSecrets(checkpoint.command.trim()).text;
  const rows = database.all<{ body: string; author: string }>(
    'SELECT body, author FROM known WHERE key >= ?1 AND key < ?1 || char(1114111) AND body IS NOT NULL',
    `receipt/${checkpoint.id}/`,
  );
  const ownsKey = (author: string, publicKey: string) =>
    database.get("SELECT 1 FROM known WHERE key = ? AND state = 'live' AND author = ?", `key/${publicKey}`, author);
  return rows
    .map(({ body, author }) => ({ receipt: JSON.parse(body) as Receipt, by: author }))
    .filter(({ receipt }) => receipt.command === command && receipt.cwd === (checkpoint.cwd ?? ''))
    .filter(({ receipt, by }) => ownsKey(by, receipt.publicKey) && hasValidSignature(receipt, receipt.publicKey));
}
