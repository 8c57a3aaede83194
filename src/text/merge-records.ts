// Field-by-field merges of JSON objects.
import { isDeepStrictEqual } from 'node:util';

type JsonObject = Readonly<Record<string, unknown>>;

/** Resolvers, by field name, for metadata fields whose concurrent changes are never reported as conflicts. */
type FieldResolvers = Readonly<Record<string, (ours: never, theirs: never) => unknown>>;

const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Serializes `value` with sorted keys, so that equal values produce equal text. Returns '' for undefined. */
export function toCanonicalJson(value: unknown, indent = 0): string {
  const sortKeys = (_: string, nestedValue: unknown) =>
    isJsonObject(nestedValue)
      ? Object.fromEntries(Object.entries(nestedValue).sort(([a], [b]) => (a < b ? -1 : 1)))
      : nestedValue;
  return JSON.stringify(value, sortKeys, indent) ?? '';
}

/** Applies the additions and removals of both sides. Uses the order of `theirs` if it reordered `ancestor`, else ours. */
function mergeLists(ancestor: unknown[], ours: unknown[], theirs: unknown[]): unknown[] {
  const isMemberOf = (list: unknown[]) => (entry: unknown) => list.some((other) => isDeepStrictEqual(other, entry));
  const isReordered = !isDeepStrictEqual(theirs.filter(isMemberOf(ancestor)), ancestor.filter(isMemberOf(theirs)));
  const [primary, secondary] = isReordered ? [theirs, ours] : [ours, theirs];
  const union = [...primary, ...secondary.filter((entry) => !isMemberOf(primary)(entry))];
  return union.filter(
    (entry) => !isMemberOf(ancestor)(entry) || (isMemberOf(ours)(entry) && isMemberOf(theirs)(entry)),
  );
}

/**
 * Three-way merge of top-level fields. Arrays merge by element. Any other field that both sides changed to different
 * values takes the value in `theirs` and is listed in `conflicts`, unless `resolvers` has an entry for it.
 */
export function mergeRecordsWithAncestor(
  ancestor: JsonObject,
  ours: JsonObject,
  theirs: JsonObject,
  resolvers: FieldResolvers = {},
): { merged: JsonObject; conflicts: string[] } {
  const conflicts: string[] = [];
  function mergeField(field: string): unknown {
    const [ancestorValue, ourValue, theirValue] = [ancestor[field], ours[field], theirs[field]];
    if (isDeepStrictEqual(ourValue, ancestorValue) || isDeepStrictEqual(ourValue, theirValue)) return theirValue;
    if (isDeepStrictEqual(theirValue, ancestorValue)) return ourValue;
    if (Object.hasOwn(resolvers, field) && ourValue !== undefined && theirValue !== undefined)
      return resolvers[field]?.(ourValue as never, theirValue as never);
    if (Array.isArray(ourValue) && Array.isArray(theirValue))
      return mergeLists(Array.isArray(ancestorValue) ? ancestorValue : [], ourValue, theirValue);
    conflicts.push(field);
    return theirValue;
  }
  const entries = Object.keys({ ...ours, ...theirs }).map((field) => [field, mergeField(field)] as const);
  return { merged: Object.fromEntries(entries.filter(([, value]) => value !== undefined)), conflicts };
}

type EditCountedRecord = JsonObject & {
  /** The number of times that each field was edited. */
  readonly edits?: Readonly<Record<string, number>> | undefined;
};

/** A field that both sides edited `editCount` times, to different values. */
interface EditCountTie {
  readonly field: string;
  readonly dropped: unknown;
  readonly editCount: number;
}

/**
 * Commutative merge for versions whose ancestor is unknown: each field takes the value with the higher edit count.
 * On a tie, arrays named in `unionFields` are united; otherwise the greater canonical JSON wins and `ties` lists the field.
 */
export function mergeRecordsByEditCount<Value extends EditCountedRecord>(
  ours: Value,
  theirs: Value,
  unionFields: ReadonlySet<string>,
): { merged: Value; ties: EditCountTie[] } {
  const merged = new Map<string, unknown>();
  const editCounts = new Map<string, number>();
  const ties: EditCountTie[] = [];
  const sides = [ours, theirs].map((record) => ({
    values: new Map<string, unknown>(Object.entries(record)),
    counts: new Map(Object.entries(record.edits ?? {})),
  }));
  for (const field of new Set(sides.flatMap(({ values, counts }) => [...values.keys(), ...counts.keys()]))) {
    const [winner, loser] = sides
      .map(({ values, counts }) => ({
        value: values.get(field),
        json: toCanonicalJson(values.get(field)),
        count: counts.get(field) ?? 0,
      }))
      .sort((a, b) => b.count - a.count || Number(a.json < b.json) - Number(a.json > b.json));
    if (!winner || !loser || field === 'edits') continue;
    if (winner.count > 0) editCounts.set(field, winner.count);
    if (winner.value !== undefined) merged.set(field, winner.value);
    if (winner.count > loser.count || winner.json === loser.json) continue;
    if (unionFields.has(field) && Array.isArray(winner.value) && Array.isArray(loser.value))
      merged.set(field, [...new Set([...winner.value, ...loser.value])]);
    else ties.push({ field, dropped: loser.value, editCount: winner.count });
  }
  if (editCounts.size > 0) merged.set('edits', Object.fromEntries(editCounts));
  return { merged: Object.fromEntries(merged) as Value, ties };
}
