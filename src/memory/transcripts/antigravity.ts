import { type JsonFields, toJsonFields, toJsonString } from '../../text/index.ts';
import { extractElementText } from './message.ts';
import { findTextProblem, UNKNOWN_RECORD_REASON, UNKNOWN_SPEAKER_REASON } from './problems.ts';
import { createTurns, type TranscriptParser } from './transcript.ts';

const STEP_TYPE = /^[A-Z_]+$/;

const getStepText = ({ content }: JsonFields) => toJsonFields(content).text ?? content;
/** Without a `source`, only the wrapper shows that the person typed the input. */
const isTypedInput = (record: JsonFields) =>
  record.type === 'USER_INPUT' &&
  (record.source ? record.source === 'USER_EXPLICIT' : toJsonString(getStepText(record)).includes('<USER_REQUEST>'));

function findProblem(record: JsonFields): string | undefined {
  if (isTypedInput(record)) return findTextProblem(getStepText(record));
  if (record.type === 'USER_INPUT')
    return /^(SYSTEM\w*|MODEL|USER_IMPLICIT)$/.test(toJsonString(record.source)) ? undefined : UNKNOWN_SPEAKER_REASON;
  // A response that only calls tools or reasons has no `content`.
  if (record.type === 'PLANNER_RESPONSE')
    return !record.content && (record.tool_calls || record.thinking) ? undefined : findTextProblem(getStepText(record));
  return STEP_TYPE.test(toJsonString(record.type)) ? undefined : UNKNOWN_RECORD_REASON;
}

export const antigravityParser: TranscriptParser = {
  format: 'antigravity',
  matchesRecord: (record) => 'step_index' in record && STEP_TYPE.test(toJsonString(record.type)),
  findProblem,
  parseRecord(record, state) {
    state.messageCount++;
    const isUser = isTypedInput(record);
    if (!isUser && record.type !== 'PLANNER_RESPONSE') return [];
    const text = toJsonString(getStepText(record));
    return createTurns(state, {
      id: toJsonString(record.step_index) || String(state.messageCount),
      speaker: isUser ? 'user' : 'assistant',
      time: record.created_at,
      parts: isUser ? extractElementText([text], 'USER_REQUEST') : [text],
    });
  },
};
