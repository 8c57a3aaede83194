import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  CtxosError,
  computeSha256,
  DirectoryWatcher,
  ensurePrivateDirectory,
  type FileState,
  flushFiles,
  getErrorMessage,
  readIfExists,
  renameWithRetry,
  resolveContainedPath,
  writeAtomic,
} from '../platform/index.ts';
import { decodeText, readText } from '../text/index.ts';
import {
  archiveBackup,
  type Base,
  createBackup,
  ensureStore,
  getBackupPath,
  hasBackupMarker,
  loadProvenance,
  markBackupOutdated,
  matchesBackup,
  type Provenance,
  writeBackup,
} from '../workspace/index.ts';
import { type CatalogChanges, MemoryCatalog } from './catalog.ts';
import {
  deriveIdFromPath,
  getSharedMemoryPath,
  ignoreLocalFiles,
  isLocalPath,
  isMemoryObjectPath,
  withLocalSuffix,
} from './layout.ts';
import type { Memory, MemoryScope, StoredMemory } from './memory.ts';
import { DEFAULT_POLICY, isShareable, type MemoryPolicy } from './policy.ts';
import { getStorePaths } from './store-paths.ts';

export type MemoryCodec = typeof import('./okf.ts');
/** The codec is loaded on demand because it imports yaml and zod, which a read from the catalog does not need. */
export const loadMemoryCodec = (): Promise<MemoryCodec> => import('./okf.ts');

const MAX_OBJECT_BYTES = 2 ** 20;
const MAX_BACKUP_BYTES = 64 * 2 ** 20;
const FILES_PER_TRANSACTION = 500;

const watchers = new Map<string, { watch: DirectoryWatcher; epoch: string }>();
const pendingRefreshes = new Map<string, Promise<unknown>>();

/** A directory of memory files and its catalog: a base's store or the personal store. It performs no access checks. */
export class MemoryStore {
  readonly directory: string;
  readonly cacheDir: string;
  /** A copy of the last manifest that declared a rule. It is outside the store, so git cannot remove it. */
  readonly lastManifestPath: string;
  policy: MemoryPolicy = DEFAULT_POLICY;
  /** True if `policy` comes from `lastManifestPath`, because the manifest is missing or empty. */
  isPolicyLastKnown = false;
  private cachedCatalog: MemoryCatalog | undefined;
  /** Set during `runBulkWrite`: the directories already validated and created, and the new files not yet flushed. */
  private bulkState: { directories: Map<string, string>; unflushed: string[] } | undefined;
  readonly scope: MemoryScope;
  private readonly base: Base;

  constructor(scope: MemoryScope, base: Base) {
    this.scope = scope;
    this.base = base;
    const paths = getStorePaths(scope, base);
    this.directory = paths.directory;
    this.cacheDir = paths.cacheDir;
    this.lastManifestPath = paths.lastManifestPath;
  }

  get catalog(): MemoryCatalog {
    this.cachedCatalog ??= new MemoryCatalog(this.cacheDir);
    return this.cachedCatalog;
  }

  getChangesSince(cursor?: string): CatalogChanges {
    return this.catalog.getChangesSince(cursor);
  }

  /** Returns the absolute path. Throws if a symbolic link leads outside the store. */
  resolvePath(path: string): string {
    return resolveContainedPath(this.directory, path).absolute;
  }

  /** Synchronizes the catalog and the backup with the files. */
  refresh(longLived: boolean): Promise<void> {
    // Refreshes are serialized. Otherwise a second call would see no changes and return before the first applied them.
    const refreshPromise = (pendingRefreshes.get(this.cacheDir) ?? Promise.resolve()).then(() =>
      this.applyFileChanges(longLived),
    );
    const closeWatcher = () => {
      watchers.get(this.cacheDir)?.watch.close();
      watchers.delete(this.cacheDir);
    };
    pendingRefreshes.set(
      this.cacheDir,
      refreshPromise.then(() => longLived || closeWatcher(), closeWatcher),
    );
    return refreshPromise;
  }

