import { existsSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { forgetSharedMemories } from '../../erasure/index.ts';
import {
  isMemoryObjectPath,
  isReviewed,
  loadMemoryCodec,
  type Memory,
  type MemoryService,
  type MemoryWriter,
  openMemoryService,
  parseWireMemory,
  readArtifactBytes,
  readForgottenHashes,
  readMemoryBackups,
  redactMemory,
  type StoredMemory,
  toArtifact,
  toWireMemory,
  updateBlobVisibility,
  writeBlob,
} from '../../memory/index.ts';
import { computeSha256, getErrorCode, listFilesRecursive } from '../../platform/index.ts';
import {
  getBackupPath,
  getStorePath,
  hasReplica,
  matchesBackup,
  type OperationContext,
} from '../../workspace/index.ts';
import type { HubClient } from '../client.ts';
import type { LocalValue, SyncCollection, ValueResolver } from '../collection.ts';
import { recordSyncConflict } from '../conflicts.ts';
import { mergeJsonBodies, serializeFields } from '../item-body.ts';
import type { Replica } from '../replica.ts';
import { eraseSharedMemories } from '../withdrawal.ts';

export const keyToId = (key: string) => key.slice('memory/'.length);
/** A file name has a numeric suffix if another file had its path. */
const getIdInFileName = ({ path }: Pick<StoredMemory, 'path'>) => basename(path).replace(/(-\d+)?\.md$/, '');
const parseBody = (body: string) => parseWireMemory(JSON.parse(body));
const pickLaterTimestamp = (ours: string, theirs: string) => (Date.parse(ours) > Date.parse(theirs) ? ours : theirs);
const getBaseCatalog = (memoryService: MemoryService) =>
  memoryService.stores.find(({ scope }) => scope === 'base')?.catalog;

/** Returns the body of `stored` on a team's hub, or null if it is not shared. */
export function serializeSharedMemory(stored: Memory): string | null {
  const sharedFields = toWireMemory(redactMemory(stored).memory);
  return sharedFields ? serializeFields(sharedFields) : null;
}

const isUnshared = (memory: Memory) =>
  memory.sensitivity === 'sensitive' || (memory.status !== 'deleted' && serializeSharedMemory(memory) === null);

export const mergeMemoryBodies = (_key: string, ancestor: string | undefined, ours: string, theirs: string) =>
  mergeJsonBodies(ancestor, ours, theirs, { updated: pickLaterTimestamp, created: pickLaterTimestamp });

/** Calls `writeKey` under the store's lock for each of `keys`. A memory that was forgotten here is marked in `replica` instead. */
export async function writeUnforgottenKeys(
  memoryService: MemoryService,
  replica: Replica,
  keys: readonly string[],
  writeKey: (writer: MemoryWriter, key: string) => void,
): Promise<void> {
  const forgottenIds = readForgottenHashes(memoryService.access.base);
  for (const key of keys) if (forgottenIds.has(keyToId(key))) replica.markForgotten(key);
  await memoryService.write(
    'sync',
    (writer) => {
      for (const key of keys) if (!forgottenIds.has(keyToId(key))) writeKey(writer, key);
    },
    replica.kind === 'vault' ? 'personal' : 'base',
  );
}

function applyValue(writer: MemoryWriter, replica: Replica, key: string, resolveValue: ValueResolver): void {
  const found = writer.findStored(keyToId(key));
  if (found?.scope === 'personal') return;
  // The user's other machine sent this copy before the memory was approved there.
  const isAwaitingApproval =
    found &&
    !isReviewed(found) &&
    found.sensitivity !== 'sensitive' &&
    !replica.get(key) &&
    hasReplica(writer.memoryService.access.base, 'personal');
  const stored = isAwaitingApproval ? undefined : found;
  const ours: LocalValue = stored && serializeSharedMemory(stored);
  const value = resolveValue(key, ours);
  if (value === ours || value === undefined) return;
  if (stored && isUnshared(stored)) return;
  if (value !== null) writer.saveUnchecked(redactMemory(parseBody(value)).memory, false);
  else if (stored) writer.saveUnchecked({ ...stored, status: 'deleted', statusBefore: stored.status }, false);
}

export function createMemoryCollection(context: OperationContext, replica: Replica, hub?: HubClient): SyncCollection {
  let memoryService: MemoryService | undefined;
  let duplicates: StoredMemory[] = [];
  const findStored = (key: string) => memoryService && getBaseCatalog(memoryService)?.getById(keyToId(key));
  const serializeParsedMemory = (memory: Memory) =>
    serializeSharedMemory({ ...memory, owner: memory.owner || (memoryService?.policy.ownership ?? '') });

  /**
   * Deletes the `removed` backup of each file that exists again, unless it has unsynced content. A checkout of the same
   * bytes would make it the `current` backup, and `isLastWrite` would then report that checkout as a write by ctxos.
   */
  async function deleteObsoleteBackups(): Promise<void> {
    const { base } = context;
    const hasFile = (path: string) => isMemoryObjectPath(path) && existsSync(getStorePath(base, path));
    if (!listFilesRecursive(getBackupPath(base, 'removed')).some(hasFile)) return;
    for (const { path, memory } of readMemoryBackups(base, ['removed'], await loadMemoryCodec())) {
      const [key, body] = [`memory/${memory.id}`, serializeParsedMemory(memory)];
      if (body && hasFile(path) && (body === replica.get(key)?.body || replica.isSupersededVersion(key, body)))
        rmSync(getBackupPath(base, 'removed', path), { force: true });
    }
  }

  return {
    name: 'memory',
    async read() {
      memoryService = await openMemoryService(context);
      const values = new Map<string, string | null>();
      duplicates = [];
      for (const stored of getBaseCatalog(memoryService)?.listAll() ?? []) {
        const [key, originalKey] = [`memory/${stored.id}`, `memory/${getIdInFileName(stored)}`];
        // A checkout can restore a memory's old file beside its renamed one. One of the two then has a derived id.
        if (originalKey !== key && replica.get(originalKey) && !replica.get(key)) duplicates.push(stored);
        else values.set(key, serializeSharedMemory(stored));
        if (stored.sensitivity === 'sensitive' && replica.get(key)) replica.setWithheld(key, true);
      }
      for (const key of replica.listWithheldKeys())
        if (values.get(key) && values.get(key) === replica.get(key)?.body) replica.setWithheld(key, false);
      for (const key of replica.listRemovals())
        if (key.startsWith('memory/') && !values.has(key)) values.set(key, null);
      return values;
    },
    validate(key, body) {
      if (parseBody(body).id !== keyToId(key)) throw new Error(`The memory's id does not match ${key}.`);
    },
    async update(keys, resolveValue) {
      if (keys.length === 0) return;
      memoryService = await openMemoryService(context);
      await writeUnforgottenKeys(memoryService, replica, keys, (writer, key) =>
        applyValue(writer, replica, key, resolveValue),
      );
      await deleteObsoleteBackups();
    },
    merge: mergeMemoryBodies,
    files: {
      getPath: (key) => findStored(key)?.path ?? '',
      isOwnPath: isMemoryObjectPath,
      async parse(path, text) {
        const memory = (await loadMemoryCodec()).parseMemory(text, { path, scope: 'base' });
        return new Map([[`memory/${memory.id}`, serializeParsedMemory(memory)]]);
      },
      isLastWrite: (path, text) => matchesBackup(context.base, path, Buffer.from(text)),
      renames: {
        getKey: (path) => `memory/${getIdInFileName({ path })}`,
        hasSameText: (key, body) => findStored(key)?.text === parseBody(body).text,
      },
    },
    isUnshared(key) {
      const stored = findStored(key);
      return stored !== undefined && isUnshared(stored);
    },
    isWithheld: (key) => findStored(key)?.sensitivity === 'sensitive',
    isEdited: (body, syncedBody) => parseBody(body).text !== parseBody(syncedBody).text,
    listReappearedFiles: () =>
      duplicates.flatMap((duplicate) => {
        const id = getIdInFileName(duplicate);
        const [key, body] = [`memory/${id}`, serializeSharedMemory({ ...duplicate, id })];
        return body && findStored(key)?.status === 'deleted' ? { key, path: duplicate.path, body } : [];
      }),
    async removeDuplicates() {
      await deleteObsoleteBackups();
      if (duplicates.length === 0) return;
      await memoryService?.write('sync', (writer) => {
        for (const duplicate of duplicates) {
          const id = getIdInFileName(duplicate);
          const [key, body] = [`memory/${id}`, serializeSharedMemory({ ...duplicate, id })];
          if (body === null) continue;
          const synced = replica.get(key);
          if (synced?.state !== 'forgotten' && body !== synced?.body && !replica.isSupersededVersion(key, body)) {
            const isLocal = replica.isWithheld(key) || synced?.withdrawn;
            recordSyncConflict(replica, key, body, replica.status.user ?? '', ['edited in a second file'], isLocal);
          }
          writer.remove(duplicate.id);
          replica.updateStatus({ needsPurge: true });
        }
      });
    },
    withdraw: (keys) => eraseSharedMemories(context, keys.map(keyToId)),
    async uploadBlob(body, replicaItem) {
      if (!memoryService || !Object.hasOwn(JSON.parse(body), 'file')) return undefined;
      const artifact = toArtifact(memoryService, getBaseCatalog(memoryService)?.getById(parseBody(body).id));
      const isUploaded =
        replicaItem?.body && !replicaItem.unconfirmed && parseBody(replicaItem.body).file?.sha256 === artifact?.sha256;
      const bytes = artifact && !isUploaded && readArtifactBytes(memoryService, artifact);
      if (bytes) await hub?.upload(artifact.id, artifact.sha256, bytes);
      return artifact?.sha256;
    },
    forget: (keys) => forgetSharedMemories(context, keys.map(keyToId)),
  };
}

/** Downloads the shared artifacts that are missing locally. Returns a message for each that is unavailable. */
export async function fetchArtifacts(
  memoryService: MemoryService,
  replica: Replica,
  hub: Pick<HubClient, 'download'>,
): Promise<string[]> {
  const problems: string[] = [];
  for (const record of getBaseCatalog(memoryService)?.listArtifactRecords() ?? []) {
    const artifact = toArtifact(memoryService, record);
    if (!artifact || replica.get(`memory/${record.id}`)?.state !== 'live') continue;
    if (existsSync(getStorePath(memoryService.access.base, artifact.path))) continue;
    const bytes = await hub.download(record.id, artifact.sha256, artifact.size).catch((error) => {
      if (getErrorCode(error) !== 'not_found') throw error;
    });
    if (bytes && computeSha256(bytes) === artifact.sha256) {
      await memoryService.write('sync', (writer) => {
        if (!writer.findStored(record.id)) return;
        writeBlob(memoryService, artifact, bytes);
        updateBlobVisibility(memoryService, record);
      });
    } else problems.push(`Artifact ${record.id} is missing on the hub or has the wrong hash.`);
  }
  return problems;
}
