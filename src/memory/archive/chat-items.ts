// Reads and writes the captured part of an archive as items, which a person's machines exchange.
import * as z from 'zod';
import { linkReplacedRules } from '../nominations/store.ts';
import { CAPTURE_IMPORT_ID, type ChatArchive, hashConversationName, type StoredTurn } from './archive.ts';
import { deleteNominations } from './erase.ts';
import { createPhraseMatcher } from './forgotten-phrases.ts';

const [string, time] = [z.string(), z.string().min(1)];

export const chatItemSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('forgotten-hash'), hash: string }),
  z.object({ kind: z.literal('forgotten-phrase'), hash: string, prefix: z.int(), length: z.int(), time }),
  z.object({ kind: z.literal('turn'), conversation: string, id: string, speaker: string, time, text: string }),
  z.object({
    kind: z.literal('chat'),
    name: string,
    conversation: string,
    agent: string,
    client: string,
    started: time,
    updated: time,
    title: string.nullable(),
  }),
  z.object({
    kind: z.literal('nomination'),
    chat: string,
    time,
    text: string,
    /** `open` includes `pending`, which each machine derives from the policy. */
    status: z.enum(['open', 'saved', 'dismissed']),
    isReplaced: z.literal([0, 1]),
  }),
]);

export type ChatItem = z.output<typeof chatItemSchema>;
type ItemOfKind<Kind> = Extract<ChatItem, { kind: Kind }>;

/** An item refers only to items of an earlier query. */
const ITEM_QUERIES = [
  `SELECT 'forgotten-hash' AS kind, mark AS hash FROM forgotten`,
  `SELECT 'forgotten-phrase' AS kind, hash, prefix, length, time FROM forgotten_phrases`,
  `SELECT 'turn' AS kind, name AS conversation, id, speaker, time, text
   FROM turns JOIN conversations ON number = turns.conversation WHERE import = '${CAPTURE_IMPORT_ID}' ORDER BY seq`,
  `SELECT 'chat' AS kind, chats.name, conversation, agent, client, started, updated, title
   FROM chats JOIN conversations ON conversations.name = conversation`,
  `SELECT 'nomination' AS kind, chat, time, text, iif(status = 'pending', 'open', status) AS status,
   successor NOT NULL AS isReplaced FROM nominations ORDER BY number`,
];

/** The `successor` of a nomination that was replaced on another machine. */
const UNKNOWN_SUCCESSOR = 0;
const NOMINATION_CONDITION = 'chat = ? AND time = ? AND text = ?';

export const listChatItems = ({ database }: ChatArchive): ChatItem[] =>
  database.transaction(() => ITEM_QUERIES.flatMap((sql) => database.all<ChatItem>(sql)));

/** Returns a random id that differs if the archive's file is deleted and created again. */
export function ensureArchiveId({ database }: ChatArchive): string {
  database.run("INSERT OR IGNORE INTO maintenance VALUES ('id', lower(hex(randomblob(8))))");
  return database.get<{ value: string }>("SELECT value FROM maintenance WHERE name = 'id'")?.value ?? '';
}

/**
 * Stores what another machine forgot, and deletes the nominations and events that contain it. Returns the captured turns
 * that it blocks, which the caller must erase.
 */
export function addForgottenItems(archive: ChatArchive, items: readonly ChatItem[]): StoredTurn[] {
  const { database } = archive;
  return database.transaction(() => {
    for (const item of items) {
      if (item.kind === 'forgotten-hash') database.run('INSERT OR IGNORE INTO forgotten VALUES (?)', item.hash);
      if (item.kind === 'forgotten-phrase')
        database.run(
          'INSERT INTO forgotten_phrases VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET time = max(time, excluded.time)',
          ...[item.hash, item.prefix, item.length, item.time],
        );
    }
    const turns = [...archive.queryTurns('import = ?', CAPTURE_IMPORT_ID)].filter(archive.createForgottenTest());
    const containsPhrase = createPhraseMatcher(database);
    const listMatchingIds = (table: string) =>
      database
        .all<{ id: number; text: string; time: string }>(`SELECT rowid AS id, text, time FROM ${table}`)
        .flatMap((row) => (containsPhrase?.(row.text, row.time) ? row.id : []));
    for (const id of listMatchingIds('chat_events')) database.run('DELETE FROM chat_events WHERE seq = ?', id);
    for (const id of listMatchingIds('nominations')) deleteNominations(archive, 'number = ?', id);
    return turns;
  });
}

