// Rewrites the imports that a change's moves would break.
import { posix } from 'node:path';
import { shouldYield, yieldToEventLoop } from '../../platform/index.ts';
import { loadGrammar } from '../languages/grammar.ts';
import { detectGrammar } from '../languages/registry.ts';
import { getModuleSystem } from '../references/modules/index.ts';
import { javascriptModuleSystem } from '../references/modules/javascript.ts';
import { rewriteJavaScriptSpecifiers } from '../references/modules/javascript-moves.ts';
import { pythonModuleSystem } from '../references/modules/python.ts';
import { rewritePythonImports } from '../references/modules/python-moves.ts';
import type { Importer, Relocation } from '../references/modules/relocation.ts';
import { findInnermostNode } from '../references/rename-matches.ts';
import { SourceFile } from '../references/syntax-tree.ts';
import { decodeSourceText, findLineEnd, findLineStart } from '../source-text.ts';
import type { SplicedFile } from './edit-reports.ts';
import type { Splice } from './splice.ts';
import type { StagedProject } from './staged-project.ts';

/** A file or directory that an edit moved to `to`, or deleted. */
export interface VacatedPath {
  readonly from: string;
  readonly to?: string | undefined;
}

/** Above this many names, testing every file is faster than looking up each name. */
const MAX_LOOKED_UP_NAMES = 200;
const DIRECTORY_MODULE = /(^|\/)(index|__init__|mod)(\.d)?\.\w+$/;

export function createRelocation(project: StagedProject, vacatedPaths: readonly VacatedPath[]): Relocation {
  const { index, staged } = project;
  const newPaths = new Set(staged.moves.values());
  const files = project.listPaths().map((path) => {
    const newFile = { path, size: 0, hash: '', searchable: true, length: 0, minified: false };
    return [path, (!project.changedPaths.has(path) && index.files.get(path)) || newFile] as const;
  });
  const mapDirectory = (path: string, { from, to }: VacatedPath) =>
    to !== undefined && `${path}/`.startsWith(`${from}/`) ? to + path.slice(from.length) : path;
  return {
    oldIndex: index,
    newIndex: { ...index, files: new Map(files), readText: (path) => project.readText(path) },
    mapPath(path) {
      // A new file at the old path, such as a re-export, keeps the importers.
      if (project.hasFile(path) && !newPaths.has(path)) return path;
      return staged.moves.get(path) ?? vacatedPaths.reduce(mapDirectory, path);
    },
  };
}

/** Lists the files that may import one of `oldPaths`, or that moved themselves. */
export function listPossibleImporters(project: StagedProject, oldPaths: readonly string[]): Importer[] {
  const oldPathByNewPath = new Map([...project.staged.moves].map(([from, to]) => [to, from]));
  const getStem = (path: string) => posix.basename(path).replace(/(?<=.)\..*/, '');
  const directories = oldPaths.flatMap((path) =>
    DIRECTORY_MODULE.test(path) || path.endsWith('.go') ? posix.dirname(path) : [],
  );
  const names = new Set([...oldPaths, ...directories].map(getStem));
  const isInDirectory = (path: string) =>
    directories.some((directory) => directory === '.' || path.startsWith(`${directory}/`));
  const paths =
    names.size > MAX_LOOKED_UP_NAMES
      ? project.listPaths()
      : [
          ...project.findFilesMentioning(...names),
          ...(directories.length > 0 ? project.listPaths().filter(isInDirectory) : []),
        ];
  return [...new Set(paths)]
    .filter((path) => getModuleSystem(path, () => project.readText(path)))
    .map((newPath) => ({ newPath, oldPath: oldPathByNewPath.get(newPath) ?? newPath }));
}

async function parseSourceFile(path: string, text: string): Promise<SourceFile | undefined> {
  const grammar = detectGrammar(path, text);
  return (
    grammar && (await loadGrammar(grammar)).withSyntaxTree(text, (tree) => new SourceFile(path, text, grammar, tree))
  );
}

async function createImportSplices(relocation: Relocation, importer: Importer, text: string): Promise<Splice[]> {
  const moduleSystem = getModuleSystem(importer.newPath, text);
  if (moduleSystem === pythonModuleSystem) {
    const file = await parseSourceFile(importer.newPath, text);
    return file ? rewritePythonImports(relocation, importer, file) : [];
  }
  const splices =
    moduleSystem === javascriptModuleSystem ? rewriteJavaScriptSpecifiers(relocation, importer, text) : [];
  const file = splices.length > 0 ? await parseSourceFile(importer.newPath, text) : undefined;
  return splices.filter(({ keywordStart }) => !file || !/string/.test(findInnermostNode(file, keywordStart).type));
}

export async function findImportRewrites(project: StagedProject, vacatedPaths: readonly VacatedPath[]) {
  const { staged, index } = project;
  const relocation = createRelocation(project, vacatedPaths);
  const files: SplicedFile[] = [];
  for (const importer of listPossibleImporters(project, [...staged.moves.keys()])) {
    if (shouldYield()) await yieldToEventLoop();
    const { oldPath, newPath } = importer;
    const text = project.readText(newPath) ?? '';
    const originalText = index.readText(oldPath)?.replaceAll('\r\n', '\n') ?? '';
    // In a moved file, a line that the change itself wrote already refers to the new location.
    const splices = (await createImportSplices(relocation, importer, text)).filter(
      ({ start }) => oldPath === newPath || originalText.includes(getSpecifierContext(text, start)),
    );
    const entry = splices.length > 0 ? staged.get(newPath) : undefined;
    if (entry?.kind === 'file' && decodeSourceText(newPath, entry.bytes).length === text.length)
      files.push({ path: newPath, entry, splices });
  }
  return files;
}

/** Returns the run of non-space characters at `offset`, with the character before it. */
function getSpecifierContext(text: string, offset: number): string {
  const start = Math.max(findLineStart(text, offset), offset - 1);
  return /^.?[^\s,]*/.exec(text.slice(start, findLineEnd(text, offset)))?.[0] ?? '';
}
