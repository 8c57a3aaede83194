// A SQLite cache of term bags and parse results, keyed by content hash. All branches, work trees and processes of a
// base share it. It also has each work tree's segment of postings.
import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { closeDatabase, type Database, ignoreErrors, openDatabase } from '../../platform/index.ts';
import { PARSE_RESULT_VERSION, type ParseResult } from '../languages/parse-result.ts';
import { BAG_VERSION, type TermBag } from './term-bag.ts';

const SCHEMA = {
  cache: true,
  migrations: [
    `CREATE TABLE bags (hash TEXT NOT NULL UNIQUE, day INTEGER NOT NULL, bag BLOB NOT NULL);
     CREATE TABLE facts (hash TEXT NOT NULL, language TEXT NOT NULL, day INTEGER NOT NULL, facts TEXT NOT NULL,
       UNIQUE (hash, language));`,
    `CREATE TABLE segments (id INTEGER PRIMARY KEY, tree TEXT NOT NULL UNIQUE, day INTEGER NOT NULL,
       documents TEXT NOT NULL);
     CREATE TABLE buckets (segment INTEGER NOT NULL, bucket INTEGER NOT NULL, postings BLOB NOT NULL,
       UNIQUE (segment, bucket));`,
  ],
};

const DELETE_UNUSED_BUCKETS = 'DELETE FROM buckets WHERE segment NOT IN (SELECT id FROM segments)';

export const CACHE_FILE_NAME = `code-${BAG_VERSION}-${PARSE_RESULT_VERSION}.sqlite`;
export const DAY_MS = 86_400_000;
const getEpochDay = () => Math.floor(Date.now() / DAY_MS);

const toWords = (bytes: Uint8Array) => new Int32Array(bytes.buffer, bytes.byteOffset, bytes.byteLength / 4);
const toBytes = (words: Int32Array) => new Uint8Array(words.buffer, words.byteOffset, words.byteLength);

export interface ParseKey {
  readonly hash: string;
  readonly language: string;
}

/** `null` records a failed parse, so that it is not retried. */
export type CachedParseResult = ParseResult | null;

/** Database errors are ignored: a failed read is a cache miss, and a failed write is dropped. */
export class ContentCache {
  private readonly path: string;

  constructor(directory: string) {
    this.path = join(directory, CACHE_FILE_NAME);
  }

  hasBags(): boolean {
    return this.withDatabase((database) => database.get('SELECT 1 FROM bags LIMIT 1')) !== undefined;
  }

  getBags(hashes: readonly string[]): Map<string, TermBag> {
    const bags = new Map<string, TermBag>();
    if (hashes.length === 0) return bags;
    this.withDatabase((database) => {
      const query = 'SELECT hash, bag FROM bags WHERE hash IN (SELECT value FROM json_each(?))';
      for (const { hash, bag } of database.all<{ hash: string; bag: Uint8Array }>(query, JSON.stringify(hashes))) {
        bags.set(hash, toWords(bag));
      }
    });
    return bags;
  }

  saveBags(bags: Iterable<readonly [hash: string, bag: TermBag]>): void {
    this.withTransaction((database) => {
      for (const [hash, bag] of bags) {
        database.run('INSERT OR IGNORE INTO bags VALUES (?, ?, ?)', hash, getEpochDay(), toBytes(bag));
      }
    });
  }

  getSegment<Documents>(treeId: string): { id: number; documents: Documents } | undefined {
    return this.withDatabase((database) => {
      const query = 'SELECT id, documents FROM segments WHERE tree = ?';
      const row = database.get<{ id: number; documents: string }>(query, treeId);
      return row && { id: row.id, documents: JSON.parse(row.documents) };
    });
  }

  getBucket(segmentId: number, bucket: number): Int32Array | undefined {
    return this.withDatabase((database) => {
      const query = 'SELECT postings FROM buckets WHERE segment = ? AND bucket = ?';
      const row = database.get<{ postings: Uint8Array }>(query, segmentId, bucket);
      return row && toWords(row.postings);
    });
  }

  /** Returns the new segment's id. It is random, so that no process mistakes it for a segment of a deleted cache. */
  replaceSegment(treeId: string, documents: object, buckets: Iterable<Int32Array>): number | undefined {
    return this.withTransaction((database) => {
      const id = randomInt(2 ** 47);
      const row = [id, treeId, getEpochDay(), JSON.stringify(documents)];
      database.run('INSERT OR REPLACE INTO segments VALUES (?, ?, ?, ?)', ...row);
      database.run(DELETE_UNUSED_BUCKETS);
      let bucket = 0;
      for (const postings of buckets)
        database.run('INSERT INTO buckets VALUES (?, ?, ?)', id, bucket++, toBytes(postings));
      return id;
    });
  }

  /** Returns the serialized `CachedParseResult`, or undefined on a cache miss. */
  getParseResultJson({ hash, language }: ParseKey): string | undefined {
    const query = 'SELECT facts FROM facts WHERE hash = ? AND language = ?';
    return this.withDatabase((database) => database.get<{ facts: string }>(query, hash, language)?.facts);
  }

  saveParseResults(results: Iterable<ParseKey & { readonly json: string }>): void {
    this.withTransaction((database) => {
      for (const { hash, language, json } of results) {
        database.run('INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)', hash, language, getEpochDay(), json);
      }
    });
  }

  filterUnparsed<Key extends ParseKey>(keys: readonly Key[]): Key[] {
    const query = `SELECT key FROM json_each(?) WHERE NOT EXISTS
      (SELECT 1 FROM facts WHERE hash = value ->> 0 AND language = value ->> 1)`;
    const pairs = JSON.stringify(keys.map(({ hash, language }) => [hash, language]));
    const rows = this.withDatabase((database) => database.all<{ key: number }>(query, pairs));
    return rows?.flatMap(({ key }) => keys[key] ?? []) ?? [...keys];
  }

  /** Deletes the entries that are older than `maxAgeDays`, except those in `liveHashes`. */
  prune(liveHashes: Iterable<string>, maxAgeDays: number): void {
    const liveHashesJson = JSON.stringify([...liveHashes]);
    this.withTransaction((database) => {
      for (const table of ['bags', 'facts']) {
        const query = `DELETE FROM ${table} WHERE day < ? AND hash NOT IN (SELECT value FROM json_each(?))`;
        database.run(query, getEpochDay() - maxAgeDays, liveHashesJson);
      }
      database.run('DELETE FROM segments WHERE day < ?', getEpochDay() - maxAgeDays);
      database.run(DELETE_UNUSED_BUCKETS);
    });
  }

  close(): void {
    closeDatabase(this.path);
  }

  private withTransaction<T>(callback: (database: Database) => T): T | undefined {
    return this.withDatabase((database) => database.transaction(() => callback(database)));
  }

  private withDatabase<T>(callback: (database: Database) => T): T | undefined {
    return ignoreErrors(() => callback(openDatabase(this.path, SCHEMA)));
  }
}
