import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Database, openDatabase } from '../../platform/index.ts';
import { vacuumDatabase } from '../../workspace/index.ts';
import { RecallCorpus } from './corpus.ts';
import { IndexSegment } from './segment.ts';

/** Increment it when the terms, the fields or the segment layout change. */
const FORMAT_VERSION = 5;

const SCHEMA = {
  cache: true,
  migrations: [
    `CREATE TABLE segments (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, data BLOB NOT NULL);
     CREATE INDEX stamps ON segments (key, stamp);
     CREATE TABLE members (row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
     CREATE TABLE vectors (key INTEGER PRIMARY KEY, model TEXT NOT NULL, data BLOB NOT NULL);
     CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);`,
  ],
};

/** Identifies a segment. `stamp` changes whenever the segment's content does. */
export interface SegmentDescriptor {
  readonly key: string;
  readonly stamp: string;
}

const caches = new Map<string, SegmentCache>();

/** The segments of one source, stored in SQLite for all processes and cached in memory. */
export class SegmentCache {
  private loadedSegments = new Map<string, { stamp: string; segment: IndexSegment }>();
  private cachedCorpus: RecallCorpus | undefined;
  private readonly path: string;

  private constructor(path: string) {
    this.path = path;
  }

  static open(directory: string, name: 'memories' | 'documents' | 'turns'): SegmentCache {
    const path = join(directory, `recall-${name}-${FORMAT_VERSION}.db`);
    return caches.getOrInsertComputed(path, () => new SegmentCache(path));
  }

  get database(): Database {
    return openDatabase(this.path, SCHEMA);
  }

  /** The position in the store's change feed up to which this cache is current. */
  get cursor(): string | undefined {
    return this.database.get<{ value: string }>("SELECT value FROM settings WHERE name = 'cursor'")?.value;
  }

  set cursor(value: string) {
    this.database.run("REPLACE INTO settings VALUES ('cursor', ?)", value);
  }

  listSegments(): SegmentDescriptor[] {
    return this.database.all('SELECT key, stamp FROM segments ORDER BY key');
  }

  read(key: string): IndexSegment | undefined {
    const row = this.database.get<{ data: Uint8Array }>('SELECT data FROM segments WHERE key = ?', key);
    return row && IndexSegment.fromBytes(row.data);
  }

  write(key: string, segment: IndexSegment, stamp: string = randomUUID()): void {
    this.database.run('INSERT OR REPLACE INTO segments VALUES (?, ?, ?)', key, stamp, segment.bytes);
  }

  /** Returns the embedding of the text `key` under the model hash `model`, if it is stored. */
  getVector(key: number, model: string): Int8Array | undefined {
    const row = this.database.get<{ data: Uint8Array }>(
      'SELECT data FROM vectors WHERE key = ? AND model = ?',
      key,
      model,
    );
    return row && new Int8Array(row.data);
  }

  saveVector(key: number, model: string, vector: Int8Array): void {
    this.database.run('REPLACE INTO vectors VALUES (?, ?, ?)', key, model, new Uint8Array(vector));
  }

  /** Synchronizes the stored segments with `descriptors`: builds missing and stale ones, and deletes the rest. */
  update(descriptors: readonly SegmentDescriptor[], buildSegment: (key: string) => IndexSegment): void {
    const storedVersions = new Map(this.listSegments().map(({ key, stamp }) => [key, stamp]));
    for (const { key, stamp } of descriptors) {
      if (storedVersions.get(key) !== stamp) this.write(key, buildSegment(key), stamp);
      storedVersions.delete(key);
    }
    for (const key of storedVersions.keys()) this.database.run('DELETE FROM segments WHERE key = ?', key);
  }

  /** Returns the corpus of `descriptors`, in order. If no stamp has changed, the database is not read. */
  getCorpus(descriptors: readonly SegmentDescriptor[], buildSegment?: (key: string) => IndexSegment): RecallCorpus {
    const isLoaded = ({ key, stamp }: SegmentDescriptor) => this.loadedSegments.get(key)?.stamp === stamp;
    if (this.cachedCorpus && descriptors.length === this.loadedSegments.size && descriptors.every(isLoaded))
      return this.cachedCorpus;
    if (buildSegment) this.update(descriptors, buildSegment);
    const loadSegment = (descriptor: SegmentDescriptor) =>
      (isLoaded(descriptor)
        ? this.loadedSegments.get(descriptor.key)?.segment
        : (this.read(descriptor.key) ?? buildSegment?.(descriptor.key))) ?? IndexSegment.fromEntries([]);
    this.loadedSegments = new Map(
      descriptors.map((descriptor) => [descriptor.key, { stamp: descriptor.stamp, segment: loadSegment(descriptor) }]),
    );
    this.cachedCorpus = new RecallCorpus(Array.from(this.loadedSegments.values(), ({ segment }) => segment));
    return this.cachedCorpus;
  }

  /**
   * Deletes everything except the segments that match `retainedSegments` and the vectors of `getTextKeys()`. Erasure
   * needs this, because term hashes can be brute-forced and embeddings can be inverted.
   */
  purge(retainedSegments: readonly SegmentDescriptor[] = [], getTextKeys: () => number[] = () => []): void {
    if (!existsSync(this.path)) return;
    const { database } = this;
    const retainedVersions = new Map(retainedSegments.map(({ key, stamp }) => [key, stamp]));
    database.transaction(() => {
      for (const { key, stamp } of this.listSegments()) {
        if (retainedVersions.get(key) !== stamp) database.run('DELETE FROM segments WHERE key = ?', key);
      }
      database.connection.exec('DELETE FROM members; DELETE FROM settings');
      if (database.get('SELECT 1 FROM vectors'))
        database.run(
          'DELETE FROM vectors WHERE key NOT IN (SELECT value FROM json_each(?))',
          JSON.stringify(getTextKeys()),
        );
    });
    database.detectCorruption(() => vacuumDatabase(database));
  }
}
