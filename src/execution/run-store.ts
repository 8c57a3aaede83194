import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  CtxosError,
  getOwnPublicKey,
  isLocked,
  openDatabase,
  signData,
  tryLock,
  verifySignature,
} from '../platform/index.ts';
import type { Base } from '../workspace/index.ts';
import { getLogDirectory } from './logs.ts';
import type { TestResults } from './proof/assessment.ts';
import { RECEIPT_VERSION, type Receipt, type ReceiptPayload, serializeReceiptPayload } from './receipt.ts';

const MAX_RUN_COUNT = 2000;
const SCHEMA = {
  migrations: [
    `CREATE TABLE runs (
       number INTEGER PRIMARY KEY AUTOINCREMENT, command TEXT NOT NULL, cwd TEXT NOT NULL, tree TEXT NOT NULL,
       receipt TEXT, reply TEXT, stopping INTEGER NOT NULL DEFAULT 0, shipped INTEGER NOT NULL DEFAULT 0);
     CREATE INDEX runs_by_tree ON runs (tree);
     CREATE TABLE shipments (
       at TEXT NOT NULL, summary TEXT NOT NULL, tree TEXT NOT NULL, unverified TEXT, receipts TEXT NOT NULL);`,
    `ALTER TABLE runs ADD COLUMN tests TEXT;
     ALTER TABLE runs ADD COLUMN unshipped INTEGER NOT NULL DEFAULT 0;`,
  ],
};

interface RunRow {
  number: number;
  command: string;
  cwd: string;
  tree: string;
  receipt: string | null;
  reply: string | null;
  stopping: number;
  shipped: number;
  tests: string | null;
}

export interface Run {
  readonly id: string;
  readonly command: string;
  readonly cwd: string;
  readonly receipt: Receipt | undefined;
  /** The reply text, stored when the run finished. */
  readonly reply: string | undefined;
  readonly isStopping: boolean;
  readonly isShipped: boolean;
  /** Undefined until the run is assessed. */
  readonly tests: TestResults | undefined;
}

export const getRunsDatabasePath = (base: Base) => join(base.stateDir, 'runs.db');
export const openRunsDatabase = (base: Base) => openDatabase(getRunsDatabasePath(base), SCHEMA);
const getRunLockPath = (base: Base, id: string) => join(getLogDirectory(base), `${id}.lock`);
const parseRunNumber = (id: string) => Number(/^(?:log:)?r(\d+)$/.exec(id)?.[1] ?? 0);

function queryRuns(base: Base, clause: string, ...values: (string | number)[]): Run[] {
  const rows = existsSync(getRunsDatabasePath(base))
    ? openRunsDatabase(base).all<RunRow>(`SELECT * FROM runs ${clause}`, ...values)
    : [];
  return rows.map(({ number, command, cwd, receipt, reply, stopping, shipped, tests }) => ({
    id: `r${number}`,
    command,
    cwd,
    receipt: receipt === null ? undefined : JSON.parse(receipt),
    reply: reply || undefined,
    isStopping: stopping === 1,
    isShipped: shipped === 1,
    tests: tests === null ? undefined : JSON.parse(tests),
  }));
}

export function countRuns(base: Base): number {
  if (!existsSync(getRunsDatabasePath(base))) return 0;
  return openRunsDatabase(base).get<{ total: number }>('SELECT count(*) AS total FROM runs')?.total ?? 0;
}

export const listLatestRuns = (base: Base, limit: number, offset = 0) =>
  queryRuns(base, 'ORDER BY number DESC LIMIT ? OFFSET ?', limit, offset);
export const listLatestRunsByTree = (base: Base, tree: string, limit: number) =>
  queryRuns(base, 'WHERE tree = ? ORDER BY number DESC LIMIT ?', tree, limit);
export const listRunsByTree = (base: Base, tree: string) => queryRuns(base, 'WHERE tree = ? ORDER BY number', tree);
/** Lists the runs since the last shipment, oldest first. */
export const listUnshippedRuns = (base: Base) => queryRuns(base, 'WHERE unshipped ORDER BY number');
/** Like `listUnshippedRuns`, for only the runs that have test results. */
export const listUnshippedTestRuns = (base: Base) =>
  queryRuns(base, "WHERE unshipped AND tests != '{}' ORDER BY number");
export const listRunsByCheck = (base: Base, command: string, cwd: string) =>
  queryRuns(base, 'WHERE command = ? AND cwd = ? ORDER BY number DESC LIMIT 50', command, cwd);
export const getRun = (base: Base, id: string) => queryRuns(base, 'WHERE number = ?', parseRunNumber(id))[0];

