// Finds declarations that must share a name (overrides, overloads), and the sources of shorthand properties.
import { selectNode, selectNodes } from '../languages/node-selector.ts';
import {
  findBinding,
  findNearAncestor,
  getCallableRule,
  getContainerRule,
  isShorthand,
  listScopeBindings,
} from './bindings.ts';
import { resolveEntryKey } from './resolve/contextual-types.ts';
import { destructureValues, evaluateBinding } from './resolve/evaluate.ts';
import { resolveMember, resolveOwnerType, resolveSupertypes, withSupertypes } from './resolve/members.ts';
import { findDeclaredNames, resolveImplicitlyVisibleName } from './resolve/modules.ts';
import { lookUpName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import type { AbstractValues, Referent } from './resolve/values.ts';
import type { AstNode } from './syntax-tree.ts';

/**
 * Resolves the key of a destructuring pattern or an object literal to its member. Returns undefined if `name` is not
 * such a key.
 */
export function resolveKeyMember(resolver: NameResolver, name: AstNode): readonly Referent[] | undefined {
  const { patterns = {} } = name.file.semantics;
  const isKeyOf = (outer: AstNode) =>
    outer.namedChildren.some((part) => selectNode(part, patterns[outer.type]?.key) === name);
  const pattern = findNearAncestor(name, (outer) => patterns[outer.type]?.key && isKeyOf(outer));
  if (pattern) {
    const binding = findBinding(pattern);
    const patternValues = binding ? destructureValues(resolver, evaluateBinding(resolver, binding), binding.steps) : [];
    return resolveMember(resolver, patternValues, name.text);
  }
  const binding = findBinding(name);
  if (binding && getContainerRule(binding.scope)?.isLiteral) return resolveEntryKey(resolver, name, binding.node) ?? [];
  return isShorthand(name) && name.parent ? (resolveEntryKey(resolver, name, name.parent) ?? []) : undefined;
}

/** Resolves the source of shorthand `{ a }`: the variable in an object literal, or the member in a pattern. */
export function resolveShorthandSource(resolver: NameResolver, name: AstNode): readonly Referent[] {
  if (!isShorthand(name)) return [];
  return findBinding(name)?.node === name ? lookUpName(resolver, name) : (resolveKeyMember(resolver, name) ?? []);
}

/** If `name` declares a member, returns its container, or the method node for a method declared outside its type. */
export function getMemberContainer(name: AstNode): AstNode | undefined {
  const binding = findBinding(name);
  if (!binding || binding.binder.denotes === 'placeholder') return undefined;
  if (selectNode(binding.node, getCallableRule(binding.node)?.owner)) return binding.node;
  const container = getContainerRule(binding.scope);
  return container && !container.isNamespace ? binding.scope : undefined;
}

/** Finds the methods called `name` in the Go interfaces that `type` satisfies. */
function findSatisfiedInterfaceMethods(resolver: NameResolver, type: AbstractValues, name: AstNode): Referent[] {
  const query = { originPath: name.file.path, name: name.text };
  const interfaceMethods = findDeclaredNames(
    resolver,
    query,
    ({ parent }, declarations) => declarations[parent]?.kind === 'interface',
  );
  const getSignatureShape = (method: AstNode | undefined) =>
    `${selectNodes(method?.parent ?? name, '.parameters *').length > 0} ${!selectNode(method?.parent ?? name, '.result')}`;
  const hasMethod = (method: AstNode) =>
    resolveMember(resolver, type, method.text).some(
      (member) => !member.name || getSignatureShape(member.name) === getSignatureShape(method),
    );
  return interfaceMethods.flatMap((method) => {
    const containerNode = getMemberContainer(method);
    const parts = containerNode ? withSupertypes(resolver, [{ kind: 'node', node: containerNode }]) : [];
    const methods = parts.flatMap((part) => (part.kind === 'node' ? selectNodes(part.node, 'method_elem .name') : []));
    return method !== name && methods.every(hasMethod) ? [{ name: method }] : [];
  });
}

/** Finds the members that the member `name` overrides or implements. */
export function findOverriddenMembers(resolver: NameResolver, name: AstNode): readonly Referent[] {
  const containerNode = getMemberContainer(name);
  if (!containerNode) return [];
  if (getContainerRule(containerNode)?.isLiteral) return resolveKeyMember(resolver, name) ?? [];
  if (name.file.semantics.hasStructuralInterfaces)
    return getCallableRule(name.parent ?? name)
      ? findSatisfiedInterfaceMethods(resolver, resolveOwnerType(resolver, containerNode), name)
      : [];
  // Same-named members of an intersection or union type are treated as one member.
  const compositeType = containerNode.closest((outer) => !/^(intersection|union|parenthesized)_type$/.test(outer.type));
  const supertypes = resolveSupertypes(
    resolver,
    containerNode.type === 'object_type' && compositeType && getContainerRule(compositeType)?.isAlias
      ? compositeType
      : containerNode,
  );
  return resolveMember(resolver, withSupertypes(resolver, supertypes), name.text);
}

/** Finds all declarations of the same symbol: overloads, accessors, prototypes and platform-specific variants. */
export function findOverloads(resolver: NameResolver, name: AstNode): AstNode[] {
  const [binding, containerNode] = [findBinding(name), getMemberContainer(name)];
  if (!binding) return [];
  // A method declared outside its type is unrelated to a function of that name beside it.
  const sameScopeBindings = containerNode === binding.node ? [] : listScopeBindings(binding.scope, name.text);
  const sameScopeNames = sameScopeBindings.map((entry) => entry.name);
  const relatedReferents = containerNode
    ? resolveMember(resolver, resolveOwnerType(resolver, containerNode), name.text)
    : binding.scope.parent
      ? []
      : resolveImplicitlyVisibleName(resolver, name.file.path, name.text);
  return [...sameScopeNames, ...relatedReferents.flatMap((entry) => entry.name ?? [])];
}
