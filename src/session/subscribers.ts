import type { Subscribers } from '../workspace/index.ts';
import { recordTaskChange } from './task-tracking.ts';
import { writeDigest } from './write-digest.ts';

export const subscribers: Subscribers = {
  async FilesChanged(context, { cause, paths }) {
    // Recovery runs at the start of any caller's call, so its writes are not that caller's work.
    if (cause !== 'recovery') await recordTaskChange(context, paths);
  },
  async DigestChanged({ base }, { lines }) {
    await writeDigest(base, lines);
  },
};
