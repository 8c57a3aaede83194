// Optimistic concurrency control for `memory.edit`.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CtxosError, computeSha256, ensurePrivateDirectory, ignoreErrors, writeAtomic } from '../platform/index.ts';
import { readText, truncateText } from '../text/index.ts';
import { type Base, type OperationContext, pruneOldestFiles } from '../workspace/index.ts';
import type { Memory } from './memory.ts';

const MAX_RECORDED_READS = 500;
const MAX_QUOTED_TEXT_LENGTH = 2000;

/** Hashes the fields that an edit overwrites. Anchors are excluded, because they change whenever code moves. */
export const computeMemoryVersion = ({ text, type, sensitivity, confidence, expires }: Memory) =>
  `v${computeSha256(JSON.stringify([text, type, sensitivity, confidence, expires])).slice(0, 8)}`;

/** It has one file for each memory that was read in the CLI, which holds the version that was shown. */
export const getReadVersionsDirectory = (base: Base) => join(base.sharedDir, 'memory-reads');
const getReadVersionPath = (base: Base, { id }: Memory) => join(getReadVersionsDirectory(base), id);

/** Records that the CLI showed `memory`. Other callers keep the version themselves. */
export function recordReadVersion({ base, caller }: OperationContext, memory: Memory): void {
  if (caller.via !== 'cli') return;
  const path = getReadVersionPath(base, memory);
  ignoreErrors(() => {
    pruneOldestFiles(ensurePrivateDirectory(dirname(path)), MAX_RECORDED_READS);
    writeAtomic(path, computeMemoryVersion(memory), { durable: false });
  });
}

/** Like `recordReadVersion`, but only for a memory that already has a recorded version. */
export function refreshReadVersion(context: OperationContext, memory: Memory): void {
  if (context.caller.via === 'cli' && existsSync(getReadVersionPath(context.base, memory)))
    recordReadVersion(context, memory);
}

/** Throws `conflict` unless `memory` has `expectedVersion`, which defaults to the version that the CLI last showed. */
export function assertVersionMatches(
  context: OperationContext,
  memory: Memory,
  expectedVersion: string | undefined,
): void {
  const readVersion =
    expectedVersion || (context.caller.via === 'cli' ? readText(getReadVersionPath(context.base, memory)) : undefined);
  const version = computeMemoryVersion(memory);
  if (!readVersion || readVersion === version) return;
  // The error shows the current text, so a retry is based on it.
  recordReadVersion(context, memory);
  throw new CtxosError(
    'conflict',
    `Not saved: ${memory.id} changed after you read it. Merge your edit with its current text (${version}) and retry:\n${truncateText(memory.text, MAX_QUOTED_TEXT_LENGTH)}`,
  );
}
