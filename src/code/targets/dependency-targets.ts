// Resolves a target that the base imports but does not declare to the source of the installed package.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Base } from '../../workspace/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import type { Import } from '../languages/parse-result.ts';
import { detectGrammar } from '../languages/registry.ts';
import { findDependencyLocations, getImportedSegments } from '../references/dependency-declarations.ts';
import { locateModule } from '../references/modules/index.ts';
import type { ParsedFile } from './parsed-file.ts';
import { resolveReadablePath } from './project-path.ts';
import { toDottedName } from './symbol-selector.ts';

export interface DependencyQuery {
  /** The importing file. Default: any file that mentions the module or the symbol. */
  readonly importerPath?: string;
  /** The module as an import names it. Default: the module from which `selector` is imported. */
  readonly source?: string;
  readonly selector?: string;
}

const MAX_IMPORTERS = 40;

/** Returns the module and the names in it that `query` selects through `entry`. */
function matchImport(entry: Import, { source, selector = '' }: DependencyQuery) {
  const dottedName = toDottedName(selector);
  const getPackageName = (specifier: string) => /^(@[^/]+\/)?[^/:]+/.exec(specifier)?.[0].replace(/\..*/, '');
  if (source !== undefined) {
    const isImported = getPackageName(entry.source || entry.imported) === getPackageName(source);
    return isImported ? { source, segments: dottedName.split('.').filter(Boolean) } : undefined;
  }
  const segments = getImportedSegments(entry, dottedName);
  return segments && { source: entry.source || entry.imported, segments: segments.slice(entry.source ? 0 : 1) };
}

async function findLocations(index: CodeIndex, query: DependencyQuery) {
  const words = (query.source ?? query.selector ?? '').match(/[\p{L}\p{N}_]+/gu) ?? [];
  const paths = query.importerPath ? [query.importerPath] : words[0] ? index.findFilesMentioning(words[0]) : [];
  const triedKeys = new Set<string>();
  for (const path of paths.filter((otherPath) => detectGrammar(otherPath, index.readText)).slice(0, MAX_IMPORTERS)) {
    const imports = (await index.getParseResult(path))?.imports ?? [];
    const matches = imports.flatMap((entry) => matchImport(entry, query) ?? []);
    // Rust can name a crate in a path without importing it.
    const [crateName = '', ...segments] = toDottedName(query.selector ?? '').split('.');
    if (path.endsWith('.rs') && query.source === undefined && segments.length > 0)
      matches.push({ source: crateName, segments });
    for (const match of matches) {
      const key = JSON.stringify(match);
      if (triedKeys.has(key) || locateModule(index, path, match.source).files.length > 0) continue;
      triedKeys.add(key);
      const locations = await findDependencyLocations(index, path, match.source, match.segments);
      if (locations?.length) return locations;
    }
  }
  return [];
}

/** Returns the declarations that `query` selects in an installed package, or the path of its file or directory. */
export async function findDependencyTargets(
  base: Base,
  index: CodeIndex,
  query: DependencyQuery,
  readFile: (path: string) => Promise<ParsedFile>,
) {
  // A glob, or a missing file in one of the base's directories, is not the name of a module.
  const { source = '_' } = query;
  const isModuleName =
    /^[\w@][\w@./:~-]*$/.test(source) &&
    !(source.includes('/') && existsSync(join(base.root, source.split('/')[0] ?? '')));
  const locations = isModuleName ? await findLocations(index, query) : [];
  const [first] = locations;
  if (first && first.line === undefined)
    return { modulePath: locations.length > 1 ? dirname(first.absolutePath) : first.absolutePath, symbols: [] };
  const symbols = [];
  for (const { absolutePath, line = 0, name } of locations) {
    const file = await readFile(resolveReadablePath(base, absolutePath).path);
    const declaration = file.declarations.findLast(
      (candidate) => candidate.name === name && candidate.firstLine <= line && line <= candidate.lastLine,
    );
    if (declaration) symbols.push({ kind: 'symbol' as const, path: file.path, file, declaration });
  }
  return { modulePath: symbols.length > 0 ? undefined : first?.absolutePath, symbols };
}
