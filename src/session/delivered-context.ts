// Records which memories, rules and turns each chat has been given by hooks. It stores only ids and hashes.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { computeSha256, ensurePrivateDirectory, ignoreErrors } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { type Base, type Caller, pruneOldestFiles } from '../workspace/index.ts';

const MAX_RECORDED_CHATS = 100;

/** The suffix is the format's version. A file has one key on each line. */
const getRecordDirectory = (base: Base) => join(base.stateDir, 'delivered-1');

export const getDeliveryRecordPath = (base: Base, { agent }: Caller) =>
  join(getRecordDirectory(base), computeSha256(agent).slice(0, 16));

/** Returns the key of a text without an id, such as a turn or a rule. */
export const getTextDeliveryKey = (text: string) => `#${computeSha256(text).slice(0, 8)}`;

export function readDeliveredKeys(base: Base, caller: Caller): Set<string> {
  return new Set(readText(getDeliveryRecordPath(base, caller))?.split('\n').filter(Boolean));
}

/** Adds `keys` to the chat's record or, with `reset`, replaces it. If the write fails, the context is only sent again. */
export function recordDeliveredKeys(base: Base, caller: Caller, keys: readonly string[], { reset = false } = {}): void {
  if (keys.length === 0 && !reset) return;
  ignoreErrors(() => {
    const directory = ensurePrivateDirectory(getRecordDirectory(base));
    (reset ? writeFileSync : appendFileSync)(
      getDeliveryRecordPath(base, caller),
      keys.map((key) => `${key}\n`).join(''),
    );
    if (reset) pruneOldestFiles(directory, MAX_RECORDED_CHATS);
  });
}
