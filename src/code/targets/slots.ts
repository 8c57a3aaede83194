import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CtxosError, computeSha256, type Database, openDatabase, type Schema } from '../../platform/index.ts';
import type { Base } from '../../workspace/index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import type { ParsedFile } from './parsed-file.ts';

/** The version of a symbol that one agent last read. It has no line numbers, so it survives moves within the file. */
export interface Slot {
  readonly number: number;
  readonly path: string;
  readonly name: string;
  readonly signature: string;
  /** The 0-based index among the declarations with the same qualified name. */
  readonly ordinal: number;
  readonly hash: string;
}

const SCHEMA: Schema = {
  migrations: [
    `CREATE TABLE slots (number INTEGER, agent TEXT, path TEXT, name TEXT, signature TEXT, ordinal INTEGER, hash TEXT,
       PRIMARY KEY (number, agent)) WITHOUT ROWID;
     CREATE INDEX slots_by_file ON slots (agent, path)`,
  ],
};
const MAX_RETAINED_SLOTS = 5000;

const getDatabasePath = (base: Base) => join(base.stateDir, 'slots.db');
const computeDigest = (text: string) => computeSha256(text).slice(0, 20);
const filterByQualifiedName = (file: ParsedFile, name: string) =>
  file.declarations.filter(({ qualifiedName }) => qualifiedName === name);

function hashDeclaration({ text }: ParsedFile, { docStart, end }: Declaration): string {
  return computeDigest(text.slice(docStart, end).replaceAll('\r\n', '\n'));
}

function createSlot(number: number, file: ParsedFile, declaration: Declaration): Slot {
  return {
    number,
    path: file.path,
    name: declaration.qualifiedName,
    signature: computeDigest(declaration.signature),
    ordinal: filterByQualifiedName(file, declaration.qualifiedName).indexOf(declaration),
    hash: hashDeclaration(file, declaration),
  };
}

export const parseSlotNumber = (text: string) => Number(text.match(/^\[?S(\d+)\]?$/i)?.[1]) || undefined;

export function isSlotCurrent(slot: Slot, file: ParsedFile, declaration: Declaration): boolean {
  return slot.hash === hashDeclaration(file, declaration);
}

/** Finds the declaration of `slot` in `file`, even if it was modified. */
export function findSlotDeclaration(slot: Slot, file: ParsedFile): Declaration | undefined {
  const candidates = filterByQualifiedName(file, slot.name);
  const orderedCandidates = [...candidates.slice(slot.ordinal, slot.ordinal + 1), ...candidates];
  return (
    orderedCandidates.find((candidate) => isSlotCurrent(slot, file, candidate)) ??
    orderedCandidates.find((candidate) => computeDigest(candidate.signature) === slot.signature) ??
    orderedCandidates[0]
  );
}

function findEditedDeclaration(
  slot: Slot,
  oldDeclaration: Declaration,
  before: ParsedFile,
  after: ParsedFile,
): Declaration | undefined {
  // If the declaration count is unchanged, a new name at the same index is a rename of this declaration.
  const sameIndexDeclaration =
    after.declarations.length === before.declarations.length
      ? after.declarations[before.declarations.indexOf(oldDeclaration)]
      : undefined;
  if (sameIndexDeclaration && filterByQualifiedName(before, sameIndexDeclaration.qualifiedName).length === 0)
    return sameIndexDeclaration;
  const newDeclaration = findSlotDeclaration(slot, after);
  const wasRemovedOverload =
    filterByQualifiedName(after, slot.name).length < filterByQualifiedName(before, slot.name).length &&
    newDeclaration?.signature !== oldDeclaration.signature;
  return wasRemovedOverload ? undefined : newDeclaration;
}

/** One agent's slots in a base. Slot numbers are unique across agents, but each agent has its own recorded versions. */
export class SlotStore {
  private readonly base: Base;
  private readonly agent: string;

  constructor(base: Base, agent: string) {
    this.base = base;
    this.agent = agent;
  }

  private get database() {
    return openDatabase(getDatabasePath(this.base), SCHEMA);
  }

  /** The next slot number, for estimating the length of a reply. */
  get nextNumber(): number {
    return (this.database.get<{ last: number }>('SELECT max(number) AS last FROM slots')?.last ?? 0) + 1;
  }

  /** Allocates a slot for each symbol. If `reuse` is true, an unchanged symbol gets the agent's existing slot number. */
  allocate(symbols: readonly { file: ParsedFile; declaration: Declaration }[], reuse: boolean): number[] {
    const { database } = this;
    return database.transactionWithDeferredFlush(() => {
      let { nextNumber } = this;
      const numbers = symbols.map(({ file, declaration }) => {
        const slot = createSlot(nextNumber, file, declaration);
        const { path, name, ordinal, hash } = slot;
        const sql = 'SELECT number FROM slots WHERE agent = ? AND path = ? AND name = ? AND ordinal = ? AND hash = ?';
        const existingSlot = reuse && database.get<{ number: number }>(sql, this.agent, path, name, ordinal, hash);
        if (existingSlot) return existingSlot.number;
        this.saveSlot(database, slot);
        return nextNumber++;
      });
      database.run('DELETE FROM slots WHERE number < ?', nextNumber - MAX_RETAINED_SLOTS);
      return numbers;
    });
  }

  /** Records that this agent has read the version of `declaration` in `file`. */
  recordVersion(number: number, file: ParsedFile, declaration: Declaration): void {
    this.saveSlot(this.database, createSlot(number, file, declaration));
  }

  private saveSlot(database: Database, { number, path, name, signature, ordinal, hash }: Slot): void {
    const columns = [path, name, signature, ordinal, hash];
    database.run('REPLACE INTO slots VALUES (?, ?, ?, ?, ?, ?, ?)', number, this.agent, ...columns);
    // The row with an empty agent stores the first version, for another agent that is passed this slot number.
    database.run("INSERT OR IGNORE INTO slots VALUES (?, '', ?, ?, ?, ?, ?)", number, ...columns);
  }

  get(slotId: string): Slot {
    const sql = "SELECT * FROM slots WHERE number = ? AND agent IN (?, '') ORDER BY agent DESC";
    const slot = this.database.get<Slot>(sql, parseSlotNumber(slotId) ?? 0, this.agent);
    if (!slot)
      throw new CtxosError(
        'no_slot',
        `Slot ${slotId} does not exist in this base. Explore again, or use path and symbol.`,
      );
    return slot;
  }

  listByPath(path: string): Slot[] {
    if (!existsSync(getDatabasePath(this.base))) return [];
    return this.database.all<Slot>('SELECT * FROM slots WHERE agent = ? AND path = ?', this.agent, path);
  }

  /** Updates the slots that were current in `before` after this agent edited or moved the file. */
  reanchor(before: ParsedFile, after: ParsedFile): void {
    this.database.transaction(() => {
      for (const slot of this.listByPath(before.path)) {
        const oldDeclaration = findSlotDeclaration(slot, before);
        const newDeclaration =
          oldDeclaration && isSlotCurrent(slot, before, oldDeclaration)
            ? findEditedDeclaration(slot, oldDeclaration, before, after)
            : undefined;
        if (newDeclaration) this.recordVersion(slot.number, after, newDeclaration);
      }
    });
  }
}
