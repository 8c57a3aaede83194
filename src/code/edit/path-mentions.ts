// Finds the imports and other text that still refer to a path that a change moves or deletes.
import { posix } from 'node:path';
import { findSubmoduleFiles, locateModule, resolveImportedFiles } from '../references/modules/index.ts';
import type { Importer, Relocation } from '../references/modules/relocation.ts';
import { classifyByPath, findWordOffsets, type MatchKind } from '../references/rename-matches.ts';
import { findLineEnd, findLineStart } from '../source-text.ts';
import { createRelocation, listPossibleImporters, type VacatedPath } from './import-rewrites.ts';
import { createMentions, type Mention, sortMentions } from './mentions.ts';
import type { StagedProject } from './staged-project.ts';

export interface PathReport {
  readonly kind: 'path';
  readonly paths: readonly string[];
  /** `use` is an import that no longer resolves, or code that depends on its file's location. */
  readonly mentions: readonly Mention[];
}

/** Languages in which a file declares the package that its directory must match. */
const PACKAGE_FILE = /\.(java|kt|scala|php|go)$/;
const PACKAGE_DECLARATION = /^(package|namespace) /gm;
const LOCATION_DEPENDENT_CODE =
  /\b(__dirname|__file__|__DIR__|import\.meta\.(dirname|glob)|fileURLToPath\(|require\.context|import\(`\.|go:embed|BASH_SOURCE)/g;
const RELATIVE_PATH = /(?<![\w./-])\.\.?\/[\w./@-]+|(?<=\]\(|include_(?:str|bytes)!\(")[\w./-]+/g;
const EXTENSION = /(?<=[^/.])\.\w+$/;

const changesDirectory = (from: string, to: string) => posix.dirname(from) !== posix.dirname(to);

/** Returns the offsets of the imports that resolved before the change, and no longer reach the same file. */
async function findBrokenImports(project: StagedProject, relocation: Relocation, { oldPath, newPath }: Importer) {
  const { oldIndex, newIndex, mapPath } = relocation;
  const text = project.readText(newPath) ?? '';
  const lineOffsets = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  return ((await oldIndex.parseText(newPath, text))?.imports ?? []).flatMap((entry) => {
    const oldFiles = resolveImportedFiles(oldIndex, oldPath, entry);
    const newFiles = resolveImportedFiles(newIndex, newPath, entry);
    const { source, imported } = entry;
    const isSubmodule = findSubmoduleFiles(oldIndex, oldPath, source, imported).length > 0;
    const isPackage = locateModule(oldIndex, oldPath, source).files.length > 1 && imported === '*';
    const isBroken = oldFiles.some((file) => {
      if (!isPackage && PACKAGE_FILE.test(file) && changesDirectory(file, mapPath(file))) return true;
      if (newFiles.includes(mapPath(file))) return false;
      return (
        newFiles.length === 0 || (isSubmodule && findSubmoduleFiles(newIndex, newPath, source, imported).length === 0)
      );
    });
    const lineOffset = lineOffsets[entry.line - 1] ?? 0;
    const sourceOffset = text.indexOf(source, lineOffset);
    // The specifier of a multi-line import can be on its last line.
    const isInStatement = sourceOffset >= 0 && /^[^;'"]*['"]$/.test(text.slice(lineOffset, sourceOffset));
    return isBroken ? [isInStatement ? sourceOffset : lineOffset] : [];
  });
}

/** Returns the offsets in a moved file of the code and relative paths that assume its old directory. */
function findLocationDependencies(project: StagedProject, { oldPath, newPath }: Importer, isAlone: boolean): number[] {
  const text = project.readText(newPath) ?? '';
  const findOffsets = (pattern: RegExp) => Array.from(text.matchAll(pattern), ({ index }) => index);
  const changesDepth = oldPath.split('/').length !== newPath.split('/').length;
  const staleOffsets = [...text.matchAll(RELATIVE_PATH)].flatMap(({ 0: path, index }) =>
    project.index.files.has(posix.join(oldPath, '..', path)) && !project.hasFile(posix.join(newPath, '..', path))
      ? index
      : [],
  );
  return [
    ...staleOffsets,
    ...(isAlone || changesDepth ? findOffsets(LOCATION_DEPENDENT_CODE) : []),
    ...(PACKAGE_FILE.test(newPath) && (isAlone || !newPath.endsWith('.go')) ? findOffsets(PACKAGE_DECLARATION) : []),
  ];
}

/** Returns a function that tells whether the name at `offset` in the file `path` refers to the vacated path `from`. */
function createPathMatcher(project: StagedProject, from: string, name: string) {
  const isDirectory = !project.index.files.has(from) && project.staged.getOriginal(from)?.kind === 'folder';
  const toKey = (path: string) => `/${isDirectory ? path : path.replace(EXTENSION, '')}${isDirectory ? '/' : '.'}`;
  const remainingPaths = project.listPaths().filter((path) => path.includes(name));
  const isInUse = (path: string, isSuffix: boolean) =>
    remainingPaths.some((other) => {
      const position = `/${other}`.indexOf(toKey(path));
      return position === 0 || (isSuffix && position > 0);
    });
  const oldKey = toKey(from);
  const isPython = isDirectory || /\.pyi?$/.test(from);
  return (path: string, text: string, offset: number): boolean => {
    const before = text.slice(Math.max(findLineStart(text, offset), offset - 200), offset);
    const after = text.slice(offset + name.length, Math.min(findLineEnd(text, offset), offset + name.length + 40));
    // A regular expression escapes the dots of a module's name.
    const dottedPrefix = /[\w.]*$/.exec(before.replace(/(?<=\w)\\+\./g, '.'))?.[0].replace(/^\.+/, '') ?? '';
    if (isPython && dottedPrefix && !/^\.pyi?\b/.test(after)) {
      const modulePath = `${dottedPrefix.replaceAll('.', '/')}${name}${isDirectory ? '' : '.py'}`;
      return oldKey.endsWith(toKey(modulePath)) && !isInUse(modulePath, true);
    }
    const extension = isDirectory ? '' : (/^\.\w+/.exec(after)?.[0] ?? '');
    const isSameType = extension.replace('js', 'ts') === posix.extname(from).replace('js', 'ts');
    if (dottedPrefix || before.endsWith('-') || /^(-|\.\w)/.test(after.slice(extension.length))) return false;
    if (extension ? !isSameType : !isDirectory && after.startsWith('/')) return false;
    const token = (/[\w./@~-]*\/$/.exec(before)?.[0] ?? '') + name + extension;
    const isQuotedSetting = classifyByPath(path) === 'string' && /['"]$/.test(before) && /^['":]/.test(after);
    const isBare = !token.includes('/') && !extension && !after.startsWith('/');
    if (isBare && !(isQuotedSetting && (isDirectory || isPython) && !/\.[cm]?[jt]sx?$|\.py$/.test(path))) return false;
    const relativePath = posix.join(path, '..', token);
    if (isInUse(relativePath, false)) return false;
    if (toKey(relativePath) === oldKey) return true;
    const suffix = token.replace(/^([.@~]*\/)+/, '');
    if (token.startsWith('.') && toKey(suffix) !== oldKey) return false;
    return (oldKey.endsWith(toKey(suffix)) || toKey(suffix).endsWith(oldKey)) && !isInUse(suffix, true);
  };
}

export async function createPathReport(
  project: StagedProject,
  vacatedPaths: readonly VacatedPath[],
): Promise<PathReport> {
  const relocation = createRelocation(project, vacatedPaths);
  const matchesByPath = new Map<string, Map<number, MatchKind>>();
  const addMatches = (path: string, offsets: readonly number[], kind: MatchKind) => {
    for (const offset of offsets)
      matchesByPath.getOrInsert(path, new Map()).getOrInsert(findLineStart(project.readText(path) ?? '', offset), kind);
  };
  const isVacated = (path: string) => vacatedPaths.some(({ from }) => `${path}/`.startsWith(`${from}/`));
  const oldPaths = [...project.changedPaths].filter((path) => project.index.files.has(path) && isVacated(path));
  for (const importer of listPossibleImporters(project, oldPaths))
    addMatches(importer.newPath, await findBrokenImports(project, relocation, importer), 'use');
  for (const [oldPath, newPath] of project.staged.moves) {
    const isAlone = vacatedPaths.some(({ from }) => from === oldPath);
    if (isVacated(oldPath) && changesDirectory(oldPath, newPath))
      addMatches(newPath, findLocationDependencies(project, { oldPath, newPath }, isAlone), 'use');
  }
  for (const { from } of vacatedPaths) {
    const name = project.index.files.has(from) ? posix.basename(from).replace(EXTENSION, '') : posix.basename(from);
    const isMatch = createPathMatcher(project, from, name);
    for (const path of project.findFilesMentioning(name)) {
      const text = project.readText(path) ?? '';
      const offsets = findWordOffsets(text, name).filter((offset) => isMatch(path, text, offset));
      addMatches(path, offsets, classifyByPath(path));
    }
  }
  const mentions = [...matchesByPath].flatMap(([path, matches]) =>
    createMentions(
      path,
      project.readText(path) ?? '',
      Array.from(matches, ([offset, kind]) => ({ offset, kind })),
    ),
  );
  return { kind: 'path', paths: vacatedPaths.map(({ from }) => from), mentions: sortMentions(mentions) };
}
