// Summarizes a chat's timeline for the app.
import { countBudgetTokens, truncateText } from '../../text/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { readChatTimeline, type TimelineEntry } from './chat-queries.ts';

const MAX_PROMPT_LENGTH = 200;

interface ChatOverviewRequest {
  readonly id: string;
  /** Selects the entries of the page. The summary covers all kinds. */
  readonly kind?: TimelineEntry['kind'] | undefined;
  /** Undefined selects the page that has the turn `citation`, or else the first. */
  readonly offset?: number | undefined;
  readonly citation?: string | undefined;
  readonly limit: number;
}

/** Returns what the chat `request.id` was asked, changed and proved, and one page of its timeline. */
export async function readChatOverview(context: OperationContext, request: ChatOverviewRequest) {
  const { id, kind, citation, limit } = request;
  const { chat, entries } = await readChatTimeline(context, id, { offset: 0, limit: Infinity });
  const selectedEntries = entries.filter((entry) => entry.kind === (kind ?? entry.kind));
  const citedIndex = selectedEntries.findIndex((entry) => entry.kind === 'turn' && entry.citation === citation);
  const offset = request.offset ?? Math.floor(Math.max(0, citedIndex) / limit) * limit;
  const receipts = entries.filter((entry) => entry.kind === 'receipt');
  const contextEntries = entries.filter((entry) => entry.kind === 'context');
  return {
    chat,
    /** Receipt ids are local to a work tree. */
    isInThisWorkTree: chat.root === context.base.root,
    prompts: entries.flatMap((entry) =>
      entry.kind === 'turn' && entry.speaker === 'user' ? truncateText(entry.text, MAX_PROMPT_LENGTH) : [],
    ),
    changedPaths: [...new Set(entries.flatMap((entry) => (entry.kind === 'files' ? entry.paths : [])))],
    /** The last run of each command. */
    receipts: [...new Map(receipts.map((receipt) => [receipt.command, receipt])).values()],
    contextCount: contextEntries.length,
    contextTokens: Math.round(contextEntries.reduce((sum, { text }) => sum + countBudgetTokens(text), 0)),
    entries: selectedEntries.slice(offset, offset + limit),
    offset,
    total: selectedEntries.length,
  };
}
