import { join, posix } from 'node:path';
import { CtxosError, listDirectory } from '../../platform/index.ts';
import type { Move } from '../../workspace/index.ts';
import {
  DIRECTORY_ENTRY,
  type FileEntry,
  type FileTransition,
  hasSameContent,
  lstatIfExists,
  readFileEntry,
} from './file-entry.ts';

const MAX_PATHS = 5000;
const MAX_BYTES = 256 * 2 ** 20;

/** An in-memory overlay of the working tree. Paths are relative to `root` and already resolved. */
export class StagedChanges {
  private readonly entriesByPath = new Map<string, { before?: FileEntry; after?: FileEntry }>();
  private bytesRead = 0;
  /** The final path of each moved file, by its original path. */
  readonly moves = new Map<string, string>();
  /** The symbol renames, in order. Their paths are those before `moves`. */
  readonly renames: Move[] = [];
  private readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  private loadEntry(path: string): { before?: FileEntry; after?: FileEntry } {
    const cached = this.entriesByPath.get(path);
    if (cached) return cached;
    const before = readFileEntry(join(this.root, path), path);
    this.bytesRead += before?.bytes.length ?? 0;
    if (this.entriesByPath.size >= MAX_PATHS || this.bytesRead > MAX_BYTES) {
      throw new CtxosError(
        'too_large',
        `A change is limited to ${MAX_PATHS} paths and ${MAX_BYTES / 2 ** 20} MB. Split it, or use a command.`,
      );
    }
    const sides = { before, after: before };
    this.entriesByPath.set(path, sides);
    return sides;
  }

  get(path: string): FileEntry | undefined {
    return this.loadEntry(path).after;
  }

  /** Returns the paths that were read or staged so far. */
  listLoadedPaths(): string[] {
    return [...this.entriesByPath.keys()];
  }

  /** Returns the entry on disk, ignoring staged changes. */
  getOriginal(path: string): FileEntry | undefined {
    return this.loadEntry(path).before;
  }

  set(path: string, entry: FileEntry | undefined): void {
    const parent = posix.dirname(path);
    if (entry && parent !== '.') {
      const parentEntry = this.get(parent);
      if (!parentEntry) this.set(parent, DIRECTORY_ENTRY);
      else if (parentEntry.kind !== 'folder')
        throw new CtxosError('bad_path', `Cannot create ${path}: ${parent} is not a directory.`);
    }
    this.loadEntry(path).after = entry;
  }

  /** Lists `path` and its descendants, parents first. */
  listSubtree(path: string): string[] {
    if (this.get(path)?.kind !== 'folder') return [path];
    const absolutePath = join(this.root, path);
    const diskPaths = lstatIfExists(absolutePath)?.isDirectory()
      ? listDirectory(absolutePath).map(({ name }) => `${path}/${name}`)
      : [];
    const stagedPaths = [...this.entriesByPath.keys()].filter((otherPath) => posix.dirname(otherPath) === path);
    const children = [...new Set([...diskPaths, ...stagedPaths])].filter((child) => this.get(child));
    return [path, ...children.flatMap((child) => this.listSubtree(child))];
  }

  /** Returns the path on disk of the file that is staged at `path`. */
  getOriginalPath(path: string): string {
    return [...this.moves].find(([, currentPath]) => currentPath === path)?.[0] ?? path;
  }

  /** Adds a move to `moves` without staging any content. Consecutive moves of one file are combined. */
  recordMove(from: string, to: string): void {
    const originalPath = this.getOriginalPath(from);
    if (this.getOriginal(originalPath)) this.moves.set(originalPath, to);
  }

  /** Adds a symbol rename to `renames`. `rename.from` is the file's staged path. */
  recordRename(rename: Move): void {
    const originalPath = this.getOriginalPath(rename.from);
    this.renames.push({ ...rename, from: originalPath, to: originalPath });
  }

  move(from: string, to: string): void {
    if (this.get(from)?.kind !== 'folder') this.recordMove(from, to);
    this.set(to, this.get(from));
    this.set(from, undefined);
  }

  listTransitions(): FileTransition[] {
    return [...this.entriesByPath]
      .filter(([, { before, after }]) => !hasSameContent(before, after))
      .map(([path, sides]) => ({ path, ...sides }));
  }
}