  private getWatcher(longLived: boolean): DirectoryWatcher {
    const { epoch } = this.catalog.clock;
    const cached = watchers.get(this.cacheDir);
    if (cached?.epoch === epoch) return cached.watch;
    cached?.watch.close();
    const watch = new DirectoryWatcher(this.directory, { longLived, known: this.catalog.listFingerprints() });
    watchers.set(this.cacheDir, { watch, epoch });
    return watch;
  }

  private async applyFileChanges(longLived: boolean): Promise<void> {
    const { changed, removed } = await this.getWatcher(longLived).takeChanges();
    const changedFiles = [...changed].filter(([path]) => !/(^|\/)(\.ctxos-|\.git\/|\.local\/)/.test(path));
    // Assume that a large batch has new content, since checking would read each file twice.
    const hasContentChanges =
      changedFiles.length > 50 || changedFiles.some(([path, state]) => this.hasContentChanged(path, state));
    const codec = hasContentChanges ? await loadMemoryCodec() : undefined;
    const needsProvenance = this.scope === 'base' && (hasContentChanges || this.catalog.hasUnknownProvenance());
    const provenance = needsProvenance ? await loadProvenance(this.base) : undefined;
    const reclassifiedPaths = provenance?.isKnown ? this.catalog.listUnknownProvenancePaths() : [];
    const updates = [
      ...removed.map((path) => () => this.handleFileRemoval(path)),
      ...changedFiles.map(
        ([path, state]) =>
          () =>
            this.handleFileChange(path, state, provenance, codec),
      ),
      ...reclassifiedPaths.map((path) => () => this.reclassifyFile(path, provenance)),
    ];
    // Files are read inside the transaction, so that a stale read cannot overwrite a newer one.
    for (let start = 0; start < updates.length; start += FILES_PER_TRANSACTION) {
      this.catalog.runBatch(() => {
        for (const applyUpdate of updates.slice(start, start + FILES_PER_TRANSACTION)) applyUpdate();
      });
    }
  }

  private readFileBytes(
    path: string,
    { size, isLink }: Pick<FileState, 'size' | 'isLink'>,
  ): Buffer | Error | undefined {
    if (isLink) return new Error('it is a symbolic link');
    const limit = isMemoryObjectPath(path) ? MAX_OBJECT_BYTES : MAX_BACKUP_BYTES;
    if (size > limit) return new Error(`it exceeds ${limit / 2 ** 20} MB`);
    try {
      return readIfExists(join(this.directory, path));
    } catch (error) {
      return new Error(getErrorMessage(error));
    }
  }

  private hasContentChanged(path: string, state: FileState): boolean {
    const bytes = path === 'blackboard.md' ? undefined : this.readFileBytes(path, state);
    if (!(bytes instanceof Buffer) || this.catalog.getFileRecord(path)?.hash === computeSha256(bytes)) return false;
    return isMemoryObjectPath(path) || (this.scope === 'base' && !matchesBackup(this.base, path, bytes));
  }

  private handleFileRemoval(path: string): void {
    if (lstatSync(join(this.directory, path), { throwIfNoEntry: false })?.isFile()) return;
    this.catalog.deleteFile(path);
    if (this.scope === 'base') archiveBackup(this.base, path, hasBackupMarker(this.base) ? 'removed' : 'lost');
  }

  private handleFileChange(
    path: string,
    state: FileState,
    provenance: Provenance | undefined,
    codec: MemoryCodec | undefined,
  ): void {
    const { catalog } = this;
    const bytes = this.readFileBytes(path, state);
    if (bytes === undefined) return;
    const previousRecord = catalog.getFileRecord(path);
    const record = {
      stamp: state.fingerprint,
      hash: bytes instanceof Error ? '' : computeSha256(bytes),
      problem: null,
    };
    if (bytes instanceof Error) {
      catalog.deleteObject(path);
      const problem = isMemoryObjectPath(path) ? `${path} was not read: ${bytes.message}.` : null;
      catalog.putFileRecord(path, { ...record, problem });
    } else if (previousRecord?.hash === record.hash) {
      if (previousRecord.stamp !== state.fingerprint)
        catalog.putFileRecord(path, { ...previousRecord, stamp: state.fingerprint });
    } else if (codec) {
      const fromRepository = this.classifyFile(path, bytes, provenance);
      const problem = isMemoryObjectPath(path) ? this.indexMemoryFile(path, bytes, fromRepository, codec) : null;
      catalog.putFileRecord(path, { ...record, problem });
    } else if (!isMemoryObjectPath(path)) catalog.putFileRecord(path, record);
  }

