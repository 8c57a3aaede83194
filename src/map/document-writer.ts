// Writes document files. The caller must hold the map lock.

import { isUtf8 } from 'node:buffer';
import { CtxosError, readIfExists, writeAtomic } from '../platform/index.ts';
import { getStorePath, isRepositoryText, type OperationContext, writeStoreFile } from '../workspace/index.ts';
import {
  applyDocumentChanges,
  type DocumentChanges,
  findUnusedDocumentPath,
  getDefaultDocumentStatus,
  type MapDocument,
  parseMapDocument,
} from './documents.ts';

export async function createDocument(
  context: OperationContext,
  fields: DocumentChanges & { kind: string; title: string },
): Promise<MapDocument> {
  const { kind, title, status = getDefaultDocumentStatus(kind), ...rest } = fields;
  const file = findUnusedDocumentPath(context.base, title);
  await context.services.assertStoreFileAccess(context, `${context.base.storeDir}/${file}`, 'write');
  const source = applyDocumentChanges(file, '', { kind, title, status, ...rest });
  writeStoreFile(context.base, file, source);
  return parseMapDocument(file, source);
}

export async function saveDocument(
  context: OperationContext,
  document: MapDocument,
  changes: DocumentChanges,
): Promise<MapDocument> {
  const { base } = context;
  const { file, problem } = document;
  if (problem) throw new CtxosError('damaged_file', problem);
  const path = getStorePath(base, file);
  await context.services.assertStoreFileAccess(context, path, 'write');
  const bytes = readIfExists(path) ?? Buffer.alloc(0);
  if (!isUtf8(bytes)) throw new CtxosError('damaged_file', `${file} is not valid UTF-8. Convert it to UTF-8 first.`);
  const text = bytes.toString();
  const byteOrderMark = text.startsWith('\ufeff') ? '\ufeff' : '';
  const source = applyDocumentChanges(file, text.slice(byteOrderMark.length), changes);
  // `writeStoreFile` also writes the backup that marks a file as trusted. Editing only the front matter of an untrusted
  // file must not do that.
  if (changes.body === undefined && (await isRepositoryText(base, file))) writeAtomic(path, byteOrderMark + source);
  else writeStoreFile(base, file, byteOrderMark + source);
  return parseMapDocument(file, source);
}
