import { lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { walkDirectory } from '../platform/index.ts';
import { type Base, findMainGitDirectory, STORE_NAME } from '../workspace/index.ts';
import { listGitFiles } from './file-listing-cache.ts';

// A git index of about 1,500 files. Scanning that many takes about a third of Node's start-up time.
const MAX_SMALL_INDEX_BYTES = 160_000;
const MAX_SCANNED_ENTRIES = 1500;

export function isLargeTree(base: Base): boolean {
  const gitDirectory = findMainGitDirectory(base);
  return (
    gitDirectory !== undefined &&
    (statSync(join(gitDirectory, 'index'), { throwIfNoEntry: false })?.size ?? 0) > MAX_SMALL_INDEX_BYTES
  );
}

/** Lists files breadth-first, and starts no further directory after `MAX_SCANNED_ENTRIES` entries. */
function listFilesWithoutGit(root: string): string[] {
  const entries = walkDirectory(root, {
    exclude: ({ dirent }) => dirent.name.startsWith('.') || dirent.name === 'node_modules',
    // An agent cannot have edited files in an unreadable directory.
    onError: () => {},
  });
  const files: string[] = [];
  let [entryCount, currentDirectory] = [0, ''];
  for (const { path, dirent } of entries) {
    if (entryCount++ > MAX_SCANNED_ENTRIES && dirent.parentPath !== currentDirectory) break;
    currentDirectory = dirent.parentPath;
    if (!dirent.isDirectory()) files.push(path);
  }
  return files;
}

function tryGetModifiedTime(path: string): number | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.mtimeMs;
  } catch {
    return undefined;
  }
}

/**
 * Lists files modified or deleted after `since` (epoch milliseconds), most recent first. It compares only mtimes,
 * because hashing is too slow for a hook. A deleted file has its directory's mtime.
 */
export function listFilesModifiedSince(base: Base, since: number): { path: string; time: number }[] {
  const listedPaths = base.gitTop ? listGitFiles(base) : undefined;
  const edits: { path: string; time: number }[] = [];
  for (const path of listedPaths ?? listFilesWithoutGit(base.root)) {
    // A path that ends in a slash is a nested work tree or repository.
    if (path.endsWith('/') || path.includes(`${STORE_NAME}/`)) continue;
    const absolutePath = `${base.root}/${path}`;
    const time = tryGetModifiedTime(absolutePath) ?? tryGetModifiedTime(dirname(absolutePath)) ?? 0;
    // A file with a future mtime would otherwise be reported by every scan.
    if (time > since && time <= Date.now() + 1) edits.push({ path, time });
  }
  return edits.sort((a, b) => b.time - a.time);
}
