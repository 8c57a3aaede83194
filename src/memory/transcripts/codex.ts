import { type JsonFields, toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';
import { extractTextParts } from './message.ts';
import {
  findContentProblem,
  UNKNOWN_RECORD_REASON,
  UNKNOWN_SPEAKER_REASON,
  UNREADABLE_CONTENT_REASON,
  UNREADABLE_REWIND_REASON,
} from './problems.ts';
import { createTurns, rewindToIndex, type TranscriptParser, type TranscriptState } from './transcript.ts';

// Rollouts without `content_item_kinds` mark injected text only by its first line. Codex's own tags are in snake_case.
const INJECTED_TEXT =
  /^\s*(# AGENTS\.md instructions|<\/?(environment_context|user_instructions|hook_prompt|turn_aborted|user_shell_command|subagent_notification|skill|image)\b|<([a-z]+(?:_[a-z]+)+)\b.*<\/\3>\s*$|Warning: (apply_patch was requested via|The maximum number of unified exec)|Another language model started to solve this problem)/s;
const IDE_CONTEXT = /^.*?##\sMy\srequest(?:\sfor\sCodex)?:/s;
const TYPED_KIND = /^(user\.(text|goal|answered_question)|unknown|)$/;
/** The kinds of injected items, in any namespace but `user`, and of the user's media and rules. */
const OMITTED_KIND = /^((?!user\.)[a-z\d_]+(\.[\w-]+)*|user\.((image|audio)\w*|goal\.omitted|rules))$/;
const OMITTED_RECORD_TYPE =
  /^(turn_context|world_state|compacted|retained_context|dynamic_tools_updated|inter_agent_communication(_metadata)?|token_usage_record|security_risk_score)$/;
const OMITTED_ITEM_TYPE =
  /^(\w+_call(_output)?|tool_search_output|reasoning|agent_message|additional_tools|configuration_update|ghost_snapshot|(context_)?compaction(_summary|_trigger)?)$/;

/** The earliest rollouts have no envelope around their header and items. */
const getPayload = (record: JsonFields) => ('payload' in record ? toJsonFields(record.payload) : record);
const isHeader = (record: JsonFields) => record.type === 'session_meta' || (!record.type && 'id' in record);
const listItemKinds = (message: JsonFields) =>
  toJsonArray(toJsonFields(message.internal_chat_message_metadata_passthrough).content_item_kinds).map(toJsonString);

const stripIdeContext = (text: string) =>
  /^\s*#\s|##\sMy\srequest\sfor\sCodex:/.test(text) ? text.replace(IDE_CONTEXT, '') : text;

function extractUserText(message: JsonFields): string[] {
  const kinds = listItemKinds(message);
  const isTyped = (kind = '') => TYPED_KIND.test(kind);
  if (kinds.length > 0 && !kinds.some(isTyped)) return [];
  const items = toJsonArray(message.content);
  const content =
    kinds.length > 0 && kinds.length === items.length
      ? items.filter((_, index) => isTyped(kinds[index]))
      : message.content;
  return extractTextParts(content)
    .filter((text) => !INJECTED_TEXT.test(text))
    .map(stripIdeContext);
}

function applyHeader(header: JsonFields, state: TranscriptState): void {
  state.sessionId = toJsonString(header.id) || state.sessionId;
  state.startTime = toJsonString(header.timestamp);
  if (toJsonString(header.cwd)) state.cwd = toJsonString(header.cwd);
  const source = toJsonFields(header.source);
  state.isSubagent =
    'subagent' in source ||
    'internal' in source ||
    /^(subagent|guardian_review|memory_consolidation)$/.test(toJsonString(header.thread_source));
}

/** Discards the last `promptCount` prompts, with their answers. */
function rollBackPrompts(state: TranscriptState, promptCount: number) {
  const promptIndexes = state.entries.flatMap(({ isPrompt }, index) => (isPrompt ? [index] : []));
  return promptCount >= 1 ? rewindToIndex(state, promptIndexes.slice(-promptCount)[0] ?? -1) : [];
}

function findProblem(record: JsonFields): string | undefined {
  const payload = getPayload(record);
  if (payload.type === 'thread_rolled_back')
    return Number(payload.num_turns) >= 1 ? undefined : UNREADABLE_REWIND_REASON;
  // The other events repeat the items, or describe the interface.
  if (record.type === 'event_msg')
    return toJsonFields(record.payload).type && !('num_turns' in payload) ? undefined : UNKNOWN_RECORD_REASON;
  if (payload.type !== 'message') {
    const isItem = record.type === 'response_item' || payload === record;
    const isOmitted =
      OMITTED_RECORD_TYPE.test(toJsonString(record.type)) ||
      (isItem && OMITTED_ITEM_TYPE.test(toJsonString(payload.type)));
    return isOmitted || (isHeader(record) && 'id' in payload) || 'record_type' in record
      ? undefined
      : UNKNOWN_RECORD_REASON;
  }
  if (payload.role === 'developer' || payload.role === 'system') return undefined;
  if (payload.role !== 'user' && payload.role !== 'assistant') return UNKNOWN_SPEAKER_REASON;
  const hasUnknownKind =
    payload.role === 'user' &&
    listItemKinds(payload).some((kind) => !TYPED_KIND.test(kind) && !OMITTED_KIND.test(kind));
  return hasUnknownKind ? UNREADABLE_CONTENT_REASON : findContentProblem(payload.content);
}

export const codexParser: TranscriptParser = {
  format: 'codex',
  matchesRecord: (record) =>
    'record_type' in record ||
    ('payload' in record && /^(session_meta|response_item|event_msg|turn_context)$/.test(toJsonString(record.type))),
  findProblem,
  parseRecord(record, state) {
    const payload = getPayload(record);
    if (isHeader(record) && state.startTime === undefined) applyHeader(payload, state);
    if (payload.type === 'thread_rolled_back') return rollBackPrompts(state, Number(payload.num_turns));
    // Each message is also logged as an `event_msg`.
    if (record.type === 'event_msg' || payload.type !== 'message') return [];
    const id = String(++state.messageCount);
    const speaker = payload.role;
    if (speaker !== 'user' && speaker !== 'assistant') return [];
    const parts = speaker === 'user' ? extractUserText(payload) : extractTextParts(payload.content);
    const turns = createTurns(state, { id, speaker, time: record.timestamp ?? state.startTime, parts });
    const hasImage = toJsonArray(payload.content).some((item) => toJsonFields(item).type === 'input_image');
    if (turns.length > 0) state.entries.push(speaker === 'user' ? { id, isPrompt: true } : { id });
    else if (speaker === 'user' && hasImage) state.entries.push({ isPrompt: true });
    return turns;
  },
};
