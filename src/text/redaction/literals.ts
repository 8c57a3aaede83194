import { matchAt, type TextSpan } from './secret.ts';

export interface Literal extends TextSpan {
  readonly isQuoted: boolean;
}

/** Unquoted values are classified by at most this many characters, which keeps the scan linear. */
const MAX_PREVIEW_LENGTH = 160;
const WORD_PREVIEW = new RegExp(String.raw`\S{1,${MAX_PREVIEW_LENGTH}}`, 'y');
const WORD_REST = /\S*/y;
const QUOTED_PATTERNS: Readonly<Record<string, readonly RegExp[]>> = {
  '"': [/"(?:[^"\\\n]|\\.|""(?![,\s])){0,8192}"/y, /"[^"\n]{0,8192}"/y],
  "'": [/'(?:[^'\\\n]|\\.|''){0,8192}'(?![^\s,;:)\]}>./\\])/y, /'(?:[^'\n]|''){0,8192}'/y],
  '`': [/`[^`\n]{0,8192}`/y],
  // A JSON string inside another JSON string.
  '\\': [/\\"(?:[^"\\\n]|\\\\(?:\\.|[^"\\\n])|\\[^"\\\n]){0,8192}\\"/y],
};

/** Returns the content of the single-line string literal that opens at `offset`. */
export function readQuoted(text: string, offset: number): Literal | undefined {
  const quoteLength = text[offset] === '\\' ? 2 : 1;
  for (const pattern of QUOTED_PATTERNS[text.charAt(offset)] ?? []) {
    const match = matchAt(pattern, text, offset);
    if (match) return { start: offset + quoteLength, end: offset + match[0].length - quoteLength, isQuoted: true };
  }
  return undefined;
}

/** Returns the non-whitespace characters at `offset`, up to `MAX_PREVIEW_LENGTH`. */
export const previewWord = (text: string, offset: number) => matchAt(WORD_PREVIEW, text, offset)?.[0] ?? '';

/** Returns the offset of the first whitespace character at or after `offset`. */
const findWordEnd = (text: string, offset: number) => offset + (matchAt(WORD_REST, text, offset)?.[0].length ?? 0);

/** Returns the quote character that is still open at the end of `linePrefix`. Apostrophes inside words are ignored. */
export function findOpenQuote(linePrefix: string): string | undefined {
  let openQuote: string | undefined;
  for (const { 0: quote, index } of linePrefix.matchAll(/(?<!\\)["'`]/g)) {
    if (quote === openQuote) openQuote = undefined;
    else if (quote !== "'" || !/[A-Za-z]{2}/.test(linePrefix.slice(Math.max(0, index - 2), index))) openQuote ??= quote;
  }
  return openQuote;
}

const BRACKET_PAIRS = [
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
] as const;

/** Removes from `rawWord` the text that closes a string or bracket opened in `linePrefix`, and a trailing separator. */
function trimEnclosingSyntax(rawWord: string, linePrefix: string): string {
  // In a JSON string with escaped line breaks, `\n` ends the word.
  const word = linePrefix.includes('\\n') ? (rawWord.split('\\n', 1)[0] ?? '') : rawWord;
  const openQuote = findOpenQuote(linePrefix);
  if (openQuote) {
    const closeIndex = word.search(
      new RegExp(
        String.raw`(?<!\\|\\')${openQuote}(?:[,;.:)\]}>/]|$)|\\n(?:(?:[A-Z_]{3,}|[a-z_.]{3,})[=:]|${openQuote}(?!\\'))`,
      ),
    );
    if (closeIndex >= 0) return word.slice(0, /\$\{\w+:-$/.test(linePrefix) ? closeIndex - 1 : closeIndex);
  }
  let trimmed = word.replace(/[.,;]$/, '');
  for (const [opener, closer] of BRACKET_PAIRS) {
    if (linePrefix.lastIndexOf(opener) <= linePrefix.lastIndexOf(closer)) continue;
    const closers = /[)\]}]{1,4}:?$/.exec(trimmed)?.[0] ?? '';
    if (closers.includes(closer) && !trimmed.includes(opener)) trimmed = trimmed.slice(0, -closers.length);
  }
  return trimmed;
}

/** What may follow the closing quote of a complete string literal. Other text means that the quote is part of a word. */
const AFTER_LITERAL =
  /^[,;.:)\]}>/&"'`]{0,8}$|^[,;&.)\]}>]{1,4}["'<]?[A-Za-z_][a-z_]{2,}[\w -]*(?:["']?[=:(>]|$)|^[,;)\]}]{0,3}\\[n"]|^\/?>[A-Za-z]*<\/?[a-z]/;

/** Reads the string literal or the whitespace-delimited word at `offset`. `linePrefix` is the text before it. */
export function readArgument(text: string, offset: number, linePrefix: string): Literal {
  const quoted = readQuoted(text, offset);
  if (quoted) {
    const afterQuote = quoted.end + quoted.start - offset;
    if (AFTER_LITERAL.test(previewWord(text, afterQuote))) return quoted;
    return { start: offset, end: afterQuote + previewWord(text, afterQuote).length, isQuoted: false };
  }
  const word = previewWord(text, offset);
  return { start: offset, end: offset + trimEnclosingSyntax(word, linePrefix).length, isQuoted: false };
}

/** Extends an unquoted `literal` that reached `MAX_PREVIEW_LENGTH` to the end of its word. */
export function completeLiteral(text: string, { start, end, isQuoted }: Literal): TextSpan {
  return { start, end: !isQuoted && end - start >= MAX_PREVIEW_LENGTH - 1 ? findWordEnd(text, end) : end };
}

const MAX_BLOCK_LENGTH = 65_536;
const NEXT_LINE = /\r?\n([ \t]*)([^\r\n]*)/y;

/** Returns the lines after `lineEnd` that are indented by more than `indent`, or undefined if there is none. */
export function readIndentedBlock(text: string, lineEnd: number, indent: number): TextSpan | undefined {
  let [start, end, offset] = [-1, -1, lineEnd];
  while (offset - lineEnd < MAX_BLOCK_LENGTH) {
    const [line, whitespace = '', content] = matchAt(NEXT_LINE, text, offset) ?? [];
    if (!line || (content && whitespace.length <= indent)) break;
    offset += line.length;
    if (!content) continue;
    if (start < 0) start = offset - content.length;
    end = offset;
  }
  return start < 0 ? undefined : { start, end };
}

/** Returns the text from `offset` to `terminator`, or to the end of `text`, without surrounding whitespace. */
export function readDelimitedBlock(text: string, offset: number, terminator: string): TextSpan {
  const content = text.slice(offset, offset + MAX_BLOCK_LENGTH).split(terminator, 1)[0] ?? '';
  const start = offset + content.length - content.trimStart().length;
  return { start, end: start + content.trim().length };
}
