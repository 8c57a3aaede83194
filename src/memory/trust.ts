import { lstatSync } from 'node:fs';
import { readIfExists } from '../platform/index.ts';
import {
  getStorePath,
  listTrackedStoreFiles,
  loadProvenance,
  type OperationContext,
  writeBackup,
} from '../workspace/index.ts';
import { isMemoryObjectPath } from './layout.ts';
import { refreshDerivedState } from './maintenance.ts';
import { openMemoryService } from './service.ts';

/** Trusts the current content of the memories and documents that came with the repository. Returns their paths. */
export async function trustRepositoryFiles(context: OperationContext): Promise<string[]> {
  const { base } = context;
  const { catalog } = (await openMemoryService(context)).getStore('base');
  const provenance = await loadProvenance(base);
  const trustedPaths = [...(await listTrackedStoreFiles(base))].filter((path) => {
    const isStatement = isMemoryObjectPath(path) || /^docs\/.*\.md$/.test(path);
    const bytes =
      isStatement &&
      lstatSync(getStorePath(base, path), { throwIfNoEntry: false })?.isFile() &&
      readIfExists(getStorePath(base, path));
    if (!bytes || !provenance.isRepositoryText(path, bytes)) return false;
    // A file that equals its backup is the user's own. The next refresh classifies it again.
    writeBackup(base, path, bytes);
    catalog.setProvenanceKnown(path, false);
    return true;
  });
  await refreshDerivedState(context, await openMemoryService(context));
  return trustedPaths;
}
