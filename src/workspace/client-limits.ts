import type { Caller } from './caller.ts';

/** The lowest known limit of any client, VS Code's, above which a result is replaced by a file path. */
const MIN_REPLY_TOKENS = 2000;
/** For clients without a known limit, and the CLI, whose output an agent's shell tool truncates at about 30 KB. */
const DEFAULT_REPLY_TOKENS = 7000;

/** Patterns of MCP client names with their limits. `TokenBudget` allows at most 4 bytes per token. */
const REPLY_TOKENS_BY_CLIENT: readonly (readonly [clientName: RegExp, tokens: number])[] = [
  [/visual studio code|vs ?code|^code - oss/i, MIN_REPLY_TOKENS],
  // Copilot CLI truncates at 20 KB.
  [/copilot/i, 4900],
  // Claude Code truncates at 25,000 of its own tokens, which are shorter than those that ctxos estimates.
  [/claude-code/i, 16_000],
  // Codex and Gemini CLI truncate at 40,000 bytes.
  [/codex|gemini/i, 9500],
  // OpenCode truncates at 51,200 bytes.
  [/opencode/i, 12_000],
];

/** Most clients time out a call after 60 seconds. */
const DEFAULT_CALL_SECONDS = 50;
/** Claude Code moves a call to the background after 2 minutes, and Gemini CLI times it out after 10. */
const LONG_CALL_CLIENTS = /claude-code|gemini/i;
const LONG_CALL_SECONDS = 110;

/** Returns how long a call may wait for a command before the caller's client abandons it. */
export const getMaxCallSeconds = ({ client }: Pick<Caller, 'client'>): number =>
  LONG_CALL_CLIENTS.test(client) ? LONG_CALL_SECONDS : DEFAULT_CALL_SECONDS;

/** Returns the largest reply, in tokens, that the caller's client passes to its model without truncation. */
export function getMaxReplyTokens({ client }: Pick<Caller, 'client'>): number {
  return REPLY_TOKENS_BY_CLIENT.find(([clientName]) => clientName.test(client))?.[1] ?? DEFAULT_REPLY_TOKENS;
}
