import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  sign as signWith,
  verify,
} from 'node:crypto';
import { linkSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { CtxosError, getErrorCode } from './errors.ts';
import { readIfExists, writeAtomic } from './fs.ts';
import { ensurePrivateDirectory, getHomePath } from './home.ts';

/** An Ed25519 signature and its 32-byte public key, both in base64url. */
export interface Signed {
  readonly signature: string;
  readonly publicKey: string;
}

const getKeyPath = () => getHomePath('keys', 'ed25519.pem');
const exportPublicKey = (key: KeyObject) => String(createPublicKey(key).export({ format: 'jwk' }).x);

function readKey(): KeyObject | undefined {
  const pem = readIfExists(getKeyPath());
  try {
    return pem === undefined ? undefined : createPrivateKey(pem);
  } catch {
    throw new CtxosError('damaged_file', `${getKeyPath()} is not a key. Restore it, or remove it to get a new one.`);
  }
}

function createKey(): KeyObject {
  const temporaryPath = `${getKeyPath()}.${process.pid}`;
  const { privateKey } = generateKeyPairSync('ed25519');
  ensurePrivateDirectory(dirname(temporaryPath));
  writeAtomic(temporaryPath, privateKey.export({ type: 'pkcs8', format: 'pem' }), { mode: 0o600 });
  try {
    // Unlike a rename, a link never replaces the key that another process made meanwhile.
    linkSync(temporaryPath, getKeyPath());
  } catch (error) {
    if (getErrorCode(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(temporaryPath);
  }
  return readKey() ?? privateKey;
}

/** Signs with the user's key, which is made on first use. */
export function signData(data: string | Uint8Array): Signed {
  const key = readKey() ?? createKey();
  return { signature: signWith(null, Buffer.from(data), key).toString('base64url'), publicKey: exportPublicKey(key) };
}

export function verifySignature(data: string | Uint8Array, signature: string, publicKey: string): boolean {
  try {
    const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: publicKey } });
    return verify(null, Buffer.from(data), key, Buffer.from(signature, 'base64url'));
  } catch {
    return false;
  }
}

/** Returns the user's public key in base64url, or undefined if no key has been created yet. */
export function getOwnPublicKey(): string | undefined {
  const key = readKey();
  return key && exportPublicKey(key);
}
