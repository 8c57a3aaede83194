import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { getStatFingerprint, ignoreAccessErrors, runGit } from '../../platform/index.ts';
import { readText } from '../../text/index.ts';

/** Reads a git metadata or ignore file. Returns '' if `path` is missing or is not a regular file. */
export function readGitFile(path: string): string {
  return ignoreAccessErrors(() => (statSync(path).isFile() ? readText(path) : '')) ?? '';
}

function resolveGitDirectory(workTreeRoot: string): string {
  return resolve(workTreeRoot, readGitFile(join(workTreeRoot, '.git')).match(/^gitdir: (.+)/)?.[1] ?? '.git');
}

export function isLinkedWorkTree(workTreeRoot: string): boolean {
  return existsSync(join(resolveGitDirectory(workTreeRoot), 'commondir'));
}

/** Combines the stat fingerprints of `paths`. Returns '' if a file was modified too recently to be fingerprinted. */
function getCombinedFingerprint(paths: readonly string[]): string {
  const fingerprints = paths.map((path) => {
    const stats = ignoreAccessErrors(() => statSync(path, { throwIfNoEntry: false }));
    return stats ? getStatFingerprint(stats) : 'none';
  });
  return fingerprints.includes('') ? '' : fingerprints.join();
}

/**
 * Returns a fingerprint that changes on any commit, checkout or reset in `workTreeRoot`, or '' if it is not reliable
 * yet.
 */
export function getHeadFingerprint(workTreeRoot: string): string {
  return getCombinedFingerprint(
    ['HEAD', 'logs/HEAD', 'index'].map((name) => join(resolveGitDirectory(workTreeRoot), name)),
  );
}

/** The git state that affects which files are indexed. If git is missing or fails, `trackedPaths` is empty. */
export class GitRepository {
  /** Tracked files and their ancestor directories, relative to the base. */
  trackedPaths = new Set<string>();
  /** The user's global ignore rules, then `info/exclude`. */
  excludes = '';
  ignoresCase = false;
  private readonly gitDirectory: string;
  private readonly commonDirectory: string;
  private readonly userConfigDirectory = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');
  private excludesFile = '';
  private indexFingerprint = '';
  private configFingerprint = '';
  private readonly directory: string;
  private readonly prefix: string;

  /**
   * `directory` is the subtree of `workTreeRoot` to index, and `prefix` is its base-relative path with a trailing
   * slash, or ''.
   */
  constructor(workTreeRoot: string, directory: string, prefix: string) {
    this.directory = directory;
    this.prefix = prefix;
    this.gitDirectory = resolveGitDirectory(workTreeRoot);
    this.commonDirectory = resolve(this.gitDirectory, readGitFile(join(this.gitDirectory, 'commondir')).trim());
  }

  /** Reloads the git state. Returns the base-relative paths whose ignore status may have changed. */
  async refresh(): Promise<string[]> {
    const [changedPaths, hasNewRules] = await Promise.all([this.refreshTrackedPaths(), this.refreshIgnoreRules()]);
    return hasNewRules ? [this.prefix.slice(0, -1)] : changedPaths;
  }

  private async refreshTrackedPaths(): Promise<string[]> {
    const fingerprint = getCombinedFingerprint([join(this.gitDirectory, 'index')]);
    if (fingerprint && fingerprint === this.indexFingerprint) return [];
    this.indexFingerprint = fingerprint;
    const previous = this.trackedPaths;
    const current = new Set<string>();
    for (const name of (await runGit(this.directory, ['ls-files', '-z']))?.split('\0') ?? []) {
      for (let path = name && this.prefix + name; path && !current.has(path);) {
        current.add(path);
        path = path.slice(0, Math.max(0, path.lastIndexOf('/')));
      }
    }
    this.trackedPaths = current;
    if (previous.size === 0) return [...current];
    return [...current].filter((path) => !previous.delete(path)).concat([...previous]);
  }

  private async refreshIgnoreRules(): Promise<boolean> {
    const previous = `${this.ignoresCase}${this.excludes}`;
    const configPaths = [
      join(this.commonDirectory, 'config'),
      join(homedir(), '.gitconfig'),
      join(this.userConfigDirectory, 'config'),
    ];
    const fingerprint = getCombinedFingerprint(configPaths);
    if (!fingerprint || fingerprint !== this.configFingerprint) {
      this.configFingerprint = fingerprint;
      const gitArguments = ['config', '--type=path', '--get-regexp', String.raw`^core\.(excludesfile|ignorecase)$`];
      const lines = (await runGit(this.directory, gitArguments))?.split('\n') ?? [];
      const getConfigValue = (key: string) =>
        lines.findLast((line) => line.startsWith(`${key} `))?.slice(key.length + 1);
      this.excludesFile = resolve(
        this.directory,
        getConfigValue('core.excludesfile') ?? join(this.userConfigDirectory, 'ignore'),
      );
      this.ignoresCase = /^(true|yes|on|1)$/i.test(getConfigValue('core.ignorecase') ?? '');
    }
    this.excludes = [this.excludesFile, join(this.commonDirectory, 'info', 'exclude')].map(readGitFile).join('\n');
    return previous !== `${this.ignoresCase}${this.excludes}`;
  }
}
