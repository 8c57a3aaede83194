// The chats that hooks have seen, and the events of each that are not turns.
import type { Base, Caller } from '../../workspace/index.ts';
import { createTurnReference } from '../transcripts/message.ts';
import { CAPTURE_IMPORT_ID, type ChatArchive, findBaseArchive, hashConversationName } from './archive.ts';

/** A row of `chats`. Times are in ISO 8601. */
export interface ChatRecord {
  readonly name: string;
  /** The conversation of its turns. It equals `name`, unless the transcript has another id than the hooks. */
  readonly conversation: string;
  /** The editor's id for the chat. */
  readonly agent: string;
  readonly client: string;
  /** The work tree. */
  readonly root: string;
  readonly started: string;
  readonly updated: string;
  /** A `TranscriptCursor` as JSON. */
  readonly cursor: string | null;
}

export type ChatEvent =
  /** `text` is exactly what the hook for `hook` returned for the model. */
  | { readonly kind: 'context'; readonly hook: string; readonly text: string }
  | { readonly kind: 'files'; readonly paths: readonly string[] }
  | { readonly kind: 'receipt'; readonly id: string; readonly passed: boolean; readonly command: string };

export interface ChatEventRow {
  readonly time: string;
  readonly kind: ChatEvent['kind'];
  readonly subject: string;
  readonly text: string;
}

const ACTIVE_CHAT_TIMEOUT_MS = 2 * 60 * 60_000;

function serializeEvent(event: ChatEvent): [subject: string, text: string] {
  if (event.kind === 'context') return [event.hook, event.text];
  if (event.kind === 'files') return [JSON.stringify(event.paths), ''];
  return [`${event.passed ? 'PASS' : 'FAIL'} ${event.id}`, event.command];
}

export function parseChatEvent({ kind, subject, text }: ChatEventRow): ChatEvent {
  if (kind === 'context') return { kind, hook: subject, text };
  if (kind === 'files') return { kind, paths: JSON.parse(subject) };
  const [verdict, id = ''] = subject.split(' ');
  return { kind, id, passed: verdict === 'PASS', command: text };
}

/** Creates the caller's chat or updates its time. Returns undefined if it was forgotten. */
export function upsertChat(archive: ChatArchive, base: Base, { agent, client }: Caller): ChatRecord | undefined {
  const name = createTurnReference(agent, '').conversation;
  if (archive.hasForgottenHash(hashConversationName(name))) return undefined;
  return archive.database.get<ChatRecord>(
    `INSERT INTO chats VALUES (?1, ?1, ?2, ?3, ?4, ?5, ?5, NULL)
     ON CONFLICT DO UPDATE SET root = ?4, updated = ?5 RETURNING *`,
    ...[name, agent, client, base.root, new Date().toISOString()],
  );
}

export function addChatEvent({ database }: ChatArchive, chat: string, event: ChatEvent): void {
  const insertSql = 'INSERT INTO chat_events (chat, time, kind, subject, text) VALUES (?, ?, ?, ?, ?)';
  database.run(insertSql, chat, new Date().toISOString(), event.kind, ...serializeEvent(event));
}

/**
 * Adds `event` to the chat whose id is in `agents`. Most editors do not give that id to a tool, so the default is the
 * work tree's chat that was last active.
 */
export function addEventToActiveChat(base: Base, agents: readonly string[], event: ChatEvent): void {
  const archive = findBaseArchive(base);
  const chat = archive?.database.get<{ name: string }>(
    `SELECT name FROM chats WHERE root = ? AND updated > ?
     ORDER BY agent IN (SELECT value FROM json_each(?)) DESC, updated DESC LIMIT 1`,
    ...[base.root, new Date(Date.now() - ACTIVE_CHAT_TIMEOUT_MS).toISOString(), JSON.stringify(agents)],
  );
  if (archive && chat) addChatEvent(archive, chat.name, event);
}

/** Lists the work tree's `limit` latest chats. */
export function listRecentChats(base: Base, limit: number): ChatRecord[] {
  const sql = 'SELECT * FROM chats WHERE root = ? ORDER BY updated DESC LIMIT ?';
  return findBaseArchive(base)?.database.all<ChatRecord>(sql, base.root, limit) ?? [];
}

/** Returns whether the archive of `base` has a captured turn or a nomination. */
export function hasCapturedText(base: Base): boolean {
  const sql = `SELECT 1 FROM turns WHERE import = '${CAPTURE_IMPORT_ID}' UNION ALL SELECT 1 FROM nominations LIMIT 1`;
  return findBaseArchive(base)?.database.get(sql) !== undefined;
}
