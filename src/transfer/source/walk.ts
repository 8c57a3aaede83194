import { existsSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import {
  getErrorCode,
  isWithin,
  resolveContainedPath,
  runGit,
  toPosix,
  type WalkEntry,
  walkDirectory,
} from '../../platform/index.ts';

// These directories are often git-ignored, but contain the files that an import or audit looks for.
const CONTEXT_DIRECTORY =
  /(^|\/)(\.(agent-context|agents|claude|clinerules|codex|cursor|devin|gemini|github|serena|windsurf)|memory-bank)\//;

async function listIgnoredDirectories(root: string): Promise<Set<string>> {
  if (!existsSync(join(root, '.git'))) return new Set();
  const listing = await runGit(root, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  return new Set(listing?.split('\0').filter((path) => path.endsWith('/') && !CONTEXT_DIRECTORY.test(path)));
}

export interface SourceListing {
  /** Relative to the root, in breadth-first order. */
  readonly files: string[];
  /** Maps each symbolic link to its target, for targets that are files inside the root. */
  readonly links: Map<string, string>;
  readonly linksOut: string[];
}

/** Lists the files under `root`, except `node_modules`, `.git` and git-ignored directories. */
export async function walkSourceDirectory(root: string): Promise<SourceListing> {
  const ignoredDirectories = await listIgnoredDirectories(root);
  const sourceListing: SourceListing = { files: [], links: new Map(), linksOut: [] };
  const recordSymlink = (path: string) => {
    try {
      const { absolute } = resolveContainedPath(root, path);
      if (statSync(absolute).isFile() && isWithin(root, absolute)) {
        sourceListing.links.set(path, toPosix(relative(root, absolute)));
      }
    } catch (error) {
      if (getErrorCode(error) === 'outside_base') sourceListing.linksOut.push(path);
    }
  };
  const exclude = ({ path, dirent }: WalkEntry) =>
    ['.git', 'node_modules'].includes(dirent.name) ||
    path === '.claude/worktrees' ||
    (dirent.isDirectory() && ignoredDirectories.has(`${path}/`));
  for (const { path, dirent } of walkDirectory(root, { exclude })) {
    if (dirent.isSymbolicLink()) recordSymlink(path);
    else if (dirent.isFile()) sourceListing.files.push(path);
  }
  return sourceListing;
}
