import { formatAnchor, getCodeView, resolveAnchor } from '../anchors/index.ts';
import { CtxosError, ignoreErrors, retryOnCacheCorruption } from '../platform/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { isAnchorInBase } from './anchor-status.ts';
import { type ChatFacts, createEmptyChatFacts, type FactQuery, selectChatFacts } from './chat-facts.ts';
import {
  type CachedStore,
  computePolicyKey,
  getAnchorFingerprint,
  getAnchorKey,
  readHookCache,
  writeHookCache,
} from './hook-cache.ts';
import { MEMORY_SCOPES, type MemoryScope, type StoredMemory } from './memory.ts';
import { openMemoryService } from './service.ts';

const MAX_CACHED_ANCHORS = 400;

async function selectAndCacheFacts(context: OperationContext, query: FactQuery): Promise<ChatFacts> {
  const { base } = context;
  // Keys are computed before the read, so that a concurrent change invalidates the cache entry.
  const policyKeys = new Map(MEMORY_SCOPES.map((scope) => [scope, computePolicyKey(scope, base) ?? '']));
  const memoryService = await openMemoryService(context);
  const anchors = new Map(Object.entries(readHookCache(base).anchors));
  const resolveAnchors = (memory: StoredMemory) =>
    Promise.all(
      memory.anchors
        .filter((anchor) => isAnchorInBase(context, memory, anchor))
        .map(async (anchor) => {
          const initialFingerprint = getAnchorFingerprint(base, anchor, undefined);
          const resolution = await resolveAnchor(getCodeView(context), anchor);
          const movedTo = formatAnchor(resolution.anchor) === formatAnchor(anchor) ? undefined : resolution.anchor;
          const fingerprint = movedTo ? getAnchorFingerprint(base, anchor, movedTo) : initialFingerprint;
          anchors.delete(getAnchorKey(anchor));
          anchors.set(getAnchorKey(anchor), { state: resolution.state, movedTo, fingerprint });
          return resolution;
        }),
    );
  const facts = await selectChatFacts(memoryService, query, resolveAnchors);

  const toCachedStore = (scope: MemoryScope): CachedStore => {
    const store = memoryService.getStore(scope);
    const epoch = memoryService.stores.includes(store) ? store.catalog.clock.epoch : '';
    return { policyKey: policyKeys.get(scope) ?? '', policy: { ...store.policy, name: undefined }, epoch };
  };
  if (context.writable && (memoryService.stores.length > 0 || policyKeys.values().some(Boolean))) {
    const stores = { base: toCachedStore('base'), personal: toCachedStore('personal') };
    ignoreErrors(() =>
      writeHookCache(base, { stores, anchors: Object.fromEntries([...anchors].slice(-MAX_CACHED_ANCHORS)) }),
    );
  }
  return facts;
}

/** Synchronizes the stores with their files, and returns the result of `query`. It updates the hooks' cache. */
export async function loadChatFacts(context: OperationContext, query: FactQuery): Promise<ChatFacts> {
  try {
    return await retryOnCacheCorruption(() => selectAndCacheFacts(context, query));
  } catch (error) {
    // An invalid manifest disables memory, but the rest of the brief is still given.
    if (!(error instanceof CtxosError)) throw error;
    return createEmptyChatFacts(context.base, context.caller, `No memories shown: ${error.message}`);
  }
}
