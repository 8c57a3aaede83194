import { CtxosError, compileGlob, shouldYield, yieldToEventLoop } from '../../platform/index.ts';
import { formatCount, isBinary } from '../../text/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { decodeSourceText, isSecretFile } from '../source-text.ts';
import type { Edit } from './edit.ts';
import type { SplicedFile } from './edit-reports.ts';
import { compileFindPattern, findRegexSplices } from './regex-replace.ts';
import type { StagedChanges } from './staged-changes.ts';

const GLOB_TIMEOUT_MS = 30_000;

/**
 * Finds every match of `edit.find` in the files that match `glob` and that git does not ignore, as earlier edits left
 * them. `skippedPaths` are the binary, oversized and credential files, and the symbolic links.
 */
export async function findGlobMatches(
  index: CodeIndex,
  staged: StagedChanges,
  glob: string,
  { find = '', replace = '', regex }: Edit,
): Promise<{ files: SplicedFile[]; skippedPaths: string[] }> {
  const pattern = compileFindPattern(regex ? find : RegExp.escape(find.replaceAll('\r\n', '\n')));
  const template = regex ? replace : replace.replaceAll('\r\n', '\n').replaceAll('$', '$$$$');
  const findSplices = (path: string, text: string) =>
    findRegexSplices({ path, text, start: 0, end: text.length }, pattern, template);
  const loadedPaths = new Set(staged.listLoadedPaths());
  const paths = [...new Set([...index.files.keys(), ...loadedPaths])]
    .filter(compileGlob(glob))
    .filter((path) => !loadedPaths.has(path) || (staged.get(path)?.kind ?? 'folder') !== 'folder')
    .sort();
  if (paths.length === 0) throw new CtxosError('not_found', `${glob} matches no file, or git ignores them all.`);

  const deadline = performance.now() + GLOB_TIMEOUT_MS;
  const files: SplicedFile[] = [];
  const skippedPaths: string[] = [];
  for (const path of paths) {
    if (shouldYield()) await yieldToEventLoop();
    if (performance.now() > deadline)
      throw new CtxosError('slow_pattern', `The search of ${glob} timed out at ${path}. Narrow path or find.`);
    if (!loadedPaths.has(path)) {
      // Only files with a match are staged, since a change is limited in the paths that it loads.
      const text = index.readText(path);
      if (text === undefined) skippedPaths.push(path);
      if (text === undefined || findSplices(path, text.replaceAll('\r\n', '\n')).length === 0) continue;
    }
    const entry = staged.get(path);
    if (entry?.kind !== 'file' || isBinary(entry.bytes) || isSecretFile(path, entry.bytes)) {
      skippedPaths.push(path);
      continue;
    }
    const splices = findSplices(path, decodeSourceText(path, entry.bytes));
    if (splices.length > 0) files.push({ path, entry, splices });
  }
  if (files.length > 0) return { files, skippedPaths };
  const searchedFiles = formatCount(paths.length - skippedPaths.length, 'text file');
  throw new CtxosError('no_match', `find does not match in the ${searchedFiles} of ${glob}.`);
}
