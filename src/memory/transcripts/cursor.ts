import { toJsonFields } from '../../text/index.ts';
import { extractElementText, extractTextParts } from './message.ts';
import { findContentProblem, UNKNOWN_RECORD_REASON, UNKNOWN_SPEAKER_REASON } from './problems.ts';
import { createTurns, type TranscriptParser } from './transcript.ts';

/** The records have no id and no time. */
export const cursorParser: TranscriptParser = {
  format: 'cursor',
  matchesRecord: (record) =>
    (record.role === 'user' || record.role === 'assistant') && Array.isArray(toJsonFields(record.message).content),
  findProblem({ role, type, message }) {
    if (role === 'user' || role === 'assistant') return findContentProblem(toJsonFields(message).content);
    if (role === 'system' || role === 'tool' || type === 'turn_ended') return undefined;
    return role === undefined && message === undefined ? UNKNOWN_RECORD_REASON : UNKNOWN_SPEAKER_REASON;
  },
  parseRecord({ role, message }, state) {
    if (role !== 'user' && role !== 'assistant') return [];
    const parts = extractTextParts(toJsonFields(message).content);
    return createTurns(state, {
      id: String(++state.messageCount),
      speaker: role,
      // Cursor replaces the model's reasoning with a placeholder.
      parts:
        role === 'user'
          ? extractElementText(parts, 'user_query')
          : parts.map((text) => text.replace(/^\[REDACTED\]$/gm, '')),
    });
  },
};
