/** A half-open range of character offsets. */
export interface TextSpan {
  readonly start: number;
  readonly end: number;
}

/** Describes a masked value without revealing it. */
export interface SecretLabel {
  readonly kind: string;
  /** The variable, key or option that holds the value, if it has one. */
  readonly name?: string;
}

/** The span of a secret value. Each line of a multi-line value is masked separately, which preserves line numbers. */
export interface Secret extends SecretLabel, TextSpan {
  /** The offset of the text that identifies the value as a secret, such as its name. */
  readonly contextStart: number;
}

/** Sorts `secrets` by offset and merges overlapping spans. A merged span has the label of its first part. */
export function mergeSecrets(secrets: readonly Secret[]): Secret[] {
  const merged: Secret[] = [];
  for (const secret of secrets.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const previous = merged.at(-1);
    if (!previous || secret.start >= previous.end) merged.push(secret);
    else if (secret.end > previous.end) merged[merged.length - 1] = { ...previous, end: secret.end };
  }
  return merged;
}

/** Matches the sticky `pattern` at `offset`. */
export function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** Returns the text between the start of the line and `offset`, limited to the last `maxLength` characters. */
export function getLinePrefix(text: string, offset: number, maxLength = 160): string {
  const prefix = text.slice(Math.max(0, offset - maxLength), offset);
  return prefix.slice(prefix.lastIndexOf('\n') + 1);
}
