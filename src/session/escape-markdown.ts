import { parseOutline, truncateText } from '../text/index.ts';

const HEADING = /^( {0,3}(?:(?:>|[-*+] |\d{1,9}[.)] ) {0,3}){0,8})(?=#{1,6}(?:[ \t]|$)|<\/?h[1-6]\b)/i;
const COMMENT_OR_UNDERLINE = /^( {0,3})(?=<!--|(?:-+|=+|\*{3,}|_{3,})[ \t]*$)/;
const FENCE_OPENER = /^( {0,3})(?=```|~~~)/;
const HTML_OPENER = /^( {0,3})(?=<)/;
const HTML_CLOSER = /(--|\?|\]\]|<\/(?:pre|script|style|textarea))>/gi;
const MARKER_LABEL = /(last (?:updated|context offload)[*_]{0,2}):/gi;

function stripControlCharacters(text: string): string {
  return text.replace(/\r\n?|[\u0085\u2028\u2029]/g, '\n').replace(/(?![\n\t])\p{Cc}/gu, '');
}

/**
 * Escapes `text` minimally, so that no Markdown reader parses a line of it as a heading or marker, and it leaves no
 * fence or comment open. With `escapeClosers`, it also cannot close one that the surrounding file left open.
 */
export function escapeMarkdownStructure(text: string, escapeClosers = false): string {
  const sanitizedText = stripControlCharacters(text).trim().replace(MARKER_LABEL, '$1\\:');
  const lines = (escapeClosers ? sanitizedText.replace(HTML_CLOSER, '$1\\>') : sanitizedText).split('\n');
  const escaped = lines.map((line) => {
    const safeLine = line.replace(HEADING, '$1\\').replace(COMMENT_OR_UNDERLINE, '$1\\');
    return escapeClosers ? safeLine.replace(HTML_OPENER, '$1\\') : safeLine;
  });
  const escapedLines = escaped.map((line) => line.replace(FENCE_OPENER, '$1\\'));
  for (const block of parseOutline(escaped.join('\n'), { isLenient: true, isFragment: true })) {
    if (block.kind !== 'fence' || !block.isClosed) continue;
    // Escaping would alter code, so a block with a line such as `# comment` is indented instead.
    const code = lines.slice(block.startLine, block.endLine);
    const indent = escapeClosers || code.some((line) => /^ {0,3}(#|<!--)/.test(line)) ? '    ' : '';
    for (const [offset, line] of code.entries()) escapedLines[block.startLine + offset] = indent + line;
  }
  return escapedLines.join('\n');
}

export function toSanitizedLine(text: string, maxLength: number): string {
  return truncateText(stripControlCharacters(text).replace(/\s+/g, ' ').trim(), maxLength);
}

/** Formats an MCP client name for attribution: `codex-mcp-client` becomes `codex`. */
export const formatEditorName = (client: string) => toSanitizedLine(client.replace(/[-_ ]mcp[-_ ]client$/i, ''), 24);
