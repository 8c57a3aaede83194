// The conversions between bytes and text.
import { isUtf8 } from 'node:buffer';
import { readIfExists } from '../platform/index.ts';

const utf8 = new TextDecoder();

/** Decodes UTF-8 for reading, without a byte order mark. It is lossy: to write back, use `transformTextBytes`. */
export function decodeText(bytes: Uint8Array): string {
  return utf8.decode(bytes);
}

/** `decodeText` with every CRLF replaced by LF: the form that replies show and that edits address. */
export function decodeNormalizedText(bytes: Uint8Array): string {
  return decodeText(bytes).replaceAll('\r\n', '\n');
}

/** Reads and decodes the file at `path`. Returns undefined if it does not exist. */
export function readText(path: string): string | undefined {
  const bytes = readIfExists(path);
  return bytes && decodeText(bytes);
}

/** Git's heuristic: a NUL byte within the first 8,000 bytes. */
export const isBinary = (bytes: Uint8Array) => bytes.subarray(0, 8000).includes(0);

/** Maps each byte to one character (Latin-1), so that string operations preserve bytes in any encoding. */
export const toByteString = (bytes: Buffer): string => bytes.toString('latin1');

/** The inverse of `toByteString`. */
export const fromByteString = (text: string): Buffer => Buffer.from(text, 'latin1');

/** Applies `transform` to the text of `bytes`. Bytes that it does not change survive, whatever their encoding. */
export function transformTextBytes(bytes: Buffer, transform: (text: string) => string): Buffer {
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  return Buffer.from(transform(bytes.toString(encoding)), encoding);
}

/** Splits at LF or CRLF. A final line end starts no further line, and an empty text has no lines. */
export function splitLines(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}
