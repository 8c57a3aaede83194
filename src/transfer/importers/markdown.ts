import { readEntryText } from '../source/entry.ts';
import { parseSourceDocument } from '../source/markdown.ts';
import type { Importer } from './importer.ts';
import { extractNotes, isMarkdownPath } from './notes.ts';

/** Imports generic Markdown notes. Any README would match, so in a directory it requires `--format markdown`. */
export const markdownImporter: Importer = {
  name: 'markdown',
  isAuthoritative: true,
  canRead: ({ path }, source) => source.isSingleFile && isMarkdownPath(path),
  async *read(file) {
    yield* extractNotes(parseSourceDocument(await readEntryText(file)), file.label);
  },
};
