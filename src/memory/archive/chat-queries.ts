// Lists the captured chats of a base, and assembles the timeline of one.
import { CtxosError } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import type { NominationStatus } from '../nominations/store.ts';
import { PolicyDeniedError } from '../policy-denied-error.ts';
import { openMemoryService } from '../service.ts';
import { type ChatArchive, findBaseArchive, formatTurnCitation } from './archive.ts';
import { CHAT_CLASSIFICATION, enforceChatPolicy } from './chat-policy.ts';
import { type ChatEvent, type ChatEventRow, parseChatEvent } from './chats.ts';

export interface ChatSummary {
  /** The id for `chat.show` and for `memory.forget`'s `conversation`. */
  readonly id: string;
  readonly editor: string;
  /** The work tree. */
  readonly root: string;
  /** ISO 8601, as is `updated`. */
  readonly started: string;
  readonly updated: string;
  /** The editor's title for the chat, else the start of its first prompt. */
  readonly title: string;
  readonly turnCount: number;
}

export interface ChatList {
  readonly chats: ChatSummary[];
  readonly offset: number;
  readonly total: number;
}

export type TimelineEntry = { readonly time: string } & (
  | { readonly kind: 'turn'; readonly citation: string; readonly speaker: string; readonly text: string }
  | {
      readonly kind: 'nomination';
      readonly id: string;
      readonly text: string;
      readonly status: NominationStatus | 'replaced';
    }
  | ChatEvent
);

export interface ChatTimeline {
  readonly chat: ChatSummary;
  /** Oldest first. */
  readonly entries: TimelineEntry[];
  readonly offset: number;
  readonly total: number;
}

interface Page {
  readonly offset: number;
  readonly limit: number;
}

const MAX_TITLE_LENGTH = 200;
const CHATS_WITH_TURNS = 'FROM chats JOIN conversations ON conversations.name = chats.conversation';
const SELECT_SUMMARIES = `SELECT conversations.name AS id, client AS editor, root, started, updated,
    coalesce(title, (SELECT substr(text, 1, ${MAX_TITLE_LENGTH}) FROM turns
      WHERE turns.conversation = number AND speaker = 'user' ORDER BY +seq LIMIT 1), '') AS title,
    (SELECT count(*) FROM turns WHERE turns.conversation = number) AS turnCount
  ${CHATS_WITH_TURNS}`;

/** Applies the policy to the base's archive, and returns it if it exists. Throws if the caller may not read chats. */
export async function openReadableArchive(context: OperationContext): Promise<ChatArchive | undefined> {
  const memoryService = await openMemoryService(context);
  if (!memoryService.isAllowed('read', CHAT_CLASSIFICATION)) {
    const message = `The policy does not let ${context.caller.client} read this base's chats.`;
    await memoryService.throwDenial(new PolicyDeniedError('withheld', message, []));
  }
  enforceChatPolicy(context.base, memoryService.policy);
  return findBaseArchive(context.base);
}

/** Lists the chats that have turns, most recently active first. */
export async function listChats(context: OperationContext, { offset, limit }: Page): Promise<ChatList> {
  const database = (await openReadableArchive(context))?.database;
  const chats = database?.all<ChatSummary>(`${SELECT_SUMMARIES} ORDER BY updated DESC LIMIT ? OFFSET ?`, limit, offset);
  const total = database?.get<{ total: number }>(`SELECT count(*) AS total ${CHATS_WITH_TURNS}`)?.total ?? 0;
  return { chats: chats?.map((chat) => ({ ...chat })) ?? [], offset, total };
}

function listTimelineEntries(archive: ChatArchive, conversation: string): TimelineEntry[] {
  const { database } = archive;
  const condition = 'chat IN (SELECT name FROM chats WHERE conversation = ?)';
  const events = database
    .all<ChatEventRow>(`SELECT * FROM chat_events WHERE ${condition} ORDER BY seq`, conversation)
    .map((row) => ({ time: row.time, ...parseChatEvent(row) }));
  const nominations = database.all<{ turn: number; id: string; text: string; status: NominationStatus }>(
    `SELECT turn, 'n' || number AS id, text, iif(successor IS NULL, status, 'replaced') AS status FROM nominations WHERE ${condition}`,
    conversation,
  );
  const nominationsByTurn = Map.groupBy(nominations, ({ turn }) => turn);
  const turns = [...archive.queryTurns('name = ? ORDER BY seq', conversation)].flatMap((turn): TimelineEntry[] => {
    const { time = '', speaker, text } = turn;
    return [
      { time, kind: 'turn', citation: formatTurnCitation(turn), speaker, text },
      ...(nominationsByTurn.get(turn.seq) ?? []).map(({ turn: _, ...fields }) => ({
        time,
        kind: 'nomination' as const,
        ...fields,
      })),
    ];
  });
  return [...turns, ...events].sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time));
}

/** Returns a page of the timeline of the chat `id`, by default the latest. Throws `not_found` if there is none. */
export async function readChatTimeline(
  context: OperationContext,
  id: string | undefined,
  { offset, limit }: Page,
): Promise<ChatTimeline> {
  const archive = await openReadableArchive(context);
  const chat = archive?.database.get<ChatSummary>(
    `${SELECT_SUMMARIES} WHERE ?1 IS NULL OR ?1 IN (conversations.name, chats.name, agent) ORDER BY updated DESC`,
    id ?? null,
  );
  if (!archive || !chat)
    throw new CtxosError('not_found', `There is no captured chat${id ? ` ${id}` : ''}. chat.list lists them.`);
  const entries = listTimelineEntries(archive, chat.id);
  return { chat: { ...chat }, entries: entries.slice(offset, offset + limit), offset, total: entries.length };
}
