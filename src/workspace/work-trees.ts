// The git work trees of a base's repository. They are read from files, so that a hook starts no process.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { followLinks, ignoreErrors, isWithin, listDirectory } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { type Base, findBase, findMainWorkTree } from './base.ts';

/** Lists the top-level directories of the repository's existing work trees, or nothing outside git. */
export function listWorkTrees({ gitTop }: Base): string[] {
  if (!gitTop) return [];
  const mainTop = findMainWorkTree(gitTop);
  // Without a `.git` directory, `mainTop` is a bare repository or a submodule's git directory.
  const hasMainTree = statSync(join(mainTop, '.git'), { throwIfNoEntry: false })?.isDirectory();
  const linksDirectory = join(mainTop, hasMainTree ? '.git' : '', 'worktrees');
  const linkedTops = listDirectory(linksDirectory).flatMap(({ name }) => {
    const backLink = readText(join(linksDirectory, name, 'gitdir'))?.trim();
    const top = backLink && dirname(resolve(linksDirectory, name, backLink));
    return top && existsSync(join(top, '.git')) && findMainWorkTree(top) === mainTop ? top : [];
  });
  return [...new Set([...(hasMainTree ? [mainTop] : []), gitTop, ...linkedTops])];
}

/** Returns the innermost of `workTrees` that contains the absolute `path`, and the path relative to it. */
export function findContainingWorkTree(
  workTrees: readonly string[],
  path: string,
): { workTree: string; relativePath: string } | undefined {
  const findContainer = (candidate: string) => {
    const [workTree] = workTrees.filter((top) => isWithin(top, candidate)).sort((a, b) => b.length - a.length);
    return workTree === undefined ? undefined : { workTree, relativePath: relative(workTree, candidate) };
  };
  return (
    findContainer(path) ?? findContainer(join(ignoreErrors(() => followLinks(dirname(path))) ?? '', basename(path)))
  );
}

/** Returns the base that corresponds to `base` in `workTree`, another work tree of its repository. */
export function findBaseInWorkTree(base: Base, workTree: string): Base {
  if (workTree === base.gitTop) return base;
  const directory = join(workTree, relative(base.gitTop ?? base.root, base.root));
  return findBase(existsSync(directory) ? directory : workTree);
}
