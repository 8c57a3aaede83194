import type { Declaration } from '../languages/parse-result.ts';
import { findLineEnd } from '../source-text.ts';
import type { ParsedFile } from '../targets/parsed-file.ts';
import { getIndentAt, reindentCode } from './indentation.ts';
import type { Splice } from './splice.ts';

export type InsertPosition = 'append' | 'prepend';

const createInsertion = (offset: number, text: string): Splice => ({ start: offset, end: offset, text });

/** Inserts whole lines at the start or end of a file. */
export function createFileInsertion(source: string, position: InsertPosition, text: string): Splice {
  const terminatedText = text.endsWith('\n') || text === '' ? text : `${text}\n`;
  if (position === 'prepend') {
    // A shebang must remain the first line.
    const isScript = /^#![^[].*\n/.test(source) && !text.startsWith('#!');
    return createInsertion(isScript ? findLineEnd(source, 0) + 1 : 0, terminatedText);
  }
  if (source === '' || source.endsWith('\n')) return createInsertion(source.length, terminatedText);
  return createInsertion(source.length, /^\r?\n/.test(text) || text === '' ? text : `\n${text}`);
}

/** Returns as many newlines as separate the declaration from its siblings, at most 3. */
function inferSeparator(source: string, { docStart, end, firstLine, lastLine }: Declaration, code: string): string {
  const leadingWhitespace = source.slice(Math.max(0, docStart - 200), docStart).match(/\s*$/)?.[0] ?? '';
  const trailingWhitespace =
    source.slice(findLineEnd(source, end), findLineEnd(source, end) + 200).match(/^\s*/)?.[0] ?? '';
  const minNewlineCount = firstLine === lastLine && !code.includes('\n') ? 1 : 2;
  return '\n'.repeat(
    Math.min(
      3,
      Math.max(
        minNewlineCount,
        ...[leadingWhitespace, trailingWhitespace].map((space) => space.split('\n').length - 1),
      ),
    ),
  );
}

/** Inserts `text` after `declaration`, or before it and its doc comment. */
export async function createSiblingInsertion(
  { path, text: source }: ParsedFile,
  declaration: Declaration,
  position: InsertPosition,
  text: string,
): Promise<Splice> {
  const { docStart, end } = declaration;
  const endsLine = /^[ \t,;]*((\/\/|#|\/\*).*)?$/.test(source.slice(end, findLineEnd(source, end)));
  const appendOffset = endsLine ? findLineEnd(source, end) : end;
  const offset = position === 'prepend' ? docStart : appendOffset;
  const indent = getIndentAt(source, docStart);
  const code = await reindentCode(text, indent, { path, before: source.slice(0, offset), after: source.slice(offset) });
  const separator = inferSeparator(source, declaration, code);
  return createInsertion(offset, position === 'prepend' ? code + separator + indent : separator + indent + code);
}
