import { join } from 'node:path';
import { writeAtomic } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { hasStore, type OperationContext, withNamedLock, writeStoreFile } from '../workspace/index.ts';
import { unshareStore } from './git-sharing.ts';
import { MANIFEST_FILE } from './layout.ts';
import { refreshDerivedState } from './maintenance.ts';
import { type ManifestSetting, restoreLastKnownRules, updateManifestText } from './manifest.ts';
import type { MemoryScope } from './memory.ts';
import { refreshPolicyDocument } from './policy-document.ts';
import { type MemoryService, openMemoryService } from './service.ts';
import { MemoryStore } from './store.ts';

/** Writes `settings` to the manifest, then applies the new policy to file names, the digest and the git ignore rules. */
export async function applyManifestSettings(
  context: OperationContext,
  settings: readonly ManifestSetting[],
  scope: MemoryScope = 'base',
): Promise<MemoryService> {
  const { base } = context;
  const store = new MemoryStore(scope, base);
  const isChanged = await withNamedLock(context, 'memory', () => {
    const originalText = readText(store.resolvePath(MANIFEST_FILE));
    const path = join(store.directory, MANIFEST_FILE);
    const effectiveText = restoreLastKnownRules(originalText, readText(store.lastManifestPath), path);
    const updatedText = updateManifestText(effectiveText, settings, path);
    store.ensureDirectory();
    if (updatedText === originalText) return false;
    if (scope === 'base') writeStoreFile(base, MANIFEST_FILE, updatedText);
    else writeAtomic(store.resolvePath(MANIFEST_FILE), updatedText);
    return true;
  });
  const memoryService = await openMemoryService(context);
  const changedKeys = new Set(settings.flatMap(([[name], value]) => (value === undefined ? [] : String(name))));
  if (isChanged) await memoryService.recordAudit('policy', [], [...changedKeys].join());
  if (scope === 'base') await refreshPolicyDocument(base, memoryService.policy, true);
  if (hasStore(base) && memoryService.policy.ownership === 'personal') unshareStore(base);
  await refreshDerivedState(context, memoryService);
  return memoryService;
}
