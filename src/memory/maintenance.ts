import { computeSha256, logDebugError } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { hasBackupMarker, hasStore, type OperationContext, publishEvent, withNamedLock } from '../workspace/index.ts';
import { updateBlobVisibility } from './artifacts.ts';
import { buildDigestLines } from './digest.ts';
import { shareStore } from './git-sharing.ts';
import { refreshPolicyDocument } from './policy-document.ts';
import { type MemoryService, openMemoryService } from './service.ts';

const MIN_DEFERRED_STORE_SIZE = 1000;
const REFRESH_DELAY_MS = 100;

// The maintenance cache key is `<catalog cursor> <policy hash> <UTC date>`. The date is included because of expiry.
const hashPolicy = (memoryService: MemoryService) =>
  computeSha256(JSON.stringify([memoryService.policy, memoryService.getStore('base').isPolicyLastKnown])).slice(0, 16);
const getUtcDate = () => new Date().toISOString().slice(0, 10);

export async function refreshDigest(context: OperationContext, memoryService: MemoryService): Promise<void> {
  const lines = buildDigestLines(memoryService);
  const hasDigestFile = readText(memoryService.getStore('base').resolvePath('MEMORY.md')) !== undefined;
  if (lines.length > 0 || hasDigestFile) await publishEvent(context, 'DigestChanged', { lines });
}

function digestCitesExpiredMemory(memoryService: MemoryService): boolean {
  const citedIds = readText(memoryService.getStore('base').resolvePath('MEMORY.md'))?.match(/(?<=\[)m_\w+/g) ?? [];
  return citedIds.some((id) => memoryService.get(id)?.status === 'expired');
}

async function runMaintenance(
  context: OperationContext,
  memoryService: MemoryService,
  afterWrite: boolean,
): Promise<void> {
  const store = memoryService.getStore('base');
  const [cursor, policyHash, day] = store.catalog.maintenanceKey.split(' ');
  const changes = store.getChangesSince(policyHash === hashPolicy(memoryService) ? cursor : undefined);
  // A manual edit or an ownership change can change whether a file needs the `.local` suffix.
  const misplaced = changes.changed.filter((memory) => store.getMemoryPath(memory, memory.path) !== memory.path);
  const movable = misplaced.filter(({ fromRepository }) => !fromRepository);
  if (movable.length > 0 || changes.changed.some(({ file }) => file)) {
    await memoryService.write('refile', (writer) => {
      for (const memory of movable.flatMap(({ id }) => store.catalog.getById(id) ?? []))
        writer.saveUnchecked(memory, false);
      for (const memory of changes.changed) updateBlobVisibility(memoryService, memory);
    });
  }
  // A read after a pull must not modify a shared work tree, unless lines must be removed from the digest.
  const isNewlyShared = memoryService.policy.ownership !== 'personal' && policyHash !== hashPolicy(memoryService);
  const mustRemoveDigestLines =
    changes.removed.length > 0 ||
    movable.length > 0 ||
    isNewlyShared ||
    (day !== getUtcDate() && digestCitesExpiredMemory(memoryService));
  if (afterWrite || mustRemoveDigestLines || memoryService.policy.ownership === 'personal')
    await refreshDigest(context, memoryService);
  if (policyHash !== hashPolicy(memoryService)) await refreshPolicyDocument(context.base, memoryService.policy);
  // Only a manifest that is present can expose the store to git.
  if (memoryService.policy.ownership !== 'personal' && !store.isPolicyLastKnown) shareStore(context.base);
  store.catalog.maintenanceKey = [changes.cursor, hashPolicy(memoryService), getUtcDate()].join(' ');
}

/** Erases memories past the `retain_until` date of their bundle terms. Repository text cannot trigger an erasure. */
async function eraseOverdueMemories(context: OperationContext, memoryService: MemoryService): Promise<void> {
  const overdueMemories = memoryService.stores
    .flatMap(({ catalog }) => catalog.listDueForErasure())
    .filter((memory) => !memory.fromRepository);
  if (overdueMemories.length > 0)
    await publishEvent(context, 'RetentionEnded', { ids: overdueMemories.map(({ id }) => id) });
}

/**
 * Updates the state derived from the memory files: file names, the digest and the git ignore rules. It also erases
 * overdue memories. Call it after `MemoryService.write`.
 */
export async function refreshDerivedState(
  context: OperationContext,
  memoryService: MemoryService,
  afterWrite = true,
): Promise<void> {
  await eraseOverdueMemories(context, memoryService);
  if (!hasStore(context.base)) return;
  const { clock, maintenanceKey } = memoryService.getStore('base').catalog;
  if (maintenanceKey === [`${clock.epoch}:${clock.seq}`, hashPolicy(memoryService), getUtcDate()].join(' ')) return;
  await withNamedLock(context, 'memoryMaintenance', () => runMaintenance(context, memoryService, afterWrite));
}

const pendingRefreshes = new Map<string, NodeJS.Timeout>();

/**
 * Like `refreshDerivedState`, after a write that only added memories. In a server with a large store, whose digest is
 * only a sample, it runs after the reply. If the process ends first, a later call finds the cache key outdated.
 */
export async function refreshAfterAdditions(context: OperationContext, memoryService: MemoryService): Promise<void> {
  const { cacheDir } = context.base;
  if (
    !context.longLived ||
    !hasStore(context.base) ||
    memoryService.getStore('base').catalog.ranks.countUsable() < MIN_DEFERRED_STORE_SIZE
  )
    return refreshDerivedState(context, memoryService);
  clearTimeout(pendingRefreshes.get(cacheDir));
  const runRefresh = async () => {
    pendingRefreshes.delete(cacheDir);
    await refreshDerivedState(context, await openMemoryService(context));
  };
  pendingRefreshes.set(
    cacheDir,
    setTimeout(() => runRefresh().catch(logDebugError), REFRESH_DELAY_MS),
  );
}

/** Opens the service and updates derived state after manual edits, unless ctxos has never written to the store. */
export async function openRefreshedMemoryService(context: OperationContext): Promise<MemoryService> {
  const memoryService = await openMemoryService(context);
  if (context.writable && hasBackupMarker(context.base)) await refreshDerivedState(context, memoryService, false);
  return memoryService;
}
