import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { assertSupportedVersion, CtxosError, ignoreErrors } from '../platform/index.ts';
import { MarkdownDocument } from '../text/index.ts';
import { type Base, getPersonName, getStorePath, hasStore } from '../workspace/index.ts';
import { CORE_FILE_FORMAT_VERSION } from './core-file-templates.ts';
import { getPersonalStatePath, listPersonalStatePaths, StateDocument } from './state-document.ts';

const MAX_FILE_BYTES = 16 * 2 ** 20;
const MAX_TEAMMATE_BYTES = 2 ** 16;

function readRawText(base: Base, name: string, headBytes?: number): string | undefined {
  if (!hasStore(base)) return undefined;
  const path = getStorePath(base, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new CtxosError('damaged_file', `${path} is not a file. Rename or remove it.`);
  if (!headBytes && stats.size > MAX_FILE_BYTES) {
    throw new CtxosError(
      'too_large',
      `${path} exceeds ${MAX_FILE_BYTES / 2 ** 20} MB. Move its older content to another file.`,
    );
  }
  const bytes = Buffer.allocUnsafe(Math.min(stats.size + 4096, headBytes ?? Infinity));
  const descriptor = openSync(path, 'r');
  let raw: string;
  try {
    raw = bytes.toString('latin1', 0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
  if (raw.includes('\0')) throw new CtxosError('damaged_file', `${path} is UTF-16 or binary. Save it as UTF-8.`);
  assertSupportedVersion(
    path,
    Number(raw.match(/^<!-- ctxos format (\d+)/m)?.[1] ?? CORE_FILE_FORMAT_VERSION),
    CORE_FILE_FORMAT_VERSION,
  );
  return raw;
}

/**
 * Reads the store's Markdown file `name`, or returns undefined if it is missing. With `headBytes`, only that many bytes
 * are read, and the result must not be written back.
 */
export function readStoreMarkdown(base: Base, name: string, headBytes?: number): MarkdownDocument | undefined {
  const raw = readRawText(base, name, headBytes);
  const personalPaths = name === 'STATE.md' ? listPersonalStatePaths(base) : [];
  if (personalPaths.length === 0) return raw === undefined ? undefined : new MarkdownDocument(raw);
  const ownPath = getPersonalStatePath(getPersonName(base));
  const readTeammates = () => {
    const documents = new Map<string, MarkdownDocument>();
    for (const path of personalPaths.filter((other) => other.normalize('NFC') !== ownPath))
      ignoreErrors(() => documents.set(path, new MarkdownDocument(readRawText(base, path, MAX_TEAMMATE_BYTES) ?? '')));
    return documents;
  };
  return new StateDocument(raw ?? '', { ownPath, own: readStoreMarkdown(base, ownPath, headBytes), readTeammates });
}
