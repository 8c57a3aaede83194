import { ARTIFACTS_DIRECTORY, isLocalPath, OBJECTS_DIRECTORY, redactArtifactBytes } from '../memory/index.ts';
import { withDigest } from '../session/index.ts';
import { MarkdownDocument, toByteString } from '../text/index.ts';
import { isPortablePath } from './bundle/read.ts';

/** Returns whether the store file `path` is copied as a plain file: it is no memory, artifact or machine-local file. */
export function isPortableStoreFile(path: string): boolean {
  const [topDirectory = ''] = path.toLowerCase().split('/');
  return (
    isPortablePath(path) &&
    !isLocalPath(path) &&
    ![OBJECTS_DIRECTORY, ARTIFACTS_DIRECTORY, 'blackboard.md'].includes(topDirectory)
  );
}

/** Redacts secrets, and removes the digest from MEMORY.md, since it would reveal facts that a filter excluded. */
export function sanitizeForTransfer(path: string, bytes: Buffer): { bytes: Buffer; secrets: number } {
  return redactArtifactBytes(
    path === 'MEMORY.md' ? withDigest(new MarkdownDocument(toByteString(bytes)), []).bytes : bytes,
  );
}
