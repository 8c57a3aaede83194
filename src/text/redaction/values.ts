import { containsMask } from './mask-table.ts';
import type { NameStrength } from './names.ts';
import { isRandomText, isRandomToken, splitWords } from './randomness.ts';

/**
 * The syntax around a value, from the most to the least certain to hold a literal.
 * - `setting`: an environment variable, a command-line argument, a URL or an XML element.
 * - `quoted`: a string literal.
 * - `line`: an unquoted value in YAML, INI or a connection string, which could also be a variable in source code.
 * - `inline`: an unquoted value in running text or an expression.
 */
export type ValueSyntax = 'setting' | 'quoted' | 'line' | 'inline';

const CODE_SEPARATORS = '_-./: ()[]<>{},;"\'`=?|';
const KEYWORD =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|n\/a|str(?:ing)?|bytes|int|bool(?:ean)?|number|text|any|object|await|new|lambda|function|async|not|todo|redacted|masked|filtered|hidden|sensitive|pass(?:word|wd)?|secret|token|bearer|basic)$/i;
const FILLER =
  /^(?:[\w-]{0,12}?(?:\*{3,}|[xX]{4,}|\.{3}|…|•+)[*xX.•-]*|\W{1,5}|(?:[A-Za-z]+[_-])?(?:your|YOUR|Your)[A-Za-z_ -]+|(?:\\[nrt]|\s)+)$/;
