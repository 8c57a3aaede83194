import { assertSupportedVersion, CtxosError, getErrorMessage } from '../platform/index.ts';
import { readText } from './text-file.ts';

/** Reads a JSON file that ctxos wrote. Throws `newer_format` if its `version` exceeds `supportedVersion`. */
export function readVersionedJson<T extends { version: number }>(
  path: string,
  supportedVersion: number,
): T | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  let value: T;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new CtxosError('damaged_file', `${path} is not valid JSON (${getErrorMessage(error)}). Repair or remove it.`);
  }
  assertSupportedVersion(path, value.version, supportedVersion);
  return value;
}
