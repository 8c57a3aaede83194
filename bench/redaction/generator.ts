// Generates seeded secrets and renders them in the syntax of configuration files, commands and protocols.
interface Random {
  /** An integer from 0 to `limit - 1`. */
  nextInteger(limit: number): number;
  pick<T>(items: readonly T[]): T;
}

/** The inputs of a form. `value` is a password or a token, whichever suits `words`. */
export interface FormInput {
  readonly value: string;
  /** Always a password, for forms that have no name. */
  readonly password: string;
  readonly token: string;
  /** The name in each convention, such as `DB_PASSWORD`, `db_password`, `dbPassword` and `db-password`. */
  readonly upper: string;
  readonly snake: string;
  readonly camel: string;
  readonly kebab: string;
  /** Alignment spaces. */
  readonly padding: string;
  /** Registers `encoded` as the secret that must not leak, and returns it. */
  mark(encoded: string): string;
}

/** `fileName` is a file that holds this syntax. */
export type Form = readonly [family: string, fileName: string, render: (input: FormInput) => string];

export interface SecretCase {
  readonly family: string;
  readonly formIndex: number;
  readonly fileName: string;
  readonly text: string;
  /** The secret as it appears in `text`. */
  readonly secret: string;
}

const LOWERCASE = 'abcdefghijklmnopqrstuvwxyz';
const ALPHANUMERIC = `${LOWERCASE}${LOWERCASE.toUpperCase()}0123456789`;
const SYMBOLS = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~';
const WORDS = 'maple harbor violet copper falcon meadow walnut pepper glacier tundra orchid quartz'.split(' ');
const PASSWORD_NAMES = `db password, password, db password prod, admin passwd, smtp pass, mysql pwd, client secret,
  redis password 2, jwt secret, keystore passphrase, secret key, mysql root password, app secret staging`.split(/,\s+/);
const TOKEN_NAMES = `api key, stripe key, access token, github token, auth token, aws secret access key, mailgun key,
  api key live, encryption key, refresh token, datadog api key, registry token, service credentials`.split(/,\s+/);
/** A leak is any run of this many characters of a secret. */
const LEAK_LENGTH = 6;

function createRandom(seed: number): Random {
  let state = BigInt(seed);
  const nextInteger = (limit: number) => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 33n) % limit;
  };
  return { nextInteger, pick: <T>(items: readonly T[]) => items[nextInteger(items.length)] as T };
}

const generateText = ({ nextInteger }: Random, alphabet: string, length: number) =>
  Array.from({ length }, () => alphabet[nextInteger(alphabet.length)]).join('');
const capitalize = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

function generatePassword(random: Random): string {
  const { nextInteger, pick } = random;
  const length = 12 + nextInteger(21);
  return pick([
    () => generateText(random, ALPHANUMERIC + SYMBOLS, length),
    () => generateText(random, `${ALPHANUMERIC}!@#$%^&*()-_=+`, length),
    () => generateText(random, `${ALPHANUMERIC}!#$%&()*+,-.:;<=>?@[]^_{|}~`, 20),
    () => generateText(random, ALPHANUMERIC, length),
    () =>
      `${capitalize(pick(WORDS))}${pick(['', '-', '_', '.', '@'])}${pick(WORDS)}${10 + nextInteger(2000)}${pick(['', '!', '#', '$', '?'])}`,
  ])();
}

function generateToken(random: Random): string {
  const length = 24 + random.nextInteger(41);
  return random.pick([
    () => generateText(random, ALPHANUMERIC, length),
    () => generateText(random, '0123456789abcdef', random.pick([32, 40, 64])),
    () => `${generateText(random, `${ALPHANUMERIC}+/`, 43)}=`,
    () => generateText(random, `${ALPHANUMERIC}-_`, length),
    () => [8, 4, 4, 4, 12].map((size) => generateText(random, '0123456789abcdef', size)).join('-'),
  ])();
}

export function generateCases(forms: readonly Form[], caseCount: number, seed: number): SecretCase[] {
  const random = createRandom(seed);
  return Array.from({ length: caseCount }, (_, index) => {
    const formIndex = index % forms.length;
    const [family, fileName, render] = forms[formIndex] as Form;
    const [password, token] = [generatePassword(random), generateToken(random)];
    const isPassword = random.nextInteger(3) > 0;
    const words = random.pick(isPassword ? PASSWORD_NAMES : TOKEN_NAMES).split(' ');
    let secret = '';
    const text = render({
      value: isPassword ? password : token,
      password,
      token,
      upper: words.join('_').toUpperCase(),
      snake: words.join('_'),
      camel: words.map((word, wordIndex) => (wordIndex > 0 ? capitalize(word) : word)).join(''),
      kebab: words.join('-'),
      padding: ' '.repeat(1 + random.nextInteger(30)),
      mark(encoded) {
        secret = encoded;
        return encoded;
      },
    });
    return { family, formIndex, fileName, text, secret };
  });
}

/** True if `output` has a part of the secret that the surrounding text of the case does not have. */
export function isLeaked({ text, secret }: SecretCase, output: string): boolean {
  const surroundings = text.replaceAll(secret, '');
  for (let start = 0; start + LEAK_LENGTH <= secret.length; start++) {
    const part = secret.slice(start, start + LEAK_LENGTH);
    if (output.includes(part) && !surroundings.includes(part)) return true;
  }
  return false;
}

// Each function escapes a value for one syntax, without the enclosing quotes.
export const escapeJson = (value: string) => JSON.stringify(value).slice(1, -1);
export const escapeSql = (value: string) => value.replaceAll("'", "''");
export const escapeShell = (value: string) => value.replaceAll("'", "'\\''");
export const escapeXml = (value: string) =>
  value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('"', '&quot;');
export const encodeBase64 = (value: string) => Buffer.from(value).toString('base64');
/** Replaces the characters that an unquoted shell word or a field of a connection string cannot contain. */
export const toBareWord = (value: string) => value.replace(/["'`\\;&|<>()]/g, '+');
/** Prefixes a value whose first character would be YAML syntax. */
export const toPlainScalar = (value: string) => value.replace(/^[^\w$(+./;<=^~]/, 'q').replace(/:$/, 'q');
