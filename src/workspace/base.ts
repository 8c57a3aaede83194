import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { computeSha256, getHomePath } from '../platform/index.ts';
import { readText } from '../text/index.ts';

export const STORE_NAME = '.agent-context';

/** A project directory and the locations of its data. All paths are absolute; only `root` must exist. */
export interface Base {
  readonly root: string;
  readonly id: string;
  /** The top of the git work tree that holds `root`. */
  readonly gitTop: string | undefined;
  /** `root` or, in a linked work tree, the corresponding directory of the main work tree, whose memory it shares. */
  readonly mainRoot: string;
  /** `.agent-context/` under `mainRoot`. Resolve its files with `getStorePath`. */
  readonly storeDir: string;
  /** In the home, for this work tree alone: tasks, slots, changes, receipts, logs. */
  readonly stateDir: string;
  /** In the home, shared by all work trees of the base: the store backup, the audit log, imports. */
  readonly sharedDir: string;
  /** In the home, shared by all work trees of the base: data that can be deleted and rebuilt. */
  readonly cacheDir: string;
}

export function* iterateAncestors(directory: string): Generator<string> {
  for (let current = directory; ; current = dirname(current)) {
    yield current;
    if (current === dirname(current)) return;
  }
}

const isDirectory = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

/** Returns the main work tree, or the bare repository, to which the work tree at `gitTop` is linked; else `gitTop`. */
export function findMainWorkTree(gitTop: string): string {
  const marker = join(gitTop, '.git');
  if (isDirectory(marker)) return gitTop;
  const gitDir = resolve(gitTop, readText(marker)?.match(/^gitdir: (.+)/)?.[1] ?? '.');
  const common = readText(join(gitDir, 'commondir'))?.trim();
  const backLink = readText(join(gitDir, 'gitdir'))?.trim();
  // Require the repository's back link. Otherwise any directory could claim another's memory with a `.git` file.
  if (!common || !backLink || resolve(gitDir, backLink) !== marker) return gitTop;
  const commonDir = resolve(gitDir, common);
  if (dirname(dirname(gitDir)) !== commonDir) return gitTop;
  return basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
}

export function getBaseId(root: string): string {
  return computeSha256(root).slice(0, 16);
}

/**
 * Finds the base of `directory`: the nearest ancestor with a store, at most the git top level; else `directory`
 * itself.
 */
export function findBase(directory: string): Base {
  const start = realpathSync.native(directory);
  const parents = [...iterateAncestors(start)];
  const gitTop = parents.find((parent) => existsSync(join(parent, '.git')));
  const mainTop = gitTop && findMainWorkTree(gitTop);
  const toMainPath = (path: string) => (gitTop && mainTop ? join(mainTop, relative(gitTop, path)) : path);
  const root =
    parents.find((parent) => parent === gitTop || isDirectory(join(toMainPath(parent), STORE_NAME))) ?? start;
  const mainRoot = toMainPath(root);
  return {
    root,
    id: getBaseId(root),
    gitTop,
    mainRoot,
    storeDir: join(mainRoot, STORE_NAME),
    stateDir: getHomePath('bases', getBaseId(root)),
    sharedDir: getHomePath('bases', getBaseId(mainRoot)),
    cacheDir: getHomePath('cache', getBaseId(mainRoot)),
  };
}

export function hasStore(base: Base): boolean {
  return isDirectory(base.storeDir);
}

/** Returns true for `/` and the user's home directory, where editors start servers that belong to no project. */
export function isOutsideProjects(base: Base): boolean {
  const home = existsSync(homedir()) ? realpathSync.native(homedir()) : homedir();
  return base.root === dirname(base.root) || base.root === home;
}

/** Returns false for a directory that has neither a store nor a git work tree, and for `/` and the home directory. */
export function isProject(base: Base): boolean {
  return !isOutsideProjects(base) && (base.gitTop !== undefined || hasStore(base));
}

/** The directory that holds a file while the app uploads or downloads it. */
export const getAppTransferDirectory = (base: Base) => join(base.cacheDir, 'app-transfer');
