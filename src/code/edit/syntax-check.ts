import { isBinary, splitLines } from '../../text/index.ts';
import { findSyntaxErrors } from '../languages/parse.ts';
import { decodeSourceText, isSecretFile } from '../source-text.ts';
import type { FileChange } from './file-change.ts';

export interface NewSyntaxError {
  readonly path: string;
  readonly line: number;
  readonly column: number;
  /** Undefined for a credential file, whose content must not be shown. */
  readonly detail?: { readonly message: string; readonly lineText: string };
}

const MAX_REPORTED_ERRORS = 2;

/** Finds the syntax errors that a change introduces. Existing ones are ignored, since a grammar can reject valid code. */
export async function findNewSyntaxErrors({ path, before, after }: FileChange): Promise<NewSyntaxError[]> {
  if (after?.kind !== 'file' || isBinary(after.bytes) || before?.bytes.equals(after.bytes)) return [];
  const text = decodeSourceText(path, after.bytes);
  const errors = await findSyntaxErrors(path, text);
  if (errors.length === 0) return [];

  const [lines, oldText] = [splitLines(text), before ? decodeSourceText(path, before.bytes) : ''];
  const oldLines = splitLines(oldText);
  const unmatchedOldErrors = before ? await findSyntaxErrors(path, oldText) : [];
  const consumeOldError = (isSame: (oldError: (typeof errors)[number]) => boolean) => {
    const index = unmatchedOldErrors.findIndex(isSame);
    return index >= 0 && unmatchedOldErrors.splice(index, 1).length > 0;
  };
  // An existing error is matched by the text of its line or, if that line was edited, by its message.
  const newErrors = errors
    .filter(({ line }) => !consumeOldError((oldError) => oldLines[oldError.line - 1] === lines[line - 1]))
    .filter(({ message }) => !consumeOldError((oldError) => oldError.message === message));
  return newErrors.slice(0, MAX_REPORTED_ERRORS).map(({ line, column, message }) => ({
    path,
    line,
    column,
    detail: isSecretFile(path, after.bytes) ? undefined : { message, lineText: lines[line - 1] ?? '' },
  }));
}
