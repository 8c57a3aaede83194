import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { isCredentialFile } from '../code/index.ts';
import { ignoreAccessErrors, listDirectory, memoize } from '../platform/index.ts';
import {
  decodeText,
  findCredentialFileSecrets,
  findSecrets,
  getNameStrength,
  isPlaceholder,
  isRandomToken,
  MaskTable,
  mergeSecrets,
  type Secret,
  splitLines,
} from '../text/index.ts';

const MAX_CREDENTIAL_FILE_BYTES = 2 ** 20;
/** Each known secret costs one search of the output. */
const MAX_SECRETS_PER_FILE = 200;
const MIN_SECRET_LENGTH = 6;
const MAX_CACHED_VALUES = 500;
const MAX_PREFIX_LENGTH = 100;
const PUBLIC_NAME = /public|publishable|(?:id|sha|commit|version|hash|host|name|bucket|ur[il])$/i;

/** A value to mask wherever it occurs, or only after `prefix`, the start of its line in a credential file. */
export type KnownSecret = string | { readonly prefix: string; readonly value: string };

interface CredentialFile {
  readonly path: string;
  readonly text: string;
  /** The spans that a read of the file masks. */
  readonly secrets: readonly Secret[];
}

function readCredentialFile(path: string): CredentialFile {
  const stats = ignoreAccessErrors(() => statSync(path));
  const bytes =
    stats?.isFile() && stats.size < MAX_CREDENTIAL_FILE_BYTES
      ? ignoreAccessErrors(() => readFileSync(path))
      : undefined;
  const text = bytes ? decodeText(bytes) : '';
  return { path, text, secrets: findCredentialFileSecrets(text) };
}

/** Lists the credential files in `directory`, and those that `command` names relative to it. */
function listCredentialPaths(command: string, directory: string): string[] {
  const fileNames = (ignoreAccessErrors(() => listDirectory(directory)) ?? []).map(({ name }) => name);
  const commandPaths = command.split(/[\s"'<>|;&=()]+/).filter((word) => word.length < 256);
  return [
    ...fileNames.filter(isCredentialFile).map((name) => join(directory, name)),
    ...commandPaths.filter(isCredentialFile).map((path) => resolve(directory, path)),
  ];
}

const getValues = (text: string, secrets: readonly Secret[]) => secrets.map(({ start, end }) => text.slice(start, end));

/** The environment is scanned for every command and every stored text, and rarely changes. */
const findEmbeddedSecrets = memoize(MAX_CACHED_VALUES, (value) => getValues(value, findSecrets(value)));

function extractVariableSecrets([name, value = '']: [string, string | undefined]): string[] {
  const strength = getNameStrength(name);
  const isSecret = strength === 'weak' ? isRandomToken(value, 10) : strength !== undefined;
  return isSecret ? [value] : findEmbeddedSecrets(value);
}

/** Extracts the detected secrets of a credential file, and its random values under any name that is not public. */
function extractFileSecrets({ path, text, secrets }: CredentialFile): string[] {
  const randomSecrets = secrets.filter(
    ({ name = '', start, end }) => !PUBLIC_NAME.test(name) && isRandomToken(text.slice(start, end), 12),
  );
  const variables = /\.env[^/\\]*$/.test(path) ? Object.entries(parseEnv(text)) : [];
  const values = [
    ...variables.flatMap(extractVariableSecrets),
    ...getValues(text, [...findSecrets(text), ...randomSecrets]),
  ];
  return [...new Set(values)].slice(0, MAX_SECRETS_PER_FILE);
}

/** A value such as `swordfish` could be ordinary output, but not after the start of its own line. */
function extractMaskedEntries({ text, secrets }: CredentialFile) {
  return secrets.slice(0, MAX_SECRETS_PER_FILE).flatMap(({ start, end }) => {
    const prefix = text
      .slice(Math.max(text.lastIndexOf('\n', start) + 1, start - MAX_PREFIX_LENGTH), start)
      .trimStart();
    return /\w/.test(prefix) && end - start >= MIN_SECRET_LENGTH ? { prefix, value: text.slice(start, end) } : [];
  });
}

// Excludes short words, small numbers and paths: masking every `postgres` would corrupt ordinary output.
const isDistinctive = (value: string) =>
  value.length >= MIN_SECRET_LENGTH &&
  !/^(?:[a-z]{1,12}|\d{1,7}|[~.]*\/[\w.-]+\/[\w./-]*|-----.*)$/.test(value) &&
  !isPlaceholder(value);

/** Collects secrets from `command`, `env` and credential files. Printed alone, they would match no pattern. */
export function collectKnownSecrets(
  command: string,
  env: NodeJS.ProcessEnv,
  directories: readonly string[],
): KnownSecret[] {
  const paths = new Set(directories.flatMap((directory) => listCredentialPaths(command, directory)));
  const files = [...paths].map(readCredentialFile);
  const values = [
    ...getValues(command, findSecrets(command)),
    ...Object.entries(env).flatMap(extractVariableSecrets),
    ...files.flatMap(extractFileSecrets),
  ];
  const distinctiveValues = new Set(
    values
      .flatMap((value) => splitLines(value))
      .map((line) => line.trim())
      .filter(isDistinctive),
  );
  const entries = files
    .flatMap(extractMaskedEntries)
    .filter(({ value }) => !distinctiveValues.has(value) && !isPlaceholder(value));
  return [...distinctiveValues, ...entries];
}

function findKnownSecrets(text: string, knownSecrets: readonly KnownSecret[]): Secret[] {
  const secrets: Secret[] = [];
  for (const secret of knownSecrets) {
    const { prefix, value } = typeof secret === 'string' ? { prefix: '', value: secret } : secret;
    const entry = prefix + value;
    for (let start = text.indexOf(entry); start >= 0; start = text.indexOf(entry, start + entry.length))
      secrets.push({
        kind: 'known secret',
        start: start + prefix.length,
        end: start + entry.length,
        contextStart: start,
      });
  }
  return secrets;
}

/** Returns the detected secrets in `text` and the occurrences of `knownSecrets`, sorted and non-overlapping. */
export const findOutputSecrets = (text: string, knownSecrets: readonly KnownSecret[]): Secret[] =>
  mergeSecrets(findSecrets(text).concat(findKnownSecrets(text, knownSecrets)));

/** Masks the occurrences of `knownSecrets` that `redactSecrets` would miss. It reports the others with their names. */
export function maskUnlabelledSecrets(text: string, knownSecrets: readonly KnownSecret[], masks: MaskTable) {
  const occurrences = mergeSecrets(findKnownSecrets(text, knownSecrets));
  const detected = occurrences.length > 0 ? findSecrets(text) : [];
  const unlabelled = occurrences.filter(
    ({ start, end }) => !detected.some((span) => span.start <= start && end <= span.end),
  );
  return { text: masks.maskSpans(text, unlabelled), count: unlabelled.length };
}

export function maskSecrets(text: string, knownSecrets: readonly KnownSecret[], masks = new MaskTable()): string {
  return masks.maskSpans(text, findOutputSecrets(text, knownSecrets));
}
