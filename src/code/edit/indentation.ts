import { detectGrammar } from '../languages/registry.ts';
import { findLineStart, getIndent } from '../source-text.ts';
import { type InsertionContext, markLiteralLines } from './literal-lines.ts';

const BLOCK_END = /^\s*([}\])]|end\b)/;

/** Infers the base indentation of the remaining lines when the first line has none: `indent` or the empty string. */
function inferBodyIndent([firstLine = '', ...rest]: readonly string[], indent: string): string {
  const nonBlankLines = rest.filter((line) => line.trim() !== '');
  const lastLine = nonBlankLines.at(-1) ?? '';
  if (BLOCK_END.test(lastLine) && getIndent(lastLine).length <= indent.length)
    return getIndent(lastLine) === indent ? indent : '';
  const nextIndentLength = getIndent(nonBlankLines[0] ?? indent).length;
  return nextIndentLength < indent.length || (nextIndentLength === indent.length && /[:({[]\s*$/.test(firstLine))
    ? ''
    : indent;
}

/** Removes the leading blank lines and the trailing whitespace of `code`, and converts CRLF to LF. */
export const trimCode = (code: string) =>
  code
    .replaceAll('\r\n', '\n')
    .replace(/^\s*\n/, '')
    .trimEnd();

/** Returns the indentation of the line that contains `offset`. */
export const getIndentAt = (source: string, offset: number) =>
  getIndent(source.slice(findLineStart(source, offset), offset));

/**
 * Reindents `code` to `indent`, except for the lines inside literals. The input may be unindented, fully indented, or
 * indented from its second line. The first line is returned without indentation.
 */
export async function reindentCode(code: string, indent: string, context: InsertionContext): Promise<string> {
  // In Markdown, indentation is content.
  if (!detectGrammar(context.path, context.before)) return trimCode(code);
  const lines = trimCode(code).split('\n');
  const isInLiteral = await markLiteralLines(context, lines);
  const codeLines = lines.filter((_, index) => !isInLiteral[index]);
  const sourceIndent = getIndent(lines[0] ?? '') || inferBodyIndent(codeLines, indent);
  const reindentedLines = lines.map((line, index) =>
    line === '' || isInLiteral[index] || !line.startsWith(sourceIndent)
      ? line
      : indent + line.slice(sourceIndent.length),
  );
  return reindentedLines.join('\n').trimStart();
}
