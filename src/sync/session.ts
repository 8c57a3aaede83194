// Assembles the replica, the collections and the engine of one sync.
import { openMemoryService, refreshDerivedState, refreshDigest } from '../memory/index.ts';
import { toCtxosError } from '../platform/index.ts';
import { type Base, hasStore, loadProvenance, type OperationContext, type ReplicaKind } from '../workspace/index.ts';
import type { HubClient } from './client.ts';
import type { SyncCollection } from './collection.ts';
import { createErasedKeyCollection } from './collections/erased-keys.ts';
import { createFileCollection } from './collections/files.ts';
import { createMemoryCollection, fetchArtifacts } from './collections/memories.ts';
import { createReceiptCollection, signingKeyCollection } from './collections/receipts.ts';
import { createRecordCollection } from './collections/records.ts';
import { createConflictCollection } from './conflicts.ts';
import { readConnection } from './connection.ts';
import { SyncEngine } from './engine.ts';
import { createAuthorshipCollection } from './personal/authorship.ts';
import { createBaseListCollection, createConnectionCollection } from './personal/base-list.ts';
import { DeferredItems } from './personal/deferred-items.ts';
import { createOwnChatCollection } from './personal/own-chats.ts';
import { createOwnMemoryCollection } from './personal/own-memories.ts';
import { createSettingCollection } from './personal/settings.ts';
import { Reconciler } from './reconciler.ts';
import { Replica } from './replica.ts';
import { purgeErasedText } from './withdrawal.ts';

/** The documents and plans that came with a clone are left to git. A copy would count as the user's own word. */
const omitRepositoryText = (base: Base, collection: SyncCollection): SyncCollection => ({
  ...collection,
  async read() {
    const [values, { files }, provenance] = [await collection.read(), collection, await loadProvenance(base)];
    const keysByPath = Map.groupBy(values.keys(), (key) => files?.getPath(key) ?? '');
    for (const [path, keys] of keysByPath)
      if (files?.isOwnPath(path) && provenance.isRepositoryText(path)) for (const key of keys) values.delete(key);
    return values;
  },
});

/**
 * Returns the collections in push order. Conflicts come before their subjects, so a losing version reaches the hub before
 * its merge. Files, the most contended, follow the other items of the store.
 */
async function createCollections(
  context: OperationContext,
  replica: Replica,
  problems: Set<string>,
  hub: HubClient | undefined,
): Promise<SyncCollection[]> {
  const { base } = context;
  const createFileCollections = () => [
    createErasedKeyCollection(base, replica),
    createFileCollection(base, replica, problems, 'state'),
    createFileCollection(base, replica, problems, 'file'),
  ];
  if (replica.kind === 'team') {
    const memories = createMemoryCollection(context, replica, hub);
    return [
      createConflictCollection(replica, memories),
      memories,
      createRecordCollection(base, replica),
      signingKeyCollection,
      createReceiptCollection(base, replica),
      ...createFileCollections(),
    ];
  }
  const isVault = replica.kind === 'vault';
  const hasTeam = !isVault && readConnection(base) !== undefined;
  if (!hasTeam && replica.status.deferredHashes) new DeferredItems(base, replica).scheduleMerge();
  // Without a team there are more collections, whose items an earlier pull skipped.
  if (hasTeam !== (replica.status.hasTeam ?? false)) replica.updateStatus({ hasTeam, cursor: 0 });
  const memories = createOwnMemoryCollection(context, replica, {
    hub,
    teamReplica: hasTeam ? new Replica(base) : undefined,
  });
  const common = [
    createConflictCollection(replica, memories),
    createSettingCollection(isVault ? undefined : base),
    memories,
  ];
  if (isVault) return [...common, createBaseListCollection(replica), createConnectionCollection(replica)];
  const authorship = await createAuthorshipCollection(base, replica);
  return [
    ...common,
    authorship,
    ...(hasTeam ? [] : [createRecordCollection(base, replica), ...createFileCollections()]).map((collection) =>
      omitRepositoryText(base, collection),
    ),
    createOwnChatCollection(context, replica),
  ];
}

export async function createSyncSession(callerContext: OperationContext, kind: ReplicaKind, hub?: HubClient) {
  // Sync is exempt from the agent access policy: otherwise an unreadable memory would appear to be deleted.
  const context: OperationContext = {
    ...callerContext,
    caller: { ...callerContext.caller, via: 'system', client: 'sync' },
  };
  const [replica, problems] = [new Replica(context.base, kind), new Set<string>()];
  const collections = await createCollections(context, replica, problems, hub);
  const reconciler = new Reconciler(context.base, replica, collections, problems);
  const engine = new SyncEngine(replica, collections, reconciler, problems);
  if (replica.status.hasTeam)
    engine.onItemsReceived = (items) => new DeferredItems(context.base, replica).recordReceived(items);
  return { context, replica, collections, reconciler, engine };
}

export type SyncSession = Awaited<ReturnType<typeof createSyncSession>>;

/** Call after items are merged. It fetches their artifacts from `blobSource`, and updates what derives from the store. */
export async function finishSyncSession(
  { context, replica, engine }: SyncSession,
  blobSource: Pick<HubClient, 'download'>,
): Promise<void> {
  const memoryService = await openMemoryService(context);
  if (replica.kind !== 'vault') {
    for (const problem of await fetchArtifacts(memoryService, replica, blobSource)) engine.problems.add(problem);
    await refreshDerivedState(context, memoryService);
    if (engine.counts.pulled > 0 && hasStore(context.base)) await refreshDigest(context, memoryService);
  }
  await purgeErasedText(context, replica);
}

/** Pulls, merges and pushes. A failure is stored in the replica's status and rethrown. */
export async function runSyncSession(session: SyncSession, hub: HubClient): Promise<void> {
  const { context, replica, engine } = session;
  try {
    await engine.run(hub, context.progress);
    await finishSyncSession(session, hub);
    replica.updateStatus({ syncedAt: new Date().toISOString(), failure: undefined });
  } catch (error) {
    replica.updateStatus({ failure: toCtxosError(error).message });
    throw error;
  }
}
