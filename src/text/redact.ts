import { findCommandLineSecrets } from './redaction/command-lines.ts';
import { findCredentialValues } from './redaction/credential-file.ts';
import { KeywordIndex } from './redaction/keyword-index.ts';
import { findKubernetesSecrets } from './redaction/kubernetes.ts';
import { MaskTable } from './redaction/mask-table.ts';
import { findNamedValues } from './redaction/named-values/scan.ts';
import { findPrivateKeys } from './redaction/private-keys.ts';
import { isRandomToken } from './redaction/randomness.ts';
import { mergeSecrets, type Secret, type SecretLabel } from './redaction/secret.ts';
import { findStatementSecrets } from './redaction/statements.ts';
import { findTokens } from './redaction/tokens.ts';
import { findUrlSecrets } from './redaction/urls.ts';

export interface RedactionResult {
  readonly text: string;
  readonly count: number;
  readonly labels: readonly SecretLabel[];
}

/** If two detectors report the same span, the earlier one labels it. */
const DETECTORS = [
  findPrivateKeys,
  findNamedValues,
  findTokens,
  findUrlSecrets,
  findCommandLineSecrets,
  findStatementSecrets,
  findKubernetesSecrets,
];

/** Returns the secrets in `text`, sorted and non-overlapping. */
export function findSecrets(text: string): Secret[] {
  const keywords = new KeywordIndex(text);
  return mergeSecrets(DETECTORS.flatMap((detect) => detect(text, keywords)));
}

/** Omits a name that could itself be part of a secret. */
const toLabel = ({ kind, name }: Secret): SecretLabel => (name && !isRandomToken(name, 16) ? { kind, name } : { kind });

/**
 * Masks the secrets in `text`. Source code such as `const token = lexer.next()` is unchanged. Without `masks`, the
 * result depends only on `text`, so every machine stores the same redacted text.
 */
export function redactSecrets(text: string, masks?: MaskTable): RedactionResult {
  const secrets = findSecrets(text);
  if (secrets.length === 0) return { text, count: 0, labels: [] };
  return {
    text: (masks ?? new MaskTable()).maskSpans(text, secrets),
    count: secrets.length,
    labels: secrets.map(toLabel),
  };
}

/** Returns every value of a credential file that is not known to be harmless, sorted and non-overlapping. */
export function findCredentialFileSecrets(text: string): Secret[] {
  const secrets = findSecrets(text);
  return mergeSecrets([...secrets, ...findCredentialValues(text, secrets)]);
}

/** Masks a `.env`, key or other credential file. Names, line numbers and harmless values such as a port are preserved. */
export function maskCredentialFile(text: string, masks = new MaskTable()): string {
  return masks.maskSpans(text, findCredentialFileSecrets(text));
}
