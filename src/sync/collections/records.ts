// Syncs the map and the plans, with one key for each graph record.

import {
  GRAPH_FILE,
  type GraphRecord,
  isLiveRecord,
  type MapGraph,
  parseGraph,
  parseGraphRecord,
  readGraph,
  updateGraph,
} from '../../map/index.ts';
import { redactSecrets } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';
import type { SyncCollection } from '../collection.ts';
import { mergeJsonBodies, serializeFields } from '../item-body.ts';
import type { Replica } from '../replica.ts';

type EditCounts = Record<string, number>;

const keyToId = (key: string) => key.slice('record/'.length);
const parseBody = (body: string) => parseGraphRecord(JSON.parse(body));
const redactStrings = (_: string, value: unknown) => (typeof value === 'string' ? redactSecrets(value).text : value);
const serializeBody = (record: GraphRecord) =>
  isLiveRecord(record) ? serializeFields(JSON.parse(JSON.stringify(record, redactStrings))) : null;
const serializeRecords = ({ records }: MapGraph) =>
  new Map([...records.values()].map((record) => [`record/${record.id}`, serializeBody(record)]));

const FIELD_MERGE_RULES = {
  edits: (ours: EditCounts, theirs: EditCounts) =>
    Object.fromEntries(
      Object.keys({ ...ours, ...theirs }).map((field) => [field, Math.max(ours[field] ?? 0, theirs[field] ?? 0)]),
    ),
  order: (_ours: number, theirs: number) => theirs,
  weight: (_ours: number, theirs: number) => theirs,
};

export function createRecordCollection(base: Base, replica: Replica): SyncCollection {
  const isDerived = (record: GraphRecord | undefined) =>
    record !== undefined && isLiveRecord(record) && record.derived === true;
  return {
    name: 'record',
    async read() {
      const values = serializeRecords(readGraph(base));
      for (const key of replica.listRemovals())
        if (key.startsWith('record/') && !values.has(key)) values.set(key, null);
      return values;
    },
    validate(key, body) {
      const record = parseBody(body);
      if (record.id !== keyToId(key) || !isLiveRecord(record))
        throw new Error(`The body of ${key} is not a live record with that id.`);
    },
    update: (keys, resolveValue) =>
      updateGraph(base, (graph) => {
        const removedKeys = new Set(replica.listRemovals());
        for (const key of keys) {
          const record = graph.records.get(keyToId(key));
          const ours = record ? serializeBody(record) : removedKeys.has(key) ? null : undefined;
          const value = resolveValue(key, ours);
          if (value === ours || value === undefined) continue;
          if (value !== null) graph.put(parseBody(value));
          else if (record && isLiveRecord(record)) isDerived(record) ? graph.drop(record) : graph.remove(record);
        }
      }),
    merge(_key, ancestor, ours, theirs) {
      const { merged, body, conflicts } = mergeJsonBodies(ancestor, ours, theirs, FIELD_MERGE_RULES);
      const ourRecord = parseBody(ours);
      // An unedited field of a derived record is recomputed, so it is never reported as a conflict.
      const editedConflicts = conflicts.filter(
        (field) => !isDerived(ourRecord) || Object.hasOwn((isLiveRecord(ourRecord) && ourRecord.edits) || {}, field),
      );
      // Two members' removals can combine to an empty `anchors` list, which is invalid.
      return Array.isArray(merged.anchors) && merged.anchors.length === 0
        ? { body: theirs, conflicts: ['anchors'] }
        : { body, conflicts: editedConflicts };
    },
    files: {
      getPath: () => GRAPH_FILE,
      isOwnPath: (path) => path === GRAPH_FILE,
      parse: async (_path, text) => serializeRecords(parseGraph(text)),
    },
  };
}
