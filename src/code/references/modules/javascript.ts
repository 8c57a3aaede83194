import { parse } from 'jsonc-parser';
import { getParentDirectory, joinRelativePath, type ModuleSystem, type ProjectLayout } from './layout.ts';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.d.ts', '.vue', '.json'];
const MAX_EXTENDED_CONFIGS = 8;

type JsonObject = Record<string, unknown>;
const toJsonObject = (value: unknown): JsonObject =>
  typeof value === 'object' && value !== null ? (value as JsonObject) : {};
const readJsonObject = (layout: ProjectLayout, path: string) =>
  layout.getOrCompute(`json ${path}`, () => toJsonObject(parse(layout.index.readText(path) ?? '')));

/** Collects the strings in `value` recursively, as needed for nested conditional exports. */
function collectStrings(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  return depth > 8 ? [] : Object.values(toJsonObject(value)).flatMap((inner) => collectStrings(inner, depth + 1));
}

function resolveModuleFile(layout: ProjectLayout, path: string): string[] {
  // TypeScript imports use the extension of the compiled file, so `.js` may mean `.ts`.
  const sources = [path.replace(/\.([mc]?)js(x?)$/, '.$1ts$2'), path.replace(/\.js$/, '.tsx')];
  const pathsWithExtension = [path, joinRelativePath(path, 'index')].flatMap((stem) =>
    EXTENSIONS.map((extension) => stem + extension),
  );
  return layout.findFirstExisting([path, ...sources, ...pathsWithExtension, path.replace(/\.js$/, '.d.ts')]);
}

/**
 * Maps `name` through a table of single-`*` patterns, such as `paths` or `exports`. The longest matching prefix wins.
 */
function applyPathMapping(table: JsonObject, name: string): string[] {
  if (Object.hasOwn(table, name)) return collectStrings(table[name]);
  for (const pattern of Object.keys(table).sort((a, b) => b.indexOf('*') - a.indexOf('*'))) {
    const [prefix = '', suffix] = pattern.split('*');
    if (suffix === undefined || !name.startsWith(prefix) || !name.endsWith(suffix)) continue;
    const wildcardMatch = name.slice(prefix.length, name.length - suffix.length);
    return collectStrings(table[pattern]).map((target) => target.replaceAll('*', () => wildcardMatch));
  }
  return [];
}

interface PathAliases {
  baseUrl?: string;
  paths?: { directory: string; table: JsonObject };
}

function readPathAliases(layout: ProjectLayout, path: string, visited = new Set<string>()): PathAliases {
  if (visited.has(path) || visited.size > MAX_EXTENDED_CONFIGS) return {};
  visited.add(path);
  const [config, directory] = [readJsonObject(layout, path), getParentDirectory(path)];
  const { baseUrl, paths } = toJsonObject(config.compilerOptions);
  // A solution-style config has no options of its own, so its `references` are read too.
  const referencedConfigs = [...collectStrings(config.references), ...collectStrings(config.extends)].flatMap(
    (name) => {
      const configPath = joinRelativePath(directory, name);
      return layout.findFirstExisting([configPath, `${configPath}.json`]);
    },
  );
  return Object.assign(
    {},
    ...referencedConfigs.map((configPath) => readPathAliases(layout, configPath, visited)),
    typeof baseUrl === 'string' && { baseUrl: joinRelativePath(directory, baseUrl) },
    paths && { paths: { directory, table: toJsonObject(paths) } },
  );
}

function findPathAliases(layout: ProjectLayout, importerPath: string): PathAliases {
  const config = layout.findInAncestors(importerPath, 'tsconfig.json', 'jsconfig.json');
  return config ? layout.getOrCompute(`aliases ${config}`, () => readPathAliases(layout, config)) : {};
}

function resolveAliasPaths(layout: ProjectLayout, importerPath: string, source: string): string[] {
  const { baseUrl, paths } = findPathAliases(layout, importerPath);
  const targets = paths
    ? applyPathMapping(paths.table, source).map((target) => joinRelativePath(baseUrl ?? paths.directory, target))
    : [];
  return [...targets, ...(baseUrl === undefined ? [] : [joinRelativePath(baseUrl, source)])];
}

/** Resolves the aliases that frameworks and bundlers define in code or in generated files. */
function resolveConventionalPaths(layout: ProjectLayout, importerPath: string, source: string): string[] {
  const [, alias, subpath = ''] = /^(\$lib|@@?|~~?)(?:\/(.*))?$/.exec(source) ?? [];
  if (!alias) return [];
  const root = getParentDirectory(layout.findInAncestors(importerPath, 'package.json') ?? '');
  return (alias === '$lib' ? ['src/lib'] : ['src', 'app', '']).map((directory) =>
    joinRelativePath(root, directory, subpath),
  );
}

/** Finds the manifest of the package that `source` names or, for a `#` subpath import, that of the importer. */
function findPackageManifest(layout: ProjectLayout, importerPath: string, source: string) {
  const [, name = '', subpath = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)/.exec(source) ?? [];
  const path = source.startsWith('#')
    ? layout.findInAncestors(importerPath, 'package.json')
    : layout.findBySuffix('package.json').find((manifest) => readJsonObject(layout, manifest).name === name);
  return { path, subpath };
}

function resolvePackagePaths(layout: ProjectLayout, importerPath: string, source: string): string[] {
  const { path, subpath } = findPackageManifest(layout, importerPath, source);
  if (!path) return [];
  const { exports, imports, source: entry, types, module, main } = readJsonObject(layout, path);
  const table = Object.keys(toJsonObject(exports))[0]?.startsWith('.') ? toJsonObject(exports) : { '.': exports };
  const targets = source.startsWith('#')
    ? applyPathMapping(toJsonObject(imports), source)
    : [
        ...applyPathMapping(table, `.${subpath}`),
        ...(subpath ? [] : collectStrings([entry, types, module, main])),
        `.${subpath}`,
        `src${subpath}`,
      ];
  // Manifests usually point to build output, but the index contains the source.
  const toSourcePath = (target: string) => target.replace(/^(\.\/)?(dist|lib|build|out)\/(.*?)(\.d)?\.\w+$/, 'src/$3');
  return targets
    .flatMap((target) => [toSourcePath(target), target])
    .map((target) => joinRelativePath(getParentDirectory(path), target));
}

/** False if a configuration maps exactly `source`, so that the file's name is not part of the specifier. */
export function hasWildcardMapping(layout: ProjectLayout, importerPath: string, source: string): boolean {
  const { path, subpath } = findPackageManifest(layout, importerPath, source);
  const { exports, imports } = path ? readJsonObject(layout, path) : ({} as JsonObject);
  const table = { ...findPathAliases(layout, importerPath).paths?.table, ...toJsonObject(imports) };
  if (Object.hasOwn(table, source)) return false;
  return !path || source.startsWith('#') || (subpath !== '' && !Object.hasOwn(toJsonObject(exports), `.${subpath}`));
}

export const javascriptModuleSystem: ModuleSystem = {
  resolveSpecifier(layout, importerPath, source) {
    const paths = /^\.\.?(\/|$)/.test(source)
      ? [joinRelativePath(getParentDirectory(importerPath), source)]
      : [resolveAliasPaths, resolvePackagePaths, resolveConventionalPaths].flatMap((resolvePaths) =>
          resolvePaths(layout, importerPath, source),
        );
    return { files: paths.flatMap((path) => resolveModuleFile(layout, path)).slice(0, 1) };
  },
};
