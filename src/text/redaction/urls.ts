// Finds credentials in URLs and in database addresses without a scheme.
import { defineKeywordPattern, type KeywordIndex } from './keyword-index.ts';
import { findOpenQuote } from './literals.ts';
import { isRandomText, isRandomToken } from './randomness.ts';
import { getLinePrefix, matchAt, type Secret } from './secret.ts';
import { isPlaceholder } from './values.ts';

/** Passwords are often not percent-encoded, so the user information extends to the last `@` before a host. */
const USER_INFO = defineKeywordPattern(
  /:\/\/([^\s:/"'<>@]{0,200}(?:@[\w.-]{1,60}(?=:[^\s@/]{3,200}@))?)(?::((?:(?!:\/\/)\S){0,300}))?@(?=[\w[$<{/%-])/y,
  ['://'],
);
const PORT_AND_PATH =
  /^\d{2,5}(?:[/?#][\w./@?=&%+~#:,;-]*|["'`)\]>,;](?:[,:;)\]}]|[a-z]{3})[\w\s.,:;"'()[\]{}<>/@=&?+-]*)$/;
const SCHEMELESS_ADDRESS = defineKeywordPattern(/@(?:tcp|unix)\(|:thin:(?=\w+\/)/y, ['@tcp', '@unix', ':thin']);
const WEBHOOK_PATH =
  /(?<=\/\/(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks|api\.telegram\.org)\/)[\w/:-]{20,}/y;
const URL_SECRET_MARKER = defineKeywordPattern(
  /\.(?:com\/(?:services|api\/webhooks)|telegram\.org)\/|[?&](?:sig|key|code|(?:X-Amz-|X-Goog-)?Signature)=/y,
  '.com .tel ?si &si ?ke &ke ?co &co ?X- &X-'.split(' '),
);
const PARAMETER_VALUE = /[\w%+/=.~-]{16,}/y;

function findUserInfo(text: string, keywords: KeywordIndex): Secret[] {
  const secrets: Secret[] = [];
  for (const { 1: user = '', 2: rawPassword = '', index } of keywords.findMatches(USER_INFO)) {
    const userStart = index + '://'.length;
    const openQuote = findOpenQuote(getLinePrefix(text, index));
    // In compact JSON, the match can extend past the URL's closing quote to a later `@`.
    const closeIndex = openQuote ? rawPassword.search(new RegExp(String.raw`(?<!\\)${openQuote}[,:)\]}]`)) : -1;
    const url =
      closeIndex < 0 ? rawPassword : rawPassword.slice(0, Math.max(0, rawPassword.lastIndexOf('@', closeIndex)));
    const password = /^(.+?)@[a-z\d.-]{2,}(?::\d+)?\/[a-z\d/._-]*(?:\?[\w=&.-]*)?$/.exec(url)?.[1] ?? url;
    if (PORT_AND_PATH.test(password) || user.startsWith('[') || /^\/\/\w{3}/.test(password)) continue;
    const hasPassword = password !== '' && password !== 'x-oauth-basic';
    if (hasPassword && !isPlaceholder(password)) {
      const start = userStart + user.length + 1;
      secrets.push({ kind: 'URL password', start, end: start + password.length, contextStart: index });
    }
    if (isRandomToken(user, hasPassword ? 32 : 12) && !isPlaceholder(user))
      secrets.push({ kind: 'URL token', start: userStart, end: userStart + user.length, contextStart: index });
  }
  return secrets;
}

/** Finds the password in `user:password@tcp(host)` and in `jdbc:oracle:thin:user/password@host`. */
function findSchemelessPasswords(text: string, keywords: KeywordIndex): Secret[] {
  return keywords.findMatches(SCHEMELESS_ADDRESS).flatMap(({ 0: marker, index }) => {
    const isOracle = marker === ':thin:';
    const match = isOracle
      ? matchAt(/:thin:\w+\/(\S{1,200})(?=@)/y, text, index)
      : /(?:^|[\s"'`=(])[\w.-]+:(?!\/\/[\w.%-]*(?::|$))(\S+)$/.exec(getLinePrefix(text, index));
    const password = match?.[1];
    if (!password || isPlaceholder(password)) return [];
    const end = isOracle ? index + match[0].length : index;
    return { kind: 'URL password', start: end - password.length, end, contextStart: end - match[0].length };
  });
}

function findSignedUrls(text: string, keywords: KeywordIndex): Secret[] {
  return keywords.findMatches(URL_SECRET_MARKER).flatMap(({ 0: marker, index }) => {
    const start = index + marker.length;
    const isWebhook = marker.endsWith('/');
    const value = matchAt(isWebhook ? WEBHOOK_PATH : PARAMETER_VALUE, text, start)?.[0];
    if (!value || !(isWebhook || isRandomText(value.replace(/%\w\w/g, '/')))) return [];
    return { kind: isWebhook ? 'webhook' : 'URL token', start, end: start + value.length, contextStart: index };
  });
}

const PGPASS_LINE =
  /(?<![^\n])([\w.*-]{1,100}:(?:[56]\d{3}|\*):(?:[a-z_][\w-]{0,62}|\*):[a-z_][\w-]{0,62}:)(\S{4,300})(?![^\r\n])/g;

/** Finds the password in a line of a PostgreSQL password file: `host:port:database:user:password`. */
function findPgpassPasswords(text: string): Secret[] {
  if (!text.includes(':5432:') && !text.includes(':*:')) return [];
  return [...text.matchAll(PGPASS_LINE)].flatMap(({ 0: line, 1: fields = '', 2: password = '', index }) =>
    isPlaceholder(password)
      ? []
      : { kind: 'password', start: index + fields.length, end: index + line.length, contextStart: index },
  );
}

export const findUrlSecrets = (text: string, keywords: KeywordIndex): Secret[] =>
  [findUserInfo, findSchemelessPasswords, findSignedUrls, findPgpassPasswords].flatMap((find) => find(text, keywords));
