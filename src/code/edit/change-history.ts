import { CtxosError } from '../../platform/index.ts';
import { type Base, type Caller, isPerson, type OperationContext } from '../../workspace/index.ts';
import {
  ChangeJournal,
  type ChangeRecord,
  type ChangeState,
  formatChangeId,
  hasChangeJournal,
} from './change-journal.ts';
import { type FileChange, toFileChanges } from './file-change.ts';

export interface ChangeList {
  /** Newest first. */
  readonly entries: readonly { id: string; state: ChangeState; time: string; files: string[] }[];
  /** The number of older changes beyond the limit. */
  readonly omittedCount: number;
  readonly totalCount: number;
}

export interface RecordedChange {
  readonly id: string;
  readonly state: ChangeState;
  readonly time: string;
  readonly changes: readonly FileChange[];
}

const listUserChanges = (journal: ChangeJournal) => journal.listRecords().filter(({ undoes }) => undoes === null);

/**
 * Returns the change `requestedId`, or by default the newest eligible one. An agent's default is limited to its own
 * changes, unless it has none, as in a new chat.
 */
export function selectChangeRecord(
  journal: ChangeJournal,
  requestedId: string | undefined,
  caller: Caller,
  isEligible: (record: ChangeRecord) => boolean = () => true,
): ChangeRecord {
  if (requestedId !== undefined) return journal.getRecord(requestedId);
  const records = listUserChanges(journal);
  const callerRecords = isPerson(caller) ? [] : records.filter(({ agent }) => agent === caller.agent);
  const record = (callerRecords.length > 0 ? callerRecords : records).find(isEligible);
  if (!record) throw new CtxosError('no_change', 'You have no eligible change. Pass an id from change.list.');
  return record;
}

export function listRecentChanges(base: Base, limit: number, offset = 0): ChangeList {
  if (!hasChangeJournal(base)) return { entries: [], omittedCount: 0, totalCount: 0 };
  const journal = new ChangeJournal(base);
  const records = listUserChanges(journal);
  const entries = records.slice(offset, offset + limit).map((record) => ({
    id: formatChangeId(record),
    state: record.state,
    time: record.time,
    files: journal.listPaths(record.number),
  }));
  return { entries, omittedCount: Math.max(0, records.length - offset - limit), totalCount: records.length };
}

/** Reads the file changes of change `request.id`, or only that of `request.path`. */
export function readRecordedChange(
  { base, caller }: OperationContext,
  request: { readonly id?: string; readonly path?: string },
): RecordedChange {
  const journal = new ChangeJournal(base);
  const record = selectChangeRecord(journal, request.id, caller);
  const id = formatChangeId(record);
  const changes = toFileChanges(journal.readTransitions(record.number), record.moves).filter(
    ({ path }) => (request.path ?? path) === path,
  );
  if (changes.length === 0)
    throw new CtxosError('not_found', `${id} has no recorded content${request.path ? ` for ${request.path}` : ''}.`);
  return { id, state: record.state, time: record.time, changes };
}
