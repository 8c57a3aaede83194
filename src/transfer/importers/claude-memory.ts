import { posix } from 'node:path';
import { toIsoTimestamp } from '../../memory/index.ts';
import { toJsonFields, toJsonString } from '../../text/index.ts';
import { readEntryText } from '../source/entry.ts';
import { extractFrontMatter, parseSourceDocument } from '../source/markdown.ts';
import { createSkippedItem, type Importer } from './importer.ts';
import { extractNotes, inferMemoryType, isMarkdownPath } from './notes.ts';
import { findProjectDirectory } from './project-directory.ts';

const MEMORY_TYPE_BY_CLAUDE_TYPE = new Map([
  ['user', 'identity'],
  ['feedback', 'preference'],
  ['project', 'domain'],
  ['reference', 'artifact'],
]);

/** Imports the memory directory of Claude Code or Gemini CLI: an index, and one file for each memory. */
export const claudeMemoryImporter: Importer = {
  name: 'claude-memory',
  isAuthoritative: true,
  canRead: ({ path, fullPath, head }, source) =>
    isMarkdownPath(path) &&
    (/\/(projects|tmp)\/[^/]+\/memory\/[^/]+$/.test(fullPath) ||
      /^\s*originSessionId:/m.test(extractFrontMatter(head)) ||
      (/^name:/m.test(extractFrontMatter(head)) &&
        /^\s*type:\s*["']?(user|feedback|project|reference)\b/m.test(extractFrontMatter(head))) ||
      (/\/memory\/[^/]+$/.test(fullPath) && source.find(posix.join(posix.dirname(path), 'MEMORY.md')) !== undefined) ||
      posix.basename(path) === 'MEMORY.md'),
  async *read(file) {
    const cwd = findProjectDirectory(file);
    const document = parseSourceDocument(await readEntryText(file));
    if (posix.basename(file.path) === 'MEMORY.md') {
      const body = document.body.replace(/^[-*] \[[^\]\n]*\]\([^):\n]+\.md\).*$/gm, '');
      const notes = extractNotes({ ...document, body }, file.label, { cwd });
      return yield* notes.length > 0 ? notes : [createSkippedItem('index of memory files', file.label, true)];
    }
    const meta = { ...document.meta, ...toJsonFields(document.meta.metadata) };
    if (!meta.type) return yield* extractNotes(document, file.label, { cwd });
    const text = document.body.trim() || toJsonString(meta.description);
    const type = MEMORY_TYPE_BY_CLAUDE_TYPE.get(toJsonString(meta.type)) ?? inferMemoryType(text);
    if (text) yield { kind: 'note', type, text, source: file.label, created: toIsoTimestamp(meta.modified), cwd };
  },
};
