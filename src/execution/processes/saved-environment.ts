// The environment of a hosted process, kept for a restart. It can contain secrets, so it is encrypted with the user's key.
import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import { CtxosError, readIfExists, signData, writeAtomic } from '../../platform/index.ts';

const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Ed25519 signatures are deterministic, and no receipt or bundle signs this message. */
const deriveKey = () => hash('sha256', signData('ctxos process environment key').signature, 'buffer');

export function saveProcessEnvironment(path: string, env: NodeJS.ProcessEnv): void {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, deriveKey(), iv);
  const ciphertext = Buffer.concat([cipher.update(JSON.stringify(env)), cipher.final()]);
  writeAtomic(path, Buffer.concat([iv, cipher.getAuthTag(), ciphertext]), { mode: 0o600 });
}

/** Returns undefined if there is no file at `path`. Throws `not_kept` if it cannot be decrypted. */
export function readProcessEnvironment(path: string): NodeJS.ProcessEnv | undefined {
  const bytes = readIfExists(path);
  if (!bytes) return undefined;
  try {
    const decipher = createDecipheriv(CIPHER, deriveKey(), bytes.subarray(0, IV_BYTES));
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    return JSON.parse(
      Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString(),
    );
  } catch {
    throw new CtxosError(
      'not_kept',
      'Cannot restart the process: its saved environment cannot be decrypted. Use process.stop, then process.start.',
    );
  }
}
