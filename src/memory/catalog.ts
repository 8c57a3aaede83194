import { join } from 'node:path';
import type { Anchor } from '../anchors/index.ts';
import { type Database, openDatabase } from '../platform/index.ts';
import { vacuumDatabase } from '../workspace/index.ts';
import { CatalogConflicts } from './catalog-conflicts.ts';
import { CatalogRanks } from './catalog-ranks.ts';
import { CATALOG_SCHEMA, selectCatalogMemories } from './catalog-schema.ts';
import { computeImportance } from './importance.ts';
import { hashNormalizedText, type StoredMemory } from './memory.ts';
import { isUsable } from './policy.ts';
import { extractTopicTerms } from './similarity.ts';

export interface CatalogChanges {
  readonly cursor: string;
  /** True if the cursor is not from this catalog. `changed` then has every memory, and derived data must be rebuilt. */
  readonly reset: boolean;
  readonly changed: StoredMemory[];
  readonly removed: string[];
}

export interface CatalogFileRecord {
  /** The stat fingerprint. */
  readonly stamp: string;
  readonly hash: string;
  readonly problem: string | null;
}

/** The cache of one store's parsed files, shared by all processes. It applies no policy. */
export class MemoryCatalog {
  readonly database: Database;
  readonly ranks: CatalogRanks;
  readonly conflicts: CatalogConflicts;
  /** Set during `runBatch`: the terms of the memories that are not yet in `topics`, by `seq`. */
  private pendingTopics: Map<number, string> | undefined;

  constructor(cacheDir: string) {
    this.database = openDatabase(join(cacheDir, 'memory-1.db'), CATALOG_SCHEMA);
    this.ranks = new CatalogRanks(this.database);
    this.conflicts = new CatalogConflicts(this.database);
  }

  /**
   * Runs `task` in one transaction, and indexes its memories' terms at the end. FTS5 writes a segment at each statement
   * that opens a savepoint, which would be once for each memory. `task` cannot search for similar memories among its own.
   */
  runBatch<T>(task: () => T): T {
    if (this.pendingTopics) return task();
    this.pendingTopics = new Map();
    try {
      return this.database.transaction(() => {
        const result = task();
        this.flushTopics();
        return result;
      });
    } finally {
      this.pendingTopics = undefined;
    }
  }

  private flushTopics(): void {
    if (!this.pendingTopics?.size) return;
    const sql = 'INSERT INTO topics (rowid, terms) SELECT value ->> 0, value ->> 1 FROM json_each(?)';
    this.database.run(sql, JSON.stringify([...this.pendingTopics]));
  }

  private selectMemories(clause: string, ...values: (string | number)[]): StoredMemory[] {
    return selectCatalogMemories(this.database, clause, ...values);
  }

  get clock(): { epoch: string; seq: number } {
    return this.database.get('SELECT epoch, seq FROM clock') ?? { epoch: '', seq: 0 };
  }

  /** The cache key of the last maintenance run. */
  get maintenanceKey(): string {
    return this.database.get<{ upkeep: string }>('SELECT upkeep FROM clock')?.upkeep ?? '';
  }

  set maintenanceKey(key: string) {
    this.database.run('UPDATE clock SET upkeep = ?', key);
  }

  get size(): number {
    return this.database.get<{ size: number }>('SELECT count(*) AS size FROM objects')?.size ?? 0;
  }

  listAll = () => this.selectMemories('ORDER BY seq');
  getById = (id: string) => this.selectMemories('WHERE id = ?', id)[0];
  getByPath = (path: string) => this.selectMemories('WHERE path = ?', path)[0];
  findDuplicates = (text: string) => this.selectMemories('WHERE key = ?', hashNormalizedText(text));
  findSuccessors = (id: string) => this.selectMemories('WHERE seq IN (SELECT seq FROM replaces WHERE id = ?)', id);
  listArtifactRecords = () => this.selectMemories('WHERE blob IS NOT NULL');
  findByBlobHash = (sha256: string) => this.selectMemories('WHERE blob = ?', sha256);
  listDueForErasure = () => this.selectMemories('WHERE erase_at <= ?', Date.now());

