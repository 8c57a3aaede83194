import { ignoreErrors, retryOnCacheCorruption } from '../platform/index.ts';
import { archiveOverwrittenFiles, ignoreDetachedStore, isRepositoryText, withNamedLock } from '../workspace/index.ts';
import { putMemories } from './bulk-put.ts';
import { MANIFEST_FILE } from './layout.ts';
import type { Memory, MemoryScope } from './memory.ts';
import { PolicyDeniedError } from './policy-denied-error.ts';
import { loadStorePolicy } from './policy-loader.ts';
import { type MemoryAccessContext, MemoryReader } from './reader.ts';
import { loadMemoryCodec, MemoryStore } from './store.ts';
import { MemoryWriter, type PutOptions, type PutResult, type WritableMemory } from './writer.ts';

/** The entry point for all reads and writes of memory by one caller. */
export class MemoryService extends MemoryReader implements WritableMemory {
  async write<T>(event: string, callback: (writer: MemoryWriter) => T, bulkScope?: MemoryScope): Promise<T> {
    const writer = new MemoryWriter(this, await loadMemoryCodec());
    try {
      return await withNamedLock(this.access, 'memory', () => {
        this.discoverStores();
        return bulkScope ? this.getStore(bulkScope).runBulkWrite(() => callback(writer)) : callback(writer);
      });
    } catch (error) {
      if (error instanceof PolicyDeniedError) await this.throwDenial(error);
      throw error;
    } finally {
      if (writer.changedIds.size > 0) await this.recordAudit(event, [...writer.changedIds]);
    }
  }

  put(memories: readonly Memory[], options: PutOptions = {}): Promise<PutResult> {
    return putMemories(this, memories, options);
  }

  remove(ids: readonly string[]): Promise<string[]> {
    return this.write('remove', (writer) => ids.filter((id) => writer.remove(id)));
  }
}

async function loadMemoryService(access: MemoryAccessContext): Promise<MemoryService> {
  const { base } = access;
  const storesByScope = { base: new MemoryStore('base', base), personal: new MemoryStore('personal', base) };
  const memoryService = new MemoryService(access, storesByScope);
  memoryService.discoverStores();
  if (access.writable) {
    ignoreErrors(() => ignoreDetachedStore(base));
    ignoreErrors(() => archiveOverwrittenFiles(base));
  }
  // The policy of a deleted store still governs personal memory, imported chats and new writes.
  for (const store of Object.values(storesByScope)) {
    // Throws if the store is a symbolic link, which a clone could point at another base's store.
    if (memoryService.stores.includes(store)) store.resolvePath(store.directory);
    const { policy, isLastKnown } = await loadStorePolicy(store);
    // A shared manifest that is repository text cannot make its store searchable from the user's other bases.
    const isSharedMeshEnabled = store.scope === 'base' && policy.mesh && policy.ownership !== 'personal';
    const isMeshUntrusted = isSharedMeshEnabled && (await isRepositoryText(base, MANIFEST_FILE));
    store.policy = isMeshUntrusted ? { ...policy, mesh: false } : policy;
    store.isPolicyLastKnown = isLastKnown;
  }
  for (const store of memoryService.stores) await store.refresh(access.longLived);
  return memoryService;
}

/** Opens the base's store and the personal store, synchronized with their files. It creates no store. */
export function openMemoryService(access: MemoryAccessContext): Promise<MemoryService> {
  return retryOnCacheCorruption(() => loadMemoryService(access));
}
