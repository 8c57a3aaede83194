import { rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { CtxosError, getSqliteResultCode } from './errors.ts';
import { assertSupportedVersion, flushFiles } from './fs.ts';
import { ensurePrivateDirectory } from './home.ts';
import { ignoreErrors, logDebugError } from './ignore-errors.ts';

export type SqlValue = string | number | bigint | Uint8Array | null;

export interface Schema {
  /** SQL scripts, oldest first. The format version is their count, so a released script must never change. */
  readonly migrations: readonly string[];
  /** A cache is rebuilt when corrupt, and uses `synchronous = NORMAL`. Put its version in its file name. */
  readonly cache?: boolean;
}

const BUSY_TIMEOUT_MS = 30_000;

const MAX_CACHE_RETRIES = 8;

/** A cache was found corrupt and was deleted. The next `openDatabase` creates it again. */
class CacheCorruptionError extends CtxosError {
  constructor(path: string) {
    super('damaged_file', `The cache ${path} was corrupt and has been reset. Repeat the call.`);
  }
}

/** A SQLite file that several processes share. Statements are prepared once. */
export class Database {
  private readonly statements = new Map<string, StatementSync>();
  readonly connection: DatabaseSync;

  /** Set if the database is a cache, which is deleted when it is found corrupt. */
  cachePath: string | undefined;
  private corruptionError: CacheCorruptionError | undefined;

  constructor(connection: DatabaseSync) {
    this.connection = connection;
  }

  /** Closes and deletes this cache, and returns the error that `retryOnCacheCorruption` handles. */
  discardCorruptCache(): Error {
    const { cachePath = '' } = this;
    // Another process may have replaced the file already.
    const entry = openDatabases.get(cachePath);
    if (entry?.database === this && entry.inode === getInode(cachePath)) deleteDatabase(cachePath);
    this.corruptionError ??= new CacheCorruptionError(cachePath);
    return this.corruptionError;
  }

  /** Makes a call that still holds this cache, whose file another process replaced, fail with a retryable error. */
  markReplaced(): void {
    if (this.cachePath) this.corruptionError ??= new CacheCorruptionError(this.cachePath);
  }

  /** Runs `task`, which uses the connection. If the database is a cache and proves corrupt, it is discarded. */
  detectCorruption<T>(task: () => T): T {
    if (this.corruptionError) throw this.corruptionError;
    try {
      return task();
    } catch (error) {
      throw this.cachePath && isCorruptionError(error) ? this.discardCorruptCache() : error;
    }
  }

  private prepareStatement(sql: string): StatementSync {
    const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.detectCorruption(() => this.prepareStatement(sql).get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.detectCorruption(() => this.prepareStatement(sql).all(...values) as Row[]);
  }

  iterate<Row>(sql: string, ...values: SqlValue[]): IterableIterator<Row> {
    return this.prepareStatement(sql).iterate(...values) as IterableIterator<Row>;
  }

  run(sql: string, ...values: SqlValue[]): { changes: number; lastId: number } {
    const statement = this.detectCorruption(() => this.prepareStatement(sql));
    // Deleting from a full-text table leaves a last row id beyond 2^53, which Node throws on as a number.
    statement.setReadBigInts(true);
    const { changes, lastInsertRowid } = this.detectCorruption(() => statement.run(...values));
    return { changes: Number(changes), lastId: Number(lastInsertRowid) };
  }

  /** Runs the synchronous `task` in an immediate transaction. A nested call joins the outer transaction. */
  transaction<T>(task: () => T): T {
    return this.detectCorruption(() => {
      if (this.connection.isTransaction) return task();
      this.connection.exec('BEGIN IMMEDIATE');
      try {
        const result = task();
        this.connection.exec('COMMIT');
        return result;
      } catch (error) {
        if (this.connection.isOpen && this.connection.isTransaction) this.connection.exec('ROLLBACK');
        throw error;
      }
    });
  }

  /**
   * Like `transaction`, but the commit is flushed to disk in the background. It survives `kill -9` at once, and a power
   * failure a few milliseconds later.
   */
  transactionWithDeferredFlush<T>(task: () => T): T {
    if (this.cachePath || this.connection.isTransaction) return this.transaction(task);
    this.connection.exec('PRAGMA synchronous = NORMAL');
    try {
      return this.transaction(task);
    } finally {
      this.connection.exec('PRAGMA synchronous = FULL');
      const logPath = `${this.connection.location()}-wal`;
      setImmediate(() => flushFiles([logPath]).catch(logDebugError));
    }
  }
}

const SQLITE_BUSY = 5;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;
/** An extended code. It results from a WAL index that another process keeps for a deleted or truncated log. */
const SQLITE_IOERR_SHORT_READ = 522;

export const isBusyError = (error: unknown) => getSqliteResultCode(error) === SQLITE_BUSY;
const isCorruptionError = (error: unknown) =>
  [SQLITE_CORRUPT, SQLITE_NOTADB].includes(getSqliteResultCode(error)) ||
  Object(error).errcode === SQLITE_IOERR_SHORT_READ;

function enableWriteAheadLog(connection: DatabaseSync): void {
  // Switching the journal mode ignores the busy time-out when two processes create the file at once.
  for (
    const deadline = Date.now() + BUSY_TIMEOUT_MS;
    ;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5)
  ) {
    try {
      connection.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (!isBusyError(error) || Date.now() > deadline) throw error;
    }
  }
}

const MAX_INHERITED_LOG_BYTES = 2 ** 19;

/**
 * Empties a large write-ahead log, unless another connection is using it. A process that exits without closing the
 * database leaves its log, which the next one must read whole and cannot reuse, so it would grow with every hook.
 */
function truncateInheritedLog(connection: DatabaseSync, path: string): void {
  if ((statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0) <= MAX_INHERITED_LOG_BYTES) return;
  connection.exec(`PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
}

function connectDatabase(path: string, { migrations, cache }: Schema): Database {
  ensurePrivateDirectory(dirname(path));
  const connection = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
  const database = new Database(connection);
  const readVersion = () => database.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
  try {
    assertSupportedVersion(path, readVersion(), migrations.length);
    enableWriteAheadLog(connection);
    // secure_delete zeroes deleted rows, which erasing depends on.
    connection.exec(`PRAGMA synchronous = ${cache ? 'NORMAL' : 'FULL'}; PRAGMA secure_delete = ON`);
    truncateInheritedLog(connection, path);
    if (readVersion() < migrations.length) {
      database.transaction(() => {
        for (const script of migrations.slice(readVersion())) connection.exec(script);
        connection.exec(`PRAGMA user_version = ${migrations.length}`);
      });
    }
    return database;
  } catch (error) {
    connection.close();
    throw error;
  }
}

const openDatabases = new Map<string, { database: Database; inode: number | undefined }>();
const getInode = (path: string) => statSync(path, { throwIfNoEntry: false })?.ino;

/** Returns this process's connection to `path`. Do not keep it across calls: a deleted file is reopened here. */
export function openDatabase(path: string, schema: Schema): Database {
  const cached = openDatabases.get(path);
  if (cached && cached.inode === getInode(path)) return cached.database;
  cached?.database.markReplaced();
  closeDatabase(path);
  let database: Database;
  try {
    database = connectDatabase(path, schema);
  } catch (error) {
    if (!isCorruptionError(error)) throw error;
    if (!schema.cache)
      throw new CtxosError('damaged_file', `${path} is damaged. Restore it from a backup or move it away.`);
    deleteDatabase(path);
    database = connectDatabase(path, schema);
  }
  if (schema.cache) database.cachePath = path;
  openDatabases.set(path, { database, inode: getInode(path) });
  return database;
}

export function closeDatabase(path: string): void {
  openDatabases.get(path)?.database.connection.close();
  openDatabases.delete(path);
}

export function deleteDatabase(path: string): void {
  closeDatabase(path);
  for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
}

/** Runs the idempotent `task`, and runs it again each time that it finds, and thereby resets, a corrupt cache. */
export async function retryOnCacheCorruption<T>(task: () => T | Promise<T>): Promise<T> {
  for (let retryCount = 0; ; retryCount++) {
    try {
      return await task();
    } catch (error) {
      if (!(error instanceof CacheCorruptionError) || retryCount === MAX_CACHE_RETRIES) throw error;
    }
  }
}

interface CacheSnapshot {
  /** The size and mtime of the database and of its write-ahead log. */
  readonly fileFingerprint: string;
  /** Changes with every commit through SQLite, by any process. */
  readonly commitFingerprint: string;
}

const cacheSnapshots = new WeakMap<Database, CacheSnapshot>();

function getFileFingerprint(path: string): string {
  return [path, `${path}-wal`]
    .map((file) => statSync(file, { throwIfNoEntry: false }))
    .map((stats) => `${stats?.size}:${stats?.mtimeMs}`)
    .join();
}

const getCommitFingerprint = (database: Database) =>
  JSON.stringify([database.get('PRAGMA data_version'), database.get('SELECT total_changes()')]);

const listOpenCaches = () => [...openDatabases].filter(([, { database }]) => database.cachePath !== undefined);

/** Records the state of each open cache, for the next `discardOverwrittenCaches`. */
export function snapshotOpenCaches(): void {
  for (const [path, { database }] of listOpenCaches()) {
    ignoreErrors(() => {
      const fileFingerprint = getFileFingerprint(path);
      if (fileFingerprint === cacheSnapshots.get(database)?.fileFingerprint) return;
      cacheSnapshots.set(database, { fileFingerprint, commitFingerprint: getCommitFingerprint(database) });
    });
  }
}

/**
 * Uses a new connection. In an open one, the page cache would hide the damage, and FTS5 would check its cached list of
 * segments, reporting as corruption those that another process has merged.
 */
function passesIntegrityCheck(path: string): boolean {
  using connection = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
  const database = new Database(connection);
  const hasSchema = database.get<{ user_version: number }>('PRAGMA user_version')?.user_version !== 0;
  return hasSchema && database.get<{ quick_check: string }>('PRAGMA quick_check(1)')?.quick_check === 'ok';
}

/**
 * Checks each open cache whose files changed without a commit since `snapshotOpenCaches`, and discards it if it is
 * corrupt. A call that cannot be retried, such as an edit, then never finds the corruption midway.
 */
export function discardOverwrittenCaches(): void {
  for (const [path, { database, inode }] of listOpenCaches()) {
    const snapshot = cacheSnapshots.get(database);
    if (!snapshot || snapshot.fileFingerprint === getFileFingerprint(path) || inode !== getInode(path)) continue;
    try {
      if (snapshot.commitFingerprint !== getCommitFingerprint(database) || passesIntegrityCheck(path)) continue;
    } catch (error) {
      if (isBusyError(error)) continue;
    }
    database.discardCorruptCache();
  }
}
