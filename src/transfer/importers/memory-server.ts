import { type JsonFields, toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';
import { readEntryJson } from '../source/json.ts';
import { hasAnyKey, listHeadItems } from '../source/json-head.ts';
import { createSkippedItem, type Importer, type ImportItem } from './importer.ts';
import { inferMemoryType } from './notes.ts';
import { parseJsonLineItems } from './turns.ts';

function* parseRecord(record: JsonFields, source: string): Generator<ImportItem> {
  const [name, from, to] = [record.name, record.from, record.to].map(toJsonString);
  if (from && to) {
    const relation = toJsonString(record.relationType ?? record.relation_type).replaceAll('_', ' ') || 'relates to';
    return yield { kind: 'note', type: 'relationship', text: `${from} ${relation} ${to}`, source };
  }
  if (!name) return yield createSkippedItem('record that is neither entity nor relation', source);
  const kind = toJsonString(record.entityType);
  const subject = kind ? `${name} (${kind})` : name;
  const fallback = /^(person|people|user|team|organi[sz]ation|company)$/i.test(kind) ? 'relationship' : 'domain';
  const texts = [record.observations ?? []].flat().map(toJsonString);
  for (const text of texts) if (!text) yield createSkippedItem('memory with no text', source);
  const observations = texts.filter(Boolean);
  if (observations.length === 0) yield { kind: 'note', type: fallback, text: subject, source };
  for (const observation of observations)
    yield {
      kind: 'note',
      type: inferMemoryType(observation, [], fallback),
      text: `${subject}: ${observation}`,
      source,
    };
}

/** The MCP reference memory server's file, or the graph as its `read_graph` tool returns it. */
export const memoryServerImporter: Importer = {
  name: 'memory-server',
  canRead: ({ json }) =>
    listHeadItems(json, 'entities').some((record) => hasAnyKey(record, 'entityType', 'relationType')),
  async *read(file) {
    if (!('entities' in toJsonFields(file.json.value)))
      return yield* parseJsonLineItems(file, (record, line) => parseRecord(record, `${file.label}:${line}`));
    const graph = toJsonFields(await readEntryJson(file));
    for (const record of [...toJsonArray(graph.entities), ...toJsonArray(graph.relations)])
      yield* parseRecord(toJsonFields(record), file.label);
  },
};
