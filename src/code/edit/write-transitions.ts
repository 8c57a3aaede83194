import {
  accessSync,
  chmodSync,
  constants,
  mkdirSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { CtxosError, getErrorCode, writeAtomic } from '../../platform/index.ts';
import { type FileEntry, type FileTransition, hasSameContent, lstatIfExists, readFileEntry } from './file-entry.ts';

/** Returns true if replacing the file by `rename` would break its hard links or change its owner. */
export function requiresInPlaceWrite(absolutePath: string): boolean {
  const stats = lstatIfExists(absolutePath);
  return stats !== undefined && (stats.nlink > 1 || stats.uid !== (process.getuid?.() ?? stats.uid));
}

function removeEntry(absolutePath: string, { kind }: FileEntry): void {
  try {
    (kind === 'folder' ? rmdirSync : unlinkSync)(absolutePath);
  } catch (error) {
    // A directory that contains files from outside this change is not removed.
    if (getErrorCode(error) !== 'ENOTEMPTY') throw error;
  }
}

function writeEntry(absolutePath: string, { kind, bytes, mode }: FileEntry): void {
  if (kind === 'link') symlinkSync(bytes, absolutePath);
  else if (kind === 'folder') mkdirSync(absolutePath, { recursive: true, mode });
  else if (!requiresInPlaceWrite(absolutePath)) writeAtomic(absolutePath, bytes, { mode });
  else {
    writeFileSync(absolutePath, bytes, { flush: true });
    if (mode !== undefined && mode !== (lstatIfExists(absolutePath)?.mode ?? 0) % 0o10000)
      chmodSync(absolutePath, mode);
  }
}

/** Throws if a path differs from its `before` entry or is not writable. Call it before the first write. */
export function assertWritable(root: string, transitions: readonly FileTransition[]): void {
  for (const { path, before, after } of transitions) {
    const absolutePath = join(root, path);
    if (!hasSameContent(readFileEntry(absolutePath, path), before))
      throw new CtxosError('conflict', `${path} was modified concurrently. Inspect it and try again.`);
    if (before?.kind === 'file' && after) accessSync(absolutePath, constants.W_OK);
  }
}

/** Removes children before their directories, then writes directories before their children. */
export function writeTransitions(root: string, transitions: readonly FileTransition[]): void {
  const outermostFirst = transitions.toSorted((a, b) => a.path.length - b.path.length);
  for (const { path, before, after } of outermostFirst.toReversed()) {
    if (before && (before.kind !== after?.kind || before.kind === 'link')) removeEntry(join(root, path), before);
  }
  for (const { path, after } of outermostFirst) {
    if (after) writeEntry(join(root, path), after);
  }
}
