// Finds the values of secret names in configuration files, connection strings, options, headers and source code.
import { defineKeywordPattern, type KeywordIndex } from '../keyword-index.ts';
import { previewWord } from '../literals.ts';
import { getNameStrength, getSecretKind } from '../names.ts';
import { isRandomToken } from '../randomness.ts';
import { getLinePrefix, matchAt, type Secret, type TextSpan } from '../secret.ts';
import { readTable } from '../tables.ts';
import { readAdjacentValue } from './adjacent-values.ts';
import { readAssignedValue, readIndirectLiteral } from './assigned-values.ts';
import { readElementText, readPairedValue } from './field-values.ts';
import type { NameMatch } from './name-match.ts';

/** A secret word and the rest of its name. */
const NAME_PART = defineKeywordPattern(
  /(?:pass(?:w|phrase|code|(?![a-z])(?<![^\w.-]pass(?=: test| )))|pw(?:d|\b|_)|psk|secret|token|key|cred(?:ential|s)|auth(?![oe])|salt|pepper|_pat\b|dsn|_sig)[\w-]{0,60}(?:\.[\w-]{1,30}){0,3}/iy,
  'pas pw psk sec tok key cre aut sal pep _pa dsn _si'.split(' '),
);
const NAME_CHARACTER = /[\w.-]/;
const MAX_NAME_LENGTH = 100;
const ASSIGNMENT =
  /(?:\\?["'`]\]?|\]|\*\*)?(?:: ?&?(?:'static )?[A-Za-z]{3,9}(?= = )| string(?= = ))?([ \t]{0,80})(=>(?=[\s"'])|[:?]?=|:-(?:(?=\w)|(?<=\$\{\w{1,100}:-))|:(?![:?]))(?:\*\*(?= ))?([ \t]{0,80})/y;

const NAME_FIELD = /(?:name|key|variable|output)\\?["']?(?: *[:=] *| +)\\?["']?$/i;

function readValues(match: NameMatch): TextSpan[] {
  const { text, prefix, end } = match;
  const [assignment, spaceBefore, operator = '', spaceAfter] = matchAt(ASSIGNMENT, text, end) ?? [];
  if (assignment) {
    // In `isSet ? 'password' : 'text'`, the colon belongs to a conditional expression.
    if (operator === ':' && spaceBefore && /\? ["']?$/.test(prefix)) return [];
    if (operator.startsWith(':') && spaceBefore && !spaceAfter && !/["']$/.test(prefix))
      return readAdjacentValue(match);
    const offset = end + assignment.length;
    // `==`, `=~` and `=>` are operators, unless the second character starts a random password.
    const isComparison = !spaceAfter && /[=~>]/.test(text.charAt(offset));
    if (
      isComparison &&
      (/^.=?(["'/])[\w ^$.*+-]*\1(?:\W|$)/.test(previewWord(text, offset)) ||
        !isRandomToken(previewWord(text, offset + 1), 8))
    )
      return [];
    return readAssignedValue(match, offset, operator, !spaceBefore && !spaceAfter);
  }
  if (/<(?:\w+:)?$|<(?:key|name)>$/i.test(prefix)) return readElementText(match);
  if (!NAME_FIELD.test(prefix)) return readAdjacentValue(match);
  const pairedValues = readPairedValue(match);
  // An HTML form control named "password" contains its label.
  return pairedValues.length > 0 || !/<(?!input|label|a |div|span|button)\w+ /.test(prefix)
    ? pairedValues
    : readElementText(match);
}

export function findNamedValues(text: string, keywords: KeywordIndex): Secret[] {
  const secrets: Secret[] = [];
  let [tableEnd, secretEnd] = [0, 0];
  for (const part of keywords.findMatches(NAME_PART)) {
    if (part.index < secretEnd) continue;
    const end = part.index + part[0].length;
    let start = part.index;
    while (start > 0 && end - start < MAX_NAME_LENGTH && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
    // Skips the letter of an escape sequence such as `\n`, and the marker of a removed line in a diff.
    if (text[start - 1] === '\\' && /[nrt]/.test(text.charAt(start)) && start < part.index) start++;
    else if (text[start] === '-' && text[start + 1] !== '-' && (start === 0 || text[start - 1] === '\n')) start++;
    const name = text.slice(start, end);
    const strength = getNameStrength(name);
    if (!strength) continue;
    const prefix = getLinePrefix(text, start);
    // In "tests must pass: x", the preceding word shows that `pass` is a verb.
    if (name === 'pass' && !getNameStrength(`${prefix.slice(-20)}pass`)) continue;
    if (start >= tableEnd && /[|│,\t]/.test(prefix.slice(-40) + text.slice(end, end + 40).split('\n', 1)[0])) {
      const table = readTable(text, start - prefix.length);
      for (const secret of table.secrets) secrets.push(secret);
      tableEnd = table.end;
    }
    const match = { text, name, strength, start, end, prefix };
    const spans = readValues(match);
    const indirectSpans = readIndirectLiteral(match).filter((span) => span.start >= (spans.at(-1)?.end ?? 0));
    for (const span of [...spans, ...indirectSpans]) {
      secrets.push({ ...span, kind: getSecretKind(name), name, contextStart: Math.min(start, span.start) });
      secretEnd = Math.max(secretEnd, span.end);
    }
  }
  return secrets;
}
