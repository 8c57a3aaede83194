import { type JsonFields, toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';
import { extractTextParts, stripInjectedTags } from './message.ts';
import { findContentProblem, UNKNOWN_RECORD_REASON, UNKNOWN_SPEAKER_REASON } from './problems.ts';
import { createTurns, rewindToIndex, type TranscriptParser, type TranscriptState } from './transcript.ts';

const INJECTED_TAGS = [
  'system-reminder',
  'task-notification',
  'teammate-message',
  'command-(?:name|message|args|contents)',
  'local-command-\\w+',
  'bash-(?:input|stdout|stderr)',
  'ide_\\w+',
  '[\\w-]+-hook',
];
const INJECTED_TEXT =
  /^(\[Request interrupted by user|This session is being continued from a previous|Caveat: The messages below were generated|\w+ hook (feedback|additional context):|Base directory for this skill:)/;
const REJECTION_FEEDBACK = /^The user doesn't want to proceed with this tool use\.[^\n]*the user said:\n(.+)$/s;

const listToolErrors = (content: unknown) =>
  toJsonArray(content)
    .map(toJsonFields)
    .filter((block) => block.type === 'tool_result' && block.is_error);

/** Returns what the person typed when rejecting a tool call. It is logged inside the tool's result. */
const extractRejectionFeedback = (content: unknown) =>
  listToolErrors(content).flatMap((block) => extractTextParts(block.content)[0]?.match(REJECTION_FEEDBACK)?.[1] ?? []);

function extractUserText(record: JsonFields, content: unknown): string[] {
  const origin = toJsonFields(record.origin).kind ?? 'human';
  const isGenerated = record.isMeta || record.isCompactSummary || record.isVisibleInTranscriptOnly;
  if (
    isGenerated ||
    origin !== 'human' ||
    /^(hook|harness)$/.test(toJsonString(record.rowSource)) ||
    (record.commandMode ?? 'prompt') !== 'prompt'
  )
    return [];
  return [...extractRejectionFeedback(content), ...extractTextParts(content)]
    .filter((text) => !INJECTED_TEXT.test(text))
    .map((text) => {
      // What follows a slash command is the user's own request.
      const request = text.match(/<command-args>(.*?)<\/command-args>/s)?.[1]?.trim();
      const command = request && `${text.match(/<command-name>([^<]*)</)?.[1] ?? ''} ${request}`;
      return `${command || ''}${stripInjectedTags(text, INJECTED_TAGS)}`;
    });
}

function applyMetadata(record: JsonFields, state: TranscriptState): void {
  const title = toJsonString(record.customTitle ?? record.aiTitle ?? (record.type === 'summary' && record.summary));
  if (title) state.title = title;
  if (toJsonString(record.cwd)) state.cwd ??= toJsonString(record.cwd);
}

/** Only the records of the conversation have a `uuid`. The others are metadata, whose types change in each release. */
function findProblem(record: JsonFields): string | undefined {
  const [message, attachment] = [toJsonFields(record.message), toJsonFields(record.attachment)];
  if (record.type === 'user' || record.type === 'assistant')
    return [message, ...listToolErrors(message.content)]
      .map(({ content }) => findContentProblem(content))
      .find(Boolean);
  if (record.type === 'attachment') {
    if (attachment.type === 'queued_command') return findContentProblem(attachment.prompt);
    return typeof attachment.type === 'string' && !('prompt' in attachment) ? undefined : UNKNOWN_RECORD_REASON;
  }
  if (/^(system|progress|api-request-blob)$/.test(toJsonString(record.type))) return undefined;
  if ('role' in message) return UNKNOWN_SPEAKER_REASON;
  return 'uuid' in record || typeof record.type !== 'string' ? UNKNOWN_RECORD_REASON : undefined;
}

export const claudeCodeParser: TranscriptParser = {
  format: 'claude-code',
  matchesRecord: (record) =>
    typeof record.type === 'string' &&
    ('parentUuid' in record ||
      'leafUuid' in record ||
      'isSnapshotUpdate' in record ||
      ('sessionId' in record && !('projectHash' in record)) ||
      ('uuid' in record && 'role' in toJsonFields(record.message))),
  findProblem,
  parseRecord(record, state) {
    state.messageCount++;
    applyMetadata(record, state);
    const attachment = toJsonFields(record.attachment);
    const isQueued = record.type === 'attachment' && attachment.type === 'queued_command';
    if (!isQueued && record.type !== 'user' && record.type !== 'assistant') return [];
    state.sessionId = toJsonString(record.sessionId) || state.sessionId;
    const { content, model } = toJsonFields(record.message);
    const isAssistant = record.type === 'assistant';
    const parts = isAssistant
      ? extractTextParts(record.isApiErrorMessage || model === '<synthetic>' ? [] : content)
      : extractUserText(isQueued ? attachment : record, isQueued ? attachment.prompt : content);
    const message = { id: toJsonString(record.uuid) || String(state.messageCount), time: record.timestamp, parts };
    // In a side chain the prompts are written by the main agent.
    state.isSubagent = record.isSidechain === true;
    const [turn] = createTurns(state, { ...message, speaker: isAssistant ? 'assistant' : 'user' });
    if (!turn || state.entries.some(({ id }) => id === turn.id)) return [];
    // After a rewind, the new prompt has the same parent as the prompt that it replaces.
    const isPrompt = record.type === 'user' && !toJsonArray(content).some((block) => toJsonFields(block).tool_use_id);
    const key = isPrompt ? toJsonString(record.parentUuid).slice(-12) : '';
    const rewinds = key
      ? rewindToIndex(
          state,
          state.entries.findIndex((entry) => entry.key === key),
        )
      : [];
    state.entries.push(key ? { id: turn.id, key } : { id: turn.id });
    return [...rewinds, turn];
  },
};
