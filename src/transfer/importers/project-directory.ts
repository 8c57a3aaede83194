import { join, parse, posix } from 'node:path';
import { ignoreErrors, listDirectory } from '../../platform/index.ts';
import { readText } from '../../text/index.ts';
import type { SourceEntry } from '../source/entry.ts';

const toSlug = (name: string) => name.replace(/[^a-zA-Z0-9]/g, '-');

/** Finds the directory under `parent` whose relative path has `slug`. Different paths can have the same slug. */
function findDirectoryBySlug(parent: string, slug: string): string | undefined {
  for (const entry of ignoreErrors(() => listDirectory(parent)) ?? []) {
    if (entry.isFile()) continue;
    // Cursor omits the hyphen for a leading dot.
    for (const name of new Set([toSlug(entry.name), toSlug(entry.name).replace(/^-+/, '')])) {
      if (name === slug) return join(parent, entry.name);
      const match =
        slug.startsWith(`${name}-`) && findDirectoryBySlug(join(parent, entry.name), slug.slice(name.length + 1));
      if (match) return match;
    }
  }
  return undefined;
}

function decodeProjectSlug(slug: string): string {
  const [, drive, rest = ''] = (process.platform === 'win32' && slug.match(/^([a-z])--?(.*)/i)) || [];
  const root = drive ? `${drive}:\\` : parse(process.cwd()).root;
  return findDirectoryBySlug(root, drive ? rest : slug.replace(/^-/, '')) ?? slug;
}

/**
 * Returns the project that an editor's history files `entry` under, for formats that state no working directory. If the
 * project's directory does not exist, the result may be the editor's name for it, which is not an absolute path.
 */
export function findProjectDirectory({ fullPath, diskPath }: SourceEntry): string | undefined {
  const slug = fullPath.match(/\/projects\/([^/]+)\/(?:memory\/[^/]+|agent-transcripts\/.+)$/)?.[1];
  if (slug) return decodeProjectSlug(slug);
  const [, geminiDirectory] = fullPath.match(/^(.*\/[^/]+)\/(?:chats\/.+|memory\/[^/]+)$/) ?? [];
  if (!geminiDirectory || !diskPath) return undefined;
  const projectRoot = ignoreErrors(() => readText(join(geminiDirectory, '.project_root'))?.trim());
  return projectRoot || (/\/\.gemini\/tmp\/[^/]+$/.test(geminiDirectory) ? posix.basename(geminiDirectory) : undefined);
}
