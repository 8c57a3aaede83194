// Runs a base's sync with its team and with its user's other machines, and reports the status of both.
import { openMemoryService } from '../memory/index.ts';
import { toCtxosError } from '../platform/index.ts';
import { migratePersonalState } from '../session/index.ts';
import { formatCount } from '../text/index.ts';
import { type Base, hasReplica, type OperationContext, withNamedLock } from '../workspace/index.ts';
import { HubClient } from './client.ts';
import { keyToId, serializeSharedMemory } from './collections/memories.ts';
import { listOpenConflicts } from './conflicts.ts';
import { readConnection, requireSharedConnection } from './connection.ts';
import type { SyncEngine } from './engine.ts';
import { adoptTeamConnection, type PersonalBase, placeBases } from './personal/base-list.ts';
import { DeferredItems, formatDeferredNotice } from './personal/deferred-items.ts';
import { type PersonalLink, readPersonalLink } from './personal/link.ts';
import { hasCurrentVersion } from './personal/own-memories.ts';
import { SealedHubClient } from './personal/sealed-client.ts';
import { listReplicas, REPLICA_KINDS, Replica } from './replica.ts';
import type { ReplicaStatus } from './replica-status.ts';
import { createSyncSession, runSyncSession } from './session.ts';

export interface SyncResult {
  pulled: number;
  pushed: number;
  conflicts: number;
  /** One message for each item or base that was skipped. */
  readonly problems: string[];
  /** The number of local changes that a reader's token cannot push. */
  unsentCount: number;
  /** The bases of the user's other machines that this sync gave a directory here. */
  readonly placedBases: { readonly root: string; readonly placement: NonNullable<PersonalBase['placement']> }[];
}

export interface SyncStatus extends Pick<ReplicaStatus, 'user' | 'role' | 'syncedAt' | 'failure'> {
  readonly mode: 'shared' | 'local';
  readonly url: string;
  readonly project: string;
  readonly pendingKeys: readonly string[];
  readonly conflicts: number;
  /** The number of unapproved and sensitive memories that stay on this machine. It is 0 if the machine is linked. */
  readonly heldCount: number;
  /** Set if items from the user's other machines are not applied here. */
  readonly deferredNotice: string | undefined;
}

export interface LinkStatus extends Pick<ReplicaStatus, 'syncedAt' | 'failure'> {
  readonly url: string;
}

export const createSyncResult = (): SyncResult => ({
  pulled: 0,
  pushed: 0,
  conflicts: 0,
  problems: [],
  unsentCount: 0,
  placedBases: [],
});

export function addEngineCounts(result: SyncResult, { counts, problems }: SyncEngine): void {
  result.pulled += counts.pulled;
  result.pushed += counts.pushed;
  result.problems.push(...problems);
}

export function addPlacedBases(result: SyncResult, bases: readonly PersonalBase[]): void {
  for (const { base, placement } of bases) if (placement) result.placedBases.push({ root: base.root, placement });
}

/** Counts the open conflicts of `base` and of the vault. */
export const countConflicts = (base: Base, kinds = REPLICA_KINDS) =>
  listReplicas(base, kinds).flatMap(listOpenConflicts).length;

/** Lists the keys that await a push, except the signing key, which is not the user's content. */
const listPendingContentKeys = async (engine: SyncEngine) =>
  (await engine.listPendingKeys()).filter((key) => !key.startsWith('key/'));

/** Reports the changes that neither the team's hub nor the personal replica has. Call it after the latter is updated. */
export async function reportUnsentItems(callerContext: OperationContext, result: SyncResult): Promise<void> {
  const { base } = callerContext;
  const connection = readConnection(base);
  if (!connection) return;
  const { context, replica, engine } = await createSyncSession(callerContext, 'team');
  const personalReplica = new Replica(base, 'personal');
  const catalog = (await openMemoryService(context)).stores.find(({ scope }) => scope === 'base')?.catalog;
  const itemCount = (await listPendingContentKeys(engine)).filter((key) => {
    const stored = key.startsWith('memory/') ? catalog?.getById(keyToId(key)) : undefined;
    return stored ? !hasCurrentVersion(personalReplica, stored) : personalReplica.get(key)?.state !== 'forgotten';
  }).length;
  if (itemCount === 0) return;
  const reason = !connection.isShared
    ? 'this base is disconnected. Run `ctxos hub connect` there'
    : replica.status.role === 'reader'
      ? 'the token is read-only'
      : 'the latest changes are not pushed yet. Run `ctxos sync` there';
  result.problems.push(
    `${base.root}: ${formatCount(itemCount, 'item')} left out. Shared items reach your other machines through the team's hub, and ${reason}.`,
  );
}

/** Reports the items from the user's other machines that `base` has not applied. */
export function reportDeferredItems(base: Base, result: SyncResult): void {
  const replica = new Replica(base, 'personal');
  const itemCount = replica.status.deferredHashes ? new DeferredItems(base, replica).pruneDelivered() : 0;
  if (itemCount > 0) result.problems.push(`${base.root}: ${formatDeferredNotice(itemCount)}`);
}

async function syncTeam(context: OperationContext, result: SyncResult): Promise<void> {
  const hub = new HubClient(requireSharedConnection(context.base));
  const session = await createSyncSession(context, 'team', hub);
  const { replica, engine } = session;
  await migratePersonalState(context.base, replica.status.user ?? (await hub.pullHead()).user);
  await runSyncSession(session, hub);
  addEngineCounts(result, engine);
  if (replica.status.role === 'reader') result.unsentCount += (await listPendingContentKeys(engine)).length;
}

