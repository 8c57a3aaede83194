import { existsSync, rmSync } from 'node:fs';
import { extname } from 'node:path';
import { CtxosError, computeSha256, readIfExists, renameWithRetry } from '../platform/index.ts';
import { decodeText, redactSecrets, transformTextBytes } from '../text/index.ts';
import { archiveBackup, getBackupPath, getStorePath, writeBackup, writeStoreFile } from '../workspace/index.ts';
import { ARTIFACTS_DIRECTORY, ignoreLocalFiles, withLocalSuffix } from './layout.ts';
import { type ArtifactBlob, createMemory, type Memory, type StoredMemory } from './memory.ts';
import type { MemoryReader } from './reader.ts';
import { assertCanDeactivate } from './review.ts';
import { type MemoryWriter, sanitizeMemory } from './writer.ts';

export const MAX_ARTIFACT_BYTES = 50 * 2 ** 20;

/** A stored file. Its record is a memory of type `artifact`, so review, access, retention and forget apply to it. */
export interface Artifact extends ArtifactBlob {
  readonly id: string;
  /** The blob's path, relative to the store. */
  readonly path: string;
  readonly sensitivity: Memory['sensitivity'];
  readonly memories: readonly string[];
  readonly record: StoredMemory;
}

/** Returns the blob's two possible paths: one that git can track, and one that it ignores. */
export function getBlobPaths({ name, sha256 }: ArtifactBlob): [shared: string, local: string] {
  const extension =
    extname(name)
      .match(/^\.[a-z0-9]{1,10}$/i)?.[0]
      .toLowerCase() ?? '.bin';
  const path = `${ARTIFACTS_DIRECTORY}/${sha256}${extension}`;
  return [path, withLocalSuffix(path, true)];
}

export function toArtifact(memoryService: MemoryReader, record: StoredMemory | undefined): Artifact | undefined {
  if (!record?.file || record.scope !== 'base') return undefined;
  const [sharedPath, localPath] = getBlobPaths(record.file);
  const path = existsSync(getStorePath(memoryService.access.base, localPath)) ? localPath : sharedPath;
  return { memories: [], ...record.file, id: record.id, path, sensitivity: record.sensitivity, record };
}

/** Lists the retrievable artifacts or, if `all` is true, the readable artifacts of any status. */
export function listArtifacts(memoryService: MemoryReader, { all = false } = {}): Artifact[] {
  const records = memoryService.stores.flatMap((store) =>
    store.scope === 'base' ? store.catalog.listArtifactRecords() : [],
  );
  return records.flatMap(
    ({ id }) => toArtifact(memoryService, all ? memoryService.get(id) : memoryService.retrieve(id)) ?? [],
  );
}

/** Returns undefined if the blob is missing or does not match its hash. */
export function readArtifactBytes(memoryService: MemoryReader, artifact: Artifact): Buffer | undefined {
  const bytes = readIfExists(getStorePath(memoryService.access.base, artifact.path));
  return bytes && computeSha256(bytes) === artifact.sha256 ? bytes : undefined;
}

export function readArtifactText(memoryService: MemoryReader, artifact: Artifact): string | undefined {
  const bytes = readArtifactBytes(memoryService, artifact);
  return bytes && !bytes.includes(0) ? redactSecrets(decodeText(bytes)).text : undefined;
}

/** Writes a blob to its local path. `updateBlobVisibility` renames it once its record is shareable. */
export function writeBlob(memoryService: MemoryReader, file: ArtifactBlob, bytes: Uint8Array): void {
  const { base } = memoryService.access;
  const [sharedPath, localPath] = getBlobPaths(file);
  if (existsSync(getStorePath(base, sharedPath))) return;
  writeStoreFile(base, localPath, bytes);
  ignoreLocalFiles(base.storeDir, ARTIFACTS_DIRECTORY);
}

