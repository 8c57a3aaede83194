// Reads the blocks, lists and nested mappings that a secret name holds.
import {
  findOpenQuote,
  previewWord,
  readArgument,
  readDelimitedBlock,
  readIndentedBlock,
  readQuoted,
} from '../literals.ts';
import { getNameStrength, isMetadataName } from '../names.ts';
import { matchAt, type TextSpan } from '../secret.ts';
import { acceptBlock, acceptLiteral, type NameMatch } from './name-match.ts';

const BLOCK_SCALAR = /[|>][+-]?\d?[+-]?(?:[ \t]+(?:#.*)?)?(?=\r?\n)/y;
/** A single-quoted scalar that starts with an escaped quote looks like the start of a triple-quoted string. */
const QUOTE_LED_SCALAR = /'''(?:[^'\n]|''){0,400}?[^'\n]'(?=[,}]|[ \t]*(?:\r?\n|$))/y;
const HEREDOC = /<<[-~]?["']?([A-Z]{2,20})["']?(?=\r?\n)|("""|''')/y;
const LIST_START = /\[\s{0,80}(?=["'])/y;
const LIST_SEPARATOR = /["'],\s{0,80}(?=["'])/y;

/** Reads the scalar or the list of scalars on the lines below a key that has no value on its own line. */
export function readFollowingLines(match: NameMatch, lineEnd: number): TextSpan[] {
  const { text, prefix } = match;
  const itemPattern = /[ \t]*\r?\n([ \t]{0,80})(- +)?(?=\S)/y;
  const spans: TextSpan[] = [];
  for (let offset = lineEnd; ;) {
    const [separator, indent = '', listMarker] = matchAt(itemPattern, text, offset) ?? [];
    if (!separator || indent.length + (listMarker ? 1 : 0) < prefix.length + (/["']$/.test(prefix) ? 0 : 1))
      return spans;
    const literal = readArgument(text, offset + separator.length, '');
    offset = literal.end;
    const isScalar = literal.isQuoted
      ? !/^["'] ?:/.test(text.slice(offset, offset + 3))
      : !/^[\w.-]+:$/.test(text.slice(literal.start, offset));
    if (!isScalar || (!literal.isQuoted && !matchAt(/[.,;]?[ \t]*(?:\r?\n|$)/y, text, offset))) return spans;
    const isMixedCase = /^(?=\S{12}).*[a-z][A-Z]/.test(text.slice(literal.start, literal.end));
    const unquotedSyntax = isMixedCase && !listMarker ? 'line' : 'inline';
    spans.push(...acceptLiteral(match, literal, literal.isQuoted && !listMarker ? 'quoted' : unquotedSyntax));
    if (!listMarker) return spans;
    offset = literal.start + previewWord(text, literal.start).length;
  }
}

const CHILD_ENTRY = /,?[ \t]*\r?\n([ \t]{0,80})["']?([\w.-]{1,60})["']? {0,40}[:=] (?=\S)/y;
const LINE_REST = /[^\r\n]{0,400}/y;
const MAX_CHILD_COUNT = 20;

/** Reads the mapping below a secret name. Its `value` is the secret, and any other random entry is one too. */
export function readNestedValues(match: NameMatch, lineEnd: number): TextSpan[] {
  const { text, prefix } = match;
  const spans: TextSpan[] = [];
  for (let offset = lineEnd, count = 0; count < MAX_CHILD_COUNT; count++) {
    const [entry, indent = '', key = ''] = matchAt(CHILD_ENTRY, text, offset) ?? [];
    if (!entry || indent.length <= prefix.search(/\S|$/)) break;
    offset += entry.length;
    const literal = readArgument(text, offset, '');
    // An entry with a secret name is left to the main scan, which resumes after the last span.
    if (getNameStrength(key)) break;
    if (/^(?:value|default|data)$/i.test(key)) {
      const block = readMultilineValue(match, offset, indent.length);
      spans.push(...(block ?? acceptLiteral(match, literal, literal.isQuoted ? 'quoted' : 'line')));
    } else if (!isMetadataName(key) && literal.end - literal.start >= 16)
      spans.push(...acceptLiteral({ ...match, strength: 'weak' }, literal, 'line'));
    offset += matchAt(LINE_REST, text, offset)?.[0].length ?? 0;
  }
  return spans;
}

function readList(match: NameMatch, offset: number): TextSpan[] {
  const spans: TextSpan[] = [];
  const itemMatch = { ...match, strength: match.strength === 'weak' ? 'weak' : 'token' } as const;
  for (let item = readQuoted(match.text, offset), count = 0; item && count < 50; count++) {
    spans.push(...acceptLiteral(itemMatch, item, 'quoted'));
    const separator = matchAt(LIST_SEPARATOR, match.text, item.end)?.[0];
    item = separator ? readQuoted(match.text, item.end + separator.length) : undefined;
  }
  return spans;
}

/** Reads a YAML block scalar, a heredoc, a triple-quoted string or a list. Returns undefined for other values. */
export function readMultilineValue(match: NameMatch, offset: number, column: number): TextSpan[] | undefined {
  const { text } = match;
  const blockHeader = matchAt(BLOCK_SCALAR, text, offset)?.[0];
  if (blockHeader) return acceptBlock(match, readIndentedBlock(text, offset + blockHeader.length, column));
  const [opener, heredocTag, tripleQuote] = matchAt(HEREDOC, text, offset) ?? [];
  if (opener && !findOpenQuote(match.prefix) && !matchAt(QUOTE_LED_SCALAR, text, offset))
    return acceptBlock(match, readDelimitedBlock(text, offset + opener.length, tripleQuote ?? `${heredocTag}\n`));
  const listStart = matchAt(LIST_START, text, offset)?.[0];
  const firstItem = listStart ? readQuoted(text, offset + listStart.length) : undefined;
  return firstItem && matchAt(/["'](?:,\s|,["']|\s*\](?![^\s,;)}]))/y, text, firstItem.end)
    ? readList(match, firstItem.start - 1)
    : undefined;
}
