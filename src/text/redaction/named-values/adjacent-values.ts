// Reads a value that is separated from its name by whitespace or a comma.
import { readArgument, readQuoted } from '../literals.ts';
import { isRandomToken } from '../randomness.ts';
import { getLinePrefix, matchAt, type TextSpan } from '../secret.ts';
import { acceptLiteral, type NameMatch } from './name-match.ts';

const ARGUMENT_SEPARATOR = /\\?["'], ?(?=\\?["'])|\((?=["'])|, (?=["'])/y;
const COLUMN_SEPARATOR = /[ \t]{1,80}(?:[|│][ \t]{1,80})?(?=\S)/y;

/** Reads a value that follows its name without an operator: `--password x`, `ENV TOKEN x` or `setPassword("x")`. */
export function readAdjacentValue(match: NameMatch): TextSpan[] {
  const { text, name, prefix, end, strength } = match;
  const isOption = /^--?[A-Za-z]/.test(name);
  const argumentSeparator = matchAt(ARGUMENT_SEPARATOR, text, end)?.[0];
  if (argumentSeparator) {
    const isCall = argumentSeparator === '(';
    const isSetter = isCall
      ? /(?:^|\.)(?:set_?|with_?)\w+$|\.password$|^PASSWORD$/i.test(name)
      : isOption || /(?:define|set\w*|put|add\w*|header|getenv|environ\.get)[( ]+[:"']$/i.test(prefix);
    const literal = isSetter ? readQuoted(text, end + argumentSeparator.length) : undefined;
    return literal &&
      text[literal.start] === '-' &&
      isOption &&
      /^--?[a-z-]+$/.test(text.slice(literal.start, literal.end))
      ? []
      : acceptLiteral(match, literal, 'quoted');
  }
  const separator = matchAt(COLUMN_SEPARATOR, text, end)?.[0];
  if (!separator) return [];
  const start = end + separator.length;
  const literal = readArgument(text, start, getLinePrefix(text, start));
  const value = text.slice(literal.start, literal.end);
  if (!literal.isQuoted && /^--?[A-Za-z][a-z-]*(?:=|$)|^[A-Z_]+\]?$|^[=!<>]=/.test(value) && !isRandomToken(value, 12))
    return [];
  if (isOption)
    return acceptLiteral(
      match,
      literal,
      literal.isQuoted
        ? 'quoted'
        : /^--|^-\w+pass/.test(name) &&
            /^\s*(?:\$ )?[a-z][\w./-]* (?:.* )?$/.test(prefix) &&
            !/^(?:options?|flags?|and|or|to|is|for|with|the|in|if|on|argument|instead)$/.test(value)
          ? 'line'
          : 'inline',
    );
  if (
    /(?:\b(?:ENV|setenv|setx|define|(?<!(?:to|and|you|we) )set(?: -\w+)?)|\blogin \S+) +(?:\S*:)?$/.test(prefix) &&
    (/[A-Z_.]/.test(name) || prefix.includes('login '))
  )
    return acceptLiteral(match, literal, /[a-z]/.test(name) && !prefix.includes('login ') ? 'inline' : 'setting');
  if (strength === 'weak' && !(/^[\s|│]*$/.test(prefix) && isRandomToken(value, 20))) return [];
  const isDirective =
    /^[\s|│]*$/.test(prefix) && matchAt(/["']?[.,;]?[ \t|│]*(?:\r?\n|$)/y, text, literal.end) !== null;
  if (isDirective && (literal.isQuoted || /^(?:requirepass|masterauth|rootpw|bindpw)$/.test(name)))
    return acceptLiteral(match, literal, 'quoted');
  const isMixed = /[A-Za-z]/.test(value) && /\d/.test(value);
  return (isDirective && (isMixed || isRandomToken(value, 8))) ||
    (isMixed && isRandomToken(value, 12) && !/^[`:([]/.test(value))
    ? acceptLiteral(match, literal, 'inline')
    : [];
}
