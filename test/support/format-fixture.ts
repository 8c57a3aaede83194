import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { createTempDirectory } from './project.ts';

/** Extracts the fixture and returns its directory, which contains `shop/`, `home/`, `bundle.zip` and `hub.db`. */
export function extractFormatFixture() {
  const directory = createTempDirectory();
  execFileSync('tar', ['-xzf', join(import.meta.dirname, '../fixtures/format-1/data.tar.gz'), '-C', directory]);
  return directory;
}
