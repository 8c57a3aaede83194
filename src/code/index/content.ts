import { createHash, hash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readlinkSync, readSync } from 'node:fs';
import { ignoreAccessErrors, shouldYield, yieldToEventLoop } from '../../platform/index.ts';
import { decodeText, isBinary } from '../../text/index.ts';
import { isNotebookPath, renderNotebook } from '../languages/notebook.ts';
import { isPrivateKeyFile, maskEmbeddedSecrets } from './credentials.ts';

export const MAX_TEXT_BYTES = 10 * 2 ** 20;
const HASH_LENGTH = 32;
/** As in git, a NUL byte within this many leading bytes marks a file as binary. */
const _BINARY_PROBE_BYTES = 8000;
// The file may have been replaced by a symbolic link or a FIFO since it was listed.
const REGULAR_FILE_OPEN_FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

const sharedBuffer = Buffer.allocUnsafeSlow(2 ** 20);

/** The first 192 bits of SHA-256. */
export function hashContent(content: string | Uint8Array): string {
  return hash('sha256', content, 'base64url').slice(0, HASH_LENGTH);
}

/**
 * Reads a file into a buffer that the next read overwrites. Returns undefined if the file is missing, unreadable or
 * larger than `MAX_TEXT_BYTES`.
 */
export function readIntoSharedBuffer(path: string): Buffer | undefined {
  const descriptor = ignoreAccessErrors(() => openSync(path, REGULAR_FILE_OPEN_FLAGS));
  if (descriptor === undefined) return undefined;
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.size > MAX_TEXT_BYTES) return undefined;
    const buffer = stats.size <= sharedBuffer.length ? sharedBuffer : Buffer.allocUnsafeSlow(stats.size);
    let length = 0;
    for (let bytesRead = 1; bytesRead > 0 && length < stats.size; length += bytesRead) {
      bytesRead = readSync(descriptor, buffer, length, stats.size - length, length);
    }
    return buffer.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

/** Hashes a file of any size, or the target path if `isLink`. Returns undefined if `path` is unreadable. */
export async function hashFileContent(path: string, isLink: boolean): Promise<string | undefined> {
  if (isLink) return ignoreAccessErrors(() => hashContent(readlinkSync(path)));
  const bytes = readIntoSharedBuffer(path);
  if (bytes) return hashContent(bytes);
  const descriptor = ignoreAccessErrors(() => openSync(path, REGULAR_FILE_OPEN_FLAGS));
  if (descriptor === undefined) return undefined;
  try {
    if (!fstatSync(descriptor).isFile()) return undefined;
    const digest = createHash('sha256');
    for (
      let bytesRead = readSync(descriptor, sharedBuffer);
      bytesRead > 0;
      bytesRead = readSync(descriptor, sharedBuffer)
    ) {
      digest.update(sharedBuffer.subarray(0, bytesRead));
      if (shouldYield()) await yieldToEventLoop();
    }
    return digest.digest('base64url').slice(0, HASH_LENGTH);
  } finally {
    closeSync(descriptor);
  }
}

export function isSearchableText(bytes: Buffer): boolean {
  return !isBinary(bytes) && !isPrivateKeyFile(bytes);
}

export interface HashedSource {
  readonly text: string;
  readonly hash: string;
}

/** Reads, masks and hashes the file at `path`. Returns undefined if it is unreadable or not searchable. */
export function readSource(path: string): HashedSource | undefined {
  const bytes = readIntoSharedBuffer(path);
  if (!bytes || !isSearchableText(bytes)) return undefined;
  const text = isNotebookPath(path) ? renderNotebook(decodeText(bytes)) : decodeText(bytes);
  return { text: maskEmbeddedSecrets(path, text), hash: hashContent(bytes) };
}
