import {
  CtxosError,
  computeSha256,
  createCache,
  DirectoryWatcher,
  SerialQueue,
  shouldYield,
  yieldToEventLoop,
} from '../../platform/index.ts';
import { type Base, isOutsideProjects } from '../../workspace/index.ts';
import { hashFileContent } from './content.ts';
import { DebouncedWriter } from './debounced-writer.ts';
import { IGNORE_RULE_FILES, IgnoreFilter } from './ignore-filter.ts';
import { getRemoteIndex } from './remote-index.ts';
import { getSnapshotPath, readTreeSnapshot, saveTreeSnapshot, type TreeFile } from './snapshot.ts';

export interface IndexOptions {
  /** True in a server process. Enables file watching and background parsing. */
  readonly longLived: boolean;
}

interface ManifestOptions extends IndexOptions {
  /** True if the current call has already opened the index, so that the files need no second refresh. */
  readonly isRefreshed?: boolean;
}

export interface TreeManifest {
  readonly hash: string;
  /** Maps each path to its content hash, with the suffix ` link` or ` executable` where that applies. */
  readonly files: ReadonlyMap<string, string>;
}

const SAVE_DELAY_MS = 3000;
const WATCH_DELAY_MS = 300;

/** The current files of one work tree. File contents are read lazily. */
export class WorkingTree {
  /** Incremented whenever `files` changes. A changed file is replaced by a new `TreeFile` object. */
  version = 0;
  readonly files: Map<string, TreeFile>;
  readonly snapshotWriter: DebouncedWriter;
  private readonly ignoreFilter: IgnoreFilter;
  private readonly watcher: DirectoryWatcher;
  private readonly queue = new SerialQueue();
  private sortedPaths: string[] | undefined;
  private cachedManifest: { version: number; manifest: TreeManifest } | undefined;
  private needsInitialWatch: boolean;
  private hasRefreshed = false;
  readonly base: Base;

  constructor(base: Base, { longLived }: IndexOptions) {
    this.base = base;
    // First, so that git runs while the snapshot is read.
    this.ignoreFilter = new IgnoreFilter(base);
    this.files = readTreeSnapshot(getSnapshotPath(base));
    this.snapshotWriter = new DebouncedWriter(SAVE_DELAY_MS, () => saveTreeSnapshot(base, this.listSortedFiles()));
    const known = this.files.values().map(({ path, fingerprint }) => [path, fingerprint] as const);
    this.watcher = new DirectoryWatcher(base.root, {
      longLived,
      known,
      filter: this.ignoreFilter,
      ruleFiles: IGNORE_RULE_FILES,
    });
    this.needsInitialWatch = longLived;
  }

  /** Refreshes `files` from disk, then runs `callback`. `files` does not change until `callback` completes. */
  withFreshFiles<T>(callback: () => T | Promise<T>): Promise<T> {
    return this.queue.run(async () => {
      await this.refresh();
      this.hasRefreshed = true;
      return callback();
    });
  }

  /** Like `withFreshFiles`, but refreshes `files` only if this process never has. */
  withLatestFiles<T>(callback: () => T | Promise<T>): Promise<T> {
    return this.hasRefreshed ? this.queue.run(callback) : this.withFreshFiles(callback);
  }

  /**
   * In a server, refreshes again `WATCH_DELAY_MS` after the first call. A recursive watch starts only once the number of
   * files is known, and the second call should not wait for that.
   */
  scheduleWatch(): void {
    if (this.needsInitialWatch) setTimeout(() => this.withFreshFiles(() => {}).catch(() => {}), WATCH_DELAY_MS).unref();
    this.needsInitialWatch = false;
  }

  listSortedFiles(): TreeFile[] {
    this.sortedPaths ??= [...this.files.keys()].sort();
    return this.sortedPaths.map((path) => this.files.get(path)).filter((file) => file !== undefined);
  }

