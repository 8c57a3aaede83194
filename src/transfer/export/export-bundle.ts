import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { formatAnchor } from '../../anchors/index.ts';
import {
  formatMemory,
  getBlobPaths,
  getSharedMemoryPath,
  getTypeRule,
  listExistingArchives,
  type MemoryPolicy,
  type MemoryService,
  openMemoryService,
  readArtifactBytes,
  type StoredMemory,
  sanitizeMemory,
  toArtifact,
} from '../../memory/index.ts';
import { CtxosError, listFilesRecursive, VERSION, writeAtomic } from '../../platform/index.ts';
import { decodeText, formatCount } from '../../text/index.ts';
import { getStorePath, hasStore, loadProvenance, type OperationContext } from '../../workspace/index.ts';
import {
  ARTIFACT_INDEX_FILE,
  BUNDLE_FORMAT_NAME,
  BUNDLE_FORMAT_VERSION,
  BUNDLE_STORE_PREFIX,
  type BundleManifest,
  CHATS_FILE,
  hasRestrictiveTerms,
  MEMORY_INDEX_FILE,
} from '../bundle/format.ts';
import { isMergeablePath, VersionHistory } from '../bundle/version-history.ts';
import { packBundle, toJsonBuffer } from '../bundle/write.ts';
import { mergeStricterTerms } from '../import/import-store.ts';
import { isPortableStoreFile, sanitizeForTransfer } from '../portable-files.ts';
import {
  createNothingToExportError,
  type ExportRequest,
  recordExport,
  resolveNewZipPath,
  selectMemoriesForExport,
} from './selection.ts';

const sanitizeManifestText = (text: string) => text.replace(/\p{Cc}+/gu, ' ').slice(0, 200);
const toSortedUnique = (values: readonly string[]) => [...new Set(values.map(sanitizeManifestText))].sort();

function describeGovernance(policy: MemoryPolicy, types: readonly string[]): string[] {
  const reviewDescriptions = {
    none: 'needs no review',
    later: 'is reviewed after it comes into use',
    first: 'is reviewed before use',
  };
  const rules = types.map((type) => {
    const rule = getTypeRule(policy, type);
    return `${type} memory ${reviewDescriptions[rule.review]}, and is kept ${rule.retentionDays ? `for ${rule.retentionDays} days` : 'until it is removed'}`;
  });
  return [
    `Ownership is ${policy.ownership}, with ${formatCount(policy.access.length, 'access rule')} for editors`,
    ...rules,
  ];
}

export function readMemoryArtifactBytes(memoryService: MemoryService, memory: StoredMemory): Buffer | undefined {
  const artifact = toArtifact(memoryService, memory);
  return artifact && readArtifactBytes(memoryService, artifact);
}

export interface BundleContents {
  readonly memories: readonly StoredMemory[];
  /** The files other than memories and artifacts, by their path in the bundle. */
  readonly files?: ReadonlyMap<string, Buffer>;
  readonly repositoryPaths?: readonly string[];
  readonly turns?: number;
  readonly ownership?: string;
  readonly name?: string;
  readonly terms?: BundleManifest['terms'];
  readonly constraints: readonly string[];
}

/** Builds the manifest and the files of a bundle. */
export function assembleBundle(memoryService: MemoryService, bundleContents: BundleContents) {
  const { memories, terms = { update: true, share: true } } = bundleContents;
  const contents = new Map(bundleContents.files);
  const repositoryPaths = [...(bundleContents.repositoryPaths ?? [])];
  const [memoryIndex, artifactIndex]: [object[], object[]] = [[], []];
  for (const storedMemory of memories) {
    // The terms are copied into each memory file, so that they apply if it is extracted from the bundle.
    const { memory } = sanitizeMemory({
      ...storedMemory,
      terms: mergeStricterTerms(storedMemory.terms, hasRestrictiveTerms(terms) ? terms : undefined),
    });
    const { id, type, scope, status, sensitivity, owner, created, updated, file } = memory;
    const path = getSharedMemoryPath(memory);
    contents.set(path, Buffer.from(formatMemory(memory)));
    if (storedMemory.fromRepository) repositoryPaths.push(path);
    memoryIndex.push({
      id,
      type,
      scope,
      status,
      sensitivity,
      owner,
      created,
      updated,
      about: memory.anchors.map(formatAnchor),
      path,
    });
    const bytes = readMemoryArtifactBytes(memoryService, storedMemory);
    if (!file || !bytes) continue;
    contents.set(getBlobPaths(file)[0], bytes);
    artifactIndex.push({ id, ...file, path: getBlobPaths(file)[0] });
  }
  contents.set(MEMORY_INDEX_FILE, toJsonBuffer(memoryIndex)).set(ARTIFACT_INDEX_FILE, toJsonBuffer(artifactIndex));
  const [types = [], scopes = [], sensitivities = []] = (['type', 'scope', 'sensitivity'] as const).map((key) =>
    toSortedUnique(memories.map((memory) => memory[key])),
  );
  const anchoredCount = memories.filter(({ anchors }) => anchors.length > 0).length;
  const manifest: BundleManifest = {
    format: BUNDLE_FORMAT_NAME,
    version: BUNDLE_FORMAT_VERSION,
    producer: `ctxos ${VERSION}`,
    name: sanitizeManifestText(
      bundleContents.name ?? memoryService.policy.name ?? basename(memoryService.access.base.mainRoot),
    ),
    created: new Date().toISOString(),
    ownership: bundleContents.ownership ?? memoryService.policy.ownership,
    read: { types, scopes, sensitivities },
    terms,
    governance: describeGovernance(memoryService.policy, types),
    constraints: [
      ...bundleContents.constraints.map(sanitizeManifestText),
      ...(anchoredCount > 0
        ? [`Tied to code, which is not in the bundle: ${formatCount(anchoredCount, 'memory', 'memories')}`]
        : []),
      'Secrets are redacted. Receipts, logs and the audit trail stay on their machine',
    ],
    repository_text: repositoryPaths,
    counts: {
      memories: memories.length,
      artifacts: artifactIndex.length,
      files: [...contents.keys()].filter((path) => path.startsWith(BUNDLE_STORE_PREFIX)).length,
      turns: bundleContents.turns ?? 0,
    },
  };
  return { manifest, contents };
}

