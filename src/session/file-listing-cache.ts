// Caches git's list of a work tree's files. Starting git is a fifth of a stop hook, and most turns add or delete no file.
import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { computeSha256, ignoreErrors, listDirectory, runGitSync } from '../platform/index.ts';
import {
  type Base,
  findMainGitDirectory,
  getGitIndexFingerprint,
  getModifiedTimeMs,
  readStateJson,
  STORE_NAME,
  writeStateJson,
} from '../workspace/index.ts';

interface FileListing {
  readonly paths: string[];
  /** The directories in which a new entry could change `paths`. */
  readonly directories: string[];
  readonly fingerprint: string;
}

/** Reading more directories takes longer than git does. */
const MAX_DIRECTORIES = 200;
const UNWATCHED_NAMES = new Set(['.git', 'node_modules', STORE_NAME]);

/** Covers the index, the names in `directories`, and the mtimes of the repository's ignore files. */
function computeFingerprint(base: Base, directories: readonly string[]): string {
  const names = directories.flatMap((directory) => [
    '/',
    ...listDirectory(join(base.root, directory)).map(({ name }) =>
      name === '.gitignore' ? getModifiedTimeMs(join(base.root, directory, name)) : name,
    ),
  ]);
  const excludeTime = getModifiedTimeMs(join(findMainGitDirectory(base) ?? '', 'info/exclude'));
  return computeSha256([getGitIndexFingerprint(base), excludeTime, ...names].join('\0'));
}

/** Returns the ancestors of `paths`, and their other subdirectories, which are empty or ignored. Undefined if too many. */
function listWatchedDirectories(root: string, paths: readonly string[]): string[] | undefined {
  const ancestors = new Set(['.']);
  for (const path of paths)
    for (let parent = posix.dirname(path); !ancestors.has(parent); parent = posix.dirname(parent))
      ancestors.add(parent);
  const directories = new Set(ancestors);
  for (const directory of directories) {
    if (directories.size > MAX_DIRECTORIES) return undefined;
    const entries = listDirectory(join(root, directory));
    if (!ancestors.has(directory) && entries.some((entry) => !entry.isDirectory())) continue;
    for (const entry of entries)
      if (entry.isDirectory() && !UNWATCHED_NAMES.has(entry.name)) directories.add(posix.join(directory, entry.name));
  }
  return [...directories];
}

/** Lists the tracked files and the untracked files that are not ignored. Returns undefined if git fails. */
export function listGitFiles(base: Base): string[] | undefined {
  const cachePath = join(base.cacheDir, 'file-listing.json');
  // The fingerprint covers neither a linked work tree's index nor the ignore files above the base.
  const isCacheable = base.root === base.gitTop && base.root === base.mainRoot && findMainGitDirectory(base);
  const cached = isCacheable ? ignoreErrors(() => readStateJson<FileListing>(cachePath)) : undefined;
  if (cached && cached.fingerprint === ignoreErrors(() => computeFingerprint(base, cached.directories)))
    return cached.paths;
  const startedAt = Date.now();
  // The tag S marks a file that a sparse checkout omits, which would otherwise look deleted.
  const paths = runGitSync(base.root, ['ls-files', '-z', '-cot', '--exclude-standard'])
    ?.split('\0')
    .flatMap((entry) => (entry === '' || entry.startsWith('S ') ? [] : entry.slice(2)));
  if (paths && isCacheable)
    ignoreErrors(() => {
      const directories = listWatchedDirectories(base.root, paths);
      if (!directories) return;
      const fingerprint = computeFingerprint(base, directories);
      // A file that was created while git ran may be missing from `paths`.
      if (directories.every((directory) => statSync(join(base.root, directory)).mtimeMs < startedAt))
        writeStateJson(cachePath, { paths, directories, fingerprint });
    });
  return paths;
}
