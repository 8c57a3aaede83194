// Reads the part of a JSON Lines transcript that follows a stored offset.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { computeSha256, ignoreErrors } from '../../platform/index.ts';
import { decodeText, toJsonFields } from '../../text/index.ts';
import { findTranscriptParser, TRANSCRIPT_PARSERS } from '../transcripts/parsers.ts';
import { createTranscriptState, type TranscriptEvent, type TranscriptState } from '../transcripts/transcript.ts';

export interface TranscriptCursor {
  readonly path: string;
  /** The number of bytes that were parsed. */
  readonly offset: number;
  /** The hash of the `CHECK_BYTES` bytes before `offset`. If it differs, the file was rewritten. */
  readonly hash: string;
  /** A time at or before which the bytes after `offset` did not exist, in epoch milliseconds. */
  readonly readAt: number;
  readonly format: string | undefined;
  readonly state: TranscriptState;
}

export interface TranscriptBatch {
  readonly events: TranscriptEvent[];
  readonly cursor: TranscriptCursor;
  /** A time before which no record of `events` was written, in epoch milliseconds. */
  readonly minTime: number;
  readonly hasMore: boolean;
}

const CHECK_BYTES = 256;
const BATCH_BYTES = 4 * 2 ** 20;
/** A longer line is an image or a tool's output, and is skipped. */
const MAX_LINE_BYTES = 64 * 2 ** 20;
/** Bounds the stored cursor. A rewind past this many messages leaves the earlier ones in the archive. */
const MAX_STATE_ENTRIES = 500;
const NEWLINE = 10;

function readRange(descriptor: number, start: number, end: number): Buffer {
  const buffer = Buffer.allocUnsafe(end - start);
  return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
}

const hashBytesBefore = (descriptor: number, offset: number) =>
  computeSha256(readRange(descriptor, Math.max(0, offset - CHECK_BYTES), offset)).slice(0, 16);

const parseRecord = (bytes: Buffer) => ignoreErrors(() => toJsonFields(JSON.parse(decodeText(bytes))));

/** Returns the records from `offset` up to about `BATCH_BYTES`, and their length. An unfinished last line is left. */
function readRecords(descriptor: number, offset: number, size: number) {
  let bytes = readRange(descriptor, offset, Math.min(size, offset + BATCH_BYTES));
  if (!bytes.includes(NEWLINE)) bytes = readRange(descriptor, offset, Math.min(size, offset + MAX_LINE_BYTES));
  if (bytes.length === MAX_LINE_BYTES && !bytes.includes(NEWLINE)) return { records: [], length: bytes.length };
  const records = [];
  let length = 0;
  for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, length)) {
    records.push(parseRecord(bytes.subarray(length, end)));
    length = end + 1;
  }
  const lastRecord = length < bytes.length && offset + bytes.length === size && parseRecord(bytes.subarray(length));
  return lastRecord ? { records: [...records, lastRecord], length: bytes.length } : { records, length };
}

/** Parses the next records of the transcript at `path`. Returns undefined if it is missing or has no new record. */
export function readTranscriptBatch(
  path: string,
  client: string,
  storedCursor: TranscriptCursor | undefined,
): TranscriptBatch | undefined {
  const readAt = Date.now();
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  const descriptor = openSync(path, 'r');
  try {
    const isValid =
      storedCursor?.path === path && storedCursor.hash === hashBytesBefore(descriptor, storedCursor.offset);
    const cursor = isValid ? storedCursor : undefined;
    const start = cursor?.offset ?? 0;
    const { records, length } = readRecords(descriptor, start, Math.max(start, stats.size));
    if (length === 0) return undefined;

    const state = cursor?.state ?? createTranscriptState(path);
    // Some editors run another editor's hooks, so the records decide the format.
    const editorParser = findTranscriptParser(client);
    const parser =
      findTranscriptParser(cursor?.format ?? '') ??
      [...(editorParser ? [editorParser] : []), ...TRANSCRIPT_PARSERS].find(({ matchesRecord }) =>
        records.some((record) => record && matchesRecord(record)),
      );
    const events = records.flatMap((record) => (record && parser?.parseRecord(record, state)) ?? []);
    // The title is free text, which only the archive's tables may hold.
    const { title: _, ...storedState } = { ...state, entries: state.entries.slice(-MAX_STATE_ENTRIES) };
    const [offset, minTime] = [start + length, cursor?.readAt ?? stats.birthtimeMs];
    const [hash, hasMore] = [hashBytesBefore(descriptor, offset), offset < stats.size];
    return {
      events,
      cursor: { path, offset, hash, readAt: hasMore ? minTime : readAt, format: parser?.format, state: storedState },
      minTime,
      hasMore,
    };
  } finally {
    closeSync(descriptor);
  }
}
