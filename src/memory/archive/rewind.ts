// Removes the turns that the user rewound, whether they were captured or imported.
import { withdrawNominations } from '../nominations/store.ts';
import type { ChatArchive, StoredTurn } from './archive.ts';

/** Deletes every version of the turns `ids` of `conversation`, with their nominations. Returns the deleted turns. */
export function deleteRewoundTurns(archive: ChatArchive, conversation: string, ids: readonly string[]): StoredTurn[] {
  const condition = `name = ? AND substr(id, 1, instr(id || '~', '~') - 1) IN (SELECT value FROM json_each(?))`;
  return archive.database.transaction(() => {
    const turns = [...archive.queryTurns(condition, conversation, JSON.stringify(ids))];
    for (const { seq } of turns) {
      archive.database.run('DELETE FROM turns WHERE seq = ?', seq);
      withdrawNominations(archive, seq);
    }
    return turns;
  });
}
