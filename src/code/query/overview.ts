// Describes a project or a directory: what it is, its parts, its entry points, and how to build and test it.
import { posix } from 'node:path';
import { parseBlocks, splitLines } from '../../text/index.ts';
import type { CodeIndex, IndexedFile } from '../index/code-index.ts';
import type { CodeSymbol } from '../references/reference.ts';
import { getFileRole } from '../search/file-role.ts';
import { listBuildCommands } from './build-commands.ts';
import { findMainFunctions, isProductPath } from './entry-points.ts';
import { isPackageManifest, type PackageInfo, parsePackageManifest } from './manifests.ts';

export interface ProjectPart {
  /** A file, or a directory with a trailing slash. */
  readonly path: string;
  readonly fileCount: number;
  readonly bytes: number;
  readonly summary: string;
  /** The largest types and functions of a file, or the largest entries of a directory. */
  readonly highlights: readonly string[];
}

export interface OverviewView {
  readonly kind: 'overview';
  readonly name: string;
  readonly descriptions: readonly string[];
  /** The number of source files by extension, most first. */
  readonly fileCounts: readonly (readonly [extension: string, count: number])[];
  readonly parts: readonly ProjectPart[];
  /** The top-level directories that hold tests, documentation and tooling, with their file counts. */
  readonly supportDirectories: readonly (readonly [path: string, count: number])[];
  readonly manifestEntryPoints: readonly string[];
  readonly mainFunctions: readonly CodeSymbol[];
  readonly dependencies: readonly string[];
  readonly commands: readonly (readonly [buildFile: string, commands: readonly string[]])[];
  readonly guidePaths: readonly string[];
}

const MAX_PARTS = 24;
/** A directory with more than this share of the source is described by its entries. A flat one needs 2.5 times as much. */
const MAX_PART_SHARE = 0.3;
const MAX_HIGHLIGHTS = 5;
const MIN_README_CHARACTERS = 250;
const GUIDE_NAME = /^(docs?\/)?(readme|contributing|architecture|design|hacking|develop\w*|agents|claude)\.\w+$/i;
const PART_DOCUMENT = /^(readme\.\w+|doc\.go|__init__\.py|(lib|mod)\.rs|package-info\.java)$/i;

const sumBytes = (files: readonly IndexedFile[]) => files.reduce((sum, { size }) => sum + size, 0);

/** Groups `files` by the entry of the directory `prefix` that contains them, largest first. */
function groupByEntry(files: readonly IndexedFile[], prefix: string): [string, IndexedFile[]][] {
  const groups = Map.groupBy(files, ({ path }) => prefix + (path.slice(prefix.length).match(/^[^/]*\/?/)?.[0] ?? ''));
  return [...groups].sort(([, a], [, b]) => sumBytes(b) - sumBytes(a));
}

function splitIntoParts(files: readonly IndexedFile[], prefix: string, maxBytes: number): [string, IndexedFile[]][] {
  return groupByEntry(files, prefix).flatMap(([path, group]) => {
    const entries = groupByEntry(group, path);
    const hasSubdirectory = entries.some(([entry]) => entry.endsWith('/'));
    const isDivided =
      path.endsWith('/') && (entries.length === 1 || sumBytes(group) > maxBytes * (hasSubdirectory ? 1 : 2.5));
    return isDivided ? splitIntoParts(group, path, maxBytes) : [[path, group]];
  });
}

/** Lists the prose paragraphs of a README, without badges, links and markup. */
function listProseParagraphs(text: string): string[] {
  const lines = splitLines(text);
  const codeBlocks = parseBlocks(text).filter(({ kind }) => kind === 'fence' || kind === 'heading');
  for (const { startLine, endLine } of codeBlocks) lines.fill('', startLine, endLine);
  return lines
    .join('\n')
    .replace(/<!--[\s\S]*?-->|\[?!\[[^\]]*\][[(][^)\]]*[)\]](\][[(][^)\]]*[)\]])?|<[^>]+>|^\[[^\]]+\]: .*|^> ?/gm, '')
    .replace(/\[([^\]]+)\][[(][^)\]]*[)\]]|\*\*/g, '$1')
    .split(/\n\s*\n/)
    .filter((paragraph) => !/^\s*([-*|:]|\.\. |\d+\. | {4})|\n[=-]{3}/.test(paragraph))
    .map((paragraph) => paragraph.replace(/\s+/g, ' ').trim())
    .filter((paragraph) => (paragraph.match(/\p{L}+/gu)?.join('').length ?? 0) >= 24);
}

function readReadmeSummary(index: CodeIndex, path: string | undefined): string[] {
  const paragraphs = listProseParagraphs((path && index.readText(path)) ?? '');
  return paragraphs
    .slice(0, 3)
    .filter((_, count) => paragraphs.slice(0, count).join('').length < MIN_README_CHARACTERS);
}

