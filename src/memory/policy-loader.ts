// Loads a store's policy. A missing, empty or invalid manifest never widens access.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CtxosError, createCache, ensurePrivateDirectory, ignoreErrors, writeAtomic } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { MANIFEST_FILE } from './layout.ts';
import type { ParsedManifest } from './manifest.ts';
import { DEFAULT_POLICY, type MemoryPolicy } from './policy.ts';
import type { MemoryStore } from './store.ts';

const MAX_CACHED_MANIFESTS = 200;
const manifestCache = createCache<ParsedManifest>(MAX_CACHED_MANIFESTS);

async function parseCachedManifest(text: string, path: string): Promise<ParsedManifest> {
  // The manifest parser is loaded on demand because it imports yaml and zod, which would slow down every hook.
  const manifest = manifestCache.get(text) ?? (await import('./manifest.ts')).parseManifestDeclarations(text, path);
  manifestCache.set(text, manifest);
  return manifest;
}

interface LoadedPolicy {
  readonly policy: MemoryPolicy;
  /** True if the manifest is missing or declares no rule, so `policy` comes from the last manifest that did. */
  readonly isLastKnown: boolean;
}

/** Reads the policy of `store`, and records its manifest in the home. Throws `bad_manifest` if it is invalid. */
export async function loadStorePolicy(store: MemoryStore): Promise<LoadedPolicy> {
  const { lastManifestPath } = store;
  const path = join(store.directory, MANIFEST_FILE);
  const text = existsSync(path) ? readText(store.resolvePath(MANIFEST_FILE)) : undefined;
  const manifest = text === undefined ? undefined : await parseCachedManifest(text, path);
  const lastText = readText(lastManifestPath);

  if (lastText !== undefined && !manifest?.declarations.ownership) {
    const { policy } = await parseCachedManifest(lastText, lastManifestPath);
    if (Object.keys(manifest?.declarations ?? {}).length === 0) {
      // The provenance of a missing manifest is unknown, so it cannot make a shared store searchable.
      return { policy: { ...policy, mesh: policy.mesh && policy.ownership === 'personal' }, isLastKnown: true };
    }
    if (policy.ownership !== 'personal') {
      throw new CtxosError(
        'bad_manifest',
        `${path} is invalid: ownership is missing, and was ${policy.ownership}. Memory is unavailable until it is fixed.`,
      );
    }
  }
  if (text !== undefined && text !== lastText && Object.keys(manifest?.declarations ?? {}).length > 0) {
    ignoreErrors(() => {
      ensurePrivateDirectory(dirname(lastManifestPath));
      writeAtomic(lastManifestPath, text);
    });
  }
  return { policy: manifest?.policy ?? DEFAULT_POLICY, isLastKnown: false };
}
