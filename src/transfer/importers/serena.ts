import { readEntryText } from '../source/entry.ts';
import { parseSourceDocument } from '../source/markdown.ts';
import type { Importer } from './importer.ts';
import { extractNotes, inferMemoryType } from './notes.ts';

export const serenaImporter: Importer = {
  name: 'serena',
  isAuthoritative: true,
  isDetectedByPath: true,
  canRead: ({ fullPath }) => /\/\.serena\/memories\/.+\.md$/i.test(fullPath),
  async *read(file) {
    const name = (file.fullPath.split('/.serena/memories/')[1] ?? file.path).replace(/\.md$/i, '');
    const subject = name.replace(/[-_]/g, ' ');
    yield* extractNotes(parseSourceDocument(await readEntryText(file)), file.label, {
      subject,
      tags: [name],
      fallback: inferMemoryType('', [subject]),
    });
  },
};
