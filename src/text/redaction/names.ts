import { splitWords } from './randomness.ts';

/**
 * How much evidence a name gives that its value is a secret.
 * - `password`: any literal is a secret, even a dictionary word.
 * - `token`: a literal is a secret unless it consists of words.
 * - `weak`: only a random string is a secret.
 */
export type NameStrength = 'password' | 'token' | 'weak';

const matchAnyOf = (words: string) => new RegExp(`^(?:${words.trim().replace(/\s+/g, '|')})$`);

const PASSWORD_WORD =
  /(?:pass(?:word|wd|phrase|code)|secret)s?$|^(?:db|pg|store|key|src(?:store)?|require|admin|root|user|smtp)(?:pass|pwd?)$|^(?:rootpw|bindpw|masterauth|psk)$/;
const ABBREVIATED_PASSWORD_WORD = matchAnyOf('pass pwd pw');
const COMPOUND_TOKEN_WORD = /^(?:api|access|auth|secret|private|refresh|account|app|license|master)(?:key|token)s?$/;
const TOKEN_WORD = matchAnyOf('tokens? keys? credentials? creds auth salt pepper pat dsn sig signature');
const TOKEN_QUALIFIER = matchAnyOf(`
  api access auth oauth secret private priv refresh bearer session personal bot admin service account client consumer
  master signing encryption encrypt crypto hmac jwt license licence deploy webhook subscription shared preshared security
  github gitlab gh npm slack stripe vault openai anthropic aws sendgrid twilio`);
/** Qualifiers that make a token or key a cursor, a lexer token, a database key or a public value. */
const NON_SECRET_QUALIFIER = matchAnyOf(`
  page paging pagination next prev previous continuation cursor sync resume cancel cancellation change max min num total
  eos bos pad unk sep cls mask start end stop first last current expected actual unexpected csrf xsrf idempotency
  sort primary foreign partition range hash cache row column group lookup map object storage routing dedup unique index
  public publishable pub site host gpg translation`);
const NON_SECRET_PASS_QUALIFIER = matchAnyOf(`
  first second third last next single multi one two low high band by must should all num n render compiler lint
  test tests check checks will did can to forward backward old`);
const PREDICATE_PREFIX = matchAnyOf(
  'is has use show hide allow enable disable require skip ask no invalid wrong missing',
);
/** Suffixes that make a name refer to a property of the secret. */
const METADATA_SUFFIX = matchAnyOf(`
  files? path dir url uri endpoint names? ids? arn ref type kind length len size count limit min max ttl timeout expiry
  expires expiration age lifetime policy pattern regex re format field label placeholder hint prompt message msg text
  error header prefix suffix env var variable required enabled algorithm hashers? validators? reset changed? stdin
  command cmd sock socket version provider method mode class usage index help title description fingerprint digest
  sha checksum expression model user username backends?`);
const VARIANT_SUFFIX = matchAnyOf(String.raw`
  \d+ prod production dev development staging stage test qa uat local live old new current primary secondary backup
  value base b plain raw confirm confirmation admin root ro rw v data string`);

function classifyWord(word: string, qualifiers: readonly string[]): NameStrength | undefined {
  const qualifier = qualifiers.at(-1) ?? '';
  if (PASSWORD_WORD.test(word)) return 'password';
  if (ABBREVIATED_PASSWORD_WORD.test(word)) {
    if (NON_SECRET_PASS_QUALIFIER.test(qualifier)) return undefined;
    return qualifier || word === 'pwd' ? 'password' : 'token';
  }
  if (COMPOUND_TOKEN_WORD.test(word)) return 'token';
  if (!TOKEN_WORD.test(word) || NON_SECRET_QUALIFIER.test(qualifier) || qualifiers.includes('public')) return undefined;
  if (qualifier === 'secret') return 'password';
  if (/^(?:key|token)/.test(word) && TOKEN_QUALIFIER.test(qualifier)) return 'token';
  return qualifier || /^(?:token|cred|auth)/.test(word) ? 'weak' : undefined;
}

function computeNameStrength(name: string): NameStrength | undefined {
  if (/^(?:OLD)?PWD$|^(?:PASS|NOPASSWD)$/.test(name)) return undefined;
  const words = splitWords(name).map((word) => word.toLowerCase());
  const isUppercase = name === name.toUpperCase();
  for (let index = words.length - 1; index >= 0; index--) {
    const word = words[index] ?? '';
    const strength = classifyWord(word, words.slice(0, index)) ?? (name === 'KEY' ? 'weak' : undefined);
    if (strength) {
      if (index > 0 && PREDICATE_PREFIX.test(words[index - 1] ?? '')) return 'weak';
      const hasOtherSuffix = !words.slice(index + 1).every((suffix) => VARIANT_SUFFIX.test(suffix));
      if (hasOtherSuffix)
        return strength === 'weak'
          ? isUppercase
            ? 'weak'
            : undefined
          : isUppercase && strength === 'password'
            ? 'token'
            : 'weak';
      return strength === 'weak' && isUppercase && word === 'token' ? 'token' : strength;
    }
    if (METADATA_SUFFIX.test(word) || word === 'pass') return undefined;
  }
  return undefined;
}

const MAX_CACHED_NAMES = 5000;
const strengthsByName = new Map<string, NameStrength | undefined>();

/** Returns undefined if `name` does not refer to a secret. */
export function getNameStrength(name: string): NameStrength | undefined {
  if (strengthsByName.size >= MAX_CACHED_NAMES) strengthsByName.clear();
  if (!strengthsByName.has(name)) strengthsByName.set(structuredClone(name), computeNameStrength(name));
  return strengthsByName.get(name);
}

/** True if a variable named `name` can hold a secret. */
export const isSecretName = (name: string) => getNameStrength(name) !== undefined;

/** True if `name` ends in a word such as `id` or `path`, so that its value describes a secret and is not one. */
export const isMetadataName = (name: string) => METADATA_SUFFIX.test(splitWords(name).at(-1)?.toLowerCase() ?? '');

/** Returns the `kind` of a secret named `name`. */
export function getSecretKind(name: string): string {
  if (/pass|pwd?(?![a-z])/i.test(name)) return 'password';
  return /token/i.test(name) ? 'token' : /key/i.test(name) ? 'key' : 'secret';
}
