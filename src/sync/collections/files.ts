// Syncs the core files, the journal archive, the documents and each person's state.
import { isUtf8 } from 'node:buffer';
import { withMapLock } from '../../map/index.ts';
import { assertSupportedVersion, listFilesRecursive, readIfExists } from '../../platform/index.ts';
import {
  CORE_FILE_FORMAT_VERSION,
  CORE_FILE_TEMPLATES,
  CORE_FILES,
  type CoreFile,
  isPersonalStatePath,
  mergeStoreMarkdown,
  withCoreFilesLock,
  withDigest,
} from '../../session/index.ts';
import { MarkdownDocument, mergeLines, redactSecrets } from '../../text/index.ts';
import {
  type Base,
  getStorePath,
  hasStore,
  markFromHub,
  matchesBackup,
  removeStoreFile,
  writeStoreFile,
} from '../../workspace/index.ts';
import type { LocalValue, SyncCollection, ValueResolver } from '../collection.ts';
import type { Replica } from '../replica.ts';

// Rejects dot files, `..`, and names that Windows interprets as a drive, an alternate data stream or a device.
const SAFE_SEGMENT_PATTERN = /^(?!\.|(con|prn|aux|nul|com\d|lpt\d)(\.|$))[^\\:*?"<>|\p{Cc}]{1,200}(?<![. ])$/iu;

/** A personal state file's key is its path, in a collection of its own, which a client that predates it ignores. */
export const pathToKey = (path: string) => (isPersonalStatePath(path) ? path : `file/${path}`);
const keyToPath = (key: string) => key.replace(/^file\//, '');
const isCoreFilePath = (path: string): path is CoreFile => Object.hasOwn(CORE_FILE_TEMPLATES, path);
const isDocumentPath = (path: string) => path.startsWith('docs/');
const isSharedPath = (path: string) =>
  isCoreFilePath(path) ||
  (/^((docs|journal)\/.+|state\/[^/]+)\.md$/i.test(path) &&
    !/\.local\.md$/i.test(path) &&
    path.split('/').every((segment) => SAFE_SEGMENT_PATTERN.test(segment)));

const normalizeText = (text: string) => text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');

/** Returns the form that is pushed: secrets are masked, and the digest is omitted because each member generates it. */
export function toSharedText(path: string, text: string): string {
  const content =
    path === 'MEMORY.md'
      ? withDigest(MarkdownDocument.fromText(normalizeText(text)), []).bytes.toString()
      : normalizeText(text);
  return `${redactSecrets(content).text.trimEnd()}\n`;
}

export function createFileCollection(
  base: Base,
  replica: Replica,
  problems: Set<string>,
  name: 'file' | 'state',
): SyncCollection {
  const isOwnPath = (path: string) => isSharedPath(path) && pathToKey(path).startsWith(`${name}/`);

  /** Returns undefined if the file is missing, and false if it is not UTF-8 text. */
  function readUtf8File(path: string): string | false | undefined {
    const bytes = readIfExists(getStorePath(base, path));
    if (!bytes || (isUtf8(bytes) && !bytes.includes(0))) return bytes?.toString();
    problems.add(`${path} does not sync: it is not UTF-8. Save it as UTF-8.`);
    return false;
  }

  function toSharedValue(path: string, text: string | undefined): LocalValue {
    if (text === undefined) return replica.listRemovals().includes(pathToKey(path)) ? null : undefined;
    const shared = toSharedText(path, text);
    // An unmodified template counts as missing, because ctxos creates one in place of a missing core file.
    return isCoreFilePath(path) && shared === CORE_FILE_TEMPLATES[path] ? undefined : shared;
  }

  function applyValue(key: string, resolveValue: ValueResolver): void {
    const path = keyToPath(key);
    const text = isOwnPath(path) && readUtf8File(path);
    if (text === false) return;
    const ours = toSharedValue(path, text);
    const value = resolveValue(key, ours);
    if (value === ours || value === undefined) return;
    if (value === null) {
      if (isDocumentPath(path)) removeStoreFile(base, path);
      return;
    }
    // Preserves what `toSharedText` omits from the local file: secrets, the digest, the BOM and CRLF line endings.
    const mergedText = text
      ? mergeLines(toSharedText(path, text), normalizeText(text), value, ({ theirs }) => theirs)
      : value;
    const outputText = toSharedText(path, mergedText) === toSharedText(path, value) ? mergedText : value;
    if (!isDocumentPath(path)) markFromHub(base, path);
    writeStoreFile(
      base,
      path,
      (text?.match(/^\ufeff/)?.[0] ?? '') + (text?.includes('\r\n') ? outputText.replaceAll('\n', '\r\n') : outputText),
    );
  }

  return {
    name,
    async read() {
      const values = new Map<string, string | null>();
      const nestedPaths = hasStore(base)
        ? (name === 'state' ? ['state/'] : ['docs/', 'journal/']).flatMap((directory) =>
            listFilesRecursive(`${base.storeDir}/${directory}`).map((path) => directory + path),
          )
        : [];
      const removedPaths = replica
        .listRemovals()
        .filter((key) => key.startsWith('file/'))
        .map(keyToPath);
      for (const path of [...CORE_FILES, ...nestedPaths, ...removedPaths].filter(isOwnPath)) {
        const text = readUtf8File(path);
        const value = text === false ? undefined : toSharedValue(path, text);
        if (value !== undefined) values.set(pathToKey(path), value);
      }
      return values;
    },
    validate(key, body) {
      if (!isOwnPath(keyToPath(key))) throw new Error(`${key} is not a shared file.`);
      assertSupportedVersion(
        key,
        Number(body.match(/^<!-- ctxos format (\d+)/m)?.[1] ?? CORE_FILE_FORMAT_VERSION),
        CORE_FILE_FORMAT_VERSION,
      );
    },
    async update(keys, resolveValue) {
      if (keys.length === 0) return;
      await withMapLock(base, () =>
        withCoreFilesLock(base, () => {
          for (const key of keys) applyValue(key, resolveValue);
        }),
      );
    },
    merge: (key, ancestor, ours, theirs) => mergeStoreMarkdown(keyToPath(key), ancestor, ours, theirs),
    files: {
      getPath: keyToPath,
      isOwnPath: (path) => name === 'file' && isDocumentPath(path),
      parse: async (path, text) => new Map([[pathToKey(path), toSharedText(path, text)]]),
      // An earlier version of a core file is backed up again when git checks it out.
      isLastWrite: (path, text) => isDocumentPath(path) && matchesBackup(base, path, Buffer.from(text)),
    },
  };
}
