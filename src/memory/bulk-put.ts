import { setTimeout as sleep } from 'node:timers/promises';
import { generateId } from '../platform/index.ts';
import { readForgottenHashes } from './forgotten-hashes.ts';
import { hashNormalizedText, MEMORY_ID_PATTERN, type Memory } from './memory.ts';
import { type MemoryWriter, type PutOptions, type PutResult, sanitizeMemory, type WritableMemory } from './writer.ts';

// The lock is released between batches, so that a large import does not block an agent's `remember`.
const BATCH_SIZE = 200;

/** Implements `MemoryService.put`. */
export async function putMemories(
  memoryService: WritableMemory,
  memories: readonly Memory[],
  options: PutOptions,
): Promise<PutResult> {
  const result: PutResult = { written: [], skipped: [], redacted: [] };
  const prepared = memories.map((memory) =>
    sanitizeMemory<Memory>({
      ...memory,
      id: MEMORY_ID_PATTERN.test(memory.id) ? memory.id : generateId('m'),
      status: memory.status === 'expired' ? 'active' : memory.status,
    }),
  );
  const forgottenHashes = readForgottenHashes(memoryService.access.base);
  const writtenIdsByKey = new Map<string, string>();

  const putMemory = ({ memory, secrets }: (typeof prepared)[number], writer?: MemoryWriter) => {
    const { id, scope, text } = memory;
    const key = hashNormalizedText(text);
    if (forgottenHashes.has(id) || forgottenHashes.has(key)) return result.skipped.push({ id, reason: 'forgotten' });
    const existing = memoryService.stores.map((store) => store.catalog.getById(id)).find(Boolean);
    const shouldReplace = options.replace === true && existing?.scope === scope;
    if ((existing || writtenIdsByKey.has(id)) && !shouldReplace) return result.skipped.push({ id, reason: 'exists' });
    const duplicateId =
      writtenIdsByKey.get(scope + key) ??
      memoryService.stores.find((store) => store.scope === scope)?.catalog.findDuplicates(text)[0]?.id;
    if (duplicateId && !shouldReplace && !options.keepRepeats)
      return result.skipped.push({ id, reason: 'repeat', as: duplicateId });
    if (existing) writer?.assertWriteAccess(existing);
    writtenIdsByKey.set(id, id).set(scope + key, id);
    if (secrets > 0) result.redacted.push(id);
    return result.written.push(writer?.save(memory) ?? { ...memory, path: '', fromRepository: false });
  };

  for (let start = 0; start < prepared.length; start += BATCH_SIZE) {
    const batch = prepared.slice(start, start + BATCH_SIZE);
    if (options.dryRun) for (const item of batch) putMemory(item);
    else {
      if (start > 0) await sleep(10);
      await memoryService.write(
        'write',
        (writer) => batch.map((item) => putMemory(item, writer)),
        batch.length > 20 ? batch[0]?.memory.scope : undefined,
      );
    }
  }
  return result;
}
