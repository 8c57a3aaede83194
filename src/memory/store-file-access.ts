import { relative } from 'node:path';
import { isWithin, toPosix } from '../platform/index.ts';
import { getEffectiveCaller, hasStore, isPerson, type OperationContext } from '../workspace/index.ts';
import { ARTIFACTS_DIRECTORY, MANIFEST_FILE, OBJECTS_DIRECTORY, POLICY_DOCUMENT_FILE } from './layout.ts';
import { STORE_FILE_CLASSIFICATION } from './policy.ts';
import { PolicyDeniedError } from './policy-denied-error.ts';
import { openMemoryService } from './service.ts';

// Top-level names that agents may not write. The empty name is the store itself; the git files control sharing.
const POLICY_MANAGED_NAMES = new Set([
  '',
  OBJECTS_DIRECTORY,
  ARTIFACTS_DIRECTORY,
  MANIFEST_FILE,
  POLICY_DOCUMENT_FILE,
  '.gitignore',
  '.gitattributes',
  '.local',
]);

/** Throws if the memory policy denies an agent `action` on `absolutePath`. Paths outside the store are always allowed. */
export async function assertStoreFileAccess(
  context: OperationContext,
  absolutePath: string,
  action: 'read' | 'write',
): Promise<void> {
  const { base, caller } = context;
  if (isPerson(getEffectiveCaller(caller)) || !isWithin(base.storeDir, absolutePath)) return;
  const path = toPosix(relative(base.storeDir, absolutePath));
  const [firstSegment = ''] = path.toLowerCase().split('/');
  if (action === 'read' && (firstSegment === MANIFEST_FILE || firstSegment === POLICY_DOCUMENT_FILE || !hasStore(base)))
    return;
  const memoryService = await openMemoryService(context);
  const displayPath = `.agent-context/${path}`;
  if (action === 'write' && POLICY_MANAGED_NAMES.has(firstSegment)) {
    const hint =
      firstSegment === OBJECTS_DIRECTORY || firstSegment === ARTIFACTS_DIRECTORY
        ? 'Use remember, memory.* or artifact.*.'
        : 'Ask the user to change it.';
    await memoryService.throwDenial(
      new PolicyDeniedError('governed_file', `${displayPath} is managed by the memory policy. ${hint}`),
    );
  }
  const isAllowed =
    action === 'read' ? memoryService.canReadFile(path) : memoryService.isAllowed('write', STORE_FILE_CLASSIFICATION);
  if (!isAllowed)
    await memoryService.throwDenial(
      new PolicyDeniedError(
        'policy_denied',
        `The memory policy denies this client ${action} access to ${displayPath}. See policy.show.`,
      ),
    );
}
