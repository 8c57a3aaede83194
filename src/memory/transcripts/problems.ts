// The reasons for which a reader reports a record that it does not understand.
import { toJsonFields, toJsonString } from '../../text/index.ts';
import { extractTextParts } from './message.ts';

export const UNKNOWN_RECORD_REASON = 'record of an unknown type';
export const UNKNOWN_SPEAKER_REASON = 'message with an unknown speaker';
export const UNREADABLE_CONTENT_REASON = 'message whose content is missing or of an unknown form';
export const UNREADABLE_REWIND_REASON = 'rewind with no valid target (no turn was removed)';

/** Reasoning, tool traffic, media and OpenCode's bookkeeping, none of which is part of a turn. */
const OMITTED_PART_TYPE =
  /^((redacted_|omitted_)?(thinking|reasoning)|(\w+_)?tool(_use|_call|_result|_return|_reference)?|(input_)?(image|audio|file)|document|search_result|token_budget|\w+_asset_pointer|step-(start|finish)|snapshot|patch|agent|subtask|retry|compaction)$/;
/** Gemini's parts have no `type`. One of these keys identifies each. */
const OMITTED_PART_KEY =
  /^(functionCall|functionResponse|inlineData|fileData|executableCode|codeExecutionResult|thought|thoughtSignature)$/;

function isKnownPart(part: unknown): boolean {
  const fields = toJsonFields(part);
  const type = toJsonString(fields.type ?? fields.content_type);
  const isOmitted = OMITTED_PART_TYPE.test(type) || Object.keys(fields).some((key) => OMITTED_PART_KEY.test(key));
  return isOmitted || extractTextParts([part]).length > 0;
}

/** Returns a reason unless `content` is a string, or a list of parts that `extractTextParts` reads or omits by design. */
export const findContentProblem = (content: unknown) =>
  typeof content === 'string' || (Array.isArray(content) && content.every(isKnownPart))
    ? undefined
    : UNREADABLE_CONTENT_REASON;

/** Returns a reason unless `text` is a string. */
export const findTextProblem = (text: unknown) => (typeof text === 'string' ? undefined : UNREADABLE_CONTENT_REASON);
