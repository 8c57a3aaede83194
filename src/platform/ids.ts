import { hash, randomBytes } from 'node:crypto';

export function computeSha256(data: string | Uint8Array): string {
  return hash('sha256', data);
}

// Crockford's base 32: no i, l, o or u, which are easily misread.
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';

/** Generates an id of `prefix` and `length` random characters, such as `m_3kq9x2ab`. */
export function generateId(prefix: string, length = 8): string {
  return `${prefix}_${Array.from(randomBytes(length), (byte) => ALPHABET[byte % ALPHABET.length]).join('')}`;
}
