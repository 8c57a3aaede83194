import type { Base, Caller } from '../../workspace/index.ts';
import { isAcknowledgement } from '../nominations/requests.ts';
import { findBaseArchive } from './archive.ts';

export interface LastChat {
  readonly chat: string;
  /** The editor's name, such as `codex`. */
  readonly client: string;
  /** The time of its latest activity, in ISO 8601. */
  readonly date: string;
  /** True if it is the caller's own chat, as after a compaction. */
  readonly isCurrent: boolean;
  /** The user's latest requests, oldest first, verbatim and untruncated. Acknowledgements are omitted. */
  readonly requests: string[];
  /** The assistant's last message, untruncated, or ''. */
  readonly answer: string;
}

const MAX_REQUESTS = 8;

/** Returns the caller's own chat if it has turns, else the latest captured chat of the work tree. */
export function readLastChat(base: Base, caller: Caller): LastChat | undefined {
  const archive = findBaseArchive(base);
  const row = archive?.database.get<{
    name: string;
    conversation: string;
    agent: string;
    client: string;
    updated: string;
  }>(
    `SELECT name, conversation, agent, client, updated FROM chats
     WHERE root = ? AND conversation IN (SELECT name FROM conversations) ORDER BY agent = ? DESC, updated DESC LIMIT 1`,
    base.root,
    caller.agent,
  );
  if (!archive || !row) return undefined;
  const listLatestTexts = (speaker: string, limit: number) =>
    [...archive.queryTurns('name = ? AND speaker = ? ORDER BY seq DESC LIMIT ?', row.conversation, speaker, limit)].map(
      ({ text }) => text,
    );
  return {
    chat: row.name,
    client: row.client,
    date: row.updated,
    isCurrent: row.agent === caller.agent,
    requests: listLatestTexts('user', MAX_REQUESTS * 3)
      .filter((text) => !isAcknowledgement(text))
      .slice(0, MAX_REQUESTS)
      .reverse(),
    answer: listLatestTexts('assistant', 1)[0] ?? '',
  };
}
