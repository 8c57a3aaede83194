import { type JsonFields, toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';
import { stripInjectedTags } from './message.ts';
import { findTextProblem, UNKNOWN_RECORD_REASON, UNREADABLE_REWIND_REASON } from './problems.ts';
import {
  createRewinds,
  createTurns,
  rewindToIndex,
  type TranscriptParser,
  type TranscriptState,
} from './transcript.ts';

const INJECTED_TAGS = ['system_notification', 'system[_-]reminder', 'reminder', 'current_datetime', 'skill-context'];

/** Event types are `namespace.name`. Only the namespace `user`, and `assistant.message`, carry turns. */
const OMITTED_EVENT_TYPE = /^(abort|(?!user\.)[a-z_]+(\.[a-z_]+)+)$/;
const OMITTED_CONTENT_EVENT_TYPE = /^(assistant\.reasoning|(system|skill|session|instruction|elicitation)\.[a-z_.]+)$/;

const toEntryKey = (id: unknown) => toJsonString(id).slice(-12);

function applyHeader(header: JsonFields, state: TranscriptState): void {
  state.sessionId = toJsonString(header.sessionId) || state.sessionId;
  const cwd = toJsonString(toJsonFields(header.context).cwd);
  if (cwd) state.cwd ??= cwd;
  if (header.detachedFromSpawningParentSessionId) state.isSubagent = true;
}

function parseRewind({ eventIds, upToEventId }: JsonFields, state: TranscriptState) {
  if (!Array.isArray(eventIds))
    return rewindToIndex(
      state,
      state.entries.findIndex(({ key }) => key === toEntryKey(upToEventId)),
    );
  const removedKeys = new Set(toJsonArray(eventIds).map(toEntryKey));
  return createRewinds(
    state,
    state.entries.filter(({ key = '' }) => removedKeys.has(key)),
  );
}

function findProblem({ type, data }: JsonFields): string | undefined {
  const { content, eventIds, upToEventId } = toJsonFields(data);
  if (type === 'user.message' || type === 'assistant.message') return findTextProblem(content);
  if (type === 'session.snapshot_rewind')
    return Array.isArray(eventIds) || toJsonString(upToEventId) ? undefined : UNREADABLE_REWIND_REASON;
  const omittedTypes = typeof content === 'string' ? OMITTED_CONTENT_EVENT_TYPE : OMITTED_EVENT_TYPE;
  return omittedTypes.test(toJsonString(type)) ? undefined : UNKNOWN_RECORD_REASON;
}

/** Parses `events.jsonl` of Copilot CLI, and the transcript that VS Code passes to hooks. */
export const copilotParser: TranscriptParser = {
  format: 'copilot',
  matchesRecord: ({ type, data }) =>
    typeof data === 'object' && /^(session\.start|user\.message|assistant\.message)$/.test(toJsonString(type)),
  findProblem,
  parseRecord(record, state) {
    const data = toJsonFields(record.data);
    if (record.type === 'session.start') applyHeader(data, state);
    if (record.type === 'session.title_changed') state.title = toJsonString(data.title);
    if (record.type === 'session.snapshot_rewind') return parseRewind(data, state);
    if (record.type !== 'user.message' && record.type !== 'assistant.message') return [];
    state.messageCount++;
    if (record.agentId || record.checkpoint || data.parentToolCallId) return [];
    const isUser = record.type === 'user.message';
    // `source` names the skill, agent or schedule that sent the message.
    if (isUser && (data.isAutopilotContinuation || (data.source ?? 'user') !== 'user')) return [];
    const id = toJsonString(record.id) || String(state.messageCount);
    const text = toJsonString(data.content);
    const parts = [isUser ? stripInjectedTags(text, INJECTED_TAGS) : text];
    const turns = createTurns(state, { id, speaker: isUser ? 'user' : 'assistant', time: record.timestamp, parts });
    state.entries.push(...turns.map((turn) => ({ key: toEntryKey(id), id: turn.id })));
    return turns;
  },
};
