import { readEntryText } from '../source/entry.ts';
import { parseSourceDocument } from '../source/markdown.ts';
import { type MarkdownStatement, splitStatements } from '../source/statements.ts';
import type { Importer } from './importer.ts';
import { createNote, inferMemoryType } from './notes.ts';

const PROGRESS_FILE = /(activeContext|progress|tasks)\.md$/i;
const LASTING_HEADING = /\b(decisions?|patterns?|preferences?|conventions?|learnings|insights|lessons|known issues)\b/i;

/** A statement in a progress file describes work in progress, unless its section records something lasting. */
export function inferMemoryBankType(path: string, { text, headings }: MarkdownStatement): string {
  if (!PROGRESS_FILE.test(path)) return inferMemoryType(text, headings);
  const lastingHeading = headings.findLast((heading) => LASTING_HEADING.test(heading));
  return lastingHeading ? inferMemoryType(text, [lastingHeading]) : 'execution';
}

export const clineImporter: Importer = {
  name: 'cline',
  isAuthoritative: true,
  isDetectedByPath: true,
  canRead: ({ fullPath }) =>
    /\/(memory[-_]bank\/.+|projectbrief|(product|active|tech)Context|systemPatterns)\.md$/i.test(fullPath),
  async *read(file) {
    for (const statement of splitStatements(parseSourceDocument(await readEntryText(file))))
      yield createNote(statement, file.label, { type: inferMemoryBankType(file.path, statement) });
  },
};
