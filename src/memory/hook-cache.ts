// The results that a hook cannot compute without the YAML parser or the code parsers. It contains no memory text.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Anchor, AnchorResolution } from '../anchors/index.ts';
import { computeSha256, ignoreAccessErrors } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { type Base, readStateJson, writeStateJson } from '../workspace/index.ts';
import { MANIFEST_FILE } from './layout.ts';
import type { MemoryScope } from './memory.ts';
import { DEFAULT_POLICY, type MemoryPolicy } from './policy.ts';
import { getStorePaths } from './store-paths.ts';

export interface CachedStore {
  /** The result of `computePolicyKey` for which `policy` was loaded. */
  readonly policyKey: string;
  readonly policy: MemoryPolicy;
  /** The epoch of the catalog, which changes when it is rebuilt. */
  readonly epoch: string;
  /** The modification times of the store's directories when its catalog was last known to be current. */
  readonly directoryFingerprint?: string;
}

interface CachedAnchor {
  readonly state: AnchorResolution['state'];
  /** Set if the target has moved. */
  readonly movedTo?: Anchor | undefined;
  /** The result of `getAnchorFingerprint` for which `state` was computed. */
  readonly fingerprint: string;
}

export interface HookCache {
  readonly stores: Partial<Record<MemoryScope, CachedStore>>;
  /** By `getAnchorKey`, oldest first. */
  readonly anchors: Record<string, CachedAnchor>;
}

/** Change the number when the catalog's schema or this format changes. */
const getHookCachePath = (base: Base) => join(base.stateDir, 'hook-memory-1.json');

export const readHookCache = (base: Base): HookCache =>
  readStateJson<HookCache>(getHookCachePath(base)) ?? { stores: {}, anchors: {} };

export const writeHookCache = (base: Base, cache: HookCache) => writeStateJson(getHookCachePath(base), cache);

/** Hashes the texts that determine the policy of `scope`. Returns undefined if the default policy applies. */
export function computePolicyKey(scope: MemoryScope, base: Base): string | undefined {
  const { directory, lastManifestPath } = getStorePaths(scope, base);
  const manifestPath = join(directory, MANIFEST_FILE);
  const stats = lstatSync(manifestPath, { throwIfNoEntry: false });
  // A link is not read here, and gets a key that never matches.
  const manifestText = stats && (stats.isFile() ? readText(manifestPath) : String(Math.random()));
  const lastText = readText(lastManifestPath);
  if (manifestText === undefined && lastText === undefined) return undefined;
  return computeSha256(JSON.stringify([manifestText, lastText, DEFAULT_POLICY])).slice(0, 24);
}

export const getAnchorKey = ({ path, symbol, hash }: Anchor) =>
  computeSha256(`${path}\0${symbol}\0${hash}`).slice(0, 16);

/** Returns the stat fingerprints of the anchor's file and of the file that its target moved to. */
export function getAnchorFingerprint(base: Base, anchor: Anchor, movedTo: Anchor | undefined): string {
  return [anchor, ...(movedTo ? [movedTo] : [])]
    .map(({ path }) => ignoreAccessErrors(() => lstatSync(join(base.root, path), { throwIfNoEntry: false })))
    .map((stats) => (stats?.isDirectory() ? 'directory' : `${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`))
    .join();
}

/** Returns the policy of `base`, or undefined if the cache has none for its current manifest. */
export function readCachedPolicy(base: Base): MemoryPolicy | undefined {
  const policyKey = computePolicyKey('base', base);
  if (policyKey === undefined) return DEFAULT_POLICY;
  const cached = readHookCache(base).stores.base;
  return cached?.policyKey === policyKey ? cached.policy : undefined;
}
