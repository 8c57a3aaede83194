import { join } from 'node:path';
import { eraseDocument, eraseRecordValue, GRAPH_FILE } from '../map/index.ts';
import { getHomePath } from '../platform/index.ts';
import { eraseCoreFile } from '../session/index.ts';
import {
  type Base,
  defineFileErasable,
  defineRetainedFiles,
  type Erasable,
  eraseJson,
  listAbsolutePaths,
} from '../workspace/index.ts';
import { getVersionHistoryPath } from './bundle/version-history.ts';
import { findExportPaths } from './ledger.ts';

const listLedgerFiles = (name: string) => (base: Base) =>
  [base.sharedDir, getHomePath('personal')].flatMap((directory) => listAbsolutePaths(join(directory, name)));

export const erasables: readonly Erasable[] = [
  defineFileErasable({
    name: 'import records',
    listFiles: listLedgerFiles('imports'),
    // The source path is only displayed. `import.undo` needs every other field.
    eraseContent: (text, fields) =>
      eraseJson(text, fields, (value, [key]) => (key === 'path' ? fields.erase(value) : value)),
  }),
  defineFileErasable({
    name: 'exchanged versions',
    listFiles: (base) => [getVersionHistoryPath(base)],
    eraseContent: (text, fields) =>
      eraseJson(text, fields, (value, [, path = '', key]) => {
        if (key !== 'text') return value;
        if (path === GRAPH_FILE)
          return eraseJson(value, fields, (field, keys) => eraseRecordValue(field, keys.slice(1), fields));
        return (path.startsWith('docs/') ? eraseDocument : eraseCoreFile)(value, fields);
      }),
  }),
  defineRetainedFiles('distil cursor', 'structure', listLedgerFiles('distilled')),
  {
    // An export's path is retained, so that a later `forget` can still name that copy.
    ...defineRetainedFiles('export records', 'structure', listLedgerFiles('exports')),
    listUnreachableCopies: (base, citations) =>
      findExportPaths(base, citations).map((path) => `exported bundle ${path}`),
  },
];
