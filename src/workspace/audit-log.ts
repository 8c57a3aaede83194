import { appendFileSync, closeSync, constants, fstatSync, openSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import {
  assertSupportedVersion,
  computeSha256,
  createCache,
  ensurePrivateDirectory,
  memoizeResult,
  withLock,
} from '../platform/index.ts';
import { decodeText, readText, splitLines } from '../text/index.ts';
import type { Base } from './base.ts';
import { type Caller, isBrowsing } from './caller.ts';
import { getEffectiveCaller } from './effective-caller.ts';

const FORMAT_VERSION = 1;
const MAX_IDS_PER_ENTRY = 200;
const TAIL_BYTES = 32_768;
const HEAD_BYTES = 80;
const MAX_CACHED_BROWSED_IDS = 50_000;

export interface AuditEntry {
  readonly version: number;
  readonly seq: number;
  readonly at: string;
  readonly event: string;
  readonly via: string;
  readonly client: string;
  readonly ids: readonly string[];
  /** An error code or the name of a setting. */
  readonly code?: string;
  readonly previous: string;
  readonly hash: string;
}

export const getAuditLogPath = (base: Base) => join(base.sharedDir, 'audit-trail.jsonl');
/** The head file has the newest entry's sequence number and hash, so that truncation of the log is detectable. */
const getHeadPath = (base: Base) => join(base.sharedDir, 'audit-trail.head');
const withAuditLock = <T>(base: Base, callback: () => T) =>
  withLock(join(base.sharedDir, 'audit-trail.lock'), callback);

const hashEntry = ({ hash: _, ...entry }: AuditEntry) => computeSha256(JSON.stringify(entry));

function parseEntry(line: string): AuditEntry | undefined {
  try {
    const entry = JSON.parse(line);
    return typeof entry?.seq === 'number' && typeof entry.hash === 'string' ? entry : undefined;
  } catch {
    return undefined;
  }
}

function readHead(base: Base): Pick<AuditEntry, 'seq' | 'hash'> {
  const [seq, hash = ''] = readText(getHeadPath(base))?.trim().split(' ') ?? [];
  return { seq: Number(seq) || 0, hash };
}

function readTail(descriptor: number): string {
  const { size } = fstatSync(descriptor);
  const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
  readSync(descriptor, tail, 0, tail.length, size - tail.length);
  return decodeText(tail);
}

/** An id that ctxos did not generate, such as a conversation name, may contain user content, so only its hash is logged. */
const hashUnlessGeneratedId = (id: string) =>
  /^[a-z]{1,2}_[0-9a-z]{4,32}$/.test(id) ? id : `#${computeSha256(id).slice(0, 12)}`;

export interface AuditActor {
  readonly base: Base;
  readonly caller: Caller;
}

/** Created on first use, because hooks load this module. */
const getBrowsedIdCache = memoizeResult(() => createCache<true>(MAX_CACHED_BROWSED_IDS));

/** Returns those of `ids` that this process has not yet recorded as browsed today, and marks them. */
function takeUnrecordedIds(base: Base, ids: readonly string[]): string[] {
  const keyPrefix = `${base.sharedDir} ${new Date().toDateString()} `;
  const unrecordedIds = ids.filter((id) => !getBrowsedIdCache().get(keyPrefix + id));
  for (const id of unrecordedIds) getBrowsedIdCache().set(keyPrefix + id, true);
  return unrecordedIds;
}

/** Records `event` for `ids`. Browsing is recorded once a day for each id. */
export async function recordAuditEvent(
  actor: AuditActor,
  event: string,
  ids: readonly string[],
  code?: string,
): Promise<void> {
  if (event !== 'read' || !isBrowsing(actor.caller)) return appendAuditEntries(actor, event, ids, code);
  const unrecordedIds = takeUnrecordedIds(actor.base, ids);
  if (unrecordedIds.length > 0) await appendAuditEntries(actor, event, unrecordedIds, code);
}

/** Appends `event` to the hash chain, in one entry for every `MAX_IDS_PER_ENTRY` ids. */
function appendAuditEntries(
  { base, caller }: AuditActor,
  event: string,
  ids: readonly string[],
  code?: string,
): Promise<void> {
  return withAuditLock(base, () => {
    ensurePrivateDirectory(base.sharedDir);
    const logDescriptor = openSync(getAuditLogPath(base), 'a+', 0o600);
    try {
      const tail = readTail(logDescriptor);
      const lastEntry = parseEntry(tail.trimEnd().split('\n').at(-1) ?? '');
      assertSupportedVersion(getAuditLogPath(base), lastEntry?.version ?? FORMAT_VERSION, FORMAT_VERSION);
      const head = readHead(base);
      // The head is behind if a writer was killed between the two writes. It is ahead if the log was truncated, and
      // chaining from it preserves the evidence.
      let previousEntry = lastEntry && lastEntry.seq > head.seq ? lastEntry : head;
      let lines = tail === '' || tail.endsWith('\n') ? '' : '\n';
      for (let start = 0; start === 0 || start < ids.length; start += MAX_IDS_PER_ENTRY) {
        const entry: AuditEntry = {
          version: FORMAT_VERSION,
          seq: previousEntry.seq + 1,
          at: new Date().toISOString(),
          event,
          via: getEffectiveCaller(caller).via,
          client: caller.client.slice(0, 80),
          ids: ids.slice(start, start + MAX_IDS_PER_ENTRY).map(hashUnlessGeneratedId),
          code,
          previous: previousEntry.hash,
          hash: '',
        };
        previousEntry = { ...entry, hash: hashEntry(entry) };
        lines += `${JSON.stringify(previousEntry)}\n`;
      }
      appendFileSync(logDescriptor, lines);
      const headDescriptor = openSync(getHeadPath(base), constants.O_WRONLY | constants.O_CREAT, 0o600);
      writeSync(headDescriptor, `${previousEntry.seq} ${previousEntry.hash}`.padEnd(HEAD_BYTES));
      closeSync(headDescriptor);
    } finally {
      closeSync(logDescriptor);
    }
  });
}

const readLogLines = (base: Base) => splitLines(readText(getAuditLogPath(base)) ?? '').filter((line) => line.trim());

/** Returns the valid entries, oldest first. */
function readAuditLog(base: Base): AuditEntry[] {
  return readLogLines(base).flatMap((line) => parseEntry(line) ?? []);
}

export interface AuditLogPage {
  /** Newest first. */
  readonly entries: AuditEntry[];
  /** The number of older entries that also match. */
  readonly omittedCount: number;
  /** The number of matching entries. */
  readonly total: number;
  /** The distinct values in the log, before filtering. */
  readonly events: string[];
  readonly clients: string[];
}

interface AuditLogQuery {
  /** A memory id that the entry must mention. */
  readonly id?: string | undefined;
  readonly event?: string | undefined;
  readonly client?: string | undefined;
  /** The earliest time, in ISO 8601 and UTC. */
  readonly since?: string | undefined;
  /** Includes the reads of the app. */
  readonly browsing?: boolean | undefined;
  readonly offset: number;
  readonly limit: number;
}

/** Returns one page of the entries that match every filter in `query`. */
export function queryAuditLog(base: Base, query: AuditLogQuery): AuditLogPage {
  const { id, event, client, since = '', browsing, offset, limit } = query;
  const entries = readAuditLog(base).filter((entry) => browsing || entry.event !== 'read' || !isBrowsing(entry));
  const matches = entries.filter(
    (entry) =>
      (!id || entry.ids.includes(id)) &&
      (!event || entry.event === event) &&
      (!client || entry.client === client) &&
      entry.at >= since,
  );
  const listValues = (field: 'event' | 'client') => [...new Set(entries.map((entry) => entry[field]))].sort();
  return {
    entries: matches.reverse().slice(offset, offset + limit),
    omittedCount: Math.max(0, matches.length - offset - limit),
    total: matches.length,
    events: listValues('event'),
    clients: listValues('client'),
  };
}

export interface AuditLogVerification {
  readonly entries: number;
  /** The newest entry's hash. A copy stored elsewhere detects a later rewrite of the whole chain. */
  readonly head: string;
  readonly problem?: string;
}

/** Verifies each entry's hash, the links between entries, and the length of the log. */
export async function verifyAuditLog(base: Base): Promise<AuditLogVerification> {
  const [lines, head] = await withAuditLock(base, () => [readLogLines(base), readHead(base)] as const);
  let previousHash = '';
  const createFailure = (problem: string) => ({ entries: lines.length, head: previousHash, problem });
  for (const [index, line] of lines.entries()) {
    const entry = parseEntry(line);
    if (!entry) return createFailure(`line ${index + 1} is not a valid entry`);
    assertSupportedVersion(getAuditLogPath(base), entry.version, FORMAT_VERSION);
    if (entry.hash !== hashEntry(entry) || (entry.seq === head.seq && entry.hash !== head.hash)) {
      return createFailure(`line ${index + 1} was altered`);
    }
    if (entry.seq !== index + 1 || entry.previous !== previousHash)
      return createFailure(`the hash chain is broken before line ${index + 1}`);
    previousHash = entry.hash;
  }
  if (head.seq > lines.length) return createFailure(`the log is truncated at entry ${lines.length} of ${head.seq}`);
  return { entries: lines.length, head: previousHash };
}

export interface AuditLogCheck extends AuditLogVerification {
  readonly intact: boolean;
  readonly path: string;
}

/** Like `verifyAuditLog`, but also fails if no entry's hash starts with `expectedHash`. */
export async function checkAuditLog(base: Base, expectedHash: string | undefined): Promise<AuditLogCheck> {
  const verification = await verifyAuditLog(base);
  const isRewritten =
    expectedHash !== undefined && !readAuditLog(base).some(({ hash }) => hash.startsWith(expectedHash));
  const problem = verification.problem ?? (isRewritten ? `no entry has the hash ${expectedHash}` : undefined);
  return { ...verification, problem, intact: !problem, path: getAuditLogPath(base) };
}
