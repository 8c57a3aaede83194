// Locates the multi-line constructs that a boundary between two chunks of a stream would split.
import type { Secret } from './secret.ts';

/** An upper bound, in characters, on a secret and the prefix that identifies it. */
export const MAX_SECRET_LENGTH = 17_000;
/** Covers a name and the fields between it and its value. */
const MIN_CONTEXT_LENGTH = 1000;
const MAX_CONTEXT_LENGTH = 65_536;
const SECRET_KIND = /\bkind"?: ?["']?Secret\b/g;
const TRAILING_VALUE_FIELD = /(?:- |\{\s*)"?value"?: [^\n]+\n[^\n]*$/;

/**
 * Returns the offset from which `text` cannot be classified until more of the stream arrives, or its length. That is an
 * unterminated private key, a manifest whose `kind` follows its data, or a value whose name follows it.
 */
export function findUndecidedOffset(text: string): number {
  const offsets = [text.length];
  const tailStart = Math.max(0, text.length - MAX_SECRET_LENGTH);
  if (text.includes('PRIVATE KEY', tailStart)) {
    const header = [...text.slice(tailStart).matchAll(/-----BEGIN [A-Z ]{0,20}PRIVATE KEY/g)].at(-1);
    if (header && !/-----END .*\r*\n/.test(text.slice(tailStart + header.index)))
      offsets.push(tailStart + header.index);
  }
  const manifestTail = text.slice(-MAX_CONTEXT_LENGTH);
  const manifest = manifestTail.includes('apiVersion')
    ? manifestTail.slice(manifestTail.lastIndexOf('apiVersion'))
    : '';
  if (/^apiVersion"?: "?v1"?,?\r?\n/.test(manifest) && !/\bkind"?: .*\r*\n/.test(manifest))
    offsets.push(text.length - manifest.length);
  const valueField = TRAILING_VALUE_FIELD.exec(text.slice(-MIN_CONTEXT_LENGTH))?.[0];
  if (valueField) offsets.push(text.length - valueField.length);
  return Math.min(...offsets);
}

/** Returns the end of `text` that can identify a secret in the next chunk. `secrets` are those found in `text`. */
export function getTrailingContext(text: string, secrets: readonly Secret[]): string {
  let start = Math.max(0, text.length - MIN_CONTEXT_LENGTH);
  const lastSecret = secrets.at(-1);
  if (lastSecret && lastSecret.end > start) start = Math.min(start, lastSecret.contextStart);
  const tailStart = Math.max(0, text.length - MAX_SECRET_LENGTH);
  const kind = text.includes('Secret', tailStart) ? [...text.slice(tailStart).matchAll(SECRET_KIND)].at(-1) : undefined;
  if (kind) start = Math.min(start, tailStart + kind.index);
  return text.slice(
    Math.max(text.lastIndexOf('\n', start) + 1, start - MIN_CONTEXT_LENGTH, text.length - MAX_CONTEXT_LENGTH),
  );
}