  async getManifest(): Promise<TreeManifest> {
    if (this.cachedManifest?.version === this.version) return this.cachedManifest.manifest;
    const files = new Map<string, string>();
    let listing = '';
    for (const file of this.listSortedFiles()) {
      if (!file.hash) {
        if (shouldYield()) await yieldToEventLoop();
        file.hash = (await hashFileContent(`${this.base.root}/${file.path}`, file.isLink)) ?? '';
        this.snapshotWriter.schedule();
      }
      const modeSuffix = file.isLink ? ' link' : file.isExecutable ? ' executable' : '';
      const entry = (file.hash || 'unreadable') + modeSuffix;
      files.set(file.path, entry);
      listing += `${file.path}\0${entry}\0`;
    }
    this.cachedManifest = { version: this.version, manifest: { hash: computeSha256(listing), files } };
    return this.cachedManifest.manifest;
  }

  close(): void {
    this.watcher.close();
    this.snapshotWriter.flush();
  }

  private async refresh(): Promise<void> {
    for (const path of await this.ignoreFilter.refresh()) this.watcher.invalidate(path);
    const { changed, removed } = await this.watcher.takeChanges();
    if (changed.size + removed.length === 0) return;
    for (const path of removed) this.files.delete(path);
    const addedPaths = [...changed.keys()].filter((path) => !this.files.has(path));
    for (const [path, { fingerprint, size, isLink, isExecutable }] of changed) {
      this.files.set(path, { path, fingerprint, size, hash: '', isLink, isExecutable });
    }
    // The list is nearly sorted, which makes sorting it linear.
    if (removed.length > 0 || addedPaths.length > 0)
      this.sortedPaths = this.sortedPaths
        ?.filter((path) => this.files.has(path))
        .concat(addedPaths)
        .sort();
    this.version++;
    this.snapshotWriter.schedule();
  }
}

const MAX_OPEN_TREES = 8;
const trees = createCache<WorkingTree>(MAX_OPEN_TREES);

const RELEASE_DELAY_MS = 120_000;
const releaseTimers = new Map<string, NodeJS.Timeout>();

/** Closes the tree `key` once it is unused, if another process has its index. A refactoring needs it only briefly. */
function scheduleRelease(key: string, base: Base): void {
  const remoteIndex = getRemoteIndex();
  if (!remoteIndex) return;
  clearTimeout(releaseTimers.get(key));
  const timer = setTimeout(async () => {
    if (!(await remoteIndex.isConnected(base)) || releaseTimers.get(key) !== timer) return;
    trees.peek(key)?.close();
    trees.delete(key);
  }, RELEASE_DELAY_MS).unref();
  releaseTimers.set(key, timer);
}

export function getWorkingTree(base: Base, options: IndexOptions): WorkingTree {
  if (isOutsideProjects(base)) {
    throw new CtxosError(
      'no_project',
      `${base.root} is not a project, so it is not indexed. Pass root: the project's directory.`,
    );
  }
  const key = `${base.root}\0${base.cacheDir}\0${options.longLived}`;
  let tree = trees.get(key);
  if (!tree) {
    // Evict explicitly, so that the least recently used tree releases its watches.
    if (trees.size === MAX_OPEN_TREES) trees.pop()?.close();
    tree = new WorkingTree(base, options);
    trees.set(key, tree);
  }
  scheduleRelease(key, base);
  return tree;
}

/** Returns an immutable manifest of the content hash and mode of every file that is not ignored. */
export async function getTreeManifest(base: Base, options: ManifestOptions): Promise<TreeManifest> {
  const remoteManifest = await getRemoteIndex()?.getManifest(base);
  if (remoteManifest) return remoteManifest;
  const tree = getWorkingTree(base, options);
  const getManifest = () => tree.getManifest();
  const manifest = await (options.isRefreshed ? tree.withLatestFiles(getManifest) : tree.withFreshFiles(getManifest));
  tree.scheduleWatch();
  return manifest;
}

export async function getTreeHash(base: Base, options: IndexOptions): Promise<string> {
  return (await getTreeManifest(base, options)).hash;
}

/** The paths that were added, changed or removed between two manifests, sorted. */
export function diffManifests(before: ReadonlyMap<string, string>, after: ReadonlyMap<string, string>): string[] {
  if (before === after) return [];
  const paths: string[] = [];
  let addedCount = 0;
  after.forEach((entry, path) => {
    const previousEntry = before.get(path);
    if (previousEntry !== entry) paths.push(path);
    if (previousEntry === undefined) addedCount++;
  });
  if (after.size - addedCount < before.size) for (const path of before.keys()) if (!after.has(path)) paths.push(path);
  return paths.sort();
}
