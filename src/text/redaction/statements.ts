// Finds secrets in HTTP headers, SQL statements and English sentences.
import { defineKeywordPattern, type KeywordIndex } from './keyword-index.ts';
import { completeLiteral, readArgument, readQuoted } from './literals.ts';
import { getNameStrength, getSecretKind } from './names.ts';
import { isRandomText, isRandomToken } from './randomness.ts';
import { getLinePrefix, matchAt, type Secret } from './secret.ts';
import { isExpression, isPlaceholder, isSecretValue, isStateWord } from './values.ts';

/** Returns the secrets that follow the keyword between `start` and `end`. */
type StatementReader = (text: string, start: number, end: number) => Secret[];

const AUTHORIZATION_SCHEME = /(?:\\?["']\]?)? ?(?:[:=,]|=>) ?\[?(?:\\?["'`])?(?:([A-Za-z][\w-]{1,20}) +(?=\S))?/y;
const HEADER_CREDENTIAL = /[\w.~+/:|-]{6,}=*(?![\w.~+/:|=([-])/y;

const readAuthorization: StatementReader = (text, contextStart, end) => {
  const isBearer = end - contextStart === 'bearer'.length;
  const [separator, scheme = isBearer ? 'bearer' : ''] =
    matchAt(isBearer ? / +/y : AUTHORIZATION_SCHEME, text, end) ?? [];
  if (!separator) return [];
  const start = end + separator.length;
  const argument = readArgument(text, start, getLinePrefix(text, start));
  const word = text.slice(argument.start, argument.end);
  const credential = matchAt(HEADER_CREDENTIAL, text, start)?.[0].replace(/[.:]$/, '') ?? '';
  const hasScheme = /^(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm)$/i.test(scheme);
  const label = { kind: 'authorization header', contextStart };
  if (/^[a-z]+=\\?["\w]|^["'`][+.]/.test(word)) return [];
  if (
    hasScheme &&
    word.length > credential.length &&
    isRandomToken(word, 10) &&
    isSecretValue(word, 'token', 'inline', argument.isQuoted)
  )
    return [{ ...label, ...completeLiteral(text, argument) }];
  const isSecret = hasScheme
    ? /\d|=$|^[^.]{24}/.test(credential) || isRandomToken(credential, 8)
    : isRandomToken(credential, 16);
  return isSecret && !isPlaceholder(credential) ? [{ ...label, start, end: start + credential.length }] : [];
};

const COOKIE_HEADER = /["']?: ?["']?[^\r\n]{1,2000}/y;
const COOKIE = /(?<![\w.-])([\w.-]{1,60})=([^\s;"']{8,})/g;

const readCookies: StatementReader = (text, contextStart, end) =>
  [...(matchAt(COOKIE_HEADER, text, end)?.[0].split(/cookie["']?:/i, 1)[0] ?? '').matchAll(COOKIE)].flatMap(
    ({ 1: name = '', 2: value = '', index }) => {
      if (!/sess|sid$|auth|jwt|login|remember/i.test(name) || isPlaceholder(value) || !isRandomText(value)) return [];
      const start = end + index + name.length + 1;
      return { kind: 'cookie', name, start, end: start + value.length, contextStart };
    },
  );

function readSqlPassword(text: string, contextStart: number, offset: number, allowsUnquoted: boolean): Secret[] {
  const literal = allowsUnquoted || readQuoted(text, offset) ? readArgument(text, offset, '') : undefined;
  if (!literal || !isSecretValue(text.slice(literal.start, literal.end), 'password', 'setting', literal.isQuoted))
    return [];
  return [{ kind: 'password', start: literal.start, end: literal.end, contextStart }];
}

const IDENTIFIED_BY = /\s+(?:(?:with|via) \w+\s+)?(?:by|as|using)\s+(?:password[ (]+)?/iy;
const USER_STATEMENT =
  /\b(?:create|alter)\s+(?:or replace )?(?:user|role|login|database link)\b[^;]*$|\bgrant\b[^;]*$/i;
const isInUserStatement = (text: string, offset: number) =>
  USER_STATEMENT.test(text.slice(Math.max(0, offset - 200), offset));

const readIdentifiedBy: StatementReader = (text, start, end) => {
  const clause = matchAt(IDENTIFIED_BY, text, end)?.[0];
  const isSql = clause && (text.startsWith('IDENTIFIED', start) || isInUserStatement(text, start));
  return isSql ? readSqlPassword(text, start, end + clause.length, true) : [];
};

const INSERT_COLUMNS = / [\w."`]{1,80} ?\(([^()]{1,600})\)\s*values\s*\(/iy;
const SQL_VALUE =
  /\s{0,40}(?:'((?:[^'\n]|''){0,2000})'|[\w.-]{1,40}(?:\([^()\n]{0,100}\))?)\s{0,40}(,|\)(?:,\s{0,40}\()?)/dy;

/** Reads the values of secret columns in an `INSERT` statement that lists its columns. */
const readInsertedValues: StatementReader = (text, contextStart, end) => {
  const [header, columnList] = matchAt(INSERT_COLUMNS, text, end) ?? [];
  if (!header || !columnList) return [];
  const columns = columnList.split(',').map((column) => column.replace(/\W/g, ''));
  const secrets: Secret[] = [];
  for (let offset = end + header.length, columnIndex = 0; ;) {
    const match = matchAt(SQL_VALUE, text, offset);
    if (!match) return secrets;
    const name = columns[columnIndex] ?? '';
    const strength = getNameStrength(name);
    const [start = 0, valueEnd = 0] = match.indices?.[1] ?? [];
    if (strength && isSecretValue(match[1] ?? '', strength, 'quoted', true))
      secrets.push({ kind: getSecretKind(name), name, start, end: valueEnd, contextStart });
    if (match[2] === ')') return secrets;
    columnIndex = match[2] === ',' ? columnIndex + 1 : 0;
    offset += match[0].length;
  }
};

const SQL_PASSWORD_CLAUSE = / +(?:for \S{1,100} ?= ?(?:password\()?)?[EN]?(?=')/iy;
const COPULA =
  /(?: (?:for|of|to|on|at)(?: [\w.@-]{1,40}){1,4}?)?(?: (?:is|was)(?: now| set to)?:?| (?:changed|set|reset) to|(?<= for .{1,170}):) /y;
/** In "the algorithm for the password is bcrypt", the subject is the algorithm. */
const PREPOSITIONAL_OBJECT =
  /\b(?:for|of|on|in|with|about|to \w+) (?:the|an?|each|every|your|their|its|our) (?:[\w']+ )?$/i;

const readSentence: StatementReader = (text, contextStart, end) => {
  const name = text.slice(contextStart, end);
  const isPassword = /^pass/i.test(name);
  const sqlClause = isPassword ? matchAt(SQL_PASSWORD_CLAUSE, text, end)?.[0] : undefined;
  if (sqlClause && (name === 'PASSWORD' || sqlClause.includes('=') || isInUserStatement(text, contextStart)))
    return readSqlPassword(text, contextStart, end + sqlClause.length, false);
  const copula = matchAt(COPULA, text, end)?.[0];
  if (!copula) return [];
  const prefix = getLinePrefix(text, contextStart);
  if (/^key/i.test(name) && !/(?:api|access|secret|private|signing|encryption|master|license)[ _-]?$/i.test(prefix))
    return [];
  if (/^token/i.test(name) && !getNameStrength(`${/\w*[ _]?$/.exec(prefix.slice(-30))?.[0]}token`)) return [];
  const literal = readArgument(text, end + copula.length, prefix);
  const value = text.slice(literal.start, literal.end);
  if (
    value.length < 4 ||
    isPlaceholder(value.replace(/:$/, '')) ||
    isStateWord(value) ||
    /^[A-Z]+(?:_[A-Z\d]+)+$|^\d+-[a-z]+$|^[:`]\w*[:`]/.test(value)
  )
    return [];
  if (isExpression(value, 'inline')) return [];
  const endsSentence = matchAt(/[.;]|[ \t]*$/y, text, literal.end) !== null;
  const isLiteral = literal.isQuoted || endsSentence || /\d|\w[!@#$%^&*+]/.test(value);
  const isSecret =
    (isRandomToken(value, isPassword ? 8 : 10) && isSecretValue(value, 'token', 'inline', literal.isQuoted)) ||
    (isPassword &&
      isLiteral &&
      (/\d/.test(value) || !PREPOSITIONAL_OBJECT.test(prefix)) &&
      isSecretValue(value, 'password', 'quoted', true));
  return isSecret ? [{ ...completeLiteral(text, literal), kind: getSecretKind(name), contextStart }] : [];
};

const READERS: Readonly<Record<string, StatementReader>> = {
  authorization: readAuthorization,
  bearer: readAuthorization,
  cookie: readCookies,
  identified: readIdentifiedBy,
  'insert into': readInsertedValues,
};
const KEYWORD = defineKeywordPattern(
  /authorization|bearer|cookie|identified|insert into|(?:password|passphrase|secret|token|key)(?= )/iy,
  'aut bea coo ide ins pas sec tok key'.split(' '),
);

export function findStatementSecrets(text: string, keywords: KeywordIndex): Secret[] {
  const secrets: Secret[] = [];
  for (const { 0: keyword, index } of keywords.findMatches(KEYWORD)) {
    if (index < (secrets.at(-1)?.end ?? 0)) continue;
    const readStatement = READERS[keyword.toLowerCase()] ?? readSentence;
    for (const secret of readStatement(text, index, index + keyword.length)) secrets.push(secret);
  }
  return secrets;
}
