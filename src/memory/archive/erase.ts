import { CtxosError } from '../../platform/index.ts';
import { type Base, FORGOTTEN } from '../../workspace/index.ts';
import {
  type ChatArchive,
  computeTurnHashes,
  hashConversationName,
  listExistingArchives,
  type StoredTurn,
} from './archive.ts';

export type TurnSelector = { turn: string } | { conversation: string } | { topic: string };

const normalizeText = (text: string) => text.normalize('NFC').toLowerCase().replace(/\s+/g, ' ');

function selectTurns(archive: ChatArchive, selector: TurnSelector): StoredTurn[] {
  if ('turn' in selector) {
    const turn = archive.getTurn(selector.turn);
    return turn ? [turn] : [];
  }
  if ('conversation' in selector) return [...archive.queryTurns('name = ? ORDER BY seq', selector.conversation)];

  const topic = normalizeText(selector.topic).trim();
  if (!topic) throw new CtxosError('bad_input', 'The topic is empty. Pass the text to forget.');
  const turns: StoredTurn[] = [];
  for (const turn of archive.queryTurns('true ORDER BY seq')) {
    const fields = [turn.text, turn.speaker, turn.conversation, turn.title ?? ''];
    if (fields.some((field) => normalizeText(field).includes(topic))) turns.push(turn);
  }
  return turns;
}

/** Returns the turns that `eraseTurns` would remove. A topic also matches the speaker, conversation name and title. */
export function findTurns(base: Base, selector: TurnSelector): StoredTurn[] {
  return listExistingArchives(base).flatMap((archive) => selectTurns(archive, selector));
}

const insertForgottenHash = ({ database }: ChatArchive, hash: string) =>
  database.run('INSERT OR IGNORE INTO forgotten VALUES (?)', hash);

/** Deletes the nominations that satisfy the SQL `condition`, and their quotations in the text that hooks added. */
export function deleteNominations({ database }: ChatArchive, condition: string, value: string | number): void {
  for (const { text } of database.all<{ text: string }>(
    `DELETE FROM nominations WHERE ${condition} RETURNING text`,
    value,
  ))
    database.run('UPDATE chat_events SET text = replace(text, ?1, ?2) WHERE instr(text, ?1)', text, FORGOTTEN);
}

/** Deletes `turn` with its nominations, and blocks its re-import. The caller must compact the archive. */
export function deleteForgottenTurn(archive: ChatArchive, turn: StoredTurn): void {
  for (const hash of computeTurnHashes(turn)) insertForgottenHash(archive, hash);
  archive.database.run('DELETE FROM turns WHERE seq = ?', turn.seq);
  deleteNominations(archive, 'turn = ?', turn.seq);
}

function deleteForgottenChat(archive: ChatArchive, conversation: string): void {
  const { database } = archive;
  insertForgottenHash(archive, hashConversationName(conversation));
  for (const { name } of database.all<{ name: string }>(
    'DELETE FROM chats WHERE conversation = ? RETURNING name',
    conversation,
  )) {
    insertForgottenHash(archive, hashConversationName(name));
    deleteNominations(archive, 'chat = ?', name);
    database.run('DELETE FROM chat_events WHERE chat = ?', name);
  }
}

/** Erases turns from the base and personal archives, and blocks their re-import. Returns the number erased. */
export function eraseTurns(base: Base, selector: TurnSelector): number {
  let erasedCount = 0;
  for (const archive of listExistingArchives(base)) {
    const { database } = archive;
    const turns = database.transaction(() => {
      const selected = selectTurns(archive, selector);
      for (const turn of selected) deleteForgottenTurn(archive, turn);
      if (selected.length > 0 && 'conversation' in selector) deleteForgottenChat(archive, selector.conversation);
      return selected;
    });
    if (turns.length > 0) archive.compact();
    erasedCount += turns.length;
  }
  return erasedCount;
}
