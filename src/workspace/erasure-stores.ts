// Builds the `Erasable` of a store that consists of text files or of a SQLite database.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { ignoreAccessErrors, isWithin, listFilesRecursive, readIfExists, writeAtomic } from '../platform/index.ts';
import { toByteString, transformTextBytes } from '../text/index.ts';
import type { Base } from './base.ts';
import type { Erasable } from './context.ts';
import { type Erasure, type ErasureMatch, type RetentionKind, vacuumDatabase } from './erasable.ts';
import { FieldEraser, type TextEraser } from './erasure-fields.ts';
import { fileMatchesErasure } from './erasure-scan.ts';
import { type LockName, withNamedLock } from './locks.ts';
import { BACKUP_KINDS, getBackupPath } from './store-backup.ts';

const MAX_TEXT_FILE_BYTES = 256 * 2 ** 20;
const BUSY_TIMEOUT_MS = 30_000;

export const listAbsolutePaths = (directory: string) =>
  listFilesRecursive(directory).map((path) => join(directory, path));

/** Lists the files of the store and of its backups whose store-relative path satisfies `isSelected`. */
export function listStoreFiles(base: Base, isSelected: (path: string) => boolean): string[] {
  // A file that was lost twice has a timestamp before its extension.
  const toOriginalPath = (path: string) => path.replace(/\.\d{13}(?=(\.[^./]+)?$)/, '');
  return [base.storeDir, ...BACKUP_KINDS.map((kind) => getBackupPath(base, kind))].flatMap((directory) =>
    listFilesRecursive(directory).flatMap((path) =>
      !/(^|\/)\.git\//.test(path) && isSelected(toOriginalPath(path)) ? join(directory, path) : [],
    ),
  );
}

/** Applies `eraseContent` to the text file at `path`. A binary file is skipped, so the byte scan reports it. */
export function eraseFile(
  path: string,
  erasure: Erasure,
  eraseContent: TextEraser,
  write: (bytes: Buffer) => void = (bytes) => writeAtomic(path, bytes),
): ErasureMatch[] {
  if (erasure.excludedDirectory && isWithin(erasure.excludedDirectory, path)) return [];
  const bytes = ignoreAccessErrors(() => (statSync(path).size > MAX_TEXT_FILE_BYTES ? undefined : readIfExists(path)));
  if (!bytes || bytes.includes(0)) return [];
  // Text that was truncated with an ellipsis may hold only the start of a phrase.
  if (!erasure.mayMatch(toByteString(bytes)) && !bytes.includes('…')) return [];
  const fields = new FieldEraser(erasure);
  const erasedBytes = transformTextBytes(bytes, (text) => fields.retain('structure', eraseContent(text, fields)));
  if (!erasure.dryRun && !erasedBytes.equals(bytes)) write(erasedBytes);
  return fields.toMatches(path);
}

interface FileStore {
  readonly name: string;
  /** The lock that the writers of these files hold. */
  readonly lock?: LockName;
  listFiles(base: Base): string[];
  eraseContent(text: string, fields: FieldEraser, erasure: Erasure): string;
}

/** A file and its backup receive the same edit, so the provenance of the file does not change. */
export function defineFileErasable({ name, lock, listFiles, eraseContent }: FileStore): Erasable {
  return {
    name,
    listFiles,
    erase(context, erasure) {
      if (erasure.phrases.length === 0) return [];
      const eraseFiles = () =>
        listFiles(context.base).flatMap((path) =>
          eraseFile(path, erasure, (text, fields) => eraseContent(text, fields, erasure)),
        );
      return lock && !erasure.dryRun ? withNamedLock(context, lock, eraseFiles) : eraseFiles();
    },
  };
}

/** For files with no free text. They are never modified, and an occurrence in them is reported as `kind`. */
export function defineRetainedFiles(name: string, kind: RetentionKind, listFiles: (base: Base) => string[]): Erasable {
  return {
    name,
    listFiles,
    erase: ({ base }, erasure) =>
      listFiles(base).flatMap((path) =>
        fileMatchesErasure(path, erasure) ? { path, lines: [], retained: [kind] } : [],
      ),
  };
}

const retainStructure: TextEraser = (text, fields) => fields.retain('structure', text);

/**
 * Applies each eraser of `columns`, keyed by `table.column`, to the distinct text values of that column. A column that
 * is not listed is neither erased nor reported, so an occurrence in it fails the byte scan.
 */
export function eraseColumns(path: string, erasure: Erasure, columns: Record<string, TextEraser>): ErasureMatch[] {
  if (erasure.phrases.length === 0 || !existsSync(path)) return [];
  using connection = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
  const fields = new FieldEraser(erasure);
  const selectValues = (sql: string) =>
    connection
      .prepare(sql)
      .all()
      .map(({ value }) => String(value));
  fields.retain('structure', ['SQLite format 3', ...selectValues('SELECT sql AS value FROM sqlite_schema')].join('\n'));
  let isModified = false;
  for (const [name, eraseColumnValue] of Object.entries(columns)) {
    const [table, column] = name.split('.');
    for (const value of selectValues(`SELECT DISTINCT ${column} AS value FROM ${table} WHERE ${column} NOT NULL`)) {
      const erasedValue = erasure.mayMatch(value) ? eraseColumnValue(value, fields) : value;
      if (erasedValue === value || erasure.dryRun) continue;
      connection.prepare(`UPDATE ${table} SET ${column} = ? WHERE ${column} = ?`).run(erasedValue, value);
      isModified = true;
    }
  }
  if (isModified) vacuumDatabase({ connection });
  return fields.toMatches(path);
}

/** Returns the `columns` argument of `eraseColumns` for columns that hold no free text. */
export const toStructuralColumns = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, retainStructure]));
