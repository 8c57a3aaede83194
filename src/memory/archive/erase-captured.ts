import {
  type Base,
  type Erasure,
  type ErasureMatch,
  eraseColumns,
  FieldEraser,
  type TextEraser,
  toStructuralColumns,
} from '../../workspace/index.ts';
import { purgeArchiveIndex } from '../recall/turn-source.ts';
import { CAPTURE_IMPORT_ID, findBaseArchive } from './archive.ts';
import { deleteForgottenTurn, deleteNominations } from './erase.ts';
import { addForgottenPhrases } from './forgotten-phrases.ts';

const STRUCTURAL_COLUMNS = toStructuralColumns(
  ...['name', 'conversation', 'agent', 'client', 'root', 'cursor'].map((column) => `chats.${column}`),
  ...['chat_events.kind', 'chat_events.subject', 'nominations.status', 'maintenance.name', 'maintenance.value'],
);

/**
 * Erases the phrases from what hooks recorded in the archive of `base`, and blocks them in the unread parts of
 * transcripts. `eraseExcerpt` erases a hook's text, which can quote the start of a phrase.
 */
export function eraseCapturedText(base: Base, erasure: Erasure, eraseExcerpt: TextEraser): ErasureMatch[] {
  const archive = findBaseArchive(base);
  if (!archive || erasure.phrases.length === 0) return [];
  const { database } = archive;
  const fields = new FieldEraser(erasure);
  const listRows = (table: string) =>
    database.all<{ id: number; text: string }>(`SELECT rowid AS id, text FROM ${table}`);
  const isModified = database.transaction(() => {
    // The plan lists only the current base's turns, but a personal memory is erased from every base. A teammate's
    // erasure, which has an `excludedDirectory`, does not reach the user's own words.
    const isOwnErasure = erasure.excludedDirectory === undefined;
    const turns = isOwnErasure
      ? [...archive.queryTurns('import = ?', CAPTURE_IMPORT_ID).filter(({ text }) => erasure.matches(text))]
      : [];
    const nominations = listRows('nominations').filter(({ text }) => fields.erase(text) !== text);
    const events = listRows('chat_events').flatMap(({ id, text }) => {
      const erasedText = erasure.mayMatch(text) || text.includes('…') ? eraseExcerpt(text, fields) : text;
      return erasedText === text ? [] : { id, erasedText };
    });
    if (erasure.dryRun) return false;
    if (isOwnErasure) addForgottenPhrases(database, erasure.phrases);
    for (const { id, erasedText } of events)
      database.run('UPDATE chat_events SET text = ? WHERE seq = ?', erasedText, id);
    for (const turn of turns) deleteForgottenTurn(archive, turn);
    for (const { id } of nominations) deleteNominations(archive, 'number = ?', id);
    return turns.length + nominations.length + events.length > 0;
  });
  if (isModified) {
    archive.compact();
    purgeArchiveIndex(archive);
  }
  const [match] = fields.toMatches(archive.path);
  return match?.lines.length ? [match] : eraseColumns(archive.path, erasure, STRUCTURAL_COLUMNS);
}
