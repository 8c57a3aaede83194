import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  type CodeIndex,
  type CodeSymbol,
  findMainFlows,
  getFileRole,
  getIndexer,
  type Import,
  isPackageManifest,
  isProductPath,
  listImplicitlyVisibleFiles,
  parsePackageManifest,
  resolveImportedFiles,
} from '../../code/index.ts';
import { shouldYield, yieldToEventLoop } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import type { DependencyGraph } from './dependency-graph.ts';

const MAX_REEXPORT_DEPTH = 3;
const PROGRESS_STEP = 1000;

const getTopDirectory = (path: string) => path.slice(0, Math.max(0, path.indexOf('/')));

const listAccessedMembers = (text: string, owner: string) =>
  [...text.matchAll(/\b(\w+)\.(\w+)/g)].flatMap(([, name, member = '']) => (name === owner ? member : []));

/**
 * Selects product source files. Falls back to all source files, then all visible files, so that a base of scripts or
 * notes also has a map.
 */
function selectProductFiles({ searchable }: CodeIndex) {
  const visible = searchable.filter(({ path, minified }) => !minified && !path.startsWith('.'));
  const source = visible.filter(({ path }) => getFileRole(path) === 'source');
  const product = source.filter(({ path }) => isProductPath(path));
  return [product, source].find((files) => files.length > 0) ?? visible;
}

/** Resolves an import to the files that define it, following re-exports such as those of `index.ts` and `__init__.py`. */
async function resolveImportOrigins(index: CodeIndex, path: string, importEntry: Import, depth = 0): Promise<string[]> {
  const files = resolveImportedFiles(index, path, importEntry);
  const [firstFile, secondFile] = files;
  if (!firstFile || secondFile || depth === MAX_REEXPORT_DEPTH) return files;
  const reexportEntry = (await index.getParseResult(firstFile))?.imports.find(
    ({ local }) => local === importEntry.imported,
  );
  const origins = reexportEntry ? await resolveImportOrigins(index, firstFile, reexportEntry, depth + 1) : [];
  return origins.length > 0 ? origins : files;
}

/**
 * Returns a function that maps each name declared in `files` to its first declaring file. Results are cached per
 * package.
 */
function createDeclarationLookup(index: CodeIndex, isProduct: (path: string) => boolean) {
  const cache = new Map<string, Map<string, string>>();
  return async (files: readonly string[]) => {
    const key = `${files[0]} ${files.at(-1)} ${files.length}`;
    const names = cache.get(key) ?? new Map<string, string>();
    for (const file of cache.has(key) ? [] : files.filter(isProduct)) {
      for (const { qualifiedName: name } of (await index.getParseResult(file))?.declarations ?? [])
        if (!names.has(name)) names.set(name, file);
    }
    cache.set(key, names);
    return names;
  };
}

async function collectDependencies(
  index: CodeIndex,
  paths: ReadonlySet<string>,
  { signal, progress }: OperationContext,
): Promise<DependencyGraph['uses']> {
  const getDeclaringFiles = createDeclarationLookup(index, (path) => paths.has(path));
  const uses: DependencyGraph['uses'][number][] = [];
  let processedCount = 0;
  for (const from of paths) {
    if (shouldYield()) await yieldToEventLoop();
    signal.throwIfAborted();
    if (++processedCount % PROGRESS_STEP === 0) progress(`Reading imports: ${processedCount} of ${paths.size} files`);
    const { imports = [], calls = [] } = (await index.getParseResult(from)) ?? {};
    const imported: (string | undefined)[] = [];
    for (const importEntry of imports.filter(({ reexport }) => !reexport)) {
      const files = await resolveImportOrigins(index, from, importEntry);
      const names = files.length > 1 ? await getDeclaringFiles(files) : undefined;
      // For a whole-package import, count only the files that declare an accessed member.
      const members = names && new Set(listAccessedMembers(index.readText(from) ?? '', importEntry.local));
      imported.push(...(members ? [...members].map((name) => names.get(name)) : files));
    }
    const packageDeclarations = await getDeclaringFiles(listImplicitlyVisibleFiles(index, from));
    const called = [...new Set(calls.flatMap(({ name, receiver }) => (receiver ? [] : name)))].map((name) =>
      packageDeclarations.get(name),
    );
    for (const [type, targets] of [
      ['imports', imported],
      ['calls', called],
    ] as const) {
      for (const to of new Set(targets)) {
        if (to && to !== from && paths.has(to))
          uses.push({ from, to, type, names: targets.filter((target) => target === to).length });
      }
    }
  }
  return uses;
}

async function collectFlows(index: CodeIndex, paths: readonly string[]): Promise<DependencyGraph['flows']> {
  // An anchor names all overloads of a symbol together.
  const toStep = ({ path, declaration }: CodeSymbol) => ({ path, symbol: declaration.qualifiedName });
  return (await findMainFlows(index, paths)).map((symbols) =>
    symbols.map(toStep).filter((step, stepIndex, steps) => !isDeepStrictEqual(step, steps[stepIndex - 1])),
  );
}

export async function buildDependencyGraph(context: OperationContext): Promise<DependencyGraph> {
  const indexer = getIndexer(context.base, context);
  const index = await indexer.open();
  const files = selectProductFiles(index);
  const uses = await collectDependencies(index, new Set(files.map(({ path }) => path)), context);
  const flows = await collectFlows(
    index,
    files.map(({ path }) => path),
  );
  indexer.flushWrites();
  const productDirectories = new Set(files.map(({ path }) => getTopDirectory(path)));
  const fileCounts = new Map<string, number>();
  for (const topDirectory of [...index.files.keys()].map(getTopDirectory)) {
    if (topDirectory && !topDirectory.startsWith('.') && !productDirectories.has(topDirectory))
      fileCounts.set(topDirectory, (fileCounts.get(topDirectory) ?? 0) + 1);
  }
  const manifests = index.searchable.filter(
    ({ path }) =>
      isPackageManifest(path) &&
      getFileRole(path) === 'config' &&
      (!path.includes('/') || productDirectories.has(getTopDirectory(path))),
  );
  return {
    name: basename(context.base.mainRoot),
    files,
    uses,
    flows,
    packages: manifests.flatMap(({ path }) => parsePackageManifest(path, index.readText(path) ?? '') ?? []),
    supportDirectories: [...fileCounts].sort(([, a], [, b]) => b - a).map(([directory]) => directory),
  };
}
