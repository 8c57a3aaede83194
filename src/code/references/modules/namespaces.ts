// Module systems of languages in which each file declares its package or namespace.
import type { IndexedFile } from '../../index/code-index.ts';
import { getParentDirectory, joinRelativePath, type ModuleSystem, type ProjectLayout } from './layout.ts';

const NAMESPACE_DECLARATION =
  /^[ \t]*(?:<\?php\s+)?(?:package|namespace)[ \t]+([\p{ID_Continue}.\\]+)[ \t]*(?:[;{]|\/[/*]|\r?$)/mu;
/** A package's documentation may have sample code with its own declaration. */
const BLOCK_COMMENT = /^[ \t]*\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))/gm;
const namespaceByFile = new WeakMap<IndexedFile, string>();

function readNamespace({ index }: ProjectLayout, path: string): string {
  const file = index.files.get(path);
  if (!file) return '';
  return namespaceByFile.getOrInsertComputed(
    file,
    () => NAMESPACE_DECLARATION.exec(index.readText(path)?.replace(BLOCK_COMMENT, '') ?? '')?.[1] ?? '',
  );
}

function createNamespaceModuleSystem(
  pathPattern: RegExp,
  separator: string,
  { includesParentNamespaces = false } = {},
): Required<Omit<ModuleSystem, 'getSubmoduleSpecifier'>> {
  const listNamespaceFiles = (layout: ProjectLayout, name: string) =>
    layout.getFileGroup(
      pathPattern.source,
      (path) => (pathPattern.test(path) ? [readNamespace(layout, path)] : []),
      name,
    );
  return {
    resolveSpecifier(layout, _importerPath, source) {
      const parts = source.split(separator).filter(Boolean);
      // Segments after the namespace are type names, as in a static import.
      for (let length = parts.length; length >= Math.min(1, parts.length); length--) {
        const namespaceFiles = listNamespaceFiles(layout, parts.slice(0, length).join(separator));
        const rest = parts.slice(length);
        if (namespaceFiles.length > 0 && !/^[a-z]/.test(rest[0] ?? '')) return { files: namespaceFiles, rest };
      }
      return { files: [] };
    },
    listVisibleFiles(layout, importerPath) {
      const parts = readNamespace(layout, importerPath).split(separator);
      const names = includesParentNamespaces
        ? [...parts, ''].map((_, droppedCount) => parts.slice(0, parts.length - droppedCount))
        : [parts];
      return names.flatMap((name) => listNamespaceFiles(layout, name.join(separator)));
    },
  };
}

export const jvmModuleSystem = createNamespaceModuleSystem(/\.(java|kts?|scala)$/, '.');
export const cSharpModuleSystem = createNamespaceModuleSystem(/\.cs$/, '.', { includesParentNamespaces: true });

const phpNamespaces = createNamespaceModuleSystem(/\.php$/, '\\', { includesParentNamespaces: true });
export const phpModuleSystem: ModuleSystem = {
  ...phpNamespaces,
  resolveSpecifier: (layout, importerPath, source) =>
    /\.\w+$/.test(source)
      ? {
          files: layout.findFirstExisting([
            joinRelativePath(getParentDirectory(importerPath), source),
            joinRelativePath(source),
          ]),
        }
      : phpNamespaces.resolveSpecifier(layout, importerPath, source),
};

const listGoFiles = (layout: ProjectLayout, directory: string) =>
  layout.getFileGroup('go directory', (path) => (path.endsWith('.go') ? [getParentDirectory(path)] : []), directory);

export const goModuleSystem: ModuleSystem = {
  resolveSpecifier(layout, _importerPath, source) {
    const modules = layout.getOrCompute('go modules', () =>
      layout
        .findBySuffix('go.mod')
        .map((path) => ({ path, name: /^module\s+"?([^\s"]+)/m.exec(layout.index.readText(path) ?? '')?.[1] ?? '' }))
        .sort((a, b) => b.name.length - a.name.length),
    );
    const module = modules.find(({ name }) => `${source}/`.startsWith(`${name}/`));
    const directory = module
      ? joinRelativePath(getParentDirectory(module.path), `.${source.slice(module.name.length)}`)
      : `vendor/${source}`;
    return { files: listGoFiles(layout, directory).filter((path) => !path.endsWith('_test.go')) };
  },
  listVisibleFiles: (layout, importerPath) =>
    listGoFiles(layout, getParentDirectory(importerPath)).filter(
      (path) => readNamespace(layout, path) === readNamespace(layout, importerPath),
    ),
};