/** Syncs the base `baseId`, or else the vault and the list of bases. */
async function syncPersonal(
  context: OperationContext,
  link: PersonalLink,
  result: SyncResult,
  baseId?: string,
): Promise<void> {
  const hub = new SealedHubClient(link, baseId);
  const session = await createSyncSession(context, baseId ? 'personal' : 'vault', hub);
  await runSyncSession(session, hub);
  addEngineCounts(result, session.engine);
}

/** The personal sync comes first, so that the team's version of a memory finds an up-to-date private copy. */
async function syncLinkedBase(
  context: OperationContext,
  link: PersonalLink,
  result: SyncResult,
  baseId: string,
): Promise<void> {
  const runPersonalSync = () =>
    withNamedLock(context, 'personalSync', () => syncPersonal(context, link, result, baseId));
  await runPersonalSync();
  if (readConnection(context.base)?.isShared) {
    const countBefore = result.pulled + result.pushed;
    await syncTeam(context, result);
    if (result.pulled + result.pushed > countBefore) await runPersonalSync();
  } else await reportUnsentItems(context, result);
  await withNamedLock(context, 'personalSync', async () => reportDeferredItems(context.base, result));
}

export interface SyncRequest {
  /** Skips the user's other bases, except those that are new on this machine. */
  readonly thisBase?: boolean | undefined;
  /** The parent directory of the bases that are new on this machine. */
  readonly into?: string | undefined;
}

function syncBaseList(context: OperationContext, link: PersonalLink, result: SyncResult, { into }: SyncRequest) {
  return withNamedLock(context, 'personalSync', async () => {
    await syncPersonal(context, link, result);
    const vault = new Replica(context.base, 'vault');
    const bases = placeBases(vault, context.base, into);
    if (bases.some(({ id }) => !vault.get(`base/${id}`))) await syncPersonal(context, link, result);
    for (const personalBase of bases) adoptTeamConnection(vault, personalBase);
    addPlacedBases(result, bases);
    return bases;
  });
}

/** Syncs the base with its team and, on a linked machine, the vault and every base with the user's other machines. */
export async function runSync(context: OperationContext, request: SyncRequest = {}): Promise<SyncResult> {
  const [link, result, { base: currentBase }] = [readPersonalLink(), createSyncResult(), context];
  const bases =
    link &&
    (await syncBaseList(context, link, result, request).catch((error) => {
      // A failure of the personal space must not stop the sync with the team.
      if (!readConnection(currentBase)?.isShared) throw error;
      result.problems.push(`Not synced with your other machines: ${toCtxosError(error).message}`);
    }));
  if (!link || !bases) await withNamedLock(context, 'sync', () => syncTeam(context, result));
  else
    for (const { id, base } of bases) {
      const isCurrent = base.mainRoot === currentBase.mainRoot;
      if (!isCurrent && request.thisBase && new Replica(base, 'personal').status.syncedAt) continue;
      const baseContext = isCurrent ? context : { ...context, base };
      await withNamedLock(baseContext, 'sync', () => syncLinkedBase(baseContext, link, result, id)).catch((error) => {
        if (isCurrent) throw error;
        result.problems.push(`${base.root} was not synced: ${toCtxosError(error).message}`);
      });
      const conflictCount = isCurrent ? 0 : countConflicts(base, ['team', 'personal']);
      if (conflictCount > 0) result.problems.push(`${base.root} has conflicts: run \`ctxos sync conflicts\` there.`);
    }
  return { ...result, conflicts: countConflicts(currentBase) };
}

/** Reads the status of the team's sync without contacting the hub. Returns undefined if the base has no connection. */
export async function readSyncStatus(callerContext: OperationContext): Promise<SyncStatus | undefined> {
  const connection = readConnection(callerContext.base);
  if (!connection) return undefined;
  const { url, project, isShared } = connection;
  const { context, replica, engine } = await createSyncSession(callerContext, 'team');
  const { user, role, syncedAt, failure } = replica.status;
  const pendingKeys = await listPendingContentKeys(engine);
  const memories = readPersonalLink() ? [] : (await openMemoryService(callerContext)).list();
  const heldCount = memories.filter(
    (memory) =>
      memory.scope === 'base' && /^(active|pending)$/.test(memory.status) && serializeSharedMemory(memory) === null,
  ).length;
  const conflicts = countConflicts(context.base);
  const [personalReplica] = listReplicas(context.base, ['personal']);
  const deferredCount = personalReplica ? new DeferredItems(context.base, personalReplica).countOutstanding() : 0;
  return {
    mode: isShared ? 'shared' : 'local',
    url,
    project,
    user,
    role,
    syncedAt,
    failure,
    pendingKeys,
    conflicts,
    heldCount,
    deferredNotice: deferredCount > 0 ? formatDeferredNotice(deferredCount) : undefined,
  };
}

/** Returns undefined if this machine is not linked. */
export function readLinkStatus(base: Base): LinkStatus | undefined {
  const link = readPersonalLink();
  if (!link) return undefined;
  const { status } = new Replica(base, hasReplica(base, 'personal') ? 'personal' : 'vault');
  return {
    url: link.url,
    syncedAt: status.syncedAt,
    failure: new Replica(base, 'vault').status.failure ?? status.failure,
  };
}
