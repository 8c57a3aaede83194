// Follows an import into the source of an installed package.
import { dirname, extname, join, relative } from 'node:path';
import type { CodeIndex } from '../index/code-index.ts';
import type { Import } from '../languages/parse-result.ts';
import { detectGrammar } from '../languages/registry.ts';
import { listImportBindings } from './bindings.ts';
import { locateInstalledPackages } from './modules/dependencies.ts';
import { createDependencyIndex } from './modules/dependency-index.ts';
import { locateModule } from './modules/index.ts';
import { evaluateReferent } from './resolve/evaluate.ts';
import { resolveMember } from './resolve/members.ts';
import { findDeclaredNames, resolveImport } from './resolve/modules.ts';
import { NameResolver } from './resolve/resolver.ts';
import { getReferentNames, type Referent } from './resolve/values.ts';

export interface DependencyLocation {
  readonly absolutePath: string;
  /** The line of the declaration's name. Undefined if the whole file is meant. */
  readonly line?: number;
  readonly name?: string;
}

type ImportedName = Pick<Import, 'source' | 'imported' | 'local'>;

/** Bounds the files that are parsed to find a name whose exports cannot be followed. */
const MAX_SEARCHED_FILES = 30;
const MAX_REEXPORT_DEPTH = 4;
const SCRIPT_EXTENSIONS: Readonly<Record<string, string>> = { python: '.py', javascript: '.js', typescript: '.ts' };

/** Returns the names that `dottedName` selects in the module of `importEntry`, or undefined if it is not bound by it. */
export function getImportedSegments({ imported, local }: ImportedName, dottedName: string): string[] | undefined {
  if (!local || !`${dottedName}.`.startsWith(`${local}.`)) return undefined;
  return [...(imported === '*' ? [] : [imported]), ...dottedName.slice(local.length).split('.').slice(1)];
}

function resolveSegments(
  resolver: NameResolver,
  originPath: string,
  specifier: string | undefined,
  segments: readonly string[],
): readonly Referent[] {
  let referents: readonly Referent[] =
    specifier === undefined
      ? [{ values: [{ kind: 'module', files: [...resolver.index.files.keys()] }] }]
      : resolveImport(resolver, originPath, { source: specifier, imported: segments[0] ?? '*' });
  for (const segment of segments.slice(specifier === undefined ? 0 : 1)) {
    const values = referents.flatMap((referent) => evaluateReferent(resolver, referent));
    referents = resolveMember(resolver, values, segment);
  }
  return referents;
}

/** Finds the declarations of the last of `segments` by name, for exports that are generated or ambient. */
function searchDeclarations(resolver: NameResolver, importerPath: string, segments: readonly string[]) {
  const dottedName = segments.filter((segment) => segment !== 'default').join('.');
  const name = dottedName.split('.').at(-1) ?? '';
  const pattern = new RegExp(
    `\\b(class|interface|type|function|const|def|fn|struct|enum|trait|macro_rules!) ${RegExp.escape(name)}\\b`,
  );
  const searchPaths = (name ? resolver.findFilesMentioning(name, importerPath) : [])
    .filter((path) => pattern.test(resolver.index.readText(path) ?? ''))
    .slice(0, MAX_SEARCHED_FILES);
  const names = findDeclaredNames(
    resolver,
    { searchPaths, originPath: importerPath, name },
    ({ qualifiedName, parent }, declarations) =>
      qualifiedName === dottedName || (declarations[parent]?.kind === 'module' && qualifiedName.endsWith(dottedName)),
  );
  return names.filter(({ file }) => file === names[0]?.file);
}

/** Returns a file name that selects the module system of `importerPath` within any package. */
function getOriginPath(index: CodeIndex, importerPath: string): string {
  const extension = extname(importerPath) || SCRIPT_EXTENSIONS[detectGrammar(importerPath, index.readText) ?? ''];
  return `importer${extension ?? ''}`;
}

/** Lists the imports through which the module `specifier` may export `segments` from another package. */
function listForeignExports(
  resolver: NameResolver,
  originPath: string,
  specifier: string,
  segments: readonly string[],
) {
  const [path] = locateModule(resolver.index, originPath, specifier).files;
  const file = path === undefined ? undefined : resolver.getFile(path);
  if (!file) return [];
  return listImportBindings(file).flatMap((entry) => {
    const isExported = entry.scope === file.root && (entry.reexport || !file.semantics.findExports);
    const isWildcard = entry.imported === '*' && !entry.local;
    const importedSegments = isWildcard ? segments : getImportedSegments(entry, segments.join('.'));
    const isForeign =
      isExported && importedSegments && locateModule(resolver.index, file.path, entry.source).files.length === 0;
    return isForeign ? { path: file.path, source: entry.source, segments: importedSegments } : [];
  });
}

/**
 * Finds what `segments` select in the installed module `source`, as imported by `importerPath`: the module's files if
 * there are none. Returns undefined if the package is not installed.
 */
export async function findDependencyLocations(
  index: CodeIndex,
  importerPath: string,
  source: string,
  segments: readonly string[],
  depth = 0,
): Promise<DependencyLocation[] | undefined> {
  const originPath = getOriginPath(index, importerPath);
  const packages = locateInstalledPackages(index.root, join(dirname(importerPath), originPath), source);
  for (const installed of packages) {
    const resolver = new NameResolver(createDependencyIndex(index, installed));
    const referents = await resolver.retryAfterLoad(() =>
      resolveSegments(resolver, originPath, installed.specifier, segments),
    );
    const modulePaths = referents
      .flatMap(({ values = [] }) => values)
      .flatMap((value) => (value.kind === 'module' ? value.files : []));
    if (modulePaths.length > 0) return modulePaths.map((path) => ({ absolutePath: join(installed.directory, path) }));
    const resolvedNames = getReferentNames(referents);
    const { specifier } = installed;
    const mayBeForeign = resolvedNames.length === 0 && specifier !== undefined && depth < MAX_REEXPORT_DEPTH;
    const foreignExports = mayBeForeign
      ? await resolver.retryAfterLoad(() => listForeignExports(resolver, originPath, specifier, segments))
      : [];
    for (const entry of foreignExports) {
      // An npm package finds its dependencies from its own directory. Other packages share the base's environment.
      const isNpm = installed.directory.includes('node_modules');
      const exporterPath = isNpm ? relative(index.root, join(installed.directory, entry.path)) : importerPath;
      const locations = await findDependencyLocations(index, exporterPath, entry.source, entry.segments, depth + 1);
      if (locations?.length) return locations;
    }
    const names =
      resolvedNames.length > 0
        ? resolvedNames
        : await resolver.retryAfterLoad(() => searchDeclarations(resolver, originPath, segments));
    if (names.length > 0)
      return names.map(({ file, line, text }) => ({
        absolutePath: join(installed.directory, file.path),
        line,
        name: text,
      }));
  }
  return packages.length > 0 ? [] : undefined;
}
