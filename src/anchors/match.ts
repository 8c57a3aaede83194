import { compileGlob } from '../platform/index.ts';
import { isGlobPattern } from './resolve.ts';

// Anchors come from stored files, and matching time can grow exponentially with the number of wildcards.
const MAX_GLOB_LENGTH = 299;
const MAX_GLOB_STARS = 8;

/** Compiles an anchor's path into a predicate. Returns undefined if it is not a glob or exceeds the limits. */
export function compileAnchorGlob(anchorPath: string): ((path: string) => boolean) | undefined {
  const isWithinLimits = anchorPath.length <= MAX_GLOB_LENGTH && anchorPath.split('*').length - 1 <= MAX_GLOB_STARS;
  return isGlobPattern(anchorPath) && isWithinLimits ? compileGlob(anchorPath) : undefined;
}

/** Returns whether `anchorPath` is `path`, one of its ancestor directories, or a glob that matches it. */
export type AnchorPathMatcher = (anchorPath: string, path: string) => boolean;

/** Compiles the globs among `anchorPaths` once. Any other glob is compared literally. */
export function createAnchorPathMatcher(anchorPaths: readonly string[]): AnchorPathMatcher {
  const globs = new Map(anchorPaths.filter(isGlobPattern).map((glob) => [glob, compileAnchorGlob(glob)]));
  return (anchorPath, path) =>
    path === anchorPath || path.startsWith(`${anchorPath}/`) || globs.get(anchorPath)?.(path) === true;
}
