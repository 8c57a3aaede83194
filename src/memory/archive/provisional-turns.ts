// A provisional turn comes from a hook's input. When the transcript yields the same message, that turn replaces it.
import { type Database, generateId } from '../../platform/index.ts';

export const PROVISIONAL_ID_PREFIX = 'hook_';
/** A shorter text can be part of another message by chance. */
const MIN_CONTAINED_LENGTH = 20;

export interface ProvisionalTurn {
  seq: number;
  readonly time: string;
  readonly speaker: string;
  text: string;
}

export const generateProvisionalId = () => generateId('hook', 6);
export const isProvisionalId = (id: string) => id.startsWith(PROVISIONAL_ID_PREFIX);
export const removeWhitespace = (text: string) => text.replace(/\s+/g, '');

/** A hook's text can differ from the transcript's in whitespace, and in the context that the editor adds to either. */
export function isSameMessage(first: string, second: string): boolean {
  const [shorter = '', longer = ''] = [first, second].map(removeWhitespace).sort((a, b) => a.length - b.length);
  return shorter === longer || (shorter.length >= MIN_CONTAINED_LENGTH && longer.includes(shorter));
}

/** Returns the rest of `text` after `prefix`, ignoring whitespace, or undefined if it does not start with `prefix`. */
export function removeMessagePrefix(text: string, prefix: string): string | undefined {
  const compactPrefix = removeWhitespace(prefix);
  if (!removeWhitespace(text).startsWith(compactPrefix)) return undefined;
  let offset = 0;
  for (let count = 0; count < compactPrefix.length; offset++) if (text[offset]?.trim()) count++;
  return text.slice(offset).trim();
}

export function listProvisionalTurns(database: Database, conversation: string): ProvisionalTurn[] {
  return database.all(
    `SELECT seq, time, speaker, text FROM turns JOIN conversations ON number = conversation
     WHERE name = ? AND id GLOB '${PROVISIONAL_ID_PREFIX}*' ORDER BY +seq`,
    conversation,
  );
}

/**
 * Finds the element of `provisionalTurns` that is the message `turn`, and removes it from the list. An answer can
 * consist of several messages: if `turn` is its first, only that text is removed, and `isPartial` is true.
 */
export function takeProvisionalTurn(
  provisionalTurns: ProvisionalTurn[],
  { speaker, text }: { speaker: string; text: string },
): { provisionalTurn: ProvisionalTurn; isPartial: boolean } | undefined {
  for (const [index, provisionalTurn] of provisionalTurns.entries()) {
    if (provisionalTurn.speaker !== speaker) continue;
    const rest = speaker === 'user' ? undefined : removeMessagePrefix(provisionalTurn.text, text);
    if (rest) provisionalTurn.text = rest;
    else if (isSameMessage(provisionalTurn.text, text)) provisionalTurns.splice(index, 1);
    else continue;
    return { provisionalTurn, isPartial: Boolean(rest) };
  }
  return undefined;
}

/** Deletes `provisionalTurn`, which the turn `seq` replaces. If `isPartial`, its remaining text is stored after that turn. */
export function replaceProvisionalTurn(
  database: Database,
  provisionalTurn: ProvisionalTurn,
  seq: number,
  isPartial = false,
): void {
  const row = database.get<{ conversation: number; id: string; import: string }>(
    'DELETE FROM turns WHERE seq = ? RETURNING conversation, id, import',
    provisionalTurn.seq,
  );
  database.run('UPDATE nominations SET turn = ? WHERE turn = ?', seq, provisionalTurn.seq);
  if (!row || !isPartial) return;
  const { speaker, time, text } = provisionalTurn;
  const insertSql = 'INSERT INTO turns (conversation, id, speaker, time, text, import) VALUES (?, ?, ?, ?, ?, ?)';
  provisionalTurn.seq = database.run(insertSql, row.conversation, row.id, speaker, time, text, row.import).lastId;
}
