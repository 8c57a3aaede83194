// Determines what git did to the store's files since the last sync, from its index and its reflog.
import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readIfExists, runGit } from '../platform/index.ts';
import {
  type Base,
  findMainGitDirectory,
  getStorePath,
  hasStore,
  isBackupOutdated,
  isStoreAbsentFromGitIndex,
  matchesBackup,
} from '../workspace/index.ts';
import type { Replica } from './replica.ts';
import type { GitObservation, GitPosition } from './replica-status.ts';
import { type IndexEntry, readSavedGitIndex } from './saved-git-index.ts';

/** One update of HEAD. */
interface ReflogEntry {
  readonly from: string;
  readonly to: string;
  readonly message: string;
}

/** The version of a file that git wrote to the work tree. */
export interface Checkout {
  /** A commit, or '' for the index. */
  readonly commit: string;
  /**
   * - `switch`: a checkout of a commit, a reset or a stash.
   * - `integration`: a pull, a merge or a rebase.
   * - `discard`: `git restore` or `git checkout -- PATH`. An edit back to the staged text looks the same after `git status`.
   * - `unknown`: there is no earlier position to compare with.
   */
  readonly cause: 'switch' | 'integration' | 'discard' | 'unknown';
}

const MAX_REFLOG_ENTRIES = 20;
const MAX_HISTORY_COMMITS = 20;
/** These record the user's own change to the current files. Every other entry replaces files with another version. */
const LOCAL_COMMIT_PATTERN = /^(commit(?! \(merge)|revert|cherry-pick|am)\b/;
const INTEGRATION_PATTERN = /^(pull|merge|rebase|commit \(merge)/;
const REVERT_PATTERN = /^revert|^commit: Revert "/;
const INDEX_ENTRY_PATTERN = /\d+ (\w+) \d\t([^\0]+)\0.*\n\s*mtime: (\S+)\n.*ino: (\d+)/g;

const toCheckout = ({ to, message }: ReflogEntry): Checkout => ({
  commit: to,
  cause: INTEGRATION_PATTERN.test(message) ? 'integration' : 'switch',
});

const isNestedRepository = (base: Base) => existsSync(join(base.storeDir, '.git'));

/** Git replaces its index file whenever it writes to the work tree. Returns undefined outside a repository. */
async function readIndexFingerprint(base: Base): Promise<string | undefined> {
  if (!hasStore(base) || !(base.gitTop || isNestedRepository(base))) return undefined;
  const gitDirectory =
    (!isNestedRepository(base) && findMainGitDirectory(base)) ||
    (await runGit(base.storeDir, ['rev-parse', '--absolute-git-dir']))?.trim();
  const stats = gitDirectory && statSync(resolve(gitDirectory, 'index'), { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.ctimeNs} ${stats.size}` : undefined;
}

export class GitActivity {
  private readonly outputs = new Map<string, Promise<string | undefined>>();
  private readonly base: Base;
  private readonly previousEntries: ReadonlyMap<string, IndexEntry>;
  private readonly previousHead: string | undefined;
  private readonly observedFiles: GitObservation['files'];
  readonly entries: ReadonlyMap<string, IndexEntry>;
  readonly position: GitPosition;
  /** The updates of HEAD since the last sync, oldest first. Undefined at the first sync. */
  private readonly updates: readonly ReflogEntry[] | undefined;

  private constructor(base: Base, replica: Replica, fingerprint: string, indexOutput: string, reflogOutput: string) {
    this.base = base;
    this.previousEntries = readSavedGitIndex(replica);
    this.entries = new Map(
      indexOutput
        .matchAll(INDEX_ENTRY_PATTERN)
        .map(([, blob = '', path = '', mtime, inode]) => [path, { blob, stat: `${mtime} ${inode}` }]),
    );
    const reflog = [...reflogOutput.matchAll(/^(\w+) (.*)$/gm)]
      .reverse()
      .map(([, to = '', message = ''], index, matches) => ({ from: matches[index - 1]?.[1] ?? to, to, message }));
    const head = reflog.at(-1)?.to ?? '';
    this.position = { fingerprint, head, reflogLength: reflog.length };
    const previous = replica.status.git;
    this.previousHead = previous?.head;
    this.observedFiles = replica.status.gitObservation?.files ?? {};
    if (!previous) return;
    const updates = reflog.slice(previous.reflogLength);
    const isContinuous = reflog.length > 0 && (reflog[previous.reflogLength - 1]?.to ?? '') === previous.head;
    // Without a usable reflog, as after it expires, assume that git replaced every file whose index entry changed.
    this.updates =
      isContinuous && updates.length <= MAX_REFLOG_ENTRIES ? updates : [{ from: 'HEAD', to: 'HEAD', message: 'reset' }];
  }

  /** Returns undefined if git has not written its index since `replica` saved a position, or if git fails. */
  static async read(base: Base, replica: Replica): Promise<GitActivity | undefined> {
    const [fingerprint, previous] = [await readIndexFingerprint(base), replica.status.git];
    if (fingerprint === undefined || fingerprint === previous?.fingerprint) return undefined;
    const isUntracked = !isNestedRepository(base) && isStoreAbsentFromGitIndex(base);
    if (isUntracked && previous && readSavedGitIndex(replica).size === 0) return undefined;
    const [indexOutput, reflogOutput = ''] = await Promise.all([
      isUntracked ? '' : runGit(base.storeDir, ['ls-files', '-z', '--stage', '--debug']),
      runGit(base.storeDir, ['log', '--walk-reflogs', '--format=%H %gs']),
    ]);
    return indexOutput === undefined
      ? undefined
      : new GitActivity(base, replica, fingerprint, indexOutput, reflogOutput);
  }

  /** Call before ctxos writes to the store. After a commit, git has no record that a file was reset before its edit. */
  static async recordObservation(base: Base, replica: Replica): Promise<void> {
    const { git, gitObservation } = replica.status;
    if (!git || (gitObservation && gitObservation.fingerprint === (await readIndexFingerprint(base)))) return;
    const activity = await GitActivity.read(base, replica);
    if (!activity) return;
    const files = { ...activity.observedFiles };
    for (const path of activity.previousEntries.keys()) {
      if (files[path] === 'discard') continue;
      if (!activity.hasSameBlob(path)) {
        if (!activity.isLastWrite(path)) files[path] = 'manual';
      } else if ((await activity.findCheckout(path))?.cause === 'discard')
        if (!path.includes('/') || !activity.isLastWrite(path))
          // The backup of a file at the store's top level also follows a checkout, so it proves nothing.
          files[path] = 'discard';
    }
    replica.database.transaction(() => {
      if (replica.status.git?.fingerprint === git.fingerprint)
        replica.updateStatus({ gitObservation: { fingerprint: activity.position.fingerprint, files } });
    });
  }

  private isLastWrite(path: string): boolean {
    const bytes = readIfExists(getStorePath(this.base, path));
    return bytes !== undefined && matchesBackup(this.base, path, bytes);
  }

  /** Returns whether `path` has had other content since ctxos last wrote it. */
  hasOutdatedBackup(path: string): boolean {
    return isBackupOutdated(this.base, path);
  }

  /**
   * For a file that the user staged or committed, returns the commit to which git may have reset it before the edit.
   * `editCommit` has the edit's first version. It is undefined if ctxos observed the reset.
   */
  async findPossibleDiscard(path: string): Promise<{ commit: string; editCommit?: string } | undefined> {
    const [commit, observation] = [this.previousHead, this.observedFiles[path]];
    if (!commit || !this.entries.has(path) || this.hasSameBlob(path)) return undefined;
    if (observation === 'discard') return { commit };
    if (!observation && this.isLastWrite(path)) return undefined;
    for (const update of this.updates ?? [])
      if ((await this.listChangedPaths(update)).includes(path))
        return REVERT_PATTERN.test(update.message) ? undefined : { commit, editCommit: update.to };
    return { commit, editCommit: '' };
  }

  private runCached(...args: string[]): Promise<string | undefined> {
    return this.outputs.getOrInsertComputed(args.join('\0'), () => runGit(this.base.storeDir, args));
  }

  private async listChangedPaths({ from, to }: Omit<ReflogEntry, 'message'>): Promise<string[]> {
    const output =
      from === to ? '' : await this.runCached('diff-tree', '-r', '-z', '--name-only', '--relative', from, to);
    return output?.split('\0').filter(Boolean) ?? [];
  }

  /** Returns the text of `path` in `commit`, or in the index if `commit` is ''. */
  readFile(commit: string, path: string): Promise<string | undefined> {
    return this.runCached('cat-file', 'blob', `${commit}:./${path}`);
  }

  /** Lists the latest commits that changed `path`, up to `commit`, newest first. */
  async listHistory(commit: string, path: string): Promise<string[]> {
    const output = await this.runCached(
      'rev-list',
      `-${MAX_HISTORY_COMMITS}`,
      commit || 'HEAD',
      '--',
      `:(literal)${path}`,
    );
    return output?.split('\n').filter(Boolean) ?? [];
  }

  /** Returns whether the index has the same content for `path` as at the last sync. */
  hasSameBlob(path: string): boolean {
    return this.entries.get(path)?.blob === this.previousEntries.get(path)?.blob;
  }

  /** Returns the version that git last wrote to `path`, or undefined if only the user changed the file. */
  async findCheckout(path: string): Promise<Checkout | undefined> {
    const [entry, previousEntry] = [this.entries.get(path), this.previousEntries.get(path)];
    if (!entry || (entry.blob === previousEntry?.blob && entry.stat === previousEntry.stat)) return undefined;
    if (!this.updates) return { commit: '', cause: 'unknown' };
    const updates: ReflogEntry[] = [];
    for (const update of this.updates)
      if (update.message.startsWith('reset') || (await this.listChangedPaths(update)).includes(path))
        updates.push(update);
    if (updates.length === 0) {
      if (entry.blob !== previousEntry?.blob) return undefined;
      const hasMoved = this.updates.some(({ message }) => !LOCAL_COMMIT_PATTERN.test(message));
      return { commit: '', cause: hasMoved ? 'switch' : 'discard' };
    }
    const moves = updates.filter(({ message }) => !LOCAL_COMMIT_PATTERN.test(message));
    const [firstMove, lastMove] = [moves[0], moves.at(-1)];
    if (!firstMove || !lastMove) return undefined;
    // The user committed an edit, and later moves, as in a rebase, ended on the same content.
    if (
      firstMove !== updates[0] &&
      !(await this.listChangedPaths({ from: firstMove.from, to: lastMove.to })).includes(path)
    )
      return undefined;
    return toCheckout(lastMove);
  }

  /** Lists each file that a move of HEAD changed since the last sync, newest move first. */
  async listReplacedFiles(): Promise<{ path: string; checkout: Checkout }[]> {
    const files: { path: string; checkout: Checkout }[] = [];
    for (const update of this.updates?.toReversed() ?? []) {
      if (LOCAL_COMMIT_PATTERN.test(update.message)) continue;
      for (const path of await this.listChangedPaths(update)) files.push({ path, checkout: toCheckout(update) });
    }
    return files;
  }

  /** Lists the files that `git revert` changed or deleted, except in a revert of the commit that added the store. */
  async listRevertedFiles(): Promise<{ path: string; from: string }[]> {
    const files: { path: string; from: string }[] = [];
    for (const update of this.updates?.filter(({ message }) => REVERT_PATTERN.test(message)) ?? []) {
      const paths = await this.listChangedPaths(update);
      if (!paths.includes('.gitignore')) files.push(...paths.map((path) => ({ path, from: update.from })));
    }
    return files;
  }
}