/** Renames the blob to its shared path if any of its records is shareable, otherwise to its local path. */
export function updateBlobVisibility(memoryService: MemoryReader, record: StoredMemory): void {
  if (!record.file) return;
  const { base } = memoryService.access;
  const [sharedPath, localPath] = getBlobPaths(record.file);
  const isShared = memoryService
    .getStore('base')
    .catalog.findByBlobHash(record.file.sha256)
    .some((other) => memoryService.isShareable(other));
  const [from, to] = isShared ? [localPath, sharedPath] : [sharedPath, localPath];
  const bytes = readIfExists(getStorePath(base, from));
  if (!bytes) return;
  if (!isShared) ignoreLocalFiles(base.storeDir, ARTIFACTS_DIRECTORY);
  writeBackup(base, to, bytes);
  rmSync(getBackupPath(base, 'current', from), { force: true });
  renameWithRetry(getStorePath(base, from), getStorePath(base, to));
}

export interface ArtifactInput {
  readonly name: string;
  readonly bytes: Buffer;
  /** The original path, URL or client name. */
  readonly source: string;
  readonly description?: string | undefined;
  readonly memories: readonly string[];
  readonly sensitivity?: Memory['sensitivity'] | undefined;
}

export function redactArtifactBytes(bytes: Buffer): { bytes: Buffer; secrets: number } {
  let secrets = 0;
  const redactAndCount = (text: string) => {
    const result = redactSecrets(text);
    secrets = result.count;
    return result.text;
  };
  return { bytes: bytes.includes(0) ? bytes : transformTextBytes(bytes, redactAndCount), secrets };
}

export function addArtifact(writer: MemoryWriter, input: ArtifactInput, asPerson: boolean) {
  const { memoryService } = writer;
  for (const id of input.memories) writer.requireStored(id, ' to link to, so nothing was stored');
  const { bytes, secrets } = redactArtifactBytes(input.bytes);
  const name = redactSecrets(input.name).text;
  const file = { name, sha256: computeSha256(bytes), size: bytes.length };
  const existingRecord = memoryService.stores
    .flatMap((store) => store.catalog.findByBlobHash(file.sha256))
    .find(({ id }) => writer.findStored(id));
  const memories = [...new Set([...(existingRecord?.file?.memories ?? []), ...input.memories])];
  const { by, at } = writer.createAttestation(asPerson);
  const text = input.description ? `${name}: ${input.description}` : name;
  const newRecord = createMemory({ type: 'artifact', text, author: by, created: at, sensitivity: input.sensitivity });
  const blob = { ...(existingRecord?.file ?? file), ...(memories.length > 0 && { memories }) };
  const { memory } = sanitizeMemory<Memory>({
    ...(existingRecord ?? newRecord),
    file: blob,
    status: existingRecord && existingRecord.status !== 'deleted' ? existingRecord.status : 'active',
    sensitivity: input.sensitivity === 'sensitive' ? 'sensitive' : (existingRecord ?? newRecord).sensitivity,
    sources: [
      ...(existingRecord?.sources ?? []).filter(({ resource }) => resource !== input.source),
      { resource: input.source },
    ],
  });
  writer.assertWriteAccess(memory);
  writeBlob(memoryService, blob, bytes);
  const record = writer.save(memory, existingRecord?.fromRepository);
  updateBlobVisibility(memoryService, record);
  return { record, secrets, isDuplicate: existingRecord !== undefined };
}

/** Removes the record and, if no other record uses it, the blob. Their backups remain for `memory.restore`. */
export function removeArtifact(writer: MemoryWriter, id: string): void {
  const { base } = writer.memoryService.access;
  const record = writer.findStored(id);
  if (!record?.file)
    throw new CtxosError('not_found', `There is no artifact ${id}, so nothing was removed. See artifact.list.`);
  writer.assertWriteAccess(record);
  assertCanDeactivate(writer, record);
  archiveBackup(base, record.path, 'removed');
  writer.remove(id);
  if (writer.memoryService.getStore('base').catalog.findByBlobHash(record.file.sha256).length > 0) return;
  for (const path of getBlobPaths(record.file)) {
    archiveBackup(base, path, 'removed');
    rmSync(getStorePath(base, path), { force: true });
  }
}
