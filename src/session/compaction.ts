// Tracks whether a chat was compacted since its last brief, for editors that fire no session start afterwards.
import { rmSync } from 'node:fs';
import { type Base, type Caller, readStateJson, writeStateJson } from '../workspace/index.ts';
import { getDeliveryRecordPath } from './delivered-context.ts';
import { resetSentCode, resetSentCodeOnCompaction } from './sent-code.ts';
import { getTranscriptEnd, hasSummaryAfter, type TranscriptPosition } from './transcript-summary.ts';

interface CompactionMarker {
  /** Set if the compaction must be confirmed in the transcript after this position. */
  readonly transcript?: TranscriptPosition | undefined;
}

const getMarkerPath = (base: Base, caller: Caller) => `${getDeliveryRecordPath(base, caller)}.compacted`;

/** Records a pre-compact event, and invalidates the record of sent code if a compaction follows. */
export function recordCompaction(base: Base, caller: Caller, transcriptPath: string | undefined): void {
  const transcript = caller.client === 'gemini' && transcriptPath ? getTranscriptEnd(transcriptPath) : undefined;
  if (transcript) resetSentCodeOnCompaction(base, caller, transcript);
  else resetSentCode(base);
  const path = getMarkerPath(base, caller);
  if (!readStateJson(path)) writeStateJson(path, { transcript } satisfies CompactionMarker);
}

export const clearCompaction = (base: Base, caller: Caller) => rmSync(getMarkerPath(base, caller), { force: true });

/** Returns whether the chat was compacted since the last call or brief. */
export function takeCompaction(base: Base, caller: Caller, transcriptPath: string | undefined): boolean {
  const marker = readStateJson<CompactionMarker>(getMarkerPath(base, caller));
  if (!marker) return false;
  clearCompaction(base, caller);
  const { transcript } = marker;
  if (!transcript) return true;
  // Some versions continue in a new transcript after a compaction.
  const isCompacted = (transcriptPath ?? transcript.path) !== transcript.path || hasSummaryAfter(transcript);
  if (isCompacted) resetSentCode(base);
  return isCompacted;
}
