import { ignoreErrorsAsync } from '../platform/index.ts';
import type { Subscribers } from '../workspace/index.ts';
import { hasGraphOrDocuments } from './graph-file.ts';
import { updateMovedReferences } from './moves.ts';

export const subscribers: Subscribers = {
  async FilesChanged(context, { moves }) {
    if (moves.length === 0 || !hasGraphOrDocuments(context.base)) return;
    // An invalid graph must not fail the edit. `map.check` later finds any missed moves.
    await ignoreErrorsAsync(() => updateMovedReferences(context, moves));
  },
};
