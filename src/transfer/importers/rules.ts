import { type ImportSource, readEntryText, type SourceEntry } from '../source/entry.ts';
import { parseSourceDocument } from '../source/markdown.ts';
import { createSkippedItem, type Importer, type ImportItem } from './importer.ts';
import { extractNotes } from './notes.ts';
import { findRuleFileKind, findRuleIncludes, getRuleGlobs, MAX_INCLUDE_DEPTH } from './rule-files.ts';

async function* readRules(file: SourceEntry, source: ImportSource): AsyncGenerator<ImportItem> {
  const kind = findRuleFileKind(file);
  const visitedPaths = new Set([file.path]);
  const queue = [{ entry: file, depth: 0 }];
  let about: string[] | undefined;
  for (const { entry, depth } of queue) {
    const document = parseSourceDocument(await readEntryText(entry));
    about ??= kind ? getRuleGlobs(file, kind, document.meta) : [];
    yield* extractNotes({ ...document, body: document.body.replace(/^([-*] )?@\S+[ \t]*$/gm, '') }, entry.label, {
      about,
    });
    for (const include of kind?.hasIncludes && depth < MAX_INCLUDE_DEPTH
      ? findRuleIncludes(entry, document, source)
      : []) {
      // In a directory, an included rule file is imported on its own.
      if (!include.entry)
        yield createSkippedItem('@include that is missing or outside the source', `${entry.label}:${include.line}`);
      else if (!visitedPaths.has(include.entry.path) && (source.isSingleFile || !findRuleFileKind(include.entry))) {
        visitedPaths.add(include.entry.path);
        queue.push({ entry: include.entry, depth: depth + 1 });
      }
    }
  }
}

/** CLAUDE.md, AGENTS.md, GEMINI.md, and the rules of Cursor, Copilot, Windsurf, Antigravity and Cline. */
export const rulesImporter: Importer = {
  name: 'rules',
  isAuthoritative: true,
  isDetectedByPath: true,
  canRead: (file) => findRuleFileKind(file) !== undefined,
  async *read(file, source) {
    let isEmpty = true;
    for await (const item of readRules(file, source)) {
      isEmpty = false;
      yield item;
    }
    if (isEmpty && /^@\S/m.test(file.head))
      yield createSkippedItem('file that only includes other rule files', file.label, true);
  },
};