  /** Returns whether `bytes` is repository text, and backs it up if not. The personal store has no `provenance`. */
  private classifyFile(path: string, bytes: Buffer, provenance: Provenance | undefined): boolean {
    if (!provenance) return false;
    const { base } = this;
    // The user's own memory that one checkout removed and another put back is still the user's own.
    const removedBackupPath = getBackupPath(base, 'removed', path);
    const isReturned = isMemoryObjectPath(path) && readIfExists(removedBackupPath)?.equals(bytes) === true;
    // A `current` backup is the newer one, and may be the only copy of its text.
    if (isReturned && !existsSync(getBackupPath(base, 'current', path))) {
      writeBackup(base, path, bytes);
      rmSync(removedBackupPath, { force: true });
    }
    const isForeign = provenance.isRepositoryText(path, bytes);
    const fromRepository = isForeign && !isReturned;
    this.catalog.setProvenanceKnown(path, provenance.isKnown || !fromRepository);
    if (isForeign) markBackupOutdated(base, path);
    else if (path !== 'blackboard.md' && hasBackupMarker(base) && !matchesBackup(base, path, bytes))
      writeBackup(base, path, bytes);
    return fromRepository;
  }

  /** Corrects the label and the backup of a file that was indexed while its provenance was unknown. */
  private reclassifyFile(path: string, provenance: Provenance | undefined): void {
    const { catalog } = this;
    const stats = lstatSync(join(this.directory, path), { throwIfNoEntry: false });
    const bytes = stats?.isFile() ? this.readFileBytes(path, { size: stats.size, isLink: false }) : undefined;
    catalog.setProvenanceKnown(path, true);
    if (!(bytes instanceof Buffer)) return;
    const fromRepository = this.classifyFile(path, bytes, provenance);
    const memory = catalog.getByPath(path);
    if (memory && memory.fromRepository !== fromRepository) catalog.putObject({ ...memory, fromRepository });
  }

  /** Parses the file into the catalog. Returns an error message, or null on success. */
  private indexMemoryFile(
    path: string,
    bytes: Buffer,
    fromRepository: boolean,
    { parseMemory }: MemoryCodec,
  ): string | null {
    const { catalog, scope } = this;
    catalog.deleteObject(path);
    let memory: Memory;
    try {
      if (bytes.includes(0) || !isUtf8(bytes)) return `${path} is not UTF-8 text. Save it as UTF-8.`;
      if (decodeText(bytes).trim() === '') return `${path} is empty. Write a fact in it, or delete it.`;
      const modified = lstatSync(join(this.directory, path)).mtime.toISOString();
      memory = parseMemory(decodeText(bytes), { path, scope, modified });
    } catch (error) {
      // The codec's own errors already name the file.
      return error instanceof CtxosError ? error.message : `${path} was not read: ${getErrorMessage(error)}.`;
    }
    const existing = catalog.getById(memory.id);
    if (existing && !existsSync(join(this.directory, existing.path))) catalog.deleteFile(existing.path);
    else if (existing) {
      // A manually copied file duplicates an id. The file named after the id retains it; the other gets a derived id.
      const isNamedAfterId = (file: string) => withLocalSuffix(basename(file), false) === `${memory.id}.md`;
      if (isNamedAfterId(path) && !isNamedAfterId(existing.path))
        catalog.putObject({ ...existing, id: deriveIdFromPath(existing.path, scope) });
      else memory = { ...memory, id: deriveIdFromPath(path, scope) };
    }
    if (catalog.getById(memory.id)) return `${path} has the id of another file. Remove its x-ctxos-id.`;
    catalog.putObject({ ...memory, owner: memory.owner || this.policy.ownership, path, fromRepository });
    return null;
  }

