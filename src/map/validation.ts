import { CtxosError } from '../platform/index.ts';
import { getRecordName, type LiveRecord } from './records.ts';

/** Throws if every value in `changes` is undefined. `fieldNames` lists the editable fields for the message. */
export function assertHasChanges(changes: object, fieldNames: string): void {
  if (Object.values(changes).every((value) => value === undefined))
    throw new CtxosError('bad_input', `No field to change. Pass ${fieldNames}.`);
}

/**
 * Returns the record that already uses `name`, ignoring case as lookups do. `renamedRecord` conflicts neither with
 * itself nor, if it keeps its name, with a duplicate that a merge created.
 */
export function findNameConflict<R extends LiveRecord>(
  records: readonly R[],
  name: string,
  renamedRecord?: R,
): R | undefined {
  const hasName = (record: R) => getRecordName(record).toLowerCase() === name.toLowerCase();
  return renamedRecord && hasName(renamedRecord) ? undefined : records.find(hasName);
}
