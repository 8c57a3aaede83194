// Resolves every identifier that has a given name, and groups those that denote one symbol.
import { findBinding, isShorthand, listImportBindings } from './bindings.ts';
import { areNamespacesCompatible } from './member-namespaces.ts';
import type { DeclarationLink, NameOccurrence } from './name-occurrence.ts';
import { findOverloads, findOverriddenMembers, resolveKeyMember } from './related-declarations.ts';
import { findMarkupReferences, resolvePassedProp } from './rename-components.ts';
import { findConstructedTypeNames, findQuotedReferences } from './rename-links.ts';
import { lookUpName, resolveName } from './resolve/names.ts';
import { findRequestedFixture } from './resolve/pytest-fixtures.ts';
import type { NameResolver } from './resolve/resolver.ts';
import { getReferentNames, type Referent } from './resolve/values.ts';
import type { AstNode, SourceFile } from './syntax-tree.ts';

function createOccurrence(
  name: AstNode,
  role: NameOccurrence['role'],
  identity: object,
  referents: readonly Referent[],
): NameOccurrence {
  const declaredNames = getReferentNames(referents);
  const linkedDeclarations = declaredNames.filter((declared) => areNamespacesCompatible(name, declared));
  const isUnknown = referents.length === 0 || declaredNames.length > 0;
  const undeclaredResolution = isUnknown ? 'unknown' : referents[0]?.isFree ? 'free' : 'external';
  const resolution = linkedDeclarations.length > 0 ? 'declared' : undeclaredResolution;
  return { name, role, identity, linkedDeclarations, resolution };
}

function resolveOccurrences(resolver: NameResolver, name: AstNode): NameOccurrence[] {
  const binding = findBinding(name);
  const isImported = listImportBindings(name.file).some(({ node }) => node?.contains(name));
  const keyMembers = isImported ? undefined : resolveKeyMember(resolver, name);
  const key = keyMembers && [...keyMembers, ...resolvePassedProp(resolver, name)];
  if (key && isShorthand(name)) {
    const declaresVariable = binding !== undefined && binding.node !== name;
    const variable = declaresVariable
      ? createOccurrence(name, 'variable', name, [{ name }])
      : createOccurrence(name, 'variable', {}, lookUpName(resolver, name));
    return [createOccurrence(name, 'key', declaresVariable ? {} : name, key), variable];
  }
  if (key) return [createOccurrence(name, 'name', name, key)];
  const relatedReferents =
    binding && !isImported
      ? [
          ...findOverriddenMembers(resolver, name),
          ...[...findOverloads(resolver, name), findRequestedFixture(resolver, name) ?? []]
            .flat()
            .map((other) => ({ name: other })),
        ]
      : [];
  return [
    createOccurrence(name, 'name', name, [
      ...resolveName(resolver, name),
      ...relatedReferents,
      ...findConstructedTypeNames(resolver, name),
    ]),
  ];
}

/** Resolves the occurrences of `name` in `paths`. `files` omits the paths that cannot be parsed. */
export async function collectOccurrences(
  resolver: NameResolver,
  paths: readonly string[],
  name: string,
): Promise<{ files: SourceFile[]; occurrences: NameOccurrence[] }> {
  const files: SourceFile[] = [];
  const occurrences: NameOccurrence[] = [];
  for (const path of paths) {
    const file = await resolver.retryAfterLoad(() => resolver.getFile(path));
    if (!file) continue;
    files.push(file);
    for (const node of file.findNameNodes(name))
      occurrences.push(...(await resolver.retryAfterLoad(() => resolveOccurrences(resolver, node))));
    const textReferences = await resolver.retryAfterLoad(() => [
      ...findQuotedReferences(resolver, file, name),
      ...findMarkupReferences(resolver, file, name),
    ]);
    for (const { node, referents } of textReferences)
      occurrences.push(createOccurrence(node, 'quoted', node, referents));
  }
  return { files, occurrences };
}

/** Returns the connected component of `start` in the undirected reference graph. */
export function findConnectedComponent(
  start: AstNode,
  occurrences: readonly NameOccurrence[],
  implicitLinks: readonly DeclarationLink[] = [],
): Set<object> {
  const links = new Map<object, object[]>();
  const resolvedLinks = occurrences.flatMap(({ identity, linkedDeclarations }) =>
    linkedDeclarations.map((other) => [identity, other] as const),
  );
  for (const [from, to] of [...resolvedLinks, ...implicitLinks]) {
    links.getOrInsert(from, []).push(to);
    links.getOrInsert(to, []).push(from);
  }
  const component = new Set<object>([start]);
  for (const member of component) for (const other of links.get(member) ?? []) component.add(other);
  return component;
}
