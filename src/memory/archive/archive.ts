import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { computeSha256, type Database, getHomePath, openDatabase } from '../../platform/index.ts';
import type { Base } from '../../workspace/index.ts';
import { createPhraseMatcher } from './forgotten-phrases.ts';
import {
  isProvisionalId,
  listProvisionalTurns,
  type ProvisionalTurn,
  removeWhitespace,
  replaceProvisionalTurn,
  takeProvisionalTurn,
} from './provisional-turns.ts';
import { ARCHIVE_BLOCK_BITS, ARCHIVE_SCHEMA } from './schema.ts';

export interface ChatTurn {
  conversation: string;
  id: string;
  speaker: string;
  /** ISO 8601. */
  time?: string | undefined;
  /** Already redacted. */
  text: string;
  /** The conversation's title. */
  title?: string | undefined;
}

export interface StoredTurn extends ChatTurn {
  /** The sequence number, in import order. */
  seq: number;
}

export interface ArchiveAddResult {
  added: ChatTurn[];
  /** Includes the turns that replace a provisional one. */
  known: number;
  forgotten: number;
}

/** The `import` column of the turns that hooks captured. */
export const CAPTURE_IMPORT_ID = 'capture';

/** A turn to insert, in place of `provisionalTurn` or, if `isPartial`, of the start of its text. */
interface TurnInsertion {
  readonly turn: ChatTurn;
  readonly provisionalTurn?: ProvisionalTurn;
  readonly isPartial?: boolean;
}

/** The `personal` archive is shared by all bases. */
export type ArchiveScope = 'base' | 'personal';

type TurnRow = Omit<StoredTurn, 'time' | 'title'> & { time: string | null; title: string | null };

const SELECT_TURNS = `SELECT seq, name AS conversation, id, speaker, time, text, title
  FROM turns JOIN conversations ON conversations.number = turns.conversation`;

// Shorter texts, such as "thanks", recur in unrelated chats, so they are not blocked by text hash.
const MIN_DISTINCTIVE_LENGTH = 40;

export const formatTurnCitation = (turn: Pick<ChatTurn, 'conversation' | 'id'>) => `${turn.conversation}/${turn.id}`;

const computeForgetHash = (...parts: string[]) => computeSha256(JSON.stringify(parts)).slice(0, 32);
export const hashConversationName = (name: string) => computeForgetHash('conversation', name);

/**
 * Returns the hashes that block the re-import of a forgotten turn: of its id, of its text in its conversation, where
 * a hook and the transcript give it different ids, and of its text anywhere if it is long enough.
 */
export function computeTurnHashes({ conversation, id, text }: ChatTurn): string[] {
  const hashes = [
    computeForgetHash('turn', conversation, id.replace(/~\d+$/, '')),
    computeForgetHash('message', conversation, removeWhitespace(text)),
  ];
  return text.length < MIN_DISTINCTIVE_LENGTH ? hashes : [...hashes, computeForgetHash('text', text)];
}

const toStoredTurn = (row: TurnRow): StoredTurn => ({
  ...row,
  time: row.time ?? undefined,
  title: row.title ?? undefined,
});

/** The database of imported and captured chat turns. It is primary data, unlike its search index, which is a cache. */
export class ChatArchive {
  readonly path: string;
  /** The directory of this archive's search index. */
  readonly cacheDir: string;
  readonly scope: ArchiveScope;

  constructor(base: Base, scope: ArchiveScope) {
    this.scope = scope;
    this.path = join(scope === 'base' ? base.sharedDir : getHomePath('personal'), 'archive.db');
    this.cacheDir = scope === 'base' ? base.cacheDir : getHomePath('cache', 'personal');
  }

  get database(): Database {
    return openDatabase(this.path, ARCHIVE_SCHEMA);
  }

  hasForgottenHash(hash: string): boolean {
    return this.database.get('SELECT 1 FROM forgotten WHERE mark = ?', hash) !== undefined;
  }

  /** A forgotten phrase blocks the turns from before its erasure, and the rest of the chats that had begun by then. */
  createForgottenTest(): (turn: ChatTurn) => boolean {
    const { database } = this;
    const hasForgottenHashes = database.get('SELECT 1 FROM forgotten LIMIT 1') !== undefined;
    const containsPhrase = createPhraseMatcher(database);
    const getStartTime = ({ conversation, time = '' }: ChatTurn) =>
      database.get<{ started: string }>(
        'SELECT started FROM chats WHERE conversation = ? AND started < ?',
        conversation,
        time,
      )?.started ?? time;
    return (turn) =>
      (hasForgottenHashes &&
        [hashConversationName(turn.conversation), ...computeTurnHashes(turn)].some((hash) =>
          this.hasForgottenHash(hash),
        )) ||
      containsPhrase?.(`${turn.text}\0${turn.title ?? ''}`, getStartTime(turn)) === true;
  }

