// Resolves names across files: imports, exports and package-level names.
import type { Declaration, Import } from '../../languages/parse-result.ts';
import { listImportBindings, listScopeBindings } from '../bindings.ts';
import { findSubmoduleFiles, listImplicitlyVisibleFiles, locateModule } from '../modules/index.ts';
import { sortByProximity } from '../modules/layout.ts';
import type { AstNode, SourceFile } from '../syntax-tree.ts';
import { evaluateNode, evaluateReferent } from './evaluate.ts';
import { resolveMember } from './members.ts';
import { resolveName } from './names.ts';
import type { NameResolver } from './resolver.ts';
import { EXTERNAL_REFERENTS, type Referent } from './values.ts';

const MAX_FILES = 300;
/** Specifiers that cannot name an external library. If one is unresolved, its value is unknown rather than external. */
const LOCAL_MODULE_SPECIFIER = /^(\.|[@~#]\/|#|(crate|super|self)\b)/;
const PRIVATE_MODIFIER = /^(static|private|fileprivate)\b/;

export const findNameNode = (file: SourceFile | undefined, { name, nameStart }: Declaration): AstNode | undefined =>
  file?.findNameNodes(name).find((node) => node.startIndex === nameStart);

/**
 * Finds the declarations of `name` that satisfy `predicate`, in `searchPaths` or all files. It builds a syntax tree
 * only for files with a match.
 */
export function findDeclaredNames(
  resolver: NameResolver,
  { searchPaths, originPath, name }: { searchPaths?: readonly string[]; originPath: string; name: string },
  predicate: (declaration: Declaration, declarations: readonly Declaration[], path: string) => boolean,
): AstNode[] {
  const allowedPaths = searchPaths && new Set(searchPaths);
  const mentioningPaths =
    searchPaths?.length === 0
      ? []
      : resolver.findFilesMentioning(name, originPath).filter((path) => allowedPaths?.has(path) ?? true);
  const paths =
    mentioningPaths.length > MAX_FILES
      ? sortByProximity(mentioningPaths, originPath).slice(0, MAX_FILES)
      : mentioningPaths;
  const parseResults = resolver.getParseResults(paths);
  return paths.flatMap((path, pathIndex) => {
    const declarations = parseResults[pathIndex]?.declarations ?? [];
    return declarations
      .filter((entry) => entry.name === name && predicate(entry, declarations, path))
      .flatMap((entry) => findNameNode(resolver.getFile(path), entry) ?? []);
  });
}

const isTopLevel = ({ parent, kind }: Declaration, declarations: readonly Declaration[]) =>
  kind !== 'method' &&
  kind !== 'impl' &&
  (parent < 0 ||
    declarations[parent]?.kind === 'module' ||
    (declarations[parent]?.kind === 'enum' && /^(typedef )?enum \w*$/.test(declarations[parent].signature)));

/** Resolves `name` among the package-level or global declarations that are visible in `path` without an import. */
export function resolveImplicitlyVisibleName(resolver: NameResolver, path: string, name: string): readonly Referent[] {
  return resolver.runStep('implicitly visible name', `${path}\0${name}`, true, () => {
    const query = { searchPaths: listImplicitlyVisibleFiles(resolver.index, path), originPath: path, name };
    const isVisible = (entry: Declaration, otherPath: string) =>
      otherPath === path || /\.h\w*$/.test(otherPath) || !PRIVATE_MODIFIER.test(entry.signature);
    const nameNodes = findDeclaredNames(
      resolver,
      query,
      (entry, declarations, otherPath) => isTopLevel(entry, declarations) && isVisible(entry, otherPath),
    );
    const localDeclaration = resolver
      .getParseResults([path])[0]
      ?.declarations.find((entry) => entry.name === name && entry.parent < 0);
    return (
      localDeclaration && PRIVATE_MODIFIER.test(localDeclaration.signature)
        ? nameNodes.filter(({ file }) => file.path === path)
        : nameNodes
    ).map((node) => ({ name: node }));
  });
}

function resolveFileExport(resolver: NameResolver, file: SourceFile, name: string): readonly Referent[] {
  const { root, semantics } = file;
  const explicitExports = semantics.findExports?.(root, name) ?? [];
  const moduleNode = semantics.findModuleValue?.(root);
  const resolveExportNode = (node: AstNode) =>
    node.isName ? resolveName(resolver, node) : [{ values: evaluateNode(resolver, node) }];
  if (explicitExports.length > 0) return explicitExports.flatMap(resolveExportNode);
  if (moduleNode && name === 'default') return resolveExportNode(moduleNode);
  const members = moduleNode ? resolveMember(resolver, evaluateNode(resolver, moduleNode), name) : [];
  if (members.length > 0) return members;

  // In a language with explicit exports, an ordinary import is not re-exported.
  const reexports = listImportBindings(file).filter(
    ({ scope, reexport }) => scope === root && (reexport || !semantics.findExports),
  );
  const namedReexports = reexports
    .filter(({ local }) => local === name)
    .flatMap((entry) => resolveImport(resolver, file.path, entry));
  const rootBindings = listScopeBindings(root, name);
  const assigned = rootBindings.filter(({ binder }) => binder.scope === 'exports');
  const referents = [
    ...namedReexports,
    ...(assigned.length > 0 ? assigned : rootBindings).map((binding) => ({ name: binding.name })),
  ];
  if (referents.length > 0) return referents;
  const submoduleFiles = /(^|\/)__init__\.pyi?$/.test(file.path)
    ? findSubmoduleFiles(resolver.index, file.path, '.', name)
    : [];
  return submoduleFiles.length > 0
    ? [{ values: [{ kind: 'module', files: submoduleFiles }] }]
    : resolveWildcardImports(resolver, file.path, reexports, name);
}

/** Resolves the export `name` of the module that consists of `files`. */
export function resolveModuleExport(
  resolver: NameResolver,
  files: readonly string[],
  name: string,
): readonly Referent[] {
  const [first = ''] = files;
  return resolver.runStep<Referent>('export', `${first}\0${files.length}\0${name}`, true, () => {
    if (files.length > 1)
      return findDeclaredNames(resolver, { searchPaths: files, originPath: first, name }, isTopLevel).map((node) => ({
        name: node,
      }));
    const file = resolver.getFile(first);
    return file ? resolveFileExport(resolver, file, name) : [];
  });
}

/** Resolves the module `source`, then the imported name within it. */
export function resolveImport(
  resolver: NameResolver,
  importerPath: string,
  { source, imported: name }: Pick<Import, 'source' | 'imported'>,
): readonly Referent[] {
  const submoduleFiles = findSubmoduleFiles(resolver.index, importerPath, source, name);
  const { files, rest = [] } = locateModule(resolver.index, importerPath, source);
  let referents: readonly Referent[] = files.length > 0 ? [{ values: [{ kind: 'module', files }] }] : [];
  for (const part of name === '*' ? rest : [...rest, name]) {
    referents = resolveMember(
      resolver,
      referents.flatMap((referent) => evaluateReferent(resolver, referent)),
      part,
    );
  }
  if (referents.length > 0) return referents;
  if (submoduleFiles.length > 0) return [{ values: [{ kind: 'module', files: submoduleFiles }] }];
  return files.length > 0 || LOCAL_MODULE_SPECIFIER.test(source) ? [] : EXTERNAL_REFERENTS;
}

/** Resolves `name` through the first wildcard import in `imports` that provides it. */
export function resolveWildcardImports(
  resolver: NameResolver,
  importerPath: string,
  imports: readonly Omit<Import, 'line'>[],
  name: string,
): readonly Referent[] {
  for (const importEntry of imports) {
    if (importEntry.imported !== '*' || importEntry.local) continue;
    const values = resolveImport(resolver, importerPath, importEntry).flatMap((referent) =>
      evaluateReferent(resolver, referent),
    );
    const members = resolveMember(
      resolver,
      values.filter(({ kind }) => kind !== 'external'),
      name,
    );
    if (members.length > 0) return members;
  }
  return [];
}