  listNewest(status: string, type: string, limit: number, offset: number): StoredMemory[] {
    const clause = 'WHERE status = ? AND type = ? ORDER BY updated DESC, id LIMIT ? OFFSET ?';
    return this.selectMemories(clause, status, type, limit, offset);
  }

  findByAnchor(paths: readonly string[], symbols: readonly string[] = []): StoredMemory[] {
    const buildAnchorSubquery = (column: string) =>
      `SELECT seq FROM anchors WHERE ${column} IN (SELECT value FROM json_each(?))`;
    const clause = `WHERE seq IN (${buildAnchorSubquery('path')} UNION ${buildAnchorSubquery('symbol')}) ORDER BY updated DESC`;
    return this.selectMemories(clause, JSON.stringify(paths), JSON.stringify(symbols));
  }

  countMemoryFiles(): number {
    const sql = `SELECT count(*) AS count FROM files WHERE path > 'memory_objects/' AND path < 'memory_objects0'`;
    return this.database.get<{ count: number }>(sql)?.count ?? 0;
  }

  listAnchoredPaths(): string[] {
    return this.database.all<Anchor>('SELECT DISTINCT path FROM anchors').map(({ path }) => path);
  }

  listAnchoredSymbols(): string[] {
    const rows = this.database.all<{ symbol: string }>(`SELECT DISTINCT symbol FROM anchors WHERE symbol > ''`);
    return rows.map(({ symbol }) => symbol);
  }

  /** Returns the changes after `cursor`, which is `<epoch>:<seq>` from an earlier result. */
  getChangesSince(cursor = ''): CatalogChanges {
    const { epoch, seq } = this.clock;
    const [cursorEpoch, cursorSeq] = cursor.split(':');
    const reset = cursorEpoch !== epoch || Number(cursorSeq) > seq;
    const sinceSeq = reset ? 0 : Number(cursorSeq);
    const removed = reset ? [] : this.database.all<{ id: string }>('SELECT id FROM removed WHERE seq > ?', sinceSeq);
    const changed = this.selectMemories('WHERE seq > ? ORDER BY seq', sinceSeq);
    return { cursor: `${epoch}:${seq}`, reset, changed, removed: removed.map(({ id }) => id) };
  }

  listFingerprints(): [path: string, stamp: string][] {
    const rows = this.database.all<{ path: string; stamp: string }>('SELECT path, stamp FROM files');
    return rows.map(({ path, stamp }) => [path, stamp]);
  }

  getFileRecord(path: string): CatalogFileRecord | undefined {
    return this.database.get('SELECT stamp, hash, problem FROM files WHERE path = ?', path);
  }

  /** Lists the store's files outside `memory_objects/`. */
  listNonMemoryFiles(): { path: string; hash: string }[] {
    return this.database.all(
      `SELECT path, hash FROM files WHERE path < 'memory_objects/' OR path >= 'memory_objects0'`,
    );
  }

  listFileErrors(): { path: string; problem: string }[] {
    return this.database.all('SELECT path, problem FROM files WHERE problem IS NOT NULL');
  }

  putFileRecord(path: string, { stamp, hash, problem }: CatalogFileRecord): void {
    this.database.run('REPLACE INTO files VALUES (?, ?, ?, ?)', path, stamp, hash, problem);
  }

  private incrementSeq(): number {
    this.database.run('UPDATE clock SET seq = seq + 1');
    return this.clock.seq;
  }

