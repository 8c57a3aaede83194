import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { CtxosError, getErrorCode } from './errors.ts';

export function toPosix(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

export function isWithin(directory: string, path: string): boolean {
  const relativePath = relative(directory, path);
  return relativePath !== '..' && !relativePath.startsWith(`..${sep}`) && !isAbsolute(relativePath);
}

/** Resolves the symbolic links in `path`. Unlike `realpath`, it accepts a missing path or a dangling link. */
export function followLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (getErrorCode(error) !== 'ENOENT' || path === dirname(path)) throw error;
    const parent = followLinks(dirname(path));
    const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? followLinks(resolve(parent, readlinkSync(path))) : join(parent, basename(path));
  }
}

export interface ResolvedPath {
  /** Relative to the root, with forward slashes; empty for the root itself. */
  readonly path: string;
  readonly absolute: string;
}

// Windows and macOS also open `.git` under these spellings.
const GIT_DIRECTORY = /(^|\/)(\.git[. ]*|git~1)(\/|$)/i;

/**
 * Resolves `input` against `root`, following links. Throws unless the result is inside `root` and outside
 * `.git`.
 * With `keepLastLink`, a final link is not followed, as a delete or move requires.
 */
export function resolveContainedPath(root: string, input: string, { keepLastLink = false } = {}): ResolvedPath {
  if (input.includes('\0')) throw new CtxosError('bad_path', 'A path cannot contain a NUL character.');
  const unresolved = resolve(root, input);
  const absolute = keepLastLink
    ? join(followLinks(dirname(unresolved)), basename(unresolved))
    : followLinks(unresolved);
  if (!isWithin(root, absolute)) {
    const relation = isWithin(root, unresolved) ? 'links to a path' : 'is';
    throw new CtxosError('outside_base', `${input} ${relation} outside ${root}. Pass a path inside it.`);
  }
  const path = toPosix(relative(root, absolute));
  if (GIT_DIRECTORY.test(path))
    throw new CtxosError('git_folder', `${input} is inside .git. Use a git command instead.`);
  return { path, absolute };
}
