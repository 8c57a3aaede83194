import { truncateText } from '../text/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { openMemoryService } from './service.ts';
import { hasMemoryStore } from './store-presence.ts';

const MAX_PREVIEW_LENGTH = 400;

/** Maps each of `ids` that the caller may read to the start of its text. Erased and unknown ids are omitted. */
export async function readMemoryPreviews(
  context: OperationContext,
  ids: readonly string[],
): Promise<Map<string, string>> {
  if (ids.length === 0 || !hasMemoryStore(context)) return new Map();
  const memoryService = await openMemoryService(context);
  const memories = [...new Set(ids)]
    .flatMap((id) => memoryService.get(id) ?? [])
    .filter((memory) => memory.text !== '' && memoryService.canShowText(memory));
  await memoryService.recordAudit(
    'read',
    memories.map(({ id }) => id),
  );
  return new Map(memories.map(({ id, text }) => [id, truncateText(text, MAX_PREVIEW_LENGTH)]));
}
