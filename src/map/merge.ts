import { mergeRecordsByEditCount } from '../text/index.ts';
import { type GraphRecord, isLiveRecord } from './records.ts';

/** A field of record `id` that both versions edited equally often, to different values. */
export interface FieldConflict {
  readonly id: string;
  readonly field: string;
  readonly dropped: unknown;
}

const ID_LIST_FIELDS = new Set(['blocks', 'after']);

/** Merges two versions of a graph record, and appends to `conflicts`. Commutative; a removal wins over any edit. */
export function mergeGraphRecords(
  ours: GraphRecord,
  theirs: GraphRecord,
  conflicts: FieldConflict[] = [],
): GraphRecord {
  if (!isLiveRecord(ours)) return ours;
  if (!isLiveRecord(theirs)) return theirs;
  const { merged, ties } = mergeRecordsByEditCount(ours, theirs, ID_LIST_FIELDS);
  // An unedited field of a derived record is recomputed, so its dropped value is not a conflict.
  for (const { field, dropped, editCount } of ties)
    if (editCount > 0 || !ours.derived) conflicts.push({ id: ours.id, field, dropped });
  return merged;
}
