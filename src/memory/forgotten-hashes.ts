import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertSupportedVersion, ensurePrivateDirectory, getHomePath } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import type { Base } from '../workspace/index.ts';
import { hashNormalizedText, type Memory } from './memory.ts';

const FORMAT_VERSION = 1;
const FILE_NAME = 'forgotten-memories.txt';

/** Returns the ids and text hashes of forgotten memories, which an import or a sync must not recreate. */
export function readForgottenHashes(base: Base): Set<string> {
  const hashes = [base.sharedDir, getHomePath()].flatMap((directory) => {
    const lines = readText(join(directory, FILE_NAME))?.split('\n') ?? [];
    for (const line of lines)
      assertSupportedVersion(join(directory, FILE_NAME), Number(line.split(' ')[0]) || FORMAT_VERSION, FORMAT_VERSION);
    return lines.flatMap((line) => line.split(' ').slice(1));
  });
  return new Set(hashes);
}

export function markForgotten(base: Base, { id, text, scope }: Memory): void {
  const directory = ensurePrivateDirectory(scope === 'base' ? base.sharedDir : getHomePath());
  appendFileSync(join(directory, FILE_NAME), `${FORMAT_VERSION} ${id} ${hashNormalizedText(text)}\n`, { flush: true });
}
