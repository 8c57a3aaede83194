import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { containsPrivateKey, isCredentialFile } from '../code/index.ts';
import { CtxosError, followLinks, isWithin, resolveContainedPath, toPosix } from '../platform/index.ts';
import { TokenBudget, truncateText } from '../text/index.ts';
import { isPerson, type OperationContext, STORE_NAME } from '../workspace/index.ts';
import {
  type Artifact,
  addArtifact,
  listArtifacts,
  MAX_ARTIFACT_BYTES,
  readArtifactBytes,
  readArtifactText,
  removeArtifact,
  toArtifact,
} from './artifacts.ts';
import { openRefreshedMemoryService, refreshDerivedState } from './maintenance.ts';
import type { Memory, Sensitivity, StoredMemory } from './memory.ts';
import { type MemoryService, openMemoryService } from './service.ts';
import { assertStoreFileAccess } from './store-file-access.ts';
import { isInteractiveCall } from './write-facts.ts';

const PAGE_TOKENS = 1500;

/** An artifact, with the fields of its record that callers see. */
export interface ArtifactSummary
  extends Omit<Artifact, 'record'>,
    Pick<Memory, 'text' | 'status' | 'author' | 'created' | 'sources'> {
  readonly labels: string[];
}

function summarizeArtifact(memoryService: MemoryService, { record, ...artifact }: Artifact): ArtifactSummary {
  const { text, status, author, created, sources } = record;
  return { ...artifact, text, status, author, created, sources, labels: memoryService.getLabels(record) };
}

const createTooLargeError = (name: string) =>
  new CtxosError(
    'too_large',
    `${name} exceeds ${MAX_ARTIFACT_BYTES / 2 ** 20} MB. Save its location with remember instead.`,
  );

/** Reads the file to store. For an agent, `inputPath` must be inside the base. */
async function readSourceFile(
  context: OperationContext,
  inputPath: string,
): Promise<{ bytes: Buffer; source: string }> {
  const { base, caller, cwd } = context;
  const absolutePath = isPerson(caller)
    ? followLinks(resolve(cwd, inputPath))
    : resolveContainedPath(base.root, inputPath).absolute;
  await assertStoreFileAccess(context, absolutePath, 'read');
  const stats = statSync(absolutePath, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new CtxosError('not_found', `${truncateText(inputPath, 200)} is not a file. Check the path.`);
  if (stats.size > MAX_ARTIFACT_BYTES) throw createTooLargeError(inputPath);
  const bytes = readFileSync(absolutePath);
  if (isCredentialFile(toPosix(absolutePath)) || containsPrivateKey(bytes)) {
    throw new CtxosError(
      'credential_file',
      `${inputPath} contains credentials, which ctxos never stores. Save its location with remember instead.`,
    );
  }
  // The record may be shared, so a path outside the base is reduced to its base name.
  return {
    bytes,
    source: isWithin(base.root, absolutePath)
      ? resolveContainedPath(base.root, absolutePath).path
      : basename(absolutePath),
  };
}

/** Requires either `path`, or `content` and `name`. */
export interface SaveArtifactRequest {
  readonly path?: string | undefined;
  readonly content?: string | undefined;
  readonly name?: string | undefined;
  readonly description?: string | undefined;
  readonly source?: string | undefined;
  /** The ids of the memories that the artifact supports. */
  readonly memories: readonly string[];
  readonly sensitivity?: Sensitivity | undefined;
}

export interface SavedArtifact {
  readonly record: StoredMemory;
  /** Undefined if the same content already has a record in the personal store. */
  readonly artifact: ArtifactSummary | undefined;
  readonly isDuplicate: boolean;
  readonly secretCount: number;
}

export async function saveArtifact(
  context: OperationContext,
  { path, content, ...request }: SaveArtifactRequest,
): Promise<SavedArtifact> {
  const name = request.name ?? (path && basename(path));
  if (!name || (path === undefined) === (content === undefined)) {
    throw new CtxosError('bad_input', 'Pass either path, or content and name.');
  }
  const { bytes, source } = path
    ? await readSourceFile(context, path)
    : { bytes: Buffer.from(content ?? ''), source: context.caller.client };
  if (bytes.length > MAX_ARTIFACT_BYTES) throw createTooLargeError(name);
  const memoryService = await openMemoryService(context);
  const asPerson = isInteractiveCall(context) || memoryService.policy.ownership === 'personal';
  const input = { ...request, name, bytes, source: request.source ?? source };
  const { record, secrets, isDuplicate } = await memoryService.write('write', (writer) =>
    addArtifact(writer, input, asPerson),
  );
  await refreshDerivedState(context, memoryService);
  const artifact = toArtifact(memoryService, record);
  return {
    record,
    artifact: artifact && summarizeArtifact(memoryService, artifact),
    isDuplicate,
    secretCount: secrets,
  };
}

export interface ArtifactPageRequest {
  /** Selects the artifacts that support this memory. */
  readonly memoryId: string | undefined;
  readonly offset: number;
  /** The size of the lines determines the page, and so the reads that the audit log records. */
  formatLine(artifact: ArtifactSummary): string;
}

export interface ArtifactPage {
  /** All matches, newest first. */
  readonly artifacts: ArtifactSummary[];
  /** The formatted matches from `offset` up to `nextOffset`. */
  readonly lines: string[];
  readonly nextOffset: number;
}

export async function listArtifactPage(
  context: OperationContext,
  { memoryId, offset, formatLine }: ArtifactPageRequest,
): Promise<ArtifactPage> {
  const memoryService = await openRefreshedMemoryService(context);
  const artifacts = listArtifacts(memoryService, { all: isPerson(context.caller) })
    .map((artifact) => summarizeArtifact(memoryService, artifact))
    .filter(({ memories, status }) => status !== 'deleted' && (!memoryId || memories.includes(memoryId)))
    .sort((a, b) => b.created.localeCompare(a.created));
  const lines = new TokenBudget(PAGE_TOKENS).takeLines(artifacts.slice(offset).map(formatLine));
  const nextOffset = offset + lines.length;
  await memoryService.recordAudit(
    'read',
    artifacts.slice(offset, nextOffset).map(({ id }) => id),
  );
  return { artifacts, lines, nextOffset };
}

export interface ArtifactContent extends ArtifactSummary {
  /** The redacted text, or undefined for a binary file. */
  readonly content: string | undefined;
}

export async function readArtifact(context: OperationContext, id: string): Promise<ArtifactContent> {
  const memoryService = await openRefreshedMemoryService(context);
  const artifact = toArtifact(memoryService, memoryService.get(id));
  if (!artifact) throw new CtxosError('not_found', `There is no artifact ${truncateText(id, 60)}. See artifact.list.`);
  await memoryService.assertCanShowText(artifact.record);
  if (!readArtifactBytes(memoryService, artifact)) {
    throw new CtxosError(
      'damaged_file',
      `${STORE_NAME}/${artifact.path} is missing or does not match its hash. Add the file again.`,
    );
  }
  await memoryService.recordAudit('read', [artifact.id]);
  return { ...summarizeArtifact(memoryService, artifact), content: readArtifactText(memoryService, artifact) };
}

/** Runs `removeArtifact` under the memory lock, then updates the derived state. */
export async function deleteArtifact(context: OperationContext, id: string): Promise<{ id: string }> {
  const memoryService = await openMemoryService(context);
  await memoryService.write('delete', (writer) => removeArtifact(writer, id));
  await refreshDerivedState(context, memoryService);
  return { id };
}
