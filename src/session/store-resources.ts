// Exposes the store's files as MCP resources, under the same memory policy as `recall`.
import { readFileSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { isCredentialFile } from '../code/index.ts';
import {
  MANIFEST_FILE,
  type MemoryService,
  OBJECTS_DIRECTORY,
  openRefreshedMemoryService,
  POLICY_DOCUMENT_FILE,
  PolicyDeniedError,
} from '../memory/index.ts';
import { CtxosError, listFilesRecursive, toPosix } from '../platform/index.ts';
import { decodeText, redactSecrets, truncateText } from '../text/index.ts';
import {
  assertEnabled,
  getFileOrigin,
  getStorePath,
  hasStore,
  isRepositoryText,
  type OperationContext,
  refreshRegistration,
  UNTRUSTED_ORIGIN_NOTICES,
} from '../workspace/index.ts';
import { CORE_FILES } from './core-file-templates.ts';

const PAGE_SIZE = 200;
const MAX_FILE_BYTES = 2 ** 20;

const isExposedPath = (path: string) => !/(^|\/)\./.test(path) && !isCredentialFile(path);
const canReadResource = (memoryService: MemoryService, path: string) =>
  path === MANIFEST_FILE || path === POLICY_DOCUMENT_FILE || memoryService.canReadFile(path);
/** Sorts top-level files first and the numerous memory objects last. The key is a digit followed by `path`. */
const getSortKey = (path: string) =>
  `${path.startsWith(`${OBJECTS_DIRECTORY}/`) ? 2 : Number(path.includes('/'))}${path}`;

function openServiceForResources(context: OperationContext): Promise<MemoryService> {
  assertEnabled(context.base);
  refreshRegistration(context.base);
  return openRefreshedMemoryService(context);
}

/** Lists up to `PAGE_SIZE` readable paths after `cursor`. `next` is the cursor of the following page. */
export async function listWorkspaceFiles(
  context: OperationContext,
  cursor = '',
): Promise<{ paths: string[]; next?: string }> {
  if (!hasStore(context.base)) return { paths: [] };
  const memoryService = await openServiceForResources(context);
  const paths: string[] = [];
  for (const key of listFilesRecursive(context.base.storeDir).filter(isExposedPath).map(getSortKey).sort()) {
    if (key <= cursor || !canReadResource(memoryService, key.slice(1))) continue;
    if (paths.length === PAGE_SIZE) return { paths, next: getSortKey(paths.at(-1) ?? '') };
    paths.push(key.slice(1));
  }
  return { paths };
}

export async function readWorkspaceFile(
  context: OperationContext,
  requestedPath: string,
): Promise<{ text: string } | { blob: string }> {
  const { base } = context;
  const memoryService = await openServiceForResources(context);
  // Symbolic links are resolved first, so that the policy applies to the target.
  const absolutePath = getStorePath(base, requestedPath);
  const path = toPosix(relative(base.storeDir, absolutePath));
  const stats = statSync(absolutePath, { throwIfNoEntry: false });
  if (!stats?.isFile() || !isExposedPath(path))
    throw new CtxosError('not_found', `The workspace has no file ${truncateText(requestedPath, 200)}.`);
  const { catalog } = memoryService.getStore('base');
  const memories = [
    catalog.getByPath(path) ?? [],
    catalog.findByBlobHash(path.match(/[0-9a-f]{64}/)?.[0] ?? ''),
  ].flat();
  const ids = memories.map(({ id }) => id);
  if (!canReadResource(memoryService, path)) {
    await memoryService.throwDenial(
      new PolicyDeniedError(
        'policy_denied',
        `The memory policy denies this client access to ${path}. See policy.show.`,
        ids,
      ),
    );
  }
  if (stats.size > MAX_FILE_BYTES)
    throw new CtxosError('too_large', `${path} exceeds 1 MB. Use recall or artifact.read.`);
  await memoryService.recordAudit('read', ids.length > 0 ? ids : [path]);
  const bytes = readFileSync(absolutePath);
  if (bytes.includes(0)) return { blob: bytes.toString('base64') };
  const { text } = redactSecrets(decodeText(bytes));
  const origin = CORE_FILES.some((name) => name === path)
    ? await getFileOrigin(base, path)
    : (await isRepositoryText(base, path))
      ? 'repository'
      : 'own';
  return { text: origin === 'own' ? text : `${UNTRUSTED_ORIGIN_NOTICES[origin]}\n${text.replace(/^(?=.)/gm, '> ')}` };
}
