// Finds the implementations of a type or a method, in any language.
import { memoizeWeak } from '../../platform/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { selectNode } from '../languages/node-selector.ts';
import { findBinding, getContainerRule, getDeclaredName } from './bindings.ts';
import { findGoImplementations } from './go-implementations.ts';
import { type CodeSymbol, findDeclarationAtLine, type Reference } from './reference.ts';
import { getMemberContainer } from './related-declarations.ts';
import { resolveMember } from './resolve/members.ts';
import { findNameNode } from './resolve/modules.ts';
import { NameResolver } from './resolve/resolver.ts';
import { getReferentNames } from './resolve/values.ts';
import { findDeclaredSubtypes, findStructuralSubtypes, type Subtype } from './subtypes.ts';
import type { AstNode } from './syntax-tree.ts';

export interface Implementation extends Reference, Pick<Subtype, 'needsPointer' | 'unverifiedNames' | 'matchedBy'> {
  /** Undefined for an anonymous class. `declaration` is then, as for a local type, the one that encloses it. */
  readonly name: string | undefined;
  /** The intermediate type of an indirect subtype. */
  readonly parentName?: string | undefined;
  /** True for an interface, a trait or a method of one, which extends the target without implementing it. */
  readonly isAbstract: boolean;
}

const ABSTRACT_CONTAINER = /^(interface_declaration|trait_item|protocol_declaration|type_alias(_declaration)?)$/;

const getSubtypeCache = memoizeWeak((_: NameResolver) => new Map<AstNode, Promise<Subtype[]>>());

async function computeSubtypes(resolver: NameResolver, type: AstNode): Promise<Subtype[]> {
  if (type.file.semantics.hasStructuralInterfaces) return findGoImplementations(resolver, type);
  const declared = await findDeclaredSubtypes(resolver, type);
  const declaredNodes = new Set(declared.map(({ node }) => node));
  return [
    ...declared,
    ...(await findStructuralSubtypes(resolver, type)).filter(({ node }) => !declaredNodes.has(node)),
  ];
}

const findSubtypes = (resolver: NameResolver, type: AstNode) =>
  getSubtypeCache(resolver).getOrInsertComputed(type, () => computeSubtypes(resolver, type));

async function createImplementation(
  index: CodeIndex,
  { node, parent, needsPointer, unverifiedNames = [], matchedBy }: Subtype,
  memberName?: AstNode,
): Promise<Implementation> {
  const variableName = selectNode(node.closest(({ type }) => type !== 'satisfies_expression') ?? node, '.name');
  const typeName =
    selectNode(node, getContainerRule(node)?.extends) ??
    getDeclaredName(node) ??
    (variableName?.parent?.type === 'variable_declarator' ? variableName : undefined);
  const { file, line, startIndex } = memberName ?? typeName ?? node;
  const parseResult = await index.getParseResult(file.path);
  const ownDeclaration = parseResult?.declarations.find(({ nameStart }) => nameStart === startIndex);
  const memberLabel = ownDeclaration?.qualifiedName ?? `${typeName?.text ?? '(anonymous)'}.${memberName?.text}`;
  return {
    path: file.path,
    line,
    declaration: ownDeclaration ?? (parseResult && findDeclarationAtLine(parseResult, line)),
    resolved: !matchedBy && unverifiedNames.length === 0,
    name: memberName ? memberLabel : typeName?.text,
    parentName: parent && getDeclaredName(parent)?.text,
    isAbstract: ABSTRACT_CONTAINER.test(node.type),
    needsPointer: needsPointer && !memberName,
    unverifiedNames,
    matchedBy,
  };
}

/** Returns the declaration of the type that has the member `name`. */
function getOwnerDeclaration(name: AstNode): AstNode | undefined {
  const container = getMemberContainer(name);
  return container && /^(interface|object)_type$/.test(container.type) ? (container.parent ?? undefined) : container;
}

/** `findImplementations` with the caller's `resolver`, which caches the subtypes of each type. */
export async function resolveImplementations(
  resolver: NameResolver,
  { path, declaration }: CodeSymbol,
): Promise<Implementation[]> {
  const name = await resolver.retryAfterLoad(() => findNameNode(resolver.getFile(path), declaration));
  const node = name && findBinding(name)?.node;
  if (!name || !node) return [];
  const isType = !!getContainerRule(node);
  const type = isType ? node : getOwnerDeclaration(name);
  const subtypes = type && getContainerRule(type) ? await findSubtypes(resolver, type) : [];
  if (isType) return Promise.all(subtypes.map((subtype) => createImplementation(resolver.index, subtype)));

  const subtypeByMember = new Map<AstNode, Subtype>();
  for (const subtype of subtypes) {
    const members = subtype.methods
      ? [subtype.methods.get(name.text) ?? []].flat()
      : await resolver.retryAfterLoad(() =>
          getReferentNames(resolveMember(resolver, [{ kind: 'node', node: subtype.node }], name.text)),
        );
    // A subtype that inherits the target itself does not implement it, but one may inherit another implementation.
    for (const member of members) if (!type?.contains(member)) subtypeByMember.getOrInsert(member, subtype);
  }
  return Promise.all(
    [...subtypeByMember].map(([member, subtype]) => createImplementation(resolver.index, subtype, member)),
  );
}

/** Finds the subtypes of a class, interface or trait, or the methods that implement or override a method. */
export async function findImplementations(index: CodeIndex, symbol: CodeSymbol) {
  const resolver = new NameResolver(index);
  const implementations = await resolveImplementations(resolver, symbol);
  return { implementations, hasSkippedTests: resolver.hasSkippedTests };
}
