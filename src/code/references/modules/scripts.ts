// Module systems of shell, Lua, Dart, Elixir and Terraform.
import {
  getParentDirectory,
  joinRelativePath,
  type ModuleSystem,
  type ProjectLayout,
  sortByProximity,
} from './layout.ts';

const findNearestBySuffix = (layout: ProjectLayout, importerPath: string, suffixes: readonly string[]) =>
  sortByProximity(
    suffixes.flatMap((suffix) => layout.findBySuffix(suffix)),
    importerPath,
  ).slice(0, 1);

const listFilesOfType = (layout: ProjectLayout, pathPattern: RegExp, getKey: (path: string) => string, key: string) =>
  layout.getFileGroup(pathPattern.source, (path) => (pathPattern.test(path) ? [getKey(path)] : []), key);

export const shellModuleSystem: ModuleSystem = {
  resolveSpecifier(layout, importerPath, source) {
    // A path usually starts with a variable or a command that gives the script's directory.
    const path = source.replace(/^.*(\$\w+|[)}])"?\//, '').replaceAll('"', '');
    const siblingFiles = layout.findFirstExisting([joinRelativePath(getParentDirectory(importerPath), path)]);
    return {
      files:
        siblingFiles.length > 0 ? siblingFiles : findNearestBySuffix(layout, importerPath, [joinRelativePath(path)]),
    };
  },
};

export const luaModuleSystem: ModuleSystem = {
  resolveSpecifier(layout, importerPath, source) {
    const stem = source.replaceAll('.', '/');
    return { files: findNearestBySuffix(layout, importerPath, [`${stem}.lua`, `${stem}/init.lua`]) };
  },
};

export const dartModuleSystem: ModuleSystem = {
  resolveSpecifier(layout, importerPath, source) {
    const [, packageName, path = source] = /^package:(\w+)\/(.*)/.exec(source) ?? [];
    const isPackage = (manifest: string) =>
      /^name:\s*(\w+)/m.exec(layout.index.readText(manifest) ?? '')?.[1] === packageName;
    const directories = packageName
      ? layout
          .findBySuffix('pubspec.yaml')
          .filter(isPackage)
          .map((manifest) => joinRelativePath(getParentDirectory(manifest), 'lib'))
      : [getParentDirectory(importerPath)];
    return { files: layout.findFirstExisting(directories.map((directory) => joinRelativePath(directory, path))) };
  },
};

export const elixirModuleSystem: ModuleSystem = {
  resolveSpecifier: (layout, _importerPath, source) => ({
    files: layout.getFileGroup(
      'elixir module',
      (path) => (/\.exs?$/.test(path) ? (layout.index.readText(path)?.match(/(?<=^defmodule )[\w.]+/gm) ?? []) : []),
      source,
    ),
  }),
};

export const terraformModuleSystem: ModuleSystem = {
  resolveSpecifier: (layout, importerPath, source) => ({
    files: source.startsWith('.')
      ? listFilesOfType(layout, /\.tf$/, getParentDirectory, joinRelativePath(getParentDirectory(importerPath), source))
      : [],
  }),
};
