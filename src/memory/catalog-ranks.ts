import type { Database } from '../platform/index.ts';
import type { Sensitivity } from './memory.ts';

/** The ranking data of a usable memory, which needs no JSON parsing. */
export interface MemoryRank {
  readonly id: string;
  /** In lower case. */
  readonly type: string;
  readonly sensitivity: Sensitivity;
  /** 0 or 1. */
  readonly pinned: number;
  readonly importance: number;
  /** In epoch milliseconds. */
  readonly updated: number;
  readonly useCount: number;
}

export interface MemoryClassCount extends Pick<MemoryRank, 'type' | 'sensitivity'> {
  readonly count: number;
}

const SELECT_RANKS = `SELECT id, type, sensitivity, pinned, importance, updated, coalesce(count, 0) AS useCount
  FROM ranks LEFT JOIN uses USING (id)`;

/** The part of the catalog that orders usable memories by importance and use. */
export class CatalogRanks {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** Counts the usable memories of each type and sensitivity. */
  listClassCounts = () => this.database.all<MemoryClassCount>('SELECT type, sensitivity, count FROM rank_counts');
  countUsable = () => this.listClassCounts().reduce((sum, { count }) => sum + count, 0);
  listPinnedRanks = () => this.database.all<MemoryRank>(`${SELECT_RANKS} WHERE pinned ORDER BY updated DESC`);

  listImportantRanks({ type, sensitivity }: MemoryClassCount, minImportance: number, limit: number): MemoryRank[] {
    const clause =
      'WHERE type = ? AND sensitivity = ? AND importance >= ? ORDER BY importance DESC, updated DESC LIMIT ?';
    return this.database.all(`${SELECT_RANKS} ${clause}`, type, sensitivity, minImportance, limit);
  }

  listMostUsedRanks(limit: number): MemoryRank[] {
    const mostUsed = 'SELECT seq FROM uses CROSS JOIN objects USING (id) ORDER BY count DESC LIMIT ?';
    return this.database.all(`${SELECT_RANKS} WHERE seq IN (${mostUsed})`, limit);
  }

  incrementUseCounts(ids: readonly string[]): void {
    this.database.run(
      `INSERT INTO uses SELECT id, 1 FROM objects WHERE id IN (SELECT value FROM json_each(?))
       ON CONFLICT DO UPDATE SET count = count + 1`,
      JSON.stringify(ids),
    );
  }
}
