import {
  defineFileErasable,
  type Erasable,
  eraseJson,
  eraseWithFrontMatter,
  listStoreFiles,
  type TextEraser,
  type ValueEraser,
} from '../workspace/index.ts';
import { GRAPH_FILE } from './graph-file.ts';

/** The structural keys of a record. Names, titles, summaries, notes and keys that a user adds are free text. */
const RECORD_KEY_PATTERN = /^(id|kind|anchors|color|blocks|from|to|type|doc|plan|phase|task|status|after|cwd)$/;
const DOCUMENT_KEY_PATTERN = /^(format|kind|status|blocks|about)$/;

/** `keys` start at the record. */
export const eraseRecordValue: ValueEraser = (value, [key = '', nestedKey], fields) => {
  if (key === 'command') return fields.retain('command', value);
  const isStructural =
    key === 'shipped' ? nestedKey === 'at' || nestedKey === 'receipts' : RECORD_KEY_PATTERN.test(key);
  return isStructural ? value : fields.erase(value);
};

export const eraseDocument: TextEraser = (text, fields) =>
  eraseWithFrontMatter(text, fields, (value, [key = '']) =>
    DOCUMENT_KEY_PATTERN.test(key) ? value : fields.erase(value),
  );

export const mapErasables: readonly Erasable[] = [
  defineFileErasable({
    name: 'map and plans',
    lock: 'map',
    listFiles: (base) => listStoreFiles(base, (path) => path === GRAPH_FILE),
    eraseContent: (text, fields) =>
      eraseJson(text, fields, (value, keys) => eraseRecordValue(value, keys.slice(1), fields)),
  }),
  defineFileErasable({
    name: 'documents',
    lock: 'map',
    listFiles: (base) => listStoreFiles(base, (path) => /^docs\/.*\.md$/i.test(path)),
    eraseContent: eraseDocument,
  }),
];
