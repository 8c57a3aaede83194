// Locates the installed package that an import refers to. It runs no package manager.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ignoreErrors, isWithin, resolveContainedPath } from '../../../platform/index.ts';
import { readText } from '../../../text/index.ts';
import {
  isDependencyPath,
  listCargoRegistries,
  listEnclosingDirectories,
  listGoModuleCaches,
  listGoStandardLibraries,
  listPythonLibraries,
  listPythonRoots,
} from './dependency-roots.ts';
import { getModuleSystem } from './index.ts';
import { javascriptModuleSystem } from './javascript.ts';
import { goModuleSystem } from './namespaces.ts';
import { pythonModuleSystem } from './python.ts';
import { rustModuleSystem } from './rust.ts';

export interface InstalledPackage {
  /** The absolute directory in which `specifier` is resolved. */
  readonly directory: string;
  /** The file or subdirectory of `directory` that holds the package. Undefined if all of it does. */
  readonly entryName?: string;
  /** Undefined for Go, whose package consists of the files of `directory`. */
  readonly specifier?: string;
}

/** `directories` enclose the importing file, innermost first. `readManifest` reads the nearest file of a name in the base. */
type PackageLocator = (
  source: string,
  project: { root: string; directories: readonly string[]; readManifest(name: string): string },
) => InstalledPackage[];

const locateNpmPackages: PackageLocator = (source, { directories }) => {
  const [, name, subpath = ''] = /^((?:@[\w.-]+\/)?[\w][\w.-]*)(\/.*)?$/.exec(source.replace(/^node:/, '')) ?? [];
  if (!name) return [];
  const typesName = `@types/${name.replace(/^@(.+)\//, '$1__')}`;
  const candidates = [
    ...(source.startsWith('node:') ? [] : [name, typesName]).map((packageName) => [packageName, packageName + subpath]),
    ...(process.getBuiltinModule(source) ? [['@types/node', `./${name}${subpath}`]] : []),
  ];
  return candidates.flatMap(([packageName = '', specifier]) =>
    directories.map((directory) => ({ directory: join(directory, 'node_modules', packageName), specifier })),
  );
};

const locatePythonPackages: PackageLocator = (source, { root, directories }) => {
  const name = /^\w+/.exec(source)?.[0];
  const environments = directories
    .filter((directory) => isWithin(root, directory))
    .flatMap((directory) => ['.venv', 'venv', 'env'].map((environment) => join(directory, environment)));
  return (name ? [...environments.flatMap(listPythonLibraries), ...listPythonRoots()] : []).flatMap((directory) =>
    [`${name}`, `${name}.py`, `${name}.pyi`].map((entryName) => ({ directory, entryName, specifier: source })),
  );
};

const locateGoPackages: PackageLocator = (source, { readManifest }) => {
  const manifest = readManifest('go.mod');
  const [, modulePath, version] =
    [...manifest.matchAll(/^(?:require)?\s*(\S+)\s+(v\d\S*)\s*(?:\/\/.*)?$/gm)]
      .filter(([, path]) => `${source}/`.startsWith(`${path}/`))
      .sort((a, b) => (b[1]?.length ?? 0) - (a[1]?.length ?? 0))[0] ?? [];
  if (!modulePath) return listGoStandardLibraries().map((directory) => ({ directory: join(directory, source) }));
  const replacement = new RegExp(`(?:^|\\s)${RegExp.escape(modulePath)}(?: v\\S+)? => (\\S+) (v\\S+)`).exec(manifest);
  const moduleName = replacement ? `${replacement[1]}@${replacement[2]}` : `${modulePath}@${version}`;
  const escapedName = moduleName.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
  return listGoModuleCaches().map((cache) => ({
    directory: join(cache, escapedName, source.slice(modulePath.length)),
  }));
};

const locateCargoPackages: PackageLocator = (source, { readManifest }) => {
  const [localName = '', ...segments] = source.replace(/^::/, '').split('::');
  const toIdentifier = (name = '') => name.replaceAll('-', '_');
  const requirement =
    [...readManifest('Cargo.toml').matchAll(/^([\w-]+)\s*=\s*(.*)/gm)].find(
      ([, key]) => toIdentifier(key) === localName,
    )?.[2] ?? '';
  const crateName = toIdentifier(/\bpackage\s*=\s*"(.+?)"/.exec(requirement)?.[1] ?? localName);
  // Versions are compatible up to their first non-zero component.
  const versionPrefix = /"[\^~=]?((?:0\.)*\d+)/.exec(requirement)?.[1];
  const isRequired = ([, , version]: RegExpExecArray) => Number(`${version}.`.startsWith(`${versionPrefix}.`));
  return [...readManifest('Cargo.lock').matchAll(/^name = "([\w-]+)"\r?\nversion = "([\w.+-]+)"/gm)]
    .filter(([, name]) => toIdentifier(name) === crateName)
    .toReversed()
    .sort((a, b) => isRequired(b) - isRequired(a))
    .flatMap(([, name, version]) =>
      listCargoRegistries().map((registry) => ({
        directory: join(registry, `${name}-${version}`),
        specifier: [crateName, ...segments].join('::'),
      })),
    );
};

const PACKAGE_LOCATORS = new Map<unknown, PackageLocator>([
  [javascriptModuleSystem, locateNpmPackages],
  [pythonModuleSystem, locatePythonPackages],
  [goModuleSystem, locateGoPackages],
  [rustModuleSystem, locateCargoPackages],
]);

/** Lists the installed packages that may provide the module `source` to `importerPath`, in order of precedence. */
export function locateInstalledPackages(root: string, importerPath: string, source: string): InstalledPackage[] {
  const directories = listEnclosingDirectories(dirname(join(root, importerPath)));
  const readManifest = (name: string) =>
    directories
      .values()
      .map((directory) => ignoreErrors(() => readText(resolveContainedPath(root, join(directory, name)).absolute)))
      .find(Boolean) ?? '';
  const candidates = PACKAGE_LOCATORS.get(getModuleSystem(importerPath))?.(source, { root, directories, readManifest });
  return (candidates ?? []).flatMap((candidate) => {
    const path = join(candidate.directory, candidate.entryName ?? '');
    const realPath = existsSync(path) && realpathSync.native(path);
    const isReadable = realPath && (isWithin(root, realPath) || isDependencyPath(root, realPath));
    return isReadable ? { ...candidate, directory: realpathSync.native(candidate.directory) } : [];
  });
}
