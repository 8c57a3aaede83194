import { memoizeWeak } from '../../../platform/index.ts';
import type { CodeIndex } from '../../index/code-index.ts';
import type { Import } from '../../languages/parse-result.ts';
import { detectGrammar, type GrammarId, type TextReader } from '../../languages/registry.ts';
import { cModuleSystem, rubyModuleSystem, swiftModuleSystem } from './global.ts';
import { javascriptModuleSystem } from './javascript.ts';
import { getBaseName, type ModuleLocation, type ModuleSystem, ProjectLayout } from './layout.ts';
import { cSharpModuleSystem, goModuleSystem, jvmModuleSystem, phpModuleSystem } from './namespaces.ts';
import { pythonModuleSystem } from './python.ts';
import { rustModuleSystem } from './rust.ts';
import {
  dartModuleSystem,
  elixirModuleSystem,
  luaModuleSystem,
  shellModuleSystem,
  terraformModuleSystem,
} from './scripts.ts';

const MODULE_SYSTEMS: Readonly<Record<GrammarId, ModuleSystem>> = {
  javascript: javascriptModuleSystem,
  typescript: javascriptModuleSystem,
  tsx: javascriptModuleSystem,
  python: pythonModuleSystem,
  go: goModuleSystem,
  rust: rustModuleSystem,
  java: jvmModuleSystem,
  kotlin: jvmModuleSystem,
  swift: swiftModuleSystem,
  c: cModuleSystem,
  cpp: cModuleSystem,
  c_sharp: cSharpModuleSystem,
  php: phpModuleSystem,
  ruby: rubyModuleSystem,
  bash: shellModuleSystem,
  dart: dartModuleSystem,
  scala: jvmModuleSystem,
  lua: luaModuleSystem,
  elixir: elixirModuleSystem,
  terraform: terraformModuleSystem,
  vue: javascriptModuleSystem,
  svelte: javascriptModuleSystem,
  astro: javascriptModuleSystem,
  notebook: pythonModuleSystem,
};

export const getProjectLayout = memoizeWeak((index: CodeIndex) => new ProjectLayout(index));

/** Files with the same module system can reference each other's names. */
export function getModuleSystem(path: string, source?: string | TextReader): ModuleSystem | undefined {
  const grammar = detectGrammar(path, source);
  return grammar && MODULE_SYSTEMS[grammar];
}

export function locateModule(index: CodeIndex, importerPath: string, source: string): ModuleLocation {
  const layout = getProjectLayout(index);
  return layout.getOrCompute(
    `${importerPath}\0${source}`,
    () =>
      getModuleSystem(importerPath, index.readText)?.resolveSpecifier(layout, importerPath, source) ?? { files: [] },
  );
}

/** Returns the files of submodule `name` of `source`, as in `from package import module`, or [] if there is none. */
export function findSubmoduleFiles(
  index: CodeIndex,
  importerPath: string,
  source: string,
  name: string,
): readonly string[] {
  const submodule =
    name === '*' ? undefined : getModuleSystem(importerPath, index.readText)?.getSubmoduleSpecifier?.(source, name);
  const { files = [], rest = [] } = submodule ? locateModule(index, importerPath, submodule) : {};
  return rest.length === 0 ? files : [];
}

/** Lists the files whose top-level names are visible in `path` without an import. It may include `path`. */
export function listImplicitlyVisibleFiles(index: CodeIndex, path: string): readonly string[] {
  const layout = getProjectLayout(index);
  return layout.getOrCompute(
    `visible files  ${path}`,
    () => getModuleSystem(path, index.readText)?.listVisibleFiles?.(layout, path) ?? [],
  );
}

/**
 * Resolves an import in `path` to files of the base, without parsing: none for an external library, several for a
 * package.
 */
export function resolveImportedFiles(
  index: CodeIndex,
  path: string,
  importEntry: Pick<Import, 'source' | 'imported'>,
): string[] {
  const submoduleFiles = findSubmoduleFiles(index, path, importEntry.source, importEntry.imported);
  const { files, rest = [] } =
    submoduleFiles.length > 0 ? { files: submoduleFiles } : locateModule(index, path, importEntry.source);
  const name = rest[0] ?? importEntry.imported;
  const otherFiles = files.filter((file) => file !== path);
  if (files.length < 2 || name === '*') return otherFiles;
  const sameNameFiles = otherFiles.filter((file) => getBaseName(file).startsWith(`${name}.`));
  if (sameNameFiles.length > 0) return sameNameFiles;
  const declarationPattern = new RegExp(
    String.raw`\b(class|interface|enum|record|object|struct|trait|typealias|fun|function|va[lr])\b[^\n(={]{0,99}\b${name.replace(/[^\p{L}\p{N}_]/gu, '.')}\b`,
  );
  return otherFiles.filter((file) => declarationPattern.test(index.readText(file) ?? ''));
}