  deleteObject(path: string): void {
    const row = this.database.get<{ seq: number; id: string }>('SELECT seq, id FROM objects WHERE path = ?', path);
    if (!row) return;
    for (const table of ['objects', 'anchors', 'replaces', 'ranks', 'conflict_queue'])
      this.database.run(`DELETE FROM ${table} WHERE seq = ?`, row.seq);
    this.database.run(
      'DELETE FROM conflicts WHERE id IN (SELECT other FROM conflicts WHERE id = ?) AND other = ?',
      row.id,
      row.id,
    );
    this.database.run('DELETE FROM conflicts WHERE id = ?', row.id);
    if (!this.pendingTopics?.delete(row.seq)) this.database.run('DELETE FROM topics WHERE rowid = ?', BigInt(row.seq));
    this.database.run('REPLACE INTO removed VALUES (?, ?)', row.id, this.incrementSeq());
  }

  deleteFile(path: string): void {
    this.deleteObject(path);
    this.database.run('DELETE FROM files WHERE path = ?', path);
    this.setProvenanceKnown(path, true);
  }

  /** Records whether `path` was classified with known provenance. If not, every refresh tries to classify it again. */
  setProvenanceKnown(path: string, isKnown: boolean): void {
    this.database.run(
      isKnown ? 'DELETE FROM unknown_provenance WHERE path = ?' : 'REPLACE INTO unknown_provenance VALUES (?)',
      path,
    );
  }

  hasUnknownProvenance(): boolean {
    return this.database.get('SELECT 1 FROM unknown_provenance LIMIT 1') !== undefined;
  }

  listUnknownProvenancePaths(): string[] {
    return this.database.all<{ path: string }>('SELECT path FROM unknown_provenance').map(({ path }) => path);
  }

  putObject(memory: StoredMemory): void {
    const { database } = this;
    const { id, path, text, terms } = memory;
    this.deleteObject(path);
    const seq = this.incrementSeq();
    const eraseAt = terms?.retain_until ? Date.parse(terms.retain_until) : null;
    const blob = memory.file?.sha256 ?? null;
    const columns = [
      memory.type.toLowerCase(),
      memory.status,
      Date.parse(memory.updated),
      eraseAt,
      blob,
      JSON.stringify(memory),
    ];
    database.run('DELETE FROM removed WHERE id = ?', id);
    database.run(
      'INSERT INTO objects VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      seq,
      id,
      path,
      hashNormalizedText(text),
      ...columns,
    );
    const topicTerms = extractTopicTerms(text).join(' ');
    if (this.pendingTopics) this.pendingTopics.set(seq, topicTerms);
    else database.run('INSERT INTO topics (rowid, terms) VALUES (?, ?)', BigInt(seq), topicTerms);
    if (isUsable(memory) && text !== '') {
      const rank = [memory.sensitivity, memory.pinned ? 1 : 0, computeImportance(memory), Date.parse(memory.updated)];
      database.run('INSERT INTO ranks VALUES (?, ?, ?, ?, ?, ?, ?)', seq, id, memory.type.toLowerCase(), ...rank);
      database.run('INSERT INTO conflict_queue VALUES (?)', seq);
    }
    for (const anchor of memory.anchors) {
      database.run('REPLACE INTO anchors VALUES (?, ?, ?)', seq, anchor.path, anchor.symbol ?? '');
    }
    for (const supersededId of memory.supersedes)
      database.run('REPLACE INTO replaces VALUES (?, ?)', seq, supersededId);
  }

  /** Removes all traces of deleted rows. FTS5 retains their terms until segments are merged, so the index is rebuilt. */
  purge(): void {
    this.database.transaction(() => {
      this.database.run('DELETE FROM uses WHERE id NOT IN (SELECT id FROM objects)');
      this.database.run(`INSERT INTO topics (topics) VALUES ('delete-all')`);
      for (const { seq, json } of this.database.all<{ seq: number; json: string }>('SELECT seq, json FROM objects')) {
        const terms = extractTopicTerms(JSON.parse(json).text).join(' ');
        this.database.run('INSERT INTO topics (rowid, terms) VALUES (?, ?)', BigInt(seq), terms);
      }
    });
    this.database.detectCorruption(() => vacuumDatabase(this.database));
  }
}
