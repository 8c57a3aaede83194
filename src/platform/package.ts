import { fileURLToPath } from 'node:url';
import manifest from '../../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

/**
 * Returns the absolute path of `path` in dist/. This module is two directories deep both as source and when
 * bundled.
 */
export function getDistPath(path: string): string {
  return fileURLToPath(new URL(`../../dist/${path}`, import.meta.url));
}
