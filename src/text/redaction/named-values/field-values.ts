// Reads a value from an XML element, or from the field that is paired with a name field.
import { readArgument, readDelimitedBlock, readQuoted } from '../literals.ts';
import { getLinePrefix, matchAt, type TextSpan } from '../secret.ts';
import { readMultilineValue } from './multiline-values.ts';
import { acceptBlock, acceptLiteral, type NameMatch } from './name-match.ts';

const ELEMENT_START =
  /(?:["']?(?: [\w:-]{1,40}="[^"\n]{0,100}"){0,5}>|<\/(?:key|name)>)\s{0,80}(?:<(?:value|string)>\s{0,80})?(<!\[CDATA\[)?/iy;
const ELEMENT_TEXT = /[^\r\n]{1,400}?(?=[ \t]*(?:<\/[\w:.-]+>|\r?\n|$))/y;

/** Reads the content of `<password>`, of `<entry key="password">`, or of the element after `<key>password</key>`. */
export function readElementText(match: NameMatch): TextSpan[] {
  const { text, end } = match;
  const [opener, cdata] = matchAt(ELEMENT_START, text, end) ?? [];
  if (!opener) return [];
  const start = end + opener.length;
  if (cdata) return acceptBlock(match, readDelimitedBlock(text, start, ']]>'));
  const content = matchAt(ELEMENT_TEXT, text, start)?.[0];
  if (!content || /^<[/!]?[\w:.-]+(?:\/?>(?:$|<|[\w .-]*$)| )|^<!--/.test(content)) return [];
  // Without a closing tag, `<password>` is usually a placeholder in a usage message.
  const isClosed = matchAt(/\s{0,80}<\//y, text, start + content.length) !== null;
  if (
    !isClosed &&
    !(opener.includes('\n') && matchAt(/\s{0,80}$/y, text, start + content.length) && !/\s/.test(content))
  )
    return [];
  return acceptLiteral(match, { start, end: start + content.length, isQuoted: true }, 'setting');
}

const VALUE_FIELD =
  /\\?["']?(?:[ ,{]{0,80}(?:\s{1,80}["']?(?:type|description|sensitive)["']? *[:=][^\n]{0,200}){0,3}\s{0,80}|(?: -{0,2}[\w-]{1,20}[= ]"?\w{1,30}"?){1,3} )(?:--|\\?["'])?(?:(?:parameter)?value|default|secret-string)\\?["']?(?: {0,40}[:=] {0,40}| )/iy;
const PRECEDING_VALUE_FIELD =
  /(?:- |[{<]\s*(?:\w+ )?)"?value"? ?[:=] ?(\S[^\n]*?),?\s+"?(?:name|key)"? ?[:=] ?["']?$/di;

/** Reads the value of a name and value pair, as in a Kubernetes `env` list, a .NET setting or a Terraform variable. */
export function readPairedValue(match: NameMatch): TextSpan[] {
  const { text } = match;
  const field = matchAt(VALUE_FIELD, text, match.end)?.[0];
  let offset = match.end + (field?.length ?? 0);
  if (!field) {
    const windowStart = Math.max(0, match.start - 300);
    const valueStart = PRECEDING_VALUE_FIELD.exec(text.slice(windowStart, match.start))?.indices?.[1]?.[0];
    if (valueStart === undefined) return [];
    offset = windowStart + valueStart;
  }
  const linePrefix = getLinePrefix(text, offset);
  const multiline = readMultilineValue({ ...match, prefix: '' }, offset, linePrefix.search(/\w/));
  if (multiline) return multiline;
  const literal = /^[\s-]*value: +$/.test(linePrefix)
    ? readArgument(text, offset, '')
    : (readQuoted(text, offset) ?? readArgument(text, offset, linePrefix));
  return acceptLiteral(match, literal, 'setting');
}
