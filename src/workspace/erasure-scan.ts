import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { ignoreAccessErrors } from '../platform/index.ts';
import type { Erasure } from './erasable.ts';

const CHUNK_BYTES = 4 * 2 ** 20;
/** Consecutive chunks overlap, so that a phrase on a chunk boundary is found. */
const OVERLAP_BYTES = 64 * 2 ** 10;
const DATABASE_FILE_PATTERN = /\.(db|sqlite)$/;

let sharedBuffer: Buffer | undefined;

// Closing any descriptor of a file releases this process's SQLite locks on it, so these are never closed.
const databaseDescriptors = new Map<string, number>();

function openDescriptor(path: string): number {
  const cachedDescriptor = databaseDescriptors.get(path);
  if (cachedDescriptor !== undefined && fstatSync(cachedDescriptor).ino === statSync(path).ino) return cachedDescriptor;
  if (cachedDescriptor !== undefined) closeSync(cachedDescriptor);
  databaseDescriptors.delete(path);
  const descriptor = openSync(path, 'r');
  if (DATABASE_FILE_PATTERN.test(path)) databaseDescriptors.set(path, descriptor);
  return descriptor;
}

/** Returns whether the bytes of the file at `path`, of any size or format, contain a phrase of `erasure`. */
export function fileMatchesErasure(path: string, erasure: Erasure): boolean {
  if (erasure.phrases.length === 0) return false;
  const descriptor = ignoreAccessErrors(() => openDescriptor(path));
  if (descriptor === undefined) return false;
  sharedBuffer ??= Buffer.allocUnsafe(CHUNK_BYTES);
  const chunkBuffer = sharedBuffer;
  try {
    for (let start = 0; ; start += CHUNK_BYTES - OVERLAP_BYTES) {
      const length = readSync(descriptor, chunkBuffer, 0, CHUNK_BYTES, start);
      const bytes = chunkBuffer.toString('latin1', 0, length);
      if (erasure.mayMatch(bytes)) {
        const text = chunkBuffer.toString('utf8', 0, length);
        if (erasure.matches(text) || (text.includes('\ufffd') && erasure.matches(bytes))) return true;
      }
      if (length < CHUNK_BYTES) return false;
    }
  } finally {
    if (!databaseDescriptors.has(path)) closeSync(descriptor);
  }
}