function deleteItem({ database }: ChatArchive, item: ChatItem): void {
  if (item.kind === 'nomination')
    database.run(`DELETE FROM nominations WHERE ${NOMINATION_CONDITION}`, item.chat, item.time, item.text);
  if (item.kind === 'turn')
    database.run(
      'DELETE FROM turns WHERE id = ? AND conversation = (SELECT number FROM conversations WHERE name = ?)',
      ...[item.id, item.conversation],
    );
}

function saveTurn(archive: ChatArchive, turn: ItemOfKind<'turn'>): void {
  const { conversation, id, speaker, time, text } = turn;
  const [existingTurn] = archive.queryTurns('name = ? AND id = ? AND import = ?', conversation, id, CAPTURE_IMPORT_ID);
  // If two machines captured one transcript, both keep the same version.
  if (existingTurn && `${existingTurn.time} ${existingTurn.text}` <= `${time} ${text}`) return;
  deleteItem(archive, turn);
  archive.database.run(
    'INSERT INTO turns (conversation, id, speaker, time, text, import) VALUES (?, ?, ?, ?, ?, ?)',
    ...[archive.ensureConversationNumber(conversation, undefined), id, speaker, time, text, CAPTURE_IMPORT_ID],
  );
}

function saveChat({ database }: ChatArchive, chat: ItemOfKind<'chat'>, root: string): void {
  database.run(
    `INSERT INTO chats VALUES (?, ?, ?, ?, ?, ?, ?, NULL) ON CONFLICT DO UPDATE SET
       conversation = iif(excluded.updated >= updated, excluded.conversation, conversation),
       started = min(started, excluded.started), updated = max(updated, excluded.updated)`,
    ...[chat.name, chat.conversation, chat.agent, chat.client, root, chat.started, chat.updated],
  );
  database.run('UPDATE conversations SET title = coalesce(?, title) WHERE name = ?', chat.title, chat.conversation);
}

function saveNomination({ database }: ChatArchive, item: ItemOfKind<'nomination'>): void {
  const [identity, successor] = [[item.chat, item.time, item.text], item.isReplaced ? UNKNOWN_SUCCESSOR : null];
  const { changes } = database.run(
    `UPDATE nominations SET status = iif(?1 = 'open', status, ?1), successor = iif(?2 NOT NULL, coalesce(successor, ?2), NULL)
     WHERE ${NOMINATION_CONDITION}`,
    ...[item.status, successor, ...identity],
  );
  const insertSql = 'INSERT INTO nominations (chat, time, text, turn, status, successor) VALUES (?, ?, ?, 0, ?, ?)';
  if (changes === 0) database.run(insertSql, ...identity, item.status, successor);
}

/**
 * Deletes `removedItems`, and stores the turns, chats and nominations in `items` that are not forgotten. A new chat
 * belongs to the work tree `root`. Call `enforceChatPolicy` afterwards.
 */
export function applyChatItems(
  archive: ChatArchive,
  root: string,
  items: readonly ChatItem[],
  removedItems: readonly ChatItem[],
): void {
  const { database } = archive;
  database.transaction(() => {
    const [isForgotten, containsPhrase] = [archive.createForgottenTest(), createPhraseMatcher(database)];
    const isForgottenChat = (name: string) => archive.hasForgottenHash(hashConversationName(name));
    for (const item of removedItems) deleteItem(archive, item);
    for (const item of items) {
      if (item.kind === 'turn' && !isForgotten(item)) saveTurn(archive, item);
      if (item.kind === 'chat' && !isForgottenChat(item.conversation))
        saveChat(archive, containsPhrase?.(item.title ?? '', item.started) ? { ...item, title: null } : item, root);
      if (item.kind === 'nomination' && !isForgottenChat(item.chat) && !containsPhrase?.(item.text, item.time))
        saveNomination(archive, item);
    }
    // A turn's `seq` differs between machines. A nomination belongs to the last prompt at or before its time.
    database.run(
      `UPDATE nominations SET turn = coalesce((SELECT max(seq) FROM chats
         JOIN conversations ON conversations.name = chats.conversation JOIN turns ON turns.conversation = conversations.number
         WHERE chats.name = chat AND speaker = 'user' AND turns.time <= nominations.time), 0)
       WHERE NOT EXISTS (SELECT 1 FROM turns WHERE seq = turn)`,
    );
    if (items.some(({ kind }) => kind === 'nomination')) linkReplacedRules(archive);
    database.run("DELETE FROM maintenance WHERE name = 'policy'");
  });
  if (removedItems.length > 0) archive.compact({ rewritesFile: false });
}
