// Evaluates git's ignore rules in-process, so that a new file needs no git subprocess and git is optional.
import type { Dirent } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { followLinks, getHomePath, toPosix, type WatchFilter } from '../../platform/index.ts';
import { type Base, STORE_NAME } from '../../workspace/index.ts';
import { GitRepository, isLinkedWorkTree, readGitFile } from './repository.ts';

export const IGNORE_RULE_FILES = ['.gitignore', '.git'];

/** Dependency, cache and VCS paths. As with any ignore rule, a `!` rule overrides them and tracked files are exempt. */
const DEFAULT_RULES = 'node_modules/\n__pycache__/\n.venv/\n.hg/\n.svn/\n.jj/\n.DS_Store\n.ctxos-*.tmp\n';

/**
 * The rules of one ignore file. `matcher` is given `pathPrefix + path.slice(stripLength)` for a base-relative `path`.
 */
interface IgnoreRules {
  readonly matcher: Ignore;
  readonly stripLength: number;
  readonly pathPrefix: string;
}

/**
 * The filter for one directory. `rules` are ordered innermost first; if undefined, all untracked entries are ignored.
 */
class DirectoryFilter implements WatchFilter {
  private readonly rootFilter: IgnoreFilter;
  private readonly repository: GitRepository | undefined;
  private readonly rules: readonly IgnoreRules[] | undefined;

  constructor(
    rootFilter: IgnoreFilter,
    repository: GitRepository | undefined,
    rules: readonly IgnoreRules[] | undefined,
  ) {
    this.rootFilter = rootFilter;
    this.repository = repository;
    this.rules = rules;
  }

  accepts(path: string, isDirectory: boolean): boolean {
    if (this.rootFilter.isAlwaysExcluded(path)) return false;
    return this.repository?.trackedPaths.has(path) || !this.isIgnored(isDirectory ? `${path}/` : path);
  }

  enter(path: string, entries: readonly Dirent[]): WatchFilter | Promise<WatchFilter | undefined> {
    if (entries.some(({ name }) => name === '.git')) return this.rootFilter.enterRepository(path, entries);
    const rules = this.isIgnored(`${path}/`)
      ? undefined
      : this.rules?.map((ruleSet) => this.withDirectoryException(ruleSet, `${path}/`));
    return this.rootFilter.createDirectoryFilter(path, entries, this.repository, rules);
  }

  private isIgnored(path: string): boolean {
    for (const { matcher, stripLength, pathPrefix } of this.rules ?? []) {
      const { ignored, unignored } = matcher.test(pathPrefix + path.slice(stripLength));
      if (ignored || unignored) return ignored;
    }
    return this.rules === undefined;
  }

  /**
   * If an inner rule re-includes `directory`, adds a negation so that the outer `rules` do not exclude its contents.
   */
  private withDirectoryException(rules: IgnoreRules, directory: string): IgnoreRules {
    const path = rules.pathPrefix + directory.slice(rules.stripLength);
    if (!rules.matcher.test(path).ignored) return rules;
    const exception = `!/${path.replace(/[\\*?[]/g, '\\$&')}`;
    return { ...rules, matcher: createIgnoreMatcher([rules.matcher, exception], this.repository) };
  }
}

const hasName = (path: string, name: string) =>
  path.endsWith(name) && (path.length === name.length || path[path.length - name.length - 1] === '/');

function createIgnoreMatcher(rules: string | (string | Ignore)[], repository: GitRepository | undefined): Ignore {
  return ignore({ ignoreCase: repository?.ignoresCase ?? false, allowRelativePaths: true }).add(rules);
}

/** The root filter of a base. Submodules and nested repositories are included, each with its own ignore rules. */
export class IgnoreFilter implements WatchFilter {
  private readonly repositories = new Map<string, GitRepository>();
  /** The base's own repository, which loads while the caller reads its snapshot. The first scan takes it. */
  private preloaded: { workTreeRoot: string; repository: Promise<GitRepository> } | undefined;
  private readonly homeRelativePath: string;
  /** The `.gitignore` files between the base and the root of its work tree, innermost first. */
  private outerRules: { text: string; pathPrefix: string }[] = [];
  private readonly base: Base;

