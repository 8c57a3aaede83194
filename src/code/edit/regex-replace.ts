import { CtxosError, compileRegexArgument, matchWithTimeout } from '../../platform/index.ts';
import { findLineStart, MAX_FILE_BYTES } from '../source-text.ts';
import { type SearchScope, throwMultipleMatches } from './find-replace.ts';
import type { Splice } from './splice.ts';

const FILE_TIMEOUT_MS = 1500;
const MAX_MATCHES_PER_FILE = 100_000;
const GROUP_REFERENCE = /\$(?:([$&])|([1-9]\d?)|<(\w+)>)/g;

export const compileFindPattern = (find: string) => compileRegexArgument('find', find.replaceAll('\r\n', '\n'), 'gm');

/** Expands `$1`, `$<name>`, `$&` and `$$`. A reference to a group that the pattern lacks is literal text. */
function expandTemplate(template: string, match: RegExpExecArray): string {
  const getGroup = (index: number) => (index < match.length ? (match[index] ?? '') : undefined);
  // A template without `$1` may refer to groups as sed and Python do.
  const usesBackslashes = match.length > 1 && !/\$[1-9<]/.test(template);
  const dollarTemplate = usesBackslashes
    ? template.replace(/(?<!\\)\\([1-9])/g, (text, digit) => (Number(digit) < match.length ? `$${digit}` : text))
    : template;
  return dollarTemplate.replace(GROUP_REFERENCE, (reference, symbol?: string, digits?: string, name = '') => {
    if (symbol) return symbol === '$' ? '$' : match[0];
    if (!digits) return match.groups && name in match.groups ? (match.groups[name] ?? '') : reference;
    const firstDigitGroup = getGroup(Number(digits[0]));
    return getGroup(Number(digits)) ?? (firstDigitGroup === undefined ? reference : firstDigitGroup + digits.slice(1));
  });
}

/** Creates a splice for each match of the global `pattern` in `scope`. `^` and `$` match at line boundaries. */
export function findRegexSplices(
  { path, text, start, end }: Pick<SearchScope, 'path' | 'text' | 'start' | 'end'>,
  pattern: RegExp,
  template: string,
): Splice[] {
  const lineStart = findLineStart(text, start);
  const rangeStart = text.slice(lineStart, start).trim() === '' ? lineStart : start;
  const splitsSurrogatePair = (offset: number) => (text.codePointAt(offset - 1) ?? 0) > 0xffff;
  return matchWithTimeout(
    () => path,
    FILE_TIMEOUT_MS,
    () => {
      const splices: Splice[] = [];
      let writtenLength = 0;
      for (const match of text.slice(rangeStart, end).matchAll(pattern)) {
        const matchStart = rangeStart + match.index;
        // No line follows the final newline.
        if (matchStart === text.length && text.endsWith('\n')) break;
        const splice = { start: matchStart, end: matchStart + match[0].length, text: expandTemplate(template, match) };
        if (splitsSurrogatePair(splice.start) || splitsSurrogatePair(splice.end) || !splice.text.isWellFormed())
          throw new CtxosError(
            'bad_input',
            `find matches half of a character in ${path}. Match it with \\u{…} or \\p{…}.`,
          );
        writtenLength += splice.text.length;
        if (splices.push(splice) > MAX_MATCHES_PER_FILE || writtenLength > MAX_FILE_BYTES)
          throw new CtxosError('too_large', `find has too many matches in ${path}. Narrow it, or use a command.`);
      }
      return splices;
    },
  );
}

/** Creates the splices that replace the regular expression `find`. It must match once, unless `replaceAll` is true. */
export function createRegexSplices(scope: SearchScope, find: string, replace: string, replaceAll: boolean): Splice[] {
  const { path, symbol, isQuotable } = scope;
  // A pattern could copy a value to a key or a comment, where it is not masked.
  if (!isQuotable) throw new CtxosError('bad_input', `${path} holds credentials, so find must be literal. Omit regex.`);
  const splices = findRegexSplices(scope, compileFindPattern(find), replace);
  if (splices.length === 0) {
    const hint = scope.text.includes(find)
      ? 'It occurs as literal text: omit regex.'
      : 'Inspect it with pattern first.';
    throw new CtxosError('no_match', `find does not match in ${symbol ? `${path}#${symbol}` : path}. ${hint}`);
  }
  if (splices.length > 1 && !replaceAll)
    throwMultipleMatches(
      scope,
      splices.map(({ start }) => start),
    );
  return splices;
}
