import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MarkdownDocument } from '../text/index.ts';
import {
  type Base,
  createOriginResolver,
  markTrusted,
  type OperationContext,
  withNamedLock,
  writeStoreFile,
} from '../workspace/index.ts';
import { CORE_FILE_TEMPLATES, CORE_FILES, type CoreFile } from './core-file-templates.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';

/** Writes `document` to the store file `name`. It stays trusted only if `source`, where its text came from, is too. */
export type SaveStoreMarkdown = (name: string, document: MarkdownDocument, source?: string) => void;

/**
 * Runs `callback` under the core files' lock. It must be synchronous, to minimize the window in which a manual edit
 * could be overwritten.
 */
export async function withCoreFilesLock<T>(base: Base, callback: (save: SaveStoreMarkdown) => T): Promise<T> {
  const getOrigin = await createOriginResolver(base);
  const save: SaveStoreMarkdown = (name, document, source = name) => {
    // Editing an untrusted file must not make its existing content trusted.
    const isTrusted = [name, source].every(
      (file) => !existsSync(join(base.storeDir, file)) || getOrigin(file) === 'own',
    );
    writeStoreFile(base, name, document.bytes);
    if (isTrusted) markTrusted(base, name, document);
  };
  return withNamedLock({ base }, 'coreFiles', () => callback(save));
}

/** Throws if the memory policy denies the caller `action` on the core file `name`. */
export const assertCoreFileAccess = (context: OperationContext, name: CoreFile, action: 'read' | 'write') =>
  context.services.assertStoreFileAccess(context, join(context.base.storeDir, name), action);

/** Reads the core file `name`, or returns its template if the file is missing or empty. */
export function openCoreFile(base: Base, name: CoreFile): MarkdownDocument {
  const document = readStoreMarkdown(base, name);
  return document?.lines.length ? document : MarkdownDocument.fromText(CORE_FILE_TEMPLATES[name]);
}

/** Creates each missing core file from its template. */
export function createMissingCoreFiles(base: Base, save: SaveStoreMarkdown): void {
  for (const name of CORE_FILES) {
    if (!existsSync(join(base.storeDir, name))) save(name, MarkdownDocument.fromText(CORE_FILE_TEMPLATES[name]));
  }
}

/** Acquires the lock and runs `createMissingCoreFiles`. */
export function createCoreFiles(base: Base): Promise<void> {
  return withCoreFilesLock(base, (save) => createMissingCoreFiles(base, save));
}