  /** Classifies `turns` as new, known or forgotten, without writing. */
  classifyTurns(turns: readonly ChatTurn[]): ArchiveAddResult {
    return this.planInsertions(turns).result;
  }

  private planInsertions(turns: readonly ChatTurn[]): { result: ArchiveAddResult; insertions: TurnInsertion[] } {
    const database = existsSync(this.path) ? this.database : undefined;
    const isForgotten = database && this.createForgottenTest();
    const provisionalTurns = new Map<string, ProvisionalTurn[]>();
    const getProvisionalTurns = ({ conversation, id }: ChatTurn) =>
      database && !isProvisionalId(id)
        ? provisionalTurns.getOrInsertComputed(conversation, () => listProvisionalTurns(database, conversation))
        : [];
    const insertions: TurnInsertion[] = [];
    const batchTexts = new Map<string, string>();
    const getTurnText = (conversation: string, id: string) =>
      batchTexts.get(`${conversation}\0${id}`) ??
      database?.get<TurnRow>(`${SELECT_TURNS} WHERE name = ? AND id = ?`, conversation, id)?.text;

    const result: ArchiveAddResult = { added: [], known: 0, forgotten: 0 };
    for (const turn of turns) {
      if (isForgotten?.(turn)) {
        result.forgotten++;
        continue;
      }
      // A different text under an existing id (an edit, or another file's numbering) is stored as `id~2`, `id~3` and so
      // on.
      let id = turn.id;
      let existingText = getTurnText(turn.conversation, id);
      for (let version = 2; existingText !== undefined && existingText !== turn.text; version++) {
        id = `${turn.id}~${version}`;
        existingText = getTurnText(turn.conversation, id);
      }
      if (existingText === undefined) {
        batchTexts.set(`${turn.conversation}\0${id}`, turn.text);
        const insertion = { turn: { ...turn, id }, ...takeProvisionalTurn(getProvisionalTurns(turn), turn) };
        insertions.push(insertion);
        if (insertion.provisionalTurn) result.known++;
        else result.added.push(insertion.turn);
      } else result.known++;
    }
    return { result, insertions };
  }

  /** Stores the new turns of a batch in one transaction. */
  add(importId: string, turns: readonly ChatTurn[]): ArchiveAddResult {
    const { database } = this;
    return database.transaction(() => {
      const { result, insertions } = this.planInsertions(turns);
      const conversationNumbers = new Map<string, number>();
      for (const { turn, provisionalTurn, isPartial } of insertions) {
        const { conversation, title, id, speaker, time, text } = turn;
        const number = conversationNumbers.get(conversation) ?? this.ensureConversationNumber(conversation, title);
        conversationNumbers.set(conversation, number);
        const insertSql = 'INSERT INTO turns (conversation, id, speaker, time, text, import) VALUES (?, ?, ?, ?, ?, ?)';
        // The prompt hook runs before the editor logs the prompt, and its context follows the prompt in the timeline.
        const [earliestTime] = [time, provisionalTurn?.time].sort();
        const origin = provisionalTurn ? CAPTURE_IMPORT_ID : importId;
        const { lastId } = database.run(insertSql, number, id, speaker, earliestTime ?? null, text, origin);
        if (provisionalTurn) replaceProvisionalTurn(database, provisionalTurn, lastId, isPartial);
      }
      return result;
    });
  }

  ensureConversationNumber(name: string, title: string | undefined): number {
    const { database } = this;
    const existingRow = database.get<{ number: number }>('SELECT number FROM conversations WHERE name = ?', name);
    return (
      existingRow?.number ??
      database.run('INSERT INTO conversations (name, title) VALUES (?, ?)', name, title ?? null).lastId
    );
  }

  /** Removes the turns that one import added. They can be imported again. */
  undoImport(importId: string): number {
    const { changes } = this.database.run('DELETE FROM turns WHERE import = ?', importId);
    if (changes > 0) this.compact();
    return changes;
  }

  /** By default, rewrites the database file. Secure deletion alone misses the stale copies that page rebalancing leaves. */
  compact({ rewritesFile = true } = {}): void {
    this.database.connection.exec(`
      DELETE FROM conversations WHERE NOT EXISTS (SELECT 1 FROM turns WHERE conversation = number);
      ${rewritesFile ? 'VACUUM;' : ''}
      PRAGMA wal_checkpoint(TRUNCATE)`);
  }