const VARIABLE =
  /^\\?\$(?:[A-Z_][A-Z\d_]*|[a-z][A-Za-z_]*(?:[.:]\w+)*|\d)$|^%\w+%$|^@\w+@$|^__\w+__$|^%[-+#.\d]*[a-z](?:\\n)?$/;
const TEMPLATE =
  /^(?:[\w:/-]*(?:\\?\$\{|#\{|\{\{|\$\()[{ .]*[A-Za-z_].*|[\w:/-]*%[({][\w.:]+[)}].*|\{[\w.![\]:()]*\}|<[A-Za-z%][\w .:=%/-]*>|\[[A-Za-z][\w .-]*\]|[<[{(][A-Za-z][a-z]+:?|\([a-z ]+\))$/;
const LOCATION =
  /^(?:[.~]{0,2}\/[\w.@-]+\/|\.{1,2}\/|[A-Z]:\\)[\w./\\@ -]*$|^[\w./-]+\.(?:pem|key|json|ya?ml|txt|html|py|[jt]s|crt)$/;
const IDENTIFIER_PATH = /^[&*!@$:([]{0,2}[A-Za-z_][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$]*)*/;
const INTERPOLATED_STRING = /^[f$]["'][\w.:/ -]*\{[A-Za-z_][\w.]*[}!:([]/;
const MINIFIED_BOOLEAN = /^![01](?:[,;}]|$)/;
/** A call or subscript that has a string argument, is closed, or continues after whitespace. */
const WELL_FORMED_CALL = /^[^<{([]*[([][\w.,=*:{([]*(?:["'`)\]]|(?<=[([{,])$)/;
const PACKAGE_VERSION = /^(?:[\^~]|[<>]=?|[@\w/.-]+@)?\d{1,3}\.\d{1,3}\.\d{1,4}(?:$|[-(])/;
const SECRET_TERM = /^(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|credential|cred|auth|hash)s?$/i;
const STATE_WORD =
  /^[A-Za-z][a-z]*(?:ed|ing|ly|ble|ive|ory|ent|al|ion)$|^(?:(?:in)?(?:valid|correct|secure)|wrong|empty|blank|weak|strong|short|long|set|unset|reset|unknown|kept|right|fine|ok|safe|bad|good|private|public|random|same|there|here|gone|lost|old|unique|mismatch|error|value|input|data|raw|default|bcrypt|scrypt|argon2\w*|pbkdf2\w*|md5|sha-?\d+|base64|utf-?8|plaintext)$/i;
const SENTENCE_WORD =
  /(?:^| )(?:the|an?|is|are|was|be|to|of|for|in|if|or|and|not|no|must|should|your|this|that|with|too|from|at|as|enter|password|secret|required|invalid|optional)(?:[ .,:]|$)/i;

/** True if `value` stands for a secret: a mask, a variable, a template expression, a filler or a keyword. */
export function isPlaceholder(value: string): boolean {
  if (containsMask(value) || KEYWORD.test(value) || FILLER.test(value)) return true;
  if (/^\\?\$\{?[A-Z]+(?:_[A-Z\d]+)*\}?$|^\{\w{0,3}\}$/.test(value)) return true;
  return (
    (VARIABLE.test(value) || TEMPLATE.test(value)) &&
    !isRandomText(value.replace(/^\W+|[\]}>)]{1,3}$/g, ''), `${CODE_SEPARATORS}$%@\\`)
  );
}

/** True if `value` describes a secret's state or algorithm, as "required" and "bcrypt" do. */
export const isStateWord = (value: string) => STATE_WORD.test(value);

const isLocation = (value: string) =>
  /^[a-z][a-z\d+]{1,20}:\/\/|^arn:aws/.test(value) || (LOCATION.test(value) && !isRandomText(value, '_-./:\\ '));
const hasSecretTerm = (value: string) => splitWords(value).some((word) => SECRET_TERM.test(word));

/** True if the unquoted `value` is the start of a call, a subscript, a generic type or a member access. */
export function isExpression(value: string, syntax: ValueSyntax): boolean {
  if (
    INTERPOLATED_STRING.test(value) ||
    (MINIFIED_BOOLEAN.test(value) && (value.length < 8 || !isRandomText(value, CODE_SEPARATORS)))
  )
    return true;
  if (/^\/[\^(].*\/[a-z]{0,4};?$/.test(value) && syntax !== 'setting') return true;
  const path = IDENTIFIER_PATH.exec(value)?.[0] ?? '';
  if (/^(?:self|this|os|process|settings|config|env|var|args)\./.test(path)) return true;
  const rest = value.slice(path.length);
  if (/^[[({]/.test(value) && /^\W{1,3}[\w .:-]*["']?[,:\])}]*$/.test(value))
    return !isRandomText(value.replace(/\W/g, '-').replace(/^-+/, ''));
  if (!path || value.includes("'\\''")) return false;
  if (/^[!?]?[,;:)\]}]*$/.test(rest)) {
    const isMember = /\.|::|->|^[&*@:]/.test(path) && !/\d{2}\$?$|\w\$$/.test(path);
    return isMember && (syntax !== 'setting' || hasSecretTerm(path)) && !isRandomText(path, `${CODE_SEPARATORS}&*@$!`);
  }
  if (!/^(?:[([<{]|!\(|::<)/.test(rest)) return false;
  if (syntax === 'setting' && !WELL_FORMED_CALL.test(value)) return false;
  if (/^\w{5,}\((["']).*\1\)[,;]?$/.test(value)) return true;
  if (/^\W?(?=.{7})[A-Za-z_]{2,}\.[A-Za-z_][a-z]/.test(path) && !isRandomText(path, CODE_SEPARATORS)) return true;
  const code = value.replace(/(?<=[([,=])(["'`])[\w ./:-]*(?:\1|$)/g, '');
  if (/[#^~\\%@]|[)\]>}]\{?\w|^\w+[{(][^[]*\]/.test(code.slice(1)) || isRandomText(code, `${CODE_SEPARATORS}&*$!`))
    return false;
  if (path.length < 4 && value.length > 10 && isRandomText(value, '_.()'))
    return /^[a-z]+[([]["']?[\w.]+["']?[)\]]\W?$/.test(value);
  // A password such as `Summer(2024` has no quote, closing bracket or nested name after its opening bracket.
  return /^\W+$|["'`)\]>}]|^\W+[A-Za-z_][\w.]*(?:[,=(:[<]|$)/.test(rest);
}

function isSecretPhrase(value: string, strength: NameStrength, syntax: ValueSyntax): boolean {
  if (syntax === 'setting') return !SENTENCE_WORD.test(value) || isRandomText(value);
  if (strength !== 'password' || /[^\0-\x7f]|[:.]\s*$|%s|\{\w*\}| \W{1,2} /.test(value)) return false;
  return !SENTENCE_WORD.test(value) && !/^[A-Z][a-z]+(?: [A-Za-z][a-z]*)*$/.test(value);
}

function isSecretWord(value: string, strength: NameStrength, syntax: ValueSyntax): boolean {
  if (isStateWord(value) && !(syntax === 'setting' && value.length > 10)) return false;
  if (syntax === 'setting') return !/^(?:with|and|for|the|flag|instead|when|before|after)$/.test(value);
  if (strength !== 'password' || syntax === 'inline') return false;
  return syntax === 'quoted'
    ? !/^[A-Z]+(?:_[A-Z]+)+$/.test(value)
    : !/^[A-Z][a-z]+(?:[A-Z][a-z]+)*$|_/.test(value) || splitWords(value).length > 2;
}

/** True if `value`, held by a name of the given `strength`, is a literal secret. */
export function isSecretValue(value: string, strength: NameStrength, syntax: ValueSyntax, isQuoted: boolean): boolean {
  if (
    value.length < (strength === 'weak' ? 10 : 3) ||
    isPlaceholder(value) ||
    isLocation(value) ||
    PACKAGE_VERSION.test(value)
  )
    return false;
  if (!isQuoted && isExpression(value, syntax)) return false;
  // Keys and tokens use the base64 or URL alphabet, so other punctuation outside a string indicates an expression.
  if (strength === 'weak' && !isQuoted && syntax !== 'setting' && /[^\w+/=.~%$-]/.test(value)) return false;
  if (strength === 'weak')
    return isRandomToken(value, /\d/.test(value) ? 10 : 12) && /[A-Za-z]/.test(value) && !/\\u\w{4}/.test(value);
  if (/\s/.test(value)) return isSecretPhrase(value, strength, syntax);
  if (/^[\d.,_-]+$/.test(value)) return value.length >= (strength === 'password' ? (syntax === 'inline' ? 6 : 4) : 10);
  const isIdentifier = /^[A-Za-z_]+\d?$/.test(value);
  if (isIdentifier && hasSecretTerm(value) && value.length < 60) {
    // `password=new_password` names a variable, and `PASSWORD_KEY = "user_password"` names a field.
    if (syntax !== 'setting' && (!isQuoted || strength !== 'password') && !isRandomToken(value, 12)) return false;
  }
  if (/^[\p{L}_.-]+$/u.test(value) && !isRandomToken(value, 8)) return isSecretWord(value, strength, syntax);
  if (syntax === 'setting') return true;
  if (strength === 'password') return syntax !== 'inline' || value.length >= 6;
  return value.length >= 8 && (isRandomText(value) || /\d{2}|[^\w./:-]/.test(value));
}
