import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Memory, MemoryScope, MemoryService, Sensitivity, StoredMemory } from '../../memory/index.ts';
import { CtxosError, followLinks, generateId, isWithin, resolveContainedPath } from '../../platform/index.ts';
import { getAppTransferDirectory, type OperationContext, recordUsageEvent } from '../../workspace/index.ts';
import { exportLedger } from '../ledger.ts';

export interface ExportRequest {
  /** The output path, relative to the caller's directory. */
  readonly file?: string | undefined;
  readonly type?: readonly string[] | undefined;
  readonly scope: readonly MemoryScope[];
  readonly sensitivity: readonly Sensitivity[];
  /** Includes the memories that await review. */
  readonly pending: boolean;
  /** Includes the imported chat turns. */
  readonly chats: boolean;
  /** The receiver's terms: whether it may update and share the memories, and until when it may retain them. */
  readonly update: boolean;
  readonly share: boolean;
  readonly retainUntil?: string | undefined;
  /** The maximum size of an instruction file, in tokens. */
  readonly budget?: number | undefined;
  readonly force: boolean;
  readonly dryRun: boolean;
}

export const NO_SHARING_REASON = 'its sender does not let it be passed on';

function getFilterReason({ type, scope, sensitivity }: ExportRequest, memory: Memory): string | undefined {
  if (!scope.includes(memory.scope)) return `${memory.scope} scope (--scope)`;
  if (!sensitivity.includes(memory.sensitivity)) return `${memory.sensitivity} (--sensitivity)`;
  if (type && !type.some((typeName) => typeName.toLowerCase() === memory.type.toLowerCase())) return 'another type';
  return memory.terms?.share === false ? NO_SHARING_REASON : undefined;
}

/** Returns the memories that pass the filters and `getWithholdReason`, and the number withheld for each reason. */
export function selectMemoriesForExport(
  memoryService: MemoryService,
  request: ExportRequest,
  getWithholdReason: (memory: StoredMemory) => string | undefined,
) {
  const allMemories = memoryService.list();
  const types = new Set([
    ...Object.keys(memoryService.policy.types),
    ...allMemories.map(({ type }) => type.toLowerCase()),
  ]);
  const unknownType = request.type?.find((type) => !types.has(type.toLowerCase()));
  if (unknownType)
    throw new CtxosError(
      'bad_input',
      `There is no type ${unknownType}. Repeat --type with any of ${[...types].join(', ')}.`,
    );
  const withheld: Record<string, number> = {};
  const memories = allMemories.filter((memory) => {
    const reason = getFilterReason(request, memory) ?? getWithholdReason(memory);
    if (reason) withheld[reason] = (withheld[reason] ?? 0) + 1;
    return !reason;
  });
  return { memories, withheld };
}

export const formatWithheldCounts = (withheld: Record<string, number>) =>
  Object.entries(withheld).map(([reason, itemCount]) => `Left out ${itemCount}: ${reason}`);

export const createNothingToExportError = (withheld: Record<string, number>) =>
  new CtxosError(
    'nothing_to_export',
    ['There is nothing to export', ...formatWithheldCounts(withheld)].join('. ').concat('.'),
  );

/** Resolves `inputPath` through symbolic links. A link inside the base must not redirect the write outside it. */
export function resolveOutputPath({ base, cwd }: OperationContext, inputPath: string): string {
  const path = resolve(cwd, inputPath);
  return isWithin(base.root, path) ? resolveContainedPath(base.root, path).absolute : followLinks(path);
}

export function resolveNewZipPath(context: OperationContext, inputPath: string | undefined, force: boolean): string {
  if (!inputPath || !/\.zip$/i.test(inputPath))
    throw new CtxosError('bad_input', "Name the bundle FILE.zip. For another tool's file, use export --to.");
  const path = resolveOutputPath(context, inputPath);
  if (!existsSync(dirname(path)))
    throw new CtxosError('not_found', `There is no directory ${dirname(path)}. Create it first.`);
  if (existsSync(path) && !force)
    throw new CtxosError('exists', `${inputPath} already exists. Choose another name, or add --force.`);
  return path;
}

/** Records the export of `memories` to `path`, so that `forget` can name the copy. */
export async function recordExport(
  memoryService: MemoryService,
  path: string,
  memories: readonly Memory[],
  chats?: readonly string[],
): Promise<void> {
  const { base } = memoryService.access;
  const ids = memories.map(({ id }) => id);
  const scope = memories.some((memory) => memory.scope === 'personal') ? 'personal' : 'base';
  const isDownload = dirname(path) === followLinks(getAppTransferDirectory(base));
  const location = isDownload ? `${basename(path)} (downloaded from the app)` : path;
  exportLedger.save(base, { id: generateId('e', 6), at: new Date().toISOString(), path: location, scope, ids, chats });
  await memoryService.recordAudit('export', ids);
  recordUsageEvent(base, { kind: 'transfer', action: 'export', moved: ids.length, failed: 0 });
}
