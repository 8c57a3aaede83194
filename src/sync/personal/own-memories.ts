// Syncs a person's memories between their machines, whatever their status and sensitivity.
import * as z from 'zod';
import { forgetOwnMemories } from '../../erasure/index.ts';
import {
  MEMORY_ID_PATTERN,
  type Memory,
  type MemoryScope,
  type MemoryService,
  type MemoryWriter,
  openMemoryService,
  readArtifactBytes,
  redactMemory,
  type StoredMemory,
  toArtifact,
  updateBlobVisibility,
} from '../../memory/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import type { HubClient } from '../client.ts';
import type { SyncCollection, ValueResolver } from '../collection.ts';
import { keyToId, mergeMemoryBodies, serializeSharedMemory, writeUnforgottenKeys } from '../collections/memories.ts';
import { serializeFields } from '../item-body.ts';
import type { Replica } from '../replica.ts';
import { DeferredItems } from './deferred-items.ts';

/** Only the user's own machines write these bodies, so only the fields that select a file are checked. */
const bodySchema = z.looseObject({
  id: z.string().regex(MEMORY_ID_PATTERN),
  type: z.string().min(1),
  text: z.string(),
  file: z.looseObject({ sha256: z.string().regex(/^[0-9a-f]{64}$/) }).optional(),
});

function serializeBody({ path: _path, fromRepository: _fromRepository, ...memory }: StoredMemory): string {
  return serializeFields(redactMemory(memory).memory);
}

/** Returns whether the personal `replica` has the current version of `stored`. */
export const hasCurrentVersion = (replica: Replica, stored: StoredMemory) =>
  replica.get(`memory/${stored.id}`)?.body === serializeBody(stored);

/** With `teamReplica`, a memory that the team shares is sent only once, when it becomes shared. */
export function createOwnMemoryCollection(
  context: OperationContext,
  replica: Replica,
  { hub, teamReplica }: { readonly hub: HubClient | undefined; readonly teamReplica: Replica | undefined },
): SyncCollection {
  const scope: MemoryScope = replica.kind === 'vault' ? 'personal' : 'base';
  const parseBody = (body: string): Memory => ({ ...JSON.parse(body), scope });
  const isTeamShared = (memory: Memory) => teamReplica !== undefined && serializeSharedMemory(memory) !== null;
  let memoryService: MemoryService | undefined;
  const findCatalog = () => memoryService?.stores.find((store) => store.scope === scope)?.catalog;

  function isSynced(stored: StoredMemory): boolean {
    // Repository text arrives with each clone, and would otherwise become the user's own word.
    if (stored.fromRepository || stored.terms?.share === false) return false;
    if (!isTeamShared(stored)) return true;
    const syncedBody = replica.get(`memory/${stored.id}`)?.body;
    return typeof syncedBody === 'string' && !isTeamShared(parseBody(syncedBody));
  }

  /** Adds `key` to `deferredBodies` if its deferral starts or ends. */
  function applyValue(
    writer: MemoryWriter,
    key: string,
    resolveValue: ValueResolver,
    deferredBodies: Map<string, string | null | undefined>,
  ): void {
    const stored = writer.findStored(keyToId(key));
    if (stored && stored.scope !== scope) return;
    const teamItem = teamReplica?.get(key);
    // An unedited copy of the team's version has nothing to merge.
    const isTeamVersion = stored && teamItem?.body && serializeSharedMemory(stored) === teamItem.body;
    const ours = stored && serializeBody(stored);
    const value = resolveValue(key, isTeamVersion ? undefined : ours);
    if (!value || value === ours) return;
    const memory = parseBody(value);
    if (isTeamShared(memory) && (!stored || isTeamShared(stored))) {
      // Every sync offers the replica's own body again, which can be older than the team's version.
      const isReceived = value !== replica.get(key)?.body;
      if (isReceived || (!stored && !teamItem)) deferredBodies.set(key, serializeSharedMemory(memory));
      return;
    }
    deferredBodies.set(key, undefined);
    updateBlobVisibility(writer.memoryService, writer.saveUnchecked(memory, false));
  }

  return {
    name: 'memory',
    async read() {
      memoryService = await openMemoryService(context);
      const memories = findCatalog()?.listAll().filter(isSynced) ?? [];
      return new Map(memories.map((stored) => [`memory/${stored.id}`, serializeBody(stored)]));
    },
    validate(key, body) {
      if (bodySchema.parse(JSON.parse(body)).id !== keyToId(key))
        throw new Error(`The memory's id does not match ${key}.`);
    },
    async update(keys, resolveValue) {
      if (keys.length === 0) return;
      memoryService = await openMemoryService(context);
      const deferredBodies = new Map<string, string | null | undefined>();
      await writeUnforgottenKeys(memoryService, replica, keys, (writer, key) =>
        applyValue(writer, key, resolveValue, deferredBodies),
      );
      if (teamReplica) new DeferredItems(context.base, replica).record(deferredBodies);
    },
    merge: mergeMemoryBodies,
    async uploadBlob(body, replicaItem) {
      const { id, file } = parseBody(body);
      const artifact = memoryService && file && toArtifact(memoryService, findCatalog()?.getById(id));
      const isUploaded =
        replicaItem?.body && !replicaItem.unconfirmed && parseBody(replicaItem.body).file?.sha256 === file?.sha256;
      const bytes = memoryService && artifact && !isUploaded && readArtifactBytes(memoryService, artifact);
      if (bytes) await hub?.upload(id, artifact.sha256, bytes);
      return file?.sha256;
    },
    forget: (keys) => forgetOwnMemories(context, keys.map(keyToId)),
  };
}
