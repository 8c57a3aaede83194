import { openMemoryService } from '../memory/index.ts';
import type { Subscribers } from '../workspace/index.ts';
import { eraseMemoryObjects } from './execute.ts';

export const subscribers: Subscribers = {
  async RetentionEnded(context, { ids }) {
    const memoryService = await openMemoryService(context);
    const memories = memoryService.stores.flatMap(({ catalog }) => catalog.listDueForErasure());
    await eraseMemoryObjects(
      context,
      memoryService,
      memories.filter(({ id }) => ids.includes(id)),
    );
  },
};
