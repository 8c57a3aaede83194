// Detects a compaction in a Gemini CLI transcript. Its pre-compact hook fires before every model call.
import { closeSync, openSync, readSync, statSync } from 'node:fs';

export interface TranscriptPosition {
  readonly path: string;
  /** In bytes. */
  readonly offset: number;
}

/** Gemini CLI logs this element only if it compacts. */
const GEMINI_SUMMARY_TAG = '<state_snapshot>';
const CHUNK_BYTES = 2 ** 20;

const getFileSize = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

export const getTranscriptEnd = (path: string): TranscriptPosition => ({ path, offset: getFileSize(path) });

/** Returns whether the transcript has a summary after `offset`, or was truncated. */
export function hasSummaryAfter({ path, offset }: TranscriptPosition): boolean {
  const size = getFileSize(path);
  if (size <= offset) return size < offset;
  const [descriptor, chunk] = [openSync(path, 'r'), Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - offset))];
  try {
    for (let position = offset; position < size; position += CHUNK_BYTES - GEMINI_SUMMARY_TAG.length) {
      if (chunk.subarray(0, readSync(descriptor, chunk, 0, chunk.length, position)).includes(GEMINI_SUMMARY_TAG))
        return true;
    }
    return false;
  } finally {
    closeSync(descriptor);
  }
}
