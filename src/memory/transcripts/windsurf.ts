import { type JsonFields, toJsonFields, toJsonString } from '../../text/index.ts';
import { findTextProblem, UNKNOWN_RECORD_REASON } from './problems.ts';
import { createTurns, type TranscriptParser } from './transcript.ts';

const getMessageText = ({ type, user_input, planner_response }: JsonFields) =>
  type === 'user_input' ? toJsonFields(user_input).user_response : toJsonFields(planner_response).response;

/** Parses the transcript that Cascade writes for `post_cascade_response_with_transcript`. It has no ids or times. */
export const windsurfParser: TranscriptParser = {
  format: 'windsurf',
  matchesRecord: (record) =>
    (record.type === 'user_input' || record.type === 'planner_response') && record.type in record,
  findProblem(record) {
    if (record.type === 'user_input' || record.type === 'planner_response')
      return findTextProblem(getMessageText(record));
    // Each action has its details under a key that repeats its type.
    return toJsonString(record.type) in record ? undefined : UNKNOWN_RECORD_REASON;
  },
  parseRecord(record, state) {
    const isUser = record.type === 'user_input';
    if (!isUser && record.type !== 'planner_response') return [];
    const text = getMessageText(record);
    const id = String(++state.messageCount);
    return createTurns(state, { id, speaker: isUser ? 'user' : 'assistant', parts: [toJsonString(text)] });
  },
};
