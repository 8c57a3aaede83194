import { toIsoTimestamp } from '../../memory/index.ts';
import { type JsonFields, toJsonString } from '../../text/index.ts';
import { streamJsonItems } from '../source/json.ts';
import { hasAnyKey } from '../source/json-head.ts';
import { createSkippedItem, type Importer, type ImportItem, reportProblem } from './importer.ts';
import { findTimeProblem, parseJsonLineItems } from './turns.ts';

function* parseRecord(record: JsonFields, location: string): Generator<ImportItem> {
  const missingKey = ['conversation', 'id', 'speaker', 'text'].find((key) => toJsonString(record[key]).trim() === '');
  if (missingKey) return yield createSkippedItem(`turn with no ${missingKey}`, location);
  const time = toIsoTimestamp(record.time);
  yield* reportProblem(findTimeProblem(record.time), location);
  yield {
    kind: 'turn',
    conversation: toJsonString(record.conversation).trim(),
    id: toJsonString(record.id).trim(),
    speaker: toJsonString(record.speaker).trim(),
    time,
    text: toJsonString(record.text),
    title: toJsonString(record.title) || undefined,
  };
}

/** JSON Lines of `{conversation, id, speaker, time, text}`, or an array of the same. */
export const neutralImporter: Importer = {
  name: 'neutral',
  canRead: ({ json }) =>
    json.records.some((record) => 'conversation' in record && hasAnyKey(record, 'speaker', 'text')),
  async *read(file) {
    if (!Array.isArray(file.json.value))
      return yield* parseJsonLineItems(file, (record, line) => parseRecord(record, `${file.label}:${line}`));
    let itemNumber = 0;
    for await (const record of streamJsonItems(file, 'turns'))
      yield* parseRecord(record, `${file.label} item ${++itemNumber}`);
  },
};
