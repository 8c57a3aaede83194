import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CtxosError, type Database, openDatabase, type Schema } from '../../platform/index.ts';
import { type Base, type Move, vacuumDatabase } from '../../workspace/index.ts';
import type { FileEntry, FileTransition } from './file-entry.ts';

/** `writing`: the files may be partially written. `pending`: applied, but reverted if its verify command fails. */
export type ChangeState = 'writing' | 'pending' | 'applied' | 'reverted';

export interface ChangeRecord {
  readonly number: number;
  readonly state: ChangeState;
  readonly time: string;
  readonly agent: string;
  /** The number of the change that this record undoes. Such a record exists only for recovery, until its write completes. */
  readonly undoes: number | null;
  /** The new path of each moved file, by its old path. */
  readonly moves: ReadonlyMap<string, string>;
  /** The symbol renames, in order. Their paths are those before `moves`. */
  readonly renames: readonly Move[];
  /** The commit at git's HEAD when the change began: empty if there was none, and null if it was not recorded. */
  readonly head: string | null;
}

/** A row of the `changes` table, in which `moves` and `renames` are JSON. */
type ChangeRow = Omit<ChangeRecord, 'moves' | 'renames'> & { moves: string; renames: string };

interface EntryRow {
  path: string;
  side: 'before' | 'after';
  kind: FileEntry['kind'];
  bytes: Uint8Array | null;
  mode: number | null;
}

const SCHEMA: Schema = {
  migrations: [
    `CREATE TABLE changes (number INTEGER PRIMARY KEY, state TEXT, time TEXT, agent TEXT, undoes INTEGER, moves TEXT, size INTEGER);
     CREATE TABLE entries (change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, side TEXT, kind TEXT, mode INTEGER, bytes BLOB);
     CREATE INDEX entries_by_change ON entries (change)`,
    "ALTER TABLE changes ADD COLUMN renames TEXT NOT NULL DEFAULT '[]'",
    'ALTER TABLE changes ADD COLUMN head TEXT; ALTER TABLE changes ADD COLUMN written TEXT',
  ],
};
const MAX_RETAINED_CHANGES = 200;
const MAX_RETAINED_BYTES = 512 * 2 ** 20;

/** The `undoes` of a temporary change, which takes a task's edits out of the files for the duration of a command. */
export const TEMPORARY_CHANGE = 0;

export const formatChangeId = ({ number }: Pick<ChangeRecord, 'number'>) => `c${number}`;
const getJournalPath = (base: Base) => join(base.stateDir, 'changes.db');
export const hasChangeJournal = (base: Base) => existsSync(getJournalPath(base));

function parseChangeRow(row: ChangeRow): ChangeRecord {
  return { ...row, moves: new Map(JSON.parse(row.moves)), renames: JSON.parse(row.renames) };
}

/** Stores the old and new content of recent changes. A record is durable before any project file is written. */
export class ChangeJournal {
  private readonly database: Database;

  constructor(base: Base) {
    this.database = openDatabase(getJournalPath(base), SCHEMA);
  }

  get nextNumber(): number {
    return (this.database.get<{ last: number }>('SELECT max(number) AS last FROM changes')?.last ?? 0) + 1;
  }

