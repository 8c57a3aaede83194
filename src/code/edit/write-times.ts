// Python's bytecode cache, like many others, identifies a file by its size and its mtime in whole seconds. This module
// gives each written version a pair that no other version of that file has had.
import { lstatSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorCode } from '../../platform/index.ts';
import type { ChangeJournal } from './change-journal.ts';
import { type FileTransition, lstatIfExists } from './file-entry.ts';
import { writeTransitions } from './write-transitions.ts';

const MS_PER_SECOND = 1000;
/** File times come from a coarse clock, which lags `Date.now()` by up to this much. */
const FILE_CLOCK_LAG_MS = 20;

const toSeconds = (timeMs: number) => Math.floor(timeMs / MS_PER_SECOND);

/**
 * Writes `transitions`. A file that had other content of the same size in the current second is dated to the start of
 * the next. Returns the epoch milliseconds until which the caller must wait, so that no mtime is in the future.
 */
export function writeWithDistinctTimes(
  root: string,
  journal: ChangeJournal,
  transitions: readonly FileTransition[],
): number {
  const startSecond = toSeconds(Date.now() - FILE_CLOCK_LAG_MS);
  const startTime = new Date(startSecond * MS_PER_SECOND).toISOString();
  const collisions = transitions.flatMap((transition) => {
    const { path, before, after } = transition;
    if (after?.kind !== 'file') return [];
    const previousSecond = toSeconds(lstatIfExists(join(root, path))?.mtimeMs ?? 0);
    // A process that was killed during its wait leaves a file dated to the next second.
    const isRecent = previousSecond >= startSecond && previousSecond <= startSecond + 2;
    if (isRecent && before?.bytes.length === after.bytes.length) return { transition, second: previousSecond };
    return journal.hasSameSizeVersion(path, after.bytes, startTime) ? { transition, second: startSecond } : [];
  });
  writeTransitions(root, transitions);
  let readyAtMs = 0;
  for (const { transition, second } of collisions) {
    const absolutePath = join(root, transition.path);
    const { atime, mtimeMs } = lstatSync(absolutePath);
    if (toSeconds(mtimeMs) > second) continue;
    // One millisecond more, since the watcher takes a whole second for the sign of a coarse file system.
    const distinctTimeMs = (second + 1) * MS_PER_SECOND + 1;
    readyAtMs = Math.max(readyAtMs, distinctTimeMs + FILE_CLOCK_LAG_MS);
    try {
      utimesSync(absolutePath, atime, new Date(distinctTimeMs));
    } catch (error) {
      if (getErrorCode(error) !== 'EPERM') throw error;
      // Only its owner can set a file's time, so the file is written again in the next second.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, readyAtMs - Date.now());
      writeTransitions(root, [{ ...transition, before: transition.after }]);
    }
  }
  return readyAtMs;
}
