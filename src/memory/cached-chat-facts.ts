// Reads a chat's facts from the catalog as it is, for hooks. It imports neither the YAML parser nor the code parsers.
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { AnchorResolution } from '../anchors/index.ts';
import { computeSha256, getStatFingerprint, logDebugError, readIfExists } from '../platform/index.ts';
import { type Base, type Caller, getBaseId } from '../workspace/index.ts';
import { MemoryCatalog } from './catalog.ts';
import { type ChatFacts, type FactQuery, selectChatFacts } from './chat-facts.ts';
import {
  type CachedStore,
  computePolicyKey,
  getAnchorFingerprint,
  getAnchorKey,
  type HookCache,
  readHookCache,
  writeHookCache,
} from './hook-cache.ts';
import { isMemoryObjectPath, OBJECTS_DIRECTORY } from './layout.ts';
import { MEMORY_SCOPES, type MemoryScope, type StoredMemory } from './memory.ts';
import { DEFAULT_POLICY } from './policy.ts';
import { MemoryReader, type ReadableStore } from './reader.ts';
import { getStorePaths } from './store-paths.ts';

/**
 * A larger store is compared with its catalog by file count, and by the files of the selected memories. An in-place
 * edit of another file is found by the next search.
 */
const MAX_VERIFIED_FILES = 1000;

/** The catalog or the hook cache is out of date. */
class CacheMissError extends Error {}

function assertCacheHit(condition: unknown): asserts condition {
  if (!condition) throw new CacheMissError();
}

function isFileIndexed({ directory, catalog }: ReadableStore, path: string): boolean {
  const [record, absolutePath] = [catalog.getFileRecord(path), join(directory, path)];
  const stats = lstatSync(absolutePath, { throwIfNoEntry: false });
  if (!record || !stats) return false;
  if (record.stamp !== '' && record.stamp === getStatFingerprint(stats)) return true;
  return stats.isFile() && record.hash === computeSha256(readIfExists(absolutePath) ?? '');
}

/** Lists the paths of the entries below `path`, relative to `directory`. Only names without `.md` are tested with `lstat`. */
function listEntries(directory: string, path: string): string[] {
  return readdirSync(join(directory, path)).flatMap((name) => {
    const entryPath = `${path}/${name}`;
    const isDirectory = !name.endsWith('.md') && lstatSync(join(directory, entryPath)).isDirectory();
    return isDirectory ? listEntries(directory, entryPath) : name.startsWith('.ctxos-') ? [] : entryPath;
  });
}

/** Changes when a file is added to, removed from or replaced in `memory_objects/` or one of its subdirectories. */
function getDirectoryFingerprint(directory: string): string {
  const objectsDirectory = join(directory, OBJECTS_DIRECTORY);
  const names = ['', ...readdirSync(objectsDirectory).filter((name) => !name.endsWith('.md'))];
  return names.map((name) => lstatSync(join(objectsDirectory, name)).mtimeMs).join();
}

/** Throws unless the catalog has the store's files. Returns the directory fingerprint for which that was checked. */
function assertCatalogCurrent(store: ReadableStore, cached: CachedStore, verifiesEveryFile: boolean): string {
  const { catalog, directory } = store;
  assertCacheHit(cached.epoch === catalog.clock.epoch && !lstatSync(directory).isSymbolicLink());
  const fingerprint = getDirectoryFingerprint(directory);
  const isListingUnchanged = fingerprint === cached.directoryFingerprint;
  if (isListingUnchanged && !verifiesEveryFile) return fingerprint;
  assertCacheHit(!catalog.hasUnknownProvenance());
  if (isListingUnchanged && catalog.ranks.countUsable() > MAX_VERIFIED_FILES) return fingerprint;
  const fileCount = catalog.countMemoryFiles();
  const paths = listEntries(directory, OBJECTS_DIRECTORY);
  // Other files, such as a .gitignore, are indexed only by the next full refresh.
  const unindexedCount = paths.filter((path) => !isMemoryObjectPath(path) && !catalog.getFileRecord(path)).length;
  assertCacheHit(paths.length - unindexedCount === fileCount);
  if (fileCount <= MAX_VERIFIED_FILES)
    assertCacheHit(paths.filter(isMemoryObjectPath).every((path) => isFileIndexed(store, path)));
  return fingerprint;
}

function openStore(scope: MemoryScope, base: Base, cached: CachedStore | undefined): ReadableStore {
  const { directory, cacheDir } = getStorePaths(scope, base);
  const policyKey = computePolicyKey(scope, base);
  assertCacheHit(policyKey === undefined || policyKey === cached?.policyKey);
  let catalog: MemoryCatalog | undefined;
  return {
    scope,
    directory,
    policy: policyKey && cached ? cached.policy : DEFAULT_POLICY,
    get catalog() {
      catalog ??= new MemoryCatalog(cacheDir);
      return catalog;
    },
  };
}

function readCachedResolutions(base: Base, cache: HookCache, memory: StoredMemory): AnchorResolution[] {
  return memory.anchors
    .filter((anchor) => memory.scope === 'base' || anchor.base === getBaseId(base.mainRoot))
    .map((anchor) => {
      const cached = cache.anchors[getAnchorKey(anchor)];
      assertCacheHit(cached && cached.fingerprint === getAnchorFingerprint(base, anchor, cached.movedTo));
      return { anchor: cached.movedTo ?? anchor, state: cached.state };
    });
}

/** Returns the result of `query`, or undefined if a cache is out of date, in which case call `loadChatFacts`. */
export async function readCachedChatFacts(
  base: Base,
  caller: Caller,
  query: FactQuery,
): Promise<ChatFacts | undefined> {
  try {
    const cache = readHookCache(base);
    const storesByScope = {
      base: openStore('base', base, cache.stores.base),
      personal: openStore('personal', base, cache.stores.personal),
    };
    const reader = new MemoryReader({ base, caller, writable: true, longLived: false }, storesByScope);
    reader.stores = MEMORY_SCOPES.map((scope) => storesByScope[scope])
      .filter(({ directory }) => existsSync(join(directory, OBJECTS_DIRECTORY)))
      .reverse();
    for (const store of reader.stores) {
      const cached = cache.stores[store.scope];
      assertCacheHit(cached);
      const directoryFingerprint = assertCatalogCurrent(store, cached, query.kind !== 'anchored');
      if (directoryFingerprint === cached.directoryFingerprint) continue;
      cache.stores[store.scope] = { ...cached, directoryFingerprint };
      writeHookCache(base, cache);
    }
    return await selectChatFacts(reader, query, (memory) => {
      assertCacheHit(isFileIndexed(storesByScope[memory.scope], memory.path));
      return readCachedResolutions(base, cache, memory);
    });
  } catch (error) {
    // Any other error, such as a corrupt catalog, is handled or reported by `loadChatFacts`.
    if (!(error instanceof CacheMissError)) logDebugError(error);
    return undefined;
  }
}
