import { posix } from 'node:path';
import type { CodeIndex } from '../../index/code-index.ts';

/** A resolved module specifier. `rest` has the remaining segments, each a member of the previous one. */
export interface ModuleLocation {
  readonly files: readonly string[];
  readonly rest?: readonly string[];
}

/** A language's module resolution rules. */
export interface ModuleSystem {
  /** `files` is empty for a module outside the base. */
  resolveSpecifier(layout: ProjectLayout, originPath: string, source: string): ModuleLocation;
  /** Returns the specifier of submodule `name` of `source`, in languages with nested modules. */
  getSubmoduleSpecifier?(source: string, name: string): string;
  /** Lists the files whose top-level names are visible in `originPath` without an import. */
  listVisibleFiles?(layout: ProjectLayout, originPath: string): readonly string[];
}

export const getParentDirectory = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const getBaseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
/** Joins base-relative paths. The root of the base is ''. */
export const joinRelativePath = (...parts: string[]): string => posix.join(...parts).replace(/^\.\/?$|\/$/, '');

/** Lists the ancestor directories of `path`, innermost first. */
export function listAncestorDirectories(path: string): string[] {
  const directories = [getParentDirectory(path)];
  for (let directory = getParentDirectory(path); directory; directory = getParentDirectory(directory))
    directories.push(getParentDirectory(directory));
  return directories;
}

/** Sorts `paths` by the depth of their common ancestor with `originPath`, deepest first. */
export function sortByProximity(paths: readonly string[], originPath: string): string[] {
  const ancestors = listAncestorDirectories(originPath);
  const getDistance = (path: string) =>
    ancestors.findIndex((directory) => !directory || path.startsWith(`${directory}/`));
  return paths.toSorted((a, b) => getDistance(a) - getDistance(b));
}

/** Path lookups over one index, with memoized results. */
export class ProjectLayout {
  private readonly cache = new Map<string, unknown>();
  readonly index: CodeIndex;

  constructor(index: CodeIndex) {
    this.index = index;
  }

  getOrCompute<T>(key: string, compute: () => T): T {
    return this.cache.getOrInsertComputed(key, compute) as T;
  }

  has(path: string): boolean {
    return this.index.files.has(path);
  }

  /** Returns the first of `paths` that is in the index as a one-element array, or []. */
  findFirstExisting(paths: readonly string[]): string[] {
    const existingPath = paths.find((path) => this.has(path));
    return existingPath ? [existingPath] : [];
  }

  /** Finds a file with one of `names` in the closest ancestor directory of `originPath`. */
  findInAncestors(originPath: string, ...names: string[]): string | undefined {
    return this.findFirstExisting(
      listAncestorDirectories(originPath).flatMap((directory) =>
        names.map((name) => joinRelativePath(directory, name)),
      ),
    )[0];
  }

  /** Finds the files whose path ends with the segments of `suffix`. */
  findBySuffix(suffix: string): readonly string[] {
    // Names such as `__init__.py` occur in many directories, so the last two segments are a key too.
    const getLastTwoSegments = (path: string) => path.split('/').slice(-2).join('/');
    const candidates = this.getFileGroup(
      'ending',
      (path) => [...new Set([getBaseName(path), getLastTwoSegments(path)])],
      getLastTwoSegments(suffix),
    );
    return candidates.filter((path) => path === suffix || path.endsWith(`/${suffix}`));
  }

  /** Returns the files for which `getKeys` includes `key`. The groups are cached under `groupingName`. */
  getFileGroup(groupingName: string, getKeys: (path: string) => readonly string[], key: string): readonly string[] {
    const groups = this.getOrCompute(`by ${groupingName}`, () => {
      const pathsByKey = new Map<string, string[]>();
      for (const path of this.index.files.keys()) {
        for (const groupKey of getKeys(path)) pathsByKey.getOrInsert(groupKey, []).push(path);
      }
      return pathsByKey;
    });
    return groups.get(key) ?? [];
  }
}