/** Returns the first sentence of the module documentation of `path`, or ''. */
function readModuleSummary(index: CodeIndex, path: string): string {
  const text = index.readText(path)?.slice(0, 3000) ?? '';
  const [summary = ''] = /readme/i.test(path)
    ? listProseParagraphs(text)
    : (
        text.match(/^\/\/ (Package (?:.+\n\/\/ )*.+)/m) ??
        text.match(/^\/\/! (?!#)((?:.+\n\/\/! )*.+)/m) ??
        text.match(/^(?:#.*\n|\s)*r?"""\s*([^"]+)/) ??
        []
      ).slice(1);
  return summary.replace(/\s*\n(\/\/!?)?\s*/g, ' ').split(/(?<=\w\w\.) | [~=-]{3}/)[0] ?? '';
}

async function listProminentNames(index: CodeIndex, path: string): Promise<string[]> {
  const declarations = (await index.getParseResult(path))?.declarations ?? [];
  const sizeByName = new Map<string, number>();
  for (const { qualifiedName, parent, kind, start, end } of declarations) {
    const [ownerName = ''] = qualifiedName.split('.');
    if (parent < 0 && !/^(test|variable|module)$/.test(kind) && !ownerName.startsWith('_'))
      sizeByName.set(ownerName, (sizeByName.get(ownerName) ?? 0) + end - start);
  }
  return [...sizeByName].sort(([, a], [, b]) => b - a).map(([name]) => name);
}

async function describePart(
  index: CodeIndex,
  [path, files]: [string, IndexedFile[]],
  packages: readonly PackageInfo[],
): Promise<ProjectPart> {
  const isDirectory = path.endsWith('/');
  const documentPaths = index.searchable
    .map((file) => file.path)
    .filter((other) => other.startsWith(path) && PART_DOCUMENT.test(other.slice(path.length).replace(/^src\//, '')));
  const summaries = [
    packages.find(({ directory }) => `${directory}/` === path)?.description,
    ...(isDirectory ? [...documentPaths, `${path}${posix.basename(path)}.go`] : [path]).map((other) =>
      readModuleSummary(index, other),
    ),
  ];
  const highlights = isDirectory
    ? splitIntoParts(files, path, sumBytes(files) * 0.39).map(([entry]) => entry.match(/[^/]+\/?$/)?.[0] ?? entry)
    : await listProminentNames(index, path);
  return {
    path,
    fileCount: files.length,
    bytes: sumBytes(files),
    summary: summaries.find(Boolean) ?? '',
    highlights: highlights.slice(0, MAX_HIGHLIGHTS),
  };
}

/** Describes `directory`, which is '' for the whole base. */
export async function findOverview(index: CodeIndex, directory: string): Promise<OverviewView> {
  const prefix = directory && `${directory}/`;
  const files = [...index.files.values()].filter(({ path }) => path.startsWith(prefix));
  const isProduct = (path: string) => path.startsWith(prefix) && isProductPath(path.slice(prefix.length));
  const productFiles = files.filter(({ path, minified }) => !minified && isProduct(path));
  const relativePaths = files.map(({ path }) => path.slice(prefix.length));
  const packages = files
    .filter(({ path }) => isPackageManifest(path) && isProduct(`${posix.dirname(path)}/x.c`.replace(/^\.\//, '')))
    .flatMap(({ path }) => parsePackageManifest(path, index.readText(path) ?? '') ?? []);
  const rootPackages = packages.filter((entry) => entry.directory === directory);
  const guidePaths = relativePaths.filter((path) => GUIDE_NAME.test(path)).map((path) => prefix + path);
  const readmePath = guidePaths.find((path) => /^readme\./i.test(path.slice(prefix.length)));
  const entries = splitIntoParts(productFiles, prefix, sumBytes(productFiles) * MAX_PART_SHARE).sort(
    ([, a], [, b]) => sumBytes(b) - sumBytes(a),
  );
  const parts = await Promise.all(entries.slice(0, MAX_PARTS).map((entry) => describePart(index, entry, packages)));
  const otherFiles = entries.slice(MAX_PARTS).flatMap(([, group]) => group);
  const otherNames = entries.slice(MAX_PARTS).map(([path]) => path.match(/[^/]+\/?$/)?.[0] ?? path);
  const otherPart = { path: 'others', fileCount: otherFiles.length, bytes: sumBytes(otherFiles), summary: '' };
  const readFile = (name: string) =>
    index.files.has(prefix + name) ? (index.readText(prefix + name) ?? '') : undefined;
  const supportFiles = files.filter(({ path }) => !isProduct(path) && getFileRole(path) !== 'derived');
  return {
    kind: 'overview',
    name: directory || rootPackages[0]?.name || posix.basename(index.base.mainRoot.replaceAll('\\', '/')),
    descriptions: [
      ...new Set([
        ...rootPackages.flatMap(({ description }) => description ?? []),
        ...readReadmeSummary(index, readmePath),
      ]),
    ],
    fileCounts: [...Map.groupBy(productFiles, ({ path }) => posix.extname(path))]
      .map(([extension, group]) => [extension, group.length] as const)
      .sort(([, a], [, b]) => b - a),
    parts: otherFiles.length > 0 ? [...parts, { ...otherPart, highlights: otherNames }] : parts,
    supportDirectories: groupByEntry(supportFiles, prefix)
      .filter(([path]) => path.endsWith('/') && !posix.basename(path).startsWith('.'))
      .filter(([path]) => !productFiles.some((file) => file.path.startsWith(path)))
      .map(([path, group]) => [path, group.length] as const),
    manifestEntryPoints: packages
      .toSorted((a, b) => a.directory.length - b.directory.length)
      .flatMap((entry) =>
        entry.entryPoints.map((text) => (entry.directory ? `${text} (in ${entry.directory})` : text)),
      ),
    mainFunctions: await findMainFunctions(index, isProduct),
    dependencies: rootPackages.flatMap(({ dependencies }) => dependencies),
    commands: listBuildCommands(
      relativePaths.filter((path) => !path.includes('/')),
      readFile,
    ),
    guidePaths,
  };
}
