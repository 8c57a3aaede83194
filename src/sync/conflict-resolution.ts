import { openMemoryService } from '../memory/index.ts';
import { CtxosError } from '../platform/index.ts';
import { listChangedLines, truncateText } from '../text/index.ts';
import { isPerson, type OperationContext, withNamedLock } from '../workspace/index.ts';
import { closeConflict, listOpenConflicts, type SyncConflict } from './conflicts.ts';
import { listReplicas, REPLICA_KINDS, type Replica } from './replica.ts';
import { createSyncSession } from './session.ts';

export interface ConflictDetails extends Omit<SyncConflict, 'lines'> {
  /** The version on the hub. */
  readonly current: string;
  /** The version that lost the merge. */
  readonly other: string;
  readonly diff: string[];
}

/** Lists the open conflicts, except those on memories that the policy hides from the caller. */
async function listVisibleConflicts(context: OperationContext): Promise<(SyncConflict & { replica: Replica })[]> {
  const conflicts = listReplicas(context.base, REPLICA_KINDS).flatMap((replica) =>
    listOpenConflicts(replica).map((conflict) => ({ ...conflict, replica })),
  );
  const memoryService = await openMemoryService(context);
  const canRead = (subject: string) =>
    !subject.startsWith('memory/') || memoryService.get(subject.slice('memory/'.length));
  return conflicts.filter(({ subject }) => isPerson(context.caller) || canRead(subject));
}

export async function listConflictDetails(context: OperationContext): Promise<ConflictDetails[]> {
  return (await listVisibleConflicts(context)).map(({ id, subject, by, clashes, lines, replica }) => {
    const [current, other] = [replica.get(subject)?.body ?? '', lines.join('\n')];
    return { id, subject, by, clashes, current, other, diff: listChangedLines(current, other) };
  });
}

/** Closes conflict `id`. If `keep` is `other`, the losing version replaces the local item, and the next sync pushes it. */
export function resolveSyncConflict(
  { id, keep }: { id: string; keep: 'current' | 'other' },
  context: OperationContext,
) {
  return withNamedLock(context, 'sync', async () => {
    const conflict = (await listVisibleConflicts(context)).find((candidate) => candidate.id === id);
    if (!conflict)
      throw new CtxosError('not_found', `There is no conflict ${truncateText(id, 40)}. sync.conflicts lists them.`);
    const { subject, lines } = conflict;
    if (/^(memory|setting)\//.test(subject) && !isPerson(context.caller))
      throw new CtxosError(
        'people_only',
        `Memory and policy are approved by people. Ask the user to run \`ctxos sync settle ${id}\`.`,
      );
    const { replica, collections, reconciler } = await createSyncSession(context, conflict.replica.kind);
    const collection = collections.find(({ name }) => subject.startsWith(`${name}/`));
    if (keep === 'other') {
      const body = lines.join('\n');
      collection?.validate(subject, body);
      // Choosing a version of a memory that a teammate made sensitive shares it again.
      if (replica.get(subject)?.withdrawn) replica.setWithheld(subject, true);
      await reconciler.mergeCheckouts();
      await collection?.update?.([subject], () => body);
    }
    closeConflict(replica, id);
    return { id, subject, keep };
  });
}
