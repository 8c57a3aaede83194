import { type Dirent, type FSWatcher, lstatSync, readdirSync, type Stats } from 'node:fs';
import { basename, posix } from 'node:path';
import { CtxosError, getErrorCode } from './errors.ts';
import { SerialQueue, shouldYield, yieldToEventLoop } from './scheduler.ts';
import { TreeEvents } from './tree-events.ts';
import { flushWatchEvents, getOverflowCount, watchDirectory } from './watcher-events.ts';

export interface FileState {
  /** Size, times and inode. Empty while the file is so recent that another write could leave the same times. */
  readonly fingerprint: string;
  readonly size: number;
  readonly isLink: boolean;
  readonly isExecutable: boolean;
}

export interface WatchChanges {
  /** May include unchanged files. */
  readonly changed: Map<string, FileState>;
  readonly removed: string[];
}

/** Selects the entries of one directory. Paths are relative to the watched root. */
export interface WatchFilter {
  accepts(path: string, isDirectory: boolean): boolean;
  /** Returns the filter for the subdirectory `path`, or undefined to exclude it. */
  enter(path: string, entries: readonly Dirent[]): WatchFilter | undefined | Promise<WatchFilter | undefined>;
}

export interface WatchOptions {
  /** If true, file events replace the full scan from the second call on. */
  readonly longLived: boolean;
  /** The fingerprints that an earlier process saved. */
  readonly known?: Iterable<readonly [path: string, stamp: string]>;
  /** Its `enter` is called for the root, with an empty path. */
  readonly filter?: WatchFilter;
  /** File names that `filter.enter` depends on, such as `.gitignore`. A change to one rescans its directory. */
  readonly ruleFiles?: readonly string[];
  /** If set, a tree of at least this many files has one recursive watch, and a smaller one is scanned. */
  readonly minRecursiveWatchFiles?: number;
}

interface DirectoryNode {
  readonly files: Set<string>;
  readonly directories: Map<string, DirectoryNode>;
  filter?: WatchFilter;
  watcher?: FSWatcher;
}

const MAX_FILES = 500_000;
/** Linux has a watch for each directory. Elsewhere, waiting for events takes as long as a scan of this many files. */
const MIN_RECURSIVE_WATCH_FILES = ['darwin', 'win32'].includes(process.platform) ? 3000 : undefined;
const ACCEPT_ALL: WatchFilter = { accepts: () => true, enter: () => ACCEPT_ALL };
const ACCESS_ERROR_CODES = new Set(['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG']);

const createDirectoryNode = (): DirectoryNode => ({ files: new Set(), directories: new Map() });
const getParentPath = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf('/')));
const joinRelative = (directory: string, name: string) => (directory ? `${directory}/${name}` : name);

/** Returns the result of `read`, or undefined if its path is missing or not accessible. */
export function ignoreAccessErrors<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (ACCESS_ERROR_CODES.has(getErrorCode(error) ?? '')) return undefined;
    throw error;
  }
}

