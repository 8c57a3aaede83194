import { MaskTable, maskPrivateKeys, redactSecrets, toByteString } from '../../text/index.ts';

const SAMPLE_SUFFIX = /[._-](example|sample|template|tmpl|tpl|dist|defaults?|schema)$/i;
const SOURCE_EXTENSION = /\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kt|swift|cs|c|cc|cpp|h|hpp|md|rst)$/i;
const CREDENTIAL_PATH = new RegExp(
  `(^|/)(${[
    String.raw`\.env([._-][^/]*)?`,
    String.raw`[^/]+\.env`,
    String.raw`\.(envrc|flaskenv|npmrc|pypirc|pgpass|htpasswd|git-credentials|s3cfg|boto|dockercfg|vault-token)`,
    String.raw`\.(my\.cnf|terraformrc|yarnrc(\.yml)?|pg_service\.conf|vault[_-]pass(word)?(\.txt)?|dev\.vars(\.[^/]+)?)`,
    '[._]netrc',
    'id_(rsa|dsa|ecdsa|ed25519)(_sk)?',
    String.raw`[^/]+\.(key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup|tfvars|tfvars\.json)`,
    String.raw`\.?(secrets?|credentials)\.(json|ya?ml|toml|ini|properties)`,
    String.raw`client_secret[^/]*\.json`,
    String.raw`\.(aws|gem|cargo)/credentials`,
    String.raw`\.docker/config\.json`,
    String.raw`\.kube/config`,
    String.raw`([^/]+\.)?kubeconfig`,
    String.raw`credentials\.tfrc\.json`,
  ].join('|')})$`,
  'i',
);

/**
 * True if `path` is a conventional name for a file of secrets. Samples and source files (`.env.example`, `.env.ts`) are
 * excluded.
 */
export function isCredentialFile(path: string): boolean {
  return CREDENTIAL_PATH.test(path) && !SAMPLE_SUFFIX.test(path) && !SOURCE_EXTENSION.test(path);
}

// Requires base64 after the PEM header, so that code which only mentions the header, such as a key parser, does not
// match.
const KEY_BODY = /^PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,300}?[A-Za-z0-9+/]{40}/;
const NON_PEM_KEY_HEADER = /^(PuTTY-User-Key-File-\d|(#.*\r?\n)*AGE-SECRET-KEY-1)/;

/** True if `bytes` contain a private key, either alone or embedded in JSON, YAML or source code. */
export function containsPrivateKey(bytes: Buffer): boolean {
  for (let offset = bytes.indexOf('PRIVATE KEY'); offset >= 0; offset = bytes.indexOf('PRIVATE KEY', offset + 1)) {
    if (KEY_BODY.test(toByteString(bytes.subarray(offset, offset + 400)))) return true;
  }
  return NON_PEM_KEY_HEADER.test(toByteString(bytes.subarray(0, 300)));
}

/** True if `bytes` are a private key file, as opposed to source code or configuration that embeds a key. */
export function isPrivateKeyFile(bytes: Buffer): boolean {
  const head = toByteString(bytes.subarray(0, 300));
  return (
    NON_PEM_KEY_HEADER.test(head) || (/^\s*(?:-----BEGIN |Bag Attributes)/.test(head) && containsPrivateKey(bytes))
  );
}

const CONFIG_PATH =
  /\.(ya?ml|json[c5l]?|toml|ini|cfg|cnf|conf|config|properties|xml|plist|hcl|log|http|har)(\.(bak|old|orig|local))?$/i;
/** In a translation file, the value of `password` is a label. */
const TRANSLATION_PATH =
  /(^|[/\\])(locales?|i18n|l10n|langs?|translations?|messages|values(-[\w-]+)?)[/\\]|(^|[/\\])messages[\w-]*\.properties$/i;

/** True if `path` is a configuration or log file, in which detected secrets are masked. */
export const isConfigFile = (path: string) => CONFIG_PATH.test(path) && !TRANSLATION_PATH.test(path);

/** Shared by all files, so that masks can be compared between files and between the two sides of a diff. */
export const fileMasks = new MaskTable();

/**
 * Masks the detected secrets of a configuration file, or the private keys of any other file. Line numbers are always
 * preserved, and offsets are preserved unless `isConfigFile(path)`.
 */
export function maskEmbeddedSecrets(path: string, text: string): string {
  return isConfigFile(path) ? redactSecrets(text, fileMasks).text : maskPrivateKeys(text);
}
