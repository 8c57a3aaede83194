// Finds what a verify command itself rewrote, so that `autoRevert` can revert it without reverting anyone else's edit.
import { join } from 'node:path';
import { ignoreErrors } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { getTreeManifest } from '../index/working-tree.ts';
import { type FileEntry, type FileTransition, lstatIfExists, readFileEntry } from './file-entry.ts';

const MAX_FILE_BYTES = 2 ** 20;
const MAX_SNAPSHOT_BYTES = 128 * 2 ** 20;

/** The content of files before a command ran, by path. */
export type FileSnapshot = ReadonlyMap<string, FileEntry>;

export interface VerifyCommand {
  readonly command: string;
  /** Taken only if the command is known to rewrite source files. */
  readonly snapshot: FileSnapshot | undefined;
}

const readRegularFile = (root: string, path: string) =>
  lstatIfExists(join(root, path))?.isFile() ? ignoreErrors(() => readFileEntry(join(root, path), path)) : undefined;

/** Reads the files of the working tree, up to `MAX_FILE_BYTES` each and `MAX_SNAPSHOT_BYTES` in total. */
export async function takeFileSnapshot(context: OperationContext): Promise<FileSnapshot> {
  const { root } = context.base;
  const snapshot = new Map<string, FileEntry>();
  let totalBytes = 0;
  for (const path of (await getTreeManifest(context.base, context)).files.keys()) {
    const size = lstatIfExists(join(root, path))?.size ?? 0;
    const entry = size <= Math.min(MAX_FILE_BYTES, MAX_SNAPSHOT_BYTES - totalBytes) && readRegularFile(root, path);
    if (!entry) continue;
    snapshot.set(path, entry);
    totalBytes += size;
  }
  return snapshot;
}

/** Removes what formatters add or remove: whitespace, quotes, parentheses, commas and semicolons. */
const stripFormatting = ({ bytes }: FileEntry) => bytes.toString('latin1').replace(/[\s'"(),;]+/g, '');

/**
 * Lists the modifications since `written` that are attributed to the command. In a file of the change, that is any
 * modification by a rewriting command, and reformatting by any other. In another file, it is reformatting by a rewriting
 * command, or any modification of a file that such a command names.
 */
export function findCommandRewrites(
  root: string,
  written: readonly FileTransition[],
  { command, snapshot }: VerifyCommand,
): FileTransition[] {
  const writtenEntries = new Map(written.flatMap(({ path, after }) => (after?.kind === 'file' ? [[path, after]] : [])));
  const commandWords = new Set(command.split(/[\s'";&|()]+/));
  return [...new Map([...(snapshot ?? []), ...writtenEntries])].flatMap(([path, before]) => {
    const after = readRegularFile(root, path);
    if (!after || after.bytes.equals(before.bytes)) return [];
    const isTargeted = snapshot !== undefined && (writtenEntries.has(path) || commandWords.has(path));
    return isTargeted || stripFormatting(before) === stripFormatting(after) ? { path, before, after } : [];
  });
}
