import { isUtf8 } from 'node:buffer';
import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { CtxosError, followLinks, toCtxosError } from '../platform/index.ts';

const MAX_CONFIG_MB = 64;

/**
 * Reads `path` including its BOM, or returns undefined if it is missing. Only UTF-8 is accepted, so writes are
 * lossless.
 */
export function readEditorConfig(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new CtxosError('bad_config', 'is not a file');
  if (stats.size > MAX_CONFIG_MB * 2 ** 20) throw new CtxosError('bad_config', `is larger than ${MAX_CONFIG_MB} MB`);
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new CtxosError('bad_config', 'is not saved as UTF-8');
  return bytes.toString();
}

export const withoutBom = (text = '') => text.replace(/^\ufeff/, '');

export function editConfigText(text: string | undefined, edit: (text: string) => string): string {
  return (text?.startsWith('\ufeff') ? '\ufeff' : '') + edit(withoutBom(text));
}

/** Throws if `path` is read-only. The check is explicit because an atomic rename ignores the target's mode. */
export function assertConfigWritable(path: string): void {
  const realPath = followLinks(path);
  const mode = statSync(realPath, { throwIfNoEntry: false })?.mode ?? 0o600;
  if (!(mode & 0o200)) throw new CtxosError('bad_config', 'is read-only');
  let directory = dirname(realPath);
  while (!existsSync(directory)) directory = dirname(directory);
  accessSync(directory, constants.W_OK);
}

/** Formats `error` as a sentence about `path`. The message of a `bad_config` error is a predicate without a subject. */
export function formatConfigError(path: string, error: unknown): string {
  if (error instanceof RangeError) return `${path} is nested too deeply.`;
  const { code, message } = toCtxosError(error);
  return code === 'bad_config' ? `${path} ${message}.` : `${path}: ${message}`;
}