  beginChange(
    record: Pick<ChangeRecord, 'number' | 'agent' | 'undoes' | 'moves' | 'renames' | 'head'>,
    transitions: readonly FileTransition[],
    state: ChangeState = 'writing',
  ): void {
    const { number, agent, undoes, moves, renames, head } = record;
    const size = transitions.reduce(
      (sum, { before, after }) => sum + (before?.bytes.length ?? 0) + (after?.bytes.length ?? 0),
      0,
    );
    this.database.transaction(() => {
      this.pruneRecords();
      this.database.run(
        `INSERT INTO changes (number, state, time, agent, undoes, moves, renames, head, size)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        number,
        state,
        new Date().toISOString(),
        agent,
        undoes,
        JSON.stringify([...moves]),
        JSON.stringify(renames),
        head,
        size,
      );
      for (const transition of transitions) {
        for (const side of ['before', 'after'] as const) {
          const entry = transition[side];
          if (!entry) continue;
          const bytes = entry.bytes.length > 0 ? entry.bytes : null;
          this.database.run(
            'INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)',
            number,
            transition.path,
            side,
            entry.kind,
            entry.mode ?? null,
            bytes,
          );
        }
      }
    });
  }

  private pruneRecords(): void {
    this.database.run(
      `DELETE FROM changes WHERE state IN ('applied', 'reverted') AND number IN (
         SELECT number FROM (SELECT number, row_number() OVER newest AS position, sum(size) OVER newest AS total
           FROM changes WINDOW newest AS (ORDER BY number DESC)) WHERE position > 1 AND (position >= ? OR total > ?))`,
      MAX_RETAINED_CHANGES,
      MAX_RETAINED_BYTES,
    );
  }

  setState(number: number, state: ChangeState): void {
    this.database.run('UPDATE changes SET state = ? WHERE number = ?', state, number);
  }

  /** Sets the state of a change whose files were just written or restored, and records the time of that write. */
  finishWrite(number: number, state: ChangeState): void {
    const sql = 'UPDATE changes SET state = ?, written = ? WHERE number = ?';
    this.database.run(sql, state, new Date().toISOString(), number);
  }

  deleteRecord(number: number): void {
    this.database.run('DELETE FROM changes WHERE number = ?', number);
  }

  /** Deletes the undo record `number`, and sets the state of change `undoneNumber`. */
  finishUndo(number: number, undoneNumber: number, state: ChangeState): void {
    this.database.transaction(() => {
      this.deleteRecord(number);
      this.finishWrite(undoneNumber, state);
    });
  }

  /** Newest first. */
  listRecords(): ChangeRecord[] {
    return this.database.all<ChangeRow>('SELECT * FROM changes ORDER BY number DESC').map(parseChangeRow);
  }

  getRecord(id: string): ChangeRecord {
    const row = this.database.get<ChangeRow>(
      'SELECT * FROM changes WHERE number = ?',
      Number(id.replace(/^c/i, '')) || 0,
    );
    if (!row) throw new CtxosError('no_change', `Change ${id} not found. change.list lists the retained changes.`);
    return parseChangeRow(row);
  }

  listPaths(number: number): string[] {
    const sql = "SELECT DISTINCT path FROM entries WHERE change = ? AND kind != 'folder'";
    return this.database.all<{ path: string }>(sql, number).map(({ path }) => path);
  }

  /** Lists the paths written after the ISO time `since`, except by a change that both began and was reverted after it. */
  listPathsModifiedSince(since: string): string[] {
    const sql = `SELECT DISTINCT path FROM changes JOIN entries ON change = number
      WHERE written > ?1 AND kind != 'folder' AND NOT (state = 'reverted' AND time > ?1)`;
    return this.database.all<{ path: string }>(sql, since).map(({ path }) => path);
  }

  /** Returns the earlier content of each selected file that an unreverted change wrote after the ISO time `since`. */
  readOriginals(since: string, isSelected: (path: string) => boolean): Map<string, FileEntry | undefined> {
    const sql = `SELECT path, min(number) AS number FROM changes JOIN entries ON change = number
      WHERE time > ? AND undoes IS NULL AND state != 'reverted' AND kind != 'folder' GROUP BY path`;
    const rows = this.database.all<{ path: string; number: number }>(sql, since).filter(({ path }) => isSelected(path));
    const originals = new Map<string, FileEntry | undefined>();
    for (const [number, changeRows] of Map.groupBy(rows, (row) => row.number)) {
      const entriesByPath = new Map(this.readTransitions(number).map(({ path, before }) => [path, before]));
      for (const { path } of changeRows) originals.set(path, entriesByPath.get(path));
    }
    return originals;
  }

  /** Turns the temporary change `number` into an ordinary applied one, which can be listed and undone. */
  keepTemporaryChange(number: number): void {
    this.database.run("UPDATE changes SET state = 'applied', undoes = NULL WHERE number = ?", number);
  }

  /** Returns whether a write since the ISO time `since` involved other content for `path` with the size of `bytes`. */
  hasSameSizeVersion(path: string, bytes: Buffer, since: string): boolean {
    const sql = `SELECT 1 FROM changes CROSS JOIN entries ON change = number
      WHERE written >= ?1 AND path = ?2 AND length(bytes) = length(?3) AND bytes != ?3`;
    return this.database.get(sql, since, path, bytes) !== undefined;
  }

  readTransitions(number: number): FileTransition[] {
    const byPath = new Map<string, FileTransition>();
    for (const { path, side, kind, mode, bytes } of this.database.all<EntryRow>(
      'SELECT * FROM entries WHERE change = ?',
      number,
    )) {
      byPath.set(path, {
        path,
        ...byPath.get(path),
        [side]: { kind, mode: mode ?? undefined, bytes: Buffer.from(bytes ?? []) },
      });
    }
    return [...byPath.values()];
  }

  /** Securely deletes the file contents and symbol names of the changes `numbers`. Their numbers are not reused. */
  erase(numbers: readonly number[]): void {
    for (const number of numbers) {
      this.database.run('DELETE FROM entries WHERE change = ?', number);
      this.database.run("UPDATE changes SET renames = '[]' WHERE number = ?", number);
    }
    vacuumDatabase(this.database);
  }
}
