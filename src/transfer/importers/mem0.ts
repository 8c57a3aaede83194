import { toIsoTimestamp } from '../../memory/index.ts';
import { toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';
import { streamJsonItems } from '../source/json.ts';
import { type JsonHead, listHeadItems } from '../source/json-head.ts';
import { createSkippedItem, type Importer } from './importer.ts';
import { inferMemoryType } from './notes.ts';

const getListKey = ({ value }: JsonHead) => ('results' in toJsonFields(value) ? 'results' : 'memories');

/** Imports a saved list of memories, with the key names of either mem0 client. */
export const mem0Importer: Importer = {
  name: 'mem0',
  canRead: ({ json }) =>
    listHeadItems(json, getListKey(json)).some((item) => 'id' in item && typeof item.memory === 'string'),
  async *read(file) {
    for await (const item of streamJsonItems(file, getListKey(file.json))) {
      const text = toJsonString(item.memory).trim();
      const source = `${file.label}#${toJsonString(item.id)}`;
      if (!text) {
        yield createSkippedItem('memory with no text', source);
        continue;
      }
      const categories = toJsonArray(item.categories).map(toJsonString);
      // A list can contain several users' memories, and the text seldom names its user.
      const user = toJsonString(item.user_id ?? item.userId);
      const [created, expires] = [item.created_at ?? item.createdAt, item.expiration_date ?? item.expirationDate];
      if ([created, expires].some((time) => time && !toIsoTimestamp(time)))
        yield createSkippedItem('time that is not ISO 8601 (its memory was kept)', source);
      yield {
        kind: 'note',
        type: inferMemoryType(
          text,
          categories.map((category) => category.replaceAll('_', ' ')),
        ),
        text: user ? `${user}: ${text}` : text,
        source,
        tags: categories,
        created: toIsoTimestamp(created),
        expires: toIsoTimestamp(expires),
      };
    }
  },
};
