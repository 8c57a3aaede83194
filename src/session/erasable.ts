import { join, relative } from 'node:path';
import { eraseCapturedText } from '../memory/index.ts';
import { getHomePath, isWithin, toPosix } from '../platform/index.ts';
import {
  collectLineIndexes,
  MARKER_PATTERN,
  MarkdownDocument,
  parseOutline,
  splitLines,
  toByteString,
} from '../text/index.ts';
import {
  type Base,
  defineFileErasable,
  defineRetainedFiles,
  type Erasable,
  type Erasure,
  eraseFile,
  eraseJson,
  eraseLines,
  eraseText,
  type FieldEraser,
  hasStore,
  isMarkerComment,
  listAbsolutePaths,
  listStoreFiles,
  type TextEraser,
} from '../workspace/index.ts';
import { BLACKBOARD_FILE } from './blackboard.ts';
import { CORE_FILE_TEMPLATES } from './core-file-templates.ts';
import { type SaveStoreMarkdown, withCoreFilesLock } from './core-files.ts';
import { eraseTruncatedPhrases } from './erase-excerpts.ts';
import { getMeshIndexPath } from './mesh.ts';
import { regenerateMesh } from './mesh-writer.ts';

/** The label that starts a line of the blackboard. */
const BLACKBOARD_LABEL_PATTERN = /^((?:Task|Shipped|Shipped unverified|Next): |Touched: .*|Verify: |<!-- ctxos .*)/m;

/** Erases a core file or journal archive. Sections and entries are found by their headings, so those are retained. */
export const eraseCoreFile: TextEraser = (text, fields) => {
  const headingLines = collectLineIndexes(parseOutline(text, { isLenient: true }), 'heading');
  const templateLines = new Set(Object.values(CORE_FILE_TEMPLATES).flatMap(splitLines));
  return eraseLines(text, fields, (line, index) => {
    if (headingLines.has(index)) return 'heading';
    return isMarkerComment(line) || MARKER_PATTERN.test(line) || templateLines.has(line) ? 'structure' : undefined;
  });
};

const listCoreFiles = (base: Base) =>
  listStoreFiles(base, (path) => Object.hasOwn(CORE_FILE_TEMPLATES, path) || /^(journal|state)\/.*\.md$/.test(path));

/** Files in the store are written with `save`, which preserves their provenance. */
const coreFiles: Erasable = {
  name: 'core files',
  listFiles: listCoreFiles,
  erase({ base }, erasure) {
    if (erasure.phrases.length === 0) return [];
    const eraseFiles = (save?: SaveStoreMarkdown) =>
      listCoreFiles(base).flatMap((path) => {
        const saveBytes = (bytes: Buffer) =>
          save?.(toPosix(relative(base.storeDir, path)), new MarkdownDocument(toByteString(bytes)));
        return eraseFile(path, erasure, eraseCoreFile, isWithin(base.storeDir, path) ? saveBytes : undefined);
      });
    return erasure.dryRun ? eraseFiles() : withCoreFilesLock(base, eraseFiles);
  },
};

/** Erases free text that may have been truncated in the middle of a phrase. */
function eraseExcerpt(text: string, fields: FieldEraser, { phrases, scrub }: Erasure): string {
  return fields.recordChange(text, eraseTruncatedPhrases(scrub(text), phrases));
}

const tasks = defineFileErasable({
  name: 'task excerpts',
  listFiles: ({ stateDir }) => listAbsolutePaths(join(stateDir, 'tasks')),
  eraseContent: (text, fields, erasure) =>
    eraseJson(text, fields, (value, keys) => {
      const key = keys.at(-1) ?? '';
      if (key === 'command') return fields.eraseCommandArguments(value);
      return ['intent', 'cause', 'summary'].includes(key) ? eraseExcerpt(value, fields, erasure) : value;
    }),
});

const chats: Erasable = {
  name: 'captured chats',
  erase: ({ base }, erasure) => eraseCapturedText(base, erasure, (text, fields) => eraseExcerpt(text, fields, erasure)),
};

const blackboard = defineFileErasable({
  name: 'blackboard',
  listFiles: (base) => listStoreFiles(base, (path) => path === BLACKBOARD_FILE),
  // `split` puts the captured labels at the odd indexes.
  eraseContent: (text, fields, erasure) =>
    text
      .split(BLACKBOARD_LABEL_PATTERN)
      .map((part, index) => (index % 2 === 1 ? part : eraseExcerpt(part, fields, erasure)))
      .join(''),
});

const meshIndex = defineFileErasable({
  name: 'mesh',
  lock: 'mesh',
  listFiles: () => [getMeshIndexPath()],
  eraseContent: (text, fields, erasure) =>
    eraseJson(text, fields, (value, [, key]) =>
      key === 'persona' || key === 'scope' ? eraseExcerpt(value, fields, erasure) : value,
    ),
});

const meshTable = defineFileErasable({
  name: 'mesh',
  lock: 'mesh',
  listFiles: () => [getHomePath('CONTEXT-MESH.md')],
  // The third and fourth cells of a row are the persona and the scope.
  eraseContent: (text, fields, erasure) =>
    text.replace(
      /^(?!\| base \| path \|)(\|(?:(?:[^\\|\n]|\\.)*\|){2})((?:(?:[^\\|\n]|\\.)*\|){2})/gm,
      (_row, identity: string, description: string) => identity + eraseExcerpt(description, fields, erasure),
    ),
});

/** The mesh is regenerated from the erased core files first, since its table escapes characters of a phrase. */
const meshRegeneration: Erasable = {
  name: 'mesh',
  async erase({ base }, { phrases, dryRun }) {
    if (!dryRun && phrases.length > 0 && hasStore(base)) await regenerateMesh(base);
    return [];
  },
};

export const sessionErasables: readonly Erasable[] = [
  coreFiles,
  defineFileErasable({
    name: 'replaced text',
    listFiles: ({ sharedDir }) => listAbsolutePaths(join(sharedDir, 'replaced')),
    eraseContent: eraseText,
  }),
  tasks,
  chats,
  blackboard,
  meshRegeneration,
  meshIndex,
  meshTable,
  defineRetainedFiles('session metadata', 'structure', ({ stateDir, sharedDir }) => [
    ...['task-trees', 'sessions', 'seen'].flatMap((name) => listAbsolutePaths(join(stateDir, name))),
    join(sharedDir, 'persona-asked.json'),
  ]),
];
