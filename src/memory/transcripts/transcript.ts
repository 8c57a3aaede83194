import { computeSha256 } from '../../platform/index.ts';
import type { JsonFields } from '../../text/index.ts';
import { createTurnReference, joinTextParts, toIsoTimestamp } from './message.ts';

/** One message. `conversation` and `id` are the same whether the transcript is captured or imported. */
export interface TranscriptTurn {
  readonly kind: 'turn';
  readonly conversation: string;
  readonly id: string;
  /** `user` only for text that the person wrote. */
  readonly speaker: 'user' | 'assistant';
  /** ISO 8601. */
  readonly time: string | undefined;
  /** Not redacted. */
  readonly text: string;
  readonly title: string | undefined;
}

/** Discards the earlier turns of `conversation` that `ids` lists. */
export interface TranscriptRewind {
  readonly kind: 'rewind';
  readonly conversation: string;
  readonly ids: readonly string[];
}

export type TranscriptEvent = TranscriptTurn | TranscriptRewind;

/** A message that a later record can rewind to. */
export interface TranscriptEntry {
  /** The value by which the format's rewind records identify the message. */
  key?: string;
  /** The id of its turn. Undefined if the message yielded none. */
  id?: string;
  /** A 32-bit hash of the turn's text. */
  checksum?: number;
  isPrompt?: boolean;
}

/** What a parser carries from one record to the next. It survives a JSON round trip, and holds no message text. */
export interface TranscriptState {
  /** The editor's id for the chat. Until a record states it, it is derived from the transcript's path. */
  sessionId: string;
  /** The chat's first working directory, if the transcript states it. */
  cwd?: string;
  title?: string;
  /** True for a subagent's log, which yields no turns. */
  isSubagent?: boolean;
  /** The start time of the chat, for records that have no time. Undefined until the header is parsed. */
  startTime?: string;
  /** True while the records are copies of earlier messages. */
  isReplaying?: boolean;
  /** The counter from which turn ids are derived, if records have no id. */
  messageCount: number;
  entries: TranscriptEntry[];
}

export interface TranscriptParser {
  /** The value of `import --format`. */
  readonly format: string;
  /** Returns whether `record` has a structure that is specific to this format. */
  matchesRecord(record: JsonFields): boolean;
  /** Returns why `parseRecord` cannot read all of `record`, or undefined if it reads it or omits it by design. */
  findProblem(record: JsonFields): string | undefined;
  /** Parses one line of the transcript, and updates `state`. Records must be passed in file order, each once. */
  parseRecord(record: JsonFields, state: TranscriptState): TranscriptEvent[];
}

/** Returns the state before the first record of the transcript at `path`. */
export function createTranscriptState(path: string): TranscriptState {
  const segments = path.replace(/\.\w+$/, '').split(/[\\/]/);
  // Copilot and Antigravity name the directory after the chat, and give every transcript the same file name.
  const sessionId = segments.findLast((name) => !/^(events|transcript(_full)?|logs|\.system_generated)$/.test(name));
  return { sessionId: sessionId || 'chat', messageCount: 0, entries: [] };
}

export interface TranscriptMessage {
  readonly id: string;
  readonly speaker: TranscriptTurn['speaker'];
  readonly time?: unknown;
  readonly parts: readonly string[];
}

// Some editors submit the text of a stop hook as a user message, with no marker.
const OFFLOAD_REQUEST = /^ctxos: [^\n]*\b(offload: true|ctxos remember)\b/;

/** Returns the turn for `message`, or no turn if it has no text or belongs to a subagent's log. */
export function createTurns(state: TranscriptState, { id, speaker, time, parts }: TranscriptMessage): TranscriptTurn[] {
  const text = joinTextParts(parts);
  if (!text || state.isSubagent || (speaker === 'user' && OFFLOAD_REQUEST.test(text))) return [];
  const reference = createTurnReference(state.sessionId, id);
  return [{ kind: 'turn', ...reference, speaker, time: toIsoTimestamp(time), text, title: state.title || undefined }];
}

export const computeTextChecksum = (text: string) => Number.parseInt(computeSha256(text).slice(0, 8), 16);

export function createRewinds(state: TranscriptState, entries: readonly TranscriptEntry[]): TranscriptRewind[] {
  const ids = entries.flatMap(({ id }) => id ?? []);
  const { conversation } = createTurnReference(state.sessionId, '');
  return ids.length > 0 ? [{ kind: 'rewind', conversation, ids }] : [];
}

/** Discards `state.entries[index]` and all later entries. A negative `index` discards nothing. */
export const rewindToIndex = (state: TranscriptState, index: number) =>
  index < 0 ? [] : createRewinds(state, state.entries.splice(index));
