import { join } from 'node:path';
import { codeErasables } from '../code/index.ts';
import { editorErasables } from '../editors/index.ts';
import { executionErasables } from '../execution/index.ts';
import { mapErasables } from '../map/index.ts';
import { listMemoryStoreFiles, memoryErasables, memoryIndexErasable } from '../memory/index.ts';
import { planErasables } from '../plans/index.ts';
import { getHomePath } from '../platform/index.ts';
import { sessionErasables } from '../session/index.ts';
import {
  defineRetainedFiles,
  type Erasable,
  eraseFile,
  eraseJson,
  eraseText,
  eraseValue,
  PERSON_FILE,
  type TextEraser,
} from '../workspace/index.ts';
import { documentNameErasable } from './document-names.ts';

const eraseJsonValues: TextEraser = (text, fields) => eraseJson(text, fields, eraseValue);

/** The files in a store that a user or an import added. ctxos does not parse them, so all their text is free text. */
const otherStoreFiles: Erasable = {
  name: 'other files',
  erase({ base }, erasure) {
    if (erasure.phrases.length === 0) return [];
    const ownedPaths = new Set(ERASABLES.flatMap((erasable) => erasable.listFiles?.(base) ?? []));
    return listMemoryStoreFiles(base, (path) => !/\.(db|sqlite|lock)(-\w+)?$/.test(path))
      .filter((path) => !ownedPaths.has(path))
      .flatMap((path) => eraseFile(path, erasure, /\.jsonl?$/.test(path) ? eraseJsonValues : eraseText));
  },
};

/** The stores of the modules that precede this one. Sources come before the stores that are derived from them. */
export const ERASABLES: readonly Erasable[] = [
  ...memoryErasables,
  ...planErasables,
  documentNameErasable,
  ...mapErasables,
  otherStoreFiles,
  memoryIndexErasable,
  ...sessionErasables,
  ...executionErasables,
  ...codeErasables,
  ...editorErasables,
  defineRetainedFiles('disabled directories', 'setting', () => [getHomePath('off.json')]),
  defineRetainedFiles('registry, provenance and audit trail', 'structure', ({ stateDir, sharedDir }) => [
    join(stateDir, 'base.json'),
    ...[
      'base.json',
      'project.json',
      PERSON_FILE,
      'own-text.json',
      'hub-text.json',
      'audit-trail.jsonl',
      'audit-trail.head',
    ].map((name) => join(sharedDir, name)),
  ]),
];
