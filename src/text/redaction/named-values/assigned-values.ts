// Reads the value after an assignment operator.
import { findOpenQuote, type Literal, previewWord, readArgument, readQuoted } from '../literals.ts';
import { isRandomText, isRandomToken } from '../randomness.ts';
import { getLinePrefix, matchAt, type TextSpan } from '../secret.ts';
import { readFollowingLines, readMultilineValue, readNestedValues } from './multiline-values.ts';
import { acceptLiteral, type NameMatch } from './name-match.ts';

/** Indentation, a diff or list marker, a comment sign, a `grep -n` location or `export`. */
const LINE_START = /^(?:[\w./-]+[:-]\d+[:-]|\s*\d+[\t:|])?[\s+>#;-]*(?:(?:export|set|ENV|ARG) +)?["']?$/;
const LINE_END = /[ \t]*(?:\r?\n|$)|[ \t]+[#;]/y;
const YAML_PROPERTIES = /(?:(?:!![a-z]+|&[a-z][\w-]*) +(?=\S)){0,2}(?:[bruN@](?=["'][^"'\s]*["'](?:[\s,;)]|$)))?/y;
const SPACED_PHRASE = /[^\s,;()=:]{2,40}(?: [^\s,;()=:#]{1,40}){2,11}(?=[ \t]*(?:\r?\n|$))/y;
/** The rest of `${NAME:-default}`, up to the brace that ends the word or precedes a URL's host. */
const SHELL_DEFAULT = /[^\r\n]{0,400}?(?=\}(?:[\s@]|["'`,)]{0,3}(?:\s|$)))/y;
const CONNECTION_STRING_END = /;(?:$|["'`]\W*$|[A-Za-z][a-z]+(?:[A-Z][a-z]+)*$|[A-Za-z][\w.]{2,40}=)/;

/** Reads an unquoted value up to the delimiter of the query string or connection string that contains it, if any. */
function readDelimitedParameter({ text, name, prefix }: NameMatch, offset: number): Literal | undefined {
  const word = previewWord(text, offset);
  const nextParameter = /^[\w%.+~-]+&([a-z_]{3,})=[\w%.+~-]*(?:&|$)/.exec(word)?.[1];
  const startsFormBody =
    nextParameter !== undefined && /^[a-z]/.test(name) && !/=.*; ?$/.test(prefix) && !isRandomText(nextParameter);
  let length = -1;
  if (/[?&]$|&amp;$/.test(prefix) || startsFormBody) length = word.search(/&[\w.%[\]-]+=|&amp;/);
  else if (/=.*; ?(?:[A-Za-z]+ )?$/.test(prefix) || /;(?:Server|Data|Database|User|Host|Uid|Initial)\b/i.test(word)) {
    const braced = /^\{(?:[^}]|\}\})+\}(?=;|$)/.exec(word)?.[0];
    if (braced && /;$/.test(prefix)) return { start: offset + 1, end: offset + braced.length - 1, isQuoted: true };
    length = word.search(CONNECTION_STRING_END);
  }
  return length < 0 ? undefined : { start: offset, end: offset + length, isQuoted: false };
}

export function readAssignedValue(match: NameMatch, offset: number, operator: string, isCompact: boolean): TextSpan[] {
  const { text, name, prefix } = match;
  const shellDefault = operator === ':-' && prefix.endsWith('${') && matchAt(SHELL_DEFAULT, text, offset)?.[0];
  if (typeof shellDefault === 'string') {
    const literal = readQuoted(text, offset) ?? { start: offset, end: offset + shellDefault.length, isQuoted: true };
    return /^["']?\$[{(]/.test(shellDefault) ? [] : acceptLiteral(match, literal, 'setting');
  }
  const isLineStart = LINE_START.test(prefix);
  const multiline = readMultilineValue(match, offset, prefix.length);
  if (multiline) return multiline;
  const opener = matchAt(/\{?(?=\r?\n)/y, text, offset)?.[0];
  if (opener !== undefined) {
    const spans = isLineStart && !opener ? readFollowingLines(match, offset) : [];
    return isLineStart && spans.length === 0 ? readNestedValues(match, offset + opener.length) : spans;
  }

  const isQuotedName = /["']$/.test(prefix) && /["'\\]/.test(text.charAt(match.end));
  const isSetting =
    operator === '=' && isCompact && (/^-|^[^a-z]+$|^\w+-\w/.test(name) || /[?&]$|=.*; ?$/.test(prefix));
  const start = offset + (matchAt(YAML_PROPERTIES, text, offset)?.[0].length ?? 0);
  const linePrefix = getLinePrefix(text, offset);
  // In `input("Password: ")`, the quote after the name closes a string.
  const isClosingQuote =
    text[start] === findOpenQuote(linePrefix) && /^.(?:$|[,;)\]}+.%])/.test(previewWord(text, start));
  if (isClosingQuote) return [];
  const quoted = readQuoted(text, start);
  const argument = quoted && isQuotedName ? quoted : readArgument(text, start, linePrefix);
  if (argument.isQuoted) return acceptLiteral(match, argument, isSetting ? 'setting' : 'quoted');

  const word = previewWord(text, offset);
  const parameter = readDelimitedParameter(match, start);
  if (parameter) return acceptLiteral(match, parameter, 'setting');
  if (operator === ':' && isCompact && !isRandomToken(word, 10)) return [];
  const endsLine = matchAt(LINE_END, text, start + previewWord(text, start).length) !== null;
  const isCodeArgument = /^[\w.]+[,;)]+:?(?:$|\\n)/.test(word) && !/^[^a-z]+$/.test(name);
  if (isLineStart && !isCodeArgument && !findOpenQuote(linePrefix)) {
    const phrase = match.strength === 'password' && !isSetting && matchAt(SPACED_PHRASE, text, start)?.[0];
    const phraseSpans = phrase
      ? acceptLiteral(match, { start, end: start + phrase.length, isQuoted: false }, 'line')
      : [];
    if (phraseSpans.length > 0) return phraseSpans;
    const literal = { start, end: Math.max(argument.end, start + previewWord(text, start).length), isQuoted: false };
    const isUppercaseSetting = isSetting || (endsLine && operator === ':' && /^[^a-z]+$/.test(name));
    const isVariable = /^[\w$]+[,;]$/.test(word);
    return acceptLiteral(
      match,
      isVariable ? argument : literal,
      isUppercaseSetting && !isVariable ? 'setting' : endsLine || isCompact ? 'line' : 'inline',
    );
  }
  if (isCodeArgument) return acceptLiteral(match, argument, 'inline');
  return acceptLiteral(match, argument, isSetting ? 'setting' : operator === '=' && isCompact ? 'line' : 'inline');
}

/** The text between a name and a literal that is its fallback, its new value or the argument of a hash function. */
const INDIRECT_LITERAL =
  /["'\])]{0,3}(?: {1,80}(?:\|\||\?\?|or|\?:) | (?=["'])|\s{0,80}[:=] ?(?:"[^\n]{0,200}?" -> |[\w.]{1,40}\())(?=["'])/y;

export function readIndirectLiteral(match: NameMatch): TextSpan[] {
  const { text, end } = match;
  const gap = matchAt(INDIRECT_LITERAL, text, end)?.[0];
  const literal = gap ? readQuoted(text, end + gap.length) : undefined;
  if (!literal) return [];
  const value = text.slice(literal.start, literal.end);
  const isPasswordLike =
    /\b(?:crypt|PASSWORD|MD5|SHA\d?)\($| -> $/.test(gap ?? '') ||
    /^(?=.*\d{2})(?=.*[a-z])\S{10,}$/.test(value.slice(0, 100)) ||
    isRandomToken(value, 12);
  return isPasswordLike ? acceptLiteral(match, literal, 'quoted') : [];
}
