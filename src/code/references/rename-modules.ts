// Renames a Rust module that has its own file: the path segments that name it, and its files.
import { CtxosError } from '../../platform/index.ts';
import { selectNode } from '../languages/node-selector.ts';
import { listImportBindings } from './bindings.ts';
import { findSubmoduleFiles } from './modules/index.ts';
import type { NameOccurrence } from './name-occurrence.ts';
import { resolveName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import type { AstNode } from './syntax-tree.ts';

/** Returns the path of the module's file if `name` is the name in a `mod name;` declaration. */
export function findModulePath({ index }: NameResolver, name: AstNode): string | undefined {
  if (name.parent?.type !== 'mod_item' || selectNode(name.parent, '.body')) return undefined;
  const [path] = findSubmoduleFiles(index, name.file.path, 'self', name.text);
  if (path) return path;
  throw new CtxosError(
    'cannot_rename',
    `Cannot rename ${name.text}: the module's file is not at its default path. Use find and rename, with at.`,
  );
}

function listModuleFiles(resolver: NameResolver, name: AstNode): readonly string[] {
  const { path, text } = name.file;
  const imports = listImportBindings(name.file).filter(({ statement }) => statement.contains(name));
  const entry = imports.find(({ node }) => node?.contains(name)) ?? imports[0];
  const segments = entry?.source.split('::') ?? [];
  const segmentIndex = text.startsWith('::', name.endIndex) ? segments.indexOf(name.text) : -1;
  const prefix = /(\w+::)*$/.exec(text.slice(Math.max(0, name.startIndex - 200), name.startIndex))?.[0] ?? '';
  if (segmentIndex >= 0)
    return findSubmoduleFiles(resolver.index, path, segments.slice(0, segmentIndex).join('::'), name.text);
  if (!entry && prefix && text.startsWith('::', name.endIndex)) {
    const files = findSubmoduleFiles(resolver.index, path, prefix.slice(0, -2), name.text);
    if (files.length > 0) return files;
  }
  // Outside a `use` or `mod` item, only a path can name a module.
  const referents = entry || text.startsWith('::', name.endIndex) ? resolveName(resolver, name) : [];
  return referents
    .flatMap(({ values = [] }) => values)
    .flatMap((value) => (value.kind === 'module' ? value.files : []));
}

/** Returns the `occurrences` that name the module whose file is `modulePath`. */
export async function findModuleOccurrences(
  resolver: NameResolver,
  modulePath: string,
  occurrences: readonly NameOccurrence[],
): Promise<NameOccurrence[]> {
  const matches: NameOccurrence[] = [];
  for (const occurrence of occurrences) {
    const files = await resolver.retryAfterLoad(() => listModuleFiles(resolver, occurrence.name));
    if (files.includes(modulePath)) matches.push(occurrence);
  }
  return matches;
}

/** Lists the moves of `name.rs` and of the directory `name`, whichever exist. */
export function listModuleMoves({ index }: NameResolver, modulePath: string, newName: string) {
  const stem = modulePath.replace(/(\/mod)?\.rs$/, '');
  const newStem = stem.replace(/[^/]+$/, () => newName);
  const hasDirectory = index.files.keys().some((path) => path.startsWith(`${stem}/`));
  return [
    ...(modulePath === `${stem}.rs` ? [{ from: modulePath, to: `${newStem}.rs` }] : []),
    ...(hasDirectory ? [{ from: stem, to: newStem }] : []),
  ];
}
