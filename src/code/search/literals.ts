import { tokenizeText } from '../../text/index.ts';
import type { SearchQuery } from './query.ts';

/** A string in the query that may occur verbatim in the code: a message, a key or a quoted identifier. */
export interface QueryLiteral {
  /** Matches the string, ignoring case, but not as part of a longer word. */
  readonly pattern: RegExp;
  readonly terms: readonly string[];
  readonly isIdentifier: boolean;
  /** True if it consists of words that spaces or hyphens separate, unlike a code expression. */
  readonly isProse: boolean;
  /** True for a message or key that a short query quotes, or consists of. */
  readonly isRequested: boolean;
}

const MAX_LITERALS = 16;
const [MIN_LITERAL_CHARS, MAX_LITERAL_CHARS] = [4, 160];
/** Unquoted text needs this many words, because shorter phrases occur in code by chance. */
const MIN_PHRASE_WORDS = 3;

const QUOTED = /(?<!\w)(?:`([^`\n]+)`|"([^"\n]+)"|'([^'\n]+)'|“([^”\n]+)”|‘([^’\n]+)’)(?!\w)/g;
const HYPHENATED_KEY = /(?<![\w/.-])(?:--[a-z][a-z\d-]+|[a-z][a-z\d]*(?:-[a-z\d]+)+)(?![\w/-])/gi;
const ERROR_MESSAGE = /(?:error|exception|warning|panic|fatal)(?:\[\w+\])?: (.+)/gi;
/** The parts of a message that are usually interpolated: quoted values, numbers, paths and what follows a colon. */
const INTERPOLATED_VALUE = /(?<!\w)(?:'[^']*'|"[^"]*"|`[^`]*`)|(?<!\S)\S*[\d/<]\S*|: /;

/** Returns the parts of `message` between its interpolated values. */
const splitMessage = (message: string) =>
  message
    .slice(0, 2 * MAX_LITERAL_CHARS)
    .split(INTERPOLATED_VALUE)
    .filter((part) => part.trim().split(/\s+/).length >= MIN_PHRASE_WORDS);

function createLiteral(text: string, isRequested: boolean): QueryLiteral {
  const [prefix, suffix] = [/^\w/.test(text) ? String.raw`\b` : '', /\w$/.test(text) ? String.raw`\b` : ''];
  const isIdentifier = /^\w+$/.test(text);
  return {
    pattern: new RegExp(prefix + RegExp.escape(text) + suffix, 'gi'),
    terms: [...new Set(tokenizeText(text))],
    isIdentifier,
    isProse: /[a-z][ -][a-z]+\b/i.test(text) && !/\w[(.=]\w/.test(text),
    isRequested: isRequested && !isIdentifier,
  };
}

const listQuotedStrings = (text: string) =>
  [...text.matchAll(QUOTED)].flatMap((match) => {
    const content = match.slice(1).join('');
    return [content, ...splitMessage(content)];
  });

const listErrorMessages = (text: string) =>
  [...text.matchAll(ERROR_MESSAGE)].flatMap(([, message = '']) => splitMessage(message));

const trimLiterals = (strings: readonly string[]) =>
  strings
    .map((string) => string.trim().replace(/^--|(\(\)|[.,:;!?])$/g, ''))
    .filter((string) => string.length >= MIN_LITERAL_CHARS && string.length <= MAX_LITERAL_CHARS);

/** Extracts the literals of `query`. Those in its title and in error messages take precedence. */
export function extractLiterals({ text, title, brevity }: SearchQuery): QueryLiteral[] {
  const isWholeQueryLiteral = /^[\w-]+([.:/-][\w-]+)+$/.test(text) || text.split(' ').length >= MIN_PHRASE_WORDS;
  const requestedStrings = trimLiterals(
    brevity > 0 ? [...(isWholeQueryLiteral ? [text] : []), ...listQuotedStrings(text), ...listErrorMessages(text)] : [],
  );
  const otherStrings = trimLiterals([
    ...listQuotedStrings(title),
    ...(title.match(HYPHENATED_KEY) ?? []),
    ...(brevity > 0 ? splitMessage(title) : []),
    ...listErrorMessages(text),
    ...listQuotedStrings(text),
    ...(text.match(HYPHENATED_KEY) ?? []),
  ]);
  return [...new Set([...requestedStrings, ...otherStrings])]
    .map((string) => createLiteral(string, requestedStrings.includes(string)))
    .filter(({ terms }) => terms.length > 1)
    .slice(0, MAX_LITERALS);
}