/** Store files have no type and count as `internal`, so `type`, or a `sensitivity` without it, excludes them. */
async function collectStoreFiles({ base }: OperationContext, { type, scope, sensitivity }: ExportRequest) {
  const shouldInclude = hasStore(base) && !type && scope.includes('base') && sensitivity.includes('internal');
  const files = new Map<string, Buffer>();
  const repositoryPaths: string[] = [];
  if (!shouldInclude) return { files, repositoryPaths };
  const provenance = await loadProvenance(base);
  for (const path of listFilesRecursive(base.storeDir).filter(isPortableStoreFile)) {
    const bytes = readFileSync(getStorePath(base, path));
    files.set(BUNDLE_STORE_PREFIX + path, sanitizeForTransfer(path, bytes).bytes);
    if (provenance.isRepositoryText(path, bytes)) repositoryPaths.push(BUNDLE_STORE_PREFIX + path);
  }
  return { files, repositoryPaths };
}

function serializeChatTurns({ base }: OperationContext, { scope }: ExportRequest): Buffer[] {
  return listExistingArchives(base)
    .filter((archive) => scope.includes(archive.scope))
    .flatMap((archive) =>
      Array.from(archive.iterateImportedTurns(), ({ seq: _, ...turn }) => Buffer.from(`${JSON.stringify(turn)}\n`)),
    );
}

export interface BundleExport {
  readonly path: string;
  readonly dryRun: boolean;
  readonly manifest: BundleManifest;
  /** The number of excluded items, by reason. */
  readonly withheld: Record<string, number>;
  /** The errors of the memory files that could not be read. */
  readonly failures: string[];
}

export async function exportBundle(request: ExportRequest, context: OperationContext): Promise<BundleExport> {
  const path = resolveNewZipPath(context, request.file, request.force);
  const { update, share, retainUntil, dryRun } = request;
  const terms = { update, share, ...(retainUntil && { retain_until: new Date(retainUntil).toISOString() }) };
  if (Date.parse(retainUntil ?? '') <= Date.now())
    throw new CtxosError('bad_input', '--retain-until is in the past. Pass a later date.');
  if (request.chats && hasRestrictiveTerms(terms))
    throw new CtxosError('bad_input', "Terms can't be enforced on raw chats. Export them in a separate bundle.");
  const memoryService = await openMemoryService(context);
  const { memories, withheld } = selectMemoriesForExport(memoryService, request, (memory) => {
    if (memory.status === 'pending' && !request.pending) return 'waits for review (--pending)';
    if (memory.status === 'expired' || memory.status === 'rejected') return memory.status;
    return memory.file && !readMemoryArtifactBytes(memoryService, memory)
      ? 'artifact whose file is missing or altered'
      : undefined;
  });
  const { files, repositoryPaths } = await collectStoreFiles(context, request);
  const turns = request.chats ? serializeChatTurns(context, request) : [];
  if (turns.length > 0) files.set(CHATS_FILE, Buffer.concat(turns));
  if (!request.chats) {
    const archives = listExistingArchives(context.base).filter(({ scope }) => request.scope.includes(scope));
    const turnCount = archives.reduce((sum, archive) => sum + archive.countImportedTurns(), 0);
    if (turnCount > 0) withheld['imported chat turn (--chats)'] = turnCount;
  }
  if (memories.length + files.size === 0) throw createNothingToExportError(withheld);
  const constraints = Object.keys(withheld).length > 0 ? ['It is a selection: the source holds more'] : [];
  const { manifest, contents } = assembleBundle(memoryService, {
    memories,
    files,
    repositoryPaths,
    turns: turns.length,
    terms,
    constraints,
  });
  if (!dryRun) {
    const history = new VersionHistory(context.base);
    const versions = [
      ...[...files].flatMap(([bundlePath, bytes]) => {
        const name = bundlePath.slice(BUNDLE_STORE_PREFIX.length);
        return isMergeablePath(name) ? { name, text: decodeText(bytes) } : [];
      }),
      ...memories.map(({ id, text }) => ({ name: id, text })),
    ];
    const earlierHashes = versions
      .map(({ name }) => [name, history.listHashes(name)] as const)
      .filter(([, hashes]) => hashes.length > 0);
    writeAtomic(path, await packBundle({ ...manifest, history: Object.fromEntries(earlierHashes) }, contents), {
      mode: 0o600,
    });
    for (const { name, text } of versions) history.add(name, text);
    history.save();
    await recordExport(memoryService, path, memories);
  }
  return { path, dryRun, manifest, withheld, failures: memoryService.listFileErrors() };
}
