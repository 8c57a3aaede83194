import type { PullPage } from './protocol.ts';
import type { Replica } from './replica.ts';
import type { ReplicaStatus } from './replica-status.ts';

/** Returns the revocations in `page` that the replica lacks, and the stored ones whose token is active again. */
export function compareRevocations(
  { revocations: stored = [] }: ReplicaStatus,
  { revocations = [], activeTokens = [] }: Pick<PullPage, 'revocations' | 'activeTokens'>,
) {
  return {
    added: revocations.filter((proof) => !stored.includes(proof)),
    lost: stored.filter((proof) => activeTokens.includes(proof.slice(0, proof.indexOf('.')))),
  };
}

export function storeRevocations(replica: Replica, page: PullPage): void {
  const { added } = compareRevocations(replica.status, page);
  if (added.length > 0) replica.updateStatus({ revocations: [...(replica.status.revocations ?? []), ...added] });
}
