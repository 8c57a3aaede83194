import { posix } from 'node:path';
import { readText } from '../../text/index.ts';
import { type ImportSource, readEntryText } from '../source/entry.ts';
import { extractFrontMatter } from '../source/markdown.ts';
import type { Importer } from './importer.ts';
import { isMarkdownPath } from './notes.ts';

/** These names are reserved in every directory, and are never concepts. */
export const isReservedOkfPath = (path: string) => /(^|\/)(index|log)\.md$/.test(path);

/** Returns whether the `index.md` of a directory above `path` declares an `okf_version`. */
function isInDeclaredBundle(path: string, source: ImportSource): boolean {
  const directory = posix.dirname(path);
  const indexPath = source.find(posix.join(directory, 'index.md'))?.diskPath;
  if (indexPath && /^okf_version:/m.test(extractFrontMatter(readText(indexPath) ?? ''))) return true;
  return directory !== '.' && isInDeclaredBundle(directory, source);
}

export const openKnowledgeImporter: Importer = {
  name: 'okf',
  canRead: ({ path, head }) =>
    isMarkdownPath(path) &&
    !isReservedOkfPath(path) &&
    !/(^|\/)\./.test(path) &&
    /^type:[ \t]*\S/m.test(extractFrontMatter(head)),
  hasDistinctiveMarker: ({ path, head }, source) =>
    /^(x-ctxos-[\w-]+|generated|verified|stale_after):/m.test(extractFrontMatter(head)) ||
    isInDeclaredBundle(path, source),
  async *read(file) {
    yield { kind: 'concept', markdown: await readEntryText(file), source: file.label };
  },
};
