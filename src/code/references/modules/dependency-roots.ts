// The directories in which package managers install source. Outside the base they depend only on the environment, so a
// repository cannot add one.
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { getToolchainEnvironment, isWithin, listDirectory } from '../../../platform/index.ts';

const listSubdirectories = (directory: string, namePattern: RegExp) =>
  listDirectory(directory).flatMap(({ name }) => (namePattern.test(name) ? join(directory, name) : []));
const toExistingDirectories = (paths: readonly (string | undefined)[]) => [
  ...new Set(paths.flatMap((path) => (path && isAbsolute(path) && existsSync(path) ? realpathSync.native(path) : []))),
];

/** Lists `directory` and its ancestors, innermost first. */
export function listEnclosingDirectories(directory: string): string[] {
  return dirname(directory) === directory ? [directory] : [directory, ...listEnclosingDirectories(dirname(directory))];
}

/** Returns the installation prefix of the first program called `name` on the PATH, before and after following links. */
function findProgramPrefixes(name: string): string[] {
  const program = (getToolchainEnvironment().PATH ?? '')
    .split(delimiter)
    .filter(isAbsolute)
    .map((directory) => join(directory, process.platform === 'win32' ? `${name}.exe` : name))
    .find(existsSync);
  return (program ? [program, realpathSync.native(program)] : [])
    .map(dirname)
    .map((directory) => (/^(bin|Scripts)$/.test(basename(directory)) ? dirname(directory) : directory));
}

/** Lists the package directories of the Python installation or virtual environment at `prefix`, then its standard library. */
export function listPythonLibraries(prefix: string): string[] {
  const libraries = [join(prefix, 'Lib'), ...listSubdirectories(join(prefix, 'lib'), /^python3/).toReversed()];
  return toExistingDirectories([
    ...libraries.flatMap((library) => [join(library, 'site-packages'), join(library, 'dist-packages')]),
    ...libraries.filter((library) => existsSync(join(library, 'os.py'))),
  ]);
}

export function listPythonRoots(): string[] {
  const { VIRTUAL_ENV, CONDA_PREFIX } = getToolchainEnvironment();
  const prefixes = [
    VIRTUAL_ENV,
    CONDA_PREFIX,
    join(homedir(), '.local'),
    ...['python3', 'python'].flatMap(findProgramPrefixes),
  ];
  return [...new Set(toExistingDirectories(prefixes).flatMap(listPythonLibraries))];
}

export function listGoModuleCaches(): string[] {
  const { GOMODCACHE, GOPATH } = getToolchainEnvironment();
  return toExistingDirectories([GOMODCACHE || join(GOPATH?.split(delimiter)[0] || join(homedir(), 'go'), 'pkg/mod')]);
}

export function listGoStandardLibraries(): string[] {
  const prefixes = toExistingDirectories([getToolchainEnvironment().GOROOT, ...findProgramPrefixes('go')]);
  return toExistingDirectories(
    prefixes
      .map((prefix) => join(prefix, 'src'))
      .filter((directory) => existsSync(join(directory, 'builtin/builtin.go'))),
  );
}

export function listCargoRegistries(): string[] {
  const cargoHome = getToolchainEnvironment().CARGO_HOME || join(homedir(), '.cargo');
  return toExistingDirectories(listSubdirectories(join(cargoHome, 'registry/src'), /./));
}

/** True if `realPath`, which has no symbolic links, is the source of an installed package that the base at `root` can use. */
export function isDependencyPath(root: string, realPath: string): boolean {
  const nodeModules = listEnclosingDirectories(dirname(root)).map((directory) => join(directory, 'node_modules'));
  return [() => nodeModules, listPythonRoots, listGoModuleCaches, listGoStandardLibraries, listCargoRegistries].some(
    (listRoots) => listRoots().some((directory) => directory !== realPath && isWithin(directory, realPath)),
  );
}
