import { createTurnReference, joinTextParts, toIsoTimestamp } from '../../memory/index.ts';
import type { JsonFields } from '../../text/index.ts';
import type { SourceEntry } from '../source/entry.ts';
import { streamJsonLines } from '../source/json.ts';
import { createSkippedItem, type ImportedTurn, type ImportItem } from './importer.ts';

/** Returns a reason if `time` is present but is no time. */
export const findTimeProblem = (time: unknown) =>
  time && !toIsoTimestamp(time) ? 'time that is not ISO 8601 (its turn was kept)' : undefined;

export function createTurnItem(
  metadata: Omit<ImportedTurn, 'kind' | 'time' | 'text'>,
  time: unknown,
  parts: readonly string[],
): ImportItem {
  const text = joinTextParts(parts);
  if (!text) return createSkippedItem('tool call, injected or empty message');
  return {
    kind: 'turn',
    ...createTurnReference(metadata.conversation, metadata.id),
    speaker: metadata.speaker,
    title: metadata.title || undefined,
    time: toIsoTimestamp(time),
    text,
  };
}

/** Converts each JSON line to items. An invalid line is reported as skipped, and reading continues. */
export async function* parseJsonLineItems(
  file: SourceEntry,
  parseRecord: (record: JsonFields, line: number) => Iterable<ImportItem>,
) {
  for await (const parsed of streamJsonLines(file)) {
    if (parsed.error !== undefined) yield createSkippedItem(parsed.error, `${file.label}:${parsed.line}`);
    else yield* parseRecord(parsed.record, parsed.line);
  }
}
