import { type JsonFields, toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';
import { extractTextParts, joinTextParts, stripInjectedTags } from './message.ts';
import {
  findContentProblem,
  UNKNOWN_RECORD_REASON,
  UNKNOWN_SPEAKER_REASON,
  UNREADABLE_REWIND_REASON,
} from './problems.ts';
import {
  computeTextChecksum,
  createRewinds,
  createTurns,
  rewindToIndex,
  type TranscriptEvent,
  type TranscriptParser,
  type TranscriptState,
} from './transcript.ts';

// Compression logs the summary as a user message, then this answer, then copies of the messages that it keeps.
const SUMMARY_ACKNOWLEDGEMENT = 'Got it. Thanks for the additional context!';
const INJECTED_TEXT =
  /^\s*(Here is (the user's editor context|a summary of changes in the user's editor context)|(System: )?Please continue\.$)|<state_snapshot>.*<\/state_snapshot>/s;
const REFERENCED_FILES = /\n*--- Content from referenced files ---.*/s;

const toEntryKey = (id: unknown) => toJsonString(id).slice(-12);

function extractUserText(content: unknown): string[] {
  const parts = extractTextParts(content).filter((text) => !INJECTED_TEXT.test(text));
  return [stripInjectedTags(joinTextParts(parts), ['session_context', 'hook_context']).replace(REFERENCED_FILES, '')];
}

function extractMessageText(message: JsonFields, state: TranscriptState): string[] {
  if (message.type === 'gemini') return extractTextParts(message.content);
  if (message.type !== 'user' || toJsonArray(message.content).some((part) => toJsonFields(part).functionResponse))
    return [];
  const sentText = joinTextParts(extractUserText(message.content));
  if (!message.displayContent) return [sentText];
  const typedText = joinTextParts(extractUserText(message.displayContent));
  // A continuation that a hook requests repeats the `displayContent` of the prompt that it follows.
  const isRepeat = state.entries.findLast(({ isPrompt }) => isPrompt)?.checksum === computeTextChecksum(typedText);
  return isRepeat && !typedText.startsWith('/') && !sentText.includes(typedText) ? [] : [typedText];
}

/** Moves the entry of the message that `text` copies to the end, so that a rewind to `key` discards its turn. */
function recordCopy(state: TranscriptState, key: string, text: string): void {
  const checksum = computeTextChecksum(text);
  const index = state.entries.findLastIndex((entry) => entry.checksum === checksum);
  state.entries.push({ ...(index < 0 ? {} : state.entries.splice(index, 1)[0]), key });
}

function parseMessage(message: JsonFields, state: TranscriptState): TranscriptEvent[] {
  state.messageCount++;
  const id = toJsonString(message.id) || String(state.messageCount);
  const key = toEntryKey(id);
  const existingEntry = state.entries.findLast((entry) => entry.key === key);
  // A message is logged again whenever its tool calls or token counts change.
  if (existingEntry?.isPrompt || (existingEntry && state.isReplaying)) return [];
  const parts = extractMessageText(message, state);
  const text = joinTextParts(parts);
  if (message.type === 'gemini' && text === SUMMARY_ACKNOWLEDGEMENT) {
    state.isReplaying = true;
    return existingEntry ? [] : rewindToIndex(state, state.entries.at(-1)?.isPrompt ? state.entries.length - 1 : -1);
  }
  if (state.isReplaying) {
    recordCopy(state, key, text);
    return [];
  }
  const entry = existingEntry ?? { key };
  if (!existingEntry) state.entries.push(entry);
  const speaker = message.type === 'user' ? 'user' : 'assistant';
  const [turn] = createTurns(state, { id, speaker, time: message.timestamp, parts });
  const checksum = computeTextChecksum(text);
  if (!turn || entry.checksum === checksum) return [];
  const rewinds = createRewinds(state, [entry]);
  Object.assign(entry, { id: turn.id, checksum }, speaker === 'user' && { isPrompt: true });
  return [...rewinds, turn];
}

/**
 * A patch changes what the model is sent, not what was said, so the removed messages stay. When the history is replaced,
 * its messages are logged again under new ids just before the patch: those copies are discarded.
 */
function discardCopies(state: TranscriptState, removeIds: readonly unknown[]): TranscriptEvent[] {
  const removedKeys = new Set(removeIds.map(toEntryKey));
  const isRemoved = ({ key = '' }) => removedKeys.has(key);
  const lastRemovedIndex = state.entries.findLastIndex(isRemoved);
  const removedChecksums = new Set(state.entries.filter(isRemoved).map(({ checksum }) => checksum));
  const laterTurns = state.entries.slice(lastRemovedIndex + 1).filter(({ id }) => id !== undefined);
  const copies = laterTurns.filter(({ checksum }) => removedChecksums.has(checksum));
  if (copies.length * 2 <= laterTurns.length) return [];
  const rewinds = createRewinds(state, laterTurns);
  for (const copy of laterTurns) {
    const original = state.entries.findLast((entry) => isRemoved(entry) && entry.checksum === copy.checksum);
    delete copy.id;
    if (original) Object.assign(copy, state.entries.splice(state.entries.indexOf(original), 1)[0], { key: copy.key });
  }
  return rewinds;
}

function parseHeader(header: JsonFields, state: TranscriptState): TranscriptEvent[] {
  state.sessionId = toJsonString(header.sessionId) || state.sessionId;
  if (toJsonString(header.summary)) state.title = toJsonString(header.summary);
  if (header.kind === 'subagent') state.isSubagent = true;
  if (!Array.isArray(header.messages)) return [];
  const events = header.messages.flatMap((message) => parseMessage(toJsonFields(message), state));
  delete state.isReplaying;
  return events;
}

function findProblem(record: JsonFields): string | undefined {
  if ('$rewindTo' in record) return toJsonString(record.$rewindTo) ? undefined : UNREADABLE_REWIND_REASON;
  if ('$patch' in record) return undefined;
  if ('$set' in record || 'sessionId' in record)
    return toJsonArray(toJsonFields(record.$set ?? record).messages)
      .map(toJsonFields)
      .map(findProblem)
      .find(Boolean);
  if (record.type === 'user' || record.type === 'gemini')
    return findContentProblem(record.displayContent || record.content);
  if (/^(info|error|warning)$/.test(toJsonString(record.type))) return undefined;
  return 'content' in record ? UNKNOWN_SPEAKER_REASON : UNKNOWN_RECORD_REASON;
}

export const geminiParser: TranscriptParser = {
  format: 'gemini',
  matchesRecord: (record) =>
    'sessionId' in record && !('type' in record) && ('projectHash' in record || 'startTime' in record),
  findProblem,
  parseRecord(record, state) {
    if ('$rewindTo' in record) {
      if (!toJsonString(record.$rewindTo)) return [];
      // An unknown id discards every message.
      const index = state.entries.findIndex(({ key }) => key === toEntryKey(record.$rewindTo));
      return rewindToIndex(state, Math.max(0, index));
    }
    if ('$patch' in record) {
      delete state.isReplaying;
      return discardCopies(state, toJsonArray(toJsonFields(record.$patch).removeIds));
    }
    if ('$set' in record) return parseHeader(toJsonFields(record.$set), state);
    return 'sessionId' in record ? parseHeader(record, state) : parseMessage(record, state);
  },
};