  /**
   * Yields the turns that satisfy `condition`, an SQL `WHERE` clause for `SELECT_TURNS` with `values` as parameters.
   */
  *queryTurns(condition: string, ...values: (string | number)[]): Generator<StoredTurn> {
    for (const row of this.database.iterate<TurnRow>(`${SELECT_TURNS} WHERE ${condition}`, ...values))
      yield toStoredTurn(row);
  }

  /** Looks up `conversation/id`. Both parts may contain slashes, so each slash is tried as the separator. */
  getTurn(citation: string): StoredTurn | undefined {
    for (const { index } of citation.matchAll(/\//g)) {
      const [turn] = this.queryTurns('name = ? AND id = ?', citation.slice(0, index), citation.slice(index + 1));
      if (turn) return turn;
    }
    return undefined;
  }

  /** Returns the previous and next turns in the same conversation. */
  getAdjacentTurns({ conversation, seq }: StoredTurn): StoredTurn[] {
    return ['< ? ORDER BY seq DESC', '> ? ORDER BY seq'].flatMap((comparison) => [
      ...this.queryTurns(`name = ? AND seq ${comparison} LIMIT 1`, conversation, seq),
    ]);
  }

  /** Yields up to `limit` turns of `conversation`, newest first. Only their sequence numbers are sorted. */
  *iterateLatestTurns(conversation: string, limit: number): Generator<StoredTurn> {
    const sql =
      'SELECT seq FROM turns JOIN conversations ON number = conversation WHERE name = ? ORDER BY +seq DESC LIMIT ?';
    for (const { seq } of this.database.all<{ seq: number }>(sql, conversation, limit))
      yield* this.queryTurns('seq = ?', seq);
  }

  listTurnsAfter(seq: number, limit: number, importId?: string): StoredTurn[] {
    if (importId === undefined) return [...this.queryTurns('seq > ? ORDER BY seq LIMIT ?', seq, limit)];
    return [...this.queryTurns('seq > ? AND import = ? ORDER BY seq LIMIT ?', seq, importId, limit)];
  }

  listConversations(): { name: string; title?: string | undefined; turns: number }[] {
    const rows = this.database.all<{ name: string; title: string | null; turns: number }>(
      'SELECT name, title, (SELECT count(*) FROM turns WHERE conversation = number) AS turns FROM conversations',
    );
    return rows.map((row) => ({ ...row, title: row.title ?? undefined }));
  }

  countTurns(): number {
    return this.database.get<{ turns: number }>('SELECT count(*) AS turns FROM turns')?.turns ?? 0;
  }

  /** Captured turns reach only their owner's machines, so an export for others has only these. */
  iterateImportedTurns(): Iterable<StoredTurn> {
    return this.queryTurns('import != ? ORDER BY seq', CAPTURE_IMPORT_ID);
  }

  countImportedTurns(): number {
    const sql = 'SELECT count(*) AS turns FROM turns WHERE import != ?';
    return this.database.get<{ turns: number }>(sql, CAPTURE_IMPORT_ID)?.turns ?? 0;
  }

  /** Lists each block's `stamp`, which changes whenever a turn in the block is added or removed. */
  listBlockVersions(): { block: number; stamp: string }[] {
    return this.database.all('SELECT block, CAST(stamp AS TEXT) AS stamp FROM blocks ORDER BY block');
  }

  iterateBlockTurns(block: number): Iterable<StoredTurn> {
    const [first, end] = [block << ARCHIVE_BLOCK_BITS, (block + 1) << ARCHIVE_BLOCK_BITS];
    return this.queryTurns('seq >= ? AND seq < ? ORDER BY number, seq', first, end);
  }
}

export function openArchive(base: Base, scope: ArchiveScope): ChatArchive {
  return new ChatArchive(base, scope);
}

export function listExistingArchives(base: Base): ChatArchive[] {
  return [new ChatArchive(base, 'base'), new ChatArchive(base, 'personal')].filter((archive) =>
    existsSync(archive.path),
  );
}

export function previewArchiveAdd(base: Base, scope: ArchiveScope, turns: readonly ChatTurn[]): ArchiveAddResult {
  return new ChatArchive(base, scope).classifyTurns(turns);
}

/** Returns the archive of `base` if it exists, without creating it. */
export function findBaseArchive(base: Base): ChatArchive | undefined {
  const archive = new ChatArchive(base, 'base');
  return existsSync(archive.path) ? archive : undefined;
}