  /** Runs the writes of `callback` in one transaction with one flush. The caller must hold the memory lock. */
  async runBulkWrite<T>(callback: () => T): Promise<T> {
    this.ensureDirectory();
    const unflushed: string[] = [];
    this.bulkState = { directories: new Map(), unflushed };
    try {
      return this.catalog.runBatch(callback);
    } finally {
      this.bulkState = undefined;
      await flushFiles(unflushed);
    }
  }

  /** Creates the parent directory and returns the absolute path. A symbolic link in the last segment is not resolved. */
  private prepareFilePath(path: string): string {
    let directory = this.bulkState?.directories.get(dirname(path));
    if (!directory) {
      directory = this.resolvePath(dirname(path));
      mkdirSync(directory, { recursive: true });
      this.bulkState?.directories.set(dirname(path), directory);
    }
    return join(directory, basename(path));
  }

  ensureDirectory(): void {
    if (this.bulkState) return;
    if (this.scope === 'base') ensureStore(this.base);
    else ensurePrivateDirectory(this.directory);
  }

  /** Returns the relative path for `memory`. An unshareable memory gets the `.local` suffix, which git ignores. */
  getMemoryPath(memory: Memory, currentPath: string | undefined): string {
    const isLocal = this.scope === 'base' && !isShareable(this.policy, memory);
    return withLocalSuffix(currentPath ?? getSharedMemoryPath(memory), isLocal);
  }

  /** Writes the file, then its backup and its catalog row. The caller must hold the memory lock. */
  write(memory: Memory, fromRepository: boolean, { formatMemory }: MemoryCodec): StoredMemory {
    const previous = this.catalog.getById(memory.id);
    let path = this.getMemoryPath(memory, previous?.path);
    // Add a numeric suffix while the path is occupied, as by an invalid or newly pulled file.
    for (
      let suffix = 2;
      path !== previous?.path && lstatSync(this.prepareFilePath(path), { throwIfNoEntry: false });
      suffix++
    ) {
      path = this.getMemoryPath(memory, getSharedMemoryPath({ ...memory, id: `${memory.id}-${suffix}` }));
    }
    const targetPath = this.prepareFilePath(path);
    const sourcePath = previous ? this.resolvePath(previous.path) : targetPath;
    const text = formatMemory(memory, previous && readText(sourcePath));
    if (isLocalPath(path)) ignoreLocalFiles(this.directory, dirname(path));
    // This order leaves exactly one file after a crash, and never puts private text in a file that git does not ignore.
    const shouldRenameFirst = sourcePath !== targetPath && isLocalPath(path) && existsSync(sourcePath);
    if (shouldRenameFirst) renameWithRetry(sourcePath, targetPath);
    const canDeferFlush = this.bulkState !== undefined && !previous;
    writeAtomic(isLocalPath(path) ? targetPath : sourcePath, text, { durable: !canDeferFlush });
    if (canDeferFlush) this.bulkState?.unflushed.push(targetPath);
    if (sourcePath !== targetPath && !isLocalPath(path)) renameWithRetry(sourcePath, targetPath);

    const stored = { ...memory, path, fromRepository };
    if (previous && previous.path !== path) this.remove(previous.path);
    if (this.scope === 'base' && !fromRepository) (canDeferFlush ? createBackup : writeBackup)(this.base, path, text);
    this.catalog.database.transaction(() => {
      // Another process's refresh may have indexed the file already.
      this.catalog.deleteObject(this.catalog.getById(memory.id)?.path ?? path);
      this.catalog.putObject(stored);
      this.catalog.putFileRecord(path, { stamp: '', hash: computeSha256(text), problem: null });
    });
    return stored;
  }

  remove(path: string): void {
    if (this.scope === 'base') rmSync(getBackupPath(this.base, 'current', path), { force: true });
    rmSync(this.resolvePath(path), { force: true });
    this.catalog.database.transaction(() => this.catalog.deleteFile(path));
  }
}
