import { lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { CtxosError, getErrorCode } from '../../platform/index.ts';
import { assertFileSizeAllowed } from '../source-text.ts';

/** A file, symbolic link or directory. `bytes` is a file's content or a link's target. The journal stores `kind`. */
export interface FileEntry {
  readonly kind: 'file' | 'link' | 'folder';
  readonly bytes: Buffer;
  /** Permission bits. Undefined for a new entry, to which the umask applies. */
  readonly mode?: number;
}

/** The entry at `path` before and after a change. Either is undefined if the path does not exist in that state. */
export interface FileTransition {
  readonly path: string;
  readonly before?: FileEntry;
  readonly after?: FileEntry;
}

export const DIRECTORY_ENTRY: FileEntry = { kind: 'folder', bytes: Buffer.alloc(0) };

export function lstatIfExists(absolutePath: string): Stats | undefined {
  try {
    return lstatSync(absolutePath, { throwIfNoEntry: false });
  } catch (error) {
    if (getErrorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function readFileEntry(absolutePath: string, path: string): FileEntry | undefined {
  const stats = lstatIfExists(absolutePath);
  if (!stats) return undefined;
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { ...DIRECTORY_ENTRY, mode };
  if (stats.isSymbolicLink()) return { kind: 'link', bytes: readlinkSync(absolutePath, 'buffer') };
  if (!stats.isFile()) throw new CtxosError('bad_path', `${path} is a device, socket or pipe, not a file.`);
  assertFileSizeAllowed(path, stats.size);
  return { kind: 'file', bytes: readFileSync(absolutePath), mode };
}

export function hasSameContent(a: FileEntry | undefined, b: FileEntry | undefined): boolean {
  return a && b ? a.kind === b.kind && a.bytes.equals(b.bytes) : a === b;
}

export function invertTransitions(transitions: readonly FileTransition[]): FileTransition[] {
  return transitions.map(({ path, before, after }) => ({ path, before: after, after: before }));
}
