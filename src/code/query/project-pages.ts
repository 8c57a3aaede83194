// The project files that the app displays.
import { readFileSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { CtxosError, ignoreAccessErrors, listDirectory } from '../../platform/index.ts';
import type { Base, OperationContext } from '../../workspace/index.ts';
import { resolveProjectPath } from '../targets/project-path.ts';
import { getContextIndex, readMaskedText } from '../targets/resolve-targets.ts';

/** The entry names of a directory, with those that are `directories`, or the text of a file. */
export type ProjectPage =
  { entries: string[]; directories: string[]; text?: undefined } | { text: string; entries?: undefined };

/** MIME subtypes by file extension. */
const IMAGE_SUBTYPES: Record<string, string> = {
  png: 'png',
  jpg: 'jpeg',
  jpeg: 'jpeg',
  gif: 'gif',
  webp: 'webp',
  avif: 'avif',
  svg: 'svg+xml',
};
const MAX_IMAGE_BYTES = 10 * 2 ** 20;
const MAX_PAGE_LENGTH = 1_000_000;

/** Lists the Markdown README files, shallowest first. */
export async function listReadmePaths(context: OperationContext): Promise<string[]> {
  return (await getContextIndex(context)).searchable
    .map(({ path }) => path)
    .filter((path) => /(^|\/)readme[^/]*\.(md|markdown)$/i.test(path))
    .sort((a, b) => a.split('/').length - b.split('/').length || a.length - b.length || (a < b ? -1 : 1));
}

export function readProjectPage(context: OperationContext, inputPath: string): ProjectPage {
  const { path, absolute } = resolveProjectPath(context.base, inputPath);
  const entries = ignoreAccessErrors(() => statSync(absolute).isDirectory() && listDirectory(absolute));
  if (entries) {
    const visibleEntries = entries.filter(({ name }) => name !== '.git');
    return {
      entries: visibleEntries.map(({ name }) => name),
      directories: visibleEntries.flatMap((entry) => (entry.isDirectory() ? entry.name : [])),
    };
  }
  const text = readMaskedText(context, path);
  if (text.length > MAX_PAGE_LENGTH) throw new CtxosError('too_large', `${path} is over 1 MB. Open it in an editor.`);
  return { text };
}

export function readImageDataUrl(base: Base, inputPath: string): string {
  const { absolute } = resolveProjectPath(base, inputPath);
  const subtype = IMAGE_SUBTYPES[extname(absolute).slice(1).toLowerCase()];
  const stats = statSync(absolute);
  if (!subtype || !stats.isFile() || stats.size > MAX_IMAGE_BYTES)
    throw new CtxosError('bad_input', `${inputPath} is not an image of at most 10 MB.`);
  return `data:image/${subtype};base64,${readFileSync(absolute, 'base64')}`;
}