/** Lists the commands that passed among the latest `runCount` runs, newest first. */
export function listPassedCommands(base: Base, runCount: number): Pick<Run, 'command' | 'cwd'>[] {
  return listLatestRuns(base, runCount).filter(({ receipt }) => receipt?.verdict === 'pass');
}

export function requireRun(base: Base, id: string): Run {
  const run = getRun(base, id);
  if (run) return run;
  const latest = listLatestRuns(base, 1)[0];
  throw new CtxosError(
    'not_found',
    `There is no run ${id}. ${latest ? `The latest is ${latest.id}.` : 'No command has run here.'}`,
  );
}

/** Returns whether the process that started run `id` still holds its lock file. */
export function isRunning(base: Base, id: string): boolean {
  return isLocked(getRunLockPath(base, id));
}

export function listRunningIds(base: Base): string[] {
  return queryRuns(base, 'WHERE reply IS NULL').flatMap(({ id }) => (isRunning(base, id) ? id : []));
}

/** Inserts a run and locks it. `isRunning` returns true until `release` is called or this process exits. */
export function createRun(base: Base, { command, cwd, tree }: Pick<ReceiptPayload, 'command' | 'cwd' | 'tree'>) {
  const database = openRunsDatabase(base);
  return database.transaction(() => {
    const { lastId } = database.run(
      'INSERT INTO runs (command, cwd, tree, unshipped) VALUES (?, ?, ?, 1)',
      command,
      cwd,
      tree,
    );
    database.run('DELETE FROM runs WHERE number <= ? AND NOT shipped', lastId - MAX_RUN_COUNT);
    const id = `r${lastId}`;
    const unlock = tryLock(getRunLockPath(base, id));
    const release = () => {
      unlock?.();
      rmSync(getRunLockPath(base, id), { force: true });
    };
    return { id, release };
  });
}

export function issueReceipt(base: Base, fields: Omit<ReceiptPayload, 'version'>, tests: TestResults): Receipt {
  const payload = { version: fields.noProof || fields.baseline ? RECEIPT_VERSION : 1, ...fields };
  const receipt = { ...payload, ...signData(serializeReceiptPayload(payload)) };
  openRunsDatabase(base).run(
    'UPDATE runs SET receipt = ?, tests = ? WHERE number = ?',
    JSON.stringify(receipt),
    JSON.stringify(tests),
    parseRunNumber(fields.id),
  );
  return receipt;
}

export function saveRunReply(base: Base, id: string, reply: string): void {
  openRunsDatabase(base).run('UPDATE runs SET reply = ? WHERE number = ?', reply, parseRunNumber(id));
}

export const clearRunReply = (base: Base, id: string) => saveRunReply(base, id, '');

export function requestRunStop(base: Base, id: string): void {
  openRunsDatabase(base).run('UPDATE runs SET stopping = 1 WHERE number = ?', parseRunNumber(id));
}

/** Verifies the signature against `publicKey` (default: this user's key). `receipt.publicKey` is not trusted. */
export function hasValidSignature(receipt: Receipt, publicKey = getOwnPublicKey()): boolean {
  return publicKey !== undefined && verifySignature(serializeReceiptPayload(receipt), receipt.signature, publicKey);
}

export interface Shipment {
  readonly summary: string;
  readonly tree: string;
  readonly unverified: string | undefined;
  readonly receipts: readonly Receipt[];
}

/** Returns the ISO time of the latest shipment, or an empty string if there is none. */
export function getLastShipmentTime(base: Base): string {
  if (!existsSync(getRunsDatabasePath(base))) return '';
  return openRunsDatabase(base).get<{ at: string | null }>('SELECT max(at) AS at FROM shipments')?.at ?? '';
}

export function hasShippedTree(base: Base, tree: string): boolean {
  if (!existsSync(getRunsDatabasePath(base))) return false;
  return openRunsDatabase(base).get('SELECT 1 FROM shipments WHERE tree = ?', tree) !== undefined;
}

/** Stores a shipment, and exempts the runs of its receipts from pruning. */
export function archiveShipment(base: Base, { summary, tree, unverified, receipts }: Shipment): void {
  const database = openRunsDatabase(base);
  const ids = receipts.map(({ id }) => id);
  database.transaction(() => {
    const values = [new Date().toISOString(), summary, tree, unverified ?? null, ids.join(' ')];
    database.run('INSERT INTO shipments VALUES (?, ?, ?, ?, ?)', ...values);
    database.run('UPDATE runs SET unshipped = 0 WHERE unshipped AND receipt IS NOT NULL');
    for (const id of ids) database.run('UPDATE runs SET shipped = 1 WHERE number = ?', parseRunNumber(id));
  });
}
