// Follows a Go type of another module, or of the standard library, into its installed source.
import { selectText } from '../languages/node-selector.ts';
import { listImportBindings } from './bindings.ts';
import { locateInstalledPackages } from './modules/dependencies.ts';
import { createDependencyIndex } from './modules/dependency-index.ts';
import { findDeclaredNames } from './resolve/modules.ts';
import { NameResolver } from './resolve/resolver.ts';
import type { AstNode } from './syntax-tree.ts';

/** A type expression or declaration, with the resolver of the base or the package that contains it. */
export interface ScopedType {
  readonly resolver: NameResolver;
  readonly type: AstNode;
}

/** The resolver of each package that one query has opened, by import path. Undefined if it is not installed. */
type PackageResolvers = Map<string, NameResolver | undefined>;

const packagesByResolver = new WeakMap<NameResolver, PackageResolvers>();
const importPaths = new WeakMap<NameResolver, string>();

/** Returns the import path of the installed package that `resolver` covers, or undefined if it covers the base. */
export const getPackageImportPath = (resolver: NameResolver) => importPaths.get(resolver);

/** Returns the import path of the package `a` in the qualified type `a.B`. */
export function findTypeImportPath(type: AstNode): string | undefined {
  const packageName = selectText(type, '=qualified_type .package');
  return listImportBindings(type.file).find(({ local }) => local && local === packageName)?.source;
}

function openPackage(resolver: NameResolver, importerPath: string, importPath: string): NameResolver | undefined {
  const packages = packagesByResolver.getOrInsert(resolver, new Map());
  return packages.getOrInsertComputed(importPath, () => {
    const [installed] = locateInstalledPackages(resolver.index.root, importerPath, importPath);
    if (!installed) return undefined;
    const packageResolver = new NameResolver(createDependencyIndex(resolver.index, installed));
    packagesByResolver.set(packageResolver, packages);
    importPaths.set(packageResolver, importPath);
    return packageResolver;
  });
}

/** Finds the declaration of the qualified `type` in its installed package. */
export function findInstalledType({ resolver, type }: ScopedType): ScopedType | undefined {
  const [importPath, name = ''] = [findTypeImportPath(type), selectText(type, '.name')];
  const packageResolver = importPath && openPackage(resolver, type.file.path, importPath);
  if (!packageResolver) return undefined;
  const pattern = new RegExp(String.raw`^(type |\t)${RegExp.escape(name)}[ []`, 'm');
  const { files, readText } = packageResolver.index;
  const searchPaths = [...files.keys()].filter((path) => pattern.test(readText(path) ?? ''));
  const declaration = findDeclaredNames(
    packageResolver,
    { searchPaths, originPath: type.file.path, name },
    ({ parent }) => parent < 0,
  ).find(({ parent }) => /^type_(spec|alias)$/.test(parent?.type ?? ''))?.parent;
  return declaration ? { resolver: packageResolver, type: declaration } : undefined;
}
