import type { Base } from '../workspace/index.ts';
import { openCoreFile, withCoreFilesLock } from './core-files.ts';
import { withDigest } from './memory-file.ts';

/** Replaces the generated digest in MEMORY.md with `lines`, one per fact. Returns whether the file changed. */
export function writeDigest(base: Base, lines: readonly string[]): Promise<boolean> {
  return withCoreFilesLock(base, (save) => {
    const before = openCoreFile(base, 'MEMORY.md');
    const after = withDigest(before, lines);
    if (after.raw !== before.raw) save('MEMORY.md', after);
    return after.raw !== before.raw;
  });
}
