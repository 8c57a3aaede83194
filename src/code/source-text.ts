import { CtxosError } from '../platform/index.ts';
import { decodeNormalizedText, maskCredentialFile } from '../text/index.ts';
import {
  fileMasks,
  isConfigFile,
  isCredentialFile,
  isPrivateKeyFile,
  maskEmbeddedSecrets,
} from './index/credentials.ts';
import { isNotebookPath, renderNotebook } from './languages/notebook.ts';
import type { Declaration } from './languages/parse-result.ts';

/** An inclusive range of 1-based line numbers. */
export interface LineSpan {
  readonly first: number;
  readonly last: number;
}

export const containsSpan = (outer: LineSpan, inner: LineSpan) =>
  outer.first <= inner.first && inner.last <= outer.last;

export const overlapsSpan = (a: LineSpan, b: LineSpan) => a.first <= b.last && b.first <= a.last;

export const MAX_FILE_BYTES = 32 * 2 ** 20;

export function assertFileSizeAllowed(path: string, size: number): void {
  if (size <= MAX_FILE_BYTES) return;
  throw new CtxosError(
    'too_large',
    `${path} exceeds the limit of ${MAX_FILE_BYTES / 2 ** 20} MB. Run a command with verify instead.`,
  );
}

/** Returns the text that replies show and edits address: `decodeNormalizedText`, or the cells of a notebook. */
export function decodeSourceText(path: string, bytes: Buffer): string {
  const text = decodeNormalizedText(bytes);
  return isNotebookPath(path) ? renderNotebook(text) : text;
}

function maskFileText(path: string, bytes: Buffer, text: string): string {
  const isCredential = isCredentialFile(path) || isPrivateKeyFile(bytes);
  return isCredential ? maskCredentialFile(text, fileMasks) : maskEmbeddedSecrets(path, text);
}

/** True if the file is shown masked, so a message must not quote its raw text. */
export function isSecretFile(path: string, bytes: Buffer): boolean {
  const text = decodeNormalizedText(bytes);
  return isCredentialFile(path) || maskFileText(path, bytes, text) !== text;
}

/** `decodeSourceText`, with secrets masked. `otherPath` is the other path of a moved file, whose rules also apply. */
export function decodeMaskedText(path: string, bytes: Buffer, otherPath = path): string {
  const isOtherStricter = isCredentialFile(otherPath) || (!isCredentialFile(path) && isConfigFile(otherPath));
  return maskFileText(isOtherStricter ? otherPath : path, bytes, decodeSourceText(path, bytes));
}

export const findLineStart = (text: string, offset: number) =>
  offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;

export function findLineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}

export function getLineNumberAt(text: string, offset: number): number {
  let line = 1;
  for (
    let newlineOffset = text.indexOf('\n');
    newlineOffset >= 0 && newlineOffset < offset;
    newlineOffset = text.indexOf('\n', newlineOffset + 1)
  )
    line++;
  return line;
}

export const getIndent = (line: string) => line.slice(0, line.search(/[^ \t]|$/));

export function formatLineRange(first: number, last: number): string {
  return `${first}-${last}`;
}

export function formatLocation(path: string, { firstLine, lastLine }: Declaration): string {
  return `${path}:${formatLineRange(firstLine, lastLine)}`;
}
