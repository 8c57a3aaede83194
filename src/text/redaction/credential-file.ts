// Finds the values of a credential file. Unlike in other text, a value is a secret unless it is known to be harmless.
import { getNameStrength } from './names.ts';
import { isRandomText, splitWords } from './randomness.ts';
import type { Secret } from './secret.ts';

const ENTRY = /^([\s#;-]*(?:export )?["']?([\w./@-]{1,80}(?::_\w+)?)["']?[ \t]*(?:=|:(?!\/\/))[ \t]*)(.*)/s;
const HARMLESS_NAME_WORD =
  /^(?:port|host|hostname|domain|env|environment|stage|mode|level|region|zone|location|name|user|username|database|db|schema|table|bucket|queue|topic|url|uri|endpoint|origins?|server|registry|path|dir|directory|file|version|type|driver|adapter|connection|provider|model|locale|lang|language|tz|timezone|format|timeout|ttl|size|count|limit|linker|prefix|namespace|cluster|context|project|image|tag|cidr|email|from|kind|title|algorithm)$/;
const HARMLESS_VALUE =
  /^(?:true|false|yes|no|on|off|null|none|development|production|staging|test|local|localhost|debug|info|warn|error|\d{1,5}(?:\.\d+){0,3}(?:ms|[smhd]|[kmg]b?)?|\$\{\w+\})$/i;
const ADDRESS = /^[a-z][a-z\d+:]*:\/\/[^\s]*$/;

/** True if every alphanumeric run of `value` is short or is a word. */
const hasOnlyWords = (value: string) =>
  !/[^\w\s./:@,=?&*~+-]/.test(value) &&
  (value.match(/[A-Za-z\d]{8,}/g) ?? []).every((run) => !isRandomText(run) && !/\d{8}/.test(run));

function isHarmless(name: string, value: string): boolean {
  const strength = getNameStrength(name);
  if (strength === 'password' || strength === 'token') return /^(?:true|false|null|\$\{\w+\})$/.test(value);
  if (HARMLESS_VALUE.test(value)) return !/pin|code/i.test(name);
  const lastWord = splitWords(name).at(-1)?.toLowerCase() ?? '';
  // `SORT_KEY` has a secret word, but its qualifier shows that it is not a secret.
  const isNonSecretKey = /.(?:key|token)$/i.test(name) && /^(?:key|token)$/.test(lastWord) && !strength;
  return (HARMLESS_NAME_WORD.test(lastWord) || isNonSecretKey || ADDRESS.test(value)) && hasOnlyWords(value);
}

/** People keep old passwords in comments, so only a comment of plain words that mentions no secret is harmless. */
const isHarmlessComment = (comment: string) =>
  /^(?:[A-Z][A-Za-z]+|[A-Za-z]+(?:,? [A-Za-z]+)+)\.?$/.test(comment) &&
  !/pass|pwd|secret|token|key|old|was/i.test(comment) &&
  hasOnlyWords(comment);

/**
 * Returns the spans to mask in a credential file, in addition to `detectedSecrets`, which are sorted. An address in
 * which a secret was detected stays readable around that secret.
 */
export function findCredentialValues(text: string, detectedSecrets: readonly Secret[]): Secret[] {
  const secrets: Secret[] = [];
  let terminator: RegExp | undefined;
  let blockIndent = Infinity;
  let detectedIndex = 0;
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const indent = line.length - line.trimStart().length;
    const addSecret = (start: number, end = line.trimEnd().length, name?: string) => {
      if (start < end)
        secrets.push({ kind: 'credential', name, start: index + start, end: index + end, contextStart: index });
    };
    const boundary = /^\s*-----(BEGIN|END) [A-Z ]+-----\s*$/.exec(line)?.[1];
    if (boundary && (!terminator || terminator.source === '-----END')) {
      terminator = boundary === 'BEGIN' ? /-----END/ : undefined;
      continue;
    }
    if (terminator || indent > blockIndent) {
      if (terminator?.test(line)) terminator = undefined;
      addSecret(indent);
      continue;
    }
    blockIndent = Infinity;
    if (/^[\s{}[\],#-]*$|^\[[\w .-]+\]\s*$/.test(line)) continue;
    const [, prefix, name = '', rawValue = ''] = ENTRY.exec(line) ?? [];
    // The padding of a base64 line looks like the `=` after a name.
    if (
      !prefix ||
      (/^=?$/.test(rawValue) && /[a-z].*=/.test(prefix)) ||
      (name.length >= 8 && !/[_.-]/.test(name) && isRandomText(name) && !getNameStrength(name))
    ) {
      const commentSign = /^\s*#+\s*/.exec(line)?.[0];
      if (!commentSign || !isHarmlessComment(line.slice(commentSign.length))) addSecret(commentSign?.length ?? indent);
      continue;
    }
    if (/^[{[]?\s*$/.test(rawValue)) continue;
    if (/^[|>][+-]?\s*$/.test(rawValue)) {
      blockIndent = indent;
      continue;
    }
    const [, heredocTag, quote] = /^<<-?([A-Z]+)$|^("""|'''|["'`])/.exec(rawValue) ?? [];
    if (heredocTag || (quote && !rawValue.includes(quote, quote.length)))
      terminator = new RegExp(heredocTag ?? quote ?? '');
    const [, openQuote = '', value = rawValue.trimEnd()] =
      /^(["'])((?:(?!\1).|(?<=\\)\1)*)\1,?\s*$/.exec(rawValue) ?? /^()(\d+|true|false|null),\s*$/.exec(rawValue) ?? [];
    const start = prefix.length + openQuote.length;
    let visibleValue = value;
    if (ADDRESS.test(value)) {
      while ((detectedSecrets[detectedIndex]?.start ?? Infinity) < index + start) detectedIndex++;
      const secret = detectedSecrets[detectedIndex];
      if (secret) visibleValue = value.slice(0, secret.start - index - start) + value.slice(secret.end - index - start);
    }
    const [, setting = visibleValue, comment] = /^(\S+) +# (.*)$/.exec(visibleValue) ?? [];
    if (!isHarmless(name, setting) || (comment && !isHarmlessComment(comment)))
      addSecret(start, start + value.length, name);
  }
  return secrets;
}
