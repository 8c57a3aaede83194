// The revoked tokens that this machine has seen. They are outside the database, so restoring it does not undo them.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensurePrivateDirectory } from '../src/platform/home.ts';
import { ignoreErrors } from '../src/platform/ignore-errors.ts';
import type { RevocationLog } from './storage.ts';

/** `directory` has an empty file for each proof. Write errors are ignored, so a read-only host can run a hub. */
export const createRevocationLog = (directory: string): RevocationLog => ({
  has: (proof) => existsSync(join(directory, proof)),
  add: (proof) =>
    void ignoreErrors(() => writeFileSync(join(ensurePrivateDirectory(directory), proof), '', { flush: true })),
});
