import { CtxosError } from '../../platform/index.ts';
import { countMasks, decodeNormalizedText, findSecrets } from '../../text/index.ts';
import { isCredentialFile } from '../index/credentials.ts';
import { isSecretFile } from '../source-text.ts';
import { type FileChange, toFileChanges } from './file-change.ts';
import type { StagedChanges } from './staged-changes.ts';

function writesMaskAsValue({ path, movedFrom = path, before, after }: FileChange): boolean {
  if (!after?.bytes.includes('[REDACTED')) return false;
  const [oldText, newText] = [before ? decodeNormalizedText(before.bytes) : '', decodeNormalizedText(after.bytes)];
  if (countMasks(newText) <= countMasks(oldText)) return false;
  if (isCredentialFile(path) || isCredentialFile(movedFrom)) return true;
  // Other files can contain a mask as ordinary text, so only one that replaces a secret counts.
  if (!before || !isSecretFile(movedFrom, before.bytes)) return false;
  return findSecrets(oldText).some(({ start, end }) => !newText.includes(oldText.slice(start, end)));
}

/** Throws if `staged` would write a mask from a reply in place of the secret that it hides. */
export function assertNoMasksWritten(staged: StagedChanges): void {
  const change = toFileChanges(staged.listTransitions(), staged.moves).find(writesMaskAsValue);
  if (!change) return;
  throw new CtxosError(
    'credential_file',
    `Cannot write [REDACTED] to ${change.path}: it is a mask, not the real value. Use find and replace on unmasked text, or append.`,
  );
}
