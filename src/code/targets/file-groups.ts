import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { compileGlob, ignoreErrors, walkDirectory } from '../../platform/index.ts';
import type { Base } from '../../workspace/index.ts';
import { resolveReadablePath } from './project-path.ts';

const MAX_IGNORED_FILES = 50_000;

/** Returns the leading segments of `glob` that name an existing directory, such as `app/[id]` in `app/[id]/*.tsx`. */
export function findLiteralDirectory({ root }: Base, glob: string): string {
  const segments = glob.split('/').slice(0, -1);
  const missingIndex = segments.findIndex(
    (_, index) =>
      !statSync(resolve(root, segments.slice(0, index + 1).join('/')), { throwIfNoEntry: false })?.isDirectory(),
  );
  return segments.slice(0, missingIndex < 0 ? undefined : missingIndex).join('/');
}

/** Compiles `glob`, taking its existing leading directories literally. */
export function compilePathGlob(base: Base, glob: string): (path: string) => boolean {
  const directory = findLiteralDirectory(base, glob);
  if (!directory) return compileGlob(glob);
  // The placeholder keeps a slash in the glob, so that it does not match base names at any depth.
  const isMatch = compileGlob(`_${glob.slice(directory.length)}`);
  return (path) => path.startsWith(`${directory}/`) && isMatch(`_${path.slice(directory.length)}`);
}

/** Compiles the glob of an exclusion. It matches a file if it matches the file or one of its directories. */
export function compileExclusion(base: Base, glob: string): (path: string) => boolean {
  const trimmedGlob = glob.replace(/^\.\/|\/+$/g, '');
  if (!trimmedGlob) return () => false;
  const isMatch = compilePathGlob(base, trimmedGlob);
  return (path) =>
    path.split('/').some((_, index, segments) => {
      const prefix = segments.slice(0, index + 1).join('/');
      return prefix === trimmedGlob || isMatch(prefix);
    });
}

/**
 * Lists the regular files that satisfy `isMatch` under `directory`, which the index omits because git ignores it.
 * It stops after `MAX_IGNORED_FILES` files, and skips the directories that `resolveReadablePath` rejects.
 */
export function listIgnoredFiles(base: Base, directory: string, isMatch: (path: string) => boolean) {
  const paths: string[] = [];
  let fileCount = 0;
  const entries = walkDirectory(resolveReadablePath(base, directory).absolute, {
    exclude: ({ path, dirent }) =>
      dirent.isDirectory() && !ignoreErrors(() => resolveReadablePath(base, `${directory}/${path}`)),
  });
  for (const { path, dirent } of entries) {
    if (!dirent.isFile()) continue;
    if (++fileCount > MAX_IGNORED_FILES) return { paths, isTruncated: true };
    if (isMatch(`${directory}/${path}`)) paths.push(`${directory}/${path}`);
  }
  return { paths, isTruncated: false };
}
