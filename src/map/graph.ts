import { CtxosError, computeSha256, generateId } from '../platform/index.ts';
import { findClosestName, formatList, toCanonicalJson, truncateText } from '../text/index.ts';
import { type FieldConflict, mergeGraphRecords } from './merge.ts';
import {
  compareCodeUnits,
  type GraphRecord,
  getRecordName,
  ID_PREFIXES,
  isLiveRecord,
  type LiveRecord,
  type RecordKind,
  type RecordOfKind,
} from './records.ts';

const getOrder = (record: LiveRecord) => ('order' in record ? record.order : 0);

/** Derives an id from `key`, so that a record created independently in two clones merges into one. */
export const deriveRecordId = (kind: RecordKind, key: string) =>
  `${ID_PREFIXES[kind]}_${computeSha256(key).slice(0, 10)}`;

/** The records of the map and the plans. Records are immutable, so a shallow copy of the graph is safe. */
export class MapGraph {
  readonly records = new Map<string, GraphRecord>();
  readonly conflicts: FieldConflict[] = [];
  private readonly sortedByKind = new Map<RecordKind, readonly LiveRecord[]>();

  constructor(records: Iterable<GraphRecord> = []) {
    for (const record of records) this.merge(record);
  }

  /** Adds `record`, merging it with any existing record that has the same id. */
  merge(record: GraphRecord): void {
    const existing = this.records.get(record.id);
    if (existing && existing.kind !== record.kind)
      throw new CtxosError(
        'damaged_file',
        `${record.id} is both a ${existing.kind} and a ${record.kind} in graph.json. Remove one.`,
      );
    this.put(existing ? mergeGraphRecords(existing, record, this.conflicts) : record);
  }

  list<K extends RecordKind>(kind: K): readonly RecordOfKind<K>[] {
    const sortedRecords =
      this.sortedByKind.get(kind) ??
      [...this.records.values()]
        .filter((record): record is LiveRecord => record.kind === kind && isLiveRecord(record))
        .sort((a, b) => getOrder(a) - getOrder(b) || compareCodeUnits(a.id, b.id));
    this.sortedByKind.set(kind, sortedRecords);
    return sortedRecords as RecordOfKind<K>[];
  }

  /** Returns undefined for a missing or removed record. A merge can leave dangling ids, so resolve every id with this. */
  get<K extends RecordKind>(kind: K, id: string | undefined): RecordOfKind<K> | undefined {
    const record = this.records.get(id ?? '');
    return record?.kind === kind && isLiveRecord(record) ? (record as RecordOfKind<K>) : undefined;
  }

  getMany<K extends RecordKind>(kind: K, ids: readonly string[]): RecordOfKind<K>[] {
    return [...new Set(ids)].flatMap((id) => this.get(kind, id) ?? []);
  }

  /**
   * Finds a record by id or case-insensitive name. `isPreferred` disambiguates equal names. Throws if there is no
   * unique match.
   */
  find<K extends RecordKind>(
    kind: K,
    idOrName: string,
    isPreferred?: (record: RecordOfKind<K>) => boolean,
  ): RecordOfKind<K> {
    const query = idOrName.trim().replace(/^\[(\w+)\]$/, '$1');
    const nameMatches = this.list(kind).filter((record) => getRecordName(record).toLowerCase() === query.toLowerCase());
    const preferred = nameMatches.filter((record) => isPreferred?.(record));
    const matches = this.get(kind, query)
      ? this.getMany(kind, [query])
      : preferred.length > 0
        ? preferred
        : nameMatches;
    if (matches[0] && matches.length === 1) return matches[0];
    if (matches.length > 1) {
      const ids = matches.map(({ id }) => id);
      throw new CtxosError(
        'ambiguous',
        `Multiple ${kind}s are named ${truncateText(query, 80)}. Pass an id: ${formatList(ids, 6)}.`,
      );
    }
    const suggestion = findClosestName(truncateText(query, 200), this.list(kind).map(getRecordName));
    const listAction = ['block', 'chain', 'link'].includes(kind) ? 'map.show' : 'plan.show';
    const hint = suggestion ? `Did you mean ${suggestion}?` : `${listAction} lists them.`;
    throw new CtxosError('not_found', `No ${kind} matches ${truncateText(query, 80)}. ${hint}`);
  }

  put<R extends GraphRecord>(record: R): R {
    this.records.set(record.id, record);
    this.sortedByKind.delete(record.kind);
    return record;
  }

  add<K extends RecordKind>(kind: K, fields: Omit<RecordOfKind<K>, 'id' | 'kind'>): RecordOfKind<K> {
    return this.put({ id: generateId(ID_PREFIXES[kind]), kind, ...fields } as unknown as RecordOfKind<K>);
  }

  getNextOrder(kind: RecordKind): number {
    const last = this.list(kind).at(-1);
    return last ? getOrder(last) + 1 : 1;
  }

  /** Returns a fractional `order` directly before `record`, so that no other record needs renumbering. */
  getOrderBefore(record: LiveRecord): number {
    const previous = this.list(record.kind).findLast((other) => getOrder(other) < getOrder(record));
    return previous ? (getOrder(previous) + getOrder(record)) / 2 : getOrder(record) - 1;
  }

  /**
   * Applies a manual edit, incrementing `edits` for each changed field. `undefined` leaves a field unchanged; `''`
   * clears it.
   */
  edit<R extends LiveRecord>(record: R, changes: { [Field in keyof R]?: R[Field] | '' | undefined }): R {
    const updated: Record<string, unknown> = { ...this.records.get(record.id) };
    const editCounts = { ...(updated.edits as LiveRecord['edits']) };
    for (const [field, newValue] of Object.entries(changes)) {
      const value = newValue === '' ? undefined : newValue;
      if (newValue === undefined || toCanonicalJson(value) === toCanonicalJson(updated[field])) continue;
      updated[field] = value;
      editCounts[field] = (editCounts[field] ?? 0) + 1;
      updated.edits = editCounts;
    }
    return this.put(updated as R);
  }

  /** Replaces a record with a tombstone. */
  remove({ id, kind }: LiveRecord): void {
    this.put({ id, kind, removed: true });
  }

  /** Deletes a derived record without a tombstone, so that `map.derive` can recreate it. */
  drop({ id, kind }: LiveRecord): void {
    this.records.delete(id);
    this.sortedByKind.delete(kind);
  }
}
