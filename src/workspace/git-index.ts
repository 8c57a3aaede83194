import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Base } from './base.ts';

/** Returns the path of the main work tree's `.git`, if it is a directory. */
export function findMainGitDirectory({ gitTop, root, mainRoot }: Base): string | undefined {
  const gitDirectory = gitTop && join(mainRoot, relative(root, gitTop), '.git');
  return gitDirectory && statSync(gitDirectory, { throwIfNoEntry: false })?.isDirectory() ? gitDirectory : undefined;
}

/** Returns a string that changes whenever git replaces its index file, or undefined if there is no index. */
export function getGitIndexFingerprint(base: Base): string | undefined {
  const gitDirectory = findMainGitDirectory(base);
  const indexStats = gitDirectory && statSync(join(gitDirectory, 'index'), { bigint: true, throwIfNoEntry: false });
  return indexStats ? `${base.mainRoot} ${indexStats.ino} ${indexStats.ctimeNs} ${indexStats.size}` : undefined;
}

/** Returns true if the index file proves that no store is tracked. This common case avoids spawning git. */
export function isStoreAbsentFromGitIndex(base: Base): boolean {
  const gitDirectory = findMainGitDirectory(base);
  if (!gitDirectory) return false;
  if (!existsSync(join(gitDirectory, 'index'))) return true;
  // The search is inconclusive for a split index, whose paths are in another file, and for version 4, which compresses them.
  if (readdirSync(gitDirectory).some((name) => name.startsWith('sharedindex.') || name === 'commondir')) return false;
  const indexContent = readFileSync(join(gitDirectory, 'index'), 'latin1');
  return indexContent.startsWith('DIRC') && indexContent.charCodeAt(7) < 4 && !/\.agent-context/i.test(indexContent);
}