export function getStatFingerprint({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  // File times come from a coarse clock: a few milliseconds a tick, or up to two seconds where they are whole seconds.
  const tick = ctimeMs % 1000 === 0 || mtimeMs % 1000 === 0 ? 2100 : 25;
  const now = Date.now();
  if (Math.abs(now - ctimeMs) < tick || Math.abs(now - mtimeMs) < tick) return '';
  return `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}

/** Reports the files under `root` that changed since the previous call, with none missed. Links are not followed. */
export class DirectoryWatcher {
  private readonly fingerprints: Map<string, string>;
  private readonly rootNode = createDirectoryNode();
  private readonly queue = new SerialQueue();
  /** Files with several hard links. A write through another link raises no event here, so these are always checked. */
  private readonly hardLinked = new Set<string>();
  private invalidated = new Set<string>();
  private pending: WatchChanges = { changed: new Map(), removed: [] };
  private canWatch: boolean;
  private isWatching = false;
  private treeEvents: TreeEvents | undefined;
  private scanned: { overflows: number; rootId: number | undefined } | undefined;
  private readonly root: string;
  private readonly options: WatchOptions;

  constructor(root: string, options: WatchOptions) {
    this.root = root;
    this.options = options;
    this.fingerprints = new Map(options.known);
    this.canWatch = options.longLived;
  }

  takeChanges(): Promise<WatchChanges> {
    return this.queue.run(async () => {
      try {
        await this.update();
      } catch (error) {
        this.invalidate('');
        throw error;
      }
      const { changed, removed } = this.pending;
      this.pending = { changed: new Map(), removed: [] };
      for (const path of changed.keys()) if (!this.fingerprints.has(path)) changed.delete(path);
      return { changed, removed: removed.filter((path) => !this.fingerprints.has(path)) };
    });
  }

  /** Makes the next call rescan `path`, as when the filter's result for it has changed. */
  invalidate(path: string): void {
    this.invalidated.add(path);
  }

  /** Releases the OS watches. Later calls do a full scan. */
  close(): void {
    this.canWatch = this.isWatching = false;
    this.treeEvents?.close();
    this.treeEvents = undefined;
    for (const directory of this.listDirectoryNodes()) directory.watcher?.close();
  }

  private async update(): Promise<void> {
    const isCaughtUp = await this.flushEvents();
    const { invalidated, scanned } = this;
    this.invalidated = new Set();
    const overflows = getOverflowCount();
    const rootId = ignoreAccessErrors(() => lstatSync(this.root))?.ino;
    const isComplete = isCaughtUp && scanned?.overflows === overflows && scanned.rootId === rootId;
    if (isComplete && !invalidated.has('')) {
      // Sorted, so that a new directory is scanned before the paths inside it come up.
      for (const path of [...invalidated].sort()) await this.rescanPath(path);
      if (this.treeEvents) for (const path of invalidated) await this.reconcileNames(path);
      for (const path of this.hardLinked) await this.rescanPath(path, false);
      return;
    }
    // A watch that is attached before its directory is read misses nothing, so one scan suffices.
    if (this.canWatch && rootId !== undefined) await this.startWatching(scanned?.rootId !== rootId);
    else this.isWatching = false;
    await this.scan('', this.rootNode, this.options.filter ?? ACCEPT_ALL);
    if (!scanned) this.removeUnscannedFingerprints();
    this.scanned = { overflows, rootId };
    for (const path of invalidated) if (path) await this.rescanPath(path);
  }

  /** Removes the paths of `WatchOptions.known` that the first scan did not find. */
  private removeUnscannedFingerprints(): void {
    const directories = this.listDirectoryNodes();
    if (directories.reduce((count, { files }) => count + files.size, 0) === this.fingerprints.size) return;
    const scannedPaths = new Set(directories.flatMap(({ files }) => [...files]));
    for (const path of this.fingerprints.keys()) if (!scannedPaths.has(path)) this.removeFingerprint(path);
  }

  private listDirectoryNodes(): DirectoryNode[] {
    const directories = [this.rootNode];
    for (const directory of directories) for (const child of directory.directories.values()) directories.push(child);
    return directories;
  }

  private async flushEvents(): Promise<boolean> {
    if (!this.treeEvents) return this.isWatching && flushWatchEvents();
    return this.treeEvents.flush().catch(() => false);
  }

  private async startWatching(isNewRoot: boolean): Promise<void> {
    const { minRecursiveWatchFiles = MIN_RECURSIVE_WATCH_FILES, ruleFiles } = this.options;
    this.isWatching = minRecursiveWatchFiles === undefined;
    const isCurrent = this.treeEvents?.hasFailed === false && !isNewRoot;
    if (isCurrent || this.fingerprints.size < (minRecursiveWatchFiles ?? Infinity)) return;
    this.treeEvents?.close();
    try {
      this.treeEvents = new TreeEvents(this.root, (path) =>
        this.invalidate(ruleFiles?.includes(posix.basename(path)) ? getParentPath(path) : path),
      );
      // FSEvents starts on another thread, and misses the changes before that.
      await this.treeEvents.flush();
    } catch {
      this.close();
    }
  }

  /**
   * Matches the entries beside `path` to their directory's listing. A file system that ignores case or normalizes names
   * may report a spelling that the listing does not have.
   */
  private async reconcileNames(path: string): Promise<void> {
    const parentPath = getParentPath(path);
    const { nearestPath, parent } = this.locatePath(path);
    if (nearestPath !== path) return;
    const names = ignoreAccessErrors(() => readdirSync(`${this.root}/${parentPath}`)) ?? [];
    const listed = new Set(names.map((name) => joinRelative(parentPath, name)));
    const known = new Set([...parent.files, ...parent.directories.keys()]);
    for (const child of known.difference(listed)) this.removeNode(child, parent);
    for (const child of listed.difference(known)) await this.rescanPath(child);
  }

  /** Returns `target`, or its first ancestor directory that is not yet known, with the node of its parent. */
  private locatePath(target: string): { nearestPath: string; parent: DirectoryNode } {
    let parent = this.rootNode;
    let path = '';
    for (const name of target.split('/')) {
      path = joinRelative(path, name);
      const next = parent.directories.get(path);
      if (!next || path === target) break;
      parent = next;
    }
    return { nearestPath: path, parent };
  }

  private async scan(path: string, directory: DirectoryNode, parentFilter: WatchFilter): Promise<void> {
    if (shouldYield()) await yieldToEventLoop();
    if (this.isWatching) this.attachWatcher(path, directory);
    const entries = ignoreAccessErrors(() => readdirSync(`${this.root}/${path}`, { withFileTypes: true })) ?? [];
    directory.filter = await parentFilter.enter(path, entries);
    const missing = new Set(directory.files);
    for (const child of directory.directories.keys()) missing.add(child);
    for (const entry of entries) {
      const child = joinRelative(path, entry.name);
      if (!directory.filter?.accepts(child, entry.isDirectory())) continue;
      missing.delete(child);
      if (entry.isDirectory()) await this.scanChild(child, directory, directory.filter);
      else this.recordFile(child, directory, this.readStats(child), false);
    }
    for (const child of missing) this.removeNode(child, directory);
  }

  private scanChild(path: string, parent: DirectoryNode, filter: WatchFilter): Promise<void> {
    if (parent.files.has(path)) this.removeNode(path, parent);
    const directory = parent.directories.get(path) ?? createDirectoryNode();
    parent.directories.set(path, directory);
    return this.scan(path, directory, filter);
  }

  private attachWatcher(path: string, directory: DirectoryNode): void {
    const previousWatcher = directory.watcher;
    try {
      directory.watcher = ignoreAccessErrors(() =>
        watchDirectory(`${this.root}/${path}`.replace(/\/$/, ''), (name) => {
          // An event for the root itself carries the root's base name, and no parent watcher reports it.
          const isAboutRoot = path === '' && name === basename(this.root);
          this.invalidate(
            name === null || isAboutRoot || this.options.ruleFiles?.includes(name) ? path : joinRelative(path, name),
          );
          if (name !== null) this.invalidate(joinRelative(path, name));
        }),
      );
      previousWatcher?.close();
    } catch {
      this.close();
    }
  }

  /** Rescans `target`, or its first ancestor directory that is not yet known. */
  private async rescanPath(target: string, isInvalidated = true): Promise<void> {
    if (shouldYield()) await yieldToEventLoop();
    const { nearestPath: path, parent } = this.locatePath(target);
    const stats = this.readStats(path);
    if (!stats || !parent.filter?.accepts(path, stats.isDirectory())) this.removeNode(path, parent);
    else if (stats.isDirectory()) await this.scanChild(path, parent, parent.filter);
    else this.recordFile(path, parent, stats, isInvalidated);
  }

  private readStats(path: string): Stats | undefined {
    return ignoreAccessErrors(() => lstatSync(`${this.root}/${path}`, { throwIfNoEntry: false }));
  }

  private recordFile(path: string, parent: DirectoryNode, stats: Stats | undefined, isInvalidated: boolean): void {
    const isLink = stats?.isSymbolicLink() === true;
    const isFile = stats !== undefined && (isLink || stats.isFile());
    if (!isFile || parent.directories.has(path)) this.removeNode(path, parent);
    if (!isFile) return;
    parent.files.add(path);
    if (stats.nlink > 1) this.hardLinked.add(path);
    const fingerprint = getStatFingerprint(stats);
    if (fingerprint && !isInvalidated && fingerprint === this.fingerprints.get(path)) return;
    this.fingerprints.set(path, fingerprint);
    this.pending.changed.set(path, { fingerprint, size: stats.size, isLink, isExecutable: (stats.mode & 0o100) !== 0 });
    if (this.fingerprints.size <= MAX_FILES) return;
    throw new CtxosError(
      'too_large',
      `${this.root} contains more than ${MAX_FILES} files. Ignore some, or use a smaller directory.`,
    );
  }

  private removeNode(path: string, parent: DirectoryNode): void {
    if (parent.files.delete(path)) this.removeFingerprint(path);
    const directory = parent.directories.get(path);
    if (!directory) return;
    parent.directories.delete(path);
    directory.watcher?.close();
    for (const child of [...directory.files, ...directory.directories.keys()]) this.removeNode(child, directory);
  }

  private removeFingerprint(path: string): void {
    this.hardLinked.delete(path);
    if (this.fingerprints.delete(path)) this.pending.removed.push(path);
  }
}
