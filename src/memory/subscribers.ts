import { recordUsageEvent, type Subscribers } from '../workspace/index.ts';
import { updateMovedAnchors } from './anchor-lookup.ts';
import { hasMemoryStore } from './store-presence.ts';

export const subscribers: Subscribers = {
  async FilesChanged(context, { cause, moves }) {
    if (cause !== 'recovery')
      recordUsageEvent(context.base, { kind: 'edit', outcome: cause === 'undo' ? 'undone' : 'applied' });
    if (moves.length > 0 && hasMemoryStore(context)) await updateMovedAnchors(context, moves);
  },
};
