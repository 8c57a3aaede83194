import { resolve } from 'node:path';
import {
  CtxosError,
  followLinks,
  getHomePath,
  isWithin,
  type ResolvedPath,
  resolveContainedPath,
  toPosix,
} from '../../platform/index.ts';
import { type Base, STORE_NAME } from '../../workspace/index.ts';
import { isDependencyPath } from '../references/modules/dependency-roots.ts';

// The memory policy controls all other store files, and direct file access would bypass it.
const ACCESSIBLE_STORE_FILES = /^((README|STATE|MEMORY|JOURNAL|blackboard)\.md$|docs(\/|$))/;

/** Resolves `inputPath`. Throws if it is outside the base, or in `.git`, the ctxos home or a policy-controlled store file. */
export function resolveProjectPath(base: Base, inputPath: string, options?: { keepLastLink?: boolean }): ResolvedPath {
  const resolvedPath = resolveContainedPath(base.root, inputPath, options);
  const home = followLinks(getHomePath());
  if (isWithin(home, resolvedPath.absolute) && !isWithin(home, base.root)) {
    throw new CtxosError('outside_base', `${inputPath} is in the ctxos home directory. Pass a path in the project.`);
  }
  const segments = resolvedPath.path.split('/');
  const storeIndex = segments.findIndex((segment) => segment.toLowerCase() === STORE_NAME);
  if (storeIndex >= 0 && !ACCESSIBLE_STORE_FILES.test(segments.slice(storeIndex + 1).join('/'))) {
    throw new CtxosError('governed_file', `${inputPath} is part of the memory store. Use recall, remember or ops.`);
  }
  return resolvedPath;
}

/** Like `resolveProjectPath`, but also accepts the source of an installed dependency, whose `path` is absolute. */
export function resolveReadablePath(base: Base, inputPath: string): ResolvedPath {
  try {
    return resolveProjectPath(base, inputPath);
  } catch (error) {
    if (!(error instanceof CtxosError) || error.code !== 'outside_base') throw error;
    const absolute = followLinks(resolve(base.root, inputPath));
    const path = toPosix(absolute);
    if (/\/\.(git|agent-context)(\/|$)/i.test(path) || !isDependencyPath(base.root, absolute)) throw error;
    return { path, absolute };
  }
}
