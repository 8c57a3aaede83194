import { isSecretName, redactSecrets, type SecretLabel } from '../text/index.ts';
import type { Memory } from './memory.ts';

/** Redacts every string in `value`. Each is scanned with its key, since `password: x` is what identifies x as a secret. */
function redactRecursively(value: unknown, labels: SecretLabel[], key = ''): unknown {
  if (typeof value === 'string') {
    const prefix = key && `${key}: `;
    // The value is also scanned alone, since the prefix hides that it starts a line.
    const unprefixed = redactSecrets(value);
    const prefixed = prefix && isSecretName(key) ? redactSecrets(prefix + unprefixed.text) : undefined;
    labels.push(...unprefixed.labels, ...(prefixed?.labels ?? []));
    return prefixed?.text.startsWith(prefix) ? prefixed.text.slice(prefix.length) : unprefixed.text;
  }
  if (Array.isArray(value)) return value.map((item) => redactRecursively(item, labels, key));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, redactRecursively(item, labels, name)]));
}

export interface RedactedMemory<M extends Memory> {
  readonly memory: M;
  /** The number of redactions. */
  readonly secrets: number;
  readonly labels: readonly SecretLabel[];
}

/** Redacts the free-text fields of `memory`. */
export function redactMemory<M extends Memory>(memory: M): RedactedMemory<M> {
  const labels: SecretLabel[] = [];
  const { text, title, tags, sources, extra } = memory;
  const definedFields = Object.entries({ text, title, tags, sources, extra }).filter(
    ([, value]) => value !== undefined,
  );
  const redacted = Object.fromEntries(definedFields.map(([name, value]) => [name, redactRecursively(value, labels)]));
  return { memory: { ...memory, ...redacted }, secrets: labels.length, labels };
}
