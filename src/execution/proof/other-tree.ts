import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { isWithin, toPosix } from '../../platform/index.ts';
import type { CheckCommand } from './command-analysis.ts';

type TreeFiles = ReadonlyMap<string, unknown>;

const resolveRealPath = (directory: string, path: string) => {
  const absolutePath = resolve(directory, path.replace(/^~(?=\/|$)/, homedir()));
  return existsSync(absolutePath) ? realpathSync.native(absolutePath) : undefined;
};

/** Returns whether `path` is in a git work tree below `root` that contributes nothing to the tree hash. */
function isInNestedWorkTree(root: string, files: TreeFiles, path: string): boolean {
  for (let directory = path; directory !== root && isWithin(root, directory); directory = dirname(directory)) {
    const prefix = `${toPosix(relative(root, directory))}/`;
    if (existsSync(join(directory, '.git')) && !files.keys().some((file) => file.startsWith(prefix))) return true;
  }
  return false;
}

/** Returns whether `check` ran on code other than `files`: in a nested work tree, or in a directory outside `root`. */
export function targetsOtherTree(root: string, cwd: string, files: TreeFiles, check: CheckCommand): boolean {
  const commandDirectory = join(root, cwd);
  let directory = resolveRealPath(commandDirectory, check.directory) ?? commandDirectory;
  const optionIndex = check.words.findIndex((word) => /^(?:-C|--prefix|--dir|--cwd|--directory)$/.test(word));
  if (optionIndex > 0) directory = resolveRealPath(directory, check.words[optionIndex + 1] ?? '') ?? directory;
  const argumentPaths = check.words
    .slice(1)
    .flatMap((word) => resolveRealPath(directory, word.replace(/^-[^=]*=|::.*|\/(?:\.\.\.|[^/]*\*.*)$/g, '')) ?? []);
  if ([directory, ...argumentPaths].some((path) => isInNestedWorkTree(root, files, path))) return true;
  // The root of a monorepo is outside a base that is one of its packages, but runs that package's checks.
  const isEnclosingRepository = isWithin(directory, root) && existsSync(join(directory, '.git'));
  return !isEnclosingRepository && ![directory, ...argumentPaths].some((path) => isWithin(root, path));
}
