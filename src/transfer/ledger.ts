import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { MemoryStatus } from '../memory/index.ts';
import { ensurePrivateDirectory, getHomePath, listFilesRecursive, writeAtomic } from '../platform/index.ts';
import { readVersionedJson } from '../text/index.ts';
import type { Base } from '../workspace/index.ts';

const LEDGER_VERSION = 1;

interface TransferRecord {
  readonly version: number;
  readonly id: string;
  readonly at: string;
  readonly path: string;
  readonly scope: 'base' | 'personal';
}

/** The data for `import.undo`. It holds ids and hashes, never imported content. */
export interface ImportRecord extends TransferRecord {
  formats: string[];
  turns: number;
  /** Each memory's id, with the hash of its text as imported. */
  memories: Record<string, string>;
  /** Each file written to the store, with its hash. */
  files: Record<string, string>;
  /** Hashes of the conversations that the user excluded from the vendor's memory. */
  offRecord: string[];
  /** False while the import runs, and permanently if it was killed. */
  isFinished: boolean;
  /** The sequence number of the last turn that `import.distil` has processed. */
  distilledTo?: number;
  /** The status that each retired memory had. */
  previousStatuses?: Record<string, MemoryStatus>;
  /** The ids of the retired memories that the import restored. */
  restoredIds?: string[];
  /** The roots of the other bases that received chats. Each has a record with the same `id`. */
  otherBases?: string[];
}

export interface ExportRecord extends TransferRecord {
  readonly ids: readonly string[];
  /** The conversations whose captured turns it contains. */
  readonly chats?: readonly string[] | undefined;
}

/** Creates a directory of JSON records. Records with `personal` scope are visible from every base. */
function createLedger<Entry extends TransferRecord>(name: string) {
  const getLedgerDirectory = (base: Base, scope: TransferRecord['scope']) =>
    join(scope === 'base' ? base.sharedDir : getHomePath('personal'), name);
  const getRecordPath = (base: Base, { id, scope }: Pick<TransferRecord, 'id' | 'scope'>) =>
    join(getLedgerDirectory(base, scope), `${id}.json`);
  const listRecordPaths = (directory: string) =>
    listFilesRecursive(directory)
      .filter((file) => file.endsWith('.json'))
      .map((file) => join(directory, file));
  return {
    /** Oldest first. */
    list(base: Base): Entry[] {
      const files = [getLedgerDirectory(base, 'base'), getLedgerDirectory(base, 'personal')].flatMap(listRecordPaths);
      return files
        .flatMap((file) => readVersionedJson<Entry>(file, LEDGER_VERSION) ?? [])
        .sort((a, b) => a.at.localeCompare(b.at));
    },
    save(base: Base, entry: Omit<Entry, 'version'> & Pick<TransferRecord, 'id' | 'scope'>): void {
      ensurePrivateDirectory(getLedgerDirectory(base, entry.scope));
      writeAtomic(getRecordPath(base, entry), JSON.stringify({ version: LEDGER_VERSION, ...entry }));
    },
    remove: (base: Base, entry: Pick<TransferRecord, 'id' | 'scope'>) =>
      rmSync(getRecordPath(base, entry), { force: true }),
  };
}

export const importLedger = createLedger<ImportRecord>('imports');
/** The progress of `import.distil` through captured chats, which belong to no import. */
export const captureLedger = createLedger<TransferRecord & Pick<ImportRecord, 'distilledTo'>>('distilled');
export const exportLedger = createLedger<ExportRecord>('exports');

/** Returns the paths of the exports that contain any of `ids`. `forget` cannot erase those files. */
export function findExportPaths(base: Base, ids: readonly string[]): string[] {
  const requestedIds = new Set(ids);
  const matchingExports = exportLedger
    .list(base)
    .filter(
      ({ ids: exportedIds, chats = [] }) =>
        exportedIds.some((id) => requestedIds.has(id)) ||
        chats.some((chat) => ids.some((id) => id.startsWith(`${chat}/`))),
    );
  return [...new Set(matchingExports.map(({ path }) => path))];
}