  constructor(base: Base) {
    this.base = base;
    this.homeRelativePath = toPosix(relative(base.root, followLinks(getHomePath())));
    if (base.gitTop !== undefined)
      this.preloaded = { workTreeRoot: base.gitTop, repository: this.openRepository('', base.gitTop) };
    // The scan that takes it reports a failure.
    this.preloaded?.repository.catch(() => {});
  }

  /**
   * Reloads the rules that are stored outside the base's files. Returns the paths to rescan; `''` is the whole base.
   */
  async refresh(): Promise<string[]> {
    const { root, gitTop = root } = this.base;
    const previousRules = JSON.stringify(this.outerRules);
    this.outerRules = [];
    for (let directory = root; directory !== gitTop;) {
      directory = dirname(directory);
      const pathPrefix = `${toPosix(relative(directory, root))}/`;
      this.outerRules.push({ text: readGitFile(join(directory, '.gitignore')), pathPrefix });
    }
    const paths = await Promise.all([...this.repositories.values()].map((repository) => repository.refresh()));
    return previousRules === JSON.stringify(this.outerRules) ? paths.flat() : [''];
  }

  accepts(): boolean {
    return true;
  }

  async enter(path: string, entries: readonly Dirent[]): Promise<WatchFilter> {
    const { root, gitTop } = this.base;
    const workTreeRoot = entries.some(({ name }) => name === '.git') ? root : gitTop;
    const repository = workTreeRoot === undefined ? undefined : await this.loadRepository(path, workTreeRoot);
    const outermost = {
      text: DEFAULT_RULES + (repository?.excludes ?? ''),
      pathPrefix: this.outerRules.at(-1)?.pathPrefix ?? '',
    };
    const rules = [...this.outerRules, outermost].map(({ text, pathPrefix }) => ({
      matcher: createIgnoreMatcher(text, repository),
      stripLength: 0,
      pathPrefix,
    }));
    // Drop the rules that ignore the base directory itself, so that a git-ignored directory can still be a base.
    const applicable = rules.filter(({ matcher, pathPrefix }) => !pathPrefix || !matcher.test(pathPrefix).ignored);
    const defaults = { matcher: createIgnoreMatcher(DEFAULT_RULES, repository), stripLength: 0, pathPrefix: '' };
    return this.createDirectoryFilter(path, entries, repository, applicable.length > 0 ? applicable : [defaults]);
  }

  isAlwaysExcluded(path: string): boolean {
    return hasName(path, '.git') || hasName(path, STORE_NAME) || path === this.homeRelativePath;
  }

  async enterRepository(path: string, entries: readonly Dirent[]): Promise<WatchFilter | undefined> {
    const workTreeRoot = join(this.base.root, path);
    if (isLinkedWorkTree(workTreeRoot)) return undefined;
    const repository = await this.loadRepository(path, workTreeRoot);
    const matcher = createIgnoreMatcher(DEFAULT_RULES + repository.excludes, repository);
    return this.createDirectoryFilter(path, entries, repository, [
      { matcher, stripLength: path.length + 1, pathPrefix: '' },
    ]);
  }

  createDirectoryFilter(
    path: string,
    entries: readonly Dirent[],
    repository?: GitRepository,
    parentRules?: readonly IgnoreRules[],
  ): WatchFilter {
    if (!parentRules || !entries.some((entry) => entry.name === '.gitignore' && entry.isFile())) {
      return new DirectoryFilter(this, repository, parentRules);
    }
    const matcher = createIgnoreMatcher(readGitFile(join(this.base.root, path, '.gitignore')), repository);
    return new DirectoryFilter(this, repository, [
      { matcher, stripLength: path ? path.length + 1 : 0, pathPrefix: '' },
      ...parentRules,
    ]);
  }

  private async loadRepository(path: string, workTreeRoot: string): Promise<GitRepository> {
    const { preloaded } = this;
    this.preloaded = undefined;
    const isPreloaded = path === '' && preloaded?.workTreeRoot === workTreeRoot;
    const repository =
      this.repositories.get(path) ??
      (await (isPreloaded ? preloaded.repository : this.openRepository(path, workTreeRoot)));
    this.repositories.set(path, repository);
    return repository;
  }

  private async openRepository(path: string, workTreeRoot: string): Promise<GitRepository> {
    const repository = new GitRepository(workTreeRoot, join(this.base.root, path), path && `${path}/`);
    await repository.refresh();
    return repository;
  }
}
