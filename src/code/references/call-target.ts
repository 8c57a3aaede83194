// The declaration whose callers are searched for: the names that it goes by, and whether a usage selects it.
import type { Declaration, ParseResult } from '../languages/parse-result.ts';
import { findReceiver } from './bindings.ts';
import { resolveImportedFiles } from './modules/index.ts';
import { getBaseName, getParentDirectory } from './modules/layout.ts';
import { resolveDeclarationNames } from './name-usages.ts';
import { buildWholeWordPattern } from './reference.ts';
import { findOverloads, findOverriddenMembers, getMemberContainer } from './related-declarations.ts';
import { resolveMember } from './resolve/members.ts';
import { findNameNode } from './resolve/modules.ts';
import { resolveName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import { getReferentNames, type Referent } from './resolve/values.ts';
import type { AstNode } from './syntax-tree.ts';

const MAX_ALIASES = 20;

interface CallTarget {
  readonly path: string;
  readonly declaration: Declaration;
  readonly names: ReadonlySet<AstNode>;
  /** The members that the target overrides. A call to one of them may dispatch to the target. */
  readonly overrides: ReadonlySet<AstNode>;
  readonly isMember: boolean;
  /** True for a field, a property or a type, whose references need not be calls. */
  readonly isUsedWithoutCall: boolean;
}

export function createCallTarget(resolver: NameResolver, path: string, declaration: Declaration): CallTarget {
  const file = resolver.getFile(path);
  const name = findNameNode(file, declaration);
  const head = file?.text.slice(declaration.decoratorStart, declaration.nameStart) ?? '';
  const isCalled = /^(function|method|class|macro|test)$/.test(declaration.kind) && !/property\b|\b[gs]et $/.test(head);
  const names = name
    ? [
        name,
        ...(file?.semantics.hasOverloads ? [] : findOverloads(resolver, name)),
        ...(findReceiver(name) ? getReferentNames(resolveName(resolver, name)) : []),
      ]
    : [];
  return {
    path,
    declaration,
    names: new Set(names),
    overrides: new Set(name ? getReferentNames(findOverriddenMembers(resolver, name)) : []),
    isMember: name
      ? !!getMemberContainer(name) || (!!findReceiver(name) && !/exports$/.test(findReceiver(name)?.text ?? ''))
      : declaration.parent >= 0,
    isUsedWithoutCall: !isCalled || path.endsWith('.rb'),
  };
}

/**
 * Adds the default exports of the modules in `referents`. If one is the anonymous `target`, also adds the file's root
 * node, which represents it.
 */
export function withDefaultExports(
  resolver: NameResolver,
  target: CallTarget,
  referents: readonly Referent[],
): readonly Referent[] {
  const values = referents.flatMap((referent) => referent.values ?? []);
  const defaultExports = resolveMember(
    resolver,
    values.filter(({ kind }) => kind === 'module'),
    'default',
  );
  const isAnonymous = [...values, ...defaultExports.flatMap((referent) => referent.values ?? [])].some(
    (value) =>
      value.kind === 'node' &&
      value.node.file.path === target.path &&
      value.node.startIndex === target.declaration.nameStart,
  );
  return [
    ...referents,
    ...defaultExports,
    ...(isAnonymous ? [{ name: resolver.getFile(target.path)?.root as AstNode }] : []),
  ];
}

/** Maps the target's name and each import or export alias of it to the files that may use that name. */
export async function collectAliases(
  resolver: NameResolver,
  { path, declaration, isMember }: CallTarget,
): Promise<Map<string, Set<string>>> {
  const pathsByAlias = new Map([[declaration.name, new Set(resolver.findFilesMentioning(declaration.name, path))]]);
  const addAlias = (name: string, paths: readonly string[]) =>
    pathsByAlias.set(name, new Set([...(pathsByAlias.get(name) ?? []), ...paths]));
  const stem = getBaseName(/^index\./.test(getBaseName(path)) ? getParentDirectory(path) : path).replace(/\..*/, '');
  for (const [name, paths] of isMember ? [] : pathsByAlias) {
    if (pathsByAlias.size > MAX_ALIASES) break;
    for (const otherPath of [...paths]) {
      const text = resolver.index.readText(otherPath) ?? '';
      for (const [, alias = ''] of text.matchAll(
        new RegExp(`${buildWholeWordPattern(name)} as ([\\p{ID_Continue}$]+)`, 'gu'),
      )) {
        if (alias !== name) addAlias(alias, resolver.findFilesMentioning(alias, path));
      }
      for (const importEntry of (await resolver.index.getParseResult(otherPath))?.imports ?? [])
        if (importEntry.imported === name && importEntry.local !== name) addAlias(importEntry.local, [otherPath]);
    }
  }
  // Each importer chooses its own name for a default export.
  const hasDefault =
    !isMember && /\bexport default\b|\bas default\b|\bmodule\.exports =/.test(resolver.index.readText(path) ?? '');
  for (const otherPath of hasDefault ? resolver.findFilesMentioning(stem, path) : []) {
    for (const importEntry of (await resolver.index.getParseResult(otherPath))?.imports ?? []) {
      if (
        /^(default|\*)$/.test(importEntry.imported) &&
        importEntry.local &&
        resolveImportedFiles(resolver.index, otherPath, importEntry).includes(path)
      )
        addAlias(importEntry.local, [otherPath]);
    }
  }
  return pathsByAlias;
}

/** Returns how `referents` match `target`, or undefined if they do not. */
export function matchCallTarget(
  resolver: NameResolver,
  target: CallTarget,
  referents: readonly Referent[],
  site: { hasReceiver: boolean; parseResult: ParseResult; call?: AstNode | undefined },
): 'resolved' | 'dispatched' | 'name' | undefined {
  const declarationNames = resolveDeclarationNames(resolver, referents, site.call);
  // The receiver may have the interface type, for example under another build tag, so the match is uncertain.
  if (declarationNames.some((name) => target.overrides.has(name))) return 'dispatched';
  if (declarationNames.some((name) => target.names.has(name))) return 'resolved';
  if (referents.length === 0)
    return target.isMember || !site.hasReceiver || target.path.endsWith('.kt') ? 'name' : undefined;
  const hasGlobalScope = site.parseResult.imports.every(({ local }) => !local) && !target.path.endsWith('.go');
  return referents[0]?.isFree && hasGlobalScope && !target.isMember ? 'name' : undefined;
}
