import { CORE_FILE_TEMPLATES, type CoreFile, PERSONAL_STATE_TEMPLATE } from './core-file-templates.ts';
import { mergeJournal } from './merge-journal.ts';
import { mergeText, type TextMergeResult } from './merge-text.ts';
import { isPersonalStatePath } from './state-document.ts';

const TIMESTAMP_LINE_PATTERN = /^> \*\*Last (updated|context offload)/i;

function getTemplate(path: string): string {
  if (isPersonalStatePath(path)) return PERSONAL_STATE_TEMPLATE;
  return Object.hasOwn(CORE_FILE_TEMPLATES, path) ? CORE_FILE_TEMPLATES[path as CoreFile] : '';
}

/** Three-way merge of the store's Markdown file `path`. With no `ancestor`, both sides count as edits of its template. */
export function mergeStoreMarkdown(
  path: string,
  ancestor: string | undefined,
  ours: string,
  theirs: string,
): TextMergeResult {
  const isJournal = /^JOURNAL\.md$|^journal\//.test(path);
  return (isJournal ? mergeJournal : mergeText)(ancestor ?? getTemplate(path), ours, theirs, {
    isList: isJournal || path === 'MEMORY.md',
    metadataPattern: TIMESTAMP_LINE_PATTERN,
  });
}
